//! When no fault is found on a target, these checks say what was looked at. A check passes only on evidence.

use itertools::Itertools;

use super::focus::{Focus, alias_of, is_failing};
use super::narrow::UNRELATED;
use crate::facts::Facts;
use crate::facts::backends::Backends;
use crate::facts::logs::is_a_log;
use crate::model::*;
use crate::observe::is_bad_condition;
use crate::replay::trace::{self, Status};
use crate::replay::{Analysis, workload_trace};
use crate::wording::words::{brief, count, some};

/// Up to this many Services are checked link by link. More are counted.
const TRACED: usize = 1;

pub struct Check {
    pub name: &'static str,
    pub status: Status,
    pub text: String,
    /// Why the target is not called healthy, if this check is the reason. It follows "but".
    pub doubt: Option<&'static str>,
}

impl Check {
    fn passed(name: &'static str, text: impl Into<String>) -> Self {
        Self { name, status: Status::Passed, text: text.into(), doubt: None }
    }

    fn failed(name: &'static str, text: impl Into<String>, doubt: &'static str) -> Self {
        Self { status: Status::Failed, doubt: Some(doubt), ..Self::passed(name, text) }
    }

    fn unknown(name: &'static str, text: impl Into<String>) -> Self {
        Self { status: Status::Unknown, ..Self::passed(name, text) }
    }

    fn doubting(self, doubt: &'static str) -> Self {
        Self { doubt: Some(doubt), ..self }
    }
}

pub fn all<'a>(facts: &Facts<'a>, focus: &Focus<'a>, analysis: &Analysis) -> Vec<Check> {
    let findings = &analysis.findings;
    let is_quiet = analysis.unexplained.is_empty() && !findings.iter().any(Finding::is_problem);
    if let Some(name) = focus.node() {
        return [node(facts, name), pods(facts, focus), events(facts, focus, is_quiet)].into();
    }
    let mut checks = vec![without_pods(facts, focus).unwrap_or_else(|| pods(facts, focus))];
    checks.extend(replicas(facts, focus));
    checks.extend(services(facts, focus, findings));
    // These pass for lack of a finding, which tells nothing once the person has hidden some.
    let is_whole = analysis.hidden.iter().all(|hidden| hidden.by == UNRELATED);
    let is_shown = |check: &Check| is_whole || check.status != Status::Passed;
    checks.extend(routes(focus).filter(is_shown));
    checks.extend(calls(facts, focus, findings));
    checks.extend(nodes(facts, focus));
    checks.extend(logs(facts, focus, findings).filter(is_shown));
    checks.push(events(facts, focus, is_quiet && is_whole));
    checks
}

/// Where the target's pods would be listed. Those of a node can be anywhere.
fn home<'f>(focus: &'f Focus) -> &'f str {
    focus.namespace.as_deref().unwrap_or_else(|| focus.target.subjects[0].namespace())
}

/// A Service that is a DNS alias, or whose endpoints are written by hand, is not meant to have pods.
fn without_pods(facts: &Facts, focus: &Focus) -> Option<Check> {
    let subject = focus.services.iter().exactly_one().ok().filter(|it| focus.pods.is_empty() && focus.is_target(it))?;
    let service = facts.service(subject.namespace(), &subject.name)?;
    if service.selects_pods() || !service.knows("spec.selector") {
        return None;
    }
    let Some(alias) = alias_of(facts, subject) else {
        let check = Check::unknown("servers", "it selects no pods, and its servers were not checked");
        return Some(check.doubting("it leads to servers that cannot be checked from here"));
    };
    let exists = facts.service(alias.namespace(), &alias.name).is_some();
    if !exists && facts.coverage.is_complete("Service", alias.namespace()) {
        let text = format!("it stands for {alias}, which does not exist");
        return Some(Check::failed("alias", text, "it is an alias for a Service that does not exist"));
    }
    let text = format!("it stands for {alias}; ask about that one too");
    Some(Check::unknown("alias", text).doubting("it is only an alias for another Service"))
}

