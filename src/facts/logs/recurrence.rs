//! Judges a silence in a log by how often the message used to repeat. A minute without it ends an error that came
//! every second, and says nothing of one that came every hour.

use jiff::Timestamp;

use crate::model::clock;

pub struct Recurrence {
    pub count: u64,
    /// The times of the first and the last.
    pub times: Option<(Timestamp, Timestamp)>,
    /// How many records lie from the first to the last.
    pub records: u64,
}

impl Recurrence {
    /// The mean distance between two of them.
    pub fn seconds_apart(&self) -> Option<i64> {
        self.times.map(|(first, last)| clock::seconds_between(first, last) / self.gaps() as i64)
    }

    /// Whether the log has gone on without it for well beyond its usual interval.
    pub fn has_gone_quiet(&self, end: Option<Timestamp>, records_after: u64) -> bool {
        let silence = self.times.zip(end).map(|((_, last), end)| clock::seconds_between(last, end));
        let records_apart = self.records / self.gaps();
        // A busy log soon shows that a steady failure has ended.
        let is_busy = self.count >= 10 && records_after >= 20;
        match self.seconds_apart().zip(silence) {
            Some((interval, silence)) => silence > 120.max(4 * interval) || is_busy && silence > 45.max(10 * interval),
            None => records_after > 30.max(4 * records_apart),
        }
    }

    /// Whether the log went without it for well beyond its usual interval before it began.
    pub fn began_late(&self, start: Option<Timestamp>, records_before: u64) -> bool {
        let calm = start.zip(self.times).map(|(start, (first, _))| clock::seconds_between(start, first));
        match self.seconds_apart().zip(calm) {
            Some((interval, calm)) => calm > 20.max(5 * interval),
            None => records_before > 4.max(5 * (self.records / self.gaps())),
        }
    }

    fn gaps(&self) -> u64 {
        self.count.saturating_sub(1).max(1)
    }
}
