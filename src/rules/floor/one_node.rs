//! Trouble begins on the pods of one node at the same moment, while their peers elsewhere are well.

use std::collections::BTreeMap;

use foldhash::HashSet;
use itertools::Itertools;

use super::remainder::Remainder;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Origin, Pod, Severity, Subject, clock};
use crate::observe::{Course, Observation};
use crate::rules::pod::commands::pods_on_node;
use crate::wording::shell::kubectl;
use crate::wording::words::{brief, count, some};

pub const CODE: Code = Code {
    id: "node.trouble-at-once",
    effect: Effect::NodePressure,
    title: "Trouble began on one node's pods at the same moment",
    fires: "Pods of three workloads on the node began to log errors or to get warnings within a minute of each other, and \
            each has a ready pod on another node that does not.",
    quiet: "Workloads that have the trouble on other nodes too, or have no pod elsewhere, and pods that have just started.",
    advice: "Look at what happened on the node at that time: its journal, its disk, its network and its other pods.",
};

const LEAST_WORKLOADS: usize = 3;
/// The seconds within which the troubles began.
const WINDOW: i64 = 60;

pub fn check<'a>(Remainder { facts, graph, observations, reported }: &Remainder<'_, 'a>) -> Vec<Finding> {
    let bad = observations.iter().filter(|it| it.is_bad() && it.course == Course::GoesOn && it.count >= 3);
    let troubled: HashSet<Origin> = bad.clone().filter_map(|it| Some(it.pod?.origin)).collect();
    let mut by_node = BTreeMap::<&str, Vec<&Observation>>::new();
    for (trouble, pod) in bad.filter_map(|it| Some((it, it.pod?))).filter(|(it, pod)| has_onset(it, pod)) {
        by_node.entry(&pod.spec.node_name).or_default().push(trouble);
    }
    by_node.retain(|name, _| !name.is_empty() && !reported.tells_failure_of(&Subject::node(name)));
    let explain = |(node, troubles): (&str, Vec<&Observation<'a>>)| {
        let is_well_elsewhere = |trouble: &&Observation| {
            let is_seen = |pod: &Found<Pod>| trouble.logged.is_none() || facts.has_logs(pod);
            let peers =
                graph.pods(&trouble.subject).into_iter().filter(|pod| pod.spec.node_name != node && is_seen(pod));
            peers.map(|pod| pod.is_ready() && !troubled.contains(&pod.origin)).all_equal_value() == Ok(true)
        };
        let onsets = troubles.into_iter().sorted_by_key(|it| it.first).unique_by(|it| &it.subject).collect_vec();
        let onsets = onsets.into_iter().filter(is_well_elsewhere).collect_vec();
        let together = (0..onsets.len()).map(|start| within_window(&onsets[start..])).max_by_key(|it| it.len())?;
        (together.len() >= LEAST_WORKLOADS).then(|| finding(node, together))
    };
    by_node.into_iter().filter(|(_, troubles)| troubles.len() >= LEAST_WORKLOADS).filter_map(explain).collect()
}

/// Whether its first time is when it began, and not when its log or its pod did.
fn has_onset(trouble: &Observation, pod: &Pod) -> bool {
    let since_start =
        pod.metadata.creation_timestamp.zip(trouble.first).map(|(start, first)| clock::seconds_between(start, first));
    trouble.logged.is_none_or(|it| it.began_late) && since_start.is_some_and(|seconds| seconds > 5 * WINDOW)
}

fn within_window<'s, 'o, 'a>(onsets: &'s [&'o Observation<'a>]) -> &'s [&'o Observation<'a>] {
    let is_near = |it: &&Observation| {
        onsets[0].first.zip(it.first).is_some_and(|(first, own)| clock::seconds_between(first, own) <= WINDOW)
    };
    &onsets[..onsets.partition_point(is_near)]
}

fn finding(node: &str, troubles: &[&Observation]) -> Finding {
    let (subject, workloads) = (Subject::node(node), troubles.iter().map(|it| it.subject.clone()).collect_vec());
    let summary = format!(
        "{subject} is where {} began to have trouble within a minute; their pods on other nodes are well",
        count(workloads.len(), "workload")
    );
    Finding::new(&CODE, Severity::Warning, subject.clone(), summary)
        .confidence(Confidence::Likely)
        .since(troubles[0].first)
        .detail("workloads", some(&workloads))
        .detail("first", brief(&troubles[0].message))
        .cite_all(troubles.iter().take(LEAST_WORKLOADS).map(|it| it.evidence[0].clone()))
        .fix(Fix::run(
            "Look at the node's events and conditions, and at its journal from that time",
            kubectl("describe", &subject),
        ))
        .verify(pods_on_node(node))
        .explains(workloads, &[Effect::PodsFail, Effect::CallsFail, Effect::Unwell])
}
