//! A pod waits for a volume.

mod attach;
mod codes;
pub mod lone_claim;
mod mismatch;
#[cfg(test)]
mod tests;
mod unbound;

use self::codes::waits;
pub use self::codes::{CLAIM, CODE, SHARED};
use super::affected::Affected;
use super::{PATIENCE, PodRule, SETTLED, is_older_than, is_on_down_node, last_warning, missing_config};
use crate::facts::binding::{self, Binding};
use crate::facts::names::near_miss;
use crate::facts::volumes::claim_names;
use crate::facts::{Facts, placement, startup};
use crate::model::{Claim, Event, Finding, Fix, Found, Pod, Reason, Subject};
use crate::wording::shell::kubectl_in;
use crate::wording::words::{brief, some};

pub(super) const RULE: PodRule = PodRule { applies: |facts, pod| wait(facts, pod).is_some(), explain };

enum Wait<'a> {
    Unbound(&'a Found<Claim>),
    Absent(String),
    /// Its claim is ReadWriteOncePod, and another pod has it.
    InUse,
    /// The scheduler blames a claim that is not in the input.
    Unseen,
    Attach(&'a Found<Event>),
}

/// The claim that keeps a pod from being scheduled by not existing.
pub fn absent_claim<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<String> {
    let said = placement::report(facts, pod).map_or("", |report| report.message);
    let named = said.split_once("persistentvolumeclaim \"").and_then(|(_, rest)| rest.split_once("\" not found"));
    let is_listed =
        facts.coverage.is_complete("PersistentVolumeClaim", pod.namespace()) && pod.spec.node_name.is_empty();
    let names = named.map(|(name, _)| name.into()).into_iter().chain(claim_names(pod).filter(|_| is_listed));
    names.into_iter().find(|name| facts.claim(pod.namespace(), name).is_none()).map(Into::into)
}

fn wait<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<Wait<'a>> {
    if startup::awaits_sandbox(pod) {
        return failed_mount(facts, pod).map(Wait::Attach);
    }
    if pod.status.phase != "Pending" || !pod.spec.node_name.is_empty() || placement::is_gated(pod) {
        return None;
    }
    let report = placement::report(facts, pod).filter(|report| !report.message.is_empty());
    if report.as_ref().is_some_and(|report| !report.blames_claim()) {
        return None;
    }
    let (is_settled, is_late) = (is_older_than(facts, pod, SETTLED), is_older_than(facts, pod, PATIENCE));
    if let Some(name) = absent_claim(facts, pod) {
        return is_settled.then_some(Wait::Absent(name));
    }
    let mut claims = claim_names(pod).filter_map(|name| facts.claim(pod.namespace(), &name));
    let is_stuck =
        |claim: &&Found<Claim>| claim.status.phase != "Bound" && (report.is_some() || !facts.waits_for_pod(claim));
    match claims.find(is_stuck) {
        Some(claim) => {
            let may_pass = || matches!(facts.binding(claim), Binding::Fits(_) | Binding::Provisioning(_));
            let has_failed = binding::latest_event(facts, claim).is_some_and(|event| event.is_warning());
            (is_late || has_failed || is_settled && !may_pass()).then_some(Wait::Unbound(claim))
        }
        None if report?.message.contains("ReadWriteOncePod") => is_late.then_some(Wait::InUse),
        None => is_late.then_some(Wait::Unseen),
    }
}

fn failed_mount<'a>(facts: &Facts<'a>, pod: &Found<Pod>) -> Option<&'a Found<Event>> {
    let steps = ["FailedMount", "FailedMapVolume", "FailedCreatePodSandBox"];
    let is_late = startup::time_on_node(facts, pod) >= PATIENCE || startup::is_of_unknown_age(facts, pod);
    let is_overdue = is_late && !is_on_down_node(facts, pod);
    // After its start, a kubelet says this of every ConfigMap and Secret until it has listed its pods.
    let mount =
        last_warning(facts, pod, |event| steps.contains(&&*event.reason) && !event.text().ends_with("not registered"));
    if !is_overdue
        || mount.is_some_and(|it| it.reason == "FailedCreatePodSandBox")
        || missing_config::applies(facts, pod)
    {
        return None;
    }
    let attach = facts.events_of(pod).into_iter().rfind(|event| event.reason.ends_with("AttachVolume"));
    // The kubelet's summary of all unmounted volumes gives no cause.
    let specific = last_warning(facts, pod, |event| event.text().starts_with("MountVolume."));
    attach.filter(|event| event.is_warning()).or(mount.map(|mount| specific.unwrap_or(mount)))
}

fn explain(affected: &Affected) -> Option<Finding> {
    let (facts, pod) = (affected.facts, affected.pod);
    let report = placement::report(facts, pod);
    let finding = match wait(facts, pod)? {
        Wait::Unbound(claim) => unbound::explain(facts, claim, &|cause| waits(affected, cause)),
        Wait::Attach(event) => attach::explain(affected, event),
        Wait::InUse => attach::in_use(affected),
        Wait::Absent(name) => absent(affected, &name),
        Wait::Unseen => {
            let claims = some(claim_names(pod));
            let which = if claims.is_empty() { "its claim".into() } else { format!("claim {claims}") };
            let describe = format!("{} describe pvc", kubectl_in(pod.namespace()));
            waits(affected, format!("{which} is not ready for use"))
                .fix(Fix::run("Read the claim's events, which the input lacks", describe))
        }
    };
    let said = report.as_ref().filter(|_| finding.reason.is_none()).map(|report| brief(report.message));
    let finding = finding.details("scheduler", said).cite_all(report.map(|report| report.evidence));
    Some(finding)
}

fn absent(affected: &Affected, name: &str) -> Finding {
    let (facts, namespace) = (affected.facts, affected.pod.namespace());
    let near = near_miss(&facts.claims, "PersistentVolumeClaim", namespace, name);
    let list = Fix::run(
        "Create the claim, or correct claimName. To list the claims",
        format!("{} get pvc", kubectl_in(namespace)),
    );
    let claim = Subject::new("PersistentVolumeClaim", namespace, name);
    waits(affected, format!("claim {name} does not exist"))
        .reason(Reason::ClaimMissing)
        .related([claim])
        .details("note", near.map(|near| format!("claim {} exists, and may be what was meant", near.name())))
        .cite(affected.pod.cite("status.phase"))
        .fix(list)
}
