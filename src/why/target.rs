//! This module finds what a question names in a cluster. If nothing has that name, it says what may have been meant.

use itertools::Itertools;

use super::hosts::{self, Rule};
use super::question::{Form, Question};
use crate::facts::routes;
use crate::model::{Cluster, Finding, Subject, is_workload, kinds, similar};
use crate::wording::shell::sh;
use crate::wording::words::some;

/// The objects that a question names. A Service and a workload of one name are one target.
pub struct Target {
    /// `Service shop/cart`, or `shop.example.com/cart`.
    pub title: String,
    pub subjects: Vec<Subject>,
    /// For routes, the Services that get the traffic in question.
    pub backends: Vec<Subject>,
    /// The port of a Service that was asked for.
    pub port: Option<u32>,
    /// Whether a path was asked for that no rule of the host takes.
    pub is_unrouted: bool,
}

/// Each says what the question may have meant.
#[derive(Debug, thiserror::Error)]
pub enum NoTarget {
    #[error("{0}")]
    Missing(String),
    #[error("{0}")]
    Ambiguous(String),
}

pub fn resolve(cluster: &Cluster, findings: &[Finding], question: &Question) -> Result<Target, NoTarget> {
    let known = known(cluster, findings);
    let named = known.iter().filter(|it| it.name.eq_ignore_ascii_case(&question.name) && fits(question, it));
    let named = named.filter(|it| is_in_place(question, it)).cloned().max_set_by_key(|it| is_usual(&it.kind));
    if !named.is_empty() {
        return Ok(of_objects(cluster, choose(question, named).map_err(NoTarget::Ambiguous)?, question));
    }
    let rules = hosts::rules(cluster);
    let host = question.may_be_host().then(|| of_host(cluster, &known, &rules, question)).flatten();
    let explain = || {
        wanted_by_a_fault(findings, question)
            .or_else(|| only_a_kind(question))
            .or_else(|| unknown_namespace(cluster, &known, question))
            .unwrap_or_else(|| not_found(cluster, &known, &rules, question))
    };
    host.ok_or_else(|| NoTarget::Missing(explain()))
}

/// A paste names objects that it does not show: the owners of its pods, and the pods of its logs.
fn known(cluster: &Cluster, findings: &[Finding]) -> Vec<Subject> {
    let objects = cluster.objects().into_iter().filter(|it| it.kind != "Event").map(|it| it.subject());
    let owners = cluster.pods.iter().map(|pod| cluster.top_owner(pod));
    let writers = cluster.logs.iter().map(|log| Subject::new("Pod", &log.source.namespace, &log.source.pod));
    let mut known =
        objects.chain(owners).chain(writers).chain(findings.iter().map(|it| it.subject.clone())).collect_vec();
    let namespaces = known.iter().filter_map(|it| it.namespace.clone()).unique().collect_vec();
    known.extend(namespaces.iter().map(|name| Subject::new("Namespace", "", name)));
    known.into_iter().unique().collect()
}

/// The kinds that a bare name is looked for in first.
fn is_usual(kind: &str) -> bool {
    matches!(kind, "Service" | "Pod" | "Node" | "Namespace") || is_workload(kind) || hosts::is_route(kind)
}

fn fits(question: &Question, subject: &Subject) -> bool {
    match &question.form {
        Form::Bare => true,
        Form::Kind(kind) => subject.kind == *kind,
        Form::Prefixed(word) => is_kind(word, subject) || subject.namespace() == word,
        // `certificates.cert-manager.io/web` reads as a host with a path, and is not one.
        Form::Address { .. } => subject.kind == "Service",
    }
}

fn is_kind(word: &str, subject: &Subject) -> bool {
    let kind = subject.kind.split('.').next().unwrap_or_default();
    kind.eq_ignore_ascii_case(word) || kinds::plural_of(kind) == word
}

fn is_in_place(question: &Question, subject: &Subject) -> bool {
    let stated = question.namespace.as_deref();
    let is_other_namespace = subject.kind == "Namespace" && question.form == Form::Bare;
    stated.is_none_or(|stated| match subject.namespace() {
        "" if is_other_namespace => subject.name == stated,
        namespace => ["", stated].contains(&namespace),
    })
}

/// Namesakes in one namespace are one application. Those in several need the person's choice.
fn choose(question: &Question, mut named: Vec<Subject>) -> Result<Vec<Subject>, String> {
    let is_namespace = |it: &Subject| it.kind == "Namespace";
    let place = |it: &Subject| if is_namespace(it) { it.name.to_string() } else { it.namespace().to_string() };
    let usual = question.namespace.as_ref().or(question.usual_namespace.as_ref());
    if named.iter().any(|it| it.namespace.as_deref() == usual.map(String::as_str) && usual.is_some()) {
        named.retain(|it| it.namespace.as_deref() == usual.map(String::as_str));
    }
    if !named.iter().map(place).all_equal() {
        let choices = some(named.iter().unique_by(|it| place(it)).map(spelt));
        return Err(format!("{:?} names several things; choose one: {choices}", question.name));
    }
    if named.iter().any(is_namespace) {
        named.retain(is_namespace);
    }
    named.sort_by_key(|it| (it.kind != "Service", !is_workload(&it.kind)));
    Ok(named)
}

