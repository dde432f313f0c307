//! Lists the clouds, and the signs by which each is recognised.

use super::context::LbContext;
use super::install::Install;
use crate::model::{Evidence, Found, Node};

#[derive(Clone, Copy, PartialEq)]
pub enum Vendor {
    Google,
    Aws,
    Azure,
    Oracle,
    Hetzner,
    OpenStack,
    Other,
}

pub struct LbProvider {
    pub cloud: Vendor,
    pub name: &'static str,
    /// How its nodes' providerIDs start.
    pub provider_ids: &'static [&'static str],
    /// Parts of its controller's image or `--cloud-provider` flag.
    programs: &'static [&'static str],
    /// Words that only its error messages hold, for dumps without nodes.
    error_words: &'static [&'static str],
    /// Its managed Kubernetes, with parts of a kubelet version or starts of a node label's key that give it away.
    pub managed: (&'static str, &'static [&'static str]),
    /// The classes that it takes, besides Services without one.
    pub classes: &'static [&'static str],
    /// Whether its controller's version numbers follow Kubernetes.
    pub follows_kubernetes: bool,
    /// The variable that switches off its controller's load balancers when it is `false`.
    pub switch: Option<&'static str>,
}

/// The user makes this class's forwarding rules, and the Service only names them.
pub const GKE_STANDALONE_CLASS: &str = "networking.gke.io/standalone-passthrough-lb-neg";

/// Any other cloud, and the defaults for the known ones.
const ANY: LbProvider = LbProvider {
    cloud: Vendor::Other,
    name: "the cloud",
    provider_ids: &[],
    programs: &[],
    error_words: &[],
    managed: ("", &[]),
    classes: &[],
    follows_kubernetes: false,
    switch: None,
};

static PROVIDERS: [LbProvider; 6] = [
    LbProvider {
        cloud: Vendor::Google,
        name: "Google Cloud",
        provider_ids: &["gce://"],
        programs: &["gce", "gcp"],
        error_words: &["googleapi:", "is neither static nor assigned"],
        managed: ("GKE", &["-gke.", "cloud.google.com/gke-"]),
        // kubernetes/ingress-gce `pkg/l4/annotations`
        classes: &[
            "networking.gke.io/l4-regional-external",
            "networking.gke.io/l4-regional-internal",
            "networking.gke.io/l4-regional-external-legacy",
            "networking.gke.io/l4-regional-internal-legacy",
            GKE_STANDALONE_CLASS,
        ],
        follows_kubernetes: true,
        ..ANY
    },
    LbProvider {
        cloud: Vendor::Aws,
        name: "AWS",
        provider_ids: &["aws://"],
        programs: &["aws"],
        error_words: &["arn:aws", " ELB", "elasticloadbalancing"],
        managed: ("EKS", &["-eks-", "eks.amazonaws.com/"]),
        follows_kubernetes: true,
        ..ANY
    },
    LbProvider {
        cloud: Vendor::Azure,
        name: "Azure",
        provider_ids: &["azure://"],
        programs: &["azure"],
        error_words: &["Microsoft.Network", "resource group", "Retriable:"],
        managed: ("AKS", &["kubernetes.azure.com/cluster"]),
        follows_kubernetes: true,
        ..ANY
    },
    LbProvider {
        cloud: Vendor::Oracle,
        name: "Oracle Cloud",
        provider_ids: &["ocid1.", "oci://"],
        programs: &["provider-oci", "oci-cloud"],
        error_words: &["ocid1.", "Opc request id"],
        managed: ("OKE", &["oke.oraclecloud.com/"]),
        follows_kubernetes: true,
        ..ANY
    },
    LbProvider {
        cloud: Vendor::Hetzner,
        name: "Hetzner",
        provider_ids: &["hcloud://", "hrobot://"],
        programs: &["hcloud"],
        error_words: &["hcloud/", "hetzner.cloud"],
        switch: Some("HCLOUD_LOAD_BALANCERS_ENABLED"),
        ..ANY
    },
    LbProvider {
        cloud: Vendor::OpenStack,
        name: "OpenStack",
        provider_ids: &["openstack://"],
        programs: &["openstack"],
        error_words: &["NeutronError", "octavia", "Octavia"],
        follows_kubernetes: true,
        ..ANY
    },
];

impl LbProvider {
    pub fn recognise(context: &LbContext, install: Option<&Install>) -> &'static Self {
        let by_program = |provider: &&Self| {
            let names = install.map(|install| {
                [install.program.repository, install.program.flag("cloud-provider").unwrap_or_default()]
            });
            names.into_iter().flatten().any(|name| provider.programs.iter().any(|part| name.contains(part)))
        };
        let by_node = |provider: &&Self| {
            context.nodes().iter().any(|node| provider.owns(node) || provider.managed_sign(node).is_some())
        };
        let by_error = |provider: &&Self| {
            let mut failures = context.cluster.events.iter().filter(|event| event.reason.contains("LoadBalancer"));
            failures.any(|event| provider.error_words.iter().any(|word| event.text().contains(word)))
        };
        let find = |test: &dyn Fn(&&'static Self) -> bool| PROVIDERS.iter().find(test);
        find(&by_program).or_else(|| find(&by_node)).or_else(|| find(&by_error)).unwrap_or(&ANY)
    }

    fn owns(&self, node: &Node) -> bool {
        self.provider_ids.iter().any(|start| node.spec.provider_id.starts_with(start))
    }

    /// EKS Anywhere and GKE on premises run the same kubelets, so a version counts only on the cloud's own machines.
    pub fn managed_sign(&self, node: &Found<Node>) -> Option<Evidence> {
        let may_be_its = node.spec.provider_id.is_empty() || self.owns(node);
        self.managed.1.iter().find_map(|sign| {
            let label =
                || Some(format!("metadata.labels.{}", node.labels().iter().find(|(key, _)| key.starts_with(sign))?.0));
            let has_version = may_be_its && node.status.node_info.kubelet_version.contains(sign);
            has_version.then(|| "status.nodeInfo.kubeletVersion".into()).or_else(label).map(|field| node.cite(field))
        })
    }
}
