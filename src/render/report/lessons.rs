//! This module says what would have stopped an incident, kept it small, or ended it sooner. Each lesson names the
//! evidence for it.

use itertools::Itertools;

use super::harm;
use super::phrases::Clock;
use crate::model::{Action, Effect, Reason, clock, is_workload};
use crate::replay::postmortem::{Harm, Impact, Incident, Postmortem, Role, Story};
use crate::replay::timeline::Entry;
use crate::wording::words::some;

/// Field managers of commands that change an object in place, behind its manifest's back.
const BY_HAND: [&str; 6] =
    ["kubectl-patch", "kubectl-edit", "kubectl-set", "kubectl-label", "kubectl-scale", "kubectl-rollout"];
/// An alert, or a fix after an alert, that takes this many seconds is worth a follow-up.
const LATE_ALERT: i64 = 60;
const SLOW_FIX: i64 = 120;

/// Why Kubernetes sent requests to pods that failed them.
fn readiness(incident: &Incident, stories: &[&Story]) -> Option<String> {
    let story = stories.first().filter(|_| incident.impacts().any(Impact::is_measured))?;
    let (subject, pods) = (&story.root.subject, story.stayed_ready.as_ref()?);
    let is_own_fault = story.root.effect != Effect::CallsFail && !story.is_of_cloud();
    is_own_fault.then(|| match &pods.probe {
        Some(asks) => format!("The readiness probe of {subject} ({asks}) did not notice: its pods stayed ready while requests failed. Make it check what the failing requests need."),
        None => format!("{subject} has no readiness probe, so its pods counted as ready while requests failed. Add one that checks what those requests need."),
    })
}

fn rollout(incident: &Incident, stories: &[&Story]) -> Option<String> {
    let story = stories.first().filter(|story| story.stayed_ready.is_some() && incident.requests().is_some())?;
    let is_rollout = story
        .triggers()
        .any(|it| it.subject == story.root.subject && it.fields.iter().any(|field| field.contains("template")));
    is_rollout.then(|| format!("Nothing stopped the rollout of {} when requests began to fail. Send a new revision a small share of the traffic first, and roll it back when its error rate rises.", story.root.subject))
}

fn detection(facts: &Postmortem, incident: &Incident) -> Option<String> {
    let began = incident.span.began.filter(|_| !incident.leading.is_empty())?;
    match incident.moment(Role::Alert) {
        Some(alert) => {
            let delay = clock::whole_seconds(began.time, alert.when.earliest()?);
            (delay >= LATE_ALERT).then(|| format!("The alert {} fired {} after the failures began. Check its `for` and the window of its query.", alert.headline, at_least(began.earliest() == Some(began.time), delay)))
        }
        None if incident.requests().is_none() => None,
        None if facts.has_alerts => Some("None of the alerts in the input fired for this incident. Add one on the share of failed requests.".into()),
        None => Some("The input holds no alerts. Check that one fired when requests failed, and give it as one more input to get the time to detect.".into()),
    }
}

fn at_least(is_exact: bool, seconds: i64) -> String {
    format!("{}{}", if is_exact { "" } else { "at least " }, clock::duration(seconds))
}

fn fix_of(incident: &Incident) -> Option<&Entry> {
    incident.moment(Role::Fix).or(incident.moment(Role::LastChangeBeforeEnd))
}

fn response(incident: &Incident, clock: &Clock) -> Option<String> {
    let (alert, fix, trigger) = (incident.moment(Role::Alert)?, fix_of(incident)?, incident.moment(Role::Trigger)?);
    let delay = clock::whole_seconds(alert.when.time, fix.when.earliest()?);
    (delay >= SLOW_FIX && fix.subject == trigger.subject).then(|| {
        let delay = at_least(fix.when.earliest() == Some(fix.when.time), delay);
        format!("The fix came {delay} after the alert, and {} had been changed {}. Show recent changes in the alert, and make undoing them the runbook's first step.", trigger.subject, clock.when(trigger.when))
    })
}

/// A fix with kubectl does not last where a tool deploys from a source.
fn drift(incident: &Incident) -> Option<String> {
    let (trigger, fix) = (incident.moment(Role::Trigger)?, fix_of(incident)?);
    let tools =
        [("argocd", "Argo CD"), ("kustomize-controller", "Flux"), ("helm-controller", "Flux"), ("helm", "Helm")];
    let deployed_by = trigger.by.as_deref()?.to_lowercase();
    let (_, tool) = tools.into_iter().find(|(manager, _)| deployed_by.starts_with(manager))?;
    (fix.by.as_deref()?.starts_with("kubectl") && fix.subject == trigger.subject)
        .then(|| format!("{tool} made the change to {}, and the fix was made with kubectl. Revert it in the source too, or {tool} will deploy it again.", trigger.subject))
}

