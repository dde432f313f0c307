//! A pod or a workload does not work, for a reason that no rule knows.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use super::remainder::Remainder;
use super::{logged, words};
use crate::facts::Facts;
use crate::facts::container::{PodContainer, containers_of, is_failure};
use crate::model::{
    Code, Effect, Evidence, Finding, Fix, Found, PATIENCE, Pod, Subject, Truth, Workload, clock, condition,
};
use crate::observe::{Course, Observation};
use crate::rules::checks::recovery;
use crate::rules::pod::crash_loop;
use crate::wording::shell::kubectl;
use crate::wording::words::some;

pub const POD: Code = Code {
    id: "pod.not-working",
    effect: Effect::PodsFail,
    title: "A pod does not work, and no rule knows why",
    fires: "A pod has not been ready for ten minutes, or an init container has run for two, and no other finding is about it or its node. In a paste, also a \
            young pod that has failed, or that has a warning.",
    quiet: "A pod that is only starting, one that is being deleted, and the pods of a Job, which need not be ready.",
    advice: "Describe the pod, and read its last events and its log.",
};

pub const WORKLOAD: Code = Code {
    id: "workload.unavailable",
    effect: Effect::PodsMissing,
    title: "A workload lacks ready pods, and the input does not show them",
    fires: "A Deployment or StatefulSet has had fewer ready pods than it wants for two minutes, and its pods are not in the input.",
    quiet: "A workload whose pods are in the input, since the rules on pods judge those, and one that is new.",
    advice: "List its pods, and describe one that is not ready.",
};

/// After this many seconds, the rules on pods would have fired, and slow pulls and starts are over.
const LONG_PATIENCE: i64 = 600;

pub fn check<'a>(Remainder { facts, graph, observations, reported }: &Remainder<'_, 'a>) -> Vec<Finding> {
    let of_pods = observations
        .iter()
        .filter(|it| it.stands())
        .filter_map(|it| Some((it.pod.filter(|pod| !pod.is_ready())?.origin, it)));
    let of_pods: HashMap<_, _> = of_pods.into_group_map().into_iter().collect();
    let said = |pod: &Found<Pod>| of_pods.get(&pod.origin).map_or(&[][..], Vec::as_slice);
    let is_unreported = |pod: &Found<Pod>, owner: &Subject| {
        !reported.names(owner)
            && !reported.names(&pod.subject())
            && !reported.tells_failure_of(&Subject::node(&pod.spec.node_name))
    };
    let failing = facts.snapshot.pods.iter().filter(|pod| {
        pod.readiness() == Truth::No && fails(facts, pod, said(pod)) || just_crashed(facts, pod).is_some()
    });
    let failing = failing.map(|pod| (facts.top_owner(pod), pod)).filter(|(owner, pod)| is_unreported(pod, owner));
    let by_owner = failing.sorted_by(|a, b| a.0.cmp(&b.0)).chunk_by(|(owner, _)| owner.clone());
    let of_pods = by_owner.into_iter().map(|(owner, pods)| {
        let pods = pods.map(|(_, pod)| pod).sorted_by_key(|pod| Reverse(said(pod).len())).collect_vec();
        of_pod(facts, &owner, &pods, said(pods[0]))
    });
    let short = facts.workloads.iter().filter(|it| is_short(facts, it) && !reported.names(&it.subject()));
    of_pods.chain(short.filter(|it| graph.pods(&it.subject()).is_empty()).map(of_workload)).collect()
}

/// In a paste that has its log: a container that runs again after a crash, and has not yet outlived that run.
fn just_crashed<'a>(facts: &Facts, pod: &'a Found<Pod>) -> Option<PodContainer<'a>> {
    if !pod.metadata.pasted || !pod.is_active() || !facts.has_logs(pod) {
        return None;
    }
    containers_of(pod).find(|container| {
        let is_early =
            container.uptime(facts).zip(container.last_run()).is_some_and(|(up, last)| up <= last && last < PATIENCE);
        is_early && container.exit().is_some_and(is_failure)
    })
}

/// An init container that has run for longer than a start should take.
fn unfinished_step<'a>(facts: &Facts, pod: &'a Found<Pod>) -> Option<PodContainer<'a>> {
    containers_of(pod).find(|it| it.is_step() && it.uptime(facts).is_some_and(|uptime| uptime >= PATIENCE))
}

