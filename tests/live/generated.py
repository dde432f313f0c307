"""Random pods, Services and workloads. The vocabulary is small, so that selectors often match and often nearly do."""

from random import Random

from harness import Json, resource

KEYS = ["app", "App", "tier", "example.test/app"]
VALUES = ["web", "Web", "web-1", "", "1", "true"]
PORT_NAMES = ["http", "grpc", "metrics"]
PROTOCOLS = ["TCP", "TCP", "TCP", "UDP", "SCTP"]
KINDS = ["Deployment", "StatefulSet", "ReplicaSet", "DaemonSet"]

ODD_KEYS = ["", "-a", "a-", "a b", "a_b.c", "/a", "a/", "a/b/c", "A.test/a", "a_b.test/a", "a..test/a", "é"]
ODD_KEYS += ["k" * 63, "k" * 64, "p" * 253 + "/a", "p" * 254 + "/a"]
ODD_VALUES: list[object] = ["-a", "a.", "a b", "a/b", "a:1", "A_b.c", "é", "v" * 63, "v" * 64, 1, 1.5, True, ["web"]]
OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"]
ODD_OPERATORS = ["in", "Equals", "Gt", ""]


class Generator(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def labels(self, least: int, most: int) -> Json:
        keys = self.sample(KEYS, self.randint(least, most))
        return {key: self.choices(VALUES, weights=[8, 1, 1, 2, 1, 1])[0] for key in keys}

    def container(self, name: str) -> Json:
        ports = [
            {"containerPort": number, "protocol": self.choice(PROTOCOLS)} | ({"name": label} if label else {})
            for label, number in zip(self.sample([*PORT_NAMES, ""], self.randint(0, 2)), self.sample(range(81, 86), 2))
        ]
        return {"name": name, "image": "example.test/app:1", "ports": ports}

    def pod_spec(self) -> Json:
        sidecar = [self.container("sidecar") | {"restartPolicy": "Always"}] if self.chance(0.3) else []
        setup = [self.container("setup")] if self.chance(0.2) else []
        containers = [self.container(name) for name in ("app", "helper")[: self.randint(1, 2)]]
        return {"containers": containers, "initContainers": sidecar + setup}

    def pod(self, namespace: str, name: str, node: str) -> Json:
        manifest = resource("v1", "Pod", namespace, name, spec=self.pod_spec() | {"nodeName": node})
        manifest["metadata"]["labels"] = self.labels(0, 4)
        return manifest

    def pod_status(self, number: int, may_end: bool) -> Json:
        """Any mix that the API server stores, and not only those that a kubelet writes."""
        phase = self.choice(["Running"] * 6 + ["Pending", "Unknown"] + ["Succeeded", "Failed"] * may_end)
        v4, v6 = f"10.244.{number // 250}.{number % 250 + 1}", f"fd00::{number + 1:x}"
        addresses = self.choice([[v4]] * 8 + [[], [v6], [v4, v6], [v6, v4]])
        states = {kind: self.choice(["True"] * 4 + ["False", "Unknown", ""]) for kind in ("ContainersReady", "Ready")}
        conditions = [{"type": kind, "status": state} for kind, state in states.items() if state]
        return {"phase": phase, "podIPs": [{"ip": address} for address in addresses], "conditions": conditions}

    def service(self, namespace: str, name: str) -> Json:
        ports = [
            {"name": f"port-{index}", "port": 80 + index, "protocol": self.choice(PROTOCOLS)}
            | ({"targetPort": self.choice([*PORT_NAMES, 81, 9999])} if self.chance(0.9) else {})
            for index in range(self.randint(1, 3))
        ]
        spec: Json = {"selector": self.labels(1, 3), "ports": ports, "publishNotReadyAddresses": self.chance(0.25)}
        if self.chance(0.2):
            spec |= {"clusterIP": "None", "ports": ports[1:]}
        elif self.chance(0.05):
            spec |= {"type": "ExternalName", "externalName": "example.test"}
        elif self.chance(0.05):
            spec["selector"] = {}
        return resource("v1", "Service", namespace, name, spec=spec)

    def workload(self, namespace: str, name: str) -> Json:
        """A valid one with two pods, given two nodes. It adopts no others."""
        kind, labels = self.choice(KINDS), self.labels(1, 4) | {"owner": name}
        template = {"metadata": {"labels": labels}, "spec": self.pod_spec()}
        spec: Json = {"selector": {"matchLabels": {"owner": name}}, "template": template}
        spec |= {} if kind == "DaemonSet" else {"replicas": 2}
        spec |= {"podManagementPolicy": "Parallel"} if kind == "StatefulSet" else {}
        return resource("apps/v1", kind, namespace, name, spec=spec)

    def odd_labels(self) -> Json:
        return {self.choice(ODD_KEYS): "web"} if self.chance(0.5) else {"app": self.choice(ODD_VALUES)}

    def expression(self) -> Json:
        operator = self.choice(ODD_OPERATORS if self.chance(0.1) else OPERATORS)
        values: list[object] = [*self.sample(VALUES, 3)] if operator.endswith("In") != self.chance(0.1) else []
        values += [self.choice(ODD_VALUES)] if values and self.chance(0.15) else []
        key = self.choice(ODD_KEYS if self.chance(0.15) else KEYS)
        return {"key": key, "operator": operator} | ({"values": values} if values or self.chance(0.5) else {})

    def doubtful_workload(self, namespace: str, name: str) -> Json:
        """Valid, but perhaps for its selector."""
        manifest = self.workload(namespace, name)
        spec = manifest["spec"]
        labels = spec["template"]["metadata"]["labels"]
        labels |= self.odd_labels() if self.chance(0.2) else {}
        expressions = [self.expression() for _ in range(self.randint(1, 2))]
        owner = {"owner": name}
        empty: list[Json | None] = [None, {}, {"matchLabels": {}}, {"matchLabels": None}, {"matchExpressions": []}]
        misshapen: list[Json] = [owner, {"matchLabels": owner, "app": "web"}, {"matchlabels": owner}]
        usual: list[Json] = [{"matchLabels": dict(labels)}, {"matchExpressions": expressions}]
        selectors: list[Json | None] = [
            *usual * 4,
            *[{"matchLabels": owner, "matchExpressions": expressions[:1]}] * 3,
            *[{"matchLabels": self.labels(1, 2)}] * 2,
            self.choice(empty),
            self.choice(misshapen),
        ]
        spec["selector"] = self.choice(selectors)
        if spec["selector"] is None:
            del spec["selector"]
        return manifest

    def doubtful_service(self, namespace: str, name: str) -> Json:
        selectors = [self.labels(0, 2), self.odd_labels(), self.odd_labels(), {"matchLabels": self.labels(1, 2)}]
        return resource("v1", "Service", namespace, name, spec={"selector": self.choice(selectors), "ports": [{"port": 80}]})
