//! Builds the fixes for a selector. Each is replayed on the snapshot before it is offered.

use serde_json::json;

use super::candidate::{Candidate, Fit};
use crate::facts::names::namesake;
use crate::facts::{backends, ports};
use crate::model::kinds::rolls_out;
use crate::model::label_names;
use crate::model::{Cluster, Finding, Fix, Found, Labels, Service, Subject, clock};
use crate::wording::shell::{self, word};
use crate::wording::words::count;

/// A selector, and the fix that sets it.
pub struct SelectorFix {
    pub selector: Labels,
    pub fix: Fix,
}

impl SelectorFix {
    pub fn add_to(self, finding: Finding) -> Finding {
        finding.value("selector", self.selector).fix(self.fix)
    }
}

/// Keys whose values tell the members of one application apart, so that each Service is for only some of them.
const ROLE_WORDS: [&str; 5] = ["role", "primary", "master", "leader", "replica"];

/// Makes the two sides agree, starting with the side that was written last.
pub fn reconcile(
    finding: Finding,
    cluster: &Cluster,
    service: &Found<Service>,
    candidate: &Candidate,
    pods_changed_last: bool,
) -> Finding {
    let is_role = |key: &str| ROLE_WORDS.iter().any(|word| key.to_ascii_lowercase().contains(word));
    let role = candidate.misfits().find(|(key, _, fit)| matches!(fit, Fit::Different(_)) && is_role(key));
    if let Some((key, wanted, _)) = role.filter(|_| candidate.own_service(cluster).is_some()) {
        return finding.fix(Fix::advice(format!(
            "Leave the selector as it is: the pods that run have another role. If clients need this Service, add a member with {key}={wanted}."
        )));
    }
    let corrected = candidate.fits.iter().filter_map(|&(key, wanted, fit)| match fit {
        Fit::Equal => Some((key, wanted)),
        Fit::Misspelt(value) | Fit::Different(value) => Some((key, value)),
        Fit::Renamed(other) => Some((other, wanted)),
        Fit::Absent => None,
    });
    let corrected = label_names::lasting(&corrected.collect());
    let is_unlabelled = candidate.misfits().all(|(_, _, fit)| fit == Fit::Absent);
    let on_service = select(cluster, service, &candidate.owner, candidate.labels, &corrected);
    let on_template =
        relabel(cluster, service, candidate).filter(|_| pods_changed_last || is_unlabelled || on_service.is_none());
    let finding = finding.value("selector", on_service.as_ref().map(|selection| &selection.selector));
    let on_service = on_service.map(|selection| selection.fix);
    let ordered = if pods_changed_last { [on_template, on_service] } else { [on_service, on_template] };
    let mut fixes: Vec<_> = ordered.into_iter().flatten().collect();
    if fixes.is_empty() {
        fixes.push(Fix::advice(format!("Every selector that fits {} also takes in other pods. Give its pods a label of their own first, and change the Service last.", candidate.owner)));
    }
    let manager = service.labels().get("app.kubernetes.io/managed-by");
    fixes.extend(manager.map(|manager| {
        Fix::advice(format!(
            "{manager} manages this Service, so make the same change at its source, or the next sync undoes it."
        ))
    }));
    finding.fixes(fixes)
}

/// Sets the selector to `preferred`, or to a narrower one if that would catch another workload's pods.
pub fn select(
    cluster: &Cluster,
    service: &Found<Service>,
    owner: &Subject,
    labels: &Labels,
    preferred: &Labels,
) -> Option<SelectorFix> {
    let own = cluster.workload(owner).and_then(|workload| Some(&workload.spec.selector.as_ref()?.match_labels));
    let narrowed: Labels = preferred.iter().chain(own.into_iter().flat_map(Labels::iter)).collect();
    [preferred.clone(), narrowed, label_names::lasting(labels)].iter().find_map(|selector| {
        Some(SelectorFix { fix: replay(cluster, service, owner, selector)?, selector: selector.clone() })
    })
}

/// Selects the workload that has the Service's name.
pub fn select_namesake(cluster: &Cluster, service: &Found<Service>) -> Option<SelectorFix> {
    let workload = namesake(cluster, service.namespace(), service.name())?;
    let mut selection = select(cluster, service, &workload.subject(), workload.pod_labels(), &Labels::default())?;
    selection.fix.text = format!("If it is meant for {}, select those pods.", workload.subject());
    Some(selection)
}

