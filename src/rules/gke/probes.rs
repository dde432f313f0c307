//! Finds the outage in a probe log that fits a workload whose nodes were replaced.

use foldhash::HashSet;
use itertools::Itertools;

use crate::facts::gke::{Upgrade, sources};
use crate::model::cloud::{Outage, ProbeLog};
use crate::model::{Cluster, Found, Service, Subject, Workload};

/// How far a new pod's creation can lie from the failed samples, in seconds.
const NEAR: i64 = 120;

/// What is worked out once for all workloads.
pub struct Probes<'a> {
    logs: Vec<AimedLog<'a>>,
    snapshots: Vec<Cluster<'a>>,
    has_one_load_balancer: bool,
}

struct AimedLog<'a> {
    log: &'a ProbeLog,
    outages: Vec<Outage<'a>>,
    /// The Services whose address its URL has.
    targets: HashSet<Subject>,
}

impl<'a> Probes<'a> {
    pub fn new(cluster: &Cluster<'a>) -> Self {
        let aimed = |log: &'a ProbeLog| {
            let hosts = log.target.iter().flat_map(|url| url.split(['/', ':', '@'])).collect_vec();
            let is_target = |service: &&Found<Service>| {
                service.status.load_balancer.ingress.iter().any(|ingress| hosts.contains(&ingress.address()))
            };
            AimedLog {
                log,
                outages: log.outages(),
                targets: cluster.services.iter().filter(is_target).map(Found::subject).collect(),
            }
        };
        Self {
            logs: sources::probes(cluster).into_iter().map(aimed).collect(),
            snapshots: cluster.snapshots().map(|snapshot| Cluster::new(snapshot, &[])).collect(),
            has_one_load_balancer: cluster.services.iter().filter(|service| service.is_load_balancer()).count() == 1,
        }
    }

    /// The first outage that fits: the probe aims at no other Service, and one of the workload's pods started around then.
    pub fn outage_of(
        &self,
        workload: &Workload,
        services: &[&Found<Service>],
        upgrade: &Upgrade,
    ) -> Option<(&'a ProbeLog, &Outage<'a>)> {
        if services.is_empty() || self.logs.iter().all(|log| log.outages.is_empty()) {
            return None;
        }
        let pods = self.snapshots.iter().flat_map(|snapshot| snapshot.pods_of_workload(workload));
        let starts = pods.filter_map(|pod| Some(pod.metadata.creation_timestamp?.as_second())).collect_vec();
        let is_only_way_in = self.has_one_load_balancer && services.iter().any(|service| service.is_load_balancer());
        self.logs.iter().find_map(|AimedLog { log, outages, targets }| {
            let is_target = services.iter().any(|service| targets.contains(&service.subject()));
            let fits = |outage: &&Outage| match outage.span() {
                _ if !is_target && !targets.is_empty() => false,
                None => is_target || is_only_way_in,
                Some((first, last)) => {
                    let near = first.as_second() - NEAR..=last.as_second() + NEAR;
                    upgrade.stage_at(first).is_some() && (is_target || starts.iter().any(|start| near.contains(start)))
                }
            };
            Some((*log, outages.iter().find(fits)?))
        })
    }
}
