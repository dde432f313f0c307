//! Chooses the decisive line of a log or of a message: the one that best explains a failure. An error with a known
//! signature comes first, and otherwise the error near the end that tells most.

use std::cmp::Reverse;

use super::line::{Level, LogLine, Statement, suggested_level, without_prefix};
use super::pattern::Pattern;
use super::reading::{Complaint, LogLines};
use super::runs::{is_a_log, lines};
use crate::model::{Cluster, Evidence, Log};

/// How many records from the end an error that no signature knows is looked for.
const LAST_RECORDS: u64 = 200;

/// The end of one run's log.
#[derive(Default)]
pub struct Ending {
    /// The line that best explains a failure.
    pub decisive: Option<LogLine>,
    /// The line of its deepest cause, if that is another.
    pub cause: Option<Evidence>,
    /// The last few lines, from the last backwards.
    pub last: Vec<LogLine>,
}

pub fn ending(cluster: &Cluster, log: &Log) -> Ending {
    let lines = lines(cluster, log);
    let mut reading = lines.read();
    let known = reading.fatal.map(|index| reading.complaints.swap_remove(index).line);
    let worst = if known.is_none() { worst_statement(cluster, log) } else { None };
    let (decisive, cause) = worst.map_or((known, None), |worst| (Some(worst.line), worst.cause));
    Ending { decisive, cause, last: lines.latest().take(3).collect() }
}

/// The worst of the last records. A warning counts only at the very end, as the last words of a program.
fn worst_statement(cluster: &Cluster, log: &Log) -> Option<Statement> {
    let digest = log.digest();
    let latest = digest.patterns.iter().rev().take_while(|it| it.last.index + LAST_RECORDS >= digest.records);
    let statements =
        latest.filter(|_| is_a_log(log)).map(|it| Statement::of(&it.last, &log.tail, cluster.at)).enumerate();
    let is_bad = |(from_end, it): &(usize, Statement)| {
        it.line.level >= Some(Level::Error) || *from_end < 2 && suggested_level(&it.line.message).is_some()
    };
    let worst =
        statements.filter(is_bad).min_by_key(|(_, it)| Reverse(informativeness(&it.line.message, it.line.level)));
    worst.map(|(_, statement)| statement)
}

/// The error that a message in an object ends with: a termination message, or a probe's output.
pub fn complaint_in(cluster: &Cluster, message: &str, cited: &Evidence) -> Option<Complaint> {
    let mut reading = message_lines(cluster, message, cited).read();
    reading.fatal.map(|index| reading.complaints.swap_remove(index))
}

/// The line of such a message that says most.
pub fn gist(cluster: &Cluster, message: &str, cited: &Evidence) -> Option<LogLine> {
    let lines = message_lines(cluster, message, cited);
    let known = complaint_in(cluster, message, cited).map(|complaint| complaint.line);
    known.or_else(|| most_telling(lines.latest())).or_else(|| lines.latest().next())
}

/// `lines` run from the end backwards. Among equals the last wins, because in a chain of causes that is the deepest.
pub(super) fn most_telling(lines: impl Iterator<Item = LogLine>) -> Option<LogLine> {
    let errors = lines.take(LAST_RECORDS as usize).filter(|line| line.level >= Some(Level::Error));
    errors.min_by_key(|line| Reverse(informativeness(&line.message, line.level)))
}

fn message_lines<'t>(
    cluster: &Cluster,
    message: &'t str,
    cited: &'t Evidence,
) -> LogLines<'t, impl Fn(usize, &str) -> Evidence + use<'t>> {
    LogLines::new(message.lines().collect(), cluster.at, |_, line| {
        let line = line.trim();
        cited.clone().containing(&line[..line.floor_char_boundary(30)])
    })
}

/// Orders errors by how much they tell. A last word such as "fatal error, exiting" is severe and tells nothing, so any
/// error with words of its own beats it.
pub fn informativeness(message: &str, level: Option<Level>) -> impl Ord + use<> {
    (says_something(message), level)
}

fn says_something(message: &str) -> bool {
    static EMPTY: Pattern = Pattern::new(
        r"(?i)\b(?:fatal|error|errors|panic|failed|failure|exit\w*|abort\w*|stopp\w*|shut\w*|terminat\w*|down|status|code|with|due|the|an?|to|process|application|program|server|main|run|start\w*|unexpected\w*|occurred)\b",
    );
    EMPTY.without(without_prefix(message)).split(|it: char| !it.is_alphabetic()).any(|word| word.len() > 2)
}
