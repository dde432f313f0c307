"""The status that a kubelet would write for a pod in each state."""

from enum import Enum

from .support import Json

STATE_ANNOTATION = "standin.inquest/state"


class State(str, Enum):
    READY = "ready"
    NOT_READY = "not-ready"
    CRASH_LOOP = "crash-loop"
    OOM = "oom"
    IMAGE_PULL = "image-pull"
    NO_IP = "no-ip"
    SUCCEEDED = "succeeded"
    FAILED = "failed"


PHASES = {State.IMAGE_PULL: "Pending", State.NO_IP: "Pending", State.SUCCEEDED: "Succeeded", State.FAILED: "Failed"}


def wanted_state(pod: Json) -> State:
    return State(pod["metadata"].get("annotations", {}).get(STATE_ANNOTATION, "ready"))


def container_status(container: Json, state: State, time: str) -> Json:
    def terminated(code: int, reason: str) -> Json:
        return {"terminated": {"exitCode": code, "reason": reason, "startedAt": time, "finishedAt": time}}

    def waiting(reason: str, message: str = "") -> Json:
        return {"waiting": {"reason": reason, "message": message}}

    running = {"running": {"startedAt": time}}
    backing_off = waiting("CrashLoopBackOff", f"back-off 40s restarting failed container={container['name']}")
    current, last = {
        State.READY: (running, {}),
        State.NOT_READY: (running, {}),
        State.CRASH_LOOP: (backing_off, terminated(1, "Error")),
        State.OOM: (backing_off, terminated(137, "OOMKilled")),
        State.IMAGE_PULL: (waiting("ImagePullBackOff", f'Back-off pulling image "{container["image"]}"'), {}),
        State.NO_IP: (waiting("ContainerCreating"), {}),
        State.SUCCEEDED: (terminated(0, "Completed"), {}),
        State.FAILED: (terminated(1, "Error"), {}),
    }[state]
    return {
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "ready": state is State.READY,
        "started": current is running,
        "restartCount": 3 if last else 0,
        "state": current,
        "lastState": last,
    }


def init_container_status(container: Json, time: str) -> Json:
    is_sidecar = container.get("restartPolicy") == "Always"
    return container_status(container, State.READY if is_sidecar else State.SUCCEEDED, time) | {"ready": True}


def pod_status(pod: Json, state: State, pod_ip: str, host_ip: str, time: str) -> Json:
    spec = pod["spec"]
    readiness = {"status": "True"}
    if state is not State.READY:
        reason = {State.SUCCEEDED: "PodCompleted", State.FAILED: "PodFailed"}.get(state, "ContainersNotReady")
        readiness = {"status": "False", "reason": reason}
    conditions = [{"type": name, "status": "True"} for name in ("PodScheduled", "Initialized")]
    conditions += [{"type": name, **readiness} for name in ("ContainersReady", "Ready")]
    has_ip = state is not State.NO_IP
    return {
        "phase": PHASES.get(state, "Running"),
        "conditions": [condition | {"lastTransitionTime": time} for condition in conditions],
        "startTime": pod["status"].get("startTime", time),
        "hostIP": host_ip,
        "hostIPs": [{"ip": host_ip}],
        "podIP": pod_ip if has_ip else None,
        "podIPs": [{"ip": pod_ip}] if has_ip else None,
        "containerStatuses": [container_status(container, state, time) for container in spec["containers"]],
        "initContainerStatuses": [init_container_status(item, time) for item in spec.get("initContainers", [])],
    }
