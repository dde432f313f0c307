//! This module puts the answer together: the target's faults in order, the checks, and the recent changes.

use std::cmp::Reverse;

use itertools::Itertools;

use super::checks::{self, Check};
use super::focus::{Focus, Tie};
use super::narrow::{Elsewhere, is_own};
use crate::causes::{Forest, Tree};
use crate::changes::edits;
use crate::facts::Facts;
use crate::facts::scaling::FRESH;
use crate::model::{Finding, Reason, Severity, State, Subject};
use crate::replay::Analysis;
use crate::replay::trace::Status;

pub struct Answer {
    /// `Service shop/cart`
    pub title: String,
    /// Cut to the target, with the findings in the order of `faults`.
    pub analysis: Analysis,
    /// The target's own problems first, then those next to it, then notes and what is over.
    pub faults: Vec<Fault>,
    pub checks: Vec<Check>,
    /// What was changed in the last hour, on the target, on what it leans on and on the causes. The newest first.
    pub changes: Vec<(Subject, String)>,
    pub elsewhere: Elsewhere,
    /// Whether the target is an application that has no running pod.
    is_idle: bool,
    /// Whether it is idle because its workloads ask for no pod. Without a Service, no finding says so.
    pub is_scaled_to_zero: bool,
}

/// One root cause as the target meets it. The numbers are indexes into the findings.
pub struct Fault {
    pub tie: Tie,
    pub severity: Severity,
    pub state: State,
    /// From what shows on the target down to the root cause, which is last.
    pub chain: Vec<usize>,
    /// The other symptoms.
    pub breaks: Vec<usize>,
}

impl Fault {
    pub fn root(&self) -> usize {
        self.chain[self.chain.len() - 1]
    }

    pub fn is_problem(&self) -> bool {
        self.state == State::Active && self.severity > Severity::Info
    }

    pub fn is_own_problem(&self) -> bool {
        self.is_problem() && self.tie == Tie::Own
    }

    fn of(focus: &Focus, findings: &[Finding], tree: &Tree) -> Self {
        let members = [(tree.root, 0)].into_iter().chain(tree.symptoms.iter().copied()).collect_vec();
        let closeness = |&(index, depth): &(usize, usize)| {
            let finding = &findings[index];
            let tie = focus.tie_of(finding);
            let is_target = focus.is_target(&finding.subject);
            // Of the target's own findings, the last effect is what the person saw.
            let depth = if is_target || !focus.target.backends.is_empty() { -(depth as isize) } else { depth as isize };
            (tie.is_none(), finding.state, tie, !is_target, depth)
        };
        let shown = members.iter().position_min_by_key(closeness).unwrap_or(0);
        // Depth first, so the way up is the nearest earlier member of each smaller depth.
        let mut chain = vec![members[shown]];
        for &member in members[..shown].iter().rev() {
            if member.1 < chain[chain.len() - 1].1 {
                chain.push(member);
            }
        }
        let chain = chain.into_iter().map(|(index, _)| index).collect_vec();
        let breaks = tree.members().filter(|index| !chain.contains(index)).collect();
        // A further cause of one of its findings stands as a root of its own.
        let tie = focus.tie_of(&findings[chain[0]]).unwrap_or(Tie::Names);
        Self { tie, severity: tree.severity, state: tree.state, chain, breaks }
    }
}

impl Answer {
    /// `analysis` has been [narrowed](super::narrow), which gave `elsewhere`.
    pub fn new<'a>(facts: &Facts<'a>, focus: &Focus<'a>, mut analysis: Analysis, elsewhere: Elsewhere) -> Self {
        let checks = checks::all(facts, focus, &analysis);
        let worst_first = checks.iter().sorted_by_key(|check| check.status != Status::Failed);
        analysis.doubt = { worst_first }.find_map(|check| check.doubt);
        analysis.conclude();

        let engines_order = analysis.findings.iter().map(|finding| finding.id.clone()).collect_vec();
        let order = trees(focus, &analysis.findings).iter().flat_map(Tree::members).collect_vec();
        analysis.findings = order.into_iter().map(|index| analysis.findings[index].clone()).collect();
        if !analysis.findings.iter().map(|finding| &finding.id).eq(&engines_order) {
            analysis.ranking = None;
        }
        let findings = &analysis.findings;
        let faults = trees(focus, findings).iter().map(|tree| Fault::of(focus, findings, tree)).collect_vec();
        let changes = changes(facts, focus, &analysis, &faults);
        let is_idle = focus.namespace.is_none() && !focus.pods.iter().any(|pod| pod.is_active());
        let wants_none = |it: &Subject| facts.workload(it).is_some_and(|it| it.spec.replicas == Some(0));
        let is_scaled_to_zero = is_idle && !focus.workloads.is_empty() && focus.workloads.iter().all(wants_none);
        let title = focus.target.title.clone();
        Self { title, analysis, faults, checks, changes, elsewhere, is_idle, is_scaled_to_zero }
    }

    /// Why a target without a problem does not run: it is scaled to zero or suspended. For the cluster as a whole that
    /// is only a note, but it is the answer for a person who asks about this target.
    pub fn stopped_by(&self) -> Option<&Fault> {
        let stops_it = |fault: &&Fault| {
            let reason = self.analysis.findings[fault.root()].reason;
            fault.tie == Tie::Own
                && fault.state == State::Active
                && matches!(reason, Some(Reason::ScaledToZero | Reason::CronBlocked))
        };
        self.faults.iter().find(stops_it).filter(|_| self.is_idle && !self.faults.iter().any(Fault::is_problem))
    }
}

/// In the engine's order, but for the target's own problems, which come first.
fn trees(focus: &Focus, findings: &[Finding]) -> Vec<Tree> {
    let mut trees = Forest::new(findings).trees;
    trees.sort_by_cached_key(|tree| (!tree.is_problem(), !tree.members().any(|it| is_own(focus, &findings[it]))));
    trees
}

fn changes(facts: &Facts, focus: &Focus, analysis: &Analysis, faults: &[Fault]) -> Vec<(Subject, String)> {
    let roots = faults.iter().map(|fault| &analysis.findings[fault.root()].subject).collect_vec();
    let bears = |subject: &Subject| focus.depends_on(subject) || roots.contains(&subject);
    let told = analysis.recent_changes.iter().map(|it| (it.when.time, it.subject.clone(), it.to_string()));
    let is_told = |edit: &edits::LastChange| {
        edit.kind == edits::ChangeKind::Rollout && analysis.recent_changes.iter().any(|it| it.subject == edit.subject)
    };
    let edits = edits::latest(facts, bears).into_iter();
    let edits = edits.filter(|edit| !is_told(edit) && facts.age(Some(edit.time)).is_some_and(|age| age <= FRESH));
    let all = told.chain(edits.map(|edit| (edit.time, edit.subject.clone(), edit.to_string())));
    all.sorted_by_key(|(time, ..)| Reverse(*time)).map(|(_, subject, text)| (subject, text)).collect()
}
