//! Gives the remedies for load balancers on OpenStack with Octavia.

use crate::facts::lb::LbService;
use crate::model::Fix;
use crate::rules::lb::error::{ErrorKind, ProviderError};

pub fn remedies(lb: &LbService, error: &ProviderError) -> Vec<Fix> {
    let subnet = || lb.annotate(&[("loadbalancer.openstack.org/subnet-id", "FILL_IN_SUBNET_ID")]);
    match error.kind {
        ErrorKind::Quota => vec![Fix::run(
            "Release floating addresses that are not in use, or ask for a higher quota",
            "openstack floating ip list --status DOWN".into(),
        )],
        ErrorKind::Subnet => {
            vec![Fix::run("Name the subnet, here or as subnet-id in the controller's cloud.conf", subnet())]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn a_subnet_error_gets_the_annotation() {
        let dump = cloud("openstack:///1", "v1.34.1");
        dump.clone()
            .pending(SEEN)
            .failing("failed to get subnet to create load balancer")
            .assert_lb("subnet", &["openstack.org/subnet-id"]);
        let remark = "LoadBalancerSourceRanges is ignored because the Octavia provider does not support it";
        dump.served("site", "203.0.113.9")
            .warning("Service", "web/site", "LoadBalancerSourceRangesIgnored", remark)
            .assert_quiet();
    }
}