fn of_objects(cluster: &Cluster, subjects: Vec<Subject>, question: &Question) -> Target {
    let first = &subjects[0];
    let routes = subjects.iter().filter_map(|it| cluster.other(&it.kind, it.namespace(), &it.name));
    let backends = routes.flat_map(routes::of).map(|backend| backend.service).unique().collect();
    Target { title: first.to_string(), port: question.port(), is_unrouted: false, backends, subjects }
}

fn of_host(cluster: &Cluster, known: &[Subject], rules: &[Rule], question: &Question) -> Option<Target> {
    let host = question.name.as_str();
    let one = |subject: Subject| of_objects(cluster, vec![subject], question);
    let service = question.as_service().map(|(namespace, name)| Subject::new("Service", namespace, name));
    let by_group = || {
        let (word, name) = (host.split('.').next()?, question.path()?.strip_prefix('/')?);
        let named = known.iter().filter(|it| it.name == name && is_kind(word, it) && is_in_place(question, it));
        named.exactly_one().ok().cloned()
    };
    let by_address = || {
        let is_named = |rule: &&Rule| is_at(rule.route.body["status"]["loadBalancer"]["ingress"].as_array(), host);
        of_rules(rules.iter().filter(is_named).collect(), question)
    };
    of_rules(hosts::for_host(rules, host), question)
        .or_else(|| service.filter(|it| known.contains(it)).map(one))
        .or_else(by_address)
        .or_else(|| holder_of_address(cluster, host).or_else(by_group).map(one))
}

fn is_at(addresses: Option<&Vec<serde_json::Value>>, host: &str) -> bool {
    addresses.into_iter().flatten().any(|address| address["ip"] == host || address["hostname"] == host)
}

fn of_rules(rules: Vec<&Rule>, question: &Question) -> Option<Target> {
    let fitting = question.path().map(|path| hosts::for_path(&rules, path));
    let is_unrouted = fitting.as_ref().is_some_and(Vec::is_empty);
    let rules = fitting.filter(|_| !is_unrouted).unwrap_or(rules);
    let subjects = rules.iter().map(|rule| rule.route.subject()).unique().collect_vec();
    let backends = rules.iter().flat_map(|rule| rule.services()).unique().collect();
    let path = crate::mask::text(question.path().unwrap_or_default());
    let title = format!("{}{path} ({})", question.name, some(&subjects));
    (!subjects.is_empty()).then_some(Target { title, subjects, backends, port: None, is_unrouted })
}

/// The Service, node or pod that has an address, or a name outside the cluster.
fn holder_of_address(cluster: &Cluster, host: &str) -> Option<Subject> {
    let service = cluster.services.iter().find(|service| {
        let published = service.metadata.annotations.get("external-dns.alpha.kubernetes.io/hostname");
        service.spec.cluster_ip == host
            || service.spec.external_ips.iter().any(|ip| ip == host)
            || service.status.load_balancer.ingress.iter().any(|it| it.ip == host || it.hostname == host)
            || published.is_some_and(|names| names.split(',').any(|name| name.trim().trim_end_matches('.') == host))
    });
    let node = || cluster.nodes.iter().find(|node| node.status.addresses.iter().any(|it| it.address == host));
    let pod = || cluster.pods.iter().find(|pod| pod.status.pod_ip == host && !pod.is_finished());
    service.map(|it| it.subject()).or_else(|| node().map(|it| it.subject())).or_else(|| pod().map(|it| it.subject()))
}

fn spelt(subject: &Subject) -> String {
    match subject.namespace() {
        "" => sh!("`{}`", subject.kubectl_name()),
        namespace => sh!("`{} -n {}`", subject.kubectl_name(), namespace),
    }
}

/// That the object is missing may be the very fault, of something that needs it.
fn wanted_by_a_fault(findings: &[Finding], question: &Question) -> Option<String> {
    let is_asked = |it: &&Subject| it.name == question.name && fits(question, it) && is_in_place(question, it);
    findings.iter().filter(|it| it.is_problem()).find_map(|finding| {
        let (missing, needer) = (finding.related.iter().find(is_asked)?, spelt(&finding.subject));
        Some(format!("found no {missing}, but a fault names it: {}\nask about {needer}", finding.summary))
    })
}

/// `why pods`, as one would type for `kubectl get`.
fn only_a_kind(question: &Question) -> Option<String> {
    let kind = kinds::lookup(&question.name).filter(|_| question.form == Form::Bare)?;
    let whole = sh!("ns/{}", question.namespace.as_deref().unwrap_or("NAME"));
    let (word, one) = (&question.name, kind.name.to_lowercase());
    Some(format!("{word:?} is a kind of object; ask about one with `{one}/NAME`, or about a namespace with `{whole}`"))
}

