//! This module runs the rules and the steps after them on each snapshot of a cluster, and joins the results into one
//! analysis.

use itertools::Itertools;

use super::history::History;
use super::{Analysis, changes, conclusion};
use crate::changes::{RecentRollouts, Wholes};
use crate::facts::Facts;
use crate::model::{Snapshot, kinds};
use crate::rules::{Registry, change, floor, metric};
use crate::{causes, known, observe};

/// Analyses the last of one cluster's snapshots, with the others as its history.
pub fn analyze(wholes: &Wholes, snapshots: &[Snapshot], rules: &Registry) -> Option<Analysis> {
    let (snapshot, earlier) = snapshots.split_last()?;
    let facts = Facts::new(snapshot, earlier);
    let recent = RecentRollouts::find(&facts, wholes);
    let mut analysis = of_snapshot(wholes, &facts, rules);
    analysis.recent_changes = recent.describe(&facts, wholes);
    if !earlier.is_empty() || !snapshot.journal.calls.is_empty() {
        add_history(wholes, &mut analysis, snapshots, &facts, rules);
    }
    analysis.unread_kinds = unread_kinds(snapshot);
    analysis.doubt = metric::doubt(&analysis.findings).or_else(|| conclusion::doubt(snapshot));
    analysis.conclude();
    Some(analysis)
}

/// Each step speaks only of what those before it have left: the rules, the known failures, the series, the floor, the changes.
pub fn of_snapshot(wholes: &Wholes, facts: &Facts, rules: &Registry) -> Analysis {
    let mut verdict = rules.evaluate(facts);
    let mut observations = observe::all(facts);
    known::apply(rules, facts, &mut observations, &mut verdict.findings);
    let later = metric::check(facts, &observations, &mut verdict);
    let unexplained = floor::check(facts, &observations, &mut verdict.findings);
    metric::add_unexplained(facts, later, &mut verdict.findings);
    change::explain(facts, wholes, &mut verdict.findings);
    causes::weigh(facts, &mut verdict.findings);
    Analysis { unexplained, ..Analysis::new(facts.snapshot, verdict) }
}

/// The kinds in the input that no rule reads, beyond any conditions and finalizers.
fn unread_kinds(snapshot: &Snapshot) -> Vec<String> {
    let kinds = snapshot.others.iter().map(|object| &object.kind).unique();
    kinds.filter(|kind| kinds::named(kind).is_none()).map(ToString::to_string).sorted().collect()
}

fn add_history(wholes: &Wholes, analysis: &mut Analysis, snapshots: &[Snapshot], last: &Facts, rules: &Registry) {
    let changes = changes::across(wholes, snapshots);
    let (mut history, mut gaps) = (History::new(snapshots, &changes), Vec::new());
    for (index, snapshot) in last.earlier.iter().enumerate() {
        let facts = Facts::new(snapshot, &snapshots[..index]);
        let earlier = of_snapshot(wholes, &facts, rules);
        history.record(index, &facts, earlier.findings);
        gaps.extend(earlier.gaps.into_iter().filter(|gap| gap.damage));
    }
    history.record(last.earlier.len(), last, std::mem::take(&mut analysis.findings));
    // Damage to an earlier snapshot bears on the history.
    analysis.gaps = gaps.into_iter().chain(std::mem::take(&mut analysis.gaps)).unique().collect();
    history.finish(&mut analysis.findings, &mut analysis.gaps);
    analysis.changes = changes;
}
