//! A call is a write to the API server, as an audit log or a watch recorded it. These types also say what a state that
//! was rebuilt from calls leaves unknown.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::{Evidence, Gap, Origin, Str, Subject, When};

/// Where a watch stores the logs that it took as a pod first failed.
pub const FIRST_FAILURES: &str = "watch/first-failure/";

/// One write. A log holds millions, so it is small, and its bodies are read again from `origin` when they are needed.
#[derive(Debug, Clone)]
pub struct Call {
    pub time: Timestamp,
    pub verb: Verb,
    pub part: Subresource,
    pub body: Body,
    pub is_refused: bool,
    /// The name is empty for a whole collection, and for an object whose generated name was not logged.
    pub subject: Arc<Subject>,
    pub caller: Arc<Caller>,
    pub origin: Origin,
    pub detail: Option<Box<CallDetail>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verb {
    Create,
    Update,
    Patch,
    Delete,
}

/// The subresource that was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subresource {
    Object,
    Status,
    Scale,
    Binding,
    Eviction,
}

/// How much was recorded, which an audit policy calls the level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Body {
    None,
    Request,
    Response,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Caller {
    /// The user or service account that the write was made as. Empty for a watch, which does not tell.
    pub actor: Str,
    /// Who logged in, when they impersonated the actor.
    pub impersonator: Str,
    /// The field manager, or else the program in the user agent.
    pub tool: Str,
    /// One of Kubernetes' own controllers, or a kubelet.
    pub is_controller: bool,
}

/// What the bodies say.
#[derive(Debug, Default, Clone)]
pub struct CallDetail {
    /// Masked. For a refused write, the API server's answer.
    pub summary: String,
    /// Nothing changed but bookkeeping.
    pub is_idle: bool,
    /// The paths of the fields that it set or removed.
    pub fields: Vec<String>,
    /// The lines that show the old and the new value of the first few of them.
    pub proof: Vec<Evidence>,
    /// The start of the hole in a watch during which it happened.
    pub after: Option<Timestamp>,
}

impl Call {
    /// The pseudo-fields by which a call is cited, whatever form its log has.
    pub const VERB: &str = "verb";
    pub const USER: &str = "user.username";

    pub fn is_watched(&self) -> bool {
        self.caller.actor.is_empty()
    }

    /// A controller keeping up with what others asked for.
    pub fn is_routine(&self) -> bool {
        match self.part {
            Subresource::Status | Subresource::Binding => true,
            Subresource::Object => self.caller.is_controller,
            Subresource::Scale | Subresource::Eviction => false,
        }
    }

    pub fn when(&self) -> When {
        match self.detail.as_ref().and_then(|detail| detail.after) {
            Some(after) => When::bounded(Some(after), self.time),
            None => When::exact(self.time),
        }
    }

    pub fn fields(&self) -> &[String] {
        self.detail.as_ref().map_or(&[], |detail| &detail.fields)
    }

    /// Cites a field of the object that was written, or a pseudo-field.
    pub fn cite(&self, field: impl Into<String>) -> Evidence {
        Evidence::field(self.origin, field.into())
    }
}

/// A time for which a watch lost the changes to one kind.
#[derive(Debug, Clone)]
pub struct Hole {
    pub kind: Str,
    pub from: Timestamp,
    pub to: Timestamp,
}

/// What is known of the writes that led up to a snapshot. The last snapshot holds the later ones too.
#[derive(Debug, Default)]
pub struct Journal {
    /// Oldest first.
    pub calls: Vec<Call>,
    pub holes: Vec<Hole>,
    /// What the records cannot show.
    pub limits: Vec<Gap>,
}

impl Journal {
    pub fn append(&mut self, other: &mut Self) {
        self.calls.append(&mut other.calls);
        self.holes.append(&mut other.holes);
        self.limits.append(&mut other.limits);
    }
}

/// Marks a snapshot that nobody took: it was worked out from recorded writes and the snapshots around it.
#[derive(Debug, Default)]
pub struct Rebuilt {
    /// Objects whose state at this time is not known, each with the fields that are. Another version stands in.
    pub unknown: BTreeMap<Subject, Vec<String>>,
    /// Objects whose state at this time comes from a recorded write.
    pub written: BTreeSet<Subject>,
    /// The first write of the burst that led to this state, if no write since the last snapshot was passed over.
    pub began: Option<When>,
}

/// Whether one of two field paths lies within the other, whichever list elements they name.
pub fn fields_overlap(a: &str, b: &str) -> bool {
    let steps = |path| str::split(path, '.').map(|step| step.split_once('[').map_or(step, |(key, _)| key));
    !a.is_empty() && !b.is_empty() && steps(a).zip(steps(b)).all(|(a, b)| a == b)
}
