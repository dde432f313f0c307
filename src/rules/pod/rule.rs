//! Defines a pod rule, and the questions that several of them ask.

use super::affected::Affected;
use crate::facts::Facts;
use crate::facts::startup::is_of_unknown_age;
use crate::model::{Cluster, Event, Finding, Found, Pod};

/// After this many seconds, a fault that waiting does not cure is no longer a race between objects applied together.
pub const SETTLED: i64 = 25;

pub struct PodRule {
    pub applies: for<'a> fn(&Facts<'a>, &'a Found<Pod>) -> bool,
    pub explain: fn(&Affected) -> Option<Finding>,
}

pub fn is_on_down_node(cluster: &Cluster, pod: &Pod) -> bool {
    cluster.node(&pod.spec.node_name).is_some_and(|node| node.is_down())
}

/// Whether a pod is at least this old. One whose age a paste does not show counts as old enough.
pub fn is_older_than(cluster: &Cluster, pod: &Found<Pod>, seconds: i64) -> bool {
    cluster.age(pod.metadata.creation_timestamp).is_some_and(|age| age >= seconds) || is_of_unknown_age(cluster, pod)
}

pub fn last_warning<'a>(
    cluster: &Cluster<'a>,
    pod: &Found<Pod>,
    is_wanted: impl Fn(&Event) -> bool,
) -> Option<&'a Found<Event>> {
    cluster.events_of(pod).into_iter().rfind(|event| event.is_warning() && is_wanted(event))
}
