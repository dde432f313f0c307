//! Links findings to the parts that everything depends on: kube-proxy, the servers of webhooks, and the controllers
//! that hold leases. No setting names these, so the links come from error messages.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::facts::Facts;
use crate::facts::dependencies::CallTarget;
use crate::facts::logs::{Pattern, dialled};
use crate::model::{Effect, Finding, Reason, Subject};
use crate::observe::Observation;
use crate::observe::graph::Graph;

/// What a missing route to Services can do to a workload, or through the network plugin to a node.
const CUT_OFF: &[Effect] = &[Effect::PodsFail, Effect::CallsFail, Effect::Unwell, Effect::Blocks];

pub fn add_links<'a>(
    facts: &Facts<'a>,
    graph: &Graph<'_, 'a>,
    observations: &[Observation<'a>],
    findings: &mut [Finding],
) {
    let errors = observations.iter().filter(|it| it.is_bad() && it.stands()).collect_vec();
    let victims = victims_of_kube_proxy(graph, &errors, findings);
    let waiting = waiting_for_controllers(facts, observations, &errors, findings);
    let by_webhook = rejected_by_webhook_servers(facts, graph, &errors);
    for finding in findings.iter_mut().filter(|it| it.is_problem()) {
        if is_of_kube_proxy(finding) {
            let nodes = if finding.subject.kind == "Node" {
                vec![finding.subject.clone()]
            } else {
                failing_nodes(graph, finding)
            };
            let own = victims.iter().filter(|(_, node)| nodes.is_empty() || nodes.contains(node)).collect_vec();
            let subjects = own.iter().map(|(victim, _)| victim.clone()).filter(|it| *it != finding.subject).unique();
            finding.add_symptoms(subjects.collect_vec(), CUT_OFF);
        }
        if let Some(objects) = waiting.get(&finding.subject) {
            finding.add_symptoms(objects.clone(), UNDONE);
        }
        if let Some(refused) = by_webhook.get(&finding.subject) {
            finding.add_symptoms(refused.clone(), &[Effect::PodsMissing, Effect::Blocks, Effect::Unwell]);
        }
    }
}

fn is_of_kube_proxy(finding: &Finding) -> bool {
    finding.reason == Some(Reason::KubeProxyDown)
        || finding.subject.name.starts_with("kube-proxy")
            && matches!(finding.effect, Effect::PodsFail | Effect::PodsMissing | Effect::Blocks)
}

fn failing_nodes(graph: &Graph, finding: &Finding) -> Vec<Subject> {
    let failing =
        graph.pods(&finding.subject).into_iter().filter(|pod| !pod.is_ready() && !pod.spec.node_name.is_empty());
    failing.map(|pod| Subject::node(&pod.spec.node_name)).collect()
}

/// The workloads that cannot connect to a Service's address, each with its node.
fn victims_of_kube_proxy<'a>(
    graph: &Graph<'_, 'a>,
    errors: &[&Observation<'a>],
    findings: &[Finding],
) -> Vec<(Subject, Subject)> {
    static NO_CONNECTION: Pattern =
        Pattern::new(r"(?i)i/o timeout|timed out|connection refused|no route to host|unreachable");
    if !findings.iter().any(is_of_kube_proxy) {
        return Vec::new();
    }
    let is_to_service = |error: &Observation<'a>| {
        // The API server has the first address of the range, and the cluster's DNS the tenth.
        let is_of_platform = dialled(&error.message)
            .is_some_and(|it| it.host.ends_with(".0.1") && it.port == Some(443) && !it.is_loopback());
        is_of_platform
            || error.message.contains(".0.10:53")
            || matches!(graph.callee(error), Some(CallTarget::Service(_)))
    };
    let cut_off = errors.iter().filter(|error| NO_CONNECTION.is_in(&error.message) && is_to_service(error));
    cut_off.filter_map(|it| Some((it.subject.clone(), Subject::node(&it.pod?.spec.node_name)))).unique().collect()
}

/// What stays undone while a controller does not work.
const UNDONE: &[Effect] = &[
    Effect::ControlPlaneDown,
    Effect::NoAddress,
    Effect::NoRoute,
    Effect::Blocks,
    Effect::Unwell,
    Effect::PodsFail,
    Effect::Stalled,
];

