//! Makes one step of each operation that replaces nodes. It joins the operations list with the audit log, since each
//! has facts that the other lacks.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::sources;
use super::upgrade::{AcceptedCall, Role, Status, Step};
use crate::model::cloud::{AuditEntry, CloudPath, Operation, Sourced};
use crate::model::{Cluster, Evidence};

type AuditRef<'a> = &'a Sourced<AuditEntry>;

/// Oldest first, each with its pool. A role is as the audit log states it, and `Upgrade` otherwise.
pub fn steps(cluster: &Cluster, operations: &[&Sourced<Operation>], audit: &[AuditRef]) -> Vec<(CloudPath, Step)> {
    let accepted = || audit.iter().copied().filter(|entry| !entry.is_refusal());
    let mut records: BTreeMap<&str, (Option<&Sourced<Operation>>, Vec<AuditRef>)> = BTreeMap::new();
    for operation in operations {
        records.entry(&operation.name).or_default().0 = Some(operation);
    }
    for entry in accepted().filter(|entry| !entry.operation.is_empty()) {
        records.entry(&entry.operation).or_default().1.push(entry);
    }
    let completions: Vec<_> = accepted().filter(|entry| entry.method == "CompleteNodePoolUpgrade").collect();
    let steps = records.into_iter().filter_map(|(name, (operation, entries))| {
        let types = operation
            .map(|operation| &operation.operation_type)
            .into_iter()
            .chain(entries.iter().map(|entry| &entry.operation_type));
        let replaces_nodes = types.into_iter().any(|kind| kind.ends_with("UPGRADE_NODES"))
            || entries.iter().any(|entry| entry.is_rollback() || !entry.node_version.is_empty());
        let stated = operation.map(|operation| operation.place.clone()).unwrap_or_default();
        let calls = entries.iter().filter(|entry| entry.method != "CancelOperation");
        let place = calls.fold(stated, |place, entry| place.or(&entry.place));
        if !replaces_nodes || place.pool.is_empty() {
            return None;
        }
        let mut step = step(name, operation, &entries);
        let is_during = |entry: &&&Sourced<AuditEntry>| {
            step.start <= Some(entry.time) && step.end.is_none_or(|end| entry.time <= end)
        };
        step.completion =
            completions.iter().filter(is_during).find(|entry| entry.place.same_pool(&place)).map(|entry| call(entry));
        Some((sources::completed(cluster, &place), step))
    });
    steps.sorted_by_key(|(_, step)| step.start.or(step.end)).collect()
}

fn step(name: &str, operation: Option<&Sourced<Operation>>, entries: &[AuditRef]) -> Step {
    let (cancels, calls): (Vec<AuditRef>, Vec<AuditRef>) =
        entries.iter().partition(|entry| entry.method == "CancelOperation");
    let (first, last) = (calls.iter().find(|entry| !entry.is_last), calls.iter().find(|entry| entry.is_last));
    let request = first.filter(|entry| entry.has_request);
    let role = match request {
        _ if calls.iter().any(|entry| entry.is_rollback()) => Role::Rollback,
        Some(entry) if entry.node_version.is_empty() && !entry.is_automatic() => Role::Update,
        _ => Role::Upgrade,
    };
    let (status, message, end_evidence) = ending(operation, last.copied(), !cancels.is_empty());
    let metric = |name| operation?.metric(name)?.1.parse::<f64>().ok();
    let progress =
        metric("NODES_TOTAL").map(|total| (metric("NODES_COMPLETE").unwrap_or(0.0).min(total) as u64, total as u64));
    let called = first.map(|entry| entry.cite("protoPayload.methodName"));
    Step {
        operation: name.into(),
        role,
        is_inferred: calls.is_empty(),
        start: operation.and_then(|operation| operation.start_time).or(first.map(|entry| entry.time)),
        end: operation.and_then(|operation| operation.end_time).or(last.map(|entry| entry.time)),
        status,
        message,
        by: first.and_then(|entry| caller(entry)),
        is_automatic: calls.iter().any(|entry| entry.is_automatic()),
        version: request.map(|entry| entry.node_version.clone()).filter(|version| !version.is_empty()),
        respect_pdb: request.filter(|entry| entry.is_rollback()).map(|entry| entry.respect_pdb),
        cancel: cancels.first().map(|entry| call(entry)),
        completion: None,
        progress,
        budget_delay: metric("NODE_PDB_DELAY_SECONDS").map(|seconds| seconds as i64),
        start_evidence: operation.map(|operation| operation.cite("startTime")).into_iter().chain(called).collect(),
        end_evidence,
    }
}

fn ending(
    operation: Option<&Sourced<Operation>>,
    last: Option<AuditRef>,
    was_cancelled: bool,
) -> (Status, String, Vec<Evidence>) {
    // The code for an abort is not documented, so it counts only beside a cancel.
    let stopped = |message: &str, code: i32| match message.to_lowercase().contains("operation was aborted")
        || was_cancelled && matches!(code, 1 | 10)
    {
        true => Status::Aborted,
        false => Status::Failed,
    };
    let is_clean = |entry: AuditRef| entry.status.code == 0 && entry.status.message.is_empty();
    match (operation, last) {
        (Some(done), _) if done.status == "DONE" && (done.complaint().is_some() || last.is_none_or(is_clean)) => {
            match done.complaint() {
                Some((field, message)) => {
                    (stopped(message, done.error.code), message.into(), vec![done.cite(field), done.cite("endTime")])
                }
                None => (Status::Succeeded, String::new(), vec![done.cite("endTime")]),
            }
        }
        (_, Some(last)) if is_clean(last) => (Status::Succeeded, String::new(), vec![last.cite("timestamp")]),
        (_, Some(last)) => {
            let status = &last.status;
            (
                stopped(&status.message, status.code),
                status.message.clone(),
                vec![last.cite("protoPayload.status.message")],
            )
        }
        (operation, None) => {
            let is_aborting = operation.map_or(was_cancelled, |operation| operation.status == "ABORTING");
            let evidence = operation.map(|operation| operation.cite("status"));
            (
                if is_aborting { Status::Aborting } else { Status::Running },
                String::new(),
                evidence.into_iter().collect(),
            )
        }
    }
}

pub fn caller(entry: &AuditEntry) -> Option<String> {
    Some(entry.caller.clone()).filter(|caller| !caller.is_empty())
}

fn call(entry: AuditRef) -> AcceptedCall {
    AcceptedCall { time: entry.time, by: caller(entry), evidence: entry.cite("protoPayload.methodName") }
}
