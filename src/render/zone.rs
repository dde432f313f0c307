//! This module shows times in the zone that the reader asked for. It never uses the machine's zone, so that output is
//! repeatable.

use jiff::Timestamp;
use jiff::tz::TimeZone;

#[derive(Clone)]
pub struct Zone(TimeZone);

impl Zone {
    /// UTC unless another is given; never the machine's.
    pub fn new(zone: Option<TimeZone>) -> Self {
        Self(zone.unwrap_or(TimeZone::UTC))
    }

    pub fn format(&self, time: Timestamp, format: &str) -> String {
        time.to_zoned_datetime(self.0.clone()).strftime(format).to_string()
    }

    /// `12:25:00`
    pub fn clock(&self, time: Timestamp) -> String {
        self.format(time, "%H:%M:%S")
    }

    /// `2026-09-04`
    pub fn date(&self, time: Timestamp) -> String {
        self.format(time, "%Y-%m-%d")
    }

    /// `UTC` or `UTC+09:00`
    pub fn name(&self, time: Timestamp) -> String {
        if self.offset(time) == 0 { "UTC".into() } else { self.format(time, "UTC%:z") }
    }

    /// `2026-09-04 12:25:00 UTC`
    pub fn long(&self, time: Timestamp) -> String {
        format!("{} {} {}", self.date(time), self.clock(time), self.name(time))
    }

    /// The time of day, with the date too if that is not the date of `context`.
    pub fn near(&self, context: Timestamp, time: Timestamp) -> String {
        if self.date(context) == self.date(time) { self.clock(time) } else { self.format(time, "%Y-%m-%d %H:%M:%S") }
    }

    /// Seconds east of UTC.
    pub fn offset(&self, time: Timestamp) -> i32 {
        self.0.to_offset(time).seconds()
    }
}
