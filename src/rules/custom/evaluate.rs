//! This module runs users' rules on objects as they are read again from the input. Only the objects that rules look up
//! are held in memory.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use cel::ExecutionError;
use cel::common::types::CelBool;
use itertools::Itertools;
use regex::Regex;

use super::bindings::{Bindings, Bodies};
use super::file::Rule;
use super::finding;
use super::meter::{STEPS_PER_OBJECT, metered};
use super::screen::{Screen, Screened};
use super::value::Notes;
use super::world::{Object, WholeObject, World};
use crate::input::yaml::refill::{Trees, Wanted};
use crate::input::{Error, reread::Sources};
use crate::mask;
use crate::model::log::without_kubelet_time;
use crate::model::{Evidence, Finding, Gap, Log, Origin, Subject};
use crate::rules::Verdict;
use crate::wording::words::{count, thousands};

/// What one rule may spend on one snapshot.
const STEPS_PER_SNAPSHOT: u64 = 100 * STEPS_PER_OBJECT;

/// One rule in one snapshot.
struct RuleRun<'a, 'w> {
    rule: &'a Rule,
    screen: Option<&'a Screen>,
    world: &'a World<'w>,
    spent: AtomicU64,
    /// A field that the condition read and an object lacks, and how many objects lack that same one.
    lacked: (OnceLock<String>, AtomicUsize),
}

enum Judgement {
    Match(Box<Finding>),
    Undecided(Subject, String),
}

/// A verdict for each world.
pub fn all(rules: &[Rule], worlds: &[World], sources: Sources) -> Result<Vec<Verdict>, Error> {
    // A rule with `log` is decided by its pattern, which comes before its condition.
    let screen = |rule: &Rule| Screen::new(&rule.when.as_ref().filter(|_| rule.log.is_none())?.tree);
    with_screens(rules, &rules.iter().map(screen).collect_vec(), worlds, sources)
}

pub fn with_screens(
    rules: &[Rule],
    screens: &[Option<Screen>],
    worlds: &[World],
    sources: Sources,
) -> Result<Vec<Verdict>, Error> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let runs = worlds
        .iter()
        .cartesian_product(rules.iter().zip(screens))
        .map(|(world, (rule, screen))| RuleRun {
            rule,
            screen: screen.as_ref(),
            world,
            spent: 0.into(),
            lacked: Default::default(),
        })
        .collect_vec();
    let looked_up = rules.iter().flat_map(Rule::expressions).flat_map(|expression| &expression.kinds).collect_vec();
    let held = worlds.iter().flat_map(|world| looked_up.iter().flat_map(|kind| world.objects(kind)));
    let trees = Trees::default();
    let bodies = with_bodies(held.map(|object| (object, ())), sources, &trees, |_, body| body)?;
    let bodies: Bodies = bodies.into_iter().collect();

    // The runs of one kind in one world judge the same objects.
    let groups = (0..runs.len()).into_group_map_by(|index| (index / rules.len(), &runs[*index].rule.kind));
    let tasks = groups.values().flat_map(|group| runs[group[0]].judged().map(move |object| (object, group)));
    let judge = |tasks: &[(&Object, &Vec<usize>)], body: WholeObject| {
        let pairs = tasks.iter().flat_map(|&(object, group)| group.iter().map(move |&index| (object, index)));
        let judged = pairs.filter_map(|(object, index)| Some((index, runs[index].judge(object, &body, &bodies)?)));
        let judged = judged.collect_vec();
        trees.reuse(body.into_value());
        judged
    };
    let mut outcomes =
        with_bodies(tasks, sources, &trees, judge)?.into_iter().flat_map(|(_, outcomes)| outcomes).into_group_map();
    let mut verdicts =
        runs.iter().enumerate().map(|(index, run)| run.verdict(outcomes.remove(&index).unwrap_or_default()));
    Ok(worlds.iter().map(|_| verdicts.by_ref().take(rules.len()).fold(Verdict::default(), Verdict::absorb)).collect())
}

