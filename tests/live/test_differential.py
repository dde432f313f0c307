"""Our computations against the real controller and API server, on generated objects.

INQUEST_SEED chooses other objects.
"""

import json
import os
import subprocess
from collections import Counter

from generated import Generator
from harness import Json, LiveTest, inquest, inquest_json, wait_until
from harness.settle import wait_for_slices

SEED = int(os.environ.get("INQUEST_SEED", "1"))
NAMESPACES = ("east", "west")
PODS, WORKLOADS, SERVICES, MANIFESTS = 160, 20, 200, 500
REFUSALS = ("workload.selector-", "manifest.")

Endpoint = tuple[str, str, bool, bool, bool]
"""Pod, address, ready, serving, terminating."""


def endpoint(pod: str, address: str, conditions: Json) -> Endpoint:
    return pod, address, conditions["ready"], conditions["serving"], conditions["terminating"]


def real_view(slices: list[Json]) -> tuple[list[Endpoint], set[tuple[str, int]]]:
    listed = [each for item in slices for each in item["endpoints"] or []]
    endpoints = [endpoint(each["targetRef"]["name"], each["addresses"][0], each["conditions"]) for each in listed]
    return sorted(endpoints), {(port["name"], port["port"]) for item in slices for port in item["ports"] or []}


def our_view(trace: Json) -> tuple[list[Endpoint], set[tuple[str, int]]]:
    endpoints = [endpoint(each["pod"], each["address"], each) for each in trace["computed"]]
    return sorted(endpoints), {(port["name"], number) for port in trace["ports"] for number in port["computed"]}


class Differential(LiveTest):
    maxDiff = None

    def populate(self, random: Generator) -> None:
        api = self.cluster.api
        self.cluster.kubelet.reports_pods = False
        for namespace in NAMESPACES:
            self.namespace(namespace)
        self.cluster.apply(
            *(random.pod(random.choice(NAMESPACES), f"bare-{index}", f"node-{index % 2 + 1}") for index in range(PODS)),
            *(random.workload(random.choice(NAMESPACES), f"owner-{index:02}") for index in range(WORKLOADS)),
        )

        def scheduled() -> list[Json]:
            pods = api.items("/api/v1/pods?fieldSelector=spec.nodeName!%3D")
            return pods if len(pods) == PODS + 2 * WORKLOADS else []

        for number, pod in enumerate(wait_until("the workloads' pods", scheduled)):
            path = "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod["metadata"])
            # A controller would replace its pod that ends.
            is_bare = "ownerReferences" not in pod["metadata"]
            api.request("PATCH", f"{path}/status", {"status": random.pod_status(number, may_end=is_bare)})
            if is_bare and random.chance(0.2):
                api.request("DELETE", path)
        self.cluster.apply(*(random.service(random.choice(NAMESPACES), f"service-{index}") for index in range(SERVICES)))
        wait_for_slices(api)

    def test_computed_endpoints_equal_the_slices(self) -> None:
        self.populate(Generator(SEED))
        bundle = self.collect("--no-logs")
        seen: Counter[object] = Counter()
        for namespace in NAMESPACES:
            names = self.cluster.kubectl("get", "services", "-n", namespace, "-o", "name").split()
            for trace in inquest_json("trace", bundle.path, *names, "-n", namespace)["traces"]:
                name = trace["subject"]["name"]
                endpoints, ports = real_view(self.cluster.slices(namespace, name))
                with self.subTest(name, seed=SEED):
                    self.assertEqual(our_view(trace), (endpoints, ports))
                lost_port = bool(endpoints) and len({name for name, _ in ports}) < len(trace["ports"])
                seen.update(["service", "listed" if endpoints else "empty", *["lost port"] * lost_port])
                seen.update(each[2:] for each in endpoints)
        self.assertEqual(seen["service"], SERVICES)
        # Of the eight mixes of conditions, "serving, not terminating, not ready" cannot occur.
        self.assertEqual(len(seen), 4 + 7, f"the generator missed a kind of case: {seen}")

    def test_check_refuses_what_the_api_server_refuses(self) -> None:
        random = Generator(SEED)
        makers = [random.doubtful_workload] * 4 + [random.doubtful_service]
        manifests = {f"case-{index}": random.choice(makers)("default", f"case-{index}") for index in range(MANIFESTS)}
        # kubectl would validate a List by itself, and refuse it whole.
        path = self.folder / "manifests"
        path.mkdir()
        for name, manifest in manifests.items():
            (path / f"{name}.json").write_text(json.dumps(manifest, indent=1))
        command = ["kubectl", "create", "--dry-run=server", "-o", "name", "-f", str(path)]
        server = subprocess.run(
            command, env=os.environ | self.cluster.environment(), capture_output=True, text=True, check=False
        )
        accepted = {line.split("/")[1] for line in server.stdout.splitlines()}
        self.assertTrue(MANIFESTS / 5 < len(accepted) < MANIFESTS * 4 / 5, server.stderr[:2000])

        ours = inquest("check", path, "--format", "json")
        self.assertEqual(ours.returncode, 1, ours.stderr)
        findings = json.loads(ours.stdout)["findings"]
        refused = {item["subject"]["name"]: item["summary"] for item in findings if item["code"].startswith(REFUSALS)}
        for name, manifest in manifests.items():
            if (name in refused) == (name in accepted):
                with self.subTest(name, seed=SEED):
                    said = refused.get(name) or [line for line in server.stderr.splitlines() if f'"{name}"' in line]
                    labels = manifest["spec"].get("template", {}).get("metadata")
                    self.fail(f"only one refuses {manifest['kind']} {manifest['spec'].get('selector')} {labels}: {said}")
