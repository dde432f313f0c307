//! Builds the parts that every finding about an upgrade has: its steps, its nodes, and what the evidence cannot tell.

use itertools::Itertools;

use super::commands;
use crate::facts::gke::{AcceptedCall, RefusedCall, Role, Status, Step, Upgrade, sources};
use crate::model::cloud::CloudPath;
use crate::model::{Cluster, Code, Effect, Evidence, Finding, Severity, State, clock};
use crate::wording::cloud::old_and_new;
use crate::wording::words::{brief, count};

/// A finding on an upgrade's pool, whose summary is the pool's name and `predicate`.
pub fn about(upgrade: &Upgrade, code: &'static Code, severity: Severity, predicate: impl AsRef<str>) -> Finding {
    let finding = on_pool(&upgrade.place, code, severity, predicate)
        .keyed(upgrade.key())
        .value("operation", upgrade.steps.last().map(|step| &step.operation))
        .value("from_version", &upgrade.from_version)
        .value("to_version", &upgrade.to_version);
    finding.over_if(!upgrade.is_latest).verify(commands::show(&upgrade.place))
}

/// A finding on a pool, or without one on the cluster.
pub fn on_pool(place: &CloudPath, code: &'static Code, severity: Severity, predicate: impl AsRef<str>) -> Finding {
    Finding::new(code, severity, place.subject(), format!("{} {}", place.subject(), predicate.as_ref()))
        .value("cluster", Some(&place.cluster).filter(|name| !name.is_empty()))
        .value("location", Some(&place.location).filter(|name| !name.is_empty()))
}

/// Pools of several clusters often have one name, so each finding then says which cluster's it is.
pub fn name_cluster(finding: Finding, clusters: &[CloudPath]) -> Finding {
    let has = |name, wanted: &str| finding.values.get(name).is_some_and(|value| value == wanted);
    let own = clusters.iter().find(|own| has("cluster", &own.cluster) && has("location", &own.location));
    let Some(name) = own.filter(|_| clusters.len() > 1).map(|own| own.name_among(clusters)) else { return finding };
    let summary = format!("In cluster {name}, {}", finding.summary);
    // An operation's name already keeps the ids apart.
    let finding = if finding.values.contains_key("operation") { finding } else { finding.keyed(&name) };
    Finding { summary, ..finding }
}

pub fn delay_proof(cluster: &Cluster, step: &Step) -> Option<Evidence> {
    let operation = sources::operation(cluster, &step.operation)?;
    Some(operation.cite(&operation.metric("NODE_PDB_DELAY_SECONDS")?.0))
}

/// Adds every step, and its proof.
pub fn with_steps(mut finding: Finding, upgrade: &Upgrade) -> Finding {
    for step in &upgrade.steps {
        finding = finding.detail(step.role.as_str(), describe(step));
    }
    let ends = upgrade.steps.iter().rev().flat_map(|step| {
        let cancel = step.cancel.iter().map(|call| &call.evidence);
        step.end_evidence.iter().chain(cancel).chain(&step.start_evidence)
    });
    let stage = upgrade.stage().map(|stage| &stage.evidence);
    let is_new = |evidence: &&_| !finding.evidence.contains(evidence);
    let proof = ends.chain(stage).chain(&upgrade.evidence).unique().filter(is_new).cloned().collect_vec();
    let unknown = upgrade.unknown.iter().filter(|_| finding.state == State::Active).cloned().collect_vec();
    old_and_new(upgrade.is_blue_green(), &upgrade.blue, &upgrade.green)
        .into_iter()
        .fold(finding, |finding, (label, names)| finding.detail(label, names))
        .details("unknown", unknown)
        .cite_all(proof)
}

