//! Holds the `lb.*` rules, which tell why a LoadBalancer Service has no address, or has one that cannot be reached.
//!
//! `facts::lb` says who serves a Service, and `platform/` what each of those would do. `diagnose` asks the questions
//! in order, and each code has its file.

mod class_unclaimed;
mod controller_unhealthy;
mod controller_version_skew;
mod controllers_conflict;
mod diagnose;
mod error;
mod findings;
#[cfg(test)]
mod fixtures;
mod health_check_blocked;
mod host_port_conflict;
mod local_cluster;
mod no_controller;
mod no_eligible_nodes;
mod no_local_endpoints;
mod node_metadata_missing;
mod not_advertised;
mod passed_over;
mod pending_unexplained;
mod platform;
mod pool;
mod provisioning;
mod unshown;

use super::{Verdict, each};
use crate::facts::lb::{self, LbContext, LbService, wants_address};
use crate::model::{Cluster, Code};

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
    if !cluster.services.iter().any(|service| wants_address(service)) {
        return;
    }
    let context = LbContext::new(cluster);
    let controllers = lb::detect(&context);
    let rules: Vec<_> = controllers.iter().map(|controller| platform::rules_of(&context, controller)).collect();
    let checked = each(&context.services, |service, verdict| {
        let finding = diagnose::diagnose(&LbService::new(&context, service), &controllers, &rules, verdict);
        verdict.add(finding);
    });
    verdict.append(checked);
}
