//! This module decides what has to be read from a live cluster to answer one question.
//!
//! It is asked again after each round of reads, since each shows what the next must be: first where the target is, then
//! its namespace, then what it calls and the logs. Only trouble widens the search to the rest of the cluster.

use std::fmt;

use itertools::Itertools;

use super::focus::{Focus, Tie, is_failing};
use super::question::{Form, Question};
use crate::facts::Facts;
use crate::model::*;
use crate::observe::graph::Graph;
use crate::replay::filter::with_causes;

/// What a name may stand for.
const NAMED: &[&str] = &["Service", "Deployment", "StatefulSet", "DaemonSet", "CronJob"];
const NAMED_LESS_OFTEN: &[&str] = &["Pod", "Job", "Rollout", "DeploymentConfig", "Ingress", "HTTPRoute"];
const ROUTES: &[&str] = &["Ingress", "HTTPRoute", "GRPCRoute", "TLSRoute", "Gateway"];
/// Enough to tell whether what is called is well. Pods come first, since they take longest.
#[rustfmt::skip]
const OF_CALLED: &[&str] = &[
    "Pod", "Service", "EndpointSlice", "Event", "Deployment", "ReplicaSet", "StatefulSet", "NetworkPolicy",
    "CiliumNetworkPolicy", "Rollout", "DeploymentConfig",
];
#[rustfmt::skip]
const OF_OWN: &[&str] = &[
    "DaemonSet", "Job", "CronJob", "Ingress", "HTTPRoute", "GRPCRoute", "ConfigMap", "PersistentVolumeClaim",
    "HorizontalPodAutoscaler", "PodDisruptionBudget",
];
/// What can keep pods from being made or started.
const OF_FAILING: &[&str] = &["ResourceQuota", "LimitRange", "ServiceAccount", "RoleBinding", "ReplicationController"];
const ADMISSION: &[&str] = &["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"];
const STORAGE: &[&str] = &["PersistentVolume", "StorageClass", "VolumeAttachment", "CSIDriver", "CSINode"];
/// Where DNS, the nodes' agents and the control plane run.
const SYSTEM_NAMESPACES: [&str; 2] = ["kube-system", "openshift-dns"];

const MOST_NAMESPACES: usize = 5;
/// How many pods have their logs read: the target's own, and those of each other group.
const MOST_OWN_PODS: usize = 12;
const MOST_OTHER_PODS: usize = 6;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Need {
    /// A resource as kubectl names it, in one namespace or, with an empty one, in all.
    List(String, Str),
    Log {
        namespace: Str,
        pod: Str,
        container: Str,
        is_previous: bool,
    },
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::List(resource, namespace) if namespace.is_empty() => write!(f, "list {resource}"),
            Self::List(resource, namespace) => write!(f, "list {resource} {namespace}"),
            Self::Log { namespace, pod, container, is_previous } => {
                write!(f, "log {namespace} {pod} {container} {}", if *is_previous { "previous" } else { "current" })
            }
        }
    }
}

impl Need {
    /// Names come from the person and from the cluster, and go into paths and arguments.
    pub fn is_well_formed(&self) -> bool {
        let is_name = |name: &str| crate::mask::pattern!("^[a-z0-9][-a-z0-9.]*$").is_match(name);
        match self {
            Self::List(resource, namespace) => is_name(resource) && (namespace.is_empty() || is_name(namespace)),
            Self::Log { namespace, pod, container, .. } => {
                [namespace, pod, container].into_iter().all(|it| is_name(it))
            }
        }
    }
}

fn lists(kinds: &[&str], namespace: &str) -> Vec<Need> {
    let list = |kind: &&str| match kinds::named(kind) {
        Some(kind) => Need::List(kind.resource(), if kind.namespaced { namespace } else { "" }.into()),
        None => Need::List(kind.to_lowercase(), namespace.into()),
    };
    kinds.iter().map(list).collect()
}

