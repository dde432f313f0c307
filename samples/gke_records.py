"""The shapes of GKE's records, for simulate_gke.py. Every name and value is invented."""

from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

PROJECT, NUMBER, ZONE, CLUSTER, POOL = "example-shop", "480516273901", "europe-west1-b", "shop-prod", "web"
OLD, NEW = "1.34.3-gke.1200000", "1.35.1-gke.1400000"
BLUE, GREEN = f"gke-{CLUSTER}-{POOL}-5d1c7a20", f"gke-{CLUSTER}-{POOL}-e94b03f6"
CLUSTER_PATH = f"projects/{PROJECT}/zones/{ZONE}/clusters/{CLUSTER}"
POOL_PATH = f"{CLUSTER_PATH}/nodePools/{POOL}"
API = "https://container.googleapis.com/v1"
ABORTED = "Operation was aborted: operation was aborted."


def at(clock: str) -> datetime:
    return datetime.fromisoformat(f"2026-10-14T{clock}").replace(tzinfo=UTC)


def stamp(time: datetime) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def operation_name(start: datetime, uuid: str) -> str:
    return f"operation-{int(start.timestamp()) * 1000}-{uuid}"


def operation(name: str, start: datetime, status: str, stage: str | None) -> Json:
    within = f"{API}/projects/{NUMBER}/zones/{ZONE}"
    progress = {"progress": {"metrics": [{"name": "UPGRADE_STAGE", "stringValue": stage}]}} if stage else {}
    return {
        "name": name,
        "operationType": "UPGRADE_NODES",
        "selfLink": f"{within}/operations/{name}",
        "startTime": stamp(start),
        "status": status,
        "targetLink": f"{within}/clusters/{CLUSTER}/nodePools/{POOL}",
        "zone": ZONE,
        **progress,
    }


def node_pool(status: str, phase: str | None, deadline: datetime | None) -> Json:
    groups = f"https://www.googleapis.com/compute/v1/projects/{PROJECT}/zones/{ZONE}/instanceGroupManagers"
    blue, green = [f"{groups}/{BLUE}-grp"], [f"{groups}/{GREEN}-grp"]
    info = {"blueInstanceGroupUrls": blue, "greenInstanceGroupUrls": green, "greenPoolVersion": NEW, "phase": phase}
    if deadline:
        info["bluePoolDeletionStartTime"] = stamp(deadline)
    rollout = {"batchNodeCount": 1, "batchSoakDuration": "90s"}
    return {
        "config": {"diskSizeGb": 100, "diskType": "pd-balanced", "machineType": "e2-standard-4"},
        "instanceGroupUrls": blue + green if phase else blue,
        "management": {"autoRepair": True, "autoUpgrade": True},
        "name": POOL,
        "networkConfig": {"podIpv4CidrBlock": "10.20.0.0/16"},
        "podIpv4CidrSize": 24,
        "selfLink": f"{API}/{POOL_PATH}",
        "status": status,
        "upgradeSettings": {
            "blueGreenSettings": {"nodePoolSoakDuration": "1800s", "standardRolloutPolicy": rollout},
            "strategy": "BLUE_GREEN",
        },
        "version": OLD,
        **({"updateInfo": {"blueGreenInfo": info}} if phase else {}),
    }


def cluster(pool: Json) -> Json:
    return {
        "clusterIpv4Cidr": "10.20.0.0/16",
        "createTime": "2026-02-02T09:00:00+00:00",
        "currentMasterVersion": NEW,
        "id": "7c41e0b9" * 8,
        "location": ZONE,
        "name": CLUSTER,
        "network": "shop",
        "networkConfig": {"network": f"projects/{PROJECT}/global/networks/shop"},
        "nodePools": [pool],
        "releaseChannel": {"channel": "REGULAR"},
        "selfLink": f"{API}/{CLUSTER_PATH}",
    }


def server_config() -> Json:
    versions = [NEW, OLD]
    channel = {"channel": "REGULAR", "defaultVersion": OLD, "validVersions": versions}
    return {"channels": [channel], "validMasterVersions": versions, "validNodeVersions": versions}


def region() -> Json:
    quotas = [{"limit": 72.0, "metric": "CPUS", "usage": 12.0}]
    return {"kind": "compute#region", "name": "europe-west1", "quotas": quotas}


def firewall_rules() -> list[Json]:
    rule = {
        "allowed": [{"IPProtocol": "tcp", "ports": ["10256"]}],
        "direction": "INGRESS",
        "kind": "compute#firewall",
        "name": "k8s2-w3q8m1zt-l4-shared-hc-fw",
        "network": f"https://www.googleapis.com/compute/v1/projects/{PROJECT}/global/networks/shop",
        "priority": 999,
        "sourceRanges": ["35.191.0.0/16", "130.211.0.0/22", "209.85.152.0/22", "209.85.204.0/22"],
        "targetTags": [f"gke-{CLUSTER}-7c41e0b9-node"],
    }
    return [rule]


def audit_entry(time: datetime, method: str, resource: str, payload: Json, link: Json | None = None) -> Json:
    """`link` ties the first and the last entry of an accepted call to its operation."""
    caller = {"authenticationInfo": {"principalEmail": "oncall@example.com"}} if "request" in payload else {}
    return {
        "logName": f"projects/{PROJECT}/logs/cloudaudit.googleapis.com%2Factivity",
        "protoPayload": {
            "methodName": f"google.container.v1.ClusterManager.{method}",
            "resourceName": resource,
            "serviceName": "container.googleapis.com",
            **caller,
            **payload,
        },
        "resource": {"labels": {"cluster_name": CLUSTER, "location": ZONE, "project_id": PROJECT}},
        "severity": "ERROR" if payload.get("status") else "NOTICE",
        "timestamp": stamp(time),
        **({"operation": {"producer": "container.googleapis.com", **link}} if link else {}),
    }
