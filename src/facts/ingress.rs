//! Finds the ingress controllers that run in a cluster, and the class that an Ingress asks for.

use super::pulls::repository;
use crate::model::{Cluster, Evidence, Found, Other, Pod};

pub const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";
const DEFAULT_ANNOTATION: &str = "ingressclass.kubernetes.io/is-default-class";

pub struct Implementation {
    pub name: &'static str,
    /// An IngressClass's `spec.controller`.
    pub controller: &'static str,
    /// How its image's repository ends.
    images: &'static [&'static str],
    /// The argument without which it ignores an Ingress that names no class. None if it may take those as it is.
    classless_flag: Option<&'static str>,
}

// ingress-nginx: GetIngressClass in internal/ingress/controller/store/store.go.
const IMPLEMENTATIONS: &[Implementation] = &[
    Implementation {
        name: "ingress-nginx",
        controller: "k8s.io/ingress-nginx",
        images: &[
            "ingress-nginx/controller",
            "ingress-nginx/controller-chroot",
            "nginx-ingress-controller",
            "nginx-ingress-controller-chroot",
            "ingress-nginx-controller",
        ],
        classless_flag: Some("--watch-ingress-without-class"),
    },
    Implementation {
        name: "Traefik",
        controller: "traefik.io/ingress-controller",
        images: &["traefik"],
        classless_flag: None,
    },
    Implementation {
        name: "NGINX Ingress Controller",
        controller: "nginx.org/ingress-controller",
        images: &["nginx/nginx-ingress", "nginx-plus-ingress"],
        classless_flag: None,
    },
    Implementation {
        name: "AWS Load Balancer Controller",
        controller: "ingress.k8s.aws/alb",
        images: &["aws-load-balancer-controller", "aws-alb-ingress-controller"],
        classless_flag: None,
    },
];

/// A pod of an ingress controller.
pub struct ControllerPod<'a> {
    pub implementation: &'static Implementation,
    pub pod: &'a Found<Pod>,
}

impl ControllerPod<'_> {
    pub fn ignores_classless(&self) -> bool {
        let mut args = self.pod.spec.containers.iter().flat_map(|it| it.command.iter().chain(&it.args));
        self.implementation.classless_flag.is_some_and(|flag| {
            self.pod.knows("spec.containers.args") && !args.any(|arg| arg.starts_with(flag) && !arg.ends_with("=false"))
        })
    }
}

pub fn controllers<'a>(cluster: &Cluster<'a>) -> Vec<ControllerPod<'a>> {
    let of = |pod: &'a Found<Pod>| {
        let runs = |end: &&str| pod.spec.containers.iter().any(|container| repository(&container.image).ends_with(end));
        Some(ControllerPod {
            implementation: IMPLEMENTATIONS.iter().find(|implementation| implementation.images.iter().any(runs))?,
            pod,
        })
    };
    cluster.snapshot.pods.iter().filter(|pod| pod.is_active()).filter_map(of).collect()
}

/// The controller that an IngressClass names.
pub fn implementation_of(class: &Found<Other>) -> Option<&'static Implementation> {
    IMPLEMENTATIONS.iter().find(|implementation| class.body["spec"]["controller"] == implementation.controller)
}

pub fn is_default(class: &Found<Other>) -> bool {
    class.metadata.annotations.get(DEFAULT_ANNOTATION) == Some("true")
}

/// The class that an Ingress asks for, and whether it does so in the field and not in the older annotation.
pub fn class_of(ingress: &Found<Other>) -> Option<(&str, bool)> {
    let field = ingress.body["spec"]["ingressClassName"].as_str().map(|name| (name, true));
    field.or_else(|| Some((ingress.metadata.annotations.get(CLASS_ANNOTATION)?, false)))
}

pub fn has_address(ingress: &Found<Other>) -> bool {
    ingress.body["status"]["loadBalancer"]["ingress"].as_array().is_some_and(|addresses| !addresses.is_empty())
}

/// The lines with one of these phrases that the controllers have logged since they last started.
pub fn log_lines<'a>(
    cluster: &Cluster<'a>,
    controllers: &[ControllerPod],
    phrases: &[&str],
) -> Vec<(&'a str, Evidence)> {
    let logs = controllers.iter().flat_map(|it| cluster.logs_of_pod(it.pod));
    let lines = logs.filter(|log| !log.source.previous).flat_map(|log| {
        let wanted = log.lines().filter(|(_, line)| phrases.iter().any(|phrase| line.contains(phrase)));
        wanted.map(|(number, line)| (line, log.tail.cite(number, line)))
    });
    lines.collect()
}
