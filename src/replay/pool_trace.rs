//! For `trace`, this module gathers one node pool's upgrades, what happened to it in order, and its findings.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Analysis;
use super::filter::with_causes;
use super::timeline::{Entry, Filter, Source, Timeline};
use crate::changes::Wholes;
use crate::facts::gke::sources;
use crate::facts::gke::{self, Upgrade};
use crate::facts::managed::ManagedRecords;
use crate::model::cloud::managed::ResourceKind;
use crate::model::cloud::pool_of;
use crate::model::{Cluster, Evidence, Finding, Snapshot, Subject};

#[derive(Serialize, JsonSchema)]
pub struct PoolTrace {
    pub subject: Subject,
    /// Those of GKE, oldest first. The operations of EKS and AKS are among the entries.
    pub upgrades: Vec<Upgrade>,
    /// The pool's part of the timeline.
    pub entries: Vec<Entry>,
    /// The pool's findings, and their causes.
    pub findings: Vec<Finding>,
}

/// Every pool that a description, an operation or a node names.
pub fn names(cluster: &Cluster) -> Vec<String> {
    let described = sources::pools(cluster).iter().map(|pool| pool.place.pool.to_string());
    let upgraded = gke::upgrades(cluster).into_iter().map(|upgrade| upgrade.place.pool.to_string());
    let refused = gke::refused_calls(cluster).into_iter().map(|refusal| refusal.place.pool.to_string());
    let labelled = cluster.nodes.iter().filter_map(|node| pool_of(node)).map(String::from);
    let records = ManagedRecords::of(cluster);
    let targets = records.resources.iter().map(|it| &it.target).chain(records.operations.iter().map(|it| &it.target));
    let managed = targets.filter(|it| it.kind == ResourceKind::Pool).map(|it| it.name().to_string());
    described
        .chain(upgraded)
        .chain(refused)
        .chain(labelled)
        .chain(managed)
        .filter(|name| !name.is_empty())
        .sorted()
        .dedup()
        .collect()
}

/// None when the evidence names no such pool.
pub fn trace(
    wholes: &Wholes,
    cluster: &Cluster,
    snapshots: &[Snapshot],
    analysis: &Analysis,
    name: &str,
) -> Option<PoolTrace> {
    names(cluster).iter().find(|known| *known == name)?;
    let subject = Subject::new("NodePool", "", name);
    let filter = Filter { objects: vec![(&subject).into()], ..Filter::default() };
    let mut entries = Timeline::new(wholes, snapshots, analysis, &[], &filter).entries;
    entries.retain(|entry| entry.source != Source::Finding);
    Some(PoolTrace {
        upgrades: gke::upgrades(cluster).into_iter().filter(|upgrade| upgrade.place.pool == name).collect(),
        entries,
        findings: with_causes(&analysis.findings, |finding| finding.subject == subject).into_iter().cloned().collect(),
        subject,
    })
}

impl PoolTrace {
    pub fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        (self.upgrades.iter_mut().flat_map(Upgrade::evidence_mut))
            .chain(self.entries.iter_mut().flat_map(|entry| &mut entry.evidence))
            .chain(self.findings.iter_mut().flat_map(Finding::evidence_mut))
    }
}
