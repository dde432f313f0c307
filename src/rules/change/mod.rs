//! Finds the changes that caused faults.
//!
//! This pass runs over the findings of all other rules. It asks of each failing workload what was changed before its
//! trouble began: in the workload itself, or in something that it depends on.

mod bearing;
mod config;
mod named;
mod own;
#[cfg(test)]
mod tests;
mod trouble;
mod upstream;
mod way_back;

use self::trouble::FailingWorkload;
use crate::changes::Wholes;
use crate::facts::Facts;
use crate::model::{Basis, Code, Detail, Edge, Effect, Finding};

pub const CODES: &[&Code] = &[&upstream::CODE, &config::CODE];

/// Names the change and its way back on each finding that follows from one. A change to another object than the
/// failing one becomes a root of its own.
pub fn explain(facts: &Facts, wholes: &Wholes, findings: &mut Vec<Finding>) {
    let troubles = FailingWorkload::all(facts, findings);
    for trouble in &troubles {
        let histories = trouble.upstreams.iter().map(|upstream| &upstream.revisions).chain([&trouble.revisions]);
        for revisions in histories.filter(|revisions| own::is_worth_reading(facts, revisions)) {
            revisions.iter().for_each(|revision| wholes.want(&revision.record));
        }
    }
    let mut roots = Vec::new();
    for trouble in &troubles {
        let finding = &mut findings[trouble.index];
        let own = own::suspect(facts, wholes, trouble, finding);
        let other =
            upstream::suspect(facts, wholes, trouble, finding).or_else(|| config::suspect(facts, trouble, finding));
        let is_closer = |other: &Finding| own.as_ref().is_none_or(|own| own.is_before(other.since));
        let root = other.filter(is_closer).and_then(|other| put_behind(other, finding));
        if let Some(own) = own.filter(|_| root.is_none()) {
            own.name_on(finding);
        }
        roots.extend(root);
    }
    findings.extend(roots);
}

/// Makes a change the cause of a finding. A finding that has a reason stays the root, since it says more, and only
/// names the change.
fn put_behind(change: Finding, finding: &mut Finding) -> Option<Finding> {
    if finding.reason.is_some() {
        let texts = change.details.into_iter().filter(|detail| detail.label == "change");
        finding
            .details
            .extend(texts.map(|detail| Detail { text: format!("{}: {}", change.subject, detail.text), ..detail }));
        finding.evidence.extend(change.evidence.into_iter().filter(|cited| !cited.field.is_empty()));
        finding.fix.extend(change.fix);
        return None;
    }
    let other = change.subject.clone();
    finding.edges.push(Edge { other, effects: &[Effect::Blocks], other_is_cause: true, basis: Basis::Inferred });
    Some(change)
}
