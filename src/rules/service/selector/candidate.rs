//! Finds the workloads that a selector may have been meant for, and how each differs from it.

use itertools::Itertools;

use crate::model::label_names;
use crate::model::{
    Cluster, Evidence, Found, LabelIndex, Labels, Pod, Resource, Service, Subject, Workload, in_namespace, similar,
};

/// A namespace up to this size is searched whole. In a larger one, the label index proposes candidates.
const SMALL_NAMESPACE: usize = 200;
/// A label on more objects than this does not point at any of them.
const COMMON_LABEL: usize = 64;

/// How one key of a selector fares against a set of labels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fit<'a> {
    Equal,
    /// The pods have this value, which is nearly the selector's.
    Misspelt(&'a str),
    /// The pods have the value under this key.
    Renamed(&'a str),
    /// The pods have this unrelated value.
    Different(&'a str),
    Absent,
}

#[derive(Clone, Copy)]
enum Holder<'a> {
    Pod(&'a Found<Pod>),
    Template(&'a Found<Workload>),
}

pub struct Candidate<'a> {
    pub owner: Subject,
    pub labels: &'a Labels,
    /// For each key of the selector, in order: key, wanted value, fit.
    pub fits: Vec<(&'a str, &'a str, Fit<'a>)>,
    holder: Holder<'a>,
}

impl<'a> Candidate<'a> {
    fn new(cluster: &Cluster, service: &'a Service, holder: Holder<'a>) -> Self {
        let (owner, labels) = match holder {
            Holder::Pod(pod) => (cluster.top_owner(pod), pod.labels()),
            Holder::Template(workload) => (cluster.top_workload(workload), workload.pod_labels()),
        };
        let selector = &service.spec.selector;
        let fit = |key: &str, wanted: &str| {
            let renamed = || {
                labels.iter().find(|(other, value)| {
                    *value == wanted && !selector.has(other) && label_names::are_synonyms(key, other)
                })
            };
            // `checkout-svc` for `checkout`, where the Service and the workload both have that name.
            let is_affixed = |value: &str| {
                let name = &service.metadata.name;
                owner.name == *name
                    && [value, wanted].contains(&name.as_str())
                    && value.contains(&**name)
                    && wanted.contains(&**name)
            };
            match labels.get(key) {
                Some(value) if value == wanted => Fit::Equal,
                Some(value) if similar::is_near_miss(value, wanted) || is_affixed(value) => Fit::Misspelt(value),
                Some(value) => Fit::Different(value),
                None => renamed().map_or(Fit::Absent, |(other, _)| Fit::Renamed(other)),
            }
        };
        let fits = selector.iter().map(|(key, wanted)| (key, wanted, fit(key, wanted))).collect();
        Self { owner, labels, fits, holder }
    }

    /// Through a running pod where there is one, since controllers add labels that the template lacks.
    pub fn of_workload<'c: 'a>(cluster: &Cluster<'c>, service: &'a Service, workload: &'a Found<Workload>) -> Self {
        let pod = cluster.pods_of_workload(workload).into_iter().find(|pod| pod.is_active());
        Self::new(cluster, service, pod.map_or(Holder::Template(workload), Holder::Pod))
    }

    /// Those in the Service's namespace that fit at least in part, running pods first.
    pub fn all<'c: 'a>(cluster: &Cluster<'c>, service: &'a Service) -> Vec<Self> {
        let pods = proposed(&cluster.snapshot.pods, cluster.pod_index(), service)
            .into_iter()
            .filter(|pod| pod.is_active())
            .map(Holder::Pod);
        let workloads = proposed(&cluster.snapshot.workloads, cluster.template_index(), service).into_iter();
        let templates = workloads
            .filter(|workload| cluster.is_current(workload) && !workload.kind.ends_with("Job"))
            .map(Holder::Template);
        let candidates = pods.chain(templates).map(|holder| Self::new(cluster, service, holder));
        candidates
            .filter(|candidate| {
                candidate.fits.iter().any(|(_, _, fit)| !matches!(fit, Fit::Different(_) | Fit::Absent))
            })
            .collect()
    }

    pub fn misfits(&self) -> impl Iterator<Item = (&'a str, &'a str, Fit<'a>)> {
        self.fits.iter().copied().filter(|(_, _, fit)| *fit != Fit::Equal)
    }

    /// Another Service that already selects these pods.
    pub fn own_service<'c>(&self, cluster: &Cluster<'c>) -> Option<&'c Found<Service>> {
        match self.holder {
            Holder::Pod(pod) => cluster.services_of(pod).first().copied(),
            Holder::Template(workload) => {
                cluster.services_of(cluster.pods_of_workload(workload).first()?).first().copied()
            }
        }
    }

    /// Cites the label that stands against a selector key, or the first label when there is none.
    pub fn cite(&self, key: &str) -> Evidence {
        let key = Some(key)
            .filter(|key| self.labels.has(key))
            .or(self.labels.iter().next().map(|(key, _)| key))
            .unwrap_or_default();
        match self.holder {
            Holder::Pod(pod) => pod.cite(format!("metadata.labels.{key}")),
            Holder::Template(workload) => workload.cite(format!("{}.metadata.labels.{key}", workload.template_field())),
        }
    }
}

fn proposed<'a, T: Resource + Send + Sync>(
    list: &'a [Found<T>],
    index: &LabelIndex<'a, T>,
    service: &Service,
) -> Vec<&'a Found<T>> {
    let namespace = service.metadata.namespace.as_str();
    let local = in_namespace(list, namespace);
    if local.len() <= SMALL_NAMESPACE {
        return local.iter().collect();
    }
    let carrying = |(key, value)| {
        Some(index.carrying(Some(namespace), key, value)).filter(|objects| objects.len() <= COMMON_LABEL)
    };
    let selector = &service.spec.selector;
    let mut objects: Vec<_> = selector.iter().filter_map(carrying).flatten().collect();
    if objects.is_empty() {
        let spellings = selector
            .iter()
            .filter(|&label| carrying(label).is_some())
            .flat_map(|(_, value)| index.spelled_like(namespace, value));
        objects
            .extend(spellings.flat_map(|(key, value)| index.carrying(Some(namespace), key, value).take(COMMON_LABEL)));
    }
    objects.into_iter().unique_by(|object| object.origin).collect()
}
