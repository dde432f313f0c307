"""The Kubernetes objects of the simulated shop, for simulate_gke.py."""

import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta

from gke_records import POOL, PROJECT, ZONE, Json, at, stamp

BEFORE = at("08:00:00") - timedelta(days=20)
NEVER = at("23:59:59")
ADDRESS = "203.0.113.10"
REPLICAS = {"storefront": 3, "checkout": 1}
HASH = "7d9f6c5b84"


@dataclass(frozen=True)
class Node:
    name: str
    version: str
    born: datetime
    cordoned: datetime
    uncordoned: datetime = NEVER
    gone: datetime = NEVER


@dataclass(frozen=True)
class Pod:
    app: str
    suffix: str
    node: str
    address: str
    born: datetime
    gone: datetime

    @property
    def name(self) -> str:
        return f"{self.app}-{HASH}-{self.suffix}"

    @property
    def ready(self) -> datetime:
        return self.born + timedelta(seconds=46 if self.app == "checkout" else 8)


def uid(kind: str, name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{kind}/{name}"))


def resource(version: str, kind: str, name: str, born: datetime, metadata: Json, **rest: object) -> Json:
    scope = {} if kind == "Node" else {"namespace": "shop"}
    metadata = {"creationTimestamp": stamp(born), "name": name, "uid": uid(kind, name), **scope, **metadata}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **rest}


def owned_by(kind: str, name: str) -> Json:
    owner = {"apiVersion": "apps/v1", "controller": True, "kind": kind, "name": name, "uid": uid(kind, name)}
    return {"ownerReferences": [owner]}


def readiness(is_ready: bool, since: datetime) -> list[Json]:
    return [{"lastTransitionTime": stamp(since), "status": str(is_ready), "type": "Ready"}]


def node(node: Node, now: datetime) -> Json:
    labels = {"cloud.google.com/gke-nodepool": POOL, "topology.kubernetes.io/zone": ZONE}
    spec: Json = {"providerID": f"gce://{PROJECT}/{ZONE}/{node.name}"}
    if node.cordoned <= now < node.uncordoned:
        taint = {"effect": "NoSchedule", "key": "node.kubernetes.io/unschedulable", "timeAdded": stamp(node.cordoned)}
        spec |= {"taints": [taint], "unschedulable": True}
    size = {"cpu": "4", "memory": "16Gi", "pods": "110"}
    status = {
        "allocatable": size,
        "capacity": size,
        "conditions": readiness(True, node.born),
        "nodeInfo": {"kubeletVersion": f"v{node.version}"},
    }
    return resource("v1", "Node", node.name, node.born, {"labels": labels}, spec=spec, status=status)


def pod_spec(app: str) -> Json:
    container: Json = {
        "image": f"registry.example.com/shop/{app}:2.4.1",
        "name": app,
        "ports": [{"containerPort": 8080, "name": "http"}],
        "readinessProbe": {"httpGet": {"path": "/healthz", "port": "http"}},
    }
    if app == "storefront":
        container["lifecycle"] = {"preStop": {"sleep": {"seconds": 15}}}
    return {"containers": [container]}


def pod(pod: Pod, now: datetime) -> Json:
    is_ready = pod.ready <= now
    container = {"name": pod.app, "ready": is_ready, "state": {"running": {"startedAt": stamp(pod.born)}}}
    status = {
        "conditions": readiness(is_ready, pod.ready if is_ready else pod.born),
        "containerStatuses": [container],
        "phase": "Running",
        "podIP": pod.address,
    }
    metadata = {"labels": {"app": pod.app, "pod-template-hash": HASH}, **owned_by("ReplicaSet", f"{pod.app}-{HASH}")}
    spec = {**pod_spec(pod.app), "nodeName": pod.node}
    return resource("v1", "Pod", pod.name, pod.born, metadata, spec=spec, status=status)


