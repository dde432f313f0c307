//! What several snapshots add to a finding: when it was seen, and the changes that opened and closed it.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Evidence, Subject, clock};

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
    #[serde(flatten)]
    pub when: When,
    pub evidence: Vec<Evidence>,
    /// The paths of the fields that changed.
    #[serde(skip)]
    pub fields: Vec<String>,
}

impl Change {
    /// The summary, with the writer.
    pub fn what(&self) -> String {
        self.by.as_ref().map_or_else(|| self.summary.clone(), |by| format!("{}, by {by}", self.summary))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} {}", self.subject, self.what(), self.when.phrase(clock::long))
    }
}

/// A run of snapshots that showed a finding. Every time is a capture time.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Episode {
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
    pub closed_by: Option<Change>,
}

impl Episode {
    /// `from T to U, gone by V`
    pub fn span(&self, show: impl Fn(Timestamp) -> String) -> String {
        let seen = match self.first_seen == self.last_seen {
            true => format!("at {}", show(self.first_seen)),
            false => format!("from {} to {}", show(self.first_seen), show(self.last_seen)),
        };
        let clear = self.last_clear.map(|clear| format!(", not yet at {}", show(clear)));
        let gone = self.resolved.map(|resolved| format!(", gone by {}", show(resolved)));
        format!("{seen}{}{}", clear.unwrap_or_default(), gone.unwrap_or_default())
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
