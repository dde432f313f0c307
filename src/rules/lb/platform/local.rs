//! Works out why a Service on kind, minikube or Docker Desktop has no address.

use super::diagnose::Diagnose;
use crate::facts::lb::LbService;
use crate::facts::lb::local::{Flavour, Local};
use crate::model::{Confidence, Finding, Fix};
use crate::rules::Verdict;
use crate::rules::lb::findings::name_controller;
use crate::rules::lb::{host_port_conflict, local_cluster, no_eligible_nodes};
use crate::wording::shell::sh;

/// Docker Desktop publishes every Service on the host's own ports.
fn shares_localhost(local: &Local, lb: &LbService) -> Option<Finding> {
    let others = lb.context.services.iter().copied().filter(|_| matches!(local.flavour, Flavour::DockerDesktop));
    let holders = host_port_conflict::among_services(lb, others);
    (!holders.is_empty()).then(|| host_port_conflict::finding(lb, &holders).confidence(Confidence::Likely))
}

impl Diagnose for &Local<'_> {
    /// Only cloud-provider-kind takes a Service, and Docker Desktop's newer clusters run it.
    fn why_pending(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        no_eligible_nodes::check(lb, lb.context.excludes_all(true)).or_else(|| shares_localhost(self, lb))
    }

    fn why_missing(&self, lb: &LbService) -> Option<Finding> {
        if let Some(conflict) = shares_localhost(self, lb) {
            return Some(name_controller(&self.info, conflict));
        }
        let (cause, fix) = match self.flavour {
            Flavour::Kind => (
                "kind has no load balancer unless cloud-provider-kind or MetalLB runs",
                Fix::run(
                    "Run cloud-provider-kind on the host, and leave it running",
                    "go run sigs.k8s.io/cloud-provider-kind@latest".into(),
                ),
            ),
            Flavour::Minikube { profile } => (
                "minikube gives addresses only while its tunnel runs",
                Fix::run(
                    "Start the tunnel in another terminal, and leave it running",
                    sh!("minikube tunnel -p {}", profile),
                ),
            ),
            Flavour::DockerDesktop => (
                "Docker Desktop has published no port on localhost, usually because the host's port is taken",
                Fix::advice("Free the Service's port on the host or choose another, then restart Docker Desktop"),
            ),
        };
        Some(local_cluster::finding(lb, &self.info, cause, fix))
    }

    fn next_step(&self) -> Option<Fix> {
        Some(Fix::advice(
            "cloud-provider-kind has seen the Service: check that it still runs on the host, and read its output",
        ))
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn kind() -> Dump {
        bare_metal().node("spec: {providerID: 'kind://docker/kind/a'}")
    }

    #[test]
    fn each_platform_gets_its_own_remedy() {
        kind().pending(YOUNG).assert_lb("local-cluster", &["cloud-provider-kind", "port-forward service/site 8080:80"]);
        let gateway = kind().pending("spec: {ports: [{port: 15021}, {port: 80}]}");
        gateway.assert_lb("local-cluster", &["port-forward service/site 8080:80"]);
        let minikube = bare_metal().node("metadata: {labels: {minikube.k8s.io/name: dev}}");
        minikube.clone().pending("").assert_lb("local-cluster", &["minikube tunnel -p dev"]);
        minikube.served("site", "10.96.0.9").assert_quiet();
    }

    #[test]
    fn a_controller_comes_before_the_platform() {
        kind().metallb("v0.14.9").pending("").assert_lb("no-pool", &[]);
        kind().node(EXCLUDED).pending(SEEN).assert_lb("no-eligible-nodes", &[]);
        kind().pending(SEEN).served("site", "172.18.0.5").assert_quiet();
    }

    #[test]
    fn docker_desktop_has_one_localhost() {
        let desktop = bare_metal().with("Node", "docker-desktop", "{}");
        desktop.clone().pending("").assert_lb("local-cluster", &["Docker Desktop"]);
        let taken = desktop.served("a", "127.0.0.1");
        taken.assert_quiet();
        taken.clone().pending(SEEN).assert_lb("host-port-conflict", &[]);
        taken.pending("").assert_lb("host-port-conflict", &["Service web/a"]);
    }
}