fn replay(cluster: &Cluster, service: &Found<Service>, owner: &Subject, selector: &Labels) -> Option<Fix> {
    let namespace = Some(service.namespace());
    // A selector that is far too broad shows that in its first pods.
    let carriers = selector.iter().map(|(key, value)| cluster.pod_index().carrying(namespace, key, value));
    let mut first = carriers
        .min_by_key(ExactSizeIterator::len)?
        .take(20)
        .filter(|pod| !pod.is_finished() && selector.within(pod.labels()));
    if first.any(|pod| !label_names::are_variants(&cluster.top_owner(pod).name, &owner.name)) {
        return None;
    }
    let pods = cluster.pod_index().selected_by(namespace, selector);
    let mut templates = cluster.template_index().selected_by(namespace, selector);
    templates.retain(|workload| cluster.is_current(workload));
    let owners = pods.iter().filter(|pod| !pod.is_finished()).map(|pod| cluster.top_owner(pod));
    let is_ours = |other: Subject| {
        other == *owner || other.kind == owner.kind && label_names::are_variants(&other.name, &owner.name)
    };
    // kubectl would take a key that starts with a dash for a flag, and a comma for the next key.
    let is_writable = selector.iter().all(|(key, value)| {
        key.starts_with(char::is_alphanumeric) && !format!("{key}{value}").contains([',', '=', ' '])
    });
    if selector.is_empty()
        || !is_writable
        || !owners.chain(templates.iter().map(|workload| cluster.top_workload(workload))).all(is_ours)
    {
        return None;
    }
    let endpoints = backends::computed(service, &pods);
    let ready = endpoints.iter().filter(|backend| backend.ready).count();
    let unresolved = service
        .spec
        .ports
        .iter()
        .find(|port| !pods.is_empty() && pods.iter().all(|pod| ports::resolve(cluster, &pod.spec, port).is_none()));
    let outcome = match unresolved {
        Some(port) => {
            format!("{}, but no container declares the port name \"{}\"", count(ready, "ready endpoint"), port.target())
        }
        None if pods.is_empty() => format!("it matches the template of {owner}, of which there are no pods here"),
        None if ready == 0 => format!("{}, none of them ready", count(pods.len(), "matching pod")),
        None => count(ready, "ready endpoint"),
    };
    let command = format!("{} {}", shell::kubectl("set selector", &service.subject()), word(&selector.to_string()));
    Some(Fix::run(format!("Select the pods of {owner}."), command).outcome(outcome))
}

/// Puts the selector's labels on the pod template, unless the workload's own selector, which is immutable, forbids it.
fn relabel(cluster: &Cluster, service: &Service, candidate: &Candidate) -> Option<Fix> {
    let workload = cluster.workload(&candidate.owner).filter(|workload| rolls_out(&workload.kind))?;
    let added: Labels = candidate.misfits().map(|(key, wanted, _)| (key, wanted)).collect();
    let labels: Labels = workload.pod_labels().iter().chain(added.iter()).collect();
    if !workload.spec.selector.as_ref()?.matches(&labels)
        || !service.spec.selector.within(&labels)
        || label_names::lasting(&added) != added
    {
        return None;
    }
    let patch = json!({"spec": {"template": {"metadata": {"labels": added}}}});
    let pods = cluster.pods_of_workload(workload).iter().filter(|pod| pod.is_active()).count();
    let fix = Fix::run(
        format!("Label the pod template {added}. This restarts the pods."),
        shell::patch(&candidate.owner, "merge", &patch),
    );
    Some(fix.outcome(format!("{} once the rollout is over", count(pods, "matching pod"))))
}

/// The revision that took the matching labels off the template, and whether it came after the selector's last write.
pub fn relabelling(cluster: &Cluster, service: &Service, candidate: &Candidate) -> Option<(String, bool)> {
    let revisions = cluster.children_of(cluster.workload(&candidate.owner)?);
    let matched = revisions.iter().rposition(|revision| service.spec.selector.within(revision.pod_labels()))?;
    let change = revisions.get(matched + 1)?;
    let time = change.metadata.creation_timestamp?;
    let text = format!(
        "revision {} of {}, created {}, changed the labels; revision {} matched",
        change.revision()?,
        candidate.owner,
        clock::long(time),
        revisions[matched].revision()?
    );
    Some((text, service.metadata.writer_of("selector").is_none_or(|(_, write)| write.time < Some(time))))
}
