//! These analyzers judge pods, their containers, and events.

use serde_json::{Value, json};

use super::analyzer::{Analyzer, Judgement, Level, Outcome, Stop, unreadable};
use super::context::Context;
use super::template;
use super::when::Comparison;
use crate::model::*;
use crate::rules::custom::spec::{flag, is_template, patterns};
use crate::wording::shell::{kubectl_in, sh};
use crate::wording::words::brief;

/// Judges each pod in the analyzer's namespaces, and then says if the input may lack some.
fn each_pod(
    analyzer: &Analyzer,
    context: &Context,
    mut judge: impl FnMut(&Found<Pod>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let namespaces = if analyzer.namespaces.is_empty() { &[String::new()][..] } else { &analyzer.namespaces };
    let is_wanted = |pod: &&Found<Pod>| namespaces.iter().any(|name| name.is_empty() || name == pod.namespace());
    let pods = context.cluster.pods.iter().filter(is_wanted).filter(|pod| !context.cluster.is_manifest(pod));
    let (whole, pasted): (Vec<_>, Vec<_>) = pods.partition(|pod| pod.known.is_all());
    whole.into_iter().try_for_each(&mut judge)?;
    if let Some(pod) = pasted.first() {
        return Err(format!("the input shows only a part of {}", pod.subject()).into());
    }
    namespaces.iter().try_for_each(|namespace| context.require_all("Pod", namespace))
}

fn of_pod(judgement: Judgement, pod: &Found<Pod>, context: &Context) -> Judgement {
    Judgement { follows_from: Some(context.cluster.top_owner(pod)), ..judgement }.about(pod.subject())
}

pub fn pod_statuses(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    each_pod(analyzer, context, |pod| {
        let (phase, status) = (&*pod.status.phase, PodSummary::of(pod).status);
        let unready = pod.status.container_statuses.iter().position(|container| !container.ready);
        let is_healthy = !["Failed", "Pending", "Unknown"].contains(&phase)
            && (status == "Completed" || status == "Running" && unready.is_none());
        let reason = if pod.status.reason.is_empty() { &*status } else { &*pod.status.reason };
        let holds = |when: &str| {
            let comparison = Comparison::of(when);
            match comparison.value {
                "Healthy" => comparison.admits_equal(is_healthy),
                wanted => comparison.admits_equal(wanted == phase || wanted == reason),
            }
        };
        let Some(outcome) = analyzer.first(holds)? else { return Ok(()) };
        let values = json!({
            "metadata": {"name": pod.name(), "namespace": pod.namespace(), "labels": Value::from_iter(pod.labels().iter())},
            "spec": {"nodeName": pod.spec.node_name},
            "status": {"phase": phase, "reason": reason, "message": message(pod, context), "podIP": pod.status.pod_ip},
        });
        let readiness = if status == "Running" && unready.is_some() { ", and not ready" } else { "" };
        let mut judgement = outcome.judge_with(&values, format!("{} is {reason}{readiness}", pod.subject()));
        judgement.title = is_template(&analyzer.check_name).then(|| template::fill(&analyzer.check_name, &values));
        let field = unready.map_or("status.phase".into(), |index| format!("status.containerStatuses[{index}].ready"));
        out.push(of_pod(judgement, pod, context).cite([pod.cite(field)]));
        Ok(())
    })
}

/// What the pod, its containers or its events say of its state.
fn message(pod: &Found<Pod>, context: &Context) -> String {
    let ends = pod.statuses().filter(|(_, _, it)| !it.ready).flat_map(|(_, _, it)| [&it.state, &it.last_state]);
    let mut ends = ends.filter_map(|state| state.terminated.as_deref()).filter(|end| end.exit_code != 0);
    let of_end = |end: &StateDetail| match end.message.is_empty() {
        true => format!("ExitCode:{}", end.exit_code),
        false => end.message.to_string(),
    };
    let unscheduled = || {
        let (_, scheduled) = condition(&pod.status.conditions, "PodScheduled").filter(|(_, it)| !it.is_true())?;
        Some(scheduled.message.to_string())
    };
    let warning = || {
        let warnings = context.cluster.events_of(pod).into_iter().filter(|event| event.is_warning());
        warnings.max_by_key(|event| event.last_seen()).map(|event| event.text().to_owned())
    };
    let own = Some(pod.status.message.to_string()).filter(|message| !message.is_empty());
    own.or_else(|| ends.next().map(of_end)).or_else(unscheduled).or_else(warning).map_or("None".into(), |it| brief(&it))
}

/// Every outcome with a `when` is tried on every pod. One without it applies only if none of those before it did.
pub fn container_statuses(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let least_restarts = match analyzer.restart_count.as_str() {
        "" => 0,
        number => number.parse().map_err(|_| "its `restartCount` is no number")?,
    };
    let conditional = analyzer.outcomes.iter().take_while(|outcome| !outcome.when.trim().is_empty());
    each_pod(analyzer, context, |pod| {
        for outcome in conditional.clone() {
            out.extend(judge_containers(outcome, pod, least_restarts)?.map(|it| of_pod(it, pod, context)));
        }
        Ok(())
    })?;
    let fallback = analyzer.outcomes.get(conditional.count()).filter(|_| out.is_empty());
    out.extend(fallback.map(|outcome| outcome.judge("no container is in a state that the spec names")));
    Ok(())
}

fn judge_containers(outcome: &Outcome, pod: &Found<Pod>, least_restarts: u32) -> Result<Option<Judgement>, Stop> {
    let comparison = Comparison::of(&outcome.when);
    let containers = pod.status.container_statuses.iter().enumerate();
    let containers: Vec<_> = containers.filter(|(_, status)| status.restart_count >= least_restarts).collect();
    let matched = containers.iter().find_map(|&(index, status)| {
        let states = [
            ("lastState.terminated", &status.last_state.terminated),
            ("state.terminated", &status.state.terminated),
            ("state.waiting", &status.state.waiting),
        ];
        let mut states = states.into_iter().filter_map(|(field, state)| Some((field, state.as_deref()?)));
        let (field, state) = states.find(|(_, state)| state.reason.eq_ignore_ascii_case(comparison.value))?;
        Some((index, status, format!("{field}.reason"), brief(&state.message)))
    });
    if !comparison.admits_equal(matched.is_some()).ok_or_else(|| unreadable(&outcome.when))? {
        return Ok(None);
    }
    let verb = if matched.is_some() { "is or was" } else { "is not" };
    let first = || containers.first().map(|&(index, status)| (index, status, "name".into(), String::new()));
    Ok(matched.or_else(first).map(|(index, status, field, message)| {
        let values = json!({
            "Namespace": pod.namespace(), "PodName": pod.name(), "ContainerName": status.name,
            "Ready": status.ready, "RestartCount": status.restart_count, "Message": message,
        });
        let seen = format!("container {} {verb} {}", status.name, comparison.value);
        let proof = pod.cite(format!("status.containerStatuses[{index}].{field}"));
        Judgement { key: comparison.value.into(), ..outcome.judge_with(&values, seen).cite([proof]) }
    }))
}

pub fn event(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    if analyzer.reason.is_empty() {
        return Err("it has no `reason`".into());
    }
    if analyzer.outcomes.iter().any(|outcome| outcome.level > Level::Pass && outcome.when.trim().is_empty()) {
        return Err("its `fail` or `warn` has no `when`, to say whether the event is wanted".into());
    }
    let namespace = if analyzer.namespace.is_empty() { "default" } else { &analyzer.namespace };
    let regex = patterns::regex(&analyzer.regex)?;
    let found = in_namespace(&context.cluster.events, namespace).iter().find(|event| {
        event.reason.eq_ignore_ascii_case(&analyzer.reason)
            && (analyzer.kind.is_empty() || event.involved_object.kind.eq_ignore_ascii_case(&analyzer.kind))
            && regex.is_match(event.text())
    });
    if found.is_none() {
        context.require_all("Event", namespace)?;
    }
    let Some(outcome) = analyzer.first(|when| flag(when).ok().map(|wanted| wanted == found.is_some()))? else {
        return Ok(());
    };
    let judgement = match found {
        None => outcome.judge(format!("no such event is in {namespace}")),
        Some(event) => {
            let about = event.about();
            let values = json!({
                "metadata": {"name": event.name(), "namespace": event.namespace()},
                "involvedObject": about, "reason": event.reason, "type": event.r#type,
                "message": brief(event.text()), "count": event.count(),
            });
            outcome
                .judge_with(&values, format!("{about} has a {} event", event.reason))
                .about(about)
                .cite([event.cite_text()])
        }
    };
    let listing = || {
        sh!(" get events --field-selector {}", format!("reason={}", found.map_or(&*analyzer.reason, |it| &it.reason)))
    };
    out.push(if outcome.level == Level::Pass {
        judgement
    } else {
        judgement.verify(kubectl_in(namespace) + &listing())
    });
    Ok(())
}
