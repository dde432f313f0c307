//! `describe` leaves some fields out of an object, such as why a container waits. They are filled in from its events
//! and its neighbours.

use std::collections::BTreeSet;

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;
use serde_json::json;

use super::objects::{Objects, events_by_subject, key, key_of};
use crate::input::text::describe::placeholder;
use crate::input::text::line::{is_name, word};
use crate::input::text::names::stem_of_pod;
use crate::input::text::view::{ObjectView, PackedView, SeenAs};
use crate::model::{Content, Shown, Str, TimeRange, clock};

/// The kubelet and the scheduler repeat a warning that still holds within this many seconds.
const REPEATS_WITHIN: i64 = 600;
/// How many of one object's events are looked at here. The rules get them all.
const MOST_EVENTS: usize = 1000;

/// A part of a description that names nothing is of the only object of its kind that is described, or that fails.
pub fn name_the_unnamed(views: &mut [PackedView]) {
    let unnamed = views.iter().filter(|view| view.seen_as == SeenAs::Described && view.name.ends_with("-NAME"));
    for kind in unnamed.map(|view| view.kind.clone()).unique().collect_vec() {
        let placeholder = placeholder(&kind);
        let named = views.iter().filter(|view| view.kind == kind && view.name != placeholder);
        let only = |is_candidate: fn(&PackedView) -> bool| {
            // Any of one controller's pods can stand for the others.
            let candidates = named.clone().filter(|view| is_candidate(view));
            let family = |view: &&PackedView| {
                let stem = stem_of_pod(&view.name).filter(|_| kind == "Pod" && view.seen_as == SeenAs::Row);
                (view.namespace.clone(), Str::from(stem.unwrap_or(&view.name)))
            };
            candidates.unique_by(family).exactly_one().ok().map(key_of)
        };
        let described = only(|view| view.seen_as == SeenAs::Described);
        let Some((_, namespace, name)) = described.or_else(|| only(|view| is_failing(&view.open()))) else {
            continue;
        };
        for view in views.iter_mut().filter(|view| view.name.starts_with(&placeholder)) {
            (view.namespace, view.name) = (namespace.clone(), view.name.replacen(&placeholder, &name, 1).into());
            if view.kind == "Event" {
                view.edit(|view| view.body.set("involvedObject.name", view.proof().of(name.as_str())));
            }
        }
    }
}

pub fn is_failing(view: &ObjectView) -> bool {
    let body = &view.body;
    match (view.kind.as_str(), body.text("status.phase")) {
        ("Service", _) => {
            body.text("spec.type") == "LoadBalancer" && body.items("status.loadBalancer.ingress").is_empty()
        }
        (_, "Succeeded") => false,
        (_, "Pending") => true,
        _ => {
            body.items("status.conditions").iter().any(|it| it.text("status") == "False")
                || body.value("status.readyReplicas").as_u64() < body.value("spec.replicas").as_u64()
        }
    }
}

/// A ReplicaSet that is known only from its events has no counts, and its Deployment's are better than none.
pub fn drop_bare_replica_sets(objects: &mut Objects) {
    objects.change_kind("ReplicaSet", |sets, others| {
        let has_deployment = |set: &PackedView| {
            set.name.rsplit_once('-').is_some_and(|(stem, _)| others.has(&key("Deployment", &set.namespace, stem)))
        };
        sets.retain(|set| set.seen_as != SeenAs::Described || set.known.has("spec.replicas") || !has_deployment(set));
    });
}

/// Controllers write the same message into an object's status and into its events.
pub fn from_events(objects: &mut Objects, lists_pods_in: impl Fn(&str) -> bool) {
    objects.extend(failing_pods(objects, lists_pods_in));
    let events = objects.by_kind.remove("Event").unwrap_or_default();
    let by_subject = events_by_subject(&events);
    for (kind, views) in &mut objects.by_kind {
        let fill: fn(&mut ObjectView, &[Shown]) = match kind.as_str() {
            "Pod" => pod,
            "ReplicaSet" | "ReplicationController" => replica_set,
            "Job" => job,
            "PersistentVolumeClaim" => claim,
            "Service" => service,
            _ => continue,
        };
        views.par_iter_mut().filter(|view| view.seen_as != SeenAs::Whole).for_each(|view| {
            let events = by_subject.get(&key_of(view)).map_or_else(Vec::new, |events| oldest_first(events));
            // A pod's start bounds its creation even without events.
            if !events.is_empty() || view.body.has("status.startTime") {
                view.edit(|view| fill(view, &events));
            }
        });
    }
    drop(by_subject);
    objects.by_kind.insert("Event".into(), events);
}