def workload(kind: str, app: str, ready: int) -> Json:
    is_top = kind == "Deployment"
    labels = {"app": app} if is_top else {"app": app, "pod-template-hash": HASH}
    template = {"metadata": {"labels": labels}, "spec": pod_spec(app)}
    spec = {"replicas": REPLICAS[app], "selector": {"matchLabels": labels}, "template": template}
    metadata = {"annotations": {"deployment.kubernetes.io/revision": "1"}}
    name, owner = (app, {}) if is_top else (f"{app}-{HASH}", owned_by("Deployment", app))
    status = {"readyReplicas": ready, "replicas": REPLICAS[app]}
    return resource("apps/v1", kind, name, BEFORE, metadata | owner, spec=spec, status=status)


def service(app: str) -> Json:
    is_public = app == "checkout"
    spec = {
        "clusterIP": f"10.30.0.{len(app)}",
        "ports": [{"name": "http", "port": 80, "protocol": "TCP", "targetPort": "http"}],
        "selector": {"app": app},
        "type": "LoadBalancer" if is_public else "ClusterIP",
    }
    status = {"loadBalancer": {"ingress": [{"ip": ADDRESS}]} if is_public else {}}
    return resource("v1", "Service", app, BEFORE, {}, spec=spec, status=status)


def endpoint_slice(app: str, pods: list[Pod], now: datetime) -> Json:
    endpoints = [
        {
            "addresses": [pod.address],
            "conditions": {"ready": pod.ready <= now},
            "nodeName": pod.node,
            "targetRef": {"kind": "Pod", "name": pod.name, "namespace": "shop"},
        }
        for pod in pods
    ]
    metadata = {"labels": {"kubernetes.io/service-name": app}}
    fields = {"addressType": "IPv4", "endpoints": endpoints, "ports": [{"name": "http", "port": 8080}]}
    return resource("discovery.k8s.io/v1", "EndpointSlice", f"{app}-k2x7p", BEFORE, metadata, **fields)


def budget(app: str, ready: int) -> Json:
    spec = {"minAvailable": 2, "selector": {"matchLabels": {"app": app}}}
    status = {"currentHealthy": ready, "desiredHealthy": 2, "disruptionsAllowed": ready - 2, "expectedPods": 3}
    return resource("policy/v1", "PodDisruptionBudget", app, BEFORE, {}, spec=spec, status=status)


def event(time: datetime, kind: str, name: str, reason: str, message: str) -> Json:
    scope = {"namespace": "shop"} if kind == "Pod" else {}
    fields = {
        "count": 1,
        "firstTimestamp": stamp(time),
        "involvedObject": {"kind": kind, "name": name, "uid": uid(kind, name), **scope},
        "lastTimestamp": stamp(time),
        "message": message,
        "reason": reason,
        "type": "Normal",
    }
    metadata = {"namespace": "shop" if kind == "Pod" else "default"}
    return resource("v1", "Event", f"{name}.{uid(reason, name)[:8]}", time, metadata, **fields)


def events(nodes: list[Node], pods: list[Pod], now: datetime) -> list[Json]:
    happened = []
    for each in nodes:
        happened += [
            (time, "Node", each.name, reason, f"Node {each.name} {message}")
            for time, reason, message in (
                (each.born, "RegisteredNode", f"event: Registered Node {each.name} in Controller"),
                (each.cordoned, "NodeNotSchedulable", "status is now: NodeNotSchedulable"),
                (each.uncordoned, "NodeSchedulable", "status is now: NodeSchedulable"),
                (each.gone, "RemovingNode", f"event: Removing Node {each.name} from Controller"),
            )
        ]
    for one in pods:
        happened.append(
            (one.born, "Pod", one.name, "Scheduled", f"Successfully assigned shop/{one.name} to {one.node}")
        )
        happened.append((one.gone, "Pod", one.name, "Killing", f"Stopping container {one.app}"))
    return [event(*fields) for fields in sorted(happened) if BEFORE < fields[0] <= now]
