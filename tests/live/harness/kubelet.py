"""A stand-in for every node's kubelet. It runs nothing: it writes what a kubelet would report.

Pod annotations steer it, and can be changed while the pod exists:
  standin.inquest/state         a `State`; the default is ready
  standin.inquest/log           the log of each container
  standin.inquest/previous-log  what `kubectl logs --previous` gets
"""

import dataclasses
import ipaddress
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from .api import Api, ApiError
from .objects import resource
from .pod_status import State, pod_status, wanted_state
from .support import Json, LoopbackServer, Request, now, wait_until

LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
LEASE_TIME = "%Y-%m-%dT%H:%M:%S.%fZ"
HEARTBEAT_SECONDS = 2


class Kubelet:
    def __init__(self, api: Api, certificate: Path, key: Path) -> None:
        self.logs: dict[tuple[str, str], str] = {}
        """Logs by namespace and pod, for text that must not also stand in an annotation."""
        self.previous_logs: dict[tuple[str, str], str] = {}
        self.state_of: Callable[[Json], State] = wanted_state
        """Replace it to make a pod's state follow from its spec, with no annotation."""
        self.reports_pods = True
        """Turn it off to write pod statuses yourself. Deleted pods then stay terminating."""
        self._api = dataclasses.replace(api, manager="kubelet")
        self._addresses: dict[str, str] = {}
        self._silent: set[str] = set()
        self._reported: dict[str, tuple[str, State]] = {}
        self._last_pod_ip = ipaddress.ip_address("10.244.0.1")
        self._failure: Exception | None = None
        self._stopping = threading.Event()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self._server = LoopbackServer(self._serve_log, tls)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        self._server.stop()
        if self._failure:
            raise self._failure

    def add_node(
        self, name: str, labels: Mapping[str, str] | None = None, provider_id: str = "", version: str = "v1.34.3"
    ) -> None:
        """Registers a Ready node with 4 CPUs and 16 GiB, and waits until pods can go there."""
        address = f"192.0.2.{len(self._addresses) + 11}"
        capacity = {"cpu": "4", "memory": "16Gi", "pods": "110"}
        status = {
            "capacity": capacity,
            "allocatable": capacity,
            "addresses": [{"type": "InternalIP", "address": address}, {"type": "InternalDNS", "address": "localhost"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self._server.port}},
            "nodeInfo": {"kubeletVersion": version, "operatingSystem": "linux", "architecture": "amd64"},
            "conditions": self._ready_conditions(),
        }
        node = resource("v1", "Node", None, name, spec={"providerID": provider_id}, status=status)
        node["metadata"]["labels"] = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **(labels or {})}
        self._api.request("POST", "/api/v1/nodes", node)
        # The node controller never sees a renewal of a lease that it first met without a time.
        spec = {"holderIdentity": name, "leaseDurationSeconds": 40, "renewTime": now(LEASE_TIME)}
        self._api.request("POST", LEASES, resource("coordination.k8s.io/v1", "Lease", None, name, spec=spec))
        self._addresses[name] = address
        wait_until(f"{name} to lose its taint", lambda: not self._node(name)["spec"].get("taints"))

    def silence(self, node: str) -> None:
        """The node stops answering: no heartbeat, pod status, deletions or logs."""
        self._silent.add(node)

    def resume(self, node: str) -> None:
        self._api.request("PATCH", f"/api/v1/nodes/{node}/status", {"status": {"conditions": self._ready_conditions()}})
        # The node controller has marked its pods unready meanwhile.
        self._reported = {uid: report for uid, report in list(self._reported.items()) if report[0] != node}
        self._silent.discard(node)

    def has_settled(self, pod: Json) -> bool:
        if self._failure:
            raise self._failure
        return "deletionTimestamp" not in pod["metadata"] and self._is_reported(pod)

    def _is_reported(self, pod: Json) -> bool:
        return self._reported.get(pod["metadata"]["uid"]) == (pod["spec"].get("nodeName"), self.state_of(pod))

    def _node(self, name: str) -> Json:
        return self._api.request("GET", f"/api/v1/nodes/{name}")

    @staticmethod
    def _ready_conditions() -> list[Json]:
        times = {"lastHeartbeatTime": now(), "lastTransitionTime": now()}
        return [{"type": "Ready", "status": "True", "reason": "KubeletReady", **times}]

    def _run(self) -> None:
        next_heartbeat = 0.0
        try:
            while not self._stopping.wait(0.25):
                nodes = set(self._addresses) - self._silent
                if time.monotonic() >= next_heartbeat:
                    next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
                    for node in nodes:
                        self._write("PATCH", f"{LEASES}/{node}", {"spec": {"renewTime": now(LEASE_TIME)}})
                for pod in self._api.items("/api/v1/pods") if self.reports_pods else []:
                    if pod["spec"].get("nodeName") in nodes:
                        self._sync(pod)
        except (ApiError, OSError, ValueError) as error:
            self._failure = error

    def _sync(self, pod: Json) -> None:
        metadata, node = pod["metadata"], pod["spec"]["nodeName"]
        path = f"/api/v1/namespaces/{metadata['namespace']}/pods/{metadata['name']}"
        if "deletionTimestamp" in metadata:
            self._write("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}})
        elif not self._is_reported(pod):
            self._last_pod_ip += 1
            host_ip = self._addresses[node]
            pod_ip = host_ip if pod["spec"].get("hostNetwork") else pod["status"].get("podIP", str(self._last_pod_ip))
            state = self.state_of(pod)
            if self._write("PATCH", f"{path}/status", {"status": pod_status(pod, state, pod_ip, host_ip, now())}):
                self._reported[metadata["uid"]] = (node, state)

    def _write(self, method: str, path: str, body: Json) -> bool:
        """False if the object has gone or been replaced since it was listed."""
        try:
            self._api.request(method, path, body)
        except ApiError as error:
            if error.status not in (404, 409):
                raise
            return False
        return True

    def _serve_log(self, request: Request) -> tuple[int, str]:
        url = urlsplit(request.target)
        query = parse_qs(url.query)
        _, _, namespace, name, container = url.path.split("/")
        pod = self._api.request("GET", f"/api/v1/namespaces/{namespace}/pods/{name}")
        if pod["spec"]["nodeName"] in self._silent:
            return 503, "the node does not answer"
        annotation = "standin.inquest/previous-log" if "previous" in query else "standin.inquest/log"
        logs = self.previous_logs if "previous" in query else self.logs
        default = logs.get((namespace, name), f"{container} started\n")
        lines = pod["metadata"].get("annotations", {}).get(annotation, default).splitlines(keepends=True)
        return 200, "".join(lines[-int(query.get("tailLines", ["0"])[0]) :])
