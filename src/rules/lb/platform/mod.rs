//! Who gives Services their addresses. To add a controller, write a file here and list it in `DETECTORS`. To add
//! a cloud, write a file that describes it and list it in `cloud::CLOUDS`.

mod aws;
mod aws_controller;
mod aws_network;
mod azure;
mod cilium;
mod cloud;
mod google;
mod google_firewall;
mod hetzner;
mod k3s;
mod kube_vip;
mod local;
mod metallb;
mod metallb_config;
mod metallb_speakers;
mod openstack;
mod oracle;
mod others;

use std::fmt;

use super::case::Case;
use super::install::Install;
use super::survey::Survey;
use crate::model::{Detail, Evidence, Finding, Fix};
use crate::rules::Verdict;

pub type Controllers<'a> = Vec<Box<dyn Controller + 'a>>;

/// Controllers that were installed on purpose come before those that came with the platform.
const DETECTORS: [for<'a> fn(&'a Survey<'a, '_>) -> Controllers<'a>; 8] = [
    metallb::detect,
    cilium::detect,
    kube_vip::detect,
    aws_controller::detect,
    k3s::detect,
    local::detect,
    cloud::detect,
    others::detect,
];

pub fn detect<'a>(survey: &'a Survey<'a, '_>) -> Controllers<'a> {
    DETECTORS.iter().flat_map(|detect| detect(survey)).collect()
}

pub trait Controller: Sync {
    fn identity(&self) -> &Identity<'_>;

    fn claim(&self, case: &Case) -> Claim;

    /// Proof that it has acted on the Service.
    fn trace(&self, case: &Case) -> Option<Evidence>;

    /// Asked once its own pods are known to be up.
    fn why_pending(&self, case: &Case, verdict: &mut Verdict) -> Option<Finding>;

    fn why_unreachable(&self, _: &Case, _: &mut Verdict) -> Option<Finding> {
        None
    }

    /// How to make it leave a Service to another controller.
    fn step_aside(&self, _: &Case) -> Option<Fix> {
        None
    }

    /// Where to look when the evidence does not decide.
    fn next_step(&self, _: &Case) -> Option<Fix> {
        None
    }

    /// Whether it is inferred from traces that another controller, if one takes the Service, would explain.
    fn is_guess(&self) -> bool {
        false
    }
}

pub enum Claim {
    Takes,
    /// It serves Services, but not those of this class or with these annotations.
    OtherClass(Refusal),
    /// It is there, and not set up to serve Services.
    Off(Refusal),
    /// The Service is meant for it and it is not there; `why_pending` says so.
    Missing,
    Unrelated,
}

pub struct Refusal {
    pub why: String,
    pub proof: Option<Evidence>,
    pub fix: Option<Fix>,
}

pub struct Identity<'a> {
    pub name: String,
    /// How we know that it is there.
    pub sign: String,
    pub proof: Option<Evidence>,
    pub install: Option<Install<'a>>,
}

impl<'a> Identity<'a> {
    pub fn installed(name: &str, install: Install<'a>) -> Self {
        let name =
            if install.program.version().is_some() { format!("{name} {}", install.program.tag) } else { name.into() };
        let (sign, proof) = (format!("{} runs it", install.owner), Some(install.image.clone()));
        Self { name, sign, proof, install: Some(install) }
    }

    pub fn inferred(name: impl Into<String>, sign: impl Into<String>, proof: Option<Evidence>) -> Self {
        Self { name: name.into(), sign: sign.into(), proof, install: None }
    }

    pub fn introduce(&self, mut finding: Finding) -> Finding {
        finding.details.insert(0, Detail { label: "served by", text: self.to_string() });
        let proof = self.proof.clone().filter(|proof| !finding.evidence.contains(proof));
        finding.cite_all(proof)
    }

    pub fn refusal(&self, why: &str, fix: Option<Fix>) -> Refusal {
        Refusal { why: format!("{} {why}", self.name), proof: self.proof.clone(), fix }
    }

    /// The claim of a controller that takes exactly one class, or with `None` only Services without one.
    pub fn claim_for_class(&self, case: &Case, class: Option<&str>) -> Claim {
        if case.class() == class {
            return Claim::Takes;
        }
        let why =
            class.map_or("takes only Services without a class".into(), |class| format!("takes only class {class}"));
        Claim::OtherClass(self.refusal(&why, Some(case.reclass(class, &self.name))))
    }
}

impl fmt::Display for Identity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.sign)
    }
}

fn only<'a>(controller: Option<impl Controller + 'a>) -> Controllers<'a> {
    controller.into_iter().map(|controller| Box::new(controller) as _).collect()
}
