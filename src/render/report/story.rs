//! This module tells each root cause as a tree from its trigger to what it broke, and says what ended it.

use itertools::Itertools;

use super::phrases::Clock;
use crate::facts::gke::{Outcome, Role, Upgrade};
use crate::model::{Detail, Effect, Evidence, Finding, State, clock, is_workload};
use crate::replay::postmortem::{self, Postmortem, Span, Story};
use crate::replay::{AT_THE_TIME, own_words};
use crate::wording::words::some;

/// How many of a finding's episodes are listed.
const EPISODES: usize = 5;

/// A finding in one sentence. One that is over is quoted, since a rule speaks in the present.
pub fn statement(finding: &Finding) -> String {
    match finding.state {
        State::Resolved if !finding.history.is_empty() => format!("At the time: “{}”", own_words(finding)),
        _ => finding.summary.clone(),
    }
}

pub struct CauseSection<'a> {
    pub root: &'a Finding,
    pub title: String,
    /// The severity, or `resolved`.
    pub label: &'static str,
    pub seen: Vec<String>,
    /// The changes that led up to it.
    pub changes: Vec<ChainStep<'a>>,
    /// What it broke, depth first.
    pub victims: Vec<Victim<'a>>,
}

pub struct ChainStep<'a> {
    pub role: &'static str,
    pub text: String,
    pub evidence: &'a [Evidence],
}

/// A symptom, and the link from its cause to it.
pub struct Victim<'a> {
    /// From 1, for a direct symptom of the root.
    pub depth: usize,
    /// Why the cause reaches it.
    pub reason: String,
    pub text: String,
    pub when: Option<String>,
    pub evidence: &'a [Evidence],
}

fn link<'a>(role: &'static str, text: String, evidence: &'a [Evidence]) -> ChainStep<'a> {
    ChainStep { role, text, evidence }
}

impl<'a> CauseSection<'a> {
    pub fn new(story: &'a Story, clock: &Clock) -> Self {
        let root = &story.root;
        let since = root.since.filter(|_| root.history.is_empty()).map(|since| format!("since {}", clock.time(since)));
        let seen = root.history.iter().take(EPISODES).map(|episode| episode.span(|time| clock.time(time)));
        let more = (root.history.len() > EPISODES).then(|| format!("and {} more times", root.history.len() - EPISODES));
        Self {
            root,
            title: statement(root),
            label: if root.state == State::Resolved { "resolved" } else { story.severity.as_str() },
            seen: since.into_iter().chain(seen).chain(more).collect(),
            changes: changes(story, clock),
            victims: victims(story, clock),
        }
    }

    /// Without the one that the title quotes.
    pub fn details(&self) -> impl Iterator<Item = &Detail> {
        self.root.details.iter().filter(|detail| detail.label != AT_THE_TIME)
    }

    /// How many levels of the tree end after a victim.
    pub fn levels_closed_by(&self, index: &usize) -> usize {
        let next = self.victims.get(index + 1).map_or(1, |next| next.depth);
        self.victims[*index].depth.saturating_sub(next)
    }

    pub fn has_victims_below(&self, index: &usize) -> bool {
        self.victims.get(index + 1).is_some_and(|next| next.depth > self.victims[*index].depth)
    }
}

fn changes<'a>(story: &'a Story, clock: &Clock) -> Vec<ChainStep<'a>> {
    let episodes = story.root.history.iter().take(EPISODES);
    let roles = episodes.flat_map(|it| [("caused by change", &it.opened_by), ("took effect", &it.applied_by)]);
    let changes = roles
        .filter_map(|(role, change)| change.as_ref().map(|change| link(role, clock.change(change), &change.evidence)));
    let last = story.last_change.iter().map(|entry| link("last change before", clock.dated(entry), &entry.evidence));
    changes.chain(last).collect()
}

fn victims<'a>(story: &'a Story, clock: &Clock) -> Vec<Victim<'a>> {
    let plain = |depth, reason: String, text| Victim { depth, reason, text, when: None, evidence: &[] };
    let routes = |cause: &Finding, depth| {
        let reason = format!("its traffic goes to {}", cause.subject);
        (!cause.affects.is_empty()).then(|| plain(depth, reason, some(&cause.affects)))
    };
    let mut victims = Vec::from_iter(routes(&story.root, 1));
    let mut causes = vec![&story.root];
    for (symptom, depth) in &story.symptoms.shown {
        causes.truncate(*depth);
        let span = Span::around(symptom.history.iter().map(Span::of_episode));
        victims.push(Victim {
            depth: *depth,
            reason: reason(causes[causes.len() - 1], symptom),
            text: statement(symptom),
            when: span.filter(|_| symptom.effect != Effect::Outage).map(|span| clock.span(span)),
            evidence: &symptom.evidence,
        });
        victims.extend(routes(symptom, depth + 1));
        causes.push(symptom);
    }
    let more = format!("{} more; `inquest analyze --verbose` lists them", story.symptoms.more);
    victims.extend((story.symptoms.more > 0).then(|| plain(1, "not shown".into(), more)));
    victims
}

