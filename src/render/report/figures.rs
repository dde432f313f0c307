//! This module gives an incident's key figures, such as the time to recover. All times count from its start, and each
//! figure says what it rests on.

use super::phrases::{Clock, percent};
use crate::model::{Precision, When, lasted};
use crate::replay::postmortem::{Harm, Incident, Postmortem, Role};
use crate::wording::words::thousands;

pub struct Figure {
    pub label: &'static str,
    pub value: String,
    pub note: String,
}

fn figure(label: &'static str, value: impl Into<String>, note: impl Into<String>) -> Figure {
    Figure { label, value: value.into(), note: note.into() }
}

/// None where nothing was seen to begin or counted, as in most single snapshots.
pub fn of(facts: &Postmortem, incident: &Incident, clock: &Clock) -> Vec<Figure> {
    let share = failed_share(incident);
    let is_dated = |began: &When| began.earliest().is_some() || incident.span.ended.is_some() || share.is_some();
    let Some(began) = incident.span.began.filter(is_dated) else { return Vec::from_iter(share) };
    let until = |end: When| lasted(began, Some(end), None).unwrap_or("unknown".into());
    let detect = match incident.moment(Role::Alert) {
        Some(alert) => {
            let value = if alert.when.time < began.earliest().unwrap_or(alert.when.time) {
                "0s".into()
            } else {
                until(alert.when)
            };
            figure("Time to detect", value, format!("alert {} {}", alert.headline, clock.when(alert.when)))
        }
        None if facts.has_alerts => figure("Time to detect", "unknown", "no alert in the input fired for it"),
        None => figure("Time to detect", "unknown", "the input holds no alerts"),
    };
    let fix = incident.moment(Role::Fix).map(|fix| (fix, "fix"));
    let fix = fix.or(incident.moment(Role::LastChangeBeforeEnd).map(|change| (change, "last change")));
    let mitigate =
        fix.map(|(fix, name)| figure("Time to mitigate", until(fix.when), format!("{name} {}", clock.when(fix.when))));
    let length = incident.span.lasted().unwrap_or("unknown".into());
    let recover = match incident.span.ended {
        Some(ended) => {
            figure("Time to recover", length, format!("recovered {}{}", clock.when(ended), several(incident, "after")))
        }
        None => figure(
            "Not over",
            length,
            incident.span.last_seen.map(|seen| format!("still failing at {}", clock.time(seen))).unwrap_or_default(),
        ),
    };
    let start = match began.precision {
        Precision::Exact => figure("Began", clock.time(began.time), clock.zone_name()),
        _ => figure(
            "Began",
            format!("≤{}", clock.time(began.time)),
            format!("{}, {}", clock.when(began), clock.zone_name()),
        ),
    };
    let detect = Some(detect).filter(|_| !incident.leading.is_empty() || !incident.stories.is_empty());
    [Some(start), share, detect, mitigate, Some(recover)].into_iter().flatten().collect()
}

fn failed_share(incident: &Incident) -> Option<Figure> {
    let first = incident.impacts().find(|impact| impact.is_measured())?;
    let (share, note) = match &first.harm {
        Harm::ErrorShare { series, share } => (*share, format!("by the series {series}")),
        _ => {
            let (_, failed, made) = incident.requests()?;
            let source = if first.is_of_probe() { "probe requests" } else { "logged requests" };
            (
                failed as f64 / made as f64,
                format!("{} of {} {source}", thousands(failed as i64), thousands(made as i64)),
            )
        }
    };
    Some(figure("Failed requests", percent(share), note + &several(incident, "in")))
}

/// `, in 2 outages`, where requests succeeded between them.
fn several(incident: &Incident, preposition: &str) -> String {
    let first = incident.leading.first().filter(|first| first.is_measured());
    match incident.leading.iter().filter(|it| first.is_some_and(|first| first.subject == it.subject)).count() {
        ..2 => String::new(),
        outages => format!(", {preposition} {outages} outages"),
    }
}
