//! This module writes a report's title, which says what failed, for how long, and after what.

use super::harm;
use super::phrases::{Clock, percent};
use crate::facts::gke::{Outcome, Upgrade};
use crate::model::{Action, Effect, State};
use crate::render::summary::inconclusive;
use crate::replay::postmortem::{Harm, Incident, Postmortem, Role};
use crate::replay::{Conclusion, own_words};
use crate::wording::words::capitalized;

pub fn of_report(facts: &Postmortem, clock: &Clock) -> String {
    let told = facts.told();
    let is_about = |upgrade: &&Upgrade| told.first().is_none_or(|incident| bears_on(upgrade, incident));
    if let Some(upgrade) = facts.upgrades.iter().find(is_about) {
        return of_upgrade(upgrade);
    }
    match (&told[..], facts.stories.shown.first()) {
        ([incident], _) => of_incident(facts, incident),
        ([_, ..], _) => {
            let starts = told.iter().filter_map(|incident| Some(clock.time(incident.span.began?.time)));
            format!("{} separate incidents, seen from {}", told.len(), starts.collect::<Vec<_>>().join(" and from "))
        }
        ([], Some(story)) => capitalized(&story.root.summary),
        ([], None) if facts.analysis.verdict == Conclusion::Healthy => "No fault found in what was collected".into(),
        ([], None) if facts.analysis.unexplained.is_empty() => capitalized(&inconclusive(&facts.analysis)),
        ([], None) => "No root cause found, but there are warnings".into(),
    }
}

/// An upgrade that had ended well before an incident began is no part of it.
pub fn bears_on(upgrade: &Upgrade, incident: &Incident) -> bool {
    let began = incident.span.began.and_then(|began| began.earliest());
    upgrade.outcome != Outcome::Completed || upgrade.end().is_none_or(|end| began <= Some(end))
}

fn of_upgrade(upgrade: &Upgrade) -> String {
    let ending = match upgrade.outcome {
        Outcome::Running => "is running",
        Outcome::RollingBack => "is being rolled back",
        Outcome::Completed => "completed",
        Outcome::Cancelled => "stopped half done",
        Outcome::Failed => "failed",
        Outcome::RolledBack => "was rolled back",
        Outcome::Unknown => "ended",
    };
    capitalized(&format!("{} of node pool {} {ending}", upgrade.noun(), upgrade.place.pool))
}

pub fn of_incident(facts: &Postmortem, incident: &Incident) -> String {
    let stories = facts.stories_of(incident);
    let root = stories.first().map(|story| &story.root);
    let is_over = incident.span.ended.is_some();
    let length = match (incident.span.lasted().filter(|_| is_over), &incident.leading[..]) {
        (Some(length), [] | [_]) => format!(" for {length}"),
        (Some(length), [first, ..]) if first.is_of_endpoints() => format!(" in an outage of {length}"),
        (Some(length), _) => format!(" on and off for {length}"),
        (None, _) => String::new(),
    };
    let change = incident.moment(Role::Trigger).map(|entry| match entry.headline.as_str() {
        made if made == Action::Created.as_str() || made == Action::Recreated.as_str() => {
            format!("creating {}", entry.subject)
        }
        made if made == Action::Deleted.as_str() => format!("deleting {}", entry.subject),
        _ => format!("a change to {}", entry.subject),
    });
    let after = match (&change, root) {
        (Some(change), _) => format!(" after {change}"),
        (None, Some(root)) if root.effect == Effect::NodeDown => {
            format!(" {} {} failed", if is_over { "when" } else { "since" }, root.subject)
        }
        _ => String::new(),
    };
    let fail = if is_over || incident.span.began.is_none() { "failed" } else { "were failing" };
    let (services, has) = (harm::emptied(incident), if is_over { "had" } else { "has" });
    let first = incident.leading.first();
    let of = first.filter(|impact| !impact.is_of_probe()).map(|impact| format!(" to {}", impact.subject));
    let of = of.unwrap_or_default();
    capitalized(&match (first.map(|impact| &impact.harm), &services[..]) {
        (Some(Harm::FailedRequests(_)), _) => match incident.requests().map(|(_, failed, made)| (failed, made)) {
            Some((_, 1)) | None => format!("One request{of} failed"),
            Some((failed, made)) if failed == made => format!("all requests{of} {fail}{length}{after}"),
            Some((failed, made)) => {
                format!("{} of requests{of} {fail}{length}{after}", percent(failed as f64 / made as f64))
            }
        },
        (Some(Harm::ErrorShare { share, .. }), _) => {
            format!("{} of requests{of} {fail}{length}{after}", percent(*share))
        }
        (_, [service]) if incident.moment(Role::Trigger).is_some_and(|entry| entry.subject == **service) => {
            format!("{service} {has} no ready endpoints{length}")
        }
        (_, [service]) => format!("{service} {has} no ready endpoints{length}{after}"),
        (_, [_, ..]) => match change {
            Some(change) => format!("{change} took down {} Services{length}", services.len()),
            None => format!("{} Services lost all their ready endpoints{length}{after}", services.len()),
        },
        (harm, []) => match (root, harm, incident.moment(Role::Alert)) {
            (Some(root), ..) if root.state == State::Active => own_words(root).into(),
            (Some(root), ..) => format!("{} had a fault{length}", root.subject),
            (_, Some(Harm::Unreachable { summary, .. }), _) => summary.clone(),
            (.., Some(alert)) => format!("the alert {} fired{length}", alert.headline),
            _ => "a fault that is not listed here".into(),
        },
    })
}
