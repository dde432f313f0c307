//! This module adds entries for GKE's operations, the stages of its upgrades, and the calls in its audit log.

use foldhash::HashSet;

use super::{Entry, Level, Sink, Source, operations};
use crate::facts::gke::sources;
use crate::facts::gke::{self, Role, Status, Step, Upgrade};
use crate::model::cloud::{AuditEntry, CloudOperation, CloudPath, Sourced};
use crate::model::*;

pub fn map(cluster: &Cluster, sink: &mut Sink) {
    let upgrades = gke::upgrades(cluster);
    for upgrade in &upgrades {
        upgrade.steps.iter().for_each(|own| step(upgrade, own, sink));
        for stage in &upgrade.stages {
            let when = When::bounded(stage.after, stage.first_seen);
            sink.add(Entry::new(Source::Stage, Level::Info, when, upgrade.place.subject()), |entry| {
                entry.say(format!("entered {}", stage.name)).cite(stage.evidence.clone())
            });
        }
    }
    let steps = || upgrades.iter().flat_map(|upgrade| &upgrade.steps);
    let mut listed: HashSet<&str> = steps().map(|step| step.operation.as_str()).collect();
    let audit = sources::audit(cluster);
    for operation in sources::operations(cluster).into_iter().filter(|operation| listed.insert(&operation.name)) {
        let call = audit.iter().find(|call| call.is_first && call.operation == operation.name);
        let by = call.map(|call| call.caller.clone());
        let common = CloudOperation { by, ..operation.in_common(|field| operation.cite(field)) };
        operations::add(&subject(&operation.place), &operation.operation_type, &common, sink);
    }
    let asked: HashSet<_> =
        steps().flat_map(|step| step.cancel.iter().chain(&step.completion)).map(|call| call.time).collect();
    for entry in audit.into_iter().filter(|entry| !asked.contains(&entry.time)) {
        call(entry, listed.contains(entry.operation.as_str()), sink);
    }
}

fn subject(place: &CloudPath) -> Subject {
    if place.pool.is_empty() { Subject::new("Cluster", "", &place.cluster) } else { place.subject() }
}

fn step(upgrade: &Upgrade, step: &Step, sink: &mut Sink) {
    let entry = |source, level, time| Entry::new(source, level, When::exact(time), upgrade.place.subject());
    let role = step.role.as_str();
    if let Some(start) = step.start {
        let summary = match (step.role, step.respect_pdb) {
            (Role::Upgrade | Role::Update, _) => format!("{}{} started", upgrade.noun(), upgrade.versions()),
            (_, Some(true)) => format!("{role} started, honouring disruption budgets"),
            (_, Some(false)) => format!("{role} started, ignoring disruption budgets"),
            (Role::Rollback | Role::Resume, None) if step.is_inferred => {
                format!("{role} started (inferred; no audit entry states it)")
            }
            (_, None) => format!("{role} started"),
        };
        let by = step.starter();
        sink.add(entry(Source::Operation, Level::Info, start), |entry| {
            let headline = format!("{} started", if step.role == Role::Upgrade { upgrade.noun() } else { role.into() });
            entry
                .say(summary)
                .headline(headline)
                .called_by(step.by.as_deref())
                .by(by)
                .cite_all(step.start_evidence.clone())
        });
    }
    for (call, summary) in [(&step.cancel, "cancel requested"), (&step.completion, "asked to end the soak early")] {
        if let Some(call) = call {
            sink.add(entry(Source::Audit, Level::Info, call.time), |entry| {
                entry.say(summary).called_by(call.by.as_deref()).cite(call.evidence.clone())
            });
        }
    }
    if let Some(end) = step.end {
        let after = step.seconds().map(|seconds| format!(" after {}", clock::duration(seconds))).unwrap_or_default();
        let (level, summary) = match step.status {
            Status::Failed => (Level::Critical, format!("{role} failed{after}: {}", step.message)),
            Status::Aborted => (Level::Warning, format!("{role} was aborted{after}")),
            Status::Succeeded => (Level::Info, format!("{role} finished{after}")),
            Status::Running | Status::Aborting | Status::Unknown => (Level::Info, format!("{role} ended{after}")),
        };
        sink.add(entry(Source::Operation, level, end), |entry| {
            let entry = if step.status == Status::Failed { entry.headline(format!("{role} failed")) } else { entry };
            entry.say(summary).cite_all(step.end_evidence.clone())
        });
    }
}

/// A call whose operation has entries of its own is routine.
fn call(call: &Sourced<AuditEntry>, is_listed: bool, sink: &mut Sink) {
    let (method, message) = (&call.method, call.status.message.trim_end_matches('.'));
    let accepted = if is_listed && method != "CancelOperation" { Level::Routine } else { Level::Info };
    let (level, summary, field) = match (call.is_refusal(), call.is_last) {
        (true, _) => {
            let what = if call.is_rollback() { "rollback" } else { method };
            (Level::Warning, format!("{what} refused: {message}"), "protoPayload.status.message")
        }
        (false, true) if !message.is_empty() => {
            (accepted, format!("{method} ended: {message}"), "protoPayload.status.message")
        }
        (false, true) => (accepted, format!("{method} finished"), "protoPayload.methodName"),
        (false, false) => (accepted, format!("{method} called"), "protoPayload.methodName"),
    };
    let headline = if level == Level::Warning {
        format!("{} refused", if call.is_rollback() { "rollback" } else { method })
    } else {
        method.clone()
    };
    sink.add(Entry::new(Source::Audit, level, When::exact(call.time), subject(&call.place)), |entry| {
        entry
            .say(summary)
            .headline(headline)
            .called_by(Some(&call.caller))
            .cite_all([field, "timestamp"].map(|field| call.cite(field)))
    });
}
