//! Builds the fix that puts a change back. If a tool would undo a rollback made with kubectl, the fix names that tool
//! instead.

use crate::changes::revisions::Revision;
use crate::changes::scalings::Scaling;
use crate::facts::manager::Manager;
use crate::model::kinds::rolls_out;
use crate::model::{Fix, Found, Workload};
use crate::wording::shell::kubectl;

pub fn of_revision(workload: &Found<Workload>, old: &Revision, new: &Revision) -> Fix {
    let subject = workload.subject();
    if let Some(fix) = at_source(workload, &new.name()) {
        return fix;
    }
    if !rolls_out(&subject.kind) {
        return Fix::run(format!("Put the old values back in {subject}"), kubectl("edit", &subject));
    }
    let also = match Manager::of(&workload.metadata) {
        Some(manager) => format!("revert the change in {} too", manager.source),
        None => "revert the change at its source too".into(),
    };
    let also = format!("{also}, or the next deploy repeats it");
    // A StatefulSet waits for a pod that is not ready, and does not replace it.
    let stuck = match subject.kind == "StatefulSet" && new.ready < new.pods {
        true => ". Then delete the pods that are not ready, which a StatefulSet does not replace by itself",
        false => "",
    };
    let undo = kubectl("rollout undo", &subject);
    match old.number.filter(|_| old.is_kept()) {
        Some(number) => {
            let standing = if old.ready > 0 { format!(", which still has {} ready", old.ready) } else { String::new() };
            let text = format!("Take {subject} back to revision {number}{standing}; {also}{stuck}");
            Fix::run(text, format!("{undo} --to-revision={number}"))
        }
        None => Fix::run(format!("Take {subject} back to the revision before; {also}{stuck}"), undo),
    }
}

pub fn of_scaling(workload: &Found<Workload>, scaling: &Scaling) -> Fix {
    at_source(workload, "the new replica count").unwrap_or_else(|| {
        let (subject, from) = (workload.subject(), scaling.from);
        Fix::run(format!("Scale {subject} back to {from}"), format!("{} --replicas={from}", kubectl("scale", &subject)))
    })
}

fn at_source(workload: &Found<Workload>, change: &str) -> Option<Fix> {
    let Manager { source, .. } = Manager::of(&workload.metadata).filter(|manager| manager.reconciles)?;
    Some(Fix::advice(format!("Take back {change} in {source}, which would undo a rollback made with kubectl")))
}
