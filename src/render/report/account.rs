//! This module answers the questions that a reader of a postmortem has first: what broke, what set it off, why, who
//! noticed, and what ended it.

use itertools::Itertools;

use super::figures::{self, Figure};
use super::phrases::{Clock, sentence};
use super::{harm, story, title};
use crate::facts::gke::Upgrade;
use crate::model::{Effect, State};
use crate::replay::postmortem::{Incident, Postmortem, Role, Story};
use crate::replay::timeline::{Entry, Level};
use crate::wording::words::{brief, some};

/// How many lines each answer has at most.
const LINES: usize = 4;
const NO_TRIGGER: &str = "The evidence shows no change that set it off";
const NO_RESOLUTION: &str = "The evidence shows nothing that was resolved";

pub struct Account {
    /// Set where there are several.
    pub heading: Option<String>,
    pub figures: Vec<Figure>,
    pub answers: Vec<Answer>,
}

pub struct Answer {
    pub label: &'static str,
    /// The section that has the detail.
    pub anchor: &'static str,
    pub lines: Vec<String>,
}

impl Answer {
    pub fn new(
        label: &'static str,
        anchor: &'static str,
        lines: impl IntoIterator<Item = String>,
        otherwise: &str,
    ) -> Self {
        let all = lines.into_iter().unique().collect_vec();
        let more = (all.len() > LINES).then(|| "More below".to_string());
        let lines = all.into_iter().take(LINES).chain(more).pad_using(1, |_| otherwise.into());
        Self { label, anchor, lines: lines.map(|line| sentence(&line)).collect() }
    }
}

impl Account {
    pub fn of_incident(facts: &Postmortem, incident: &Incident, clock: &Clock) -> Self {
        let stories = facts.stories_of(incident);
        let upgrades = facts.upgrades.iter().filter(|upgrade| title::bears_on(upgrade, incident)).collect_vec();
        let triggers = upgrade_starts(&upgrades, clock).chain(trigger(incident, clock));
        let resolution = upgrade_outcomes(&upgrades, clock).chain(resolution(incident, &stories, clock));
        let harms = harm::sentences(incident, clock).into_iter().chain(harm::delays(stories.iter().copied()));
        let no_harm = match facts.services {
            0 => "Unknown: the evidence shows neither requests nor a Service's endpoints",
            _ => "None seen: the evidence shows no failed request and no Service without endpoints for this fault",
        };
        let detection = detection(incident, clock);
        let answers = [
            Some(Answer::new("Impact", "impact", harms, no_harm)),
            Some(Answer::new("Trigger", "causes", triggers, NO_TRIGGER)),
            Some(Answer::new("Root cause", "causes", causes(&stories, clock), "Unknown: no finding explains it")),
            (!detection.is_empty()).then(|| Answer::new("Detection", "timeline", detection, "")),
            Some(Answer::new("Resolution", "resolution", resolution, NO_RESOLUTION)),
        ];
        let figures = figures::of(facts, incident, clock);
        Self { heading: None, figures, answers: answers.into_iter().flatten().collect() }
    }

    /// Where nothing failed, one line stands for all findings of a code.
    pub fn without_incident(facts: &Postmortem, clock: &Clock) -> Self {
        let (stories, upgrades) = (&facts.stories.shown, facts.upgrades.iter().collect_vec());
        let sizes = stories.iter().counts_by(|story| story.root.code);
        let findings =
            stories.iter().unique_by(|story| story.root.code).map(|story| match sizes[story.root.code] - 1 {
                0 => story::statement(&story.root),
                more => format!("{} (and {more} similar)", story::statement(&story.root)),
            });
        let last_changes = stories.iter().filter_map(|story| story.last_change.as_ref());
        let triggers = last_changes.map(|change| format!("Last change before it: {}", clock.dated(change)));
        let resolution = story::resolution(facts, clock).into_iter().map(|link| link.text);
        let answers = vec![
            Answer::new("Impact", "impact", harm::notes(facts, clock), ""),
            Answer::new("Trigger", "causes", upgrade_starts(&upgrades, clock).chain(triggers), NO_TRIGGER),
            Answer::new("Findings", "causes", findings, "No rule found a fault"),
            Answer::new("Resolution", "resolution", resolution, NO_RESOLUTION),
        ];
        Self { heading: None, figures: Vec::new(), answers }
    }
}

fn upgrade_starts(upgrades: &[&Upgrade], clock: &Clock) -> impl Iterator<Item = String> {
    upgrades.iter().filter_map(|upgrade| story::upgrade_start(upgrade, clock))
}

fn upgrade_outcomes(upgrades: &[&Upgrade], clock: &Clock) -> impl Iterator<Item = String> {
    upgrades.iter().flat_map(|upgrade| story::upgrade_outcome(upgrade, clock)).map(|link| link.text)
}

