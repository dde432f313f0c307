//! Finds the other workloads that a failure names, since a change to one of them may be its cause.

use itertools::Itertools;

use crate::changes::revisions::{self, Revision};
use crate::facts::Facts;
use crate::mask::pattern;
use crate::model::{Evidence, Finding, Found, Service, Workload};

/// A workload that a failure names.
pub struct Upstream<'a> {
    pub workload: &'a Found<Workload>,
    pub revisions: Vec<Revision>,
    /// The line that names it.
    pub line: Evidence,
}

/// A configured address proves only that one workload needs another, so the failure itself has to name it.
pub fn upstreams<'a>(facts: &Facts<'a>, finding: &Finding) -> Vec<Upstream<'a>> {
    let calls = facts.dependencies().of(&finding.subject);
    let failed =
        calls.iter().filter_map(|call| Some((call.target.service()?, &call.failure.as_ref()?.complaint.line.evidence)));
    let configured = calls.iter().filter_map(|call| call.target.service()).collect_vec();
    let lines = finding.evidence.iter().filter(|cited| cited.field.is_empty());
    let logged = lines.flat_map(|line| {
        services_in(facts, &line.quote, finding.subject.namespace(), &configured)
            .into_iter()
            .map(move |service| (service, line))
    });
    let upstream = |(service, line): (&Found<Service>, &Evidence)| {
        let owner = facts.top_owner(facts.pods_of_service(service).first()?);
        let workload = facts.workload(&owner).filter(|_| owner != finding.subject)?;
        Some(Upstream { workload, revisions: revisions::of(facts, workload), line: line.clone() })
    };
    logged.chain(failed).unique_by(|(service, _)| service.origin).filter_map(upstream).collect()
}

/// The Services that a line names as a host, and those of the configured ones that it names in any way.
fn services_in<'a>(
    facts: &Facts<'a>,
    line: &str,
    namespace: &str,
    configured: &[&'a Found<Service>],
) -> Vec<&'a Found<Service>> {
    let words = pattern!(r"(//|@)?([A-Za-z0-9][A-Za-z0-9_-]*(?:\.[A-Za-z0-9-]+)*)(:[0-9]+)?").captures_iter(line);
    let service = |word: regex::Captures| {
        let host = &word[2];
        let is_it = |service: &&&Found<Service>| service.name() == host || service.spec.cluster_ip == host;
        let is_host = word.get(1).is_some() || word.get(3).is_some() || host.contains(".svc");
        let mut labels = host.split('.');
        let (name, namespace) = (labels.next()?, labels.next().unwrap_or(namespace));
        configured.iter().find(is_it).copied().or_else(|| facts.service(namespace, name).filter(|_| is_host))
    };
    words.filter_map(service).collect()
}
