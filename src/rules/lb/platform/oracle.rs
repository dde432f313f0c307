//! Gives the remedies for load balancers on Oracle Cloud and OKE.

use crate::facts::lb::LbService;
use crate::model::Fix;
use crate::rules::lb::error::{ErrorKind, ProviderError};

pub fn remedies(lb: &LbService, error: &ProviderError) -> Vec<Fix> {
    let annotate =
        |name: &str, value| lb.annotate(&[(&format!("service.beta.kubernetes.io/oci-load-balancer-{name}"), value)]);
    match error.kind {
        ErrorKind::Quota => vec![Fix::advice(
            "Delete load balancers that are not in use, or ask for a higher limit in the console under Limits, Quotas and Usage",
        )],
        // A network load balancer has annotations of its own (oci-cloud-controller-manager `load_balancer_spec.go`).
        ErrorKind::Subnet if lb.annotation("oci.oraclecloud.com/load-balancer-type") == Some("nlb") => {
            let subnet = lb.annotate(&[("oci-network-load-balancer.oraclecloud.com/subnet", "FILL_IN_SUBNET_OCID")]);
            vec![Fix::run("Name a subnet that is public or private as the load balancer is", subnet)]
        }
        ErrorKind::InvalidSpec if error.message.text.contains("SessionAffinity") => {
            vec![Fix::run(
                "Remove the session affinity",
                lb.patch(serde_json::json!({"spec": {"sessionAffinity": "None"}})),
            )]
        }
        ErrorKind::Subnet => vec![
            Fix::run("Name a public subnet", annotate("subnet1", "FILL_IN_SUBNET_OCID")),
            Fix::run("Or make the load balancer private, like its subnet", annotate("internal", "true")),
        ],
        ErrorKind::InvalidSpec if error.message.text.contains("service/quota") => {
            vec![Fix::run("Name a shape that exists", annotate("shape", "FILL_IN_SHAPE"))]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn is_known_by_its_messages_when_there_are_no_nodes() {
        let dump = Dump::new()
            .pending(SEEN)
            .failing("Private subnet with id ocid1.subnet.oc1.a is not allowed in a public loadbalancer.");
        dump.assert_lb("subnet", &["subnet ocid1.subnet.oc1.a", "oci-load-balancer-internal=true"]);
        dump.annotated("site", "oci.oraclecloud.com/load-balancer-type: nlb")
            .assert_lb("subnet", &["oci-network-load-balancer.oraclecloud.com/subnet="]);
        cloud("ocid1.instance.oc1.a", "v1.34.1").served("site", "203.0.113.9").assert_quiet();
    }
}
