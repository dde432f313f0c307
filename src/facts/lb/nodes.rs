//! Finds the nodes that a load balancer's controller leaves out, or has not initialised.

use crate::model::{Evidence, Found, Node};

pub const EXCLUDE_LABEL: &str = "node.kubernetes.io/exclude-from-external-load-balancers";
pub const UNINITIALIZED: &str = "node.cloudprovider.kubernetes.io/uninitialized";

/// What keeps a node out of load balancers, as in kubernetes/cloud-provider `controllers/service/controller.go`.
/// Before its release 0.34, the label excludes a node even with the value `false`.
pub fn exclusion(node: &Found<Node>, honours_false: bool) -> Option<Evidence> {
    let excludes = |value: &&str| !honours_false || !matches!(*value, "0" | "f" | "F" | "false" | "False" | "FALSE");
    let label = node.labels().get(EXCLUDE_LABEL).filter(excludes).map(|_| format!("metadata.labels.{EXCLUDE_LABEL}"));
    let taint = node.spec.taints.iter().position(|taint| taint.key == "ToBeDeletedByClusterAutoscaler");
    let deletion = node.metadata.deletion_timestamp.map(|_| "metadata.deletionTimestamp".into());
    label.or(taint.map(|index| format!("spec.taints[{index}].key"))).or(deletion).map(|field| node.cite(field))
}

/// The taint that a kubelet sets, and a cloud's controller removes.
pub fn uninitialized(node: &Found<Node>) -> Option<Evidence> {
    let index = node.spec.taints.iter().position(|taint| taint.key == UNINITIALIZED)?;
    Some(node.cite(format!("spec.taints[{index}].key")))
}

/// The nodes that lack what a cloud's controller gives them.
pub struct MissingMetadata<'a> {
    pub tainted: Vec<&'a Found<Node>>,
    pub without_id: Vec<&'a Found<Node>>,
    pub without_zone: Vec<&'a Found<Node>>,
}

impl<'a> MissingMetadata<'a> {
    pub fn new(nodes: &'a [Found<Node>]) -> Self {
        let is_zone = |(key, _): (&str, &str)| {
            let part =
                key.strip_prefix("topology.kubernetes.io/").or(key.strip_prefix("failure-domain.beta.kubernetes.io/"));
            matches!(part, Some("region" | "zone"))
        };
        let showing = |field| nodes.iter().filter(move |node| node.knows(field));
        Self {
            tainted: nodes.iter().filter(|node| uninitialized(node).is_some()).collect(),
            without_id: showing("spec.providerID").filter(|node| node.spec.provider_id.is_empty()).collect(),
            without_zone: showing("metadata.labels").filter(|node| !node.labels().iter().any(is_zone)).collect(),
        }
    }
}