/// A mistake in `-n` should not read as a mistake in the name.
fn unknown_namespace(cluster: &Cluster, known: &[Subject], question: &Question) -> Option<String> {
    let is_namespaced =
        !matches!(question.form, Form::Kind(kind) if kinds::named(kind).is_some_and(|it| !it.namespaced));
    let stated = question.namespace.as_deref().filter(|_| is_namespaced)?;
    let namespaces = known.iter().filter(|it| it.kind == "Namespace").map(|it| it.name.as_str()).collect_vec();
    if namespaces.contains(&stated) || !cluster.coverage.is_complete("Namespace", "") {
        return None;
    }
    let nearest_first = namespaces.into_iter().sorted_by_key(|name| strsim::osa_distance(name, stated));
    Some(format!("there is no namespace {stated:?}; the nearest names are {}", some(nearest_first)))
}

fn not_found(cluster: &Cluster, known: &[Subject], rules: &[Rule], question: &Question) -> String {
    let in_dns = question.as_service().filter(|_| question.name.contains(".svc"));
    let (namespace, name) = in_dns.unwrap_or((question.namespace.as_deref().unwrap_or_default(), &question.name));
    let (what, kind) = match &question.form {
        _ if in_dns.is_some() => ("Service".into(), "Service"),
        Form::Kind(kind) => ((*kind).to_string(), *kind),
        Form::Prefixed(word) => (format!("{word:?} with the name"), "Pod"),
        _ if question.may_be_host() => ("route, Service or node for".into(), "Ingress"),
        _ => ("object named".into(), "Service"),
    };
    let is_global = kinds::named(kind).is_some_and(|kind| !kind.namespaced);
    let namespace = if is_global { "" } else { namespace };
    let place = if namespace.is_empty() { String::new() } else { format!(" in namespace {namespace}") };
    let missing = match cluster.coverage.is_complete(kind, namespace) {
        true => format!("there is no {what} {name:?}{place}"),
        false => {
            let reason = cluster.coverage.shortfall(kind, namespace);
            format!("found no {what} {name:?}{place}, but it may exist ({}: {reason})", kinds::plural_of(kind))
        }
    };
    let hosts = rules.iter().map(|rule| rule.host).filter(|host| !host.is_empty() && question.may_be_host()).unique();
    let hosts = hosts.sorted_by_key(|host| strsim::osa_distance(host, name)).map(|host| sh!("`{}`", host));
    let for_any = rules.iter().filter(|rule| rule.host.is_empty() && question.may_be_host() && in_dns.is_none());
    let missing = match some(for_any.map(|rule| spelt(&rule.route.subject())).unique()) {
        routes if routes.is_empty() => missing,
        routes => format!("{missing}, though {routes} takes any host"),
    };
    let others = || {
        let is_listed = |it: &&Subject| it.kind == kind && (namespace.is_empty() || it.namespace() == namespace);
        some(known.iter().filter(is_listed).map(spelt))
    };
    match (some(near_misses(known, question, name).into_iter().map(spelt)), some(hosts)) {
        (near, _) if !near.is_empty() => format!("{missing}; did you mean {near}?"),
        (_, hosts) if !hosts.is_empty() => format!("{missing}; the routes serve {hosts}"),
        _ if others().is_empty() => missing,
        _ => format!("{missing}; you can ask about {}", others()),
    }
}

/// The same name elsewhere or of another kind, slips of the hand, longer names, and the workload of a pod that is gone.
fn near_misses<'k>(known: &'k [Subject], question: &Question, name: &str) -> Vec<&'k Subject> {
    let name = question.as_service().map_or(name, |(_, service)| service);
    let distance = |it: &Subject| match () {
        () if !is_usual(&it.kind) && !matches!(question.form, Form::Kind(kind) if it.kind == kind) => None,
        () if it.name == name => Some(0),
        () if it.kind == "ReplicaSet" => None,
        () if it.kind != "Pod" && similar::is_near_miss(&it.name, name) => Some(1),
        () if is_workload(&it.kind) && name.strip_prefix(&*it.name).is_some_and(|rest| rest.starts_with('-')) => {
            Some(2)
        }
        () if name.len() > 2 && it.name.contains(name) => Some(if it.kind == "Pod" { 4 } else { 3 }),
        () => similar::is_near_miss(&it.name, name).then_some(4),
    };
    let near = known.iter().filter_map(|it| Some((distance(it)?, it))).collect_vec();
    let has_better = near.iter().any(|(distance, _)| *distance < 4);
    let near = near.into_iter().filter(|(distance, _)| *distance < 4 || !has_better);
    let near = near.sorted_by_key(|(distance, it)| (*distance, !fits(question, it), !is_in_place(question, it)));
    near.map(|(_, it)| it).unique_by(|it| (it.namespace(), &it.name)).collect()
}