/// The places to look for the target, each wider than the one before. The last also gives the near misses.
pub fn to_find(question: &Question) -> [Vec<Need>; 3] {
    let in_dns = question.as_service().filter(|_| question.name.contains(".svc")).map(|(namespace, _)| namespace);
    let asked = (question.form == Form::Kind("Namespace")).then_some(question.name.as_str());
    let stated = asked.or(in_dns).or(question.namespace.as_deref());
    let usual = stated.or(question.usual_namespace.as_deref()).unwrap_or("default");
    let kinds: Vec<&str> = match &question.form {
        Form::Kind(kind) => vec![kind],
        Form::Prefixed(word) => vec![word],
        _ if question.may_be_host() && in_dns.is_none() => ROUTES.to_vec(),
        _ => NAMED.to_vec(),
    };
    let mut first = match stated.filter(|_| question.form != Form::Kind("Node")) {
        Some(namespace) => lists(&[OF_CALLED, OF_OWN, &kinds].concat(), namespace),
        None => lists(&kinds, if kinds == ["Pod"] { usual } else { "" }),
    };
    // Services are few, and an address cannot be told from one outside the cluster without them all.
    first.extend(lists(&["Service", "Node", "Namespace"], ""));
    first.extend(lists(&["Pod"], SYSTEM_NAMESPACES[0]));
    // The first word of `shop/cart`, or the second of `cart.shop`, may be a namespace.
    let hinted = if let Form::Prefixed(word) = &question.form {
        Some(word.as_str())
    } else {
        question.as_service().map(|it| it.0)
    };
    let near = [NAMED, NAMED_LESS_OFTEN].concat();
    let mut second = lists(&kinds, usual);
    if question.path().is_some() {
        // `certificates.cert-manager.io/web` reads as a host with a path. What is no kind costs no call.
        second.extend(lists(&[&question.name], stated.unwrap_or_default()));
    }
    second.extend([usual].into_iter().chain(hinted).flat_map(|namespace| lists(&near, namespace)));
    let is_of_pod = matches!(question.form, Form::Bare | Form::Kind("Pod"));
    let everywhere = near.into_iter().chain(kinds).filter(|kind| *kind != "Pod" || is_of_pod).collect_vec();
    [first, second, lists(&everywhere, "")]
}

pub fn to_answer<'a>(facts: &Facts<'a>, focus: &Focus<'a>, findings: &[Finding]) -> Vec<Need> {
    let problems = with_causes(findings, |it| it.is_problem() && focus.tie_of(it).is_some());
    let failing = focus.pods.iter().copied().filter(|pod| is_failing(pod)).collect_vec();
    let is_troubled = !problems.is_empty() || !failing.is_empty();
    let own = focus.target.subjects.iter().chain(&focus.services).chain(&focus.workloads).map(Subject::namespace);
    let own = namespaces(focus.namespace.as_deref().into_iter().chain(own));
    let blamed = namespaces(problems.iter().map(|it| it.subject.namespace()));
    let related = problems.iter().flat_map(|it| &it.related).chain(&focus.called).map(Subject::namespace);

    let mut needs = lists(if needs_all_pods(facts, focus, &problems) { &["Pod"] } else { &[] }, "");
    for namespace in own.iter().chain(&blamed) {
        needs.extend([OF_CALLED, OF_OWN].into_iter().flat_map(|kinds| lists(kinds, namespace)));
        needs.extend(lists(if is_troubled { OF_FAILING } else { &[] }, namespace));
    }
    needs.extend(namespaces(related).into_iter().flat_map(|namespace| lists(OF_CALLED, namespace)));
    for namespace in SYSTEM_NAMESPACES.into_iter().filter(|name| facts.other("Namespace", "", name).is_some()) {
        needs
            .extend(lists(if is_troubled { &["Pod", "EndpointSlice", "Event", "Lease"] } else { &["Pod"] }, namespace));
    }
    if is_troubled {
        needs.extend(lists(ADMISSION, ""));
        needs.extend(lists(&["CiliumClusterwideNetworkPolicy"], ""));
    }
    if is_troubled || focus.node().is_some() {
        // The events of nodes are kept in `default`.
        needs.extend(lists(&["Event"], "default"));
    }
    if focus.node().is_some() || problems.iter().any(|it| it.subject.kind == "Node") {
        needs.extend(lists(&["Lease"], "kube-node-lease"));
    }
    needs.extend(of_parts(facts, focus, is_troubled));
    needs.extend(logs(facts, focus, &problems));
    needs.into_iter().unique().collect()
}

fn namespaces<'n>(names: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
    names.filter(|name| !name.is_empty()).unique().take(MOST_NAMESPACES).collect()
}

/// A node's pods, the neighbours that fill the nodes, the pods that a Service may have meant, and the controllers of
/// routes and load balancers can be in any namespace.
fn needs_all_pods(facts: &Facts, focus: &Focus, problems: &[&Finding]) -> bool {
    let is_unplaced =
        |pod: &&Found<Pod>| pod.status.phase == "Pending" && pod.spec.node_name.is_empty() && pod.is_active();
    let reaches_out = |finding: &&Finding| match finding.effect {
        Effect::NoAddress | Effect::NoRoute | Effect::NodeDown => finding.caused_by.is_empty(),
        _ => finding.reason == Some(Reason::Selector) && finding.related.is_empty(),
    };
    let is_listed = |name: &str| facts.coverage.is_complete("Pod", name);
    focus.node().is_some()
        || !focus.target.backends.is_empty()
        || focus.pods.iter().any(is_unplaced)
        || balancers(facts, focus).any(|it| it.status.load_balancer.ingress.is_empty())
        || problems
            .iter()
            .filter(|it| it.subject.namespace.is_none() || is_listed(it.subject.namespace()))
            .any(reaches_out)
}

