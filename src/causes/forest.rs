//! Arranges findings into trees, each a root cause with its symptoms, so that a view shows every finding exactly once.
//! Findings can cause each other in a circle, and such a circle is cut here.

use foldhash::HashMap;
use itertools::Itertools;

use super::rank::Rank;
use crate::model::{Detail, Effect, Finding, Severity, State};

/// Orders findings as views show them: each root, the most harmful first, followed by its symptoms.
pub fn rank(findings: &mut Vec<Finding>) {
    // What nothing else tells apart stays in the order of the input.
    findings.sort_by_cached_key(|finding| (finding.evidence.first().map(|cited| cited.origin), finding.id.clone()));
    let order: Vec<usize> = Forest::new(findings).trees.iter().flat_map(|tree| tree.members()).collect();
    let mut unranked: Vec<_> = findings.drain(..).map(Some).collect();
    findings.extend(order.into_iter().filter_map(|index| unranked[index].take()));
}

pub(super) fn name_cycles(findings: &mut [Finding]) {
    for cycle in Forest::new(findings).cycles {
        let path = cycle.iter().chain(cycle.first()).map(|&index| &findings[index].subject).join(" <- ");
        let text = format!("these keep each other down, so none recovers until one link is broken by hand: {path}");
        findings[cycle[0]].details.push(Detail { label: "cycle", text });
    }
}

/// A root cause and its symptoms, as indexes into the findings.
pub struct Tree {
    pub root: usize,
    /// Depth first, each with its depth below the root, from 1.
    pub symptoms: Vec<(usize, usize)>,
    /// The worst among its active members, or among all if none is active.
    pub severity: Severity,
    pub state: State,
    pub rank: Rank,
}

impl Tree {
    pub fn members(&self) -> impl Iterator<Item = usize> {
        [self.root].into_iter().chain(self.symptoms.iter().map(|&(index, _)| index))
    }

    /// Active, with a member above info.
    pub fn is_problem(&self) -> bool {
        self.state == State::Active && self.severity > Severity::Info
    }

    /// Whether it is a state of an upgrade that is over, and that did no more than cordon nodes.
    pub fn has_passed(&self, findings: &[Finding]) -> bool {
        self.state == State::Resolved
            && findings[self.root].effect == Effect::UpgradeStage
            && self.symptoms.iter().all(|&(index, _)| findings[index].effect == Effect::NodeCordoned)
    }
}

/// Every finding exactly once: under the best of its causes, or as a root.
pub struct Forest {
    /// The most harmful first.
    pub trees: Vec<Tree>,
    /// Each starts with the member that stands as its root.
    cycles: Vec<Vec<usize>>,
}

impl Forest {
    pub fn new(findings: &[Finding]) -> Self {
        let index_of: HashMap<&str, usize> =
            findings.iter().enumerate().map(|(index, finding)| (finding.id.as_str(), index)).collect();
        // Something that still fails is not folded away under something that is over.
        let causes_of = |finding: &Finding| {
            let causes = finding.caused_by.iter().filter_map(|id| index_of.get(id.as_str()).copied());
            causes.filter(|&cause| findings[cause].state <= finding.state).collect_vec()
        };
        let causes = findings.iter().map(causes_of).collect_vec();
        let mut parents = causes.iter().map(|causes| causes.first().copied()).collect_vec();
        let cycles = break_cycles(findings, &causes, &mut parents);
        let mut children = vec![Vec::new(); findings.len()];
        for (index, parent) in parents.iter().enumerate() {
            parent.iter().for_each(|&parent| children[parent].push(index));
        }
        let mut trees: Vec<_> = (0..findings.len())
            .filter(|&index| parents[index].is_none())
            .map(|root| tree(findings, &children, root))
            .collect();
        trees.sort_by(|a, b| a.rank.cmp(&b.rank));
        Self { trees, cycles }
    }
}

fn tree(findings: &[Finding], children: &[Vec<usize>], root: usize) -> Tree {
    let (mut members, mut stack) = (Vec::new(), vec![(root, 0)]);
    while let Some((index, depth)) = stack.pop() {
        members.push((index, depth));
        stack.extend(children[index].iter().rev().map(|&child| (child, depth + 1)));
    }
    let state = findings[root].state;
    let severities = members
        .iter()
        .map(|&(index, _)| &findings[index])
        .filter(|finding| finding.state == state)
        .map(|finding| finding.severity);
    let severity = severities.max().unwrap_or(Severity::Info);
    let rank = Rank::of(&findings[root], severity, members.iter().map(|&(index, _)| &findings[index]));
    Tree { root, severity, state, rank, symptoms: members.split_off(1) }
}

/// Hangs each cycle under a cause outside it. Where it has none, its deepest and earliest member becomes a root.
fn break_cycles(findings: &[Finding], causes: &[Vec<usize>], parents: &mut [Option<usize>]) -> Vec<Vec<usize>> {
    let mut cycles = cycles(parents);
    for cycle in &mut cycles {
        let root = cycle.iter().map(|&index| &findings[index]).position_min_by_key(|it| (it.effect, it.since, &it.id));
        cycle.rotate_left(root.unwrap_or(0));
        parents[cycle[0]] = None;
    }
    cycles.retain(|cycle| {
        let top = |index| std::iter::successors(Some(index), |&index| parents[index]).last();
        let outside = |&member: &usize| Some((member, *causes[member].iter().find(|&&it| top(it) != Some(cycle[0]))?));
        let Some((member, cause)) = cycle.iter().find_map(outside) else { return true };
        parents[cycle[0]] = causes[cycle[0]].first().copied();
        parents[member] = Some(cause);
        false
    });
    cycles
}

fn cycles(parents: &[Option<usize>]) -> Vec<Vec<usize>> {
    let (mut cycles, mut is_reached) = (Vec::new(), vec![false; parents.len()]);
    for start in 0..parents.len() {
        let (mut path, mut at) = (Vec::new(), Some(start));
        while let Some(index) = at.filter(|&index| !is_reached[index]) {
            is_reached[index] = true;
            path.push(index);
            at = parents[index];
        }
        cycles.extend(path.iter().position(|&index| Some(index) == at).map(|entry| path.split_off(entry)));
    }
    cycles
}
