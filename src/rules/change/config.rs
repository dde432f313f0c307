//! A ConfigMap or a Secret was edited just before the pods that read it began to fail.

use itertools::Itertools;

use super::bearing::SuspectFields;
use super::trouble::FailingWorkload;
use crate::changes::config_read_by;
use crate::facts::Facts;
use crate::facts::manager::Manager;
use crate::model::*;
use crate::wording::shell::kubectl;

pub const CODE: Code = Code {
    id: "change.config",
    effect: Effect::Blocks,
    title: "A ConfigMap or a Secret was edited, and the pods that read it began to fail",
    fires: "Its managedFields show an edit. Within 30 minutes a workload that mounts it, or that took variables from it since, began to fail.",
    quiet: "The failure began before the edit or has another cause, or no container has started since its variables were edited.",
    advice: "Put the earlier values back from their source. Kubernetes does not keep them.",
};

pub fn suspect(facts: &Facts, trouble: &FailingWorkload, symptom: &Finding) -> Option<Finding> {
    // With several snapshots, a finding's history names the edit and its keys.
    if trouble.is_explained
        || !facts.earlier.is_empty()
        || !matches!(SuspectFields::of(symptom), SuspectFields::AnyField)
    {
        return None;
    }
    let edit = |(subject, is_mounted): (Subject, bool)| {
        let config = facts.other(&subject.kind, subject.namespace(), &subject.name)?;
        let (index, write) = config.metadata.managed_fields.iter().enumerate().max_by_key(|(_, write)| write.time)?;
        // A write of labels or annotations alone changes nothing for the pods.
        let time = write
            .time
            .filter(|time| write.fields.data.is_some() && Some(*time) > config.metadata.creation_timestamp)?;
        let is_read = is_mounted || has_started_since(facts, trouble.workload, time);
        (is_read && trouble.follows(When::exact(time))).then_some((config, index, write))
    };
    let edits =
        config_read_by(&trouble.workload.template().spec, trouble.workload.namespace()).into_iter().filter_map(edit);
    let (config, index, write) = edits.max_by_key(|(_, _, write)| write.time)?;
    let subject = config.subject();
    let age =
        facts.age(write.time).map(|age| format!(" {} before the capture", clock::duration(age))).unwrap_or_default();
    let source = Manager::of(&config.metadata).map_or("its source".into(), |manager| manager.source);
    let summary = format!("{subject} was edited, and then {}, which reads it, began to fail", symptom.subject);
    let cited = ["manager", "time"].map(|leaf| config.cite(format!("metadata.managedFields[{index}].{leaf}")));
    let fix = format!("Put the earlier values of {subject} back, from {source}, and restart the pods that read it");
    let finding = Finding::new(&CODE, symptom.severity, subject.clone(), summary)
        .confidence(Confidence::Possible)
        .since(write.time)
        .related([symptom.subject.clone()])
        .detail("change", format!("written by {}{age}; the input does not hold the earlier values", write.manager))
        .details(
            "log",
            symptom
                .details
                .iter()
                .filter(|detail| detail.label == "log")
                .map(|detail| detail.text.clone())
                .collect_vec(),
        )
        .cite_all(cited)
        .fix(Fix::run(fix, kubectl("edit", &subject)))
        .verify(symptom.verify.join(" && "));
    Some(finding)
}

/// A container takes its variables when it starts.
fn has_started_since(facts: &Facts, workload: &Found<Workload>, time: jiff::Timestamp) -> bool {
    facts.pods_of_workload(workload).iter().flat_map(|pod| pod.statuses()).any(|(_, _, status)| {
        let running = status.state.running.as_ref().and_then(|run| run.started_at);
        let ended =
            [&status.state, &status.last_state].map(|state| state.terminated.as_ref().and_then(|run| run.started_at));
        ended.into_iter().chain([running]).any(|started| started >= Some(time))
    })
}
