//! Works out when each alert fired. Prometheus, Alertmanager, a webhook and the series `ALERTS` may all tell of the
//! same one, so their accounts are joined.

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::Value;

use super::owner::Owners;
use super::samples;
use crate::facts::Facts;
use crate::model::alert::{Alert, AlertState};
use crate::model::series::{self, Sample, Series, label};
use crate::model::{Evidence, Precision, Snapshot, Subject, When};

/// These fire all the time, to show that alerting works or to hold back others.
const ALWAYS_FIRING: [&str; 4] = ["Watchdog", "DeadMansSwitch", "DeadMansSnitch", "InfoInhibitor"];

/// One stretch of time in which an alert fired for one subject.
pub struct Firing<'a> {
    pub name: &'a str,
    /// Of the kind `Alert` if its labels name no object.
    pub subject: Subject,
    /// Its label, which may be empty.
    pub severity: &'a str,
    pub text: Option<&'a str>,
    pub began: Option<When>,
    /// `began` is when its condition began to hold, which is before it fired.
    pub counts_pending: bool,
    pub ended: Option<When>,
    /// When Alertmanager was to drop it, unless it was sent again.
    pub expires: Option<Timestamp>,
    /// Whether it is silenced or inhibited. Only Alertmanager knows.
    pub is_muted: Option<bool>,
    pub evidence: Evidence,
}

pub fn is_in(snapshot: &Snapshot) -> bool {
    snapshot.series.iter().any(|series| is_history(series))
        || snapshot.records.iter().any(|it| !Alert::all_in(it).is_empty())
}

/// The earliest first.
pub fn firings<'a>(facts: &Facts<'a>) -> Vec<Firing<'a>> {
    let snapshot = facts.snapshot;
    if !is_in(snapshot) {
        return Vec::new();
    }
    let owners = Owners::new(facts);
    let alerts = snapshot.records.iter().flat_map(|record| Alert::all_in(record));
    // A webhook is posted to once more when the alert is resolved.
    let alerts = alerts.sorted_by_key(|it| it.state() != AlertState::Resolved);
    let listed =
        alerts.unique_by(|it| (it.labels().to_string(), it.fired_at())).filter_map(|it| Firing::listed(&it, &owners));
    let history = snapshot.series.iter().filter(|series| is_history(series));
    let range = covered(snapshot);
    let recorded = history.flat_map(|it| Firing::recorded(it, range, &owners));
    let all = listed.chain(recorded).filter(|it| !ALWAYS_FIRING.contains(&it.name) && it.severity != "none");
    let in_order = all.sorted_by(|a, b| (a.name, &a.subject, a.began).cmp(&(b.name, &b.subject, b.began)));
    #[expect(clippy::result_large_err, reason = "`coalesce` takes both back as the error")]
    let joined = in_order.coalesce(|a, b| if a.runs_into(&b) { Ok(a.joined(b)) } else { Err((a, b)) });
    joined.sorted_by_key(|it| it.began).collect()
}

/// The first and the last time that ranges of series cover. `ALERTS` alone does not tell what was asked for.
fn covered(snapshot: &Snapshot) -> (f64, f64) {
    let ranges = snapshot.series.iter().filter(|it| it.points.len() > 1 || is_history(it));
    let times = ranges.flat_map(|it| it.points.first().into_iter().chain(it.points.last())).map(|it| it.time);
    times.minmax().into_option().unwrap_or_default()
}

fn is_history(series: &Series) -> bool {
    series.name() == Some("ALERTS")
        && series.labels["alertstate"] != "pending"
        && series.labels["alertname"].is_string()
}

impl<'a> Firing<'a> {
    fn new(labels: &'a Value, evidence: Evidence, owners: &Owners) -> Self {
        let name = label(labels, &["alertname"]).unwrap_or_default();
        Self {
            name,
            subject: owners.any(labels).unwrap_or_else(|| Subject::new("Alert", "", name)),
            severity: label(labels, &["severity"]).unwrap_or_default(),
            text: None,
            began: None,
            counts_pending: false,
            ended: None,
            expires: None,
            is_muted: None,
            evidence,
        }
    }

    /// None for one that has not fired, or that is over and does not say since when.
    fn listed(alert: &Alert<'a>, owners: &Owners) -> Option<Self> {
        let is_resolved = alert.state() == AlertState::Resolved;
        if alert.state() == AlertState::Pending || is_resolved && alert.ends_at().is_none() {
            return None;
        }
        Some(Self {
            text: alert.text(),
            began: alert.fired_at().or(alert.active_at()).map(When::exact),
            counts_pending: alert.fired_at().is_none(),
            ended: alert.ends_at().filter(|_| is_resolved).map(When::exact),
            expires: alert.ends_at().filter(|_| !is_resolved),
            is_muted: alert.active_at().is_none().then(|| alert.state() == AlertState::Muted),
            ..Self::new(alert.labels(), alert.cite(), owners)
        })
    }

    /// The series has samples only while the alert fires.
    fn recorded(history: &'a Series, (start, horizon): (f64, f64), owners: &Owners) -> Vec<Self> {
        let samples = history.samples();
        let step = Some(samples::step(&samples)).filter(|step| *step > 0.0).unwrap_or(60.0);
        let stretch = |run: &[Sample]| {
            let (first, last) = (run[0].time, run[run.len() - 1].time);
            let before = series::timestamp(first - step).filter(|_| first - step >= start);
            let after = series::timestamp(last + step).filter(|_| horizon - last > 1.5 * step);
            Self {
                began: series::timestamp(first).map(|time| When::bounded(before, time)),
                ended: after.map(|time| When::bounded(series::timestamp(last), time)),
                ..Self::new(&history.labels, history.cite_label("alertname"), owners)
            }
        };
        samples.chunk_by(|a, b| b.time - a.time <= 1.5 * step).map(stretch).collect()
    }

    pub fn is_severe(&self) -> bool {
        ["critical", "page", "high", "error", "p1"].iter().any(|it| self.severity.eq_ignore_ascii_case(it))
    }

    /// Whether somebody has said that it needs no attention.
    pub fn is_slight(&self) -> bool {
        self.is_muted == Some(true) || self.severity.eq_ignore_ascii_case("info")
    }

    /// Whether one that began no earlier is the same stretch.
    fn runs_into(&self, next: &Self) -> bool {
        let has_ended = self.ended.zip(next.began).is_some_and(|(end, start)| end.time < start.time);
        (self.name, &self.subject) == (next.name, &next.subject) && !has_ended
    }

    fn joined(self, next: Self) -> Self {
        let is_firing_time = !next.counts_pending && next.began.is_some_and(|it| it.precision != Precision::AtOrBefore);
        let takes_next = self.began.is_none() || self.counts_pending && is_firing_time;
        let (began, counts_pending) =
            if takes_next { (next.began, next.counts_pending) } else { (self.began, self.counts_pending) };
        Self {
            began,
            counts_pending,
            severity: if next.is_severe() { next.severity } else { self.severity },
            text: self.text.or(next.text),
            ended: self.ended.zip(next.ended).map(|(a, b)| a.max(b)),
            expires: self.expires.zip(next.expires).map(|(a, b)| a.max(b)),
            is_muted: self.is_muted.into_iter().chain(next.is_muted).min(),
            ..self
        }
    }
}
