//! Gathers the records and troubles that every rule of this family reads.

use crate::facts::gke::sources;
use crate::facts::managed::{CloudTrouble, ManagedRecords};
use crate::model::cloud::managed::{Provider, ResourceKind, Target};
use crate::model::cloud::{CloudPath, clusters_of};
use crate::model::{Cluster, Finding, Found, Node};

pub struct CloudScene<'s, 'a> {
    pub cluster: &'s Cluster<'a>,
    pub records: ManagedRecords<'a>,
    pub troubles: Vec<CloudTrouble<'a>>,
    /// Every cluster that the records tell of.
    clusters: Vec<CloudPath>,
}

impl<'s, 'a> CloudScene<'s, 'a> {
    pub fn new(cluster: &'s Cluster<'a>) -> Self {
        let records = ManagedRecords::of(cluster);
        let troubles = records.troubles(cluster);
        let targets = records.resources.iter().map(|it| &it.target).chain(troubles.iter().map(|it| it.target));
        let clusters = clusters_of(targets.map(|it| &it.path));
        Self { cluster, records, troubles, clusters }
    }

    /// Pools of several clusters often have one name, so each finding then says which cluster's it is.
    pub fn place(&self, finding: Finding, target: &Target) -> Finding {
        let cluster = Some(&target.path.cluster).filter(|name| !name.is_empty());
        let finding = finding.value("cloud", target.provider.as_str()).value("cluster", cluster);
        if self.clusters.len() < 2 || cluster.is_none() {
            return finding;
        }
        let name = target.path.name_among(&self.clusters);
        Finding { summary: format!("In cluster {name}, {}", finding.summary), ..finding.keyed(&name) }
    }

    /// The nodes that an operation on a target can touch.
    pub fn nodes_of(&self, target: &Target) -> Vec<&'a Found<Node>> {
        match target.kind {
            _ if self.clusters.len() > 1 => Vec::new(),
            ResourceKind::Pool if !target.name().is_empty() => sources::nodes_of(self.cluster.snapshot, target.name()),
            ResourceKind::Pool => self.cluster.snapshot.nodes.iter().collect(),
            // Upgrading an AKS cluster upgrades its pools too.
            ResourceKind::Cluster if target.provider == Provider::Aks => self.cluster.snapshot.nodes.iter().collect(),
            _ => Vec::new(),
        }
    }
}
