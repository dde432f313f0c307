//! This module tells whether an entry is in the period, the namespace and the objects that the user asked for.

use std::str::FromStr;

use jiff::Timestamp;

use super::entry::{Entry, Source};
use crate::model::{Subject, kinds};

#[derive(Debug, Default, Clone)]
pub struct Filter {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Cluster-scoped and cloud objects bear on every namespace, so they stay.
    pub namespace: Option<String>,
    pub objects: Vec<ObjectName>,
    /// Keeps routine entries, and folds only the repeats of one object.
    pub all: bool,
}

/// An object as the user names it: `KIND/NAME`, or a name of any kind.
#[derive(Debug, Clone)]
pub struct ObjectName {
    kind: Option<String>,
    name: String,
}

impl ObjectName {
    /// Otherwise it may name one of gcloud's records.
    pub fn is_of_built_in_kind(&self) -> bool {
        self.kind.as_deref().and_then(kinds::named).is_some()
    }
}

impl From<&Subject> for ObjectName {
    fn from(subject: &Subject) -> Self {
        Self { kind: Some(subject.kind.to_string()), name: subject.name.to_string() }
    }
}

impl FromStr for ObjectName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, name) = text.split_once('/').map_or((None, text), |(kind, name)| (Some(kind), name));
        if name.is_empty() || name.contains('/') || kind == Some("") {
            return Err("write KIND/NAME, such as svc/checkout, and give the namespace with -n");
        }
        let kind = kind.map(|word| kinds::lookup(word).map_or(word, |kind| kind.name).into());
        Ok(Self { kind, name: name.into() })
    }
}

impl Filter {
    pub fn admits(&self, subject: &Subject) -> bool {
        let is_wanted = |wanted: &ObjectName| {
            wanted.name == subject.name
                && wanted.kind.as_ref().is_none_or(|kind| kind.eq_ignore_ascii_case(&subject.kind))
        };
        self.namespace.as_deref().zip(subject.namespace.as_deref()).is_none_or(|(wanted, own)| wanted == own)
            && (self.objects.is_empty() || self.objects.iter().any(is_wanted))
    }

    /// Whether a stretch of time, open where a bound is not known, reaches into the period.
    pub fn overlaps(&self, start: Option<Timestamp>, end: Option<Timestamp>) -> bool {
        self.since.zip(end).is_none_or(|(since, end)| end >= since)
            && self.until.zip(start).is_none_or(|(until, start)| start.as_second() <= until.as_second())
    }

    pub(super) fn admits_entry(&self, entry: &Entry) -> bool {
        let is_wanted = match entry.source {
            Source::Note => true,
            // Argo CD and Flux keep their objects in a namespace of their own.
            Source::Release => {
                self.admits(&entry.subject)
                    || self.admits(&Subject { namespace: entry.deployed_to.clone(), ..entry.subject.clone() })
            }
            _ => self.admits(&entry.subject) || self.admits(entry.top()),
        };
        is_wanted && self.overlaps(entry.when.after.or(Some(entry.when.time)), Some(entry.end()))
    }
}
