//! Makes findings from the observations that the catalogue of known failures recognises.
//!
//! This runs after the rules and before the floor. A known failure is the cause of a vague finding, such as a crash
//! loop without a reason. Where a rule has computed more, the rule's finding stays first and only gains what the entry
//! knows.
//!
//! The "speaker" is the object that printed a message, and the "culprit" is the object at fault. They differ when a
//! client reports its server's error, or a pod its node's.

mod context;
mod relation;
mod sighting;
#[cfg(test)]
mod tests;
mod words;

use foldhash::HashMap;
use itertools::Itertools;

use self::context::EntryContext;
use self::relation::{Relation, RuleFindings};
use self::sighting::Sighting;
use crate::facts::Facts;
use crate::model::{Effect, Finding, Severity};
use crate::observe::Observation;
use crate::rules::Registry;
use crate::rules::floor::FAILURES;

/// Adds findings, adds to some that are there, and marks the observations that are known to be harmless.
pub fn apply<'a>(
    rules: &Registry,
    facts: &Facts<'a>,
    observations: &mut [Observation<'a>],
    findings: &mut Vec<Finding>,
) {
    let context = EntryContext::new(facts, observations);
    let (sightings, harmless) = sighting::find(rules, &context);
    if !sightings.is_empty() {
        report(&context, sightings, findings);
    }
    drop(context);
    harmless.into_iter().for_each(|index| observations[index].is_harmless = true);
}

/// The known failure of one speaker.
struct KnownFailure<'o, 'a> {
    sighting: Sighting<'o, 'a>,
    /// The other known failures that it tells of, the most decisive first.
    others: Vec<Sighting<'o, 'a>>,
    /// The findings that it explains.
    symptoms: Vec<usize>,
}

fn report<'o, 'a>(context: &EntryContext<'o, 'a>, sightings: Vec<Sighting<'o, 'a>>, findings: &mut Vec<Finding>) {
    let (mut failures, mut additions) = (Vec::new(), Vec::new());
    let ruled = RuleFindings::new(findings);
    let by_speaker = sightings.into_iter().into_group_map_by(|it| it.observation.subject.clone());
    for (_, own) in by_speaker.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let ranked = own.into_iter().rev().sorted_by_key(Sighting::rank).unique_by(|it| it.entry.code.id);
        let mut related = ranked.filter_map(|it| Some((ruled.relation(&it)?, it)));
        match related.next() {
            Some((Relation::CauseOf(symptoms), sighting)) => {
                failures.push(KnownFailure { sighting, others: related.map(|(_, other)| other).collect(), symptoms })
            }
            Some((Relation::AddsTo(index), sighting)) => additions.push((index, sighting)),
            None => {}
        }
    }
    let mut computed = HashMap::default();
    for (index, sighting) in additions.into_iter().unique_by(|(index, _)| *index) {
        computed.entry(sighting.fault()).or_insert_with(|| findings[index].id.clone());
        words::add_to(&mut findings[index], &sighting, context);
    }
    // One fault is one root. It quotes a speaker that is failing, and of those the most decisive.
    failures.sort_by_key(|it| (it.symptoms.is_empty(), it.sighting.rank()));
    let faults = failures.iter().into_group_map_by(|it| it.sighting.fault());
    let faults = faults.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(|(_, alike)| alike).collect_vec();
    let mut roots = faults.iter().map(|alike| root(context, alike, findings)).collect_vec();
    link_by_seen_causes(&faults, &mut roots);
    // Where the message names the thing at fault, a rule's finding on the same thing is the root for all.
    for (alike, root) in faults.iter().zip(&mut roots) {
        let fault = Some(alike[0].sighting.fault()).filter(|(_, values)| !values.is_empty());
        root.caused_by.extend(fault.and_then(|fault| computed.get(&fault)).cloned());
    }
    findings.extend(roots);
}

/// The one finding of a fault. Its symptoms are made to name it.
fn root<'o, 'a>(context: &EntryContext<'o, 'a>, alike: &[&KnownFailure<'o, 'a>], findings: &mut [Finding]) -> Finding {
    let first = &alike[0].sighting;
    let symptoms = alike.iter().flat_map(|it| it.symptoms.iter().copied()).unique().collect_vec();
    let failing = alike.iter().filter(|it| !it.symptoms.is_empty()).map(|it| it.sighting.culprit()).unique().count();
    let sightings = alike.iter().map(|it| &it.sighting).collect_vec();
    let subject = if failing > 1 { context.facts.subject() } else { first.culprit() };
    let mut root = words::finding(subject, &sightings, &alike[0].others, context);
    let explained = symptoms.iter().map(|&index| &findings[index]).collect_vec();
    root.severity = severity(first, &explained);
    // What links to the symptom, such as a Service without endpoints, finds the root too.
    root.effect = match explained.iter().find(|it| it.subject == root.subject) {
        Some(own) => own.effect,
        None if explained.is_empty() => Effect::Unwell,
        None => Effect::Blocks,
    };
    root.reason = root.reason.or_else(|| explained.iter().find_map(|it| it.reason));
    root.since = explained.iter().filter_map(|it| it.since).chain(root.since).min();
    // The failure is over only when the workload that it took down works again.
    let of_symptom =
        explained.iter().find(|it| it.subject == root.subject).into_iter().flat_map(|it| it.verify.clone());
    root.verify = std::mem::take(&mut root.verify).into_iter().chain(of_symptom).unique().collect();
    let is_told_by_clients = sightings.iter().all(|it| it.server.is_some());
    symptoms.iter().for_each(|&index| findings[index].caused_by.push(root.id.clone()));
    let server = is_told_by_clients.then(|| root.subject.clone());
    root.because_of(server, FAILURES).perhaps_because_of(first.upstream(context), FAILURES)
}

/// In a cluster the harm is what the rules saw. In a ticket, which shows little, it is also what the entry expects.
fn severity(sighting: &Sighting, symptoms: &[&Finding]) -> Severity {
    let is_ready = sighting.observation.pod.is_some_and(|pod| pod.is_ready());
    let usual = if sighting.is_background() { Severity::Info } else { Severity::Warning };
    let least = if sighting.is_pasted && !is_ready { sighting.entry.severity } else { usual };
    symptoms.iter().map(|it| it.severity).fold(least, Ord::max)
}

/// In a ticket, a message with several causes is a symptom of the known failure that picks one of them.
fn link_by_seen_causes(faults: &[Vec<&KnownFailure>], roots: &mut [Finding]) {
    let pasted = faults.iter().map(|alike| &alike[0].sighting).enumerate().filter(|(_, it)| it.is_pasted).collect_vec();
    for &(symptom, vague) in &pasted {
        let is_seen = |text: &str| vague.entry.causes.iter().flat_map(|it| &it.seen).any(|seen| seen.is_in(text));
        let cause = pasted.iter().find(|(_, it)| it.entry.causes.is_empty() && is_seen(&it.observation.text));
        let cause = cause.map(|&(index, _)| roots[index].id.clone());
        roots[symptom].caused_by.extend(cause);
    }
}
