//! This module works out what a target consists of and what it needs. That decides which findings concern it.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::hosts;
use super::question::Question;
use super::target::{self, NoTarget, Target};
use crate::changes::config_read_by;
use crate::facts::routes::routes_by_service;
use crate::facts::{Facts, ingress};
use crate::model::*;
use crate::observe::{self, graph::Graph};

/// How a finding bears on the target. The closest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// It is on the target or on a part of it, or takes it down.
    Own,
    /// It is on another object, and the target takes part in it.
    Names,
    Calls,
    RunsOn,
    /// DNS, the network, the ingress controller or the control plane.
    Platform,
    /// It is on a workload whose pod fails on the node in question.
    Guest,
    /// It is in a log, a command's output, a probe or an alert that names no object, and so may be about any.
    Unplaced,
}

pub struct Focus<'a> {
    pub target: Target,
    /// The namespace, if that is the target.
    pub namespace: Option<Str>,
    pub pods: Vec<&'a Found<Pod>>,
    /// The topmost owners of its pods, and the workloads that should have some.
    pub workloads: Vec<Subject>,
    pub services: Vec<Subject>,
    /// They may serve other Services too, whose faults are not the target's.
    pub routes: Vec<Subject>,
    /// What it calls, and what that calls in turn, the nearest first.
    pub called: Vec<Subject>,
    /// The workloads of DNS, of the nodes' agents and of the ingress controller that it needs.
    pub platform: Vec<Subject>,
    ties: HashMap<Subject, Tie>,
    /// The files of its pods' logs.
    logs: HashSet<FileId>,
}

impl<'a> Focus<'a> {
    pub fn new(facts: &Facts<'a>, findings: &[Finding], question: &Question) -> Result<Self, NoTarget> {
        let target = target::resolve(facts, findings, question)?;
        let observations = observe::all(facts);
        let graph = Graph::new(facts, &observations);
        let namespace = target.subjects.iter().find(|it| it.kind == "Namespace").map(|it| it.name.clone());
        let (pods, workloads, services, routes, called, platform, ties, logs) = Default::default();
        let mut focus = Self { target, namespace, pods, workloads, services, routes, called, platform, ties, logs };
        match (focus.namespace.clone(), focus.node().map(Str::from)) {
            (Some(namespace), _) => focus.add_namespace(facts, &namespace),
            (_, Some(node)) => focus.add_node(facts, &node),
            _ => focus.add_application(facts, &graph),
        }
        focus.tie(Tie::Own, focus.target.subjects.clone());
        if focus.node().is_none() {
            focus.add_parts(facts);
            focus.add_needs(facts, &graph);
        }
        Ok(focus)
    }

    /// The node, if that is the target.
    pub fn node(&self) -> Option<&str> {
        self.target.subjects.iter().find(|it| it.kind == "Node").map(|it| it.name.as_str())
    }