/// The releases that came before the failures began, or those that came after.
fn releases(incident: &Incident, clock: &Clock, is_late: bool) -> Vec<String> {
    let fix = incident.moment(Role::Fix).or(incident.moment(Role::LastChangeBeforeEnd));
    let trigger = incident.moment(Role::Trigger).or(incident.moment(Role::LastChange));
    let distance = |release: &Entry, change: Option<&Entry>| {
        change.map_or(u64::MAX, |change| change.when.time.as_second().abs_diff(release.when.time.as_second()))
    };
    let own = incident.moments(Role::Release).filter(|it| (distance(it, fix) < distance(it, trigger)) == is_late);
    own.map(|release| format!("Around that time, {}", clock.dated(release))).collect()
}

fn trigger(incident: &Incident, clock: &Clock) -> Vec<String> {
    let lines = incident.moments.iter().filter_map(|moment| {
        let lead = match moment.role {
            Role::Trigger => "",
            Role::LastChange => "Not proven. The last change before it was to ",
            Role::TookEffect => "It took effect at a restart. ",
            _ => return None,
        };
        Some(format!("{lead}{}", clock.dated(&moment.entry)))
    });
    lines.chain(releases(incident, clock, false)).collect()
}

/// The root, the line of its log that says why, and the workloads that it took with it.
fn causes(stories: &[&Story], clock: &Clock) -> Vec<String> {
    let Some((first, others)) = stories.split_first() else { return Vec::new() };
    let statement = story::statement(&first.root);
    let logged = first.root.evidence.iter().rfind(|cited| cited.field.is_empty() && !first.is_of_cloud());
    let detail = first.root.details.iter().find(|detail| detail.label == "log").map(|detail| &detail.text);
    let logged = detail.or(logged.map(|cited| &cited.quote));
    let is_of_node = first.root.subject.kind == "Node" && first.root.effect == Effect::NodeDown;
    let marked = first.root.history.first().filter(|_| is_of_node).map(|episode| episode.began);
    let pods = first.root.details.iter().find(|detail| detail.label == "pods");
    let pods = pods.map(|pods| format!(". It ran {}", pods.text)).unwrap_or_default();
    let victims = harm::names(first.victims().map(|victim| &victim.subject));
    let also = some(others.iter().map(|story| &story.root.subject).filter(|it| !first.subjects.contains(it)).unique());
    let lines = [
        Some(statement),
        marked.map(|began| format!("Kubernetes marked it as failed {}{pods}", clock.when(began))),
        // A finding of the floor has the line in its summary.
        logged.filter(|_| !first.root.weight.is_unexplained).map(|line| format!("From the log: “{}”", brief(line))),
        (!victims.is_empty()).then(|| format!("Failed because of it: {victims}")),
        (!also.is_empty()).then(|| format!("{also} had errors at the same time")),
    ];
    lines.into_iter().flatten().collect()
}

fn detection(incident: &Incident, clock: &Clock) -> Vec<String> {
    let alerts = incident.moments(Role::Alert).map(|it| format!("{}: {}", clock.when(it.when), it.summary));
    let note = incident
        .moments(Role::FirstNote)
        .map(|it| format!("First note, {}: “{}”", clock.when(it.when), brief(&it.summary)));
    alerts.chain(note).collect()
}

fn resolution(incident: &Incident, stories: &[&Story], clock: &Clock) -> Vec<String> {
    let told = |role, lead: &'static str| incident.moments(role).map(move |it| format!("{lead}{}", clock.dated(it)));
    let mut lines = told(Role::Fix, "Fixed by a change to ").collect_vec();
    lines.extend(told(Role::LastChangeBeforeEnd, "The last change before the recovery was to "));
    lines.extend(releases(incident, clock, true));
    let healed = |entry: &Entry| match (entry.subject.kind.as_str(), entry.level) {
        ("Node", Level::Recovery) => format!("{} came back, and was ready {}", entry.subject, clock.when(entry.when)),
        ("Node", _) => format!("{} was marked as failed {}", entry.subject, clock.when(entry.when)),
        _ => clock.dated(entry),
    };
    let healing = incident.moments(Role::Healing).sorted_by_key(|it| it.subject.kind != "Node").map(healed).join(". ");
    lines.extend((!healing.is_empty()).then(|| format!("{healing}. The input shows no change that did this")));
    let is_explained =
        !lines.is_empty() || stories.iter().any(|story| story.is_of_cloud() || story.root.code.starts_with("gke."));
    let what = match incident.leading.first() {
        Some(impact) if impact.is_measured() && impact.end.is_some() => "Requests succeeded again",
        Some(impact) if impact.is_of_endpoints() => "Endpoints were back",
        _ => "It was over",
    };
    let why = if is_explained { "" } else { ". No recorded change explains why" };
    lines.extend(incident.span.ended.map(|ended| format!("{what} {}{why}", clock.when(ended))));

    let open = stories.iter().filter(|story| story.root.state == State::Active && !story.is_of_cloud());
    let down = incident.impacts().filter(|impact| impact.end.is_none() && !impact.is_measured());
    let open = some(open.map(|story| &story.root.subject).chain(down.map(|impact| &impact.subject)).unique());
    match incident.span.last_seen {
        _ if !open.is_empty() => lines.push(format!("{}: {open}", story::unresolved(clock))),
        Some(seen) if incident.span.ended.is_none() && !incident.leading.is_empty() => {
            lines.push(format!("No recovery is on record. The last failure is at {}", clock.time(seen)));
        }
        _ => {}
    }
    lines
}
