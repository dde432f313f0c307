//! This module words times, changes and impacts, so that all parts of a report word them alike.

use itertools::Itertools;
use jiff::Timestamp;

use crate::model::{Change, Effect, Evidence, Precision, Subject, When};
use crate::render::timeline;
use crate::render::zone::Zone;
use crate::replay::postmortem::{Harm, Impact, Span};
use crate::replay::timeline::Entry;
use crate::wording::words::{capitalized, some, thousands};

/// Shows a time of the last snapshot's day without its date.
pub struct Clock {
    pub zone: Zone,
    pub now: Option<Timestamp>,
}

pub struct ImpactRow<'a> {
    pub subject: &'a Subject,
    pub what: String,
    pub from: String,
    pub to: String,
    pub lasted: String,
    pub evidence: &'a [Evidence],
}

impl Clock {
    pub fn time(&self, time: Timestamp) -> String {
        self.zone.near(self.now.unwrap_or(time), time)
    }

    pub fn when(&self, when: When) -> String {
        when.phrase(|time| self.time(time))
    }

    /// `UTC+09:00`
    pub fn zone_name(&self) -> String {
        self.zone.name(self.now.unwrap_or_default())
    }

    pub fn change(&self, change: &Change) -> String {
        format!("{}: {}, {}", change.subject, change.what(), self.when(change.when))
    }

    pub fn entry(&self, entry: &Entry) -> String {
        let subject = timeline::subject(entry).map(|subject| format!("{subject}: ")).unwrap_or_default();
        format!("{subject}{}", timeline::sentence(entry, &self.zone))
    }

    /// An entry with its time, which says what bounds it has.
    pub fn dated(&self, entry: &Entry) -> String {
        let by = entry.by_whom().map(|by| format!(", {by}")).unwrap_or_default();
        format!("{}: {}{by}, {}", entry.subject, entry.summary, self.when(entry.when))
    }

    /// `from 12:00:05 to 12:03:10`, with the bounds of a time that is not exact.
    pub fn span(&self, span: Span) -> String {
        let Some(began) = span.began else { return "at a time that is not recorded".into() };
        match (span.ended, span.last_seen) {
            (Some(ended), _) if began.precision == Precision::Exact && ended.precision == Precision::Exact => {
                format!("from {} to {}", self.time(began.time), self.time(ended.time))
            }
            (Some(ended), _) => format!("starting {}, ending {}", self.when(began), self.when(ended)),
            (None, Some(seen)) if seen > began.time => {
                format!("starting {}, and still at {}", self.when(began), self.time(seen))
            }
            (None, _) => format!("starting {}", self.when(began)),
        }
    }

    pub fn impact_row<'a>(&self, impact: &'a Impact) -> ImpactRow<'a> {
        let what = match &impact.harm {
            Harm::NoEndpoints { is_recorded: true, .. } => "no ready endpoints".into(),
            Harm::NoEndpoints { is_recorded: false, .. } => "no ready endpoints, computed from its pods".into(),
            Harm::FailedRequests(requests) => {
                let source = requests.logged_by.as_ref().map(|writer| format!(", by the log of {writer}"));
                let failed = failed_requests(requests.failed, requests.made);
                format!("{failed} ({}){}", requests.answers, source.unwrap_or_default())
            }
            Harm::ErrorShare { series, share } => {
                format!("{} of requests failed, by the series {series}", percent(*share))
            }
            Harm::Unreachable { effect: Effect::CallsFail, .. } => "its calls to a dependency failed".into(),
            Harm::Unreachable { effect: Effect::NoAddress, .. } => "its load balancer passed no traffic".into(),
            Harm::Unreachable { .. } => "traffic did not reach a working pod".into(),
        };
        let behind =
            if impact.affects.is_empty() { String::new() } else { format!("; behind {}", some(&impact.affects)) };
        let unended = impact.last_seen.map_or("unknown".into(), |seen| match impact.is_measured() {
            true => format!("not over at {}, its last failure on record", self.time(seen)),
            false => format!("not over at {}", self.time(seen)),
        });
        let cell = |when: When| if when.precision == Precision::Exact { self.time(when.time) } else { self.when(when) };
        ImpactRow {
            subject: &impact.subject,
            what: format!("{what}{behind}"),
            from: impact.start.map_or("unknown: the log has no times".into(), cell),
            to: impact.end.map_or(unended, cell),
            lasted: impact.lasted().unwrap_or("unknown".into()),
            evidence: &impact.evidence,
        }
    }
}

/// Never rounded to none or to all.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        ..0.5 => "under 1%".into(),
        99.5..100.0 => "over 99%".into(),
        percent => format!("{percent:.0}%"),
    }
}

/// `128 of 279 requests failed`
pub fn failed_requests(failed: usize, made: usize) -> String {
    match (failed, made) {
        (_, 1) => "1 request failed".into(),
        _ if failed == made => format!("all {} requests failed", thousands(made as i64)),
        _ => format!("{} of {} requests failed", thousands(failed as i64), thousands(made as i64)),
    }
}

pub fn in_order(impacts: &[Impact]) -> impl Iterator<Item = &Impact> {
    impacts.iter().sorted_by_key(|impact| impact.start.map(|start| start.time))
}

/// With a capital and a full stop.
pub fn sentence(text: &str) -> String {
    format!("{}{}", capitalized(text), if text.ends_with(['.', '…', '?', '!', '”']) { "" } else { "." })
}
