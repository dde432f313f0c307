//! This module adds entries for changes to settings and objects, and to each Service's ready endpoints.

use itertools::Itertools;

use super::calls::{self, Requests};
use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::changes::ObservedChange;
use crate::replay::{availability, relations};

pub fn map(
    snapshots: &[Snapshot],
    changes: &[ObservedChange],
    findings: &[Finding],
    requests: &Requests,
    sink: &mut Sink,
) {
    changes.iter().for_each(|seen| change(snapshots, seen, requests, sink));
    if snapshots.len() > 1 {
        endpoints(snapshots, findings, requests, sink);
    }
}

fn change(snapshots: &[Snapshot], seen: &ObservedChange, requests: &Requests, sink: &mut Sink) {
    let ObservedChange { index, change, is_derived, call } = seen;
    let subject = &change.subject;
    if subject.kind == "Node" && matches!(change.action, Action::Created | Action::Recreated) {
        return;
    }
    let sides = snapshots[..=*index].iter().rev().take(2).filter(|_| *is_derived || subject.kind == "Pod");
    let owner = sides.map(|side| relations::top_of(&Cluster::new(side, &[]), subject)).find(|top| top != subject);
    let is_asked = seen.is_requested();
    let is_pod_turnover = subject.kind == "Pod" && change.action != Action::Changed;
    let is_batch = owner.as_ref().is_some_and(|owner| matches!(&*owner.kind, "Job" | "CronJob" | "DaemonSet"));
    let level = if *is_derived && !is_asked && (!is_pod_turnover || is_batch) { Level::Routine } else { Level::Info };
    let source = match call {
        Some(call) => calls::source(call),
        None if change.fields == ["spec.unschedulable"] => Source::Cordon,
        None => Source::Snapshot,
    };
    let request = owner.as_ref().and_then(|owner| requests.answered_at(owner, change.when.time)).filter(|_| !is_asked);
    let entry = Entry { is_change: true, ..Entry::new(source, level, change.when, subject.clone()) };
    sink.add(entry.owned_by(owner.unwrap_or_else(|| subject.clone())), |entry| {
        // Turnover folds within one snapshot, so that each wave of a drain keeps its own line.
        let wave = if call.is_some() {
            format!("{:?}", (&change.actor, request.map(|request| request.when)))
        } else {
            index.to_string()
        };
        let fold_key = if is_pod_turnover { format!("{}{wave}", change.summary) } else { String::new() };
        entry.made(change).set_off_by(request).folds_by(fold_key)
    });
}

fn endpoints(snapshots: &[Snapshot], findings: &[Finding], requests: &Requests, sink: &mut Sink) {
    for (service, stretches) in availability::of(snapshots, findings) {
        for (before, now) in stretches.iter().tuple_windows() {
            let level = match (before.ready, now.ready) {
                (_, 0) => Level::Critical,
                (0, _) => Level::Recovery,
                _ => Level::Info,
            };
            sink.add(Entry::new(Source::Snapshot, level, now.began, service.clone()), |entry| {
                let verb = if now.ready < before.ready { "fell" } else { "rose" };
                let basis = if now.is_recorded { "" } else { " (computed from its pods)" };
                let summary = format!("ready endpoints {verb} from {} to {}{basis}", before.ready, now.ready);
                let headline = match level {
                    Level::Critical => "no endpoints".into(),
                    Level::Recovery => "endpoints back".into(),
                    _ => format!("endpoints {verb}"),
                };
                let entry =
                    entry.say(summary).headline(headline).set_off_by(requests.answered_at(&service, now.began.time));
                let earlier = (level != Level::Recovery).then(|| before.last_evidence().clone());
                entry.cite_all(earlier).cite(now.evidence.clone())
            });
        }
    }
}