fn pods(facts: &Facts, focus: &Focus) -> Check {
    let live = focus.pods.iter().filter(|pod| !facts.is_manifest(pod));
    let (active, others): (Vec<_>, Vec<_>) = live.copied().partition(|pod| pod.is_active());
    let is_listed = facts.coverage.is_complete("Pod", home(focus));
    let is_job = |pod: &Found<Pod>| pod.metadata.owner().is_some_and(|owner| owner.kind == "Job");
    let unready = active.iter().filter(|pod| is_failing(pod) && !(is_job(pod) && pod.status.phase == "Running"));
    let unready = unready.map(|pod| format!("{} ({})", pod.name(), state_of(pod))).collect_vec();
    let ready = format!("{} of {} ready", active.iter().filter(|pod| pod.is_ready()).count(), active.len());
    let last = others.iter().max_by_key(|pod| pod.metadata.creation_timestamp);
    match last {
        _ if !unready.is_empty() => {
            Check::failed("pods", format!("{ready}; not ready: {}", some(unready)), "not all its pods are ready")
        }
        _ if active.iter().any(|pod| pod.readiness() == Truth::Unknown) => {
            Check::unknown("pods", "the input does not show whether they are ready")
                .doubting("the state of its pods is not known")
        }
        _ if !active.is_empty() => restarts(facts, &active, ready),
        Some(pod) if pod.status.phase == "Succeeded" => {
            Check::passed("pods", format!("none runs, and the last, {}, succeeded", pod.name()))
        }
        Some(pod) => Check::failed(
            "pods",
            format!("none runs; the last is {} ({})", pod.name(), state_of(pod)),
            "it has no running pod",
        ),
        None if is_listed && focus.node().is_some() => Check::passed("pods", "none runs on it"),
        None if is_listed => Check::unknown("pods", "it has none").doubting("it has no running pod"),
        None => Check::unknown("pods", facts.coverage.shortfall("Pod", home(focus)))
            .doubting("the input shows no pod of it"),
    }
}

fn state_of(pod: &Found<Pod>) -> &str {
    let waiting = pod.statuses().find_map(|(_, _, status)| status.state.waiting.as_ref());
    let stated = [waiting.map_or("", |it| &it.reason), &pod.status.reason, &pod.status.phase];
    if pod.is_terminating() {
        "Terminating"
    } else {
        stated.into_iter().find(|it| !it.is_empty()).unwrap_or("no status")
    }
}

fn restarts(facts: &Facts, pods: &[&Found<Pod>], ready: String) -> Check {
    let statuses = pods.iter().flat_map(|pod| pod.statuses()).map(|(_, _, status)| status).collect_vec();
    let total: usize = statuses.iter().map(|status| status.restart_count as usize).sum();
    let last = statuses.iter().filter_map(|status| facts.age(status.last_state.terminated.as_ref()?.finished_at)).min();
    let when = last.map(|age| format!(", the last {} before the capture", clock::duration(age))).unwrap_or_default();
    match total {
        0 if statuses.is_empty() => Check::passed("pods", ready),
        0 => Check::passed("pods", format!("{ready}, with no restart")),
        _ => Check::passed("pods", format!("{ready}, with {}{when}", count(total, "restart"))),
    }
}

/// Ready pods are not enough if more were asked for, or if they are those of the revision before.
fn replicas(facts: &Facts, focus: &Focus) -> Option<Check> {
    let scaled = focus.workloads.iter().filter_map(|it| facts.workload(it));
    let scaled =
        scaled.filter(|it| it.spec.replicas.is_some() && !facts.is_manifest(it) && it.knows("status.readyReplicas"));
    let wanted = |it: &Found<Workload>| it.spec.replicas.unwrap_or(0);
    let (short, full): (Vec<_>, Vec<_>) = scaled.partition(|it| it.status.ready_replicas < wanted(it));
    let told = |it: &&Found<Workload>| format!("{} has {} of {}", it.subject(), it.status.ready_replicas, wanted(it));
    match (&short[..], &full[..]) {
        ([], []) => None,
        ([], [only]) if wanted(only) == 0 => {
            Some(Check::unknown("replicas", format!("{} is scaled to zero", only.subject())))
        }
        ([], [only]) => Some(Check::passed("replicas", told(only))),
        ([], _) => {
            Some(Check::passed("replicas", format!("{} have all that they ask for", count(full.len(), "workload"))))
        }
        _ => Some(Check::failed("replicas", some(short.iter().map(told)), "fewer replicas are ready than it asks for")),
    }
}

