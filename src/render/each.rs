//! This module prints `analyze --each`: a row for each input, and then the root causes that several of them share.

use std::cmp::Reverse;
use std::io;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::markdown::{Document, plain};
use super::summary;
use super::terminal::{BOLD, DIM, PLAIN, Page, table};
use crate::causes::Forest;
use crate::model::Severity;
use crate::replay::{Analysis, Conclusion};
use crate::wording::words::count;

/// How many shared causes, and how many inputs of each, are listed without `--verbose`.
const SHARED_SHOWN: usize = 10;
const INPUTS_SHOWN: usize = 6;

const HEAD: [&str; 4] = ["Input", "Result", "Causes", "First cause"];

/// The little that is kept of an input once it has been analysed.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    input: String,
    outcome: Outcome,
    is_damaged: bool,
    /// How many active root causes there are.
    roots: usize,
    /// The first of each code and reason, in rank.
    causes: Vec<Cause>,
    /// What the row says when there is no cause.
    remark: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Outcome {
    Faults,
    Healthy,
    Inconclusive,
    Error,
}

#[derive(Serialize, Deserialize)]
struct Cause {
    code: String,
    reason: Option<String>,
    severity: Severity,
    summary: String,
}

/// An active root cause, by its code and reason, that two inputs or more have.
#[derive(Serialize, JsonSchema)]
pub struct SharedCause<'a> {
    code: &'a str,
    /// Null where the evidence does not decide. The inputs then share only what is seen.
    reason: Option<&'a str>,
    /// The worst in any of the inputs.
    severity: Severity,
    inputs: Vec<&'a str>,
    #[serde(skip)]
    summaries: Vec<&'a str>,
}

impl Cause {
    fn key(&self) -> (&str, Option<&str>) {
        (&self.code, self.reason.as_deref())
    }
}

impl Brief {
    pub fn new(input: &str, analysis: &Analysis) -> Self {
        let trees = Forest::new(&analysis.findings).trees;
        let problems = trees.iter().filter(|tree| tree.is_problem());
        let roots = problems.map(|tree| (&analysis.findings[tree.root], tree.severity)).collect_vec();
        let distinct = roots.iter().unique_by(|(root, _)| (root.code, root.reason.map(|reason| reason.as_str())));
        let causes = distinct.map(|&(root, severity)| Cause {
            code: root.code.into(),
            reason: root.reason.map(|reason| reason.as_str().into()),
            severity,
            summary: root.summary.clone(),
        });
        Self {
            input: input.into(),
            outcome: match analysis.verdict {
                Conclusion::Faults => Outcome::Faults,
                Conclusion::Healthy => Outcome::Healthy,
                Conclusion::Inconclusive => Outcome::Inconclusive,
            },
            is_damaged: analysis.gaps.iter().any(|gap| gap.damage),
            roots: roots.len(),
            causes: causes.collect(),
            remark: summary::tally(&trees, analysis),
        }
    }

    pub fn failed(input: &str, error: &str) -> Self {
        let remark = error.lines().next().unwrap_or_default().into();
        Self { input: input.into(), outcome: Outcome::Error, is_damaged: false, roots: 0, causes: Vec::new(), remark }
    }

    fn cells(&self) -> [String; 4] {
        let result = match self.outcome {
            Outcome::Faults => self.causes.iter().map(|it| it.severity).max().map_or("faults", Severity::as_str),
            Outcome::Healthy => "healthy",
            Outcome::Inconclusive => "inconclusive",
            Outcome::Error => "error",
        };
        [
            self.input.clone(),
            format!("{result}{}", if self.is_damaged { ", damaged" } else { "" }),
            if self.outcome == Outcome::Error { "-".into() } else { self.roots.to_string() },
            self.causes.first().map_or(&self.remark, |cause| &cause.summary).clone(),
        ]
    }
}