    pub fn nodes(&self) -> impl Iterator<Item = &'a str> {
        let placed = self.pods.iter().filter(|pod| !pod.is_finished()).map(|&pod| pod.spec.node_name.as_str());
        placed.filter(|name| !name.is_empty()).unique()
    }

    pub fn tie_to(&self, subject: &Subject) -> Option<Tie> {
        let is_inside = self.namespace.is_some() && subject.namespace == self.namespace;
        if is_inside { Some(Tie::Own) } else { self.ties.get(subject).copied() }
    }

    pub fn owns(&self, subject: &Subject) -> bool {
        self.tie_to(subject) == Some(Tie::Own)
    }

    pub fn tie_of(&self, finding: &Finding) -> Option<Tie> {
        let subject = &finding.subject;
        let is_part = |it: &Subject| self.owns(it) && (self.namespace.is_some() || !self.routes.contains(it));
        if self.namespace.is_none() && self.routes.contains(subject) {
            let mut backends = finding.related.iter().filter(|it| it.kind == "Service").peekable();
            return (backends.peek().is_none() || backends.any(|it| self.owns(it))).then_some(Tie::Own);
        }
        if self.owns(subject) || finding.affects.iter().any(is_part) {
            return Some(Tie::Own);
        }
        if !finding.is_problem() {
            return None;
        }
        // A ConfigMap or a claim may be shared with others, whose faults name it too.
        let is_named = finding.related.iter().any(|it| is_part(it) && (!it.is_config() || self.is_target(it)));
        if is_named && finding.reason == Some(Reason::Selector) && self.services.is_empty() {
            // The Service that should stand in front of it.
            return Some(Tie::Own);
        }
        let is_involved = is_named || self.is_quoted_by(finding);
        let holds_failing_pod = || self.pods.iter().any(|pod| pod.spec.node_name == subject.name && is_failing(pod));
        match (self.tie_to(subject), subject.kind.as_str()) {
            // What it leans on fails, and it shows the harm too.
            (Some(Tie::Calls), _) if is_involved => Some(Tie::Own),
            (Some(Tie::RunsOn), _) if finding.effect == Effect::NodeDown && holds_failing_pod() => Some(Tie::Own),
            (Some(tie), _) => Some(tie),
            // One finding stands for many nodes.
            (_, "Nodes") => finding.related.iter().filter_map(|it| self.tie_to(it)).min(),
            _ if self.is_quoted_by(finding) => Some(Tie::Own),
            _ if is_named => Some(Tie::Names),
            (_, "Log" | "Command" | "Probe" | "Alert") => Some(Tie::Unplaced),
            (_, "Cluster") => Some(Tie::Platform),
            // An API of an add-on, such as that of metrics, serves no request of the target's.
            (_, kind) => (finding.effect == Effect::ControlPlaneDown && kind != "APIService").then_some(Tie::Platform),
        }
    }

    pub fn is_quoted_by(&self, finding: &Finding) -> bool {
        finding.evidence.iter().any(|cited| self.logs.contains(&cited.origin.file))
    }

    /// Whether a change to an object can reach the target.
    pub fn depends_on(&self, subject: &Subject) -> bool {
        self.tie_to(subject).is_some_and(|tie| !matches!(tie, Tie::Guest | Tie::Names))
    }

    pub fn is_target(&self, subject: &Subject) -> bool {
        self.target.subjects.contains(subject)
    }

    fn tie(&mut self, tie: Tie, subjects: impl IntoIterator<Item = Subject>) {
        for subject in subjects {
            let known = self.ties.entry(subject).or_insert(tie);
            *known = tie.min(*known);
        }
    }

    fn add_namespace(&mut self, facts: &Facts<'a>, namespace: &str) {
        let snapshot = facts.snapshot;
        self.pods = in_namespace(&snapshot.pods, namespace).iter().collect();
        let current = in_namespace(&snapshot.workloads, namespace).iter().filter(|it| facts.is_current(it));
        let owners = self.pods.iter().map(|pod| facts.top_owner(pod));
        self.workloads = current.map(Found::subject).chain(owners).unique().collect();
        self.services = in_namespace(&snapshot.services, namespace).iter().map(Found::subject).collect();
        let routes = in_namespace(&snapshot.others, namespace).iter().filter(|it| hosts::is_route(&it.kind));
        self.routes = routes.map(Found::subject).collect();
    }

    /// A node's agents are part of it. Its other pods only run there.
    fn add_node(&mut self, facts: &Facts<'a>, node: &str) {
        self.pods = facts.pods_on(node);
        for pod in self.pods.clone().into_iter().filter(|pod| is_failing(pod)) {
            let tie = if is_agent(pod) { Tie::Own } else { Tie::Guest };
            self.workloads.extend(is_agent(pod).then(|| facts.top_owner(pod)));
            self.tie(tie, [pod.subject(), facts.top_owner(pod)]);
        }
    }

    fn add_application(&mut self, facts: &Facts<'a>, graph: &Graph<'_, 'a>) {
        let named = self.target.subjects.iter().chain(&self.target.backends).unique().cloned().collect_vec();
        for subject in &named {
            self.pods.extend(pods_of(facts, graph, subject));
            match subject.kind.as_str() {
                "Service" => self.workloads.extend(selected_templates(facts, subject)),
                kind if is_workload(kind) => {
                    let top = facts.workload(subject).map(|it| facts.top_workload(it));
                    self.workloads.push(top.unwrap_or_else(|| subject.clone()));
                }
                _ => {}
            }
        }
        self.pods = self.pods.iter().copied().unique_by(|pod| pod.origin).collect();
        let owners = self.pods.iter().map(|pod| facts.top_owner(pod));
        self.workloads = self.workloads.iter().cloned().chain(owners).unique().collect();

        self.services = named.iter().filter(|it| it.kind == "Service").cloned().collect();
        self.routes = named.iter().filter(|it| hosts::is_route(&it.kind)).cloned().collect();
        if self.services.is_empty() {
            let in_front = self.pods.iter().flat_map(|pod| facts.services_of(pod)).map(Found::subject);
            self.services = in_front.unique().collect();
        }
        if self.routes.is_empty() {
            let mut routes = routes_by_service(facts);
            self.routes = self.services.iter().filter_map(|it| routes.remove(it)).flatten().unique().collect();
        }
    }

    /// Its pods and their owners, what they mount and read, and what scales or guards them.
    fn add_parts(&mut self, facts: &Facts<'a>) {
        let mut parts = [&self.workloads[..], &self.services, &self.routes].concat();
        let workloads = self.workloads.iter().filter_map(|it| facts.workload(it)).collect_vec();
        for &workload in &workloads {
            // Of a CronJob's runs, only the last says how it is now.
            parts.extend(facts.children_of(workload).last().map(|child| child.subject()));
            parts.extend(owner_of(workload.namespace(), &workload.metadata));
            parts.extend(mounted(&workload.template().spec, workload.namespace()));
        }
        for pod in &self.pods {
            parts.push(pod.subject());
            parts.extend(owner_of(pod.namespace(), &pod.metadata).filter(|it| it.kind != "Node"));
            parts.extend(mounted(&pod.spec, pod.namespace()));
            parts.extend(facts.budgets_of(pod).into_iter().map(Found::subject));
            let logs = facts.logs_of(pod.namespace(), pod.name()).iter().map(|log| log.origin);
            self.logs.extend(logs.filter(|origin| origin.len == u32::MAX).map(|origin| origin.file));
        }
        let scaled: HashSet<_> = self.workloads.iter().collect();
        let scales_it = |scaler: &&Found<Other>| {
            let field = |name: &str| scaler.body["spec"]["scaleTargetRef"][name].as_str().unwrap_or_default();
            scaled.contains(&Subject::new(field("kind"), scaler.namespace(), field("name")))
        };
        parts.extend(facts.others("HorizontalPodAutoscaler").filter(scales_it).map(Found::subject));
        self.tie(Tie::Own, parts);
    }

    fn add_needs(&mut self, facts: &Facts<'a>, graph: &Graph<'_, 'a>) {
        let aliases = self.services.iter().filter_map(|it| alias_of(facts, it)).collect_vec();
        let mut next = aliases.iter().flat_map(|it| graph.servers(it)).chain(aliases.clone()).collect_vec();
        next.extend(self.workloads.iter().flat_map(|it| graph.callees(it)));
        let mut seen = HashSet::default();
        while !next.is_empty() {
            next.retain(|it| !self.owns(it) && seen.insert(it.clone()));
            self.called.extend(next.iter().cloned());
            let idle = next.iter().filter(|it| it.kind == "Service").flat_map(|it| selected_templates(facts, it));
            next = next.iter().flat_map(|it| graph.callees(it)).chain(idle).collect();
        }
        self.tie(Tie::Calls, self.called.clone());

        let nodes = self.nodes().collect_vec();
        self.tie(Tie::RunsOn, nodes.iter().map(|name| Subject::new("Node", "", name)));
        let agents = nodes.iter().flat_map(|node| facts.pods_on(node)).filter(|pod| is_agent(pod) && is_failing(pod));
        let dns = &facts.dependencies().dns;
        let routes = self.routes.iter().filter_map(|it| facts.snapshot.other(&it.kind, it.namespace(), &it.name));
        let classes = routes.clone().filter(|it| it.kind == "Ingress").unique_by(|it| ingress::class_of(it));
        let controllers = classes.flat_map(|it| controllers_of(facts, it));
        let pods = agents.chain(dns.pods.iter().copied()).chain(controllers);
        let others = routes.flat_map(hosts::gateways).chain(dns.service.map(Found::subject));
        self.platform = pods.map(|pod| facts.top_owner(pod)).chain(others).unique().collect();
        self.tie(Tie::Platform, self.platform.clone());

        let is_controller = ingress::controllers(facts).iter().any(|it| self.owns(&it.pod.subject()));
        self.tie(Tie::Names, facts.others("Ingress").filter(|_| is_controller).map(Found::subject));
    }
}