/// The bodies of one object's events. Of very many, only the latest can matter.
fn oldest_first(events: &[&PackedView]) -> Vec<Shown> {
    let bodies = events.iter().map(|event| event.body.unpack()).enumerate();
    let latest = bodies.k_largest_by_key(MOST_EVENTS, |(index, event)| (last_seen(event), *index));
    latest.rev().map(|(_, event)| event).collect()
}

fn last_seen(event: &Shown) -> Option<Timestamp> {
    range(event.get("lastTimestamp")).map(|range| range.latest)
}

/// Of a file that shows no pod, those whose events end in a failure. Events outlive their pod, so only recent ones count.
fn failing_pods(objects: &Objects, lists_pods_in: impl Fn(&str) -> bool) -> Vec<PackedView> {
    let with_pods: BTreeSet<_> = objects.of_kind("Pod").iter().map(|pod| pod.origin.file).collect();
    let is_alone = |event: &PackedView| !with_pods.contains(&event.origin.file) && !lists_pods_in(&event.namespace);
    let all = objects.of_kind("Event");
    if !all.iter().any(is_alone) {
        return Vec::new();
    }
    let newest = all.par_iter().filter_map(|event| last_seen(&event.body.unpack())).max();
    let unshown = events_by_subject(all).into_iter().filter(|(key, _)| key.0 == "Pod" && !objects.has(key));
    let pods = unshown.filter_map(|((kind, _, name), events)| {
        let mut view = events.iter().find(|event| is_alone(event))?.open().about(&kind, &name);
        let events = oldest_first(&events);
        let last = events.last()?;
        let is_recent = clock::seconds_between(last_seen(last)?, newest?) < REPEATS_WITHIN;
        state_from_events(&mut view, &events);
        (is_recent && last.text("reason") != "Killing" && view.body.get("status.phase").is_some()).then(|| view.pack())
    });
    pods.collect()
}

fn range(time: Option<&Shown>) -> Option<TimeRange> {
    match &time?.content {
        Content::Range(range) => Some(*range),
        Content::Scalar(time) => Some(TimeRange { after: None, latest: time.as_str()?.parse().ok()? }),
        _ => None,
    }
}

fn last<'a>(events: &'a [Shown], reasons: &[&str]) -> Option<&'a Shown> {
    events.iter().rfind(|event| reasons.contains(&event.text("reason")))
}

fn message(event: &Shown, prefix: &str) -> Option<Shown> {
    Some(event.child("message")?.proof.of(event.text("message").trim_start_matches(prefix)))
}

