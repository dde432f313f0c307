//! This module makes a report's first screen: the title, the status, an account of each incident, and a line for each
//! other fault.

use itertools::Itertools;

use super::account::{Account, Answer};
use super::phrases::Clock;
use super::{story, title};
use crate::facts::gke::Upgrade;
use crate::model::Severity;
use crate::replay::Conclusion;
use crate::replay::postmortem::{Incident, Postmortem, Story};
use crate::wording::words::count;

pub struct Summary {
    pub title: String,
    pub status: &'static str,
    /// `critical`, `warning`, `recovery` or `info`
    pub tone: &'static str,
    /// Never empty. Without an incident, one tells what was found.
    pub accounts: Vec<Account>,
    pub others: Option<Answer>,
}

impl Summary {
    pub fn new(facts: &Postmortem, clock: &Clock) -> Self {
        let told = facts.told();
        let account = |(incident, number): (&&Incident, usize)| Account {
            heading: (told.len() > 1).then(|| format!("Incident {number}: {}", title::of_incident(facts, incident))),
            ..Account::of_incident(facts, incident, clock)
        };
        let accounts = told.iter().zip(1..).map(account).pad_using(1, |_| Account::without_incident(facts, clock));
        let (status, tone) = status(facts);
        let title = title::of_report(facts, clock);
        Self { title, status, tone, accounts: accounts.collect(), others: others(facts, clock) }
    }
}

/// The incidents that are not told in full. Nothing in the evidence joins them to those that are.
fn others(facts: &Postmortem, clock: &Clock) -> Option<Answer> {
    let line = |incident: &Incident| match facts.stories_of(incident).first() {
        Some(story) => format!("{} ({})", story::statement(&story.root), clock.span(incident.span)),
        None => format!("{} ({})", title::of_incident(facts, incident), clock.span(incident.span)),
    };
    let others = facts.incidents.shown.iter().filter(|incident| !incident.is_told).map(line);
    let more = (facts.incidents.more > 0).then(|| format!("{} more", count(facts.incidents.more, "incident")));
    let lines = others.chain(more).collect_vec();
    (!lines.is_empty()).then(|| Answer::new("Other faults", "causes", lines, ""))
}

fn status(facts: &Postmortem) -> (&'static str, &'static str) {
    let findings = || facts.stories.shown.iter().flat_map(Story::findings);
    let worst = findings().filter(|finding| finding.is_problem()).map(|finding| finding.severity).max();
    let is_down = |incident: &Incident| !incident.is_over() && !incident.leading.is_empty();
    let told = facts.told();
    let is_over = !told.is_empty() && told.iter().all(|incident| incident.is_over());
    let is_failing = worst == Some(Severity::Critical) || facts.incidents.shown.iter().any(is_down);
    // A log that stops during an outage does not show how that went on.
    let is_seen_last = |incident: &Incident| {
        incident.span.last_seen.zip(facts.analysis.at).is_none_or(|(seen, at)| at.as_second() - seen.as_second() <= 300)
    };
    match worst {
        _ if is_failing && is_over => ("Recovered, but faults remain", "warning"),
        None if is_failing && !facts.incidents.shown.iter().filter(|it| is_down(it)).any(is_seen_last) => {
            ("End not recorded", "warning")
        }
        _ if is_failing => ("Ongoing", "critical"),
        _ if facts.upgrades.iter().any(Upgrade::is_running) => ("In progress", "warning"),
        Some(_) => ("Follow-up needed", "warning"),
        None if findings().next().is_some() || !told.is_empty() => ("Resolved", "recovery"),
        None if !facts.analysis.unexplained.is_empty() => ("Follow-up needed", "warning"),
        None if facts.analysis.verdict == Conclusion::Inconclusive => ("Inconclusive", "info"),
        None => ("No fault found", "info"),
    }
}
