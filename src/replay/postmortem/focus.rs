//! This module finds the objects and the stretch of time that an incident touched. A report shows only those.

use foldhash::HashSet;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::{Impact, Incident, Story};
use crate::facts::gke::Upgrade;
use crate::model::*;
use crate::replay::timeline::{Entry, Filter, Source};

const HOUR: SignedDuration = SignedDuration::from_hours(1);
/// How many objects of each kind are followed to their neighbours.
const FOLLOWED: usize = 40;

#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub from: Timestamp,
    pub to: Timestamp,
}

impl Window {
    pub fn overlaps(self, from: Timestamp, to: Timestamp) -> bool {
        from <= self.to && self.from <= to
    }
}

/// Each list starts with what findings name, and goes on to their neighbours.
pub struct Focus {
    pub nodes: Vec<Subject>,
    pub workloads: Vec<Subject>,
    pub services: Vec<Subject>,
    all: HashSet<Subject>,
}

impl Focus {
    pub fn new(
        snapshots: &[Snapshot],
        stories: &[Story],
        incidents: &[Incident],
        impacts: &[Impact],
        upgrades: &[Upgrade],
        filter: &Filter,
    ) -> Self {
        let findings = || stories.iter().flat_map(Story::findings);
        let changes = stories.iter().flat_map(|story| story.changes());
        let moments = incidents.iter().flat_map(|incident| &incident.moments);
        let upgraded = upgrades.iter().flat_map(|upgrade| upgrade.blue.iter().interleave(&upgrade.green));
        let named = (findings().map(|finding| finding.subject.clone()))
            .chain(impacts.iter().map(|impact| impact.subject.clone()))
            .chain(moments.map(|moment| moment.entry.top().clone()))
            .chain(changes.map(|change| change.subject.clone()))
            .chain(findings().flat_map(|finding| finding.affects.iter().take(FOLLOWED).cloned()))
            .chain(upgraded.map(|name| Subject::new("Node", "", name)))
            .unique()
            .collect_vec();
        let of_kind =
            |is_kind: fn(&str) -> bool| named.iter().filter(|subject| is_kind(&subject.kind)).cloned().collect_vec();
        let mut focus = Self {
            nodes: of_kind(|kind| kind == "Node"),
            workloads: of_kind(|kind| kind == "Pod" || kinds::WORKLOADS.contains(&kind)),
            services: of_kind(|kind| kind == "Service"),
            all: named.iter().cloned().collect(),
        };
        focus.add_neighbours(snapshots, filter);
        focus
    }

    /// The workloads on touched nodes and behind touched Services, then the Services of all those workloads.
    fn add_neighbours(&mut self, snapshots: &[Snapshot], filter: &Filter) {
        let nodes: HashSet<&str> = self.nodes.iter().map(|node| node.name.as_str()).collect();
        let mut neighbours = Vec::new();
        for snapshot in snapshots {
            let cluster = Cluster::new(snapshot, &[]);
            let services = self
                .services
                .iter()
                .take(FOLLOWED)
                .filter_map(|service| cluster.service(service.namespace(), &service.name));
            let behind = services.filter(|service| service.selects_pods()).flat_map(|service| {
                in_namespace(&snapshot.pods, service.namespace())
                    .iter()
                    .filter(|pod| service.spec.selector.within(pod.labels()))
            });
            let on_nodes =
                snapshot.pods.iter().filter(|pod| nodes.contains(pod.spec.node_name.as_str()) && !pod.is_finished());
            let movable = on_nodes.filter(|pod| {
                pod.metadata.owner().is_none_or(|owner| !matches!(&*owner.kind, "DaemonSet" | "Node" | "Job"))
            });
            let owners = behind.chain(movable).map(|pod| cluster.top_owner(pod));
            neighbours.extend(owners.filter(|owner| filter.admits(owner) && self.all.insert(owner.clone())));
        }
        neighbours.sort_by_key(|workload| {
            workload.namespace().starts_with("kube-") || workload.namespace().starts_with("gke-")
        });
        self.workloads.extend(neighbours);

        let Some(snapshot) = snapshots.iter().rfind(|snapshot| !snapshot.services.is_empty()) else { return };
        let cluster = Cluster::new(snapshot, &[]);
        for workload in self.workloads.iter().take(FOLLOWED).filter_map(|workload| cluster.workload(workload)) {
            let services = in_namespace(&snapshot.services, workload.namespace()).iter();
            let selecting = services
                .filter(|service| service.selects_pods() && service.spec.selector.within(workload.pod_labels()));
            self.services.extend(selecting.map(Found::subject).filter(|service| self.all.insert(service.clone())));
        }
    }

