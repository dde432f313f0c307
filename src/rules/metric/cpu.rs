//! A workload or a node has run short of CPU, by itself or through more traffic.

use super::scene::MetricScene;
use super::{verify, words};
use crate::facts::metrics::{Measure, Shift, Shifted, Signal};
use crate::model::{Code, Effect, Event, Finding, Fix, Found, RECENT, Reason, Subject, is_workload};
use crate::wording::shell::{kubectl, sh};

pub const SATURATED: Code = Code {
    id: "metric.cpu-saturated",
    effect: Effect::Unwell,
    title: "A workload or a node has run short of CPU",
    fires: "Throttling rose and stayed high. Or CPU use did, to four fifths of the limit or of the node, or, where no \
            limit is known, by a quarter of a core while the workload was slow. Without a rise, it is a possible fault if \
            the latest use is at 95% of the limit, or 60% of the periods are throttled.",
    quiet: "A spike, a new pod's first minutes, what the day before had too, higher use that leaves room, and a Job at its limit.",
    advice: "Find what uses the CPU. If that work is wanted, raise the limit.",
};

pub const TRAFFIC: Code = Code {
    id: "metric.more-traffic",
    effect: Effect::Unwell,
    title: "A workload is slow or short of CPU because it gets more requests",
    fires: "As `metric.cpu-saturated`, and its requests rose by half or more, and at least half as much as its CPU use. \
            Or a delay arises in it, and its requests doubled no later than that began.",
    quiet: "More requests that it serves as fast as before, with CPU to spare.",
    advice: "Add replicas, or find who sends the requests.",
};

const NEARLY_ALL: f64 = 0.8;
/// A rise by this many cores is large.
const LARGE_RISE: f64 = 0.25;

pub fn check(scene: &MetricScene) -> Vec<Finding> {
    scene
        .owners()
        .filter_map(|owner| if is_machine(owner) { of_node(scene, owner) } else { of_workload(scene, owner) })
        .collect()
}

fn of_workload(scene: &MetricScene, owner: &Subject) -> Option<Finding> {
    let (usage, throttling) = (scene.shifted(owner, Measure::Cpu), scene.shifted(owner, Measure::Throttling));
    let limit = usage.and_then(|usage| scene.limit(usage.signal));
    let is_short = |Shifted { shift, .. }: &Shifted| match limit {
        Some(limit) => shift.during.value >= NEARLY_ALL * limit,
        None => {
            shift.rise() >= LARGE_RISE
                && scene.shifted(owner, Measure::Latency).is_some_and(|it| it.shift.overlaps(shift))
        }
    };
    let sign = throttling.or(usage.filter(is_short))?;
    let usage = usage.filter(|usage| usage.shift.overlaps(&sign.shift));
    let lead = usage.unwrap_or(sign);
    let what = if usage.is_some() { "its use rose" } else { "its throttling rose" };
    let needed = usage.map_or(0.0, |usage| usage.shift.factor() / 2.0).max(1.5);
    let traffic = scene.metrics.traffic(owner, &sign.shift);
    let requests = traffic.map(words::requests);
    let mut finding = if traffic.is_some_and(|(before, during)| during > needed * before) {
        words::finding(scene, &TRAFFIC, owner, &format!("short of CPU under more requests: {what}"), lead)
            .details("requests", requests)
            .fix(more_replicas(owner))
    } else {
        let finding = words::finding(scene, &SATURATED, owner, &format!("short of CPU: {what}"), lead)
            .rule_out(requests.map(|it| format!("More traffic: its requests went {it}")));
        advised(scene, finding, lead.signal, limit.is_some() || throttling.is_some())
    };
    if let Some(throttling) = throttling.filter(|_| usage.is_some()) {
        finding = words::showing(finding, throttling);
    }
    // Its Services suffer unless its latency shows that they do not.
    let is_timed = scene.metrics.is_measured(owner, Measure::Latency);
    if !is_timed || scene.shifted(owner, Measure::Latency).is_some() {
        finding.affects = scene.graph.services(owner);
    }
    Some(finding.details(
        "limit",
        usage.zip(limit).filter(|(it, _)| !it.signal.is_share()).map(|(it, limit)| words::amount(it.signal, limit)),
    ))
}

fn is_machine(owner: &Subject) -> bool {
    matches!(&*owner.kind, "Node" | "Host")
}

fn of_node(scene: &MetricScene, node: &Subject) -> Option<Finding> {
    let usage = scene.shifted(node, Measure::Cpu)?;
    if usage.shift.during.value < NEARLY_ALL * scene.limit(usage.signal)? {
        return None;
    }
    let finding = words::finding(scene, &SATURATED, node, "short of CPU: its use rose", usage);
    let finding = match greediest(scene, node, &usage.shift) {
        Some(pod) => words::showing(finding, pod)
            .related([pod.signal.owner.clone()])
            .detail("rose most", pod.signal.owner.to_string()),
        None => finding,
    };
    Some(advised(scene, finding, usage.signal, false))
}

/// The use of CPU on a node that rose the most at the same time.
fn greediest<'m, 'a>(scene: &'m MetricScene<'_, 'a>, node: &Subject, shift: &Shift) -> Option<Shifted<'m, 'a>> {
    let all = scene.owners().flat_map(|owner| scene.metrics.shifts(owner, Measure::Cpu));
    let here = all
        .filter(|it| it.signal.node == Some(&node.name) && it.shift.overlaps(shift) && it.shift.rise() >= LARGE_RISE);
    here.max_by(|a, b| a.shift.rise().total_cmp(&b.shift.rise()))
}

/// Adds the reason and the fixes, and takes probes that time out as its symptom.
pub fn advised(scene: &MetricScene, finding: Finding, signal: &Signal, has_limit: bool) -> Finding {
    let owner = finding.subject.clone();
    let part = if is_machine(&owner) { "pod" } else { "container" };
    let mut finding = finding
        .reason(Reason::CpuSaturated)
        .fix(Fix::run(format!("Find the {part} that uses the CPU"), verify::top(&owner, "cpu")))
        .fixes(higher_limit(&owner, signal, "cpu").filter(|_| has_limit));
    let is_time_out = |event: &&Found<Event>| {
        let is_recent = scene.facts.age(event.last_seen()).is_none_or(|age| age <= RECENT);
        event.reason == "Unhealthy" && is_recent && event.text().contains("context deadline exceeded")
    };
    if let Some(event) = signal.pod.and_then(|pod| scene.facts.events_of(pod).into_iter().find(is_time_out)) {
        finding = finding.detail("probes", "they time out").cite(event.cite_text());
        finding.add_symptoms(vec![owner], &[Effect::PodsFail]);
    }
    finding
}

pub fn more_replicas(owner: &Subject) -> Fix {
    let text = "If the requests are wanted, add replicas. If not, stop them at their sender";
    match owner.kind.as_str() {
        "Deployment" | "StatefulSet" => Fix::run(text, format!("{} --replicas=FILL_IN_COUNT", kubectl("scale", owner))),
        _ => Fix::advice(text),
    }
}

pub fn higher_limit(owner: &Subject, signal: &Signal, resource: &str) -> Option<Fix> {
    let container = sh!("-c {}", signal.container().unwrap_or("FILL_IN_CONTAINER"));
    let limit = format!("--limits={resource}=FILL_IN_{}", resource.to_uppercase());
    let command = format!("{} {container} {limit}", kubectl("set resources", owner));
    is_workload(&owner.kind)
        .then(|| Fix::run("If that use is wanted, raise the limit. This restarts the pods", command))
}
