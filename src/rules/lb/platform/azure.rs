//! Gives the remedies for load balancers on Azure and AKS.

use crate::facts::lb::LbService;
use crate::model::Fix;
use crate::rules::lb::error::{ErrorKind, ProviderError};
use crate::wording::shell::sh;

pub fn remedies(lb: &LbService, error: &ProviderError) -> Vec<Fix> {
    let label = |key| lb.context.nodes().first().and_then(|node| node.labels().get(key));
    let quoted_after = |marker| error.message.text.split_once(marker).and_then(|(_, rest)| rest.split('\'').next());
    let annotate =
        |name: &str, value| lb.annotate(&[(&format!("service.beta.kubernetes.io/azure-load-balancer-{name}"), value)]);
    let fix = match error.kind {
        ErrorKind::Quota => Fix::run(
            "See the usage, then delete public addresses that are not in use or ask for a higher quota",
            sh!(
                "az network list-usages --location {} -o table",
                label("topology.kubernetes.io/region").unwrap_or("FILL_IN_REGION")
            ),
        ),
        ErrorKind::Permission => Fix::run(
            "Make the cluster's identity a Network Contributor there; a new role can take an hour to apply",
            sh!(
                "az role assignment create --role 'Network Contributor' --assignee-object-id {} --assignee-principal-type ServicePrincipal --scope {}",
                quoted_after("object id '").unwrap_or("FILL_IN_PRINCIPAL_ID"),
                quoted_after("linked scope(s) '").or(quoted_after("over scope '")).unwrap_or("FILL_IN_SCOPE"),
            ),
        ),
        ErrorKind::Policy => {
            let exempt =
                "Ask the owner of the Azure Policy assignment to exempt the nodes' resource group; no role lifts it";
            let internal = Fix::run(
                "Or, if it forbids public addresses, make the load balancer internal",
                annotate("internal", "true"),
            );
            return vec![Fix::advice(exempt), internal];
        }
        ErrorKind::StaticIp => Fix::run(
            format!(
                "The address must be unused, and Azure looks for it only in {} unless you name its resource group",
                label("kubernetes.azure.com/cluster").unwrap_or("the nodes' resource group")
            ),
            annotate("resource-group", "FILL_IN_RESOURCE_GROUP"),
        ),
        ErrorKind::Subnet => Fix::run(
            "Name a subnet of the cluster's virtual network that has free addresses",
            annotate("internal-subnet", "FILL_IN_SUBNET"),
        ),
        _ => return Vec::new(),
    };
    vec![fix]
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn aks() -> Dump {
        let dump = cloud("azure:///subscriptions/1/vm/0", "v1.34.1")
            .node("metadata: {labels: {kubernetes.azure.com/cluster: MC_shop}}");
        dump.running("kube-system/cloud-node-manager", "mcr.microsoft.com/azure-cloud-node-manager:v1.30.0", "")
    }

    #[test]
    fn the_role_is_granted_to_the_identity_on_the_scope_that_azure_names() {
        let message = "AuthorizationFailed: The client 'c' with object id 'o-1' does not have authorization to perform \
                       action 'Microsoft.Network/virtualNetworks/subnets/read' over scope '/subscriptions/1/vnet'";
        aks().pending(SEEN).failing(message).assert_lb(
            "permission-denied",
            &["--assignee-object-id o-1 --assignee-principal-type ServicePrincipal --scope /subscriptions/1/vnet"],
        );
    }

    #[test]
    fn a_policy_is_not_lifted_by_a_role() {
        let message =
            r#"403 RequestDisallowedByPolicy: Policy identifiers: '[{"policyAssignment":{"name":"No public IPs"}}]'"#;
        let finding =
            aks().pending(SEEN).failing(message).assert_lb("permission-denied", &["policy No public IPs", "exempt"]);
        assert!(!format!("{:?}", finding.fix).contains("role assignment"));
    }

    #[test]
    fn the_node_manager_is_not_the_controller() {
        aks().pending("").assert_lb("pending-unexplained", &["AKS"]);
        aks().served("site", "203.0.113.9").assert_quiet();
    }
}