fn balancers<'a>(facts: &Facts<'a>, focus: &Focus) -> impl Iterator<Item = &'a Found<Service>> {
    focus.services.iter().filter_map(|it| facts.service(it.namespace(), &it.name)).filter(|it| it.is_load_balancer())
}

/// The kinds that only some targets have to do with.
fn of_parts(facts: &Facts, focus: &Focus, is_troubled: bool) -> Vec<Need> {
    let mut needs = Vec::new();
    for workload in &focus.workloads {
        if matches!(workload.kind.as_str(), "StatefulSet" | "DaemonSet") {
            needs.extend(lists(&["ControllerRevision"], workload.namespace()));
        }
        // An operator's resource may say what is wrong.
        let owner = facts.workload(workload).and_then(|it| it.metadata.owner());
        needs.extend(owner.into_iter().flat_map(|owner| lists(&[&owner.kind], workload.namespace())));
    }
    if is_troubled && facts.claims.iter().any(|claim| focus.owns(&claim.subject())) {
        needs.extend(lists(STORAGE, ""));
    }
    for route in &focus.routes {
        let kinds = if route.kind == "Ingress" { &["IngressClass"][..] } else { &["Gateway", "GatewayClass"] };
        needs.extend(lists(kinds, ""));
    }
    if balancers(facts, focus).next().is_some() {
        let is_of_balancer =
            |kind: &&kinds::Kind| kind.group == "metallb.io" || kind.group == "cilium.io" && !kind.namespaced;
        needs.extend(lists(&kinds::all().filter(is_of_balancer).map(|kind| kind.name).collect_vec(), ""));
    }
    needs
}

fn logs<'a>(facts: &Facts<'a>, focus: &Focus<'a>, problems: &[&Finding]) -> Vec<Need> {
    let graph = Graph::new(facts, &[]);
    let of =
        |subjects: Vec<Subject>| subjects.iter().take(4 * MOST_OTHER_PODS).flat_map(|it| graph.pods(it)).collect_vec();
    let own = focus.pods.iter().copied().filter(|pod| focus.node().is_none() || focus.owns(&pod.subject()));
    let clients = focus.services.iter().flat_map(|it| facts.dependencies().to(it)).map(|call| call.client.clone());
    // A healthy target needs no word from the platform, but for the ingress controller, which logs its answers.
    let needs_platform = !problems.is_empty() || !focus.target.backends.is_empty();
    let others = [
        of(problems.iter().map(|it| it.subject.clone()).filter(|it| focus.tie_to(it) != Some(Tie::Own)).collect()),
        of(focus.called.clone()),
        of(clients.filter(|it| !focus.owns(it)).unique().collect()),
        of(focus.platform.iter().filter(|_| needs_platform).cloned().collect()),
    ];
    let each = if focus.workloads.len() > MOST_OTHER_PODS { 1 } else { 3 };
    let others = others.into_iter().flat_map(|pods| sample(facts, pods, 1, MOST_OTHER_PODS));
    sample(facts, own.collect(), each, MOST_OWN_PODS).into_iter().chain(others).flat_map(logs_of).collect()
}

/// A few pods of each workload, those that fail or have restarted first. The kubelet of a lost node never answers.
fn sample<'a>(facts: &Facts, mut pods: Vec<&'a Found<Pod>>, each: usize, most: usize) -> Vec<&'a Found<Pod>> {
    pods.retain(|pod| !logs_of(pod).is_empty() && facts.node(&pod.spec.node_name).is_none_or(|node| !node.is_down()));
    pods.sort_by_key(|pod| {
        let has_restarted = pod.statuses().any(|(_, _, status)| status.restart_count > 0);
        (
            pod.status.phase == "Succeeded",
            pod.is_ready(),
            !has_restarted,
            std::cmp::Reverse(pod.metadata.creation_timestamp),
        )
    });
    let mut taken = foldhash::HashMap::<Subject, usize>::default();
    pods.retain(|pod| *taken.entry(facts.top_owner(pod)).and_modify(|number| *number += 1).or_insert(1) <= each);
    pods.truncate(most);
    pods
}

fn logs_of(pod: &Found<Pod>) -> Vec<Need> {
    let mut needs = Vec::new();
    for (list, _, status) in pod.statuses() {
        let has_previous = status.last_state.terminated.is_some();
        let is_done = list.contains("init") && status.state.terminated.as_ref().is_some_and(|it| it.exit_code == 0);
        let has_current = !is_done && (status.state.waiting.is_none() || status.restart_count > 0);
        for (is_previous, _) in [(false, has_current), (true, has_previous && !is_done)].into_iter().filter(|it| it.1) {
            let (namespace, pod, container) = (pod.namespace().into(), pod.name().into(), status.name.clone());
            needs.push(Need::Log { namespace, pod, container, is_previous });
        }
    }
    needs
}
