//! Checks manifests before they are applied, and reads the saved errors of those that were refused.

mod empty_mid_rollout;
pub mod flaws;
mod malformed_selector;
pub mod outcome;
mod refused;
mod saved_errors;
mod services;
mod targets;
#[cfg(test)]
pub mod testing;

use foldhash::HashMap;

use self::outcome::Preview;
pub use self::refused::{FILE, SELECTING, refused};
use super::service::selector::Tense;
use super::workload::{selector_empty, selector_immutable, selector_missing, selector_template_mismatch};
use super::{Verdict, route};
use crate::model::{Cluster, Code, Finding, Found, Manifest, Subject};

pub const CODES: &[&Code] = &[&malformed_selector::CODE, &empty_mid_rollout::CODE, &saved_errors::CODE];

/// For `analyze`, where manifests may lie beside a dump.
pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    if !cluster.manifests.is_empty() {
        let manifests = outcome::as_sent(&cluster.manifests, &outcome::assumed_namespace(&cluster.manifests, cluster));
        let mut reviewed = review(&manifests, cluster);
        // What is wrong with a live object now comes before what a manifest would do to it.
        reviewed.findings.retain(|finding| {
            let live = cluster.service(finding.subject.namespace(), &finding.subject.name);
            !finding.code.starts_with("service.") || live.is_none_or(|live| cluster.is_manifest(live))
        });
        verdict.append(reviewed);
    }
    verdict.add(saved_errors::check(cluster));
}

/// What applying manifests, given as [`outcome::as_sent`] leaves them, would do to a cluster. That may be empty.
pub fn review(manifests: &[Found<Manifest>], live: &Cluster) -> Verdict {
    let mut verdict = Verdict::default();
    let mut copies = HashMap::<&Subject, usize>::default();
    for manifest in manifests {
        let copy = *copies.entry(&manifest.subject).and_modify(|copy| *copy += 1).or_insert(1);
        let found = refusals(manifest, live).into_iter();
        verdict.add(found.map(|finding| if copy > 1 { finding.keyed(&copy.to_string()) } else { finding }));
    }
    let outcome = Preview::new(manifests, live);
    let after = Cluster::new(&outcome.after, &[]);
    verdict.add(services::check(&outcome, &after, &verdict.findings));
    if !manifests.iter().any(|manifest| manifest.kind.starts_with("Endpoint")) {
        verdict.add(services::without_selector(&outcome, &after));
    }
    let is_touched = |subject: &Subject| outcome.written(subject).is_some();
    for route in &after.others {
        let mut backends = crate::facts::routes::of(route);
        backends.retain(|backend| is_touched(&route.subject()) || is_touched(&backend.service));
        route::backend_missing::check(&after, route, &backends, Tense::IfApplied, &mut verdict);
    }
    if live.services.iter().any(|service| service.metadata.is_live()) {
        for service in manifests.iter().filter(|manifest| manifest.kind == "Service") {
            verdict.needs(live, "Pod", service.subject.namespace());
        }
    }
    verdict
}

/// What the API server would say. It decodes before it validates, so a malformed selector is all that it reports.
fn refusals(manifest: &Found<Manifest>, live: &Cluster) -> Vec<Finding> {
    if let Some(finding) = malformed_selector::check(manifest) {
        return vec![finding];
    }
    let Some(workload) = outcome::workload(manifest) else { return Vec::new() };
    let lacking = selector_missing::check(&workload).or_else(|| selector_empty::check(&workload));
    match lacking {
        Some(finding) => vec![finding],
        None => {
            let found = [selector_template_mismatch::check(&workload), selector_immutable::check(&workload, live)];
            found.into_iter().flatten().collect()
        }
    }
}
