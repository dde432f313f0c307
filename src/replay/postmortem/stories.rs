//! This module chooses the root causes that a report tells of, each with its symptoms and what led up to it.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;

use super::{Impact, Shortlist};
use crate::causes::{Forest, Tree};
use crate::model::*;
use crate::replay::relations;
use crate::replay::timeline::{Entry, Filter};

pub const STORIES: usize = 12;
/// How many root causes are sorted into incidents, before the first few are chosen.
const CANDIDATES: usize = 60;
const SYMPTOMS: usize = 12;
const CITED: usize = 8;
/// How many citations each symptom keeps.
const CITED_BY_SYMPTOM: usize = 4;

pub struct Story {
    pub root: Finding,
    /// As `analyze` shows it: the worst among the root and its symptoms.
    pub severity: Severity,
    /// One of its findings is about something that the evidence shows to have failed.
    pub did_harm: bool,
    /// Depth first, each with its depth below the root, from 1.
    pub symptoms: Shortlist<(Finding, usize)>,
    /// Those of the root and of all its symptoms.
    pub subjects: HashSet<Subject>,
    /// Set if all pods of its subject were ready while it failed.
    pub stayed_ready: Option<ReadyPods>,
    /// Where no snapshot shows the change that opened it: the last known change to its subject before it began.
    pub last_change: Option<Entry>,
    /// How many pods its subject was meant to run, if that is a workload.
    pub replicas: Option<u32>,
}

/// Pods that Kubernetes took for healthy.
pub struct ReadyPods {
    /// What their readiness probe asks, such as `GET /healthz`. None if they have none.
    pub probe: Option<String>,
}

impl ReadyPods {
    fn of(root: &Finding, snapshots: &[Snapshot]) -> Option<Self> {
        let seen = root.history.last().map(|episode| episode.first_seen);
        let snapshot = snapshots.iter().rfind(|snapshot| seen.is_none() || snapshot.at == seen)?;
        let cluster = Cluster::new(snapshot, &[]);
        let mut pods = cluster.pods_of_workload(cluster.workload(&root.subject)?);
        pods.retain(|pod| pod.is_active());
        let spec = &pods.first().filter(|pod| pod.knows("spec.containers.readinessProbe"))?.spec;
        let probe = spec.containers.iter().find_map(|container| container.readiness_probe.as_deref());
        let asks = |probe: &Probe| match (&probe.http_get, &probe.exec) {
            (Some(get), _) => format!("GET {}", crate::wording::words::brief(&get.path)),
            (_, Some(_)) => "a command".into(),
            _ if probe.grpc.is_some() => "a gRPC health check".into(),
            _ => "a TCP connection".into(),
        };
        pods.iter().all(|pod| pod.is_ready()).then(|| Self { probe: probe.map(asks) })
    }
}

impl Story {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        [&self.root].into_iter().chain(self.symptoms.shown.iter().map(|(symptom, _)| symptom))
    }

    pub fn triggers(&self) -> impl Iterator<Item = &Change> {
        self.root.history.iter().filter_map(|episode| episode.opened_by.as_ref())
    }

    pub fn remedies(&self) -> impl Iterator<Item = &Change> {
        self.root.history.iter().filter_map(|episode| episode.closed_by.as_ref())
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.root.history.iter().flat_map(Episode::changes)
    }

    pub fn onset(&self) -> Option<Timestamp> {
        self.root.since.into_iter().chain(self.root.history.first().map(|episode| episode.began.time)).min()
    }

    /// The other workloads that failed because of it.
    pub fn victims(&self) -> impl Iterator<Item = &Finding> {
        let symptoms = self.symptoms.shown.iter().map(|(symptom, _)| symptom);
        symptoms.filter(|symptom| is_workload(&symptom.subject.kind) && symptom.subject != self.root.subject)
    }

    /// Whether it is about GKE or a probe log, and not about an object in the cluster.
    pub fn is_of_cloud(&self) -> bool {
        self.root.is_of_cloud()
    }

    pub(super) fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        let symptoms = self.symptoms.shown.iter_mut().flat_map(|(symptom, _)| &mut symptom.evidence);
        self.root.evidence_mut().chain(symptoms).chain(self.last_change.iter_mut().flat_map(|it| &mut it.evidence))
    }
}

