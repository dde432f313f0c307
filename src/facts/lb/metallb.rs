//! Detects MetalLB, and decides which Services it takes. Its controller allocates addresses, and its speakers announce
//! them.

use super::context::LbContext;
use super::decision::{ControllerInfo, Decision, LbController};
use super::install::{Install, Program, Version};
use super::service::LbService;
use crate::model::{Event, Evidence, Found, Service};

pub const PREFIXES: [&str; 2] = ["metallb.io/", "metallb.universe.tf/"];

pub struct MetalLb<'a> {
    pub info: ControllerInfo<'a>,
    pub namespace: &'a str,
    pub speaker: Option<Install<'a>>,
    pub version: Option<Version>,
    /// The ConfigMap that it reads, up to 0.12.
    pub legacy_map: Option<&'a str>,
}

/// frr-k8s's image is under `metallb/` too, and its main container is `controller`
/// (metallb/metallb `config/manifests/metallb-frr-k8s.yaml`). So is the operator's.
fn is_component(program: &Program, component: &str) -> bool {
    let by_image = program.repository.contains("metallb") && program.image().ends_with(component);
    let by_container = || {
        program.container.name == component && (program.app() == "metallb" || program.repository.contains("metallb"))
    };
    let by_setting = || component == "controller" && program.env("METALLB_DEPLOYMENT").is_some();
    let is_other =
        || ["frr", "operator"].iter().any(|name| program.image().contains(name)) || program.app() == "frr-k8s";
    (by_image || by_container() || by_setting()) && !is_other() && program.flag("webhook-mode") != Some("onlywebhook")
}

fn is_its_event(event: &Event) -> bool {
    event.reporter() == "metallb-controller"
        || event.reason == "AllocationFailed" && event.text().starts_with("Failed to allocate IP")
}

impl<'a> MetalLb<'a> {
    pub fn detect(context: &'a LbContext<'a, '_>) -> Vec<Self> {
        let speakers = Install::all(context.cluster, |program| is_component(program, "speaker"));
        let installs = Install::all(context.cluster, |program| is_component(program, "controller"));
        let mut found: Vec<_> = installs
            .into_iter()
            .map(|install| (install.namespace, ControllerInfo::installed("MetalLB", install)))
            .collect();
        if let Some(speaker) = speakers.first().filter(|_| found.is_empty()) {
            let sign = format!("{} is its speaker", speaker.owner);
            found.push((speaker.namespace, ControllerInfo::inferred("MetalLB", sign, Some(speaker.image.clone()))));
        }
        if found.is_empty() && !context.sees_controllers {
            found.extend(Self::unseen(context));
        }
        let new = |(namespace, info): (&'a str, ControllerInfo<'a>)| {
            let speaker = speakers.iter().find(|speaker| speaker.namespace == namespace).cloned();
            let program = info.install.as_ref().or(speaker.as_ref()).map(|install| install.program);
            let version = program.and_then(|program| program.version()).filter(|version| version.0 < 2);
            let map = program.and_then(|program| program.flag("config"));
            let is_legacy = version.map_or(map.is_some(), |version| version < (0, 13, 0));
            Self { info, namespace, speaker, version, legacy_map: is_legacy.then(|| map.unwrap_or("config")) }
        };
        found.into_iter().map(new).collect()
    }

    /// MetalLB in a dump that lacks its pods.
    fn unseen(context: &LbContext<'a, '_>) -> Option<(&'a str, ControllerInfo<'a>)> {
        let known_by = |sign, proof| ControllerInfo::inferred("MetalLB", sign, Some(proof));
        let pool = context.objects("IPAddressPool").next();
        let pool = pool.map(|pool| (pool.namespace(), known_by("it has pools", pool.cite("metadata.name"))));
        let event = || context.cluster.events.iter().find(|event| is_its_event(event));
        pool.or_else(|| Some(("metallb-system", known_by("it writes events", event()?.cite_text()))))
    }

    /// The annotation prefixes that this release reads.
    pub fn prefixes(&self) -> &'static [&'static str] {
        if self.version.is_some_and(|version| version < (0, 14, 9)) { &PREFIXES[1..] } else { &PREFIXES }
    }

    /// An annotation that this release reads, with its whole key.
    pub fn annotation<'s>(&self, service: &'s Service, name: &str) -> Option<(&'s str, &'s str)> {
        self.prefixes().iter().find_map(|prefix| {
            service.metadata.annotations.iter().find(|(key, _)| key.strip_prefix(prefix) == Some(name))
        })
    }
}

impl LbController for MetalLb<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        let is_class_unknown = self.info.install.is_none() || !lb.knows_class();
        match is_class_unknown && self.mark(lb).is_some() {
            true => Decision::Takes,
            false => Decision::for_class(lb, self.info.flag("lb-class").filter(|class| !class.is_empty())),
        }
    }

    fn mark(&self, lb: &LbService) -> Option<Evidence> {
        let mark = self.annotation(lb.service, "ip-allocated-from-pool").map(|(key, _)| lb.cite_annotation(key));
        mark.or_else(|| lb.last_event(is_its_event).map(Found::cite_text))
    }
}
