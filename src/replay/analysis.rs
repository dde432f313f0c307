//! This module holds the result of analysing a cluster, which every view of findings starts from.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::changes::ObservedChange;
use super::conclusion::Conclusion;
use crate::changes::RecentChange;
use crate::model::{Evidence, Finding, Gap, Snapshot, clock};
use crate::rules::Verdict;
use crate::rules::custom::{Check, Checked};
use crate::rules::floor::Unexplained;
use crate::{causes, mask};

/// The output of `analyze` and `check`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Analysis {
    pub schema_version: u32,
    /// The capture time of the snapshot; null for an input with no time in it.
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub cluster: Option<String>,
    pub server_version: Option<String>,
    pub verdict: Conclusion,
    /// Why an input without findings is not called healthy.
    #[serde(skip)]
    pub doubt: Option<&'static str>,
    /// Distinct objects by kind.
    pub objects: BTreeMap<String, usize>,
    /// Root causes and symptoms alike, the most harmful root first.
    pub findings: Vec<Finding>,
    /// Why the first root cause stands before the second. Null with fewer than two, or if nothing tells them apart.
    pub ranking: Option<String>,
    /// Recent warnings, bad conditions and logged errors that no finding explains, the newest first.
    pub unexplained: Vec<Unexplained>,
    /// The rollouts of the last hour, the newest first: at most 10 in a namespace and 100 in all.
    pub recent_changes: Vec<RecentChange>,
    /// Each analyzer of the troubleshoot.sh specs given with `--rules`, in their order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub checks: Vec<Check>,
    /// Kinds in the input of which rules read only conditions and finalizers.
    pub unread_kinds: Vec<String>,
    /// Damage comes first.
    pub gaps: Vec<Gap>,
    /// Findings that options or `inquest.toml` left out.
    pub hidden: Vec<Hidden>,
    /// What snapshots and records show to have changed, for the timeline.
    #[serde(skip)]
    pub(super) changes: Vec<ObservedChange>,
}

/// Findings that were left out for one reason.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Hidden {
    /// `ignore`, `baseline`, `min-severity` or `namespace`.
    pub by: &'static str,
    pub reason: String,
    pub count: usize,
}

impl Analysis {
    pub fn new(snapshot: &Snapshot, verdict: Verdict) -> Self {
        let mut findings: Vec<_> = verdict.findings.into_iter().unique_by(|finding| finding.id.clone()).collect();
        causes::connect(&mut findings);
        findings.iter_mut().for_each(mask_prose);
        findings
            .iter_mut()
            .for_each(|finding| finding.since = finding.since.filter(|since| !clock::is_undated(*since)));
        let is_new = |gap: &Gap| !snapshot.gaps.iter().any(|known| known.about == gap.about);
        let mut gaps: Vec<_> =
            snapshot.gaps.iter().cloned().chain(verdict.gaps.into_iter().filter(is_new)).unique().collect();
        gaps.sort_by_key(|gap| !gap.damage);
        gaps.iter_mut().for_each(|gap| gap.reason = mask::text(&gap.reason).into());
        let mut analysis = Self {
            schema_version: 1,
            verdict: Conclusion::Inconclusive,
            doubt: None,
            ranking: None,
            at: snapshot.at,
            cluster: snapshot.cluster.name.as_deref().map(Into::into),
            server_version: snapshot.server_version.as_deref().map(Into::into),
            objects: snapshot.counts().into_iter().map(|(kind, count)| (kind.into(), count)).collect(),
            unexplained: Vec::new(),
            recent_changes: Vec::new(),
            changes: Vec::new(),
            checks: Vec::new(),
            unread_kinds: Vec::new(),
            findings,
            gaps,
            hidden: Vec::new(),
        };
        analysis.conclude();
        analysis
    }

    /// Adds what a spec says. It comes last, so that a vendor's message hides nothing that the rules would have found.
    pub fn add_checks(&mut self, checked: Checked) {
        let after_damage = self.gaps.iter().take_while(|gap| gap.damage).count();
        self.gaps.splice(after_damage..after_damage, checked.gaps());
        if checked.checks.iter().any(|check| check.unchecked.is_some()) {
            self.doubt.get_or_insert("some checks of the spec could not run");
        }
        self.checks = checked.checks;
        causes::add(&mut self.findings, checked.findings);
        self.conclude();
    }

    /// Sets `verdict` and `ranking` from the findings as they now stand.
    pub fn conclude(&mut self) {
        let trees = causes::Forest::new(&self.findings).trees;
        let mut problems = trees.iter().filter(|tree| tree.is_problem());
        let (first, second) = (problems.next(), problems.next());
        let is_in_doubt =
            self.doubt.is_some() || !self.unexplained.is_empty() || self.gaps.iter().any(|gap| gap.damage);
        self.verdict = match first {
            Some(_) => Conclusion::Faults,
            // The reader chose not to see them, and they are faults all the same.
            None if self.verdict == Conclusion::Faults
                && self.hidden.last().is_some_and(|it| it.by == "min-severity") =>
            {
                Conclusion::Faults
            }
            None if is_in_doubt => Conclusion::Inconclusive,
            None => Conclusion::Healthy,
        };
        let why = first.zip(second).and_then(|(first, second)| first.rank.advantage(&second.rank));
        self.ranking = why.map(|why| format!("The first root cause is first because {why}"));
    }

    pub fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        self.findings.iter_mut().flat_map(Finding::evidence_mut)
    }
}

fn mask_prose(finding: &mut Finding) {
    let details = finding.details.iter_mut().map(|detail| &mut detail.text);
    for text in details.chain([&mut finding.summary]).chain(&mut finding.ruled_out) {
        *text = mask::text(text).into();
    }
    finding.values.values_mut().for_each(mask_value);
}

fn mask_value(value: &mut Value) {
    match value {
        Value::String(text) => *text = mask::text(text).into(),
        Value::Array(items) => items.iter_mut().for_each(mask_value),
        Value::Object(fields) => fields.values_mut().for_each(mask_value),
        _ => {}
    }
}
