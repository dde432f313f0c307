"""`inquest why` with no input, against a real control plane: by itself, as a plugin of kubectl, and with only oc."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness import (
    Bundle,
    Collector,
    Json,
    LiveTest,
    State,
    custom_resource_definition,
    deployment,
    inquest,
    resource,
    service,
)
from harness.programs import binary, path_without

LIST_ALL = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]


def row(screen: str, label: str) -> str:
    rows = [line.removeprefix(label).strip() for line in screen.splitlines() if line.startswith(label)]
    assert rows, f"no {label} in {screen}"
    return rows[0]


class Why(LiveTest):
    """In `shop`, web is well, checkout has a typo, and front calls a database in `data` that crashes."""

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        shop, data, other = map(cls.namespace, ["shop", "data", "other"])
        refused = "ERROR dial tcp db.data:80: connect: connection refused\n"
        front = deployment(shop, "front", env=[{"name": "DB", "value": "db.data:80"}])
        front["spec"]["template"]["metadata"]["annotations"]["standin.inquest/log"] = refused * 5
        backend = {"service": {"name": "front", "port": {"number": 80}}}
        rule = {
            "host": "shop.example.test",
            "http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]},
        }
        cls.cluster.apply(
            deployment(shop, "web", replicas=2, env=[{"name": "DB_PASSWORD", "value": "planted-secret"}]),
            service(shop, "web"),
            deployment(shop, "checkout"),
            service(shop, "checkout", selector={"app": "check-out"}),
            front,
            service(shop, "front"),
            resource("networking.k8s.io/v1", "Ingress", shop, "front", spec={"rules": [rule]}),
            deployment(data, "db", state=State.CRASH_LOOP),
            service(data, "db"),
            deployment(other, "web", state=State.IMAGE_PULL),
        )
        for namespace, pods in [(shop, 4), (data, 1), (other, 1)]:
            cls.cluster.wait_for_pods(namespace, pods)
        cls.cluster.settle()

    def run_in_cluster(
        self, *command: str | Path, kubeconfig: Path | None = None, env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Also checks that it leaves no file behind."""
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            variables = {**os.environ, **self.cluster.environment(kubeconfig), "TMPDIR": folder, **(env or {})}
            result = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)
            self.assertEqual(os.listdir(folder), [])
        return result

    def why(self, *args: str | Path, kubeconfig: Path | None = None, env: Mapping[str, str] | None = None) -> str:
        result = self.run_in_cluster(binary(), "why", *args, kubeconfig=kubeconfig, env=env)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_a_healthy_service_is_called_so_from_its_own_namespace_and_logs_alone(self) -> None:
        reader = self.cluster.user("reader", LIST_ALL)
        result = self.run_in_cluster(binary(), "why", "svc/web", "-n", "shop", kubeconfig=reader)
        self.assertEqual(row(result.stdout, "healthy"), "No fault found on Service shop/web")
        self.assertIn("2 of 2 pods read", result.stdout)
        self.assertIn("-o why.tar.zst", result.stderr)
        requests = self.cluster.requests_by("reader")
        asked = [request["requestURI"] for request in requests]
        self.assertEqual({request["verb"] for request in requests}, {"get", "list"})
        self.assertEqual([uri for uri in asked if "/other/" in uri or "secrets" in uri or "v1/pods" in uri], [])
        self.assertEqual({uri.split("/")[6].split("-")[0] for uri in asked if "/log?" in uri}, {"web"})

    def test_the_cause_is_followed_into_another_namespace_from_a_name_or_a_url(self) -> None:
        for target in ("front", "https://shop.example.test/cart", "front.shop.svc.cluster.local"):
            answer: Json = json.loads(self.why(target, "--format", "json"))
            subjects = [(it["subject"]["namespace"], it["subject"]["name"]) for it in answer["findings"]]
            self.assertEqual((answer["findings"][0]["code"], subjects[0]), ("pod.crash-loop", ("data", "db")), target)
            self.assertIn(("shop", "front"), subjects)
            self.assertEqual({name for _, name in subjects} & {"checkout", "web"}, set())

    def test_the_readme_shows_a_real_answer(self) -> None:
        readme = (Path(__file__).parents[2] / "README.md").read_text()
        example = readme.split("```text\n$ inquest why ")[1].split("```")[0]
        target, *parts = example.removesuffix("\n…\n").split("\n…\n")
        self.assertTrue(parts)
        answer = self.why(target)
        for part in parts:
            self.assertIn(part, answer)

    def test_as_a_plugin_it_takes_kubectls_flags_and_its_fix_works_in_that_context(self) -> None:
        own, plugins = self.namespace("plugin"), Path(tempfile.mkdtemp(dir=self.folder))
        self.cluster.apply(deployment(own, "cart"), service(own, "cart", selector={"app": "carts"}))
        self.cluster.wait_for_pods(own, 1)
        (plugins / "kubectl-inquest").symlink_to(binary())
        env = {"PATH": f"{plugins}:{os.environ['PATH']}", "KUBECONFIG": os.devnull}
        command = ["kubectl", "inquest", "why", "svc", "cart", "-n", own, "--fail-on", "critical"]
        command += ["--kubeconfig", str(self.cluster.kubeconfig), "--context", self.cluster.context]
        broken = self.run_in_cluster(*command, "--request-timeout=30s", env=env)
        self.assertEqual(broken.returncode, 1, broken.stderr)
        self.assertIn("its selector says app=carts", row(broken.stdout, "cause"))
        (fix,) = [line for line in broken.stdout.splitlines() if "set selector" in line]
        self.assertEqual(self.run_in_cluster("bash", "-c", fix, env=env).returncode, 0, fix)
        self.cluster.wait_for_endpoints(own, "cart", 1)
        self.assertIn("selector written by kubectl-set", row(self.run_in_cluster(*command, env=env).stdout, "changed"))

    def test_with_rights_in_one_namespace_it_answers_and_says_what_was_denied(self) -> None:
        limited = self.cluster.user("limited", "view", "shop")
        self.assertIn("app=check-out", row(self.why("checkout", kubeconfig=limited), "cause"))
        screen = self.why("svc/web", "-n", "shop", "--as", "system:serviceaccount:default:limited")
        self.assertRegex(row(screen, "unchecked"), "nodes.*denied")

    def test_what_was_read_can_be_kept_masked_and_without_the_token(self) -> None:
        kept, token = self.folder / "kept.tar.zst", self.cluster.api.token
        live = self.why("svc/checkout", "-n", "shop", "-o", kept, "--token", token, "--verbose")
        self.assertEqual(inquest("why", "svc/checkout", kept, "--verbose").stdout, live)
        bundle = Bundle(kept)
        self.assertEqual(bundle.files_containing("planted-secret") + bundle.files_containing(token), [])
        self.assertIn("--token=<redacted>", bundle.entries_of("nodes")[0]["command"])
        self.assertIn("exists already", self.run_in_cluster(binary(), "why", "web", "-o", kept).stderr)

    def test_a_node_and_a_custom_resource_are_targets(self) -> None:
        own = self.namespace("custom")
        self.cluster.kubelet.add_node("spare")
        self.cluster.kubectl("cordon", "spare")
        self.assertRegex(self.why("spare"), "(?s)Node spare.*cordoned")
        self.cluster.apply(custom_resource_definition("example.test", "v1", "Widget", "widgets"))
        self.cluster.kubectl("wait", "--for=condition=Established", "crd/widgets.example.test")
        failing = {
            "type": "Ready",
            "status": "False",
            "reason": "NoIssuer",
            "lastTransitionTime": "2020-01-01T00:00:00Z",
        }
        self.cluster.apply(resource("example.test/v1", "Widget", own, "one", status={"conditions": [failing]}))
        for target in ("widget/one", "widgets.example.test/one"):
            self.assertIn("NoIssuer", self.why(target))

    def test_what_cannot_be_answered_is_an_error_that_says_why(self) -> None:
        for args, phrase in [
            (["svc/chekout"], "did you mean `service/checkout -n shop`?"),
            (["deploy/web"], "choose one: `deployment/web -n other`, `deployment/web -n shop`"),
            (["web", "--context", "absent"], "absent"),
        ]:
            result = self.run_in_cluster(binary(), "why", *args)
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(phrase, result.stderr)

    def test_oc_does_where_there_is_no_kubectl(self) -> None:
        folder = self.folder / "only-oc"
        env = {"PATH": path_without(folder, "kubectl", "oc")}
        self.assertIn("neither is oc", self.run_in_cluster(binary(), "why", "web", env=env).stderr)
        (folder / "oc").symlink_to(os.environ["INQUEST_OC"])
        self.assertIn(" oc -n shop set selector", self.why("svc/checkout", "-n", "shop", env=env))
        bundle = Collector(self.folder, "-n", "data", env=self.cluster.environment() | env).bundle()
        self.assertEqual(bundle.entries_of("pods")[0]["command"][0], "oc")
        self.assertEqual((bundle.statuses("pods"), bundle.statuses("logs")), ({"data": "ok"}, {"data": "ok"}))
