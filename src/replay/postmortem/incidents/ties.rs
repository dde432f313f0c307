//! This module finds the objects that a probe's requests and a workload's calls pass through, since a fault in one of
//! them can explain a failure.

use foldhash::HashSet;

use crate::facts::{Facts, routes};
use crate::model::*;
use crate::observe::graph::Graph;
use crate::replay::relations;

pub struct Ties<'f, 'a> {
    facts: &'f Facts<'a>,
    graph: Graph<'f, 'a>,
}

impl<'f, 'a> Ties<'f, 'a> {
    pub fn new(facts: &'f Facts<'a>) -> Self {
        Self { facts, graph: Graph::new(facts, &[]) }
    }

    pub fn now(&self) -> Option<jiff::Timestamp> {
        self.facts.at
    }

    /// A workload with its Services, or a Service with its workloads.
    pub fn twins(&self, subject: &Subject) -> Vec<Subject> {
        let others = if subject.kind == "Service" { self.graph.servers(subject) } else { self.graph.services(subject) };
        [subject.clone()].into_iter().chain(others).collect()
    }

    /// An object, all that it calls, and the configuration of those.
    pub fn behind(&self, subject: &Subject) -> HashSet<Subject> {
        let twins = self.twins(subject);
        let called = twins.iter().flat_map(|twin| self.graph.reach(twin)).flatten();
        let mut all: HashSet<_> = called.chain(twins.iter().cloned()).collect();
        let config: Vec<_> = all.iter().flat_map(|it| relations::config_of(self.facts.snapshot, it)).collect();
        all.extend(config);
        all
    }

    /// What the requests to a URL pass through. Empty if it names no route and no Service of the cluster.
    pub fn behind_url(&self, url: &str) -> HashSet<Subject> {
        let authority = url.split_once("://").map_or(url, |(_, rest)| rest).split('/').next().unwrap_or_default();
        let authority = authority.rsplit('@').next().unwrap_or_default();
        let (host, port) =
            authority.rsplit_once(':').map_or((authority, None), |(host, port)| (host, port.parse().ok()));
        if host.is_empty() {
            return HashSet::default();
        }
        let is_called = |service: &&Found<Service>| {
            let name = format!("{}.{}", service.name(), service.namespace());
            service.status.load_balancer.ingress.iter().any(|ingress| ingress.address() == host)
                || service.spec.cluster_ip == host
                || service.name() == host
                || host.split(".svc").next() == Some(&name)
                || port.is_some_and(|port: u32| service.spec.ports.iter().any(|own| own.node_port == port))
        };
        let mut all = HashSet::default();
        for service in self.facts.services.iter().filter(is_called) {
            all.extend(self.behind(&service.subject()));
        }
        for route in self.facts.others.iter().filter(|route| has_host(route, host)) {
            all.insert(route.subject());
            all.extend(routes::of(route).iter().flat_map(|backend| self.behind(&backend.service)));
        }
        all
    }
}

fn has_host(route: &Found<Other>, host: &str) -> bool {
    let spec = &route.body["spec"];
    let of_rules = spec["rules"].as_array().into_iter().flatten().map(|rule| &rule["host"]);
    of_rules.chain(spec["hostnames"].as_array().into_iter().flatten()).any(|own| own == host)
}
