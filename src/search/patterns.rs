//! `logs --patterns` shows each kind of line once across pods, and whether it is new. The logs' digests do the
//! grouping.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;

use super::choice::Chosen;
use super::cursor::{Query, dated};
use super::merge::{self, Hit};
use super::sieve::Sieve;
use crate::changes::edits::{self, ChangeKind, LastChange};
use crate::facts::logs::{Level, Statement};
use crate::input::reread::Sources;
use crate::mask;
use crate::model::log::{Digest, Digester, LogPattern, LogRecord, unstamped};
use crate::model::{Cluster, Str, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    /// A workload prints it that did not before.
    New,
    /// There is no earlier log of its workloads to compare with.
    Unknown,
    Old,
}

pub struct LineKind {
    /// Its last record, masked, with its deepest cause.
    pub message: String,
    pub level: Option<Level>,
    pub count: u64,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    /// Each as its namespace and its name.
    pub pods: BTreeSet<(Str, Str)>,
    pub novelty: Novelty,
    workloads: BTreeSet<Workload>,
}

pub struct Patterns {
    /// The old ones last. Otherwise the gravest first, then the new, then the most frequent.
    pub kinds: Vec<LineKind>,
    /// What "new" counts from, in each namespace that shows a change. None when it counts from a baseline.
    pub changes: Option<Vec<LastChange>>,
    /// Whether a log has more kinds of line than a digest holds, so that rare ones are missing.
    pub is_pruned: bool,
    pub undated: usize,
}

/// A namespace and a name. The namespace is empty against a baseline, which may be of another environment.
type Workload = (Str, Str);

/// What workloads printed before: in a baseline, or before the last change.
#[derive(Default)]
pub struct Earlier {
    heard: HashSet<Workload>,
    printed: HashSet<(Workload, u64)>,
}

impl Earlier {
    /// All that a baseline's logs hold, or all of it that the query's pattern matches.
    pub fn of_baseline(sources: Sources, logs: &[Chosen], query: &Query) -> io::Result<Self> {
        let (mut earlier, query) = (Self::default(), Query { since: None, until: None, ..query.clone() });
        let digests = digests(sources, logs, &query, None)?.0;
        let masked: Vec<_> = digests.par_iter().map(|it| MaskedPattern::all_in(&it.ever, &query, None)).collect();
        for ((chosen, digests), masked) in logs.iter().zip(&digests).zip(masked) {
            earlier.add(workload(chosen, true), &digests.ever, masked.iter());
        }
        Ok(earlier)
    }

    fn add<'m>(&mut self, workload: Workload, digest: &Digest, printed: impl Iterator<Item = &'m MaskedPattern>) {
        self.printed.extend(printed.map(|pattern| (workload.clone(), pattern.key)));
        // What a digest has dropped may have been there all along.
        self.heard.extend((!digest.is_pruned).then_some(workload));
    }

    fn judge(&self, workload: &Workload, key: u64) -> Novelty {
        match self.printed.contains(&(workload.clone(), key)) {
            true => Novelty::Old,
            false if self.heard.contains(workload) => Novelty::New,
            false => Novelty::Unknown,
        }
    }
}

