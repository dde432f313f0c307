//! This module adds entries for when each finding above `info` appeared, and when it was over.

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::{Analysis, own_words};

/// New pods take a while to be ready, so this many snapshots after an end are searched for one.
const STARTING: usize = 10;

pub fn map(snapshots: &[Snapshot], analysis: &Analysis, sink: &mut Sink) {
    // Only a few snapshots end a finding, and their indexes are built on first use.
    let clusters: Vec<_> = snapshots.iter().map(|snapshot| Cluster::new(snapshot, &[])).collect();
    for finding in analysis.findings.iter().filter(|finding| finding.severity > Severity::Info) {
        let entry = |level, when| Entry::new(Source::Finding, level, when, finding.subject.clone());
        let appeared = |entry: Entry| {
            let entry = entry.say(format!("{} [{}]", own_words(finding), finding.code)).headline(finding.code);
            entry.cite_all(finding.evidence.iter().take(3).cloned())
        };
        // The cloud's findings retell operations and probes, which have entries of their own.
        let is_retold = finding.is_of_cloud();
        if let Some(since) = finding.since.filter(|_| finding.history.is_empty() && !is_retold) {
            sink.add(entry(finding.severity.into(), When::bounded(None, since)), appeared);
        }
        let is_news =
            |episode: &&Episode| !is_retold || episode.last_clear.is_some() && finding.effect != Effect::Outage;
        for episode in finding.history.iter().filter(is_news) {
            sink.add(entry(finding.severity.into(), episode.began), appeared);
            let Some(ended) = episode.ended else { continue };
            sink.add(entry(Level::Recovery, ended), |entry| {
                let after = &clusters[clusters.partition_point(|cluster| cluster.at < Some(ended.time))..];
                let state = after.iter().take(STARTING).find_map(|cluster| sign_of_health(cluster, &finding.subject));
                // A change's last citation shows the write, and its first the faulty value.
                let fix = episode.closed_by.iter().filter_map(|change| change.evidence.last().cloned());
                let over = format!("{} is over", finding.code);
                entry.say(&over).headline(over).cite_all(state).cite_all(fix)
            });
        }
    }
}

/// The Ready condition of a node, or of a pod that does an object's work.
fn sign_of_health(cluster: &Cluster, subject: &Subject) -> Option<Evidence> {
    let (namespace, name) = (subject.namespace(), &subject.name);
    let pods = match subject.kind.as_str() {
        "Node" => return readiness(cluster.node(name)?),
        "Pod" => return readiness(find(&cluster.pods, "Pod", namespace, name)?),
        "Service" => cluster.pods_of_service(cluster.service(namespace, name)?),
        _ => cluster.pods_of_workload(cluster.workload(subject)?),
    };
    pods.into_iter().filter(|pod| pod.is_ready()).max_by_key(|pod| pod.readiness_changed()).and_then(readiness)
}

fn readiness<T: Resource>(object: &Found<T>) -> Option<Evidence> {
    let (index, _) = condition(object.conditions(), "Ready").filter(|(_, ready)| ready.is_true())?;
    Some(object.cite(format!("status.conditions[{index}].status")))
}
