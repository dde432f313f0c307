//! The `lb.*` rules.

pub mod health_check_blocked;

use super::Verdict;
use crate::model::{Cluster, Code, Found, Service};

pub const CODES: &[&Code] = &[&health_check_blocked::CODE];

pub fn check(_: &Cluster, _: &mut Verdict) {}

/// For `trace`: a LoadBalancer Service's address.
pub fn describe(_: &Cluster, service: &Found<Service>) -> Vec<String> {
    service.status.load_balancer.ingress.iter().map(|ingress| format!("address {}", ingress.address())).collect()
}