fn services<'a>(facts: &Facts<'a>, focus: &Focus, findings: &[Finding]) -> Vec<Check> {
    const BROKEN: &str = "traffic may not reach it";
    let found = |it: &Subject| facts.service(it.namespace(), &it.name).ok_or_else(|| it.clone());
    let (services, missing): (Vec<_>, Vec<_>) = focus.services.iter().map(found).partition_result();
    let mut checks = Vec::new();
    if !missing.is_empty() {
        checks.push(Check::unknown("service", format!("the input does not hold {}", some(missing))).doubting(BROKEN));
    }
    if services.len() > TRACED {
        let selecting = services.iter().filter(|it| it.selects_pods()).map(|it| (it, Backends::of(facts, it)));
        let (served, empty): (Vec<_>, Vec<_>) = selecting.partition(|(_, backends)| backends.ready() > 0);
        let names = some(empty.iter().map(|(service, _)| service.subject()));
        checks.push(match empty.iter().any(|(_, backends)| backends.are_known()) {
            _ if empty.is_empty() => {
                Check::passed("endpoints", format!("{} with ready endpoints", count(served.len(), "Service")))
            }
            true => Check::failed("endpoints", format!("none is ready behind {names}"), BROKEN),
            false => Check::unknown("endpoints", format!("those of {names} were not collected")),
        });
        return checks;
    }
    for service in services {
        let is_offered = |port: &u32| service.is_headless() || service.spec.ports.iter().any(|it| it.port == *port);
        if let Some(port) = focus.target.port.filter(|port| !service.spec.ports.is_empty() && !is_offered(port)) {
            let offered = some(service.spec.ports.iter().map(|it| it.port));
            let text = format!("{} has no port {port}, only {offered}", service.subject());
            checks.push(Check::failed("port", text, "it does not offer the port that you asked for"));
        }
        for link in trace::trace(facts, service, findings).links {
            let (name, text) = match link.name {
                "pods" | "slices" | "workloads" | "routes" => continue,
                "conditions" => ("endpoints", format!("{}: {}", service.subject(), link.summary)),
                "ports" if link.status == Status::Passed && !link.details.is_empty() => ("ports", some(&link.details)),
                name => (name, link.summary),
            };
            checks.push(Check {
                name,
                status: link.status,
                text,
                doubt: (link.status == Status::Failed).then_some(BROKEN),
            });
        }
    }
    checks
}

fn routes(focus: &Focus) -> Option<Check> {
    if focus.target.is_unrouted {
        let text = format!("no rule of {} takes that path", some(&focus.routes));
        return Some(Check::failed("routes", text, "no rule routes that path"));
    }
    let text = format!(
        "no fault was found on {}; its port, TLS, and DNS and balancers outside the cluster were not checked",
        some(&focus.routes)
    );
    (!focus.routes.is_empty()).then(|| Check::passed("routes", text))
}

fn calls(facts: &Facts, focus: &Focus, findings: &[Finding]) -> Vec<Check> {
    const MOST_CALLERS: usize = 20;
    let (mut well, mut failing, mut unseen) = (Vec::new(), Vec::new(), Vec::new());
    let callers = focus.workloads.iter().filter(|it| !facts.dependencies().of(it).is_empty()).take(MOST_CALLERS);
    for call in callers.flat_map(|it| workload_trace::trace(facts, it.clone(), findings).calls) {
        let Some(name) = call.target.as_ref().map(ToString::to_string).or(call.address) else { continue };
        let is_reached = call.links.iter().any(|link| link.name == "endpoints" && link.status == Status::Passed);
        match call.links.iter().find(|link| link.status == Status::Failed) {
            Some(link) => failing.push(format!("{name} ({}: {})", link.name, link.summary)),
            None if is_reached => well.push(name),
            None => unseen.push(name),
        }
    }
    let listed = |names: Vec<String>| Some(some(names.into_iter().unique())).filter(|names| !names.is_empty());
    let checks = [
        listed(failing).map(|it| Check::failed("calls", it, "something that it is set to call is not available")),
        listed(well).map(|it| Check::passed("calls", format!("{it}: ready, and no policy is seen to block the way"))),
        listed(unseen).map(|it| Check::unknown("calls", format!("{it}: outside the cluster, or not in the input"))),
    ];
    checks.into_iter().flatten().collect()
}

