//! Defines an observation: one thing that the input says is happening, with its times, its count and its proof.

use jiff::Timestamp;

use crate::facts::logs::{Level, suggested_level};
use crate::model::{Evidence, Found, Pod, Str, Subject, clock};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObservedIn {
    /// A pattern of a container's log.
    Log,
    /// A pattern of a journal, of a command's output, or of an excerpt.
    Output,
    /// What a pod's status says of it or of a container.
    Status,
    Event,
    Condition,
}

/// Whether it still holds. The most pressing comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Course {
    /// It stands at the end of a run that failed, and the container has not worked since.
    EndedRun,
    GoesOn,
    /// It is from an excerpt, which shows neither that it goes on nor that it has stopped.
    Untold,
    Over,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    /// The log went on without it for a good while before, or its pod is new.
    New,
    Unknown,
    /// It has been there for hours, or healthy peers or an older revision print it too.
    Usual,
}

#[derive(Debug, Clone)]
pub struct Observation<'a> {
    /// What it is about. For a pod, that is its workload.
    pub subject: Subject,
    pub pod: Option<&'a Found<Pod>>,
    pub source: ObservedIn,
    /// The container, the program, the event's reason, or the condition's type and status.
    pub label: Str,
    /// All of it, for matching: a record's lines and then its message, or `Reason: message`. Not masked.
    pub text: String,
    /// What to show of it, with its deepest cause. Not masked.
    pub message: String,
    /// Its first line, and then that of its deepest cause. Never empty.
    pub evidence: Vec<Evidence>,
    pub level: Level,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    pub count: u64,
    pub course: Course,
    pub novelty: Novelty,
    /// It is set only for the lines of a log or an output.
    pub logged: Option<Logged>,
    /// Set by the catalogue for a line that is known to mean no harm.
    pub is_harmless: bool,
}

/// Where a pattern stands in its log.
#[derive(Debug, Clone, Copy)]
pub struct Logged {
    /// Tells its log from the others of this analysis.
    pub log: usize,
    /// Equal for the same pattern in any log.
    pub key: u64,
    pub records: u64,
    pub records_before_first: u64,
    pub records_after_last: u64,
    /// The HTTP status, if it tells of requests.
    pub status: Option<u16>,
    /// Whether the log went on without it for a good while before.
    pub began_late: bool,
    /// Whether it is among the failures that have taken the place of the log's routine lines.
    pub replaces_routine: bool,
    pub has_trace: bool,
    pub is_level_stated: bool,
    pub is_previous_run: bool,
}

impl<'a> Observation<'a> {
    /// Makes one that was seen once, at no known time, and that holds now.
    pub(super) fn new(subject: Subject, source: ObservedIn, label: &str, message: &str, evidence: Evidence) -> Self {
        Self {
            subject,
            pod: None,
            source,
            label: label.into(),
            text: format!("{label}: {message}"),
            message: message.into(),
            evidence: vec![evidence],
            level: Level::Warning,
            first: None,
            last: None,
            count: 1,
            course: Course::GoesOn,
            novelty: Novelty::Unknown,
            logged: None,
            is_harmless: false,
        }
    }

    /// Whether it tells of a failure. A warning in a log counts only if its words are those of a failure.
    pub fn is_bad(&self) -> bool {
        let is_failure = match self.level {
            Level::Info => false,
            Level::Warning => self.logged.is_none() || suggested_level(&self.message).is_some(),
            Level::Error | Level::Fatal => true,
        };
        is_failure && !self.is_harmless
    }

    pub fn stands(&self) -> bool {
        self.course != Course::Over
    }

    /// The seconds from its first time to its last.
    pub fn span(&self) -> Option<i64> {
        Some(clock::seconds_between(self.first?, self.last?))
    }

    pub fn status(&self) -> Option<u16> {
        self.logged?.status
    }
}