pub fn patterns(
    sources: Sources,
    logs: &[Chosen],
    query: &Query,
    sieve: Option<Sieve>,
    baseline: Option<Earlier>,
) -> io::Result<Patterns> {
    let (digests, undated) = digests(sources, logs, query, sieve)?;
    let now = sources.dataset.snapshots.last().and_then(|snapshot| snapshot.at);
    let changes = baseline.is_none().then(|| last_changes(sources, logs));
    let masked: Vec<_> = digests.par_iter().map(|it| MaskedPattern::all_in(it.in_period(), query, now)).collect();
    let earlier = baseline.unwrap_or_else(|| {
        let changes = changes.as_deref().unwrap_or_default();
        match query.has_period() {
            false => before(changes, logs, &digests, &masked, now),
            true => {
                let ever: Vec<_> = digests.par_iter().map(|it| MaskedPattern::all_in(&it.ever, query, now)).collect();
                before(changes, logs, &digests, &ever, now)
            }
        }
    });

    let mut kinds = HashMap::<u64, LineKind>::default();
    for ((chosen, digests), masked) in logs.iter().zip(&digests).zip(masked) {
        for (pattern, MaskedPattern { text, key, first, last }) in digests.in_period().patterns.iter().zip(masked) {
            let kind = kinds.entry(key).or_insert_with(|| LineKind::at(first));
            if kind.count == 0 || last > kind.last {
                (kind.message, kind.level) = statement(text, pattern, now);
            }
            kind.count += pattern.count;
            (kind.first, kind.last) = (kind.first.into_iter().chain(first).min(), kind.last.max(last));
            kind.pods.insert((chosen.log.source.namespace.clone(), chosen.log.source.pod.clone()));
            kind.workloads.insert(workload(chosen, changes.is_none()));
        }
    }
    for (key, kind) in &mut kinds {
        let verdicts = kind.workloads.iter().map(|workload| earlier.judge(workload, *key));
        // One workload that printed it before settles it, unless another is known to have begun.
        kind.novelty = verdicts.min_by_key(|it| (*it == Novelty::Unknown, *it)).unwrap_or(Novelty::Unknown);
    }
    let order = |(key, it): &(u64, LineKind)| {
        (
            it.novelty == Novelty::Old,
            Reverse(it.level.filter(|level| *level > Level::Info)),
            it.novelty,
            Reverse(it.count),
            it.first,
            *key,
        )
    };
    let kinds = kinds.into_iter().sorted_by_key(order).map(|(_, kind)| kind).collect();
    Ok(Patterns { kinds, changes, is_pruned: digests.iter().any(|it| it.in_period().is_pruned), undated })
}

impl LineKind {
    fn at(first: Option<Timestamp>) -> Self {
        let (message, level, count, last, pods, workloads) = Default::default();
        Self { message, level, count, first, last, pods, novelty: Novelty::Unknown, workloads }
    }
}

/// A pattern of one log, as it may be shown. Masking is most of the work, so it is done once and on all cores.
struct MaskedPattern {
    text: String,
    key: u64,
    first: Option<Timestamp>,
    last: Option<Timestamp>,
}

impl MaskedPattern {
    fn all_in(digest: &Digest, query: &Query, now: Option<Timestamp>) -> Vec<Self> {
        let mask = |pattern: &LogPattern| {
            let text = shown(&pattern.last, query.is_masked);
            Self { key: key(&text), text, first: time_of(&pattern.first, now), last: time_of(&pattern.last, now) }
        };
        digest.patterns.iter().map(mask).collect()
    }
}

/// One log's wanted lines. What is new is judged by all times, whatever period is shown.
struct Digests<'a> {
    ever: Cow<'a, Digest>,
    period: Option<Digest>,
}

impl Digests<'_> {
    fn in_period(&self) -> &Digest {
        self.period.as_ref().unwrap_or(&self.ever)
    }
}

/// With the number of lines that have no time, and so are in no period.
fn digests<'a>(
    sources: Sources,
    logs: &[Chosen<'a>],
    query: &Query,
    sieve: Option<Sieve>,
) -> io::Result<(Vec<Digests<'a>>, usize)> {
    if query.grep.is_none() && !query.has_period() && !logs.iter().any(|it| it.is_repeated) {
        // Loading has learnt only the secrets that the end of each log announces.
        let mut known = mask::Known::default();
        logs.iter().flat_map(|it| it.log.earlier()).for_each(|it| known.text(it.last.text()));
        known.remember();
        let digests = logs.par_iter().map(|it| Digests { ever: Cow::Borrowed(it.log.digest()), period: None });
        return Ok((digests.collect(), 0));
    }
    let mut digesters = logs.iter().map(|_| [Digester::new(1), Digester::new(1)]).collect_vec();
    let (ever, mut undated) = (Query { since: None, until: None, before: 0, after: 0, ..query.clone() }, 0);
    merge::lines(sources, logs, &ever, sieve, |Hit { log, line, .. }| {
        let stamped = line.time.map_or_else(|| format!("{}\n", line.text), |time| format!("{time} {}\n", line.text));
        let [ever, period] = &mut digesters[log];
        ever.feed(stamped.as_bytes());
        if query.has_period() && query.covers(line.time) {
            period.feed(stamped.as_bytes());
        }
        undated += usize::from(query.has_period() && line.time.is_none());
        Ok(())
    })?;
    let finish = |[ever, period]: [Digester; 2]| Digests {
        ever: Cow::Owned(ever.finish()),
        period: query.has_period().then(|| period.finish()),
    };
    Ok((digesters.into_iter().map(finish).collect(), undated))
}

