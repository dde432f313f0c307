//! This module adds entries for what Helm, Argo CD and Flux deployed.

mod gitops;
mod helm;
mod release;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use self::release::Release;
use super::{Entry, Level, Sink, Source};
use crate::changes::Wholes;
use crate::model::*;

/// Gives what the records leave open.
pub fn map(wholes: &Wholes, snapshots: &[Snapshot], sink: &mut Sink) -> Vec<Gap> {
    let newest_first = snapshots.iter().rev().filter(|snapshot| snapshot.rebuilt.is_none()).collect_vec();
    let (tables, gaps) = helm::of_tables(&newest_first);
    let of_helm = helm::of_history(&newest_first).into_iter().chain(helm::of_labels(&newest_first)).chain(tables);
    let all = of_helm.chain(gitops::all(wholes, &newest_first));
    for release in all.unique_by(|release| (release.subject.clone(), release.number.clone())) {
        let Release { subject, deployed_to, when, until, summary, by, has_failed, evidence, .. } = release;
        let (level, headline) = if has_failed { (Level::Warning, "release failed") } else { (Level::Info, "released") };
        let entry = Entry { deployed_to, ..Entry::new(Source::Release, level, when, subject) };
        sink.add(entry.until(until), |entry| {
            entry.say(summary).headline(headline).called_by(by.as_deref()).cite_all(evidence)
        });
    }
    gaps
}
