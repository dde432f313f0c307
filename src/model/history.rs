//! Several snapshots add a history to a finding: when it was seen, and the changes that caused and ended it.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Evidence, Subject, clock};

/// The pod annotation that `kubectl rollout restart` sets.
pub const RESTARTED_AT: &str = "kubectl.kubernetes.io/restartedAt";

/// How closely the evidence dates something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    Exact,
    Between,
    AtOrBefore,
}

impl Precision {
    pub fn as_str(self) -> &'static str {
        ["exact", "between", "at-or-before"][self as usize]
    }
}

/// A time, or the bounds of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
pub struct When {
    /// The time, or its later bound.
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub precision: Precision,
    /// The earlier bound, when the precision is `between`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub after: Option<Timestamp>,
}

impl When {
    pub fn exact(time: Timestamp) -> Self {
        Self { time, precision: Precision::Exact, after: None }
    }

    /// No later than `time`, and later than `after` where that is known.
    pub fn bounded(after: Option<Timestamp>, time: Timestamp) -> Self {
        let after = after.filter(|after| *after < time);
        Self { time, precision: if after.is_some() { Precision::Between } else { Precision::AtOrBefore }, after }
    }

    /// The earliest that it can have been, if there is such a bound.
    pub fn earliest(self) -> Option<Timestamp> {
        if self.precision == Precision::Exact { Some(self.time) } else { self.after }
    }

    /// `at T`, `at or before T` or `between S and T`
    pub fn phrase(self, show: impl Fn(Timestamp) -> String) -> String {
        match (self.precision, self.after) {
            (Precision::Exact, _) => format!("at {}", show(self.time)),
            (_, Some(after)) => format!("between {} and {}", show(after), show(self.time)),
            (_, None) => format!("at or before {}", show(self.time)),
        }
    }
}

/// How long something lasted: `18s`, `18s to 42s`, `at most 42s` or `at least 18s`. None if nothing bounds it.
pub fn lasted(start: When, end: Option<When>, last_seen: Option<Timestamp>) -> Option<String> {
    let between = |from, to| clock::whole_seconds(from, to).max(0);
    let most = start.earliest().zip(end).map(|(from, end)| between(from, end.time));
    let least = between(start.time, end.and_then(When::earliest).or(last_seen)?);
    Some(match (least, most) {
        (0, None) => return None,
        (least, None) => format!("at least {}", clock::duration(least)),
        (_, Some(0)) => "under a second".into(),
        (least, Some(most)) if least >= most => clock::duration(most),
        (0, Some(most)) => format!("at most {}", clock::duration(most)),
        (least, Some(most)) => format!("{} to {}", clock::duration(least), clock::duration(most)),
    })
}

/// `by alice (impersonated by admin) with kubectl-patch`, with as much of that as is known.
pub fn by_whom(actor: Option<&str>, impersonator: Option<&str>, tool: Option<&str>) -> Option<String> {
    let through = impersonator.map(|user| format!(" (impersonated by {user})")).unwrap_or_default();
    match (actor, tool) {
        (Some(actor), Some(tool)) => Some(format!("by {actor}{through} with {tool}")),
        (actor, tool) => actor.or(tool).map(|either| format!("by {either}{through}")),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Created,
    Changed,
    /// Deleted and created again under the same name, with another UID.
    Recreated,
    Deleted,
}

impl Action {
    pub fn as_str(self) -> &'static str {
        ["created", "changed", "recreated", "deleted"][self as usize]
    }
}

/// Something that was done to an object.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Change {
    pub subject: Subject,
    pub action: Action,
    /// Such as `selector changed from app=checkout to app=check-out`.
    pub summary: String,
    /// The field manager that wrote it, such as `kubectl-patch`.
    pub by: Option<String>,
    /// The user or service account that it was made as, where an audit log tells.
    pub actor: Option<String>,
    /// Who logged in, when they impersonated the actor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impersonator: Option<String>,
    #[serde(flatten)]
    pub when: When,
    pub evidence: Vec<Evidence>,
    /// The paths of the fields that changed.
    #[serde(skip)]
    pub fields: Vec<String>,
}

impl Change {
    pub fn new(subject: Subject, action: Action, when: When) -> Self {
        let (by, actor, impersonator, evidence, fields) = Default::default();
        Self { subject, action, summary: action.as_str().into(), by, actor, impersonator, when, evidence, fields }
    }

    pub fn by_whom(&self) -> Option<String> {
        by_whom(self.actor.as_deref(), self.impersonator.as_deref(), self.by.as_deref())
    }

    /// The summary, with the writer.
    pub fn what(&self) -> String {
        self.by_whom().map_or_else(|| self.summary.clone(), |by| format!("{}, {by}", self.summary))
    }

    /// Whether it only makes pods start again, as `kubectl rollout restart` or a chart's checksum annotation does.
    pub fn is_restart(&self) -> bool {
        let is_annotation = |field: &String| field.contains("template.metadata.annotations");
        self.subject.kind == "Pod" && self.action == Action::Deleted
            || !self.fields.is_empty() && self.fields.iter().all(is_annotation)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} {}", self.subject, self.what(), self.when.phrase(clock::long))
    }
}

/// A run of snapshots, taken or rebuilt, that showed a finding.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Episode {
    /// As closely as all the evidence dates it. The four times below are those of snapshots.
    pub began: When,
    pub ended: Option<When>,
    /// The last snapshot before it that would have shown the finding and did not.
    #[schemars(with = "Option<String>")]
    pub last_clear: Option<Timestamp>,
    #[schemars(with = "String")]
    pub first_seen: Timestamp,
    #[schemars(with = "String")]
    pub last_seen: Timestamp,
    /// The first snapshot after it that would have shown the finding and did not.
    #[schemars(with = "Option<String>")]
    pub resolved: Option<Timestamp>,
    pub opened_by: Option<Change>,
    /// The restart by which the pods took up `opened_by`, when that changed their configuration.
    pub applied_by: Option<Change>,
    pub closed_by: Option<Change>,
}

impl Episode {
    /// `began at T, ended between U and V`
    pub fn span(&self, show: impl Fn(Timestamp) -> String) -> String {
        let still = || format!("still so at {}", show(self.last_seen));
        let end = self.ended.map_or_else(still, |ended| format!("ended {}", ended.phrase(&show)));
        format!("began {}, {end}", self.began.phrase(&show))
    }

    pub fn lasted(&self) -> Option<String> {
        lasted(self.began, self.ended, Some(self.last_seen))
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        [&self.opened_by, &self.applied_by, &self.closed_by].into_iter().flatten()
    }
}

/// A line of the user's own notes.
#[derive(Debug, Clone)]
pub struct Note {
    pub time: Timestamp,
    pub text: String,
    pub file_name: String,
    /// Already quoted, since the notes are no part of the input.
    pub evidence: Evidence,
}