/// Reads each object once, however many snapshots and rules have it.
fn with_bodies<'a, T: Sync, U: Send>(
    wanted: impl Iterator<Item = (&'a Object<'a>, T)>,
    sources: Sources,
    trees: &Trees,
    map: impl Fn(&[(&Object, T)], WholeObject) -> U + Sync,
) -> Result<Vec<(Origin, U)>, Error> {
    let by_origin = wanted.into_group_map_by(|(object, _)| object.found.origin);
    let apply =
        |origin, value| map(&by_origin[&origin], WholeObject::new(value, &by_origin[&origin][0].0.subject.kind));
    let (written, unread): (Vec<_>, Vec<_>) =
        by_origin.keys().sorted().partition(|origin| by_origin[origin][0].0.written.is_some());
    let read =
        |origin, text: &str| apply(origin, trees.parse(text, sources.limits, Wanted::Unmanaged).unwrap_or_default());
    let mut mapped = sources.map(unread, read)?;
    mapped.extend(
        written
            .into_iter()
            .filter_map(|origin| Some((origin, apply(origin, by_origin[&origin][0].0.written?.clone())))),
    );
    Ok(mapped)
}

impl RuleRun<'_, '_> {
    fn judged(&self) -> impl Iterator<Item = &Object<'_>> {
        self.world.objects(&self.rule.kind).iter().filter(|object| !self.world.is_review || object.written.is_some())
    }

    /// The outcome does not depend on the order of the objects, since only their sum counts.
    fn is_spent(&self) -> bool {
        self.spent.load(Ordering::Relaxed) > STEPS_PER_SNAPSHOT
    }

    fn reads_logs(&self) -> bool {
        self.rule.log.is_some() || self.rule.expressions().any(|expression| expression.reads_logs)
    }

    fn judge(&self, object: &Object, body: &WholeObject, bodies: &Bodies) -> Option<Judgement> {
        if self.is_spent() {
            return None;
        }
        let notes = &Notes::default();
        let bindings =
            Bindings { world: self.world, bodies, object, body, logs: &[], line: None, is_masked: false, notes };
        let screened = metered(|| self.screen.map_or(Screened::Open, |screen| screen.judge(bindings)));
        let (outcome, steps) = match screened {
            (Screened::NoMatch, steps) => (None, steps),
            (Screened::Lacks(field), steps) => {
                self.note_lack(field);
                (None, steps)
            }
            (Screened::Open, _) => metered(|| self.decide(bindings)),
        };
        self.spent.fetch_add(if steps > STEPS_PER_OBJECT { STEPS_PER_SNAPSHOT + 1 } else { steps }, Ordering::Relaxed);
        outcome
    }

    fn note_lack(&self, field: String) {
        let (first, count) = &self.lacked;
        if *first.get_or_init(|| field.clone()) == field {
            count.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn decide(&self, bindings: Bindings) -> Option<Judgement> {
        let Bindings { object, notes, .. } = bindings;
        let logs = if self.reads_logs() { self.world.logs(&object.subject) } else { Vec::new() };
        let matched = match &self.rule.log {
            Some(pattern) => Some(MatchedLine::last_in(&logs, pattern)?),
            None => None,
        };
        let line = matched.as_ref().map(|matched| (&*matched.text, &matched.captures));
        let bindings = Bindings { logs: &logs, line, ..bindings };
        let holds = self.rule.when.as_ref().map_or(Ok(Some(true)), |when| {
            bindings.evaluate(when, |value| value.downcast_ref::<CelBool>().map(|truth| *truth.inner()))
        });
        let undecided = |reason| Some(Judgement::Undecided(object.subject.clone(), reason));
        let noted = std::mem::take(&mut *notes.lock());
        match (holds, noted.doubt) {
            (_, Some(doubt)) => undecided(doubt),
            (Ok(Some(true)), _) => {
                let line = matched.as_ref().map(|matched| matched.evidence.clone());
                Some(Judgement::Match(Box::new(finding::of(self.rule, bindings, &noted.fields, line))))
            }
            (Err(ExecutionError::NoSuchKey(_)), _) => {
                self.note_lack(noted.fields.into_iter().rfind(|(_, is_there)| !is_there)?.0);
                None
            }
            (Ok(Some(false)) | Err(ExecutionError::IndexOutOfBounds(_)), _) => None,
            // `logs` of an object without any, or `now` in an input without a time.
            (Err(ExecutionError::UndeclaredReference(_)), _) => None,
            (Ok(None), _) => undecided("`when` is neither true nor false".into()),
            (Err(error), _) => undecided(without_values(&error)),
        }
    }

    fn verdict(&self, outcomes: Vec<Judgement>) -> Verdict {
        let (mut verdict, rule, cluster) = (Verdict::default(), self.rule, &self.world.cluster);
        let gap = |reason: String| Gap::new(format!("rule {} ({})", rule.code.id, rule.place), reason);
        if self.is_spent() {
            let [one, all] = [STEPS_PER_OBJECT, STEPS_PER_SNAPSHOT].map(|steps| thousands(steps as i64));
            let limit = format!("its limit of {one} steps for an object or {all} in all");
            verdict.gap(gap(format!("it was stopped at {limit}; make its loops or the texts that it builds smaller")));
            return verdict;
        }
        let mut undecided = Vec::new();
        outcomes.into_iter().for_each(|outcome| match outcome {
            Judgement::Match(finding) => verdict.findings.push(*finding),
            Judgement::Undecided(subject, reason) => undecided.push((subject, reason)),
        });
        if let Some((subject, reason)) = undecided.first() {
            verdict.gap(gap(format!(
                "it could not judge {}, such as {subject}: {reason}",
                count(undecided.len(), "object")
            )));
            return verdict;
        }
        // A misspelt field would otherwise look like a rule that found nothing.
        if let Some(field) = self.lacked.0.get()
            && self.lacked.1.load(Ordering::Relaxed) == self.judged().count()
        {
            let (kind, field) = (&rule.kind.0, mask::text(field));
            verdict.gap(gap(format!("no {kind} has the field {field}; check its spelling, or test for it with has()")));
        }
        // Manifests are few by nature, and have no logs.
        if self.world.is_review {
            return verdict;
        }
        if self.judged().next().is_none() {
            let shortfall = self.world.shortfall(&rule.kind, "");
            let meant = rule
                .kind
                .near_miss()
                .map(|kind| format!("; if you mean {kind}, correct the spelling"))
                .unwrap_or_default();
            verdict
                .gaps
                .extend(shortfall.map(|reason| gap(format!("the input has no {}: {reason}{meant}", rule.kind.0))));
        } else if self.reads_logs() && cluster.logs.is_empty() {
            verdict.gap(gap("the input has no logs".into()));
        }
        verdict
    }
}

/// The interpreter's own messages can quote a value, which may be a secret.
fn without_values(error: &ExecutionError) -> String {
    match error {
        ExecutionError::NoSuchOverload(types) => types.to_string(),
        ExecutionError::FunctionError { function, .. } => format!("`{function}` does not take the value that it got"),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => "it divides by zero".into(),
        _ => "an operator does not take the values that it got".into(),
    }
}

/// Masked, since all of it can be printed.
struct MatchedLine {
    text: String,
    captures: HashMap<String, String>,
    evidence: Evidence,
}

impl MatchedLine {
    fn last_in(logs: &[&Log], pattern: &Regex) -> Option<Self> {
        logs.iter().find_map(|log| {
            let lines = log.lines().map(|(number, line)| (number, without_kubelet_time(line)));
            let (number, line) = lines.filter(|(_, line)| pattern.is_match(line)).last()?;
            let text = mask::text(line).into_owned();
            let found = pattern.captures(&text);
            let named = |name: &str| Some((name.into(), found.as_ref()?.name(name)?.as_str().into()));
            let captures = pattern.capture_names().flatten().filter_map(named).collect();
            Some(Self { text, captures, evidence: log.tail.cite(number, line) })
        })
    }
}
