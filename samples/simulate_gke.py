#!/usr/bin/env python3
"""Writes gke-rollback.tar.zst: a blue/green upgrade, a refused rollback, a cancel and a rollback.

No cluster and no Google API is involved. Needs Python 3.11 and zstd. Usage: simulate_gke.py [OUTPUT]
"""

import hashlib
import io
import json
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import gke_objects as objects
import gke_records as gke
from gke_objects import BEFORE, NEVER, Node, Pod
from gke_records import Json, at, stamp

STARTED, SOAKING, DEADLINE = at("10:00:07"), at("10:09:00"), at("10:39:00")
REFUSED, CANCELLED, STOPPED = at("10:11:23"), at("10:13:02"), at("10:13:40")
ROLLING_BACK, ROLLED_BACK = at("10:14:21"), at("10:18:05")
UPGRADE = gke.operation_name(STARTED, "3f6b1c52-9e04-4d7a-b1c8-52a07e6d94f3")
ROLLBACK = gke.operation_name(ROLLING_BACK, "a81d47e0-26cb-4f95-8d3e-c19b60f7a245")
PHASES = [
    (STARTED, "CREATING_GREEN_POOL"),
    (at("10:02:30"), "CORDONING_BLUE_POOL"),
    (at("10:03:00"), "DRAINING_BLUE_POOL"),
    (SOAKING, "NODE_POOL_SOAKING"),
    (ROLLING_BACK, "ROLLBACK_STARTED"),
]
CAPTURES = "09:58:00 10:01:00 10:04:00 10:06:30 10:10:00 10:12:00 10:13:20 10:16:30 10:20:00"
SNAPSHOTS = [at(clock) for clock in CAPTURES.split()]

BLUE = [Node(f"{gke.BLUE}-{end}", gke.OLD, BEFORE, at("10:02:34"), at("10:14:30")) for end in ("4hq2", "m8zt", "x1vd")]
GREEN = [
    Node(f"{gke.GREEN}-{end}", gke.NEW, at("10:01:42"), at("10:14:40"), gone=at("10:17:50"))
    for end in ("7ckw", "j3np", "r9fb")
]


def moved(app: str, index: int, suffixes: str, out: str, back: str) -> list[Pod]:
    """One replica's three pods: on its blue node, on its green node, and on the blue one again."""
    times, nodes = [BEFORE, at(out), at(back), NEVER], [BLUE[index], GREEN[index], BLUE[index]]
    return [
        Pod(app, suffix, nodes[n].name, f"10.20.{index + 3 * (n % 2)}.{len(app) + 10 * n}", times[n], times[n + 1])
        for n, suffix in enumerate(suffixes.split())
    ]


PODS = [
    *moved("storefront", 0, "b4k7w h2sxq t6mzc", "10:03:04", "10:14:50"),
    *moved("storefront", 1, "c9r2n l5vjd w8gpf", "10:05:04", "10:15:10"),
    *moved("storefront", 2, "f7x4m n3bqh z2kdr", "10:07:04", "10:15:30"),
    *moved("checkout", 1, "d5w9s p8cfj v4hnl", "10:05:04", "10:15:10"),
]


def phase_at(now: datetime) -> str | None:
    return next((phase for start, phase in reversed(PHASES) if start <= now < ROLLED_BACK), None)


def operations(now: datetime) -> list[Json]:
    status = "RUNNING" if now < CANCELLED else "ABORTING" if now < STOPPED else "DONE"
    upgrade = gke.operation(UPGRADE, STARTED, status, phase_at(min(now, STOPPED)))
    if status == "DONE":
        upgrade |= {"endTime": stamp(STOPPED), "statusMessage": gke.ABORTED}
    rollback = gke.operation(ROLLBACK, ROLLING_BACK, "RUNNING", None)
    if ROLLED_BACK <= now:
        rollback |= {"endTime": stamp(ROLLED_BACK), "status": "DONE"}
    return [operation for operation in (upgrade, rollback) if operation["startTime"] <= stamp(now)]


def audit_log(now: datetime) -> list[Json]:
    def accepted(
        name: str, start: datetime, end: datetime, call: tuple[str, str], request: Json, status: Json
    ) -> list[Json]:
        first = {"request": request, "response": gke.operation(name, start, "RUNNING", None)}
        last = {"metadata": {"operationType": "UPGRADE_NODES"}, "status": status}
        return [
            gke.audit_entry(start, *call, first, {"first": True, "id": name}),
            gke.audit_entry(end, *call, last, {"id": name, "last": True}),
        ]

    upgrade, rollback = ("UpdateCluster", gke.CLUSTER_PATH), ("RollbackNodePoolUpgrade", gke.POOL_PATH)
    update = {"name": gke.CLUSTER_PATH, "update": {"desiredNodePoolId": gke.POOL, "desiredNodeVersion": gke.NEW}}
    undo = {"name": gke.POOL_PATH, "respectPdb": True}
    refusal = {"code": 9, "message": f"Cluster is running incompatible operation {UPGRADE}."}
    running = f"projects/{gke.PROJECT}/zones/{gke.ZONE}/operations/{UPGRADE}"
    entries = [
        *accepted(UPGRADE, STARTED, STOPPED, upgrade, update, {"code": 10, "message": gke.ABORTED}),
        gke.audit_entry(REFUSED, *rollback, {"request": undo, "status": refusal}),
        gke.audit_entry(CANCELLED, "CancelOperation", running, {"request": {"name": running}}),
        *accepted(ROLLBACK, ROLLING_BACK, ROLLED_BACK, rollback, undo, {}),
    ]
    past = [entry for entry in entries if entry["timestamp"] <= stamp(now)]
    return sorted(past, key=lambda entry: entry["timestamp"], reverse=True)


