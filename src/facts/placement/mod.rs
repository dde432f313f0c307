//! Works out why pods have no node. The scheduler only counts the nodes that fail each filter, so the filters are run
//! again on the Nodes to learn which nodes came closest.

mod filters;
mod neighbours;
mod obstacle;
mod report;
mod survey;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use itertools::Itertools;

use self::filters::Scheduler;
pub use self::filters::host_ports;
pub use self::neighbours::spread_counts;
pub use self::obstacle::{Obstacle, is_condition_taint, is_control_plane};
pub use self::report::{FailedScheduling, SchedulerFilter, is_gated, report};
pub use self::survey::{NodeGroup, NodeSurvey};
use super::volumes::Storage;
use crate::model::{Cluster, Found, Pod};

/// The most pairs of a pod and a node that are tried, the commonest pods first. The rest get the scheduler's message.
const MOST_TRIALS: usize = 500_000;

/// The surveys of all pods that the scheduler has refused.
#[derive(Default)]
pub struct Placements<'a> {
    surveys: Vec<NodeSurvey<'a>>,
    by_pod: HashMap<(&'a str, &'a str), usize>,
    /// The names of the nodes whose cordons keep pods from running.
    pub blocking_cordons: BTreeSet<&'a str>,
    pub held_by_cordons: Vec<&'a Found<Pod>>,
}

impl<'a> Placements<'a> {
    pub(super) fn new(cluster: &Cluster<'a>, storage: &Storage<'a>) -> Self {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for pod in &cluster.snapshot.pods {
            if let Some(report) = report(cluster, pod).filter(|report| !report.blames_claim()) {
                let is_repelled = report.filters().contains(&SchedulerFilter::OthersAntiAffinity);
                alike.entry((filters::shape(pod, is_repelled), is_repelled)).or_default().push(pod);
            }
        }
        let mut placements = Self::default();
        if alike.is_empty() || cluster.nodes.is_empty() {
            return placements;
        }
        let scheduler = Scheduler::new(cluster, storage);
        let commonest = alike.into_iter().sorted_by_key(|(_, pods)| Reverse(pods.len()));
        for ((_, is_repelled), pods) in commonest.take(MOST_TRIALS / cluster.nodes.len()) {
            let (survey, index) = (scheduler.survey(pods[0], is_repelled), placements.surveys.len());
            placements.by_pod.extend(pods.iter().map(|pod| ((pod.namespace(), pod.name()), index)));
            if !survey.cordoned().is_empty() {
                placements.blocking_cordons.extend(survey.cordoned().iter().map(|node| node.name()));
                placements.held_by_cordons.extend(pods);
            }
            placements.surveys.push(survey);
        }
        placements
    }

    pub fn survey(&self, pod: &'a Found<Pod>) -> Option<&NodeSurvey<'a>> {
        self.by_pod.get(&(pod.namespace(), pod.name())).map(|&index| &self.surveys[index])
    }
}