fn fails(facts: &Facts, pod: &Found<Pod>, said: &[&Observation]) -> bool {
    if pod.is_terminating() || pod.status.phase == "Succeeded" || facts.is_manifest(pod) {
        return false;
    }
    let has_failed = containers_of(pod).any(|container| container.is_failing());
    let is_done =
        |container: PodContainer| container.status.state.terminated.as_deref().is_some_and(|exit| !is_failure(exit));
    if containers_of(pod).next().is_some() && containers_of(pod).all(is_done) {
        return false;
    }
    let is_batch = pod.metadata.owner().is_some_and(|owner| owner.kind == "Job");
    if pod.is_finished() {
        // A controller has replaced it, unless it is all that someone chose to show.
        return pod.metadata.pasted && has_failed && said.iter().any(|it| it.course == Course::EndedRun);
    }
    let unready_for = facts.age(pod.readiness_changed().or(pod.metadata.creation_timestamp));
    let is_gated = !pod.spec.scheduling_gates.is_empty();
    let is_warned_of = said.iter().any(|it| it.is_bad() && it.logged.is_none() && it.count >= 3);
    // A slow kubelet can report a run for minutes after it has ended.
    let is_backed_off = said.iter().any(|it| it.label == "BackOff" && it.count >= 3)
        && containers_of(pod).any(|it| it.status.restart_count >= 2 && !it.status.ready);
    is_backed_off
        || unfinished_step(facts, pod).is_some()
        || pod.metadata.pasted && (has_failed || is_warned_of)
        || unready_for.is_some_and(|age| age >= LONG_PATIENCE)
            && !is_gated
            && (!is_batch || pod.status.phase == "Pending")
}

fn of_pod(facts: &Facts, owner: &Subject, pods: &[&Found<Pod>], said: &[&Observation]) -> Finding {
    let pod = pods[0];
    let failed = containers_of(pod).find(|container| container.is_failing()).or_else(|| just_crashed(facts, pod));
    let exit = failed.and_then(|container| container.exit().filter(|exit| is_failure(exit)));
    let (state, cited) = match (failed, exit) {
        (Some(container), Some(exit)) => {
            (format!("{} {}", container.title(), crash_loop::ending(exit)), container.cite_exit("reason"))
        }
        (Some(container), None) => {
            let reason = container.waiting().map_or("", |waiting| &waiting.reason);
            (format!("{} is in {reason}", container.title()), container.cite("state.waiting.reason"))
        }
        _ if let Some(step) = unfinished_step(facts, pod) => {
            let time = clock::duration(step.uptime(facts).unwrap_or(0));
            (format!("{} has run for {time}, and has not finished", step.title()), step.cite("state.running"))
        }
        _ if pod.status.phase == "Running" => ("it runs, and is not ready".into(), pod.cite("status.phase")),
        _ if pod.status.phase.is_empty() => ("it is not ready".into(), pod.cite("metadata.name")),
        _ => (format!("it is {}", pod.status.phase), pod.cite("status.phase")),
    };
    let age = facts.age(pod.metadata.creation_timestamp).filter(|age| *age < PATIENCE);
    let finding = words::unexplained(&POD, owner, &format!("does not work: {state}"))
        .since(pod.readiness_changed())
        .details("pods", (owner.kind != "Pod").then(|| some(pods.iter().map(|pod| pod.name()))))
        .details("unknown", age.map(|age| format!("whether it lasts: the pod is only {} old", clock::duration(age))))
        .cite_all([cited].map(|cited| Evidence { is_absent: true, ..cited }));
    let last_words = said.iter().filter(|it| it.course == Course::EndedRun).max_by_key(|it| logged::decisiveness(it));
    let warning = said.iter().filter(|it| it.is_bad() && it.label != "BackOff").max_by_key(|it| it.last);
    let latest =
        said.iter().filter(|it| it.logged.is_some_and(|it| it.records_after_last == 0)).max_by_key(|it| it.last);
    let finding = last_words
        .into_iter()
        .chain(warning)
        .chain(latest)
        .take(1)
        .fold(finding, |finding, it| words::quoting(finding, it));
    finding
        .fix(Fix::run(
            "Read the pod's state and its last events, and then its log",
            kubectl("describe", &pod.subject()),
        ))
        .verify(recovery(owner))
}

fn is_short(facts: &Facts, workload: &Found<Workload>) -> bool {
    let is_counted =
        matches!(workload.kind.as_str(), "Deployment" | "StatefulSet") && workload.knows("status.readyReplicas");
    if !is_counted
        || workload.status.ready_replicas >= workload.spec.replicas.unwrap_or(0)
        || facts.is_manifest(workload)
    {
        return false;
    }
    let available = condition(&workload.status.conditions, "Available").map(|(_, it)| it);
    let since = available.and_then(|it| it.last_transition_time).or(workload.metadata.creation_timestamp);
    let has_status = workload.metadata.pasted || workload.status.replicas > 0 || available.is_some();
    has_status
        && !facts.coverage.is_complete("Pod", workload.namespace())
        && available.is_none_or(|it| !it.is_true())
        && facts.age(since).is_none_or(|age| age >= PATIENCE)
}

fn of_workload(workload: &Found<Workload>) -> Finding {
    let (subject, wanted) = (workload.subject(), workload.spec.replicas.unwrap_or(0));
    let predicate =
        format!("has {} of {wanted} pods ready, and the input does not show its pods", workload.status.ready_replicas);
    let list = format!("{} get pods -o wide", crate::wording::shell::kubectl_in(workload.namespace()));
    words::unexplained(&WORKLOAD, &subject, &predicate)
        .cite(workload.cite_absent("status.readyReplicas"))
        .fix(Fix::run("List its pods, and describe one that is not ready", list))
        .verify(recovery(&subject))
}
