//! Turns what objects say of themselves, in their status and their conditions, into observations. It also decides
//! which conditions are bad, for every rule and view.

use super::{Course, Level, Observation, ObservedIn};
use crate::facts::Facts;
use crate::facts::container::{PodContainer, containers_of};
use crate::model::{Condition, Found, Pod, Resource};

pub fn of_pods<'a>(facts: &Facts<'a>) -> Vec<Observation<'a>> {
    let restarted = |pod: &Found<Pod>| pod.statuses().any(|(_, _, status)| status.restart_count > 0);
    let troubled = facts.snapshot.pods.iter().filter(|pod| !pod.is_ready() || restarted(pod));
    let mut all = Vec::new();
    for pod in troubled.filter(|pod| pod.status.phase != "Succeeded" && !pod.is_terminating()) {
        let mut add = |reason: &str, message: &str, cited, course| {
            let observation = Observation::new(facts.top_owner(pod), ObservedIn::Status, reason, message, cited);
            all.push(Observation { pod: Some(pod), level: Level::Error, course, ..observation });
        };
        if !pod.status.message.is_empty() {
            let course = if pod.is_finished() { Course::EndedRun } else { Course::GoesOn };
            add(&pod.status.reason, &pod.status.message, pod.cite("status.message"), course);
        }
        for container in containers_of(pod) {
            if let Some(waiting) =
                container.waiting().filter(|it| !it.message.is_empty() && it.reason != "CrashLoopBackOff")
            {
                add(&waiting.reason, &waiting.message, container.cite("state.waiting.message"), Course::GoesOn);
            }
            if let Some(exit) = container.exit().filter(|exit| !exit.message.is_empty()) {
                add(&exit.reason, &exit.message, container.cite_exit("message"), course_of_exit(facts, &container));
            }
        }
    }
    all
}

fn course_of_exit(facts: &Facts, container: &PodContainer) -> Course {
    if container.has_crashed(facts) { Course::EndedRun } else { Course::Over }
}

/// The conditions that are bad, of nodes, workloads and every kind without a type of its own.
pub fn of_conditions<'a>(facts: &Facts<'a>) -> Vec<Observation<'a>> {
    let mut all = Vec::new();
    facts.nodes.iter().for_each(|node| all.extend(conditions(node)));
    facts.others.iter().for_each(|other| all.extend(conditions(other)));
    let short = facts.workloads.iter().filter(|it| it.status.ready_replicas < it.spec.replicas.unwrap_or(1));
    short.filter(|it| it.kind == "Deployment").for_each(|workload| all.extend(conditions(workload)));
    all
}

fn conditions<'a, T: Resource>(object: &Found<T>) -> impl Iterator<Item = Observation<'a>> {
    bad_conditions(object).map(|(index, it)| {
        let field = if it.message.is_empty() { "status" } else { "message" };
        let label = format!("{}={}", it.r#type, it.status);
        let cited = object.cite(format!("status.conditions[{index}].{field}"));
        Observation {
            text: format!("{label} {}: {}", it.reason, it.message),
            first: it.last_transition_time,
            last: it.last_transition_time,
            ..Observation::new(object.subject(), ObservedIn::Condition, &label, it.words(), cited)
        }
    })
}

/// Those that are bad for the object's current generation, each with its index.
pub fn bad_conditions<T: Resource>(object: &Found<T>) -> impl Iterator<Item = (usize, &Condition)> {
    let current = object.conditions().iter().enumerate().filter(|(_, it)| it.is_current(object.meta()));
    current.filter(|(_, it)| is_bad_condition(&object.kind, it) && object.meta().deletion_timestamp.is_none())
}

/// Judges a condition by its name, since each controller makes up its own and most follow the same convention.
pub fn is_bad_condition(kind: &str, condition: &Condition) -> bool {
    /// A node's other conditions, such as those of node-problem-detector, are bad when true.
    const GOOD_ON_A_NODE: [&str; 4] = ["Ready", "EtcdIsVoter", "SysctlChanged", "Swap"];
    const GOOD: [&str; 9] =
        ["Ready", "Available", "Synced", "Healthy", "Accepted", "Programmed", "Established", "Reconciled", "Released"];
    const BAD: [&str; 6] = ["Failed", "Failure", "Failing", "Error", "Degraded", "Stalled"];
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| condition.r#type.ends_with(ending));
    if kind == "Node" {
        return if condition.r#type == "Ready" {
            !condition.is_true()
        } else {
            condition.is_true() && !ends_in(&GOOD_ON_A_NODE)
        };
    }
    let is_negated = ["Not", "No", "Un"].iter().any(|start| condition.r#type.starts_with(start));
    let is_bad = match condition.status.as_str() {
        "True" => ends_in(&BAD),
        "False" => GOOD.contains(&condition.r#type.as_str()),
        _ => false,
    };
    is_bad && !is_negated && !condition.is_on_purpose()
}
