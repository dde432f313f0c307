//! Finds why a Service has no endpoints, or sends traffic to the wrong place.
//!
//! The chain is walked in order: selector, pods, endpoints, their conditions, and ports last.

pub mod chain;
pub mod declared;
mod loopback_only;
pub mod named_port_missing;
mod network_policy_blocks;
mod no_endpoints;
mod no_replicas;
pub mod no_selector_no_slices;
mod pods_not_ready;
mod pods_terminated;
mod pods_without_ip;
mod protocol_mismatch;
pub mod selector;
mod selector_too_broad;
mod slices_stale;
mod target_port_mismatch;
#[cfg(test)]
pub mod testing;
mod twins;

use chain::Chain;

use super::Verdict;
use crate::facts::Facts;
use crate::facts::scaling::FRESH;
use crate::model::{Code, Confidence, Effect, Extent, Finding, Found, Gap, Pod, Service, Severity, Truth};

pub const CODES: &[&Code] = &[
    &selector::typo::CODE,
    &selector::extra_key::CODE,
    &selector::from_workload_labels::CODE,
    &selector::wrong_namespace::CODE,
    &selector::matches_nothing::CODE,
    &no_replicas::CODE,
    &pods_not_ready::CODE,
    &pods_without_ip::CODE,
    &pods_terminated::CODE,
    &named_port_missing::CODE,
    &target_port_mismatch::CODE,
    &protocol_mismatch::CODE,
    &loopback_only::CODE,
    &selector_too_broad::CODE,
    &network_policy_blocks::CODE,
    &no_selector_no_slices::CODE,
    &slices_stale::CODE,
    &no_endpoints::CODE,
];

/// For each namespace, the first pod whose labels the input does not show.
type Unlabelled<'a> = foldhash::HashMap<&'a str, &'a Found<Pod>>;

pub fn check(cluster: &Facts, verdict: &mut Verdict) {
    if !cluster.is_empty() && cluster.services.is_empty() && cluster.manifests.is_empty() {
        verdict.needs(cluster, "Service", "");
    }
    let twins = twins::groups(cluster);
    let unlabelled = cluster.pods.iter().rev().filter(|pod| !pod.knows("metadata.labels"));
    let unlabelled: Unlabelled = unlabelled.map(|pod| (pod.namespace(), pod)).collect();
    let in_full = |service: &Found<Service>, verdict: &mut Verdict| check_one(cluster, service, &unlabelled, verdict);
    let mut checked = super::each(&twins, |twins, verdict| twins::check(cluster, twins, verdict, in_full));
    let routes = crate::facts::routes::routes_by_service(cluster);
    let extensions = crate::facts::routes::called_by_api_server(cluster);
    for finding in &mut checked.findings {
        let routed = routes.get(&finding.subject);
        if routed.is_some()
            && [selector::matches_nothing::CODE.id, network_policy_blocks::CODE.id].contains(&finding.code)
            && finding.severity > Severity::Info
        {
            finding.severity = Severity::Critical;
        }
        if finding.effect == Effect::Leftover && (routed.is_some() || extensions.contains(&finding.subject)) {
            finding.effect = Effect::NoEndpoints;
        }
        let is_down = finding.severity == Severity::Critical || finding.code == no_replicas::CODE.id;
        finding.affects.extend(routed.into_iter().flatten().filter(|_| is_down).cloned());
    }
    verdict.append(checked);
}

fn check_one(cluster: &Facts, service: &Found<Service>, unlabelled: &Unlabelled, verdict: &mut Verdict) {
    if service.spec.r#type == "ExternalName" || cluster.is_manifest(service) {
        return;
    }
    if !verdict.shows(service, "spec.selector") {
        return;
    }
    let chain = Chain::new(cluster, service);
    let unknown = chain.active_pods().find(|pod| pod.readiness() == Truth::Unknown);
    if let Some(pod) = unknown.filter(|_| !chain.backends.are_recorded()) {
        return verdict.gap(Gap::new(format!("readiness of {}", pod.subject()), "the input does not show it"));
    }
    let finding = if !service.selects_pods() {
        no_selector_no_slices::check(&chain, verdict)
    } else if chain.backends.ready() > 0 || chain.ready_pods().next().is_some() {
        misdirected(&chain, verdict)
    } else {
        empty(&chain, unlabelled, verdict)
    };
    verdict.add(finding);
}