pub fn is_failing(pod: &Found<Pod>) -> bool {
    pod.is_active() && pod.readiness() == Truth::No
}

/// A pod that gives a node its network, its storage or its control plane.
fn is_agent(pod: &Found<Pod>) -> bool {
    let name =
        crate::mask::pattern!("kube-proxy|calico|cilium|flannel|weave|antrea|kindnet|aws-node|cni|ovn|sdn|csi|dns");
    match pod.metadata.owner().map(|owner| owner.kind.as_str()) {
        Some("DaemonSet") => name.is_match(pod.name()),
        owner => owner == Some("Node") && pod.spec.host_network,
    }
}

/// The pods that answer for a Service, that a workload runs, or that use a claim or a ConfigMap.
fn pods_of<'a>(facts: &Facts<'a>, graph: &Graph<'_, 'a>, subject: &Subject) -> Vec<&'a Found<Pod>> {
    let (all, namespace) = (&facts.snapshot.pods, subject.namespace());
    let near = in_namespace(all, namespace).iter();
    match subject.kind.as_str() {
        "Pod" => find(all, "Pod", namespace, &subject.name).into_iter().collect(),
        "Service" => graph.pods(subject),
        kind if is_workload(kind) => {
            let is_its = |pod: &&Found<Pod>| {
                facts.top_owner(pod) == *subject || owner_of(namespace, &pod.metadata).as_ref() == Some(subject)
            };
            let own = near.filter(is_its).collect_vec();
            if own.is_empty() { graph.pods(subject) } else { own }
        }
        _ => {
            let is_owned = |meta: &Meta| owner_of(namespace, meta).as_ref() == Some(subject);
            let uses_it = |pod: &&Found<Pod>| {
                is_owned(&pod.metadata)
                    || facts.workload(&facts.top_owner(pod)).is_some_and(|it| is_owned(&it.metadata))
                    || mounted(&pod.spec, namespace).contains(subject)
            };
            near.filter(uses_it).collect()
        }
    }
}

