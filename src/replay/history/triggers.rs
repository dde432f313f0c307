//! This module finds the changes that caused and fixed a finding. A change counts only if it reached the subject
//! through a real relation, and time then picks among those.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::occurrence::{Occurrence, Streak};
use crate::model::*;
use crate::replay::changes::ObservedChange;
use crate::replay::relations;

/// With no snapshot to show that all was well after it, a change this long before a fault is not blamed for it.
const LONG_AGO: SignedDuration = SignedDuration::from_hours(1);
/// How long new pods may look well before their fault shows.
const STARTING: SignedDuration = SignedDuration::from_mins(5);
/// Objects date things to the second.
const ROUNDING: SignedDuration = SignedDuration::from_secs(1);
/// A fault that begins this soon after its subject was created was there from the start.
const FROM_THE_START: SignedDuration = SignedDuration::from_secs(20);
/// How many related workloads have their ConfigMaps and Secrets checked for changes.
const MOST_RELATED: usize = 10;

/// How a change bears on a finding, the most direct first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bearing {
    /// It set a field that the finding cites.
    Cited,
    /// It changed the subject's settings, or the configuration that its pods read.
    Own,
    /// It changed, made or removed another object that takes part in the fault.
    Related,
    /// It only made more pods, or made them start again.
    NewPods,
    Creation,
}

/// What makes the API server refuse a request. A finding often knows only the refusal, and not the object behind it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Roles,
    Webhook,
}

impl Gate {
    fn of_kind(kind: &str) -> Option<Self> {
        match kind.trim_start_matches("Cluster") {
            "Role" | "RoleBinding" => Some(Self::Roles),
            "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => Some(Self::Webhook),
            _ => kind.ends_with(".rbac.authorization.k8s.io").then_some(Self::Roles),
        }
    }

    fn of_reason(reason: Reason) -> Option<Self> {
        match reason {
            Reason::Forbidden => Some(Self::Roles),
            Reason::WebhookDown | Reason::WebhookDenied => Some(Self::Webhook),
            _ => None,
        }
    }
}

pub struct Trigger<'a> {
    pub change: &'a Change,
    /// The restart at which the pods read the changed configuration.
    pub restart: Option<&'a Change>,
    /// The fault follows from the changed value itself, with no pod that has to start or fail first.
    pub acts_at_once: bool,
}

impl Trigger<'_> {
    pub fn earliest(&self) -> Option<Timestamp> {
        self.restart.unwrap_or(self.change).when.earliest()
    }
}

pub struct Changes<'a> {
    snapshots: &'a [Snapshot],
    /// A person's deletion of a pod is listed under its workload too.
    by_subject: HashMap<Subject, Vec<&'a ObservedChange>>,
    /// Changes to the objects by which the API server refuses requests.
    of_gates: HashMap<Gate, Vec<&'a ObservedChange>>,
}

impl<'a> Changes<'a> {
    pub fn new(snapshots: &'a [Snapshot], seen: &'a [ObservedChange]) -> Self {
        let mut by_subject: HashMap<_, Vec<_>> = HashMap::default();
        for seen in seen {
            let subject = &seen.change.subject;
            by_subject.entry(subject.clone()).or_default().push(seen);
            if subject.kind == "Pod" && seen.is_requested() {
                let owner = relations::owner_by_name(&Cluster::new(&snapshots[seen.index], &[]), subject);
                if let Some(owner) = owner {
                    by_subject.entry(owner).or_default().push(seen);
                }
            }
        }
        let gates = seen.iter().filter_map(|seen| Some((Gate::of_kind(&seen.change.subject.kind)?, seen)));
        Self { snapshots, by_subject, of_gates: gates.into_group_map().into_iter().collect() }
    }