/// The relation through which a cause reaches a symptom.
fn reason(cause: &Finding, symptom: &Finding) -> String {
    let (from, to) = (&cause.subject, &symptom.subject);
    let runs_pods = |kind: &str| kind == "Pod" || is_workload(kind);
    match (from.kind.as_str(), to.kind.as_str()) {
        _ if from == to => "the same fault, seen in another way".into(),
        _ if symptom.effect == Effect::Outage => format!("its requests failed as the pods of {from} moved"),
        ("Node", "Service") => format!("its endpoints are pods on {from}"),
        ("Node", kind) if runs_pods(kind) && cause.effect == Effect::NodeDown => format!("it has pods on {from}"),
        (kind, "Service") if runs_pods(kind) && symptom.effect == Effect::NoEndpoints => {
            format!("its endpoints are the pods of {from}")
        }
        ("Service", kind) if runs_pods(kind) => format!("it calls {from}"),
        ("Service", _) if symptom.effect == Effect::NoRoute => format!("its traffic goes to {from}"),
        ("ConfigMap" | "Secret", kind) if runs_pods(kind) => format!("its pods use {from}"),
        ("PersistentVolumeClaim", kind) if runs_pods(kind) => format!("its pods mount {from}"),
        (kind, _) if runs_pods(kind) && kind != "DaemonSet" && symptom.effect == Effect::CallsFail => {
            format!("it calls {from}")
        }
        _ => format!("it depends on {from}"),
    }
}

fn remedies<'a>(story: &'a Story, clock: &Clock) -> Vec<ChainStep<'a>> {
    let root = &story.root;
    let ended = root.history.iter().take(EPISODES).filter_map(|episode| match (&episode.closed_by, episode.ended?) {
        (Some(change), _) => Some(link("fixed by", clock.change(change), &change.evidence)),
        // An upgrade's own outcome tells how these ended.
        (None, _) if story.is_of_cloud() => None,
        (None, ended) => {
            Some(link("over", format!("{}: {} ended {}", root.subject, root.code, clock.when(ended)), &[]))
        }
    });
    ended.collect()
}

pub fn unresolved(clock: &Clock) -> String {
    format!(
        "Not resolved in the last snapshot{}",
        clock.now.map(|now| format!(", at {}", clock.time(now))).unwrap_or_default()
    )
}

pub fn resolution<'a>(facts: &'a Postmortem, clock: &Clock) -> Vec<ChainStep<'a>> {
    let mut links = facts.upgrades.iter().flat_map(|upgrade| upgrade_outcome(upgrade, clock)).collect_vec();
    let moments = facts.told().into_iter().flat_map(|incident| &incident.moments);
    links.extend(moments.filter_map(|moment| {
        let role = match moment.role {
            postmortem::Role::Attempt => "also changed",
            postmortem::Role::Fix => "fixed by",
            postmortem::Role::LastChangeBeforeEnd => "last change before",
            postmortem::Role::Healing => "by itself",
            postmortem::Role::Ended => "recovered",
            _ => return None,
        };
        Some(link(role, clock.dated(&moment.entry), &moment.entry.evidence))
    }));
    let is_told = |index: &usize| facts.told().iter().any(|incident| incident.stories.contains(index));
    let others = facts.stories.shown.iter().enumerate().filter(|(index, _)| !is_told(index));
    links.extend(others.flat_map(|(_, story)| remedies(story, clock)).unique_by(|link| link.text.clone()));
    let open = facts.stories.shown.iter().filter(|story| story.root.state == State::Active && !story.is_of_cloud());
    let open = some(open.map(|story| &story.root.subject).unique());
    links.extend((!open.is_empty()).then(|| link("open", format!("{}: {open}", unresolved(clock)), &[])));
    links
}

pub fn upgrade_start(upgrade: &Upgrade, clock: &Clock) -> Option<String> {
    let step = upgrade.steps.first()?;
    let by = step.starter().map(|by| format!(" by {by}")).unwrap_or_default();
    Some(format!("The {}{} was started{by} at {}", upgrade.noun(), upgrade.versions(), clock.time(step.start?)))
}

/// The cancels, rollbacks and resumes, and how the last operation ended.
pub fn upgrade_outcome<'a>(upgrade: &'a Upgrade, clock: &Clock) -> Vec<ChainStep<'a>> {
    let mut links = Vec::new();
    for (index, step) in upgrade.steps.iter().enumerate() {
        let role = step.role.as_str();
        if let Some(cancel) = &step.cancel {
            let by = cancel.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
            let text = format!("The {role} was cancelled{by} at {}", clock.time(cancel.time));
            links.push(link("cancelled", text, std::slice::from_ref(&cancel.evidence)));
        }
        if index + 1 < upgrade.steps.len() {
            continue;
        }
        let took = step.seconds().map(|seconds| format!(", after {}", clock::duration(seconds))).unwrap_or_default();
        let at = step.end.map(|end| format!(" at {}{took}", clock.time(end))).unwrap_or_default();
        let (label, text) = match upgrade.outcome {
            Outcome::Running | Outcome::RollingBack => {
                let stage = upgrade.stage().map(|stage| format!(", in {}", stage.name)).unwrap_or_default();
                ("open", format!("The {role} was still running in the last snapshot{stage}"))
            }
            Outcome::Cancelled => {
                ("open", format!("The {role} stopped half done{at}, and was neither resumed nor rolled back"))
            }
            Outcome::Failed => ("open", format!("The {role} failed{at}, and was neither resumed nor rolled back")),
            Outcome::Unknown => ("over", format!("The {role} ended{at}; the evidence does not show how")),
            Outcome::Completed | Outcome::RolledBack => {
                let version = if step.role == Role::Rollback { &upgrade.from_version } else { &upgrade.to_version };
                let version = version.as_ref().map(|version| format!(" to {version}")).unwrap_or_default();
                ("finished", format!("The {role}{version} finished{at}"))
            }
        };
        links.push(link(label, text, &step.end_evidence));
    }
    links
}
