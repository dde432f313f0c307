//! This module adds entries for the start and the end of the clouds' operations, and for the calls that CloudTrail
//! recorded.

use foldhash::HashSet;
use itertools::Itertools;

use super::{Entry, Level, Sink, Source};
use crate::facts::managed::ManagedRecords;
use crate::model::cloud::managed::{Action, ManagedOperation};
use crate::model::cloud::{CloudOperation, Status};
use crate::model::{Cluster, Subject, When};
use crate::wording::words::brief;

/// Those of EKS and AKS.
pub fn map(cluster: &Cluster, sink: &mut Sink) {
    let records = ManagedRecords::of(cluster);
    for operation in &records.operations {
        match operation.action {
            Action::Launch | Action::Terminate => of_machines(operation, sink),
            _ if operation.is_refused => refusal(operation, sink),
            _ => add(&operation.target.subject(), &operation.noun(), operation, sink),
        }
    }
    let started: HashSet<_> =
        records.operations.iter().filter_map(|it| Some((&it.target, it.start?.as_second()))).collect();
    let issues = records.resources.iter().flat_map(|it| it.issues.iter().map(move |issue| (&it.target, issue)));
    let errors = records.operations.iter().flat_map(|it| it.errors.iter().map(move |error| (&it.target, error)));
    let errors = issues.chain(errors).unique_by(|(target, error)| (*target, &error.message)).collect_vec();
    for call in records.calls {
        // A call to another service counts if it touched something that an error names.
        let is_named = |id: &&String| id.len() > 4;
        let touched = || {
            let mut pairs = call.resources.iter().filter(is_named).cartesian_product(&errors);
            let found = pairs.find(|(id, (_, error))| {
                error.message.contains(*id) || error.resources.iter().any(|it| it.ends_with(*id))
            });
            found.map(|(id, (target, _))| (*target, format!("{} called on {id}", call.name)))
        };
        let own = call.target.as_ref().map(|target| (target, format!("{} called", call.name)));
        let Some((target, summary)) = own.or_else(touched) else { continue };
        let level = if started.contains(&(target, call.time.as_second())) { Level::Routine } else { Level::Info };
        sink.add(Entry::new(Source::Audit, level, When::exact(call.time), target.subject()), |entry| {
            entry.say(summary).headline(&*call.name).called_by(call.by.as_deref()).cite(call.evidence.clone())
        });
    }
}

/// The start and the end of an operation of any cloud.
pub fn add(subject: &Subject, name: &str, operation: &CloudOperation, sink: &mut Sink) {
    let entry = |level, time| Entry::new(Source::Operation, level, When::exact(time), subject.clone());
    let said = operation.errors.iter().map(|error| error.said()).join("; ");
    let (level, ending) = match operation.status {
        Status::Failed => (Level::Warning, format!("ended with an error: {said}")),
        Status::Aborted => (Level::Warning, "was cancelled".into()),
        _ => (Level::Info, "finished".into()),
    };
    let ending = ending.trim_end_matches([':', ' ']);
    let proof = || operation.errors.iter().map(|error| &error.evidence).chain(&operation.end_evidence).cloned();
    let by = operation.by.as_deref();
    let has_ended = matches!(operation.status, Status::Failed | Status::Aborted | Status::Succeeded);
    match operation.start {
        Some(start) if has_ended && operation.end.is_none() => sink.add(entry(level, start), |entry| {
            let entry = entry.say(format!("{name} started, and later {ending}")).headline(format!("{name} started"));
            entry.called_by(by).cite_all(operation.start_evidence.clone()).cite_all(proof())
        }),
        Some(start) => sink.add(entry(Level::Info, start), |entry| {
            entry.say(format!("{name} started")).called_by(by).cite_all(operation.start_evidence.clone())
        }),
        None => {}
    }
    if let Some(end) = operation.end {
        let by = by.filter(|_| operation.start.is_none());
        sink.add(entry(level, end), |entry| entry.say(format!("{name} {ending}")).called_by(by).cite_all(proof()));
    }
}

fn refusal(operation: &ManagedOperation, sink: &mut Sink) {
    let Some(time) = operation.time() else { return };
    sink.add(Entry::new(Source::Audit, Level::Warning, When::exact(time), operation.target.subject()), |entry| {
        let said = operation.errors.iter().map(|error| brief(&error.said())).join("; ");
        (entry
            .say(format!("{} refused: {said}", operation.noun()))
            .headline(format!("{} refused", operation.action.as_str())))
        .called_by(operation.by.as_deref())
        .cite_all(operation.errors.iter().map(|error| &error.evidence).chain(&operation.start_evidence).cloned())
    });
}

/// A group makes many of these, so each is one entry and repeats are folded.
fn of_machines(operation: &ManagedOperation, sink: &mut Sink) {
    let Some(time) = operation.start.or(operation.end) else { return };
    let (level, summary) = match (operation.status, operation.action) {
        (Status::Failed, action) => {
            let said = operation.errors.iter().map(|error| brief(&error.said())).join("; ");
            (Level::Warning, format!("{} failed: {said}", action.as_str()))
        }
        (Status::Succeeded, action) => (Level::Info, format!("{} succeeded", action.as_str())),
        (_, action) => (Level::Info, format!("{} started", action.as_str())),
    };
    sink.add(Entry::new(Source::Operation, level, When::exact(time), operation.target.subject()), |entry| {
        let proof = operation.errors.iter().map(|error| &error.evidence).chain(&operation.start_evidence);
        let entry = entry.folds_by(&*summary);
        entry.say(summary).called_by(operation.by.as_deref()).cite_all(proof.chain(&operation.end_evidence).cloned())
    });
}
