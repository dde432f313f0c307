//! A command may ask for the log of a Deployment or of a selector. This gives each pasted log its pod and container,
//! and each unit its node.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::input::text::log::PastedLog;
use crate::model::{
    Cluster, Found, Log, LogSource, Output, Pod, Snapshot, Str, Subject, Unit, find, in_namespace, label_syntax,
};

pub fn add_to(snapshot: &mut Snapshot, pasted: Vec<PastedLog>, mut units: Vec<Unit>) {
    let cluster = Cluster::new(snapshot, &[]);
    let asked = |it: &PastedLog| (it.log.source.namespace.clone(), it.target.clone());
    // kubectl picks the same pod each time, and names it in an error or when there are several.
    let named = pasted.iter().filter(|it| it.target.is_some() && !it.log.source.pod.is_empty());
    let picked: BTreeMap<_, Str> = named.map(|it| (asked(it), it.log.source.pod.clone())).collect();
    let is_filtered: BTreeSet<_> = pasted.iter().filter(|it| it.is_filtered).map(|it| it.log.origin).collect();
    let (mut logs, mut errors): (Vec<Log>, Vec<Log>) = Default::default();
    for mut pasted in pasted {
        if pasted.log.source.pod.is_empty() {
            pasted.log.source.pod = pod_of(&cluster, &pasted, picked.get(&asked(&pasted)));
        }
        let source = &mut pasted.log.source;
        if source.container.is_empty() {
            source.container =
                find(&cluster.pods, "Pod", &source.namespace, &source.pod).map_or("", default_container).into();
        }
        if pasted.is_error { &mut errors } else { &mut logs }.push(pasted.log);
    }
    for unit in &mut units {
        node_of(&cluster, &unit.node).into_iter().for_each(|node| unit.node = node.into());
    }
    // Of a log that was asked for twice, the last is the log. One through another filter may have other lines.
    let mut latest: BTreeMap<LogSource, Log> = BTreeMap::new();
    for log in logs.into_iter().rev() {
        match latest.get(&log.source) {
            None => drop(latest.insert(log.source.clone(), log)),
            Some(later) if !is_filtered.contains(&later.origin) => {}
            Some(_) => {
                let subject = Subject::new("Pod", &log.source.namespace, &log.source.pod);
                snapshot.outputs.push(Output { program: Str::default(), subject, text: log.tail });
            }
        }
    }
    snapshot.logs.extend(latest.into_values());
    snapshot.log_errors.extend(errors);
    let mut latest: Vec<_> = units.into_iter().rev().unique_by(|unit| (unit.node.clone(), unit.name.clone())).collect();
    latest.reverse();
    snapshot.units.extend(latest);
}

/// The pod's name or, if that cannot be told, what was asked for: `deployment/cart`.
fn pod_of(cluster: &Cluster, pasted: &PastedLog, picked: Option<&Str>) -> Str {
    let namespace = &pasted.log.source.namespace;
    let Some((kind, name)) = &pasted.target else {
        // With a selector, kubectl runs the logs of all its pods together.
        let selector = label_syntax::parse(&pasted.selector).unwrap_or_default();
        let pods = cluster.pod_index().matching(namespace, &selector);
        let owner = pods.iter().map(|pod| cluster.top_owner(pod)).all_equal_value().ok();
        return match pods[..] {
            [pod] => pod.name().into(),
            _ => owner.map_or_else(|| format!("-l {}", pasted.selector), |owner| owner.kubectl_name()).into(),
        };
    };
    let subject = Subject::new(kind, namespace, name);
    let mut pods = match cluster.service(namespace, name).filter(|_| kind == "Service") {
        Some(service) => cluster.pods_of_service(service),
        None => cluster.workload(&subject).map(|workload| cluster.pods_of_workload(workload)).unwrap_or_default(),
    };
    if pods.is_empty() {
        pods = in_namespace(&cluster.pods, namespace).iter().filter(|pod| cluster.top_owner(pod) == subject).collect();
    }
    let first = pods.into_iter().min_set_by_key(|pod| rank(pod));
    let only = first.iter().exactly_one().ok().map(|pod| pod.name().into());
    picked.cloned().or(only).unwrap_or_else(|| subject.kubectl_name().into())
}

/// The order of `ByLogging` in kubectl's pkg/util/podutils. How long a pod has been ready is not printed, so ready pods tie.
fn rank(pod: &Found<Pod>) -> impl Ord + use<> {
    let is_unplaced = pod.status.phase == "Pending" && pod.statuses().next().is_none();
    let phase = ["Unknown", "Pending"].iter().position(|phase| pod.status.phase == *phase);
    let restarts = pod.statuses().map(|(_, _, status)| status.restart_count).max();
    (is_unplaced, phase, (!pod.is_ready()).then_some((Reverse(restarts), pod.metadata.creation_timestamp)))
}

pub fn default_container(pod: &Found<Pod>) -> &str {
    let only_status = pod.status.container_statuses.iter().exactly_one().ok().map(|status| status.name.as_str());
    pod.default_container().or(only_status).unwrap_or_default()
}

/// A host goes by its node's name, the first part of that, or its address. A cluster of one node needs no name.
pub fn node_of<'a>(cluster: &Cluster<'a>, host: &str) -> Option<&'a str> {
    let nodes = &cluster.snapshot.nodes;
    let short = |name: &str| name.split('.').next().map(str::to_lowercase);
    let by_address = || nodes.iter().find(|node| node.status.addresses.iter().any(|it| it.address == host));
    let by_short_name = || nodes.iter().filter(|node| short(node.name()) == short(host)).exactly_one().ok();
    let only =
        || nodes.iter().exactly_one().ok().filter(|_| host.is_empty() && cluster.coverage.is_complete("Node", ""));
    cluster.node(host).or_else(by_address).or_else(by_short_name).or_else(only).map(|node| node.name())
}