/// The conditions of a node that are not as they should be.
fn troubles(node: &Found<Node>) -> impl Iterator<Item = String> {
    let bad = node.status.conditions.iter().filter(|it| is_bad_condition("Node", it));
    bad.map(|it| format!("{} is {}", it.r#type, it.status))
}

fn node(facts: &Facts, name: &str) -> Check {
    let Some(node) = facts.node(name).filter(|node| condition(&node.status.conditions, "Ready").is_some()) else {
        return Check::unknown("node", "the input does not show its conditions").doubting("its state is not known");
    };
    match some(troubles(node)) {
        troubles if !troubles.is_empty() => Check::failed("node", troubles, "it reports a bad condition"),
        _ if node.spec.unschedulable => Check::failed("node", "it is ready, and cordoned", "it takes no new pods"),
        _ => Check::passed("node", "it is ready, takes new pods, and reports no pressure"),
    }
}

fn nodes(facts: &Facts, focus: &Focus) -> Option<Check> {
    let (known, unseen): (Vec<_>, Vec<_>) = focus.nodes().map(|name| facts.node(name).ok_or(name)).partition_result();
    let bad = some(known.iter().flat_map(|node| troubles(node).map(|it| format!("{}: {it}", node.name()))));
    Some(match () {
        () if !bad.is_empty() => Check::failed("nodes", bad, "a node under it reports a bad condition"),
        () if !unseen.is_empty() => Check::unknown("nodes", format!("the input does not hold {}", some(unseen))),
        () if known.is_empty() => return None,
        () => Check::passed("nodes", format!("{}: ready, with no pressure", some(known.iter().map(|it| it.name())))),
    })
}

fn logs(facts: &Facts, focus: &Focus, findings: &[Finding]) -> Option<Check> {
    if let Some(finding) = findings.iter().find(|it| it.is_problem() && focus.is_quoted_by(it)) {
        return Some(Check::unknown("logs", format!("they are part of the proof against {}", finding.subject)));
    }
    let has_log = |pod: &&&Found<Pod>| facts.logs_of(pod.namespace(), pod.name()).iter().any(is_a_log);
    let read = focus.pods.iter().filter(has_log).collect_vec();
    let heard: foldhash::HashSet<_> = read.iter().map(|pod| facts.top_owner(pod)).collect();
    let running = focus.pods.iter().filter(|pod| pod.is_active()).map(|pod| facts.top_owner(pod));
    let unheard = some(running.filter(|owner| !heard.contains(owner)).unique());
    if !unheard.is_empty() {
        let doubt = if read.is_empty() { "no log of it was read" } else { "some of its logs were not read" };
        return Some(
            Check::unknown("logs", format!("none of {unheard} was read, so errors in ready pods would not show"))
                .doubting(doubt),
        );
    }
    let text = format!("no fault was found in them; {} of {} read", read.len(), count(focus.pods.len(), "pod"));
    (!read.is_empty()).then(|| Check::passed("logs", text))
}

/// `is_quiet` tells that the engine has seen no warning that goes on.
fn events(facts: &Facts, focus: &Focus, is_quiet: bool) -> Check {
    let is_recent = |event: &&Found<Event>| facts.age(event.last_seen()).is_none_or(|age| age <= RECENT);
    let warnings =
        facts.events.iter().filter(|it| it.is_warning()).filter(is_recent).filter(|it| focus.owns(&it.about()));
    // The events of nodes are kept in `default`.
    let namespace = Some(home(focus)).filter(|it| !it.is_empty()).unwrap_or("default");
    match warnings.max_by_key(|event| event.last_seen()) {
        Some(last) => {
            let age = facts.age(last.last_seen()).map(|age| format!(" {} before the capture", clock::duration(age)));
            let (about, age) = (last.about(), age.unwrap_or_default());
            match is_quiet {
                true => {
                    Check::passed("events", format!("no warning goes on; the last was {} on {about}{age}", last.reason))
                }
                false => {
                    Check::unknown("events", format!("the last warning was on {about}{age}: {}", brief(last.text())))
                }
            }
        }
        None if facts.coverage.is_complete("Event", namespace) => {
            Check::passed("events", format!("no warning in the last {} minutes", RECENT / 60))
        }
        None => Check::unknown("events", facts.coverage.shortfall("Event", namespace)),
    }
}
