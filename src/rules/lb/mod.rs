//! The `lb.*` rules: why a LoadBalancer Service has no address, or has one that cannot be reached.
//!
//! `platform/` says who serves a Service, `diagnose` asks the questions in order, and each code has its file.

mod case;
mod class_unclaimed;
mod controller_unhealthy;
mod controller_version_skew;
mod controllers_conflict;
mod diagnose;
mod error;
#[cfg(test)]
mod fixtures;
pub mod health_check_blocked;
mod host_port_conflict;
mod install;
mod local_cluster;
mod no_controller;
mod no_eligible_nodes;
mod no_local_endpoints;
mod node_metadata_missing;
mod not_advertised;
mod pending_unexplained;
mod platform;
mod pool;
mod provisioning;
mod survey;

use self::case::Case;
use self::survey::Survey;
use super::{Verdict, each};
use crate::model::{Cluster, Code, Found, Service};

pub const CODES: &[&Code] = &[
    &provisioning::CODE,
    &no_controller::CODE,
    &local_cluster::CODE,
    &class_unclaimed::CODE,
    &controller_unhealthy::CODE,
    &controller_version_skew::CODE,
    &controllers_conflict::CODE,
    &node_metadata_missing::CODE,
    &no_eligible_nodes::CODE,
    &pool::no_pool::CODE,
    &pool::legacy_config::CODE,
    &pool::exhausted::CODE,
    &pool::not_eligible::CODE,
    &pool::ip_unavailable::CODE,
    &not_advertised::CODE,
    &host_port_conflict::CODE,
    &no_local_endpoints::CODE,
    &error::quota::CODE,
    &error::permission_denied::CODE,
    &error::static_ip::CODE,
    &error::subnet::CODE,
    &error::invalid_spec::CODE,
    &error::provider_error::CODE,
    &health_check_blocked::CODE,
    &pending_unexplained::CODE,
];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    if !cluster.services.iter().any(|service| survey::wants_address(service)) {
        return;
    }
    let survey = Survey::new(cluster);
    let controllers = platform::detect(&survey);
    let checked = each(&survey.services, |service, verdict| {
        let finding = diagnose::diagnose(&Case::new(&survey, service), &controllers, verdict);
        verdict.add(finding);
    });
    *verdict = std::mem::take(verdict).absorb(checked);
}

/// For `trace`: who is supposed to serve a Service and how we know, then how long it has waited.
pub fn describe(cluster: &Cluster, service: &Found<Service>) -> Vec<String> {
    let survey = Survey::new(cluster);
    let (case, controllers) = (Case::new(&survey, service), platform::detect(&survey));
    let takers = diagnose::takers(&case, &controllers);
    let mut lines: Vec<_> = takers.iter().map(|taker| format!("served by {}", taker.identity())).collect();
    if lines.is_empty() {
        lines.push(match survey.sees_controllers() {
            true => "no known controller takes it".into(),
            false => "no controller is in sight, but not all pods were collected".into(),
        });
    }
    lines.extend(case.waited().filter(|_| case.is_pending()).map(|waited| format!("pending for {waited}")));
    lines
}

#[cfg(test)]
mod tests {
    use super::fixtures::*;
    use crate::model::Cluster;

    fn described(dump: Dump) -> Vec<String> {
        let written = dump.load();
        let cluster = Cluster::new(&written.dossier.snapshots[0], &[]);
        super::describe(&cluster, cluster.service("web", "site").unwrap())
    }

    #[test]
    fn describes_who_serves_a_service_and_its_wait() {
        let served = described(metallb().pool("lan", "addresses: [10.0.9.0/30]").served("site", "10.0.9.1"));
        assert_eq!(served, ["served by MetalLB v0.14.9 (Pod metallb-system/controller runs it)"]);
        assert_eq!(described(bare_metal().pending("")), ["no known controller takes it", "pending for 1d00h"]);
    }
}