def probe_log() -> str:
    lines = [
        f"# inquest probe of http://{objects.ADDRESS}/healthz every 1s, timeout 5s",
        "# time status seconds curl_exit",
    ]
    for second in range(int((SNAPSHOTS[-1] - SNAPSHOTS[0]).total_seconds())):
        now = SNAPSHOTS[0] + timedelta(seconds=second)
        is_up = any(pod.app == "checkout" and pod.ready <= now < pod.gone for pod in PODS)
        lines.append(f"{stamp(now)} 200 0.0{31 + second * 7 % 23} 0" if is_up else f"{stamp(now)} 000 0.012 7")
    return "\n".join(lines) + "\n"


def yaml_lines(value: object) -> Iterator[str]:
    """Block YAML as kubectl lays it out."""
    if isinstance(value, dict) and value:
        for key, item in sorted(value.items()):
            if isinstance(item, dict | list) and item:
                yield f"{key}:"
                yield from (("  " if isinstance(item, dict) else "") + line for line in yaml_lines(item))
            else:
                yield f"{key}: {next(yaml_lines(item))}"
    elif isinstance(value, list) and value:
        for item in value:
            yield from (("  " if index else "- ") + line for index, line in enumerate(yaml_lines(item)))
    elif isinstance(value, str) and re.fullmatch(r"(?!True|False)[A-Za-z/][\w ./-]*", value):
        yield value
    else:
        yield json.dumps(value)


def kubernetes(now: datetime) -> dict[str, list[Json]]:
    pods = [pod for pod in PODS if pod.born <= now < pod.gone]
    by_app = {app: [pod for pod in pods if pod.app == app] for app in objects.REPLICAS}
    ready = {app: sum(pod.ready <= now for pod in own) for app, own in by_app.items()}
    return {
        "nodes": [objects.node(node, now) for node in BLUE + GREEN if node.born <= now < node.gone],
        "pods": [objects.pod(pod, now) for pod in pods],
        "deployments.apps": [objects.workload("Deployment", app, ready[app]) for app in by_app],
        "replicasets.apps": [objects.workload("ReplicaSet", app, ready[app]) for app in by_app],
        "services": [objects.service(app) for app in by_app],
        "endpointslices.discovery.k8s.io": [objects.endpoint_slice(app, own, now) for app, own in by_app.items()],
        "poddisruptionbudgets.policy": [objects.budget("storefront", ready["storefront"])],
        "events": objects.events(BLUE + GREEN, PODS, now),
        "statefulsets.apps": [],
        "daemonsets.apps": [],
        "networkpolicies.networking.k8s.io": [],
    }


def snapshot(now: datetime) -> Iterator[tuple[str, str, str]]:
    """Each file's resource, path and text."""
    for resource, items in kubernetes(now).items():
        lines = yaml_lines({"apiVersion": "v1", "items": items, "kind": "List"})
        yield resource, f"{resource}.yaml", "\n".join(lines) + "\n"
    status = "RECONCILING" if STARTED <= now < ROLLED_BACK else "RUNNING"
    pool = gke.node_pool(status, phase_at(now), DEADLINE if SOAKING <= now < ROLLING_BACK else None)
    records: dict[str, object] = {
        "version": {"serverVersion": {"gitVersion": f"v{gke.NEW}"}},
        "gcloud/operations": operations(now),
        "gcloud/node-pools": [pool],
        "gcloud/audit-logs": audit_log(now),
    }
    if now in (SNAPSHOTS[0], SNAPSHOTS[-1]):
        records["gcloud/cluster"] = gke.cluster(pool)
        records["gcloud/server-config"] = gke.server_config()
        records["gcloud/region"] = gke.region()
        records["gcloud/firewall-rules"] = gke.firewall_rules()
    for resource, record in records.items():
        yield resource, f"{resource}.json", json.dumps(record, indent=2, sort_keys=True) + "\n"
    if now == SNAPSHOTS[-1]:
        yield "attachment", "attachments/checkout-probe.log", probe_log()


def members() -> dict[str, bytes]:
    files, entries = {}, []
    for now in SNAPSHOTS:
        folder = now.strftime("%Y%m%dT%H%M%SZ")
        for resource, path, text in snapshot(now):
            files[f"{folder}/{path}"] = data = text.encode()
            what = {"snapshot": folder, "file": f"{folder}/{path}", "resource": resource, "namespace": None}
            call = {"command": ["simulate_gke.py"], "started": stamp(now), "finished": stamp(now), "exit": 0}
            result = {"status": "ok", "stderr": "", "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
            entries.append({**what, **call, **result})
    manifest = {
        "format": "inquest-bundle",
        "format_version": 1,
        "collector": {"name": "simulate_gke.py", "version": "0.1.0"},
        "cluster": {
            "context": f"gke_{gke.PROJECT}_{gke.ZONE}_{gke.CLUSTER}",
            "uid": objects.uid("Namespace", "kube-system"),
        },
        "started": stamp(SNAPSHOTS[0]),
        "finished": stamp(SNAPSHOTS[-1]),
        "interrupted": False,
        "masked": {},
        "entries": entries,
    }
    return {"manifest.json": json.dumps(manifest, indent=1).encode(), **files}


def main() -> None:
    output = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("gke-rollback.tar.zst")
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, data in members().items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(data), int(SNAPSHOTS[-1].timestamp())
            tar.addfile(member, io.BytesIO(data))
    output.write_bytes(
        subprocess.run(["zstd", "-19", "-c"], input=packed.getvalue(), stdout=subprocess.PIPE, check=True).stdout
    )


if __name__ == "__main__":
    main()