/// The most widespread first.
pub fn shared_causes(briefs: &[Brief]) -> Vec<SharedCause<'_>> {
    let all = briefs.iter().flat_map(|brief| brief.causes.iter().map(move |cause| (cause.key(), (brief, cause))));
    let mut shared = Vec::new();
    for ((code, reason), found) in all.into_group_map().into_iter().filter(|(_, found)| found.len() > 1) {
        shared.push(SharedCause {
            code,
            reason,
            severity: found.iter().map(|(_, cause)| cause.severity).fold(Severity::Info, Ord::max),
            inputs: found.iter().map(|(brief, _)| brief.input.as_str()).collect(),
            summaries: found.iter().map(|(_, cause)| cause.summary.as_str()).collect(),
        });
    }
    shared.sort_by_key(|cause| (Reverse((cause.inputs.len(), cause.severity)), cause.code, cause.reason));
    shared
}

impl SharedCause<'_> {
    fn heading(&self) -> String {
        let reason = self.reason.map(|reason| format!(" · reason {reason}")).unwrap_or_default();
        format!("{} inputs: {}{reason}", self.inputs.len(), self.code)
    }

    /// Each input with its own sentence, from which the reader sees whether it is the same fault.
    fn lines(&self, verbose: bool) -> Vec<String> {
        let lines = self.inputs.iter().zip(&self.summaries).map(|(input, summary)| format!("{input}: {summary}"));
        let shown = if verbose { usize::MAX } else { INPUTS_SHOWN };
        lines.take(shown).chain(left_out(self.inputs.len(), shown, "input")).collect()
    }
}

fn left_out(total: usize, shown: usize, noun: &str) -> Option<String> {
    (total > shown).then(|| format!("and {}; --verbose lists them", count(total - shown, &format!("more {noun}"))))
}

fn tally(briefs: &[Brief], shared: &[SharedCause]) -> String {
    let outcomes = [
        (Outcome::Faults, "with faults"),
        (Outcome::Inconclusive, "inconclusive"),
        (Outcome::Healthy, "healthy"),
        (Outcome::Error, "not analysed"),
    ];
    let numbers = outcomes.map(|(outcome, words)| (briefs.iter().filter(|it| it.outcome == outcome).count(), words));
    let mut parts = numbers.iter().filter(|(number, _)| *number > 0).map(|(number, words)| format!("{number} {words}"));
    let unshared = if shared.is_empty() && numbers[0].0 > 1 { " No root cause is shared." } else { "" };
    format!("{}: {}.{unshared}", count(briefs.len(), "input"), parts.join(", "))
}

pub fn text(page: &mut Page, briefs: &[Brief], verbose: bool) -> io::Result<()> {
    let rows = [HEAD.map(str::to_uppercase)].into_iter().chain(briefs.iter().map(Brief::cells));
    table(page.out, rows.map(Vec::from))?;
    let (shared, shown) = (shared_causes(briefs), if verbose { usize::MAX } else { SHARED_SHOWN });
    for cause in shared.iter().take(shown) {
        page.blank()?;
        page.row((DIM, "shared"), BOLD, cause.heading())?;
        cause.lines(verbose).iter().try_for_each(|line| page.row((PLAIN, ""), PLAIN, line))?;
    }
    page.blank()?;
    left_out(shared.len(), shown, "shared cause").iter().try_for_each(|line| page.line(DIM, line))?;
    page.line(BOLD, tally(briefs, &shared))?;
    page.line(DIM, "`inquest analyze INPUT` gives the proof and the fix, and says what could not be checked.")
}

pub fn markdown(briefs: &[Brief], verbose: bool) -> String {
    let (shared, shown) = (shared_causes(briefs), if verbose { usize::MAX } else { SHARED_SHOWN });
    let mut document = Document::default();
    document.block(format!("**{}**", tally(briefs, &shared)));
    document.table(HEAD, briefs.iter().map(|brief| brief.cells().map(plain)));
    for cause in shared.iter().take(shown) {
        document.block(format!("### Shared by {}", plain(cause.heading())));
        document.list(cause.lines(verbose).iter().map(plain));
    }
    left_out(shared.len(), shown, "shared cause").iter().for_each(|line| document.block(line));
    document.finish()
}