fn describe(step: &Step) -> String {
    let by = |caller: Option<&String>| caller.map(|caller| format!(" by {caller}")).unwrap_or_default();
    let caller = if step.is_automatic { " by GKE itself".into() } else { by(step.by.as_ref()) };
    let started = step.start.map(|start| format!("started {}{caller}", clock::long(start)));
    let call = |word, call: &AcceptedCall| format!("{word} {}{}", clock::long(call.time), by(call.by.as_ref()));
    let took = step.seconds().map(|seconds| format!(" after {}", clock::duration(seconds))).unwrap_or_default();
    let ending = match step.status {
        Status::Running => "still running".into(),
        Status::Aborting => "stopping".into(),
        Status::Succeeded => format!("done{took}"),
        Status::Aborted => format!("aborted{took}"),
        Status::Failed => format!("failed{took}"),
        Status::Unknown => "its end was not captured".into(),
    };
    let budgets = step.respect_pdb.map(|is_on| format!("{} budgets", if is_on { "honouring" } else { "ignoring" }));
    let is_guess = step.is_inferred && matches!(step.role, Role::Rollback | Role::Resume);
    let parts = [
        started,
        budgets,
        step.cancel.as_ref().map(|cancel| call("cancel requested", cancel)),
        step.completion.as_ref().map(|completion| call("soak ended early", completion)),
        Some(ending),
        is_guess.then(|| format!("that it is a {} is inferred from nodes and stages", step.role.as_str())),
    ];
    format!("{} ({})", parts.into_iter().flatten().join(", "), step.operation)
}

/// `1 of 3 nodes done`
pub fn progress(upgrade: &Upgrade) -> Option<String> {
    let (done, total) = upgrade.steps.last()?.progress.filter(|_| !upgrade.is_blue_green())?;
    Some(format!("{done} of {} done", count(total as usize, "node")))
}

/// An unfinished upgrade is why the pool's nodes are cordoned.
pub fn explaining_cordons(finding: Finding, cluster: &Cluster, upgrade: &Upgrade) -> Finding {
    let nodes = sources::nodes_of(cluster.snapshot, &upgrade.place.pool);
    let is_its_doing =
        |name: &str| upgrade.blue.is_empty() || upgrade.blue.binary_search_by(|blue| blue.as_str().cmp(name)).is_ok();
    let is_going_back = upgrade.steps.last().is_some_and(|step| step.role == Role::Rollback);
    let cordoned = nodes.iter().filter(|node| node.spec.unschedulable && (is_going_back || is_its_doing(node.name())));
    finding.explains(cordoned.map(|node| node.subject()), &[Effect::NodeCordoned])
}

/// A finding for a call that GKE or Terraform refused. It is over once a later upgrade of the pool has started.
pub fn refused(
    refusal: &RefusedCall,
    upgrades: &[Upgrade],
    code: &'static Code,
    predicate: impl AsRef<str>,
) -> Finding {
    let steps = upgrades.iter().filter(|upgrade| upgrade.place.same_pool(&refusal.place)).flat_map(|own| &own.steps);
    let is_overtaken = refusal.time.is_some() && steps.into_iter().any(|step| step.start > refusal.time);
    on_pool(&refusal.place, code, Severity::Warning, predicate)
        .keyed("refused")
        .over_if(is_overtaken)
        .since(refusal.time)
        .detail(if refusal.has_run { "failed" } else { "refused" }, describe_refusal(refusal))
        .cite(refusal.evidence.clone())
        .verify(commands::show(&refusal.place))
}

/// The last refusal of each pool whose message holds one of the phrases, in any letter case.
pub fn refusals_saying<'a>(refusals: &'a [RefusedCall], phrases: &[&str]) -> Vec<&'a RefusedCall> {
    let says = |refusal: &&RefusedCall| phrases.iter().any(|phrase| refusal.message.to_lowercase().contains(phrase));
    refusals.iter().rev().filter(says).unique_by(|refusal| &refusal.place).collect()
}

pub fn describe_refusal(refusal: &RefusedCall) -> String {
    let when = refusal.time.map_or_else(|| "in saved output".into(), clock::long);
    let by = refusal.by.as_ref().map(|caller| format!(", {caller}")).unwrap_or_default();
    format!("{when}{by}: {}", brief(&refusal.message))
}
