//! A release is one deployment, in the same form whichever tool made it.

use jiff::Timestamp;

use crate::model::{Evidence, Str, Subject, When};

pub struct Release {
    pub subject: Subject,
    /// Tells it from the subject's other releases, in any source.
    pub number: String,
    pub deployed_to: Option<Str>,
    pub when: When,
    pub until: Option<Timestamp>,
    pub summary: String,
    pub by: Option<String>,
    pub has_failed: bool,
    pub evidence: Vec<Evidence>,
}

impl Release {
    pub fn new(subject: Subject, number: impl ToString, when: When, summary: String) -> Self {
        let (deployed_to, until, by, has_failed, evidence) = Default::default();
        Self { subject, number: number.to_string(), deployed_to, when, until, summary, by, has_failed, evidence }
    }
}