/// The stories, and the findings that are only worth knowing. That a probe failed is an impact, and no cause.
pub fn of(
    snapshots: &[Snapshot],
    findings: &[Finding],
    impacts: &[Impact],
    entries: &[Entry],
    filter: &Filter,
) -> (Shortlist<Story>, Shortlist<Finding>) {
    let members = |tree: &Tree| tree.members().map(|index| &findings[index]).collect_vec();
    let severity = |tree: &Tree| members(tree).iter().map(|finding| finding.severity).max().unwrap_or(Severity::Info);
    let is_wanted = |tree: &Tree| {
        let root = &findings[tree.root];
        let (start, end) = (
            root.history.first().and_then(|episode| episode.last_clear),
            root.history.last().and_then(|episode| episode.resolved),
        );
        !tree.has_passed(findings)
            && root.effect != Effect::Outage
            && filter.overlaps(start, end)
            && members(tree).iter().any(|finding| filter.admits(&finding.subject))
    };
    let trees = Forest::new(findings).trees.into_iter().filter(is_wanted);
    let (mut problems, notes): (Vec<_>, Vec<_>) = trees.partition(|tree| severity(tree) > Severity::Info);

    let harmed: HashMap<&Subject, usize> =
        impacts.iter().enumerate().rev().map(|(rank, impact)| (&impact.subject, rank)).collect();
    let dated = impacts.iter().filter(|impact| impact.start.and_then(When::earliest).is_some());
    let seen_to_begin: HashSet<&Subject> = dated.map(|impact| &impact.subject).collect();
    problems.sort_by_cached_key(|tree| {
        let harm = members(tree).iter().filter_map(|finding| harmed.get(&finding.subject).copied()).min();
        let root = &findings[tree.root];
        let is_unexplained = root.history.iter().all(|episode| episode.opened_by.is_none());
        let began = members(tree)
            .iter()
            .map(|finding| &finding.subject)
            .unique()
            .filter(|it| seen_to_begin.contains(it))
            .count();
        let harm = harm.map(|rank| (root.state, Reverse(began), is_unexplained, rank));
        (
            root.effect == Effect::Leftover,
            root.history.iter().all(|episode| episode.opened_by.is_none() && episode.ended.is_none()),
            harm.is_none(),
            harm,
            Reverse(severity(tree)),
            findings[tree.root].subject.kind != "NodePool",
        )
    });
    let story = |tree: &Tree| {
        let mut root = findings[tree.root].clone();
        root.evidence.truncate(CITED);
        let symptom = |&(index, depth): &(usize, usize)| {
            let mut symptom = findings[index].clone();
            symptom.evidence.truncate(CITED_BY_SYMPTOM);
            (symptom, depth)
        };
        let shown = tree.symptoms.iter().take(SYMPTOMS).map(symptom).collect();
        let symptoms = Shortlist { shown, more: tree.symptoms.len().saturating_sub(SYMPTOMS) };
        let did_harm = members(tree).iter().any(|finding| harmed.contains_key(&finding.subject));
        let workload = snapshots.iter().rev().find_map(|snapshot| Cluster::new(snapshot, &[]).workload(&root.subject));
        let config = snapshots.last().map(|last| relations::config_of(last, &root.subject)).unwrap_or_default();
        let replicas = workload.and_then(|workload| workload.spec.replicas);
        Story {
            did_harm,
            subjects: members(tree).iter().map(|finding| finding.subject.clone()).collect(),
            stayed_ready: ReadyPods::of(&root, snapshots),
            last_change: last_change(&root, &config, entries).cloned(),
            root,
            severity: tree.severity,
            symptoms,
            replicas,
        }
    };
    let stories = Shortlist {
        shown: problems.iter().take(CANDIDATES).map(story).collect(),
        more: problems.len().saturating_sub(CANDIDATES),
    };
    let asides =
        notes.iter().map(|tree| &findings[tree.root]).filter(|root| root.state == State::Active || root.is_of_cloud());
    (stories, Shortlist::new(asides.sorted_by_key(|root| !root.is_of_cloud()).cloned(), STORIES))
}

/// A change does not count if a later snapshot showed all to be well.
fn last_change<'a>(root: &Finding, config: &[Subject], entries: &'a [Entry]) -> Option<&'a Entry> {
    if root.is_of_cloud() || root.history.iter().any(|episode| episode.opened_by.is_some()) {
        return None;
    }
    let began = root.since.or(root.history.first().map(|episode| episode.first_seen));
    let was_well = root.history.first().and_then(|episode| episode.last_clear);
    let is_change = |entry: &&Entry| entry.is_deliberate();
    let reaches_it = |entry: &&Entry| entry.subject == root.subject || config.contains(&entry.subject);
    let mut before = entries.iter().rev().filter(is_change).filter(reaches_it);
    before
        .find(|entry| began.is_none_or(|began| entry.when.time.as_second() <= began.as_second()))
        .filter(|entry| Some(entry.when.time) > was_well)
}
