//! Explains the failures of AWS's cloud provider, which serves a plain Service on EKS with no add-on.

use serde_json::json;

use super::aws_network::Network;
use crate::facts::lb::LbService;
use crate::model::Fix;
use crate::rules::lb::error::{ErrorKind, ProviderError};
use crate::wording::shell::sh;

/// `is_internal` is what its controller would make of the Service.
pub fn remedies(lb: &LbService, error: &ProviderError, is_internal: bool) -> Vec<Fix> {
    let text = &error.message.text;
    match error.kind {
        ErrorKind::Quota => {
            let service = match text {
                _ if text.contains("AddressLimitExceeded") => "ec2",
                _ if text.contains("LimitExceeded") => "vpc",
                _ => "elasticloadbalancing",
            };
            let list = sh!("aws service-quotas list-service-quotas --service-code {} --output table", service);
            vec![Fix::run("Delete what is not in use, or find the quota and ask for more", list)]
        }
        ErrorKind::Permission => {
            let role = text.split_once(":assumed-role/").and_then(|(_, rest)| rest.split('/').next());
            let grant = error.named.as_ref().filter(|action| !action.starts_with("sts:")).map(|action| {
                let action = if action.contains(':') { action.clone() } else { format!("ec2:{action}") };
                let policy = json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": action, "Resource": "*"}]});
                let command = sh!("aws iam put-role-policy --role-name {} --policy-name {} --policy-document {}", role.unwrap_or("FILL_IN_ROLE"), action.replace(':', "-"), policy);
                Fix::run("Allow the action, if this is the role that the controller should have. Then bring its policy up to the one published with its release", command)
            });
            vec![grant.unwrap_or_else(|| Fix::advice("Check the controller's IAM role: the service account's role annotation or Pod Identity association, the role's trust policy, and its permissions"))]
        }
        ErrorKind::Subnet => {
            // An error that names the tag knows better.
            let named =
                [("role/internal-elb", true), ("role/elb", false)].into_iter().find(|(tag, _)| text.contains(tag));
            Network::of(lb).subnet_fixes(lb, named.map_or(is_internal, |(_, is_internal)| is_internal))
        }
        ErrorKind::InvalidSpec if text.contains("must match") || text.contains("same number of") => vec![Fix::run(
            "Give one address for each subnet: add addresses to the annotation, or name as many subnets as there are addresses",
            lb.annotate(&[("service.beta.kubernetes.io/aws-load-balancer-subnets", "FILL_IN_SUBNET_IDS")]),
        )],
        ErrorKind::InvalidSpec if text.contains("LoadBalancerIP") => vec![Fix::run(
            "Remove loadBalancerIP. For fixed addresses use an NLB with the aws-load-balancer-eip-allocations annotation",
            lb.patch(json!({"spec": {"loadBalancerIP": null}})),
        )],
        ErrorKind::InvalidSpec if text.contains("affinity") => {
            vec![Fix::run("Remove the session affinity", lb.patch(json!({"spec": {"sessionAffinity": "None"}})))]
        }
        ErrorKind::Other if text.contains("tagged security group") => {
            vec![Fix::advice(
                "Exactly one security group of each node must have the tag kubernetes.io/cluster/NAME: remove it from the others, or add it to one",
            )]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn a_plain_service_needs_no_add_on() {
        eks().pending("").assert_lb("pending-unexplained", &["EKS"]);
        eks()
            .pending(YOUNG)
            .annotated("site", &format!("{}: nlb", crate::facts::lb::aws::TYPE))
            .assert_lb("provisioning", &[]);
        eks().served("site", "203.0.113.9").assert_quiet();
    }

    #[test]
    fn eks_anywhere_is_not_eks() {
        let labelled = "metadata: {labels: {anywhere.eks.amazonaws.com/group: a}}";
        cloud("vsphere://42", "v1.34.1-eks-abc").node(labelled).pending("").assert_lb("no-controller", &["MetalLB"]);
    }

    #[test]
    fn too_few_addresses_for_the_subnets_need_no_tags() {
        for message in [
            "count of EIP allocations (2) and subnets (3) must match",
            "error creating load balancer: Must have same number of Private IPv4Addresses (1) and SubnetIDs (2)",
        ] {
            eks().pending(SEEN).failing(message).assert_lb("invalid-spec", &["one address for each subnet"]);
        }
    }

    #[test]
    fn the_denied_action_is_granted_to_the_role_that_was_denied() {
        let message = "AccessDenied: User: arn:aws:sts::1:assumed-role/eks-main/17 is not authorized to perform: ec2:DescribeAccountAttributes";
        eks()
            .pending(SEEN)
            .failing(message)
            .assert_lb("permission-denied", &["--role-name eks-main", r#""Action":"ec2:DescribeAccountAttributes""#]);
    }
}