/// For each controller that cannot take its lease, the subjects of the findings that name it.
fn waiting_for_controllers(
    facts: &Facts,
    observations: &[Observation],
    errors: &[&Observation],
    findings: &[Finding],
) -> HashMap<Subject, Vec<Subject>> {
    static LOCK: Pattern = Pattern::new(
        r#"(?i)(?:(?:error retrieving|failed to (?:update|create|acquire)|error initially creating) (?:resource lock|lock|lease|leader election record)[ "=:]*(?:lock=")?(?:[a-z0-9-]+/(?P<lock>[\w.-]+))?|leases\.coordination\.k8s\.io \\*"(?P<lease>[\w.-]+)\\*" is forbidden)"#,
    );
    let mut waiting = HashMap::<Subject, Vec<Subject>>::default();
    let by_origin = LazyCell::new(|| observations.iter().into_group_map_by(|it| it.evidence[0].origin));
    for error in errors.iter().filter(|it| it.pod.is_some()).unique_by(|it| (&it.subject, it.logged.map(|it| it.key))) {
        let Some(lease) = LOCK.all(&error.text).find_map(|found| found.get("lock").or(found.get("lease"))) else {
            continue;
        };
        let names = name_parts(lease);
        let is_its_work = |finding: &&Finding| {
            let cited = finding.evidence.iter().filter_map(|it| by_origin.get(&it.origin)).flatten();
            let texts = names_in(facts, finding).chain(cited.map(|it| it.text.as_str()));
            let mut words = texts.flat_map(|text| text.split([' ', '"', '\'', ',', ':']));
            finding.subject != error.subject && words.any(|word| is_same_controller(&names, word))
        };
        waiting
            .entry(error.subject.clone())
            .or_default()
            .extend(findings.iter().filter(is_its_work).map(|it| it.subject.clone()));
    }
    waiting
}

/// The names on a finding that may be a controller's: its values, such as a provisioner, its subject's API group, and
/// its subject's name if that is cluster-wide, as a driver's is.
fn names_in<'f>(facts: &'f Facts, finding: &'f Finding) -> impl Iterator<Item = &'f str> {
    let subject = &finding.subject;
    let group = facts.other(&subject.kind, subject.namespace(), &subject.name).map(|it| it.group());
    let name = subject.namespace.is_none().then_some(subject.name.as_str());
    finding.values.values().filter_map(|value| value.as_str()).chain(group).chain(name)
}

/// The words of a lease's name that tell whose it is.
fn name_parts(name: &str) -> HashSet<&str> {
    const COMMON: [&str; 11] =
        ["leader", "election", "lock", "lease", "controller", "manager", "io", "com", "k8s", "external", "operator"];
    let is_telling = |part: &&str| part.len() > 1 && part.chars().all(char::is_alphabetic) && !COMMON.contains(part);
    name.split(['-', '.', '/', '_']).filter(is_telling).collect()
}

/// A lease is named after its driver, its API group or its component: `ebs-csi-aws-com` after `ebs.csi.aws.com`.
fn is_same_controller(lease: &HashSet<&str>, word: &str) -> bool {
    word.trim_end_matches('.').contains(['.', '-']) && !lease.is_empty() && name_parts(word) == *lease
}

/// For the server behind each webhook whose certificate is refused, the objects that the API server rejects for it.
fn rejected_by_webhook_servers<'a>(
    facts: &Facts<'a>,
    graph: &Graph<'_, 'a>,
    errors: &[&Observation<'a>],
) -> HashMap<Subject, Vec<Subject>> {
    static CALL: Pattern = Pattern::new(
        r#"failed calling webhook \\*"(?P<name>[^"\\]+).*https://(?P<service>[a-z0-9-]+)\.(?P<namespace>[a-z0-9-]+)\.svc"#,
    );
    let mut rejected = HashMap::<Subject, Vec<Subject>>::default();
    for error in errors.iter().unique_by(|it| (&it.subject, &it.label)) {
        let Some(call) = CALL.find(&error.text) else { continue };
        let part = |name| call.get(name).unwrap_or_default();
        let configuration = facts.webhook(part("name")).map(|(it, _)| it.subject());
        for server in graph.servers(&Subject::new("Service", part("namespace"), part("service"))) {
            let refused = configuration.clone().into_iter().chain([error.subject.clone()]);
            rejected.entry(server.clone()).or_default().extend(refused.filter(|it| *it != server));
        }
    }
    rejected
}
