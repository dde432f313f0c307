//! Computes whether a namespace's ResourceQuotas have room for something new.

use super::resources::{self, exceeds};
use crate::model::{Cluster, Evidence, Found, Other, PodSpec, equal_range, quantity};

/// What new objects add to a namespace's use, by the names that a quota can have for it.
pub type Demand = Vec<(String, f64)>;

/// One resource of which a quota has too little left.
#[derive(Debug, Clone, PartialEq)]
pub struct Overrun {
    pub resource: String,
    pub asked: f64,
    pub used: f64,
    pub hard: f64,
}

#[derive(Clone, Copy)]
pub struct ResourceQuota<'a> {
    pub object: &'a Found<Other>,
}

/// The ResourceQuotas and LimitRanges of all namespaces, in order.
pub struct NamespaceLimits<'a> {
    quotas: Vec<&'a Found<Other>>,
    ranges: Vec<&'a Found<Other>>,
}

impl<'a> NamespaceLimits<'a> {
    pub fn new(cluster: &Cluster<'a>) -> Self {
        let all = |kind| cluster.snapshot.others(kind).collect();
        Self { quotas: all("ResourceQuota"), ranges: all("LimitRange") }
    }

    pub fn quotas(&self, namespace: &str) -> impl Iterator<Item = ResourceQuota<'a>> {
        equal_range(&self.quotas, |it| it.namespace().cmp(namespace)).iter().map(|&object| ResourceQuota { object })
    }

    pub fn ranges(&self, namespace: &str) -> &[&'a Found<Other>] {
        equal_range(&self.ranges, |it| it.namespace().cmp(namespace))
    }
}

impl ResourceQuota<'_> {
    /// Whether it counts only some pods, such as those of one priority class.
    pub fn is_scoped(&self) -> bool {
        ["scopes", "scopeSelector"].iter().any(|field| !self.object.body["spec"][field].is_null())
    }

    fn amount(&self, list: &str, resource: &str) -> Option<f64> {
        let value = &self.object.body["status"][list][resource];
        value.as_f64().or_else(|| quantity::parse(value.as_str()?))
    }

    pub fn overruns(&self, demand: &Demand) -> Vec<Overrun> {
        let rows = demand.iter().filter_map(|(resource, asked)| {
            let (used, hard) = (self.amount("used", resource)?, self.amount("hard", resource)?);
            Some(Overrun { resource: resource.clone(), asked: *asked, used, hard })
        });
        rows.filter(|row| row.asked > 0.0 && exceeds(row.used + row.asked, row.hard)).collect()
    }

    pub fn cite(&self, resource: &str) -> Vec<Evidence> {
        let lists = ["hard", "used"].into_iter().filter(|list| self.amount(list, resource).is_some());
        lists.map(|list| self.object.cite(format!("status.{list}.{resource}"))).collect()
    }
}

pub fn pod_demand(spec: &PodSpec) -> Demand {
    let requests = resources::requests(spec).into_iter().flat_map(|(resource, amount)| {
        let prefix = if resource == "pods" { "count/" } else { "requests." };
        [(resource.into(), amount), (format!("{prefix}{resource}"), amount)]
    });
    let limits = resources::limits(spec).into_iter().map(|(resource, amount)| (format!("limits.{resource}"), amount));
    requests.chain(limits).collect()
}

pub fn service_demand(kind: &str, ports: usize) -> Demand {
    let node_ports = if matches!(kind, "NodePort" | "LoadBalancer") { ports as f64 } else { 0.0 };
    let balancers = f64::from(u8::from(kind == "LoadBalancer"));
    let rows = [
        ("services", 1.0),
        ("count/services", 1.0),
        ("services.nodeports", node_ports),
        ("services.loadbalancers", balancers),
    ];
    rows.into_iter().map(|(resource, amount)| (resource.into(), amount)).collect()
}

pub fn claim_demand(bytes: f64, class: &str) -> Demand {
    let rows = [("requests.storage", bytes), ("persistentvolumeclaims", 1.0)];
    let per_class = rows.map(|(resource, amount)| (format!("{class}.storageclass.storage.k8s.io/{resource}"), amount));
    let overall = rows.into_iter().chain([("count/persistentvolumeclaims", 1.0)]);
    overall.map(|(resource, amount)| (resource.into(), amount)).chain(per_class).collect()
}

/// Reads `requested: a=1,b=2, used: …, limited: …` (apiserver, `admission/plugin/resourcequota/controller.go`).
pub fn stated_overruns(message: &str) -> Vec<Overrun> {
    let list = |label: &str| {
        let text = message.split_once(label).and_then(|(_, rest)| rest.split(' ').next()).unwrap_or_default();
        text.split(',').filter_map(|pair| pair.split_once('='))
    };
    let rows = list("requested: ").zip(list("used: ")).zip(list("limited: "));
    rows.filter_map(|(((resource, asked), (_, used)), (_, hard))| {
        let [asked, used, hard] = [asked, used, hard].map(quantity::parse);
        Some(Overrun { resource: resource.into(), asked: asked?, used: used?, hard: hard? })
    })
    .collect()
}
