//! No node can take a pod.

mod closest;
mod codes;
mod from_message;
mod labels;
mod neighbours;
mod no_verdict;
mod room;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use self::closest::Closest;
pub use self::codes::{CODE, SHARED};
use super::affected::Affected;
use super::{PATIENCE, PodRule, SETTLED, is_older_than};
use crate::facts::Facts;
use crate::facts::placement::{self, NodeGroup, NodeSurvey, Obstacle};
use crate::model::{Effect, Finding, Found, Pod, Reason, Severity, Subject};
use crate::wording::words::brief;

/// A drained node, or its replacement, is often back within this many seconds.
pub const CORDON_PATIENCE: i64 = 60;

pub(super) const RULE: PodRule = PodRule { applies, explain };

fn applies<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> bool {
    match placement::report(facts, pod) {
        Some(report) => !report.blames_claim(),
        None => {
            facts.lacks_verdict(pod)
                && (is_older_than(facts, pod, PATIENCE) || no_verdict::has_no_scheduler(facts, pod))
        }
    }
}

/// What findings about all cordons that block pods are about: the node, or the group of them.
pub fn cordon_subject(facts: &Facts) -> Subject {
    match facts.placements().blocking_cordons.iter().exactly_one() {
        Ok(name) => Subject::node(name),
        Err(_) => Subject::new("Nodes", "", "cordoned"),
    }
}

fn explain(affected: &Affected) -> Option<Finding> {
    let (facts, pod) = (affected.facts, affected.pod);
    let Some(report) = placement::report(facts, pod) else { return Some(no_verdict::explain(affected)) };
    let survey = facts.placements().survey(pod);
    let finding = match survey.and_then(|survey| Some((survey, survey.closest()?))) {
        Some((survey, group)) => Closest { affected, survey, group }.finding(),
        None => from_message::explain(affected, &report, survey),
    };
    let scaling = facts.events_of(pod).into_iter().rfind(|event| {
        ["TriggeredScaleUp", "NotTriggerScaleUp", "FailedScaleUp", "Nominated"].contains(&event.reason.as_str())
    });
    let is_cordoned = finding.reason == Some(Reason::NodeCordoned);
    let mut finding = finding
        .details("nodes", survey.into_iter().flat_map(rows))
        .detail("scheduler", brief(report.message))
        .details("autoscaler", scaling.map(|event| brief(event.text())))
        .cite(report.evidence)
        .because_of(is_cordoned.then(|| cordon_subject(facts)), &[Effect::NodeCordoned]);
    let patience = match scaling.map(|event| event.reason.as_str()) {
        Some("TriggeredScaleUp" | "Nominated") => 600,
        _ if is_cordoned => CORDON_PATIENCE,
        _ if finding.reason.is_none() || !pod.status.nominated_node_name.is_empty() => PATIENCE,
        _ => SETTLED,
    };
    if !affected.is_outage() && !affected.pods.iter().any(|pod| is_older_than(facts, pod, patience)) {
        finding.severity = Severity::Info;
    }
    Some(finding)
}

/// A line for each group of nodes. Of a node that its labels exclude, nothing else is of interest.
fn rows(survey: &NodeSurvey) -> Vec<String> {
    let shown = |group: &NodeGroup| {
        let is_label = |obstacle: &&Obstacle| matches!(obstacle, Obstacle::Selector(..) | Obstacle::Affinity);
        match group.obstacles.iter().find(is_label) {
            Some(obstacle) => closest::in_short(*obstacle),
            None if group.obstacles.is_empty() => "nothing that the input shows".into(),
            None => group.obstacles.iter().map(|obstacle| closest::in_short(*obstacle)).join("; "),
        }
    };
    let row = |text: String, groups: Vec<&NodeGroup>| {
        let names = groups.iter().flat_map(|group| &group.nodes).take(5).map(|node| node.name()).join(", ");
        match groups.iter().map(|group| group.nodes.len()).sum::<usize>() {
            ..=5 => format!("{names}: {text}"),
            all => format!("{names} and {} more: {text}", all - 5),
        }
    };
    let runs = survey.groups.iter().take(50).chunk_by(|group| shown(group));
    runs.into_iter().take(8).map(|(text, groups)| row(text, groups.collect())).collect()
}
