//! A workload that looks well rolled out, and then one of its callers began to fail on it.

use super::bearing::SuspectFields;
use super::own::{RevisionStep, is_worth_reading};
use super::trouble::FailingWorkload;
use crate::changes::{Wholes, spell};
use crate::facts::Facts;
use crate::model::*;
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "change.rollout",
    effect: Effect::Blocks,
    title: "A workload rolled out, and a caller of it began to fail",
    fires: "A workload's failure names a Service, and began within 30 minutes after a rollout of the workload behind that Service.",
    quiet: "The failure began before the rollout, does not name the Service, or has another cause. The rollout was only a restart.",
    advice: "Roll the changed workload back, or adapt its caller.",
};

pub fn suspect(facts: &Facts, wholes: &Wholes, trouble: &FailingWorkload, symptom: &Finding) -> Option<Finding> {
    let changed = trouble.upstreams.iter().filter(|upstream| is_worth_reading(facts, &upstream.revisions));
    let steps = changed.filter_map(|upstream| {
        Some((upstream, RevisionStep::find(&upstream.revisions, &SuspectFields::AnyField, wholes)?))
    });
    let in_time = steps.filter(|(_, step)| step.new.began.is_some_and(|began| trouble.follows(began)));
    let (upstream, step) = in_time.max_by_key(|(_, step)| step.new.began)?;
    let (subject, change) = (upstream.workload.subject(), step.suspect(facts, upstream.workload));
    let summary =
        format!("{subject} rolled out, and then its caller {} began to fail: {}", symptom.subject, spell(&step.edits));
    let finding = Finding::new(&CODE, symptom.severity, subject, summary)
        .confidence(Confidence::Likely)
        .since(change.time)
        .value("revision", step.new.number)
        .related([symptom.subject.clone()])
        .detail("change", change.text)
        .detail("caller", brief(&upstream.line.quote))
        .cite_all(change.evidence)
        .cite(upstream.line.clone())
        .fixes(change.way_back)
        .verify(symptom.verify.join(" && "));
    Some(finding)
}
