//! Detects the controllers whose rules are not recomputed. Knowing that they are there keeps a Service from being
//! called unserved.

use std::collections::BTreeMap;

use super::context::LbContext;
use super::decision::{ControllerInfo, Decision, LbController};
use super::install::{Install, Program};
use super::service::LbService;
use crate::model::{Evidence, Found, Service};

/// A name, a part of its image's name, the start of its class, and whether it takes Services without one.
const KNOWN: [(&str, &str, &str, bool); 8] = [
    ("PureLB", "purelb/allocator", "purelb.io/", true),
    ("OpenELB", "openelb", "openelb", true),
    ("LoxiLB", "kube-loxilb", "loxilb.io/", false),
    ("Tailscale", "tailscale/k8s-operator", "tailscale", false),
    ("inlets", "inlets-operator", "inlets", true),
    ("Avi", "/ako", "ako.vmware.com/", true),
    ("F5 CIS", "k8s-bigip-ctlr", "f5", true),
    ("NSX", "nsx-ncp", "nsx", true),
];

pub struct Unmodelled<'a> {
    info: ControllerInfo<'a>,
    takes: Box<dyn Fn(&LbService) -> bool + Sync + 'a>,
}

impl<'a> Unmodelled<'a> {
    pub fn detect(context: &'a LbContext<'a, '_>) -> Vec<Self> {
        let mut found = Vec::new();
        for (name, image, prefix, takes_classless) in KNOWN {
            found.extend(Install::first(context.cluster, |program| program.repository.contains(image)).map(
                |install| Unmodelled {
                    info: ControllerInfo::installed(name, install),
                    takes: Box::new(move |lb| lb.class().map_or(takes_classless, |class| class.starts_with(prefix))),
                },
            ));
        }
        let mut by_class: BTreeMap<Option<&str>, Vec<&Found<Service>>> = BTreeMap::new();
        for service in &context.services {
            by_class.entry(service.spec.load_balancer_class.as_deref()).or_default().push(service);
        }
        for (class, services) in by_class {
            let info = by_served_service(&services).or_else(|| by_argument(context, class?, &services));
            found.extend(info.map(|info| Unmodelled { info, takes: Box::new(move |lb| lb.class() == class) }));
        }
        found
    }
}

/// Another Service of the class has an address, and no controller that we would have recognised gave it.
fn by_served_service<'a>(services: &[&Found<Service>]) -> Option<ControllerInfo<'a>> {
    let served = services.iter().find(|service| {
        let is_marked = service.metadata.annotations.iter().any(|(key, _)| key.ends_with("/ip-allocated-from-pool"));
        // The host's own address comes from a local cluster's helper, which has its own file.
        let is_local = |address: &str| ["localhost", "127.0.0.1"].contains(&address);
        let is_given =
            |address: &str| !is_local(address) && !service.spec.external_ips.iter().any(|own| own == address);
        let is_known =
            is_marked || !service.metadata.finalizers.is_empty() && service.spec.load_balancer_class.is_none();
        !is_known && service.status.load_balancer.ingress.iter().any(|ingress| is_given(ingress.address()))
    })?;
    let sign = format!("{} has an address", served.subject());
    Some(ControllerInfo::inferred("an unrecognised controller", sign, Some(served.cite("status.loadBalancer.ingress"))))
}

fn by_argument<'a>(
    context: &LbContext<'a, '_>,
    class: &str,
    services: &[&Found<Service>],
) -> Option<ControllerInfo<'a>> {
    services
        .iter()
        .find(|service| service.status.load_balancer.ingress.is_empty() && service.spec.external_ips.is_empty())?;
    let names_class = |program: &Program| {
        let is_set = |(name, value): (&str, &str)| {
            value == class && name.to_lowercase().contains("class") && !name.to_lowercase().contains("ingress")
        };
        let variables = program.container.env.iter().map(|variable| (variable.name.as_str(), variable.value.as_str()));
        program.words().filter_map(|word| word.split_once('=')).chain(variables).any(is_set)
    };
    let install = Install::first(context.cluster, names_class)?;
    Some(ControllerInfo::installed(install.program.image(), install))
}

impl LbController for Unmodelled<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        if (self.takes)(lb) { Decision::Takes } else { Decision::Unrelated }
    }

    fn mark(&self, _: &LbService) -> Option<Evidence> {
        None
    }

    fn is_guess(&self) -> bool {
        true
    }
}
