//! Holds the `route.*` rules, for Ingresses and the Gateway API.

mod azure_probe;
pub mod backend_missing;
mod gateway;
mod gke_backend;
mod ingress_class;
mod tls_secret;

use itertools::Itertools;

use super::Verdict;
use super::service::selector::Tense;
use crate::facts::{ingress, routes};
use crate::model::{Cluster, Code};

pub const CODES: &[&Code] = &[
    &backend_missing::CODE,
    &ingress_class::CODE,
    &tls_secret::CODE,
    &gke_backend::CODE,
    &azure_probe::CODE,
    &gateway::ROUTE,
    &gateway::GATEWAY,
];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    let standing = cluster.snapshot.others.iter();
    let standing = standing.filter(|it| it.metadata.deletion_timestamp.is_none() && !cluster.is_manifest(it));
    for object in standing.clone() {
        backend_missing::check(cluster, object, &routes::of(object), Tense::Now, verdict);
        verdict.add(gateway::check(cluster, object));
    }
    let ingresses = standing.filter(|object| object.kind == "Ingress").collect_vec();
    if ingresses.is_empty() {
        return;
    }
    let controllers = ingress::controllers(cluster);
    ingress_class::check(cluster, &ingresses, &controllers, verdict);
    verdict.add(tls_secret::check(cluster, &ingresses, &controllers));
    verdict.add(azure_probe::check(cluster, &ingresses, &controllers));
    verdict.add(ingresses.iter().flat_map(|ingress| gke_backend::check(cluster, ingress)));
}