    pub fn opener(&self, occurrence: &Occurrence, streak: &Streak, since: Option<Timestamp>) -> Option<Trigger<'a>> {
        let first_seen = self.snapshots[streak.first].at?;
        let is_before = |seen: &ObservedChange, time: Timestamp| {
            seen.change.when.earliest().is_none_or(|earliest| earliest.duration_since(time) < ROUNDING)
        };
        let onset = since.unwrap_or(first_seen);
        let is_in_time = |&(bearing, seen): &(Bearing, &ObservedChange)| {
            let age = onset.duration_since(seen.change.when.time);
            let is_fresh = match (streak.clear.or(streak.before), since) {
                (Some(after), _) if seen.index > after => true,
                // A webhook does no harm until the next pod is created.
                (Some(_), _) if Gate::of_kind(&seen.change.subject.kind) == Some(Gate::Webhook) => {
                    age < LONG_AGO && Some(seen.index) > streak.before
                }
                // All looks well while new pods are still starting.
                (Some(_), _) => {
                    let reaches_pods = is_workload(&seen.change.subject.kind) || seen.change.subject.is_config();
                    reaches_pods && bearing <= Bearing::Own && age < STARTING && Some(seen.index) > streak.before
                }
                _ if !occurrence.finding.caused_by.is_empty() => false,
                (None, Some(_)) => age < if bearing == Bearing::Creation { FROM_THE_START } else { LONG_AGO },
                (None, None) => bearing == Bearing::Cited || bearing < Bearing::Creation && age < LONG_AGO,
            };
            is_fresh
                && seen.index <= streak.first
                && is_before(seen, if bearing == Bearing::Cited { first_seen } else { onset })
        };
        let candidates = self.bearing_on(occurrence, Action::Created);
        let &(bearing, seen) = candidates.iter().filter(|it| is_in_time(it)).min_by_key(|(bearing, seen)| {
            (*bearing >= Bearing::NewPods, Some(seen.index) <= streak.clear, *bearing, Reverse(seen.change.when.time))
        })?;
        let earlier = || candidates.iter().map(|(_, seen)| *seen).filter(|seen| is_before(seen, onset));
        if seen.change.subject.is_config() {
            let restarts = earlier()
                .filter(|restart| restart.change.is_restart() && restart.change.when.time >= seen.change.when.time);
            return Some(Trigger { restart: latest(restarts), ..trigger(occurrence, bearing, seen) });
        }
        // Pods read their configuration when they start, so it may have been wrong since they last did.
        let restart = &seen.change;
        let started = earlier().filter(|other| {
            !other.change.subject.is_config()
                && other.change.subject.kind != "Pod"
                && other.change.when.time < restart.when.time
        });
        let started = latest(started.filter(|other| {
            other.change.action == Action::Created || other.change.fields.iter().any(|field| field.contains("template"))
        }))
        .map(|change| change.when.time);
        let configs =
            earlier().filter(|config| config.change.subject.is_config() && config.change.action != Action::Created);
        let unread = latest(
            configs.filter(|config| is_before(config, restart.when.time) && Some(config.change.when.time) > started),
        );
        Some(match unread.filter(|_| restart.is_restart()) {
            Some(change) => Trigger { change, restart: Some(restart), acts_at_once: false },
            None => trigger(occurrence, bearing, seen),
        })
    }

    /// `opened` is the subject of the change that opened the finding.
    pub fn closer(
        &self,
        occurrence: &Occurrence,
        streak: &Streak,
        began: When,
        opened: Option<&Subject>,
    ) -> Option<Trigger<'a>> {
        let resolved = streak.resolved?;
        let end = streak.recovered.filter(|recovered| *recovered > began.time).or(self.snapshots[resolved].at)?;
        // Pods take time to follow, so their fix may come before the last snapshot that shows them failing.
        let first = if waits_for_pods(&occurrence.finding) { streak.first } else { streak.last };
        let is_in_time = |(_, seen): &(Bearing, &ObservedChange)| {
            let is_early_enough =
                seen.change.when.earliest().is_none_or(|earliest| earliest.duration_since(end) < ROUNDING);
            seen.index > first
                && (seen.index <= resolved || Some(&seen.change.subject) == opened && seen.call.is_none())
                && is_early_enough
        };
        let rank = |(bearing, seen): &(Bearing, &ObservedChange)| {
            let undoes = Some(&seen.change.subject) == opened && *bearing < Bearing::NewPods;
            (if undoes { Bearing::Own.min(*bearing) } else { *bearing }, Reverse(seen.change.when.time))
        };
        let (bearing, seen) =
            self.bearing_on(occurrence, Action::Deleted).into_iter().filter(is_in_time).min_by_key(rank)?;
        Some(trigger(occurrence, bearing, seen))
    }

    /// The changes that bear on a finding. `decisive` is `Created` when looking for its start, `Deleted` for its end.
    fn bearing_on(
        &self,
        Occurrence { finding, grounds, index }: &Occurrence,
        decisive: Action,
    ) -> Vec<(Bearing, &'a ObservedChange)> {
        if finding.effect == Effect::UpgradeStage || self.by_subject.is_empty() {
            return Vec::new();
        }
        let config = relations::config_of(&self.snapshots[*index], &finding.subject);
        let of_others = finding
            .related
            .iter()
            .take(MOST_RELATED)
            .flat_map(|other| relations::config_of(&self.snapshots[*index], other))
            .collect_vec();
        let objects = grounds.subjects().chain(&finding.related).chain(&config).chain(&of_others).unique();
        let is_near = |seen: &&&ObservedChange| {
            seen.change.subject.namespace.is_none() || seen.change.subject.namespace == finding.subject.namespace
        };
        let is_named = |gate: &Gate| {
            *gate == Gate::Webhook && finding.related.iter().any(|other| Gate::of_kind(&other.kind) == Some(*gate))
        };
        let gate = finding.reason.and_then(Gate::of_reason).filter(|gate| !is_named(gate));
        let of_gate = gate.and_then(|gate| self.of_gates.get(&gate)).into_iter().flatten().filter(is_near);
        let bearing = |seen: &ObservedChange| {
            let change = &seen.change;
            let is_subject = change.subject == finding.subject;
            let is_only =
                |start: &str| !change.fields.is_empty() && change.fields.iter().all(|field| field.starts_with(start));
            let is_node_trouble = matches!(finding.effect, Effect::NodeDown | Effect::NodePressure);
            match change.action {
                // Kubernetes taints a node because it has failed.
                _ if is_node_trouble && is_only("spec.taints") && !seen.is_requested() => None,
                _ if grounds.cites_field_of(change) && !change.is_restart() => Some(Bearing::Cited),
                Action::Recreated if is_subject => Some(Bearing::Cited),
                Action::Created | Action::Deleted if is_subject && grounds.lacks_subject => {
                    (change.action != decisive).then_some(Bearing::Cited)
                }
                Action::Deleted if is_subject => (decisive == Action::Deleted).then_some(Bearing::Cited),
                // A rule that blames another object's finding leaves the change to that one.
                _ if !finding.caused_by.is_empty() => None,
                Action::Created if is_subject => (decisive == Action::Created).then_some(Bearing::Creation),
                _ if is_only("metadata.") && !is_subject || seen.is_derived && !seen.is_requested() => None,
                _ if is_only("metadata.") => (finding.effect == Effect::NoAddress).then_some(Bearing::Related),
                _ if change.is_restart() || is_only("spec.replicas") && finding.effect != Effect::NoEndpoints => {
                    Some(Bearing::NewPods)
                }
                Action::Created if change.subject.is_config() && decisive == Action::Created => Some(Bearing::Creation),
                _ if is_subject || config.contains(&change.subject) => Some(Bearing::Own),
                Action::Created
                    if decisive == Action::Created
                        && (is_workload(&change.subject.kind)
                            || matches!(&*change.subject.kind, "Service" | "Pod" | "Node")) =>
                {
                    Some(Bearing::Creation)
                }
                _ => Some(Bearing::Related),
            }
        };
        let candidates = objects.filter_map(|object| self.by_subject.get(object)).flatten().chain(of_gate);
        candidates.filter_map(|seen| Some((bearing(seen)?, *seen))).collect()
    }
}

fn latest<'a>(changes: impl Iterator<Item = &'a ObservedChange>) -> Option<&'a Change> {
    changes.map(|seen| &seen.change).max_by_key(|change| change.when.time)
}

fn waits_for_pods(finding: &Finding) -> bool {
    finding.subject.kind == "Pod" || is_workload(&finding.subject.kind) || finding.subject.is_config()
}

fn trigger<'a>(occurrence: &Occurrence, bearing: Bearing, seen: &'a ObservedChange) -> Trigger<'a> {
    let (finding, change) = (&occurrence.finding, &seen.change);
    let is_of_pods = waits_for_pods(finding) || is_workload(&change.subject.kind);
    let is_decisive = bearing == Bearing::Cited || change.subject.kind == "NetworkPolicy";
    Trigger { change, restart: None, acts_at_once: is_decisive && !is_of_pods }
}
