//! This module puts the entries in order, and folds repeats into one.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rayon::prelude::*;

use super::{Entry, Level, Source};
use crate::model::{Str, Subject, clock};
use crate::wording::words::{brief, count};

/// A longer silence, in seconds, starts a new entry. The kubelet's back-off tops out at five minutes.
const PAUSE: i64 = 600;
const CITED: usize = 3;

/// Objects date things to the second, and an audit log more finely, so within a second the source decides.
fn order(entry: &Entry) -> (i64, Source, Timestamp, &Subject) {
    (entry.when.time.as_second(), entry.source, entry.when.time, &entry.subject)
}

/// With `across_pods`, the pods of one workload fold together too.
pub fn fold(mut entries: Vec<Entry>, across_pods: bool) -> Vec<Entry> {
    entries.par_sort_by(|a, b| order(a).cmp(&order(b)));
    let mut folded: Vec<Entry> = Vec::new();
    let mut runs: HashMap<(Source, Level, Subject, Str), usize> = HashMap::default();
    let mut members: HashMap<usize, HashSet<Str>> = HashMap::default();
    for mut entry in entries {
        if entry.fold_key.is_empty() {
            folded.push(entry);
            continue;
        }
        let group = if across_pods && entry.subject.kind == "Pod" { entry.top() } else { &entry.subject }.clone();
        let key = (entry.source, entry.level, group, std::mem::take(&mut entry.fold_key));
        let index = runs.entry(key).or_insert(folded.len());
        match folded.get_mut(*index).filter(|run| clock::seconds_between(run.end(), entry.when.time) <= PAUSE) {
            Some(run) => {
                if run.subject != entry.subject {
                    members.entry(*index).or_default().insert(entry.subject.name.clone());
                }
                run.count = run.count.saturating_add(entry.count);
                run.until = Some(run.end().max(entry.end())).filter(|until| *until > run.when.time);
                run.evidence.extend(entry.evidence.into_iter().take(CITED.saturating_sub(run.evidence.len())));
            }
            None => {
                *index = folded.len();
                folded.push(entry);
            }
        }
    }
    folded.par_iter_mut().enumerate().for_each(|(index, entry)| {
        entry.summary = match entry.source {
            Source::Note | Source::Finding => crate::mask::text(&entry.summary).into(),
            _ => brief(&entry.summary),
        };
        if let Some((others, owner)) = members.get(&index).and_then(|others| Some((others, entry.owner.take()?))) {
            entry.summary = format!("{}: {}", count(others.len() + 1, "pod"), entry.summary);
            entry.pods = others.len() as u32 + 1;
            entry.subject = owner;
        }
    });
    folded
}
