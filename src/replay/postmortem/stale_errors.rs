//! This module marks the errors in a log as over when they ended with an outage.
//!
//! A log alone has to run on for minutes before its errors count as over. A capture that follows right on a recovery
//! would therefore show them as going on, although the requests themselves show when it ended.

use jiff::Timestamp;

use super::Impact;
use crate::facts::logs::LogLine;
use crate::model::*;

/// The last error may come this many seconds after the recovery, and the capture comes twice as long after it.
const SETTLING: i64 = 15;

/// Tells whether it closed any finding.
pub fn close(findings: &mut [Finding], impacts: &[Impact], now: Option<Timestamp>) -> bool {
    let counted = impacts.iter().filter(|impact| impact.requests().is_some());
    let outages = counted.filter_map(|impact| Some((impact.start?.time, impact.end?.time)));
    let outages: Vec<_> =
        outages.filter(|(_, end)| now.is_some_and(|now| clock::seconds_between(*end, now) >= 2 * SETTLING)).collect();
    let is_during = |time: &Timestamp| {
        outages.iter().any(|(start, end)| start <= time && clock::seconds_between(*end, *time) <= SETTLING)
    };
    let mut has_closed = false;
    for finding in
        findings.iter_mut().filter(|it| !outages.is_empty() && it.is_problem() && it.weight.failing_pods == 0)
    {
        if let Some(last) = last_logged(finding, now).filter(is_during) {
            end_at(finding, When::exact(last), last);
            has_closed = true;
        }
    }
    has_closed
}

/// The time of the latest line that it cites, if a log is its first proof. Findings cite a pattern's last line.
fn last_logged(finding: &Finding, now: Option<Timestamp>) -> Option<Timestamp> {
    finding.evidence.first().filter(|cited| cited.field.is_empty() && !finding.is_of_cloud())?;
    let lines = finding.evidence.iter().filter(|cited| cited.field.is_empty());
    lines.filter_map(|cited| LogLine::time_in(&cited.quote, now)).max()
}

/// A finding of a single snapshot gets its first episode.
pub fn end_at(finding: &mut Finding, ended: When, last_seen: Timestamp) {
    if finding.history.is_empty() {
        let (last_clear, resolved, opened_by, applied_by, closed_by) = Default::default();
        let first_seen = finding.since.unwrap_or(last_seen);
        let (began, ended) = (When::bounded(None, first_seen), None);
        finding.history.push(Episode {
            began,
            ended,
            last_clear,
            first_seen,
            last_seen,
            resolved,
            opened_by,
            applied_by,
            closed_by,
        });
    }
    if let Some(episode) = finding.history.last_mut() {
        episode.began =
            if episode.began.time > last_seen { When::bounded(episode.began.after, last_seen) } else { episode.began };
        (episode.ended, episode.last_seen) = (Some(ended), last_seen);
    }
    finding.state = State::Resolved;
}