fn of_node(incident: &Incident, stories: &[&Story]) -> Vec<String> {
    let Some(story) =
        stories.iter().find(|story| story.root.effect == Effect::NodeDown && story.root.subject.kind == "Node")
    else {
        return Vec::new();
    };
    let (node, emptied) = (&story.root.subject, harm::names(harm::emptied(incident)));
    let marked = story.root.history.first().and_then(|episode| episode.began.earliest());
    let unnoticed = incident
        .leading
        .first()
        .filter(|impact| impact.is_of_probe())
        .and_then(|impact| Some(clock::whole_seconds(impact.start?.time, marked?)));
    let lessons = [
        Some(format!("Find out why {node} failed, from its own journal and its provider's records.")),
        unnoticed.filter(|seconds| *seconds >= 10).map(|seconds| format!("Requests failed for {} before Kubernetes marked {node} as failed. Let the proxy or the client retry on another pod.", clock::duration(seconds))),
        (!emptied.is_empty()).then(|| format!("One node took all the ready endpoints of {emptied}. Run at least two pods, and spread them over nodes with topologySpreadConstraints.")),
    ];
    lessons.into_iter().flatten().collect()
}

fn of_incident(facts: &Postmortem, incident: &Incident, clock: &Clock) -> Vec<String> {
    let stories = facts.stories_of(incident);
    let unexplained = (stories.is_empty() && incident.requests().is_some()).then(|| {
        "No finding explains the failed requests. Next time run `inquest collect` while they fail, since the logs of replaced pods are lost.".into()
    });
    let lessons = [
        readiness(incident, &stories),
        rollout(incident, &stories),
        detection(facts, incident),
        response(incident, clock),
        drift(incident),
        unexplained,
    ];
    of_node(incident, &stories).into_iter().chain(lessons.into_iter().flatten()).collect()
}

/// What would have stopped a fault, or kept it small, going by how it came about.
fn of_story(story: &Story) -> Vec<String> {
    let (root, subject) = (&story.root, &story.root.subject);
    let config = story.triggers().find(|change| change.subject.is_config());
    let is_rollout = story
        .changes()
        .any(|change| change.subject == *subject && change.fields.iter().any(|field| field.contains("template")));
    let crashed = story.victims().filter(|victim| {
        victim.effect == Effect::PodsFail && root.effect != Effect::NodeDown && root.effect != Effect::Blocks
    });
    let crashed = harm::names(crashed.map(|victim| &victim.subject));
    let lessons = [
        config.map(|change| match change.action {
            Action::Deleted => format!("Before deleting a {}, check which workloads use it. {subject} needed {}.", change.subject.kind, change.subject),
            _ => format!("Test a change to {} before it is applied. The API server accepts any content, and {subject} failed only once it read it.", change.subject),
        }),
        (story.did_harm && is_rollout && root.effect == Effect::PodsFail && story.stayed_ready.is_none()).then(|| {
            let alone = if story.replicas == Some(1) { " It runs one pod, so that one was all there was." } else { "" };
            format!("{subject} lost its working pods before new ones worked.{alone} Check its readiness probe and its update strategy.")
        }),
        (!crashed.is_empty() && story.stayed_ready.is_none() && (is_workload(&subject.kind) || subject.kind == "Service"))
            .then(|| format!("The pods of {crashed} failed along with {subject}. Check whether they can retry and stay up without it.")),
        story.findings().any(|finding| finding.reason == Some(Reason::Selector))
            .then(|| "Run `inquest check` on manifests before they are applied. It catches a selector that matches no pods.".into()),
        matches!(root.reason, Some(Reason::PolicyIngress | Reason::PolicyEgress))
            .then(|| "Before a NetworkPolicy is applied, list the connections of the pods that it selects, DNS included. It denies all that it does not name.".into()),
    ];
    lessons.into_iter().flatten().collect()
}

pub fn all(facts: &Postmortem, clock: &Clock) -> Vec<String> {
    let stories = &facts.stories.shown;
    let of_incidents = facts.told().into_iter().flat_map(|incident| of_incident(facts, incident, clock));
    let mut advice = of_incidents.chain(stories.iter().flat_map(of_story)).unique().collect_vec();
    let changes = stories.iter().flat_map(|story| story.triggers().chain(story.remedies()));
    let by_hand =
        changes.filter(|change| change.by.as_deref().is_some_and(|by| BY_HAND.contains(&by)) && !change.is_restart());
    let by_hand = some(by_hand.map(|change| &change.subject).unique());
    if !by_hand.is_empty() {
        advice.push(format!("Changed in place with kubectl: {by_hand}. Check that the manifest in version control holds the right value, or the next deploy may undo the fix."));
    }
    if facts.records.audited == 0 && stories.iter().any(|story| story.did_harm && story.triggers().next().is_some()) {
        advice.push("Give the API server's audit log as one more input, to name who made each change.".into());
    }
    let emptied = facts.impacts.shown.iter().filter(|impact| matches!(impact.harm, Harm::NoEndpoints { .. }));
    let emptied = some(emptied.map(|impact| &impact.subject).unique());
    if !emptied.is_empty() {
        advice.push(format!("Check that an alert fires when no endpoint is ready for {emptied}."));
    }
    if !facts.upgrades.is_empty() && facts.probes.iter().all(|probe| probe.span.is_none()) {
        advice.push(
            "Probe from outside the cluster during the next upgrade, so that any outage is timed. `inquest collect --print probe` prints a script for it."
                .into(),
        );
    }
    advice
}
