//! Finds what the API server refuses to create: a workload's pods, a Service, a claim, or what somebody applied.

mod create_denied;
mod policies;
mod quota;
mod refused;
mod saved_errors;
#[cfg(test)]
mod tests;
mod uncreated;
mod webhook;

use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use self::refused::Refused;
use super::Verdict;
use crate::facts::Facts;
use crate::facts::admission::denial;
use crate::facts::quota::NamespaceLimits;
use crate::model::{Code, Subject, in_namespace};

pub const CODES: &[&Code] = &[&refused::CODE, &quota::CODE, &refused::SHARED, &saved_errors::CODE];

pub fn check(facts: &Facts, verdict: &mut Verdict) {
    let limits = NamespaceLimits::new(facts);
    let denials: Vec<_> =
        facts.snapshot.workloads.par_iter().filter_map(|workload| denial(facts, &limits, workload)).collect();
    // Of a rollout's ReplicaSets, only the newest is reported.
    let newest_first = denials.into_iter().sorted_by_key(|denial| std::cmp::Reverse(denial.workload.revision()));
    let denials = newest_first.unique_by(|denial| facts.top_workload(denial.workload)).collect_vec();
    let served = with_services(facts, denials.iter().map(|denial| denial.workload.namespace()));
    let findings = denials.iter().map(|denial| {
        let subject = facts.top_workload(denial.workload);
        create_denied::explain(&Refused {
            facts,
            denial,
            limits: &limits,
            has_service: served.contains(&subject),
            subject,
        })
    });
    let findings = findings.collect_vec();
    verdict.add(quota::refusing_pods(&limits, denials.iter().zip(&findings)));
    verdict.add(findings);
    verdict.add(uncreated::check(facts));
    verdict.add(saved_errors::check(facts));
}

/// The workloads of these namespaces whose pod templates a Service selects.
fn with_services<'n>(facts: &Facts, namespaces: impl Iterator<Item = &'n str>) -> HashSet<Subject> {
    let services = namespaces.unique().flat_map(|namespace| in_namespace(&facts.services, namespace));
    let selectors = services.filter(|it| it.selects_pods()).map(|it| (it.namespace(), &it.spec.selector)).unique();
    let selected =
        selectors.flat_map(|(namespace, selector)| facts.template_index().selected_by(Some(namespace), selector));
    selected.filter(|it| facts.is_current(it)).map(|it| facts.top_workload(it)).collect()
}
