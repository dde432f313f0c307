//! Gives the remedies for load balancers on Hetzner Cloud.

use crate::facts::lb::LbService;
use crate::model::Fix;
use crate::rules::lb::error::ProviderError;

const LOCATION: &str = "load-balancer.hetzner.cloud/location";

pub fn remedies(lb: &LbService, error: &ProviderError) -> Vec<Fix> {
    let location = lb.context.nodes().iter().find_map(|node| node.labels().get("topology.kubernetes.io/region"));
    let place = || {
        Fix::run(
            "Say where to put the load balancer",
            lb.annotate(&[(LOCATION, location.unwrap_or("FILL_IN_LOCATION"))]),
        )
    };
    error.message.text.contains(LOCATION).then(place).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn hetzner(fields: &str) -> Dump {
        cloud("hcloud://1", "v1.34.1").running(
            "kube-system/ccm",
            "hetznercloud/hcloud-cloud-controller-manager:v1.20.0",
            fields,
        )
    }

    #[test]
    fn the_location_comes_from_the_nodes() {
        let dump = hetzner("")
            .pending(SEEN)
            .failing("neither load-balancer.hetzner.cloud/location nor load-balancer.hetzner.cloud/network-zone set");
        dump.assert_lb("invalid-spec", &["load-balancer.hetzner.cloud/location=r1"]);
        hetzner("").served("site", "203.0.113.9").assert_quiet();
    }

    #[test]
    fn its_load_balancers_can_be_switched_off() {
        let dump = hetzner("env: [{name: HCLOUD_LOAD_BALANCERS_ENABLED, value: 'false'}]").pending("");
        dump.assert_lb("no-controller", &["Remove HCLOUD_LOAD_BALANCERS_ENABLED=false"]);
    }
}