/// The workloads whose pods a Service would select, also if they have none.
fn selected_templates(facts: &Facts, service: &Subject) -> Vec<Subject> {
    let Some(service) = facts.service(service.namespace(), &service.name).filter(|it| it.selects_pods()) else {
        return Vec::new();
    };
    let selected = facts.template_index().selected_by(Some(service.namespace()), &service.spec.selector);
    selected.into_iter().filter(|it| facts.is_current(it)).map(|it| facts.top_workload(it)).collect()
}

/// The Service of this cluster for which another is only a name.
pub fn alias_of(facts: &Facts, service: &Subject) -> Option<Subject> {
    let host = &facts.service(service.namespace(), &service.name)?.spec.external_name;
    let (name, namespace, zone) = host.split('.').next_tuple()?;
    (zone == "svc").then(|| Subject::new("Service", namespace, name))
}

fn owner_of(namespace: &str, meta: &Meta) -> Option<Subject> {
    meta.owner().map(|owner| Subject::new(&owner.kind, namespace, &owner.name))
}

fn mounted(spec: &PodSpec, namespace: &str) -> Vec<Subject> {
    let claims = spec.volumes.iter().filter_map(|volume| volume.persistent_volume_claim.as_deref());
    let claims = claims.map(|claim| Subject::new("PersistentVolumeClaim", namespace, &claim.name));
    claims.chain(config_read_by(spec, namespace).into_iter().map(|(config, _)| config)).collect()
}

/// The pods of the controller that an Ingress's class names, or of every controller where that is not known.
fn controllers_of<'a>(facts: &Facts<'a>, route: &Found<Other>) -> Vec<&'a Found<Pod>> {
    let class = ingress::class_of(route).and_then(|(name, _)| facts.other("IngressClass", "", name));
    let wanted = class.and_then(ingress::implementation_of).map(|it| it.name);
    let all = ingress::controllers(facts).into_iter();
    all.filter(|it| wanted.is_none_or(|name| name == it.implementation.name)).map(|it| it.pod).collect()
}
