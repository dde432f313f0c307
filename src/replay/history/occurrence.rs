//! This module keeps what the snapshots said of one finding, while its history is put together.

use jiff::Timestamp;

use super::grounds::Grounds;
use crate::model::{Finding, Severity};

/// A finding as one snapshot showed it.
pub struct Occurrence {
    pub finding: Finding,
    pub grounds: Grounds,
    /// The index of the snapshot.
    pub index: usize,
}

/// Consecutive snapshots that showed a finding, by their indexes.
pub struct Streak {
    /// The last snapshot before it that would have shown the finding and did not.
    pub clear: Option<usize>,
    /// The last snapshot of the streak before this one.
    pub before: Option<usize>,
    pub first: usize,
    pub last: usize,
    pub resolved: Option<usize>,
    /// When the objects say that it began, and that its pods were ready again.
    pub since: Option<Timestamp>,
    pub recovered: Option<Timestamp>,
}

impl Occurrence {
    /// How much it says, for choosing among the occurrences of one finding.
    pub fn detail(&self) -> impl Ord + use<> {
        let Finding { severity, caused_by, reason, .. } = &self.finding;
        (*severity > Severity::Info, !caused_by.is_empty(), self.grounds.cites_log, reason.is_some(), *severity)
    }
}