/// The pods are ready, so the question is whether traffic reaches them. The first suspect that is more than a note
/// is the finding, since an earlier fault can cause a later one: no policy admits a wrong target port.
fn misdirected(chain: &Chain, verdict: &mut Verdict) -> Option<Finding> {
    verdict.shows(chain.service, "spec.ports.targetPort");
    let suspects = [
        pods_without_ip::check_family(chain),
        slices_stale::check(chain),
        named_port_missing::check(chain),
        selector_too_broad::check(chain, true),
        protocol_mismatch::check(chain),
        loopback_only::check(chain),
        target_port_mismatch::check(chain),
        network_policy_blocks::check(chain, verdict),
    ];
    let mut suspects: Vec<_> = suspects.into_iter().flatten().collect();
    let best = suspects.iter().position(|suspect| suspect.severity > Severity::Info).unwrap_or(0);
    let best = (best < suspects.len()).then(|| suspects.remove(best))?;
    Some(best.details("also", suspects.into_iter().map(|suspect| format!("{} [{}]", suspect.summary, suspect.code))))
}

fn empty(chain: &Chain, unlabelled: &Unlabelled, verdict: &mut Verdict) -> Option<Finding> {
    let (cluster, service) = (chain.cluster, chain.service);
    let has_all_pods = verdict.needs(cluster, "Pod", service.namespace());
    let is_listed = chain.backends.list.iter().any(|backend| !backend.terminating);
    if !chain.backends.are_known() {
        // Without endpoints or all the pods, only a workload's own count can show that the Service is empty.
        no_replicas::check(chain).filter(|_| chain.active_pods().next().is_none()).or_else(|| despite_damage(chain))
    } else if is_listed || chain.active_pods().any(|pod| !pod.status.pod_ip.is_empty()) {
        pods_not_ready::check(chain)
    } else if chain.active_pods().next().is_some() {
        match chain.active_pods().all(|pod| pod.knows("status.podIP") || pod.status.phase == "Pending") {
            true => pods_without_ip::check(chain),
            false => pods_not_ready::check(chain),
        }
    } else if !chain.pods.is_empty() {
        let on_purpose = no_replicas::check(chain).filter(|finding| {
            (finding.severity == Severity::Info || finding.reason.is_some()) && !no_replicas::is_batch(chain)
        });
        on_purpose.or_else(|| pods_terminated::check(chain)).or_else(|| pods_not_ready::check(chain))
    } else if no_replicas::workloads(chain).is_empty() {
        let unlabelled = unlabelled.get(service.namespace());
        if unlabelled.is_some_and(|pod| !verdict.shows(pod, "metadata.labels")) && !chain.backends.are_recorded() {
            return None;
        }
        let finding = weighed(chain, selector::diagnose(cluster, service, selector::Tense::Now)?);
        // The slices confirm that nothing matches. That nothing comes close takes pods or templates to look at.
        let has_suspects = has_all_pods && unlabelled.is_none()
            || finding.code != selector::matches_nothing::CODE.id
            || unlabelled.is_none() && !crate::model::in_namespace(&cluster.pods, service.namespace()).is_empty();
        if has_suspects {
            Some(finding.cite_all(chain.backends.cite(cluster, service)))
        } else {
            no_endpoints::check(chain)
        }
    } else {
        no_replicas::check(chain)
    }
}

/// A pod that could not be read might match. But none of a workload does whose template is known not to.
fn despite_damage(chain: &Chain) -> Option<Finding> {
    let (coverage, namespace) = (&chain.cluster.coverage, chain.service.namespace());
    let is_damaged =
        coverage.extent("Pod", namespace) == Extent::Partial && coverage.is_complete("Deployment", namespace);
    if !is_damaged || !chain.pods.is_empty() || !no_replicas::workloads(chain).is_empty() {
        return None;
    }
    let finding = selector::diagnose(chain.cluster, chain.service, selector::Tense::Now)?;
    let is_clear = finding.confidence == Confidence::Confirmed && finding.code != selector::matches_nothing::CODE.id;
    is_clear.then(|| {
        finding.confidence(Confidence::Likely).detail("unknown", "whether a pod that could not be read matches")
    })
}

/// An empty Service that clients fail on is an outage. One that is old, and that nothing calls, is a leftover.
fn weighed(chain: &Chain, mut finding: Finding) -> Finding {
    let (cluster, service, failing) = (chain.cluster, chain.service, chain.failing_calls(None));
    let changed = finding.since.or(service.metadata.creation_timestamp);
    let is_called = cluster.dependencies().to(&service.subject()).next().is_some();
    if !failing.is_empty() && finding.values.contains_key("selector") {
        finding.severity = Severity::Critical;
    }
    if finding.severity < Severity::Critical && !is_called && cluster.age(changed).is_some_and(|age| age > FRESH) {
        finding.effect = Effect::Leftover;
    }
    chain::with_clients(finding, &failing)
}