fn set_message(view: &mut ObjectView, r#type: &str, event: Option<&Shown>, prefix: &str) {
    let condition =
        view.body.items_mut("status.conditions").iter_mut().find(|condition| condition.text("type") == r#type);
    if let Some((condition, message)) = condition.zip(event.and_then(|event| message(event, prefix))) {
        condition.set("message", message);
    }
}

fn replica_set(view: &mut ObjectView, events: &[Shown]) {
    set_message(view, "ReplicaFailure", last(events, &["FailedCreate"]), "Error creating: ");
}

fn job(view: &mut ObjectView, events: &[Shown]) {
    let Some(failure) = last(events, &["BackoffLimitExceeded", "DeadlineExceeded", "PodFailurePolicy"]) else { return };
    view.body.remove("status.conditions");
    view.body.push(
        "status.conditions",
        failure.proof.of(json!({"type": "Failed", "status": "True", "reason": failure.text("reason")})),
    );
    set_message(view, "Failed", Some(failure), "");
}

/// A claim of which only the events were pasted is pending, unless they end well.
fn claim(view: &mut ObjectView, events: &[Shown]) {
    let failure = last(events, &["ProvisioningFailed", "FailedBinding"]);
    if view.body.get("status.phase").is_none()
        && view.body.get("metadata.deletionTimestamp").is_none()
        && last(events, &["ProvisioningSucceeded"]).is_none()
    {
        view.set("status.phase", failure.map(|event| event.proof.of("Pending")));
    }
}

/// Likewise, such a Service still waits for its load balancer.
fn service(view: &mut ObjectView, events: &[Shown]) {
    let outcome = last(events, &["SyncLoadBalancerFailed", "AllocationFailed", "EnsuredLoadBalancer", "IPAllocated"]);
    if let Some(failure) = outcome.filter(|event| event.text("type") == "Warning" && !view.known.has("spec.type")) {
        view.set("spec.type", failure.proof.of("LoadBalancer"));
        view.set("status.loadBalancer.ingress", failure.proof.list([]));
    }
}

/// The node in the scheduler's message or in the kubelet's name, unless a later event says that there is none.
fn node_from_events(events: &[Shown]) -> Option<Shown> {
    events.iter().rev().take_while(|event| event.text("reason") != "FailedScheduling").find_map(|event| {
        let node = match event.text("reason") {
            "Scheduled" => event.text("message").rsplit_once(" to ")?.1,
            _ if event.text("source.component") == "kubelet" => event.text("source.host"),
            _ => "",
        };
        is_name(node).then(|| event.proof.of(node))
    })
}

fn pod(view: &mut ObjectView, events: &[Shown]) {
    if !view.known.has("spec.nodeName") {
        view.set("spec.nodeName", node_from_events(events));
    }
    if view.body.get("status.phase").is_none() && view.body.get("metadata.deletionTimestamp").is_none() {
        state_from_events(view, events);
    }
    bound_creation(view, events);
    let refusal =
        last(events, &["FailedScheduling", "Scheduled"]).filter(|event| event.text("reason") == "FailedScheduling");
    let is_unplaced = view.body.text("status.phase") == "Pending"
        && view.body.text("spec.nodeName").is_empty()
        && view.body.items("status.containerStatuses").is_empty();
    if let Some(refusal) = refusal.filter(|_| is_unplaced) {
        let conditions = view.body.items_mut("status.conditions");
        match conditions.iter_mut().find(|condition| condition.text("type") == "PodScheduled") {
            Some(condition) => condition.set("reason", condition.proof.of("Unschedulable")),
            None => view.body.push(
                "status.conditions",
                refusal.proof.of(json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable"})),
            ),
        }
        set_message(view, "PodScheduled", Some(refusal), "");
    }
    for list in ["status.initContainerStatuses", "status.containerStatuses"] {
        let is_alone = view.body.items(list).len() == 1;
        for (index, status) in view.body.items_mut(list).iter_mut().enumerate() {
            if status.text("name").is_empty() && index == 0 {
                named_container(events, is_alone).into_iter().for_each(|name| status.set("name", name));
            }
            waiting_message(status, events);
        }
    }
    // The lines of one container give its settings too, and rules join those to its status by the name.
    let name = view.body.items("status.containerStatuses").first().and_then(|status| status.child("name")).cloned();
    if let ([container], Some(name)) = (view.body.items_mut("spec.containers"), name)
        && container.text("name").is_empty()
    {
        container.set("name", name);
    }
}

/// A description has no creation time, and a table has only an age. The pod was created before its start and its events.
fn bound_creation(view: &mut ObjectView, events: &[Shown]) {
    let own = range(view.body.get("metadata.creationTimestamp"));
    let is_reused_name =
        view.body.items("metadata.ownerReferences").iter().any(|owner| owner.text("kind") == "StatefulSet");
    let of_events = events
        .iter()
        .filter(|_| own.is_none() && !is_reused_name)
        .filter_map(|event| event.get("firstTimestamp").or(event.get("lastTimestamp")));
    let later = view
        .body
        .get("status.startTime")
        .into_iter()
        .chain(of_events)
        .filter_map(|time| Some((range(Some(time))?.latest, time)));
    let Some((latest, time)) =
        later.min_by_key(|(latest, _)| *latest).filter(|(latest, _)| own.is_none_or(|own| *latest < own.latest))
    else {
        return;
    };
    let after = own.and_then(|own| own.after).filter(|after| *after < latest);
    let bound = time.proof.holding(Content::Range(TimeRange { after, latest }));
    view.set("metadata.creationTimestamp", bound);
}

/// The container that the kubelet complains of or, in a pod that has one, any that it names.
fn named_container(events: &[Shown], is_alone: bool) -> Option<Shown> {
    events.iter().rev().filter(|event| is_alone || event.text("type") == "Warning").find_map(|event| {
        let in_path = event.text("involvedObject.fieldPath").split(['{', '}']).nth(1);
        let starts = [
            "Back-off restarting failed container ",
            "Started container ",
            "Created container: ",
            "Created container ",
        ];
        let in_message =
            || starts.iter().find_map(|start| event.text("message").strip_prefix(start)).map(|rest| word(rest).0);
        let killed = || {
            let (name, rest) = word(event.text("message").strip_prefix("Container ")?);
            rest.starts_with("failed ").then_some(name)
        };
        Some(event.proof.of(in_path.or_else(in_message).or_else(killed)?))
    })
}

fn waiting_message(status: &mut Shown, events: &[Shown]) {
    let start = match status.text("state.waiting.reason") {
        "CreateContainerConfigError" | "CreateContainerError" | "RunContainerError" => "Error: ",
        "InvalidImageName" => "Failed to apply default image tag",
        "ErrImagePull" | "ImagePullBackOff" => "Failed to pull image",
        _ => return,
    };
    let image = status.text("image");
    // `Error: CreateContainerError` only repeats the reason.
    let is_its = |text: &str| {
        text.starts_with(start)
            && if start == "Error: " { text[start.len()..].contains(' ') } else { text.contains(image) }
    };
    let told = events.iter().rfind(|event| is_its(event.text("message"))).and_then(|event| message(event, "Error: "));
    told.into_iter().for_each(|message| status.set("state.waiting.message", message));
}

/// For a pod of which only a part of the description was pasted, such as its events.
fn state_from_events(view: &mut ObjectView, events: &[Shown]) {
    let is_trouble = |event: &Shown| event.text("type") == "Warning" || event.text("reason") == "BackOff";
    let Some(at) = events.iter().rposition(is_trouble) else { return };
    let (event, text) = (&events[at], events[at].text("message"));
    let is_followed_by = |reason| last(&events[at + 1..], &[reason]).is_some();
    let (phase, state) = match event.text("reason") {
        "FailedScheduling" if is_followed_by("Scheduled") => return,
        "FailedScheduling" => ("Pending", None),
        "BackOff" if text.contains("restarting") => {
            ("Running", Some(json!({"waiting": {"reason": "CrashLoopBackOff"}})))
        }
        _ if is_followed_by("Started") => return,
        "BackOff" | "Failed" if ["pull", "Pull", "ImageName", "image tag"].iter().any(|word| text.contains(word)) => {
            ("Pending", Some(json!({"waiting": {"reason": "ImagePullBackOff"}})))
        }
        "Failed" if text.ends_with("not found") || text.contains("find key") || text.contains("runAsNonRoot") => {
            ("Pending", Some(json!({"waiting": {"reason": "CreateContainerConfigError"}})))
        }
        "FailedMount" | "FailedAttachVolume" | "FailedCreatePodSandBox" => {
            ("Pending", Some(json!({"waiting": {"reason": "ContainerCreating"}})))
        }
        "Unhealthy" => ("Running", Some(json!({"running": {}}))),
        _ => return,
    };
    view.body.set("status.phase", event.proof.of(phase));
    if let Some(state) = state.filter(|_| view.body.items("status.containerStatuses").is_empty()) {
        view.body.push("status.containerStatuses", event.proof.of(json!({"name": "", "ready": false, "state": state})));
    }
    if view.body.items("status.conditions").is_empty() {
        view.body.push("status.conditions", event.proof.of(json!({"type": "Ready", "status": "False"})));
    }
}
