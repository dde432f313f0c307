//! Detects kind, minikube and Docker Desktop. Their load balancers are programs on the host, which no snapshot shows.

use super::context::LbContext;
use super::decision::{ControllerInfo, Decision, LbController};
use super::install::Install;
use super::service::LbService;
use crate::model::{Evidence, Found, Node};

pub enum Flavour<'a> {
    Kind,
    Minikube { profile: &'a str },
    DockerDesktop,
}

pub struct Local<'a> {
    pub info: ControllerInfo<'a>,
    pub flavour: Flavour<'a>,
}

impl<'a> Local<'a> {
    pub fn detect(context: &'a LbContext<'a, '_>) -> Option<Self> {
        let by_node = |node: &'a Found<Node>| {
            let (flavour, field) = match (node.name(), node.labels().get("minikube.k8s.io/name")) {
                ("docker-desktop" | "docker-for-desktop" | "desktop-control-plane", _) => {
                    (Flavour::DockerDesktop, "metadata.name")
                }
                (_, Some(profile)) => (Flavour::Minikube { profile }, "metadata.labels.minikube.k8s.io/name"),
                ("minikube", _) => (Flavour::Minikube { profile: "minikube" }, "metadata.name"),
                _ if node.spec.provider_id.starts_with("kind://") => (Flavour::Kind, "spec.providerID"),
                ("kind-control-plane", _) if !node.knows("spec.providerID") => (Flavour::Kind, "metadata.name"),
                _ => return None,
            };
            Some((flavour, format!("{} says so", node.subject()), node.cite(field)))
        };
        let by_image = || {
            let images = [
                ("docker/desktop-", Flavour::DockerDesktop),
                ("k8s-minikube/", Flavour::Minikube { profile: "minikube" }),
                ("kindest/local-path", Flavour::Kind),
            ];
            images.into_iter().filter(|_| !context.knows_providers).find_map(|(image, flavour)| {
                let install = Install::first(context.cluster, |program| program.repository.contains(image))?;
                Some((flavour, format!("{} runs one of its images", install.owner), install.image))
            })
        };
        let (flavour, sign, proof) = context.nodes().iter().find_map(by_node).or_else(by_image)?;
        let name = match flavour {
            Flavour::Kind => "kind",
            Flavour::Minikube { .. } => "minikube",
            Flavour::DockerDesktop => "Docker Desktop",
        };
        Some(Self { info: ControllerInfo::inferred(name, sign, Some(proof)), flavour })
    }
}

impl LbController for Local<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        match lb.class() {
            Some(_) => Decision::Unrelated,
            None if self.mark(lb).is_some() || !lb.is_pending() => Decision::Takes,
            None => Decision::Missing,
        }
    }

    /// Only cloud-provider-kind leaves one.
    fn mark(&self, lb: &LbService) -> Option<Evidence> {
        lb.seen_by_service_controller().filter(|_| !matches!(self.flavour, Flavour::Minikube { .. }))
    }
}
