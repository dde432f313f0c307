"""Compares how fast each awk masks pod YAML with how fast kubectl prints it.

    tests/live/run.sh --exec python3 tests/live/measure_masking.py [FILE]

kubectl lists pods of a real API server. The maskers get that list, or FILE. Rates are per second
of CPU time, so waiting for the server or for a busy machine does not count.
"""

import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from harness import COLLECTORS, Cluster, pod
from harness.pod_status import State, pod_status
from harness.support import now

PODS = 2000


def cpu_seconds(command: list[str], env: Mapping[str, str], source: Path, target: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with source.open("rb") as stdin, target.open("wb") as stdout:
        subprocess.run(command, env={**os.environ, **env}, stdin=stdin, stdout=stdout, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report(name: str, file: Path, seconds: float) -> None:
    megabytes = file.stat().st_size / 1e6
    print(f"{name:13} {megabytes:5.0f} MB {seconds:6.1f} s {megabytes / seconds:5.1f} MB/s", flush=True)


def create_pods(cluster: Cluster) -> None:
    env = [{"name": f"SETTING_{index}", "value": f"value-{index}"} for index in range(8)]
    for index in range(PODS):
        manifest = pod("default", f"web-{index}", env=env, args=["--port=8080"])
        created = cluster.api.request("POST", "/api/v1/namespaces/default/pods", manifest)
        status = pod_status(created, State.READY, "10.244.0.2", "192.0.2.11", now())
        cluster.api.request("PATCH", f"/api/v1/namespaces/default/pods/web-{index}/status", {"status": status})


def main() -> None:
    nothing = Path(os.devnull)
    with Cluster(nodes=()) as cluster:
        cluster.kubelet.stop()
        cluster.control_plane.stop_component("kube-scheduler")
        create_pods(cluster)
        listed = cluster.folder / "pods.yaml"
        get = ["kubectl", "get", "pods", "-A", "-o", "yaml", "--show-managed-fields"]
        report("kubectl", listed, cpu_seconds(get, cluster.environment(), nothing, listed))
        cluster.control_plane.stop()

        source = Path(sys.argv[1]) if sys.argv[1:] else listed
        for awk in filter(None, map(shutil.which, ("mawk", "gawk", "original-awk", "busybox"))):
            folder = cluster.folder / Path(awk).name
            folder.mkdir()
            (folder / "awk").symlink_to(awk)
            mask = [str(COLLECTORS / "collect.sh"), "--mask", "yaml"]
            report(folder.name, source, cpu_seconds(mask, {"PATH": f"{folder}:{os.environ['PATH']}"}, source, nothing))


if __name__ == "__main__":
    main()
