"""A real Kubernetes control plane on loopback, with stand-ins for the kubelet and for Google.

    class MyTest(LiveTest):
        def test_something(self) -> None:
            shop = self.namespace("shop")
            self.cluster.apply(deployment(shop, "web"), service(shop, "web"))
            self.cluster.wait_for_pods(shop, 1)
            self.assertEqual(Analysis(self.collect("-n", shop)).codes(), {})

Run tests through tests/live/run.sh, which puts the tools on PATH.
"""

from .analysis import Analysis, commands, inquest_json
from .bundle import Bundle
from .case import LiveTest
from .cluster import Cluster
from .google_api import GoogleApi
from .kubelet import Kubelet
from .objects import custom_resource_definition, deployment, pod, resource, service, with_pod_spec
from .pod_status import State
from .programs import COLLECTORS, Collector, inquest
from .support import Json, wait_until

__all__ = [
    "COLLECTORS",
    "Analysis",
    "Bundle",
    "Cluster",
    "Collector",
    "GoogleApi",
    "Json",
    "Kubelet",
    "LiveTest",
    "State",
    "commands",
    "custom_resource_definition",
    "deployment",
    "inquest",
    "inquest_json",
    "pod",
    "resource",
    "service",
    "wait_until",
    "with_pod_spec",
]
