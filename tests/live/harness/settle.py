"""Tells when the controllers have caught up, by what they have written and never by a pause."""

import uuid
from collections.abc import Sequence

from .api import Api
from .kubelet import Kubelet
from .objects import pod, service
from .support import Json, wait_until

SLICES = "/apis/discovery.k8s.io/v1/endpointslices"
MARK = "standin.inquest/synced"


def owned_by(owners: Sequence[Json], items: Sequence[Json]) -> list[Json]:
    uids = {owner["metadata"]["uid"] for owner in owners}
    return [item for item in items if any(ref["uid"] in uids for ref in item["metadata"].get("ownerReferences", []))]


def has_condition(item: Json, kind: str, status: str = "True") -> bool:
    return any((each["type"], each["status"]) == (kind, status) for each in item["status"].get("conditions", []))


def counts_its_pods(workload: Json, pods: Sequence[Json]) -> bool:
    status, ready = workload["status"], sum(has_condition(item, "Ready") for item in pods)
    is_current = status.get("observedGeneration") == workload["metadata"]["generation"]
    return is_current and (status.get("replicas", 0), status.get("readyReplicas", 0)) == (len(pods), ready)


def is_done_or_stuck(deployment: Json, sets: Sequence[Json], pods: Sequence[Json]) -> bool:
    status = deployment["status"]
    is_done = status.get("updatedReplicas", 0) == len(pods) == deployment["spec"]["replicas"]
    is_stuck = has_condition(deployment, "ReplicaFailure") or not all(has_condition(item, "Ready") for item in pods)
    return (is_done or is_stuck) and all(
        counts_its_pods(item, owned_by([item], pods))
        and (item["status"]["replicas"] == item["spec"]["replicas"] or has_condition(item, "ReplicaFailure"))
        for item in sets
    )


def wait_for_workloads(api: Api, kubelet: Kubelet) -> None:
    """Until each pod runs as scripted or was refused a node, and each Deployment's rollout is over or stuck."""

    def settled() -> bool:
        deployments, sets = api.items("/apis/apps/v1/deployments"), api.items("/apis/apps/v1/replicasets")
        pods = api.items("/api/v1/pods")
        for deployment in deployments:
            own_sets = owned_by([deployment], sets)
            own_pods = owned_by(own_sets, pods)
            if not (counts_its_pods(deployment, own_pods) and is_done_or_stuck(deployment, own_sets, own_pods)):
                return False
        return all(kubelet.has_settled(item) or has_condition(item, "PodScheduled", "False") for item in pods)

    wait_until("the workloads to settle", settled)


def wait_for_slices(api: Api) -> None:
    """Until the EndpointSlices reflect every write to a pod or Service so far."""
    mark = f"mark-{uuid.uuid4().hex[:8]}"

    # The controller sees pods in the order of their writes, so once it lists a new one, it has seen the others.
    marker = pod("default", mark)
    marker["spec"] |= {"nodeName": api.items("/api/v1/nodes")[0]["metadata"]["name"]}
    home = "/api/v1/namespaces/default"
    api.request("POST", f"{home}/services", service("default", mark))
    api.request("POST", f"{home}/pods", marker)
    api.request("PATCH", f"{home}/pods/{mark}/status", {"status": {"podIP": "10.245.0.1"}})
    listed = f"{SLICES}?labelSelector=kubernetes.io/service-name%3D{mark}"
    wait_until("the marker pod's endpoint", lambda: any(item["endpoints"] for item in api.items(listed)))
    api.request("DELETE", f"{home}/services/{mark}")
    api.request("DELETE", f"{home}/pods/{mark}", {"gracePeriodSeconds": 0})

    # It copies a Service's labels to the slices, so a new label there shows that it has been through that Service.
    selecting = {
        (item["metadata"]["namespace"], item["metadata"]["name"])
        for item in api.items("/api/v1/services")
        if item["spec"].get("selector") and item["spec"]["type"] != "ExternalName"
    }
    for namespace, name in selecting:
        api.request("PATCH", f"/api/v1/namespaces/{namespace}/services/{name}", {"metadata": {"labels": {MARK: mark}}})

    def are_marked() -> bool:
        managed = f"{SLICES}?labelSelector=endpointslice.kubernetes.io/managed-by%3Dendpointslice-controller.k8s.io"
        slices = [item["metadata"] for item in api.items(managed)]
        marks = {(each["namespace"], each["labels"]["kubernetes.io/service-name"], each["labels"].get(MARK)) for each in slices}
        return marks == {(*name, mark) for name in selecting}

    wait_until("the slices to catch up", are_marked)
