//! Causal links between findings, and the trees that views fold them into.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use crate::model::{Detail, Finding, Severity, State, Subject};
use crate::rules::gke;

/// Turns the relations that rules stated into `caused_by`, and names any cycle.
pub fn link(findings: &mut [Finding]) {
    let mut by_subject: HashMap<&Subject, Vec<usize>> = HashMap::default();
    for (index, finding) in findings.iter().enumerate() {
        by_subject.entry(&finding.subject).or_default().push(index);
    }
    let mut edges = Vec::new();
    for (own, finding) in findings.iter().enumerate() {
        for link in &finding.links {
            let counts = |other: &&usize| {
                **other != own && link.codes.iter().any(|prefix| findings[**other].code.starts_with(prefix))
            };
            let others = by_subject.get(&link.other).into_iter().flatten().filter(counts);
            edges.extend(others.map(|&other| if link.other_is_cause { (own, other) } else { (other, own) }));
        }
    }
    for (effect, cause) in edges.into_iter().unique() {
        let id = findings[cause].id.clone();
        findings[effect].caused_by.push(id);
    }
    findings.iter_mut().for_each(|finding| finding.links.clear());
    for cycle in Forest::new(findings).cycles {
        let path = cycle.iter().chain(cycle.first()).map(|&index| &findings[index].subject).join(" <- ");
        let text = format!("these keep each other down, so none recovers until one link is broken by hand: {path}");
        findings[cycle[0]].details.push(Detail { label: "cycle", text });
    }
}

/// Orders findings as views show them: each root, the most harmful first, followed by its symptoms.
pub fn rank(findings: &mut Vec<Finding>) {
    findings.sort_by(|a, b| (&a.subject, &a.id).cmp(&(&b.subject, &b.id)));
    let order: Vec<usize> = Forest::new(findings).trees.iter().flat_map(|tree| tree.members()).collect();
    let mut unranked: Vec<_> = findings.drain(..).map(Some).collect();
    findings.extend(order.into_iter().filter_map(|index| unranked[index].take()));
}

/// A root cause and its symptoms, as indexes into the findings.
pub struct Tree {
    pub root: usize,
    /// Depth first, each with its depth below the root, from 1.
    pub symptoms: Vec<(usize, usize)>,
    /// The worst among its active members, or among all if none is active.
    pub severity: Severity,
    pub state: State,
}

impl Tree {
    pub fn members(&self) -> impl Iterator<Item = usize> {
        [self.root].into_iter().chain(self.symptoms.iter().map(|&(index, _)| index))
    }

    /// Whether it is a state of an upgrade that is over, and that did no more than cordon nodes.
    pub fn has_passed(&self, findings: &[Finding]) -> bool {
        self.state == State::Resolved
            && gke::is_passing(findings[self.root].code)
            && self.symptoms.iter().all(|&(index, _)| findings[index].code == "node.cordoned")
    }
}

/// Every finding exactly once: under the first of its causes, or as a root.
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
        let first_cause = |finding: &Finding| {
            finding
                .caused_by
                .iter()
                .filter_map(|id| index_of.get(id.as_str()).copied())
                .find(|&cause| findings[cause].state <= finding.state)
        };
        let mut parents: Vec<_> = findings.iter().map(first_cause).collect();
        let cycles = break_cycles(findings, &mut parents);
        let mut children = vec![Vec::new(); findings.len()];
        for (index, parent) in parents.iter().enumerate() {
            parent.iter().for_each(|&parent| children[parent].push(index));
        }
        let mut trees: Vec<_> = (0..findings.len())
            .filter(|&index| parents[index].is_none())
            .map(|root| tree(findings, &children, root))
            .collect();
        trees.sort_by_cached_key(|tree| {
            let broken: usize = tree
                .members()
                .map(|index| &findings[index])
                .map(|finding| usize::from(finding.is_loud()) + finding.affects.len())
                .sum();
            (tree.state, Reverse(tree.severity), Reverse(broken))
        });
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
    Tree { root, severity: severities.max().unwrap_or(Severity::Info), state, symptoms: members.split_off(1) }
}

/// Makes a root of one member of each cycle, preferring a workload's finding to a Service's.
fn break_cycles(findings: &[Finding], parents: &mut [Option<usize>]) -> Vec<Vec<usize>> {
    let (mut cycles, mut reached_from) = (Vec::new(), vec![None; parents.len()]);
    for start in 0..parents.len() {
        let (mut path, mut at) = (Vec::new(), Some(start));
        while let Some(index) = at.filter(|&index| reached_from[index].is_none()) {
            reached_from[index] = Some(start);
            path.push(index);
            at = parents[index];
        }
        if let Some(entry) = path.iter().position(|&index| Some(index) == at) {
            let mut cycle = path.split_off(entry);
            let root = cycle
                .iter()
                .position_min_by_key(|index| (findings[*index].subject.kind == "Service", &findings[*index].id));
            cycle.rotate_left(root.unwrap_or(0));
            parents[cycle[0]] = None;
            cycles.push(cycle);
        }
    }
    cycles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    const DEAD: &str = "status: {conditions: [{type: Ready, status: Unknown, reason: NodeStatusUnknown}]}";

    fn served(dump: Dump, name: &str) -> Dump {
        let dump = dump.with("Pod", POD, "status: {podIP: 10.0.0.7}");
        dump.with("Service", &format!("shop/{name}"), "spec: {selector: {app: web}, ports: [{port: 80}]}")
    }

    /// Each root's code, and how many symptoms it has.
    fn roots(dump: &Dump) -> Vec<(&'static str, usize)> {
        let findings = dump.analyze().findings;
        Forest::new(&findings).trees.iter().map(|tree| (findings[tree.root].code, tree.symptoms.len())).collect()
    }

    #[test]
    fn a_dead_node_with_30_services_is_one_root() {
        let dump = with_node(web(&running("09:00:00")), "a", DEAD);
        let dump = (0..30).fold(dump, |dump, number| served(dump, &format!("web-{number}")));
        assert_eq!(roots(&dump), [("node.not-ready", 30)]);
    }

    #[test]
    fn faults_at_one_time_with_no_relation_stay_apart_and_the_more_harmful_leads() {
        let dump = with_node(with_node(served(web(&crashing("OOMKilled", 137)), "web"), "a", "{}"), "b", DEAD);
        assert_eq!(roots(&dump), [("pod.oom-killed", 1), ("node.not-ready", 0)]);
    }

    #[test]
    fn a_cycle_is_named_and_keeps_every_member() {
        let mut findings = served(web(&crashing("Error", 1)), "web").analyze().findings;
        let symptom = findings[1].id.clone();
        findings[0].caused_by.push(symptom);
        link(&mut findings);
        rank(&mut findings);
        assert_eq!(
            findings.iter().map(|finding| finding.code).collect_vec(),
            ["pod.crash-loop", "service.pods-not-ready"]
        );
        assert_says(&findings[0], "Deployment shop/web <- Service shop/web <- Deployment shop/web");
    }
}
