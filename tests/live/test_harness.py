"""The stand-in kubelet, as the real controllers see it."""

from harness import Cluster, LiveTest, State, deployment, pod, service


class StandInKubelet(LiveTest):
    @classmethod
    def new_cluster(cls) -> Cluster:
        return Cluster(node_grace_seconds=30)

    def test_states_reach_the_endpoint_slices(self) -> None:
        states = self.namespace("states")
        self.cluster.apply(
            service(states, "web"), *(pod(states, state.value, state, {"app": "web"}) for state in State)
        )
        self.cluster.wait_for_pods(states, len(State))
        self.cluster.wait_for_endpoints(states, "web", ready=1, unready=4)
        self.cluster.shell("kubectl -n states annotate --overwrite pod not-ready standin.inquest/state=ready")
        self.cluster.wait_for_endpoints(states, "web", ready=2, unready=3)
        (status,) = self.cluster.get("pod", "oom", "-n", states)["status"]["containerStatuses"]
        self.assertEqual(status["lastState"]["terminated"]["reason"], "OOMKilled")

    def test_a_rollout_finishes(self) -> None:
        rollout = self.namespace("rollout")
        for image in ("web:1", "web:2"):
            self.cluster.apply(deployment(rollout, "web", replicas=2, image=image))
            self.cluster.kubectl("rollout", "status", "deployment/web", "-n", rollout, "--timeout=3m")
        self.cluster.wait_for_pods(rollout, 2)
        pods = self.cluster.get("pods", "-n", rollout)["items"]
        self.assertEqual([item["spec"]["containers"][0]["image"] for item in pods], ["web:2", "web:2"])

    def test_a_silent_node_takes_its_pods_out_until_it_resumes(self) -> None:
        silence = self.namespace("silence")
        self.cluster.apply(pod(silence, "web"), service(silence, "web"))
        self.cluster.wait_for_endpoints(silence, "web", ready=1)
        node = self.cluster.get("pod", "web", "-n", silence)["spec"]["nodeName"]
        self.cluster.kubelet.silence(node)
        self.cluster.wait_for_endpoints(silence, "web", ready=0, unready=1)
        self.assertIn("NotReady", self.cluster.kubectl("get", "node", node))
        self.cluster.kubelet.resume(node)
        self.cluster.wait_for_endpoints(silence, "web", ready=1)
