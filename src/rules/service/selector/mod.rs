//! Finds why a selector matches neither a pod nor a template.

mod candidate;
pub mod extra_key;
mod fixes;
pub mod from_workload_labels;
pub mod matches_nothing;
mod sides;
pub mod typo;
pub mod wrong_namespace;

use candidate::Candidate;
pub use fixes::{select, select_namesake};
pub use sides::with_writer;

use crate::model::{Cluster, Finding, Found, Service};

/// Whether a finding is about the cluster as it is, or as a manifest would leave it.
#[derive(Clone, Copy, PartialEq)]
pub enum Tense {
    Now,
    IfApplied,
}

/// The best-supported explanation, for a Service whose selector matches nothing in its namespace.
pub fn diagnose(cluster: &Cluster, service: &Found<Service>, tense: Tense) -> Option<Finding> {
    if !service.selects_pods() {
        return None;
    }
    let candidates = Candidate::all(cluster, service);
    let finding = from_workload_labels::check(cluster, service)
        .or_else(|| typo::check(cluster, service, &candidates))
        .or_else(|| extra_key::check(cluster, service, &candidates))
        .or_else(|| wrong_namespace::check(cluster, service))
        .unwrap_or_else(|| matches_nothing::check(cluster, service));
    let state = match tense {
        Tense::Now => "has no endpoints",
        Tense::IfApplied => "would select nothing",
    };
    Some(Finding { summary: format!("{} {state}: {}", service.subject(), finding.summary), ..finding })
}
