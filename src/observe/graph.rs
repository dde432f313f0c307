//! Tells what depends on what: the calls that settings and logs show, the pods behind a Service, and the nodes under a
//! workload. A finding is linked to a cause only along these relations.

use std::net::IpAddr;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Observation;
use crate::facts::Facts;
use crate::facts::dependencies::{CallTarget, Resolver};
use crate::facts::logs::{Address, Pattern, dialled};
use crate::model::{Found, Pod, Service, Subject, in_namespace};

/// This many of a workload's or a Service's pods stand for all.
const SAMPLE: usize = 20;
/// A failure is not followed through more calls than this.
const DEEPEST: usize = 6;

pub struct Graph<'g, 'a> {
    facts: &'g Facts<'a>,
    observations: &'g [Observation<'a>],
    resolver: Resolver<'g, 'a>,
    /// The calls that only logs show, by the caller.
    logged: OnceLock<HashMap<Subject, Vec<Subject>>>,
}

impl<'g, 'a> Graph<'g, 'a> {
    pub fn new(facts: &'g Facts<'a>, observations: &'g [Observation<'a>]) -> Self {
        Self { facts, observations, resolver: Resolver::new(facts), logged: OnceLock::new() }
    }

    pub fn pods(&self, subject: &Subject) -> Vec<&'a Found<Pod>> {
        let (facts, namespace) = (self.facts, subject.namespace());
        let pods = match (subject.kind.as_str(), facts.workload(subject)) {
            ("Service", _) => {
                facts.service(namespace, &subject.name).map(|it| facts.pods_of_service(it)).unwrap_or_default()
            }
            ("Pod", _) => facts.pod(namespace, &subject.name).into_iter().collect(),
            (_, Some(workload)) if facts.has_pods(workload) => facts.pods_of_workload(workload),
            _ => {
                // A controller's pods begin with its name.
                let all = in_namespace(&facts.snapshot.pods, namespace);
                let named = all[all.partition_point(|pod| pod.name() < subject.name.as_str())..].iter();
                named
                    .take_while(|pod| pod.name().starts_with(subject.name.as_str()))
                    .filter(|pod| facts.top_owner(pod) == *subject)
                    .collect()
            }
        };
        pods.into_iter().filter(|pod| !pod.is_terminating()).collect()
    }

    pub fn nodes(&self, subject: &Subject) -> Vec<Subject> {
        let names = self.pods(subject).into_iter().take(SAMPLE).map(|pod| &pod.spec.node_name);
        names.filter(|name| !name.is_empty()).unique().map(|name| Subject::node(name)).collect()
    }

    /// The Services in front of a workload.
    pub fn services(&self, workload: &Subject) -> Vec<Subject> {
        let services = self.pods(workload).into_iter().take(SAMPLE).flat_map(|pod| self.facts.services_of(pod));
        services.map(|service| service.subject()).unique().collect()
    }

    /// The workloads that answer for a Service or a pod.
    pub fn servers(&self, subject: &Subject) -> Vec<Subject> {
        self.pods(subject).into_iter().take(SAMPLE).map(|pod| self.facts.top_owner(pod)).unique().collect()
    }

    /// What a workload calls: Services, the workloads behind them, and what those call in turn, the nearest first.
    pub fn reach(&self, start: &Subject) -> impl Iterator<Item = Vec<Subject>> {
        let mut seen: HashSet<_> = [start.clone()].into_iter().collect();
        let next = move |level: &Vec<Subject>| {
            let called = level.iter().flat_map(|subject| self.callees(subject));
            Some(called.filter(|it| seen.insert(it.clone())).collect_vec()).filter(|level| !level.is_empty())
        };
        std::iter::successors(Some(vec![start.clone()]), next).skip(1).take(DEEPEST)
    }

    pub fn callees(&self, caller: &Subject) -> Vec<Subject> {
        let configured = self.facts.dependencies().of(caller).iter().filter_map(|call| call.target.subject());
        let logged = self.logged.get_or_init(|| self.logged_calls()).get(caller).into_iter().flatten().cloned();
        let with_servers =
            configured.chain(logged).flat_map(|target| self.servers(&target).into_iter().chain([target]));
        with_servers.filter(|it| it != caller).unique().collect()
    }

    /// The Service or pod that a line says a call went to.
    pub fn callee(&self, observation: &Observation<'a>) -> Option<CallTarget<'a>> {
        if let Some(service) = self.upstream(&observation.text) {
            return Some(CallTarget::Service(service));
        }
        // An access log has the address of the page that the visitor came from.
        let is_access_line = observation.status().is_some() && observation.text.contains("HTTP/1.1\"");
        let address = dialled(&observation.message).filter(|_| !is_access_line)?;
        Some(self.resolver.resolve(observation.pod?, &address))
            .filter(|it| matches!(it, CallTarget::Service(_) | CallTarget::Pod(_)))
    }

    /// The Service whose cluster IP stands first in a message.
    pub fn service_at(&self, observation: &Observation<'a>) -> Option<&'a Found<Service>> {
        static IP: Pattern = Pattern::new(r"\b(?P<host>\d+\.\d+\.\d+\.\d+)\b");
        let (pod, mut hosts) = (observation.pod?, IP.all(&observation.message).filter_map(|found| found.get("host")));
        hosts.find_map(|host| self.resolver.resolve(pod, &Address::new(host, None)).service())
    }

    /// An address that a call went to, which lies among those of Services and belongs to none in the input.
    pub fn former_service_address(&self, observation: &Observation<'a>) -> Option<Address> {
        let (address, pod) = (dialled(&observation.message)?, observation.pod?);
        let IpAddr::V4(ip) = address.ip()? else { return None };
        let range = format!("{}.{}.", ip.octets()[0], ip.octets()[1]);
        let services = in_namespace(&self.facts.services, pod.namespace());
        // The first addresses of the range are those of the API server and of DNS, in other namespaces.
        let is_among_services = ip.octets()[2] > 0 && services.iter().any(|it| it.spec.cluster_ip.starts_with(&range));
        let is_unused = matches!(self.resolver.resolve(pod, &address), CallTarget::Outside);
        let is_near_pod = pod.status.pod_ip.starts_with(&range);
        (is_among_services && is_unused && !is_near_pod).then_some(address)
    }

    /// The backend in a proxy's access log.
    fn upstream(&self, line: &str) -> Option<&'a Found<Service>> {
        // ingress-nginx, Traefik and HAProxy join the namespace, the name and the port.
        static JOINED: Pattern =
            Pattern::new(r#"[\[" ](?P<name>[a-z0-9]+(?:[_-][a-z0-9]+){2,})(?:\]|@kubernetes|"|/SRV)"#);
        static OF_ENVOY: Pattern =
            Pattern::new(r"outbound\|\d+\|[^|]*\|(?P<name>[a-z0-9-]+)\.(?P<namespace>[a-z0-9-]+)\.svc");
        if let Some(found) = OF_ENVOY.find(line) {
            return self.facts.service(found.get("namespace")?, found.get("name")?);
        }
        JOINED.all(line).filter_map(|found| found.get("name")).take(4).find_map(|joined| {
            let cuts = joined.match_indices(['-', '_']).map(|(at, _)| at).take(12).collect_vec();
            let mut splits =
                cuts.iter().rev().flat_map(|&end| cuts.iter().filter(move |&&at| at < end).map(move |&at| (at, end)));
            splits.find_map(|(at, end)| self.facts.service(&joined[..at], &joined[at + 1..end]))
        })
    }

    fn logged_calls(&self) -> HashMap<Subject, Vec<Subject>> {
        let telling =
            self.observations.iter().filter(|it| it.logged.is_some() && (it.is_bad() || it.status().is_some()));
        let calls = telling.flat_map(|it| {
            let made = self.callee(it).and_then(|target| Some((it.subject.clone(), target.subject()?)));
            made.into_iter().chain(self.caller(it).map(|caller| (caller, it.subject.clone())))
        });
        calls.unique().into_group_map().into_iter().collect()
    }

    /// An access log starts with the address of its client.
    fn caller(&self, observation: &Observation<'a>) -> Option<Subject> {
        static CLIENT: Pattern = Pattern::new(r"(?P<host>\d+\.\d+\.\d+\.\d+)(?::\d+)? - ");
        let host = CLIENT.find(&observation.message).filter(|_| observation.status().is_some())?.get("host")?;
        match self.resolver.resolve(observation.pod?, &Address::new(host, None)) {
            CallTarget::Pod(pod) => Some(self.facts.top_owner(pod)),
            _ => None,
        }
    }
}