    pub fn contains(&self, subject: &Subject) -> bool {
        self.all.contains(subject)
    }
}

pub fn upgrades(mut all: Vec<Upgrade>, captures: &[Timestamp], filter: &Filter) -> Vec<Upgrade> {
    all.retain(|upgrade| filter.overlaps(upgrade.start(), upgrade.end()));
    let since = filter.since.or(captures.first().copied());
    let is_current =
        |upgrade: &Upgrade| upgrade.is_running() || upgrade.end() >= since || upgrade.is_latest && upgrade.is_stopped();
    // An upgrade that ended well, days ago, is not what the report is about.
    let is_recent =
        |upgrade: &Upgrade| upgrade.end().zip(since).is_none_or(|(end, since)| since.duration_since(end) < HOUR * 24);
    let last = all.len().saturating_sub(1);
    let has_current = all.iter().any(is_current);
    let kept = all
        .into_iter()
        .enumerate()
        .filter(|(index, upgrade)| is_current(upgrade) || !has_current && *index == last && is_recent(upgrade));
    kept.map(|(_, upgrade)| upgrade).rev().take(6).collect()
}

/// From the start of the leading story to the last capture. Other stories widen it only if they began shortly before.
pub fn window(
    captured: Option<(Timestamp, Timestamp)>,
    stories: &[Story],
    incidents: &[Incident],
    upgrades: &[Upgrade],
    entries: &[Entry],
    filter: &Filter,
) -> Option<Window> {
    let (first, last) = captured?;
    let starts_of = |story: &Story| {
        let changes = story
            .triggers()
            .map(|change| change.when.time)
            .chain(story.last_change.iter().map(|entry| entry.when.time));
        // A change of long ago may be the last one, and still have nothing to do with it.
        let near = changes.filter(|time| story.onset().unwrap_or(first).duration_since(*time) < HOUR);
        let lead_ins = story.root.plots.iter().filter_map(|plot| plot.lead_in());
        near.chain(lead_ins).chain(story.onset().filter(|_| !story.is_of_cloud())).collect_vec()
    };
    let moments = incidents.iter().filter(|incident| incident.is_told).flat_map(|incident| {
        let began = incident.span.began.map(|began| began.time);
        let times = incident.moments.iter().map(|moment| moment.entry.when.time);
        times.filter(move |time| began.is_none_or(|began| began.duration_since(*time) < HOUR))
    });
    let leading =
        (stories.iter().take(1).flat_map(starts_of)).chain(moments).chain(upgrades.iter().filter_map(Upgrade::start));
    let start = leading.fold(first, Timestamp::min);
    let reach = last.duration_since(start).max(HOUR);
    let told = entries.iter().filter(|entry| matches!(entry.source, Source::Note | Source::Probe) || start == last);
    let others = (stories.iter().flat_map(starts_of))
        .chain(incidents.iter().filter_map(|incident| Some(incident.span.began?.time)))
        .chain(told.map(|entry| entry.when.time));
    let near = others.filter(|time| start.duration_since(*time) <= reach && time.duration_since(last) <= reach);
    let (from, to) = near.fold((start, last), |(from, to), time| (time.min(from), time.max(to)));
    let margin = (to.duration_since(from) / 30).max(SignedDuration::from_secs(2));
    let (from, to) = (from.checked_sub(margin).unwrap_or(from), to.checked_add(margin).unwrap_or(to));
    let asked = Window { from: filter.since.unwrap_or(from), to: filter.until.unwrap_or(to) };
    Some(if asked.from < asked.to { asked } else { Window { from, to } })
}