/// The last change in each namespace of the logs, the newest first. One workload's change shows in the logs of others.
fn last_changes(sources: Sources, logs: &[Chosen]) -> Vec<LastChange> {
    let Some((latest, earlier)) = sources.dataset.snapshots.split_last() else { return Vec::new() };
    let namespaces: HashSet<_> = logs.iter().map(|it| it.log.source.namespace.as_str()).collect();
    let edits = edits::latest(&Cluster::new(latest, earlier), |subject| namespaces.contains(subject.namespace()));
    let edits =
        edits.into_iter().filter(|edit| edit.kind != ChangeKind::Resize).sorted_by_key(|edit| Reverse(edit.time));
    edits.unique_by(|edit| edit.subject.namespace.clone()).collect()
}

fn before(
    changes: &[LastChange],
    logs: &[Chosen],
    digests: &[Digests],
    masked: &[Vec<MaskedPattern>],
    now: Option<Timestamp>,
) -> Earlier {
    let times: HashMap<_, _> = changes.iter().map(|edit| (edit.subject.namespace(), edit.time)).collect();
    let mut earlier = Earlier::default();
    for ((chosen, digests), masked) in logs.iter().zip(digests).zip(masked) {
        let Some(&change) = times.get(chosen.log.source.namespace.as_str()) else { continue };
        let is_early = |first: Option<Timestamp>| first.is_some_and(|time| time < change);
        let mut patterns = chosen.log.digest().patterns.iter().chain(&digests.ever.patterns);
        if patterns.any(|pattern| is_early(time_of(&pattern.first, now))) {
            earlier.add(workload(chosen, false), &digests.ever, masked.iter().filter(|it| is_early(it.first)));
        }
    }
    earlier
}

fn workload(chosen: &Chosen, is_anywhere: bool) -> Workload {
    (if is_anywhere { "" } else { chosen.owner.namespace() }.into(), chosen.owner.name.clone())
}

fn time_of(record: &LogRecord, now: Option<Timestamp>) -> Option<Timestamp> {
    dated(record.first_line(), now).0
}

fn shown(record: &LogRecord, is_masked: bool) -> String {
    let text = record.lines().map(|(_, line)| anstream::adapter::strip_str(unstamped(line).1)).join("\n");
    if is_masked { mask::text(&text).into() } else { text }
}

fn as_text(body: String) -> Text {
    Text { file: Default::default(), path: String::new(), first_line: 1, body }
}

/// Of the masked record, so that neither the groups nor a baseline tell one secret from another.
fn key(shown: &str) -> u64 {
    Digest::of(&as_text(shown.replace(mask::MARK, " 0 ").trim_start().into())).patterns.first().map_or(0, |it| it.key)
}

fn statement(shown: String, pattern: &LogPattern, now: Option<Timestamp>) -> (String, Option<Level>) {
    let text = as_text(shown);
    let Some(line) = Digest::of(&text).patterns.first().map(|it| Statement::of(&it.last, &text, now).line) else {
        return (text.body, None);
    };
    let level = if pattern.status >= Some(500) { line.level.max(Some(Level::Error)) } else { line.level };
    // The message of a structured line lacks the fields that tell it from others.
    (if text.body.contains('\n') { line.message } else { text.body.trim().into() }, level)
}
