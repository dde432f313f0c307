"""Records shop.tar.zst and incident.tar.zst from a real control plane.

tests/live/run.sh --exec python3 samples/record.py [shop] [incident]
"""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import Bundle, Cluster, Collector, Json, State, resource, service

SAMPLES = Path(__file__).resolve().parent
LARGEST_SAMPLE = 150_000
PAUSE_SECONDS = 20
"""Between steps, so that each has a time of its own."""

BREAK_CHECKOUT = """kubectl -n shop patch service checkout -p '{"spec":{"selector":{"app":"check-out"}}}'"""
FIX_CHECKOUT = "kubectl -n shop set selector service checkout app=checkout"
CUT_MEMORY = "kubectl -n shop set resources deployment search --requests=memory=96Mi --limits=memory=96Mi"
SEARCH_LOG = """\
INFO  search 2.8.1 starting, listening on :8080
INFO  connected to catalog.shop.svc:80
INFO  building the product index: 48,210 products
INFO  indexed 10,000 products, heap 41 MiB
INFO  indexed 20,000 products, heap 78 MiB
"""


def workload(kind: str, namespace: str, name: str, replicas: int, container: Json, **spec: object) -> Json:
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": name, **container}]}}
    spec |= {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return resource("apps/v1", kind, namespace, name, spec=spec)


def web_app(name: str, version: str, replicas: int, memory: str) -> list[Json]:
    container = {
        "image": f"registry.example.com/shop/{name}:{version}",
        "ports": [{"name": "http", "containerPort": 8080}],
        "env": [{"name": "CACHE_URL", "value": "redis://redis:6379"}],
        "resources": {"requests": {"cpu": "250m", "memory": memory}, "limits": {"memory": memory}},
        "readinessProbe": {"httpGet": {"path": "/healthz", "port": "http"}},
    }
    return [workload("Deployment", "shop", name, replicas, container), service("shop", name)]


def redis() -> list[Json]:
    container = {"image": "redis:7.4", "ports": [{"name": "redis", "containerPort": 6379}]}
    return [
        workload("StatefulSet", "shop", "redis", 1, container, serviceName="redis"),
        service("shop", "redis", clusterIP="None", ports=[{"name": "redis", "port": 6379}]),
    ]


def ingress() -> Json:
    paths = [
        {"path": path, "pathType": "Prefix", "backend": {"service": {"name": name, "port": {"name": "http"}}}}
        for path, name in (("/checkout", "checkout"), ("/", "frontend"))
    ]
    rules = [{"host": "shop.example.com", "http": {"paths": paths}}]
    return resource("networking.k8s.io/v1", "Ingress", "shop", "storefront", spec={"rules": rules})


def open_shop(cluster: Cluster) -> None:
    cluster.apply(resource("v1", "Namespace", None, "shop"))
    cluster.apply(
        *web_app("frontend", "5.12.0", 2, "256Mi"),
        *web_app("catalog", "3.4.2", 2, "256Mi"),
        *web_app("checkout", "1.19.3", 3, "512Mi"),
        *web_app("search", "2.8.1", 2, "512Mi"),
        *redis(),
        service("shop", "payments", type="ExternalName", externalName="pay.example.com", selector=None, ports=None),
        ingress(),
    )
    cluster.wait_for_pods("shop", 10)
    time.sleep(PAUSE_SECONDS)


def collector(cluster: Cluster, *args: str) -> Collector:
    return Collector(cluster.folder, *args, env=cluster.environment())


def record_shop(cluster: Cluster) -> Bundle:
    cluster.shell(CUT_MEMORY)
    cluster.kubectl("-n", "shop", "rollout", "status", "deployment/search")
    cluster.wait_for_pods("shop", 10)
    # The new pods pass their probes, so the rollout finishes. They die later, building the index.
    time.sleep(PAUSE_SECONDS)
    doomed = {pod["metadata"]["name"] for pod in cluster.get("pods", "-n", "shop", "-l", "app=search")["items"]}
    for name in doomed:
        cluster.kubelet.logs["shop", name] = cluster.kubelet.previous_logs["shop", name] = SEARCH_LOG
    cluster.kubelet.state_of = lambda pod: State.OOM if pod["metadata"]["name"] in doomed else State.READY
    cluster.wait_for_endpoints("shop", "search", ready=0, unready=2)
    time.sleep(PAUSE_SECONDS)
    cluster.shell(BREAK_CHECKOUT)
    cluster.wait_for_endpoints("shop", "checkout", ready=0)
    time.sleep(PAUSE_SECONDS)
    return collector(cluster).bundle()


def record_incident(cluster: Cluster) -> Bundle:
    series = collector(cluster, "--interval", "90s")
    try:
        for taken, (command, ready) in enumerate([(BREAK_CHECKOUT, 0), (FIX_CHECKOUT, 3)], start=1):
            series.wait_for_message("Took snapshot", times=taken)
            time.sleep(PAUSE_SECONDS)
            cluster.shell(command)
            cluster.wait_for_endpoints("shop", "checkout", ready)
        time.sleep(PAUSE_SECONDS)
        series.press_ctrl_c()
        bundle = series.bundle()
    finally:
        series.kill()
    typos = ["app: check-out" in bundle.text("services.yaml", index) for index in range(len(bundle.snapshots))]
    if typos != [False, True, False]:
        sys.exit("the snapshots are not healthy, broken, fixed: record again when the machine is less busy")
    return bundle


RECORDINGS: dict[str, Callable[[Cluster], Bundle]] = {"shop": record_shop, "incident": record_incident}


def record(name: str) -> None:
    with Cluster(nodes=("node-1", "node-2", "node-3"), context="prod-eu", recording=True) as cluster:
        open_shop(cluster)
        bundle = RECORDINGS[name](cluster)
        for local in (cluster.folder.name, f"{SAMPLES.parent}/", f"{Path.home()}/"):
            if files := bundle.files_containing(local):
                sys.exit(f"{name}: the local path {local} stands in {files}")
        if (size := bundle.path.stat().st_size) > LARGEST_SAMPLE:
            sys.exit(f"{name}: {size} bytes is too large for a sample")
        print(shutil.copyfile(bundle.path, SAMPLES / f"{name}.tar.zst"))


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(RECORDINGS):
        sys.exit(f"no such sample: {', '.join(sorted(unknown))}. Choose from: {', '.join(RECORDINGS)}")
    for sample in sys.argv[1:] or RECORDINGS:
        record(sample)
