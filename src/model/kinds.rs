//! This is the one table of kinds. It has their names in objects, in kubectl and in other tools' files, and how a
//! snapshot holds each. The collector's list and its ClusterRole are generated from it.

pub struct Kind {
    pub name: &'static str,
    pub plural: &'static str,
    pub group: &'static str,
    pub namespaced: bool,
    pub held_as: HeldAs,
    pub aliases: &'static [&'static str],
}

/// What a snapshot holds of an object. The kinds that come in great numbers have small types of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HeldAs {
    Pod,
    Service,
    Slice,
    Endpoints,
    Workload,
    Node,
    Event,
    NetworkPolicy,
    Budget,
    Claim,
    Lease,
    /// An `Other` with its whole body.
    Body,
    /// An `Other` with its metadata and conditions.
    Head,
}

const fn namespaced(
    name: &'static str,
    plural: &'static str,
    group: &'static str,
    aliases: &'static [&'static str],
    held_as: HeldAs,
) -> Kind {
    Kind { name, plural, group, namespaced: true, held_as, aliases }
}

const fn global(
    name: &'static str,
    plural: &'static str,
    group: &'static str,
    aliases: &'static [&'static str],
    held_as: HeldAs,
) -> Kind {
    Kind { name, plural, group, namespaced: false, held_as, aliases }
}

#[rustfmt::skip]
pub static KINDS: &[Kind] = &[
    namespaced("Pod", "pods", "", &["po"], HeldAs::Pod),
    namespaced("Service", "services", "", &["svc"], HeldAs::Service),
    namespaced("Event", "events", "", &["ev"], HeldAs::Event),
    namespaced("EndpointSlice", "endpointslices", "discovery.k8s.io", &[], HeldAs::Slice),
    namespaced("Endpoints", "endpoints", "", &["ep"], HeldAs::Endpoints),
    namespaced("Deployment", "deployments", "apps", &["deploy"], HeldAs::Workload),
    namespaced("ReplicaSet", "replicasets", "apps", &["rs"], HeldAs::Workload),
    namespaced("StatefulSet", "statefulsets", "apps", &["sts"], HeldAs::Workload),
    namespaced("DaemonSet", "daemonsets", "apps", &["ds"], HeldAs::Workload),
    namespaced("ControllerRevision", "controllerrevisions", "apps", &[], HeldAs::Body),
    namespaced("Rollout", "rollouts", "argoproj.io", &["ro"], HeldAs::Workload),
    namespaced("DeploymentConfig", "deploymentconfigs", "apps.openshift.io", &["dc"], HeldAs::Workload),
    namespaced("ReplicationController", "replicationcontrollers", "", &["rc"], HeldAs::Workload),
    namespaced("Job", "jobs", "batch", &[], HeldAs::Workload),
    namespaced("CronJob", "cronjobs", "batch", &["cj"], HeldAs::Workload),
    global("Node", "nodes", "", &["no"], HeldAs::Node),
    global("Namespace", "namespaces", "", &["ns"], HeldAs::Body),
    namespaced("ConfigMap", "configmaps", "", &["cm"], HeldAs::Body),
    namespaced("Secret", "secrets", "", &[], HeldAs::Head),
    namespaced("ServiceAccount", "serviceaccounts", "", &["sa"], HeldAs::Head),
    namespaced("ResourceQuota", "resourcequotas", "", &["quota"], HeldAs::Body),
    namespaced("PersistentVolumeClaim", "persistentvolumeclaims", "", &["pvc", "pvcs"], HeldAs::Claim),
    global("PersistentVolume", "persistentvolumes", "", &["pv", "pvs"], HeldAs::Body),
    global("StorageClass", "storageclasses", "storage.k8s.io", &["sc"], HeldAs::Body),
    namespaced("PodDisruptionBudget", "poddisruptionbudgets", "policy", &["pdb"], HeldAs::Budget),
    namespaced("HorizontalPodAutoscaler", "horizontalpodautoscalers", "autoscaling", &["hpa"], HeldAs::Body),
    namespaced("NetworkPolicy", "networkpolicies", "networking.k8s.io", &["netpol"], HeldAs::NetworkPolicy),
    namespaced("Ingress", "ingresses", "networking.k8s.io", &["ing"], HeldAs::Body),
    namespaced("Lease", "leases", "coordination.k8s.io", &[], HeldAs::Lease),
    global("CustomResourceDefinition", "customresourcedefinitions", "apiextensions.k8s.io", &["crd", "crds"], HeldAs::Head),
    global("ValidatingWebhookConfiguration", "validatingwebhookconfigurations", "admissionregistration.k8s.io", &[], HeldAs::Body),
    global("MutatingWebhookConfiguration", "mutatingwebhookconfigurations", "admissionregistration.k8s.io", &[], HeldAs::Body),
    namespaced("LimitRange", "limitranges", "", &["limits"], HeldAs::Body),
    global("VolumeAttachment", "volumeattachments", "storage.k8s.io", &[], HeldAs::Body),
    global("CSIDriver", "csidrivers", "storage.k8s.io", &[], HeldAs::Body),
    global("CSINode", "csinodes", "storage.k8s.io", &[], HeldAs::Body),
    global("APIService", "apiservices", "apiregistration.k8s.io", &[], HeldAs::Body),
    global("IngressClass", "ingressclasses", "networking.k8s.io", &[], HeldAs::Body),
    namespaced("RoleBinding", "rolebindings", "rbac.authorization.k8s.io", &[], HeldAs::Head),
    global("GatewayClass", "gatewayclasses", "gateway.networking.k8s.io", &["gc"], HeldAs::Body),
    namespaced("Gateway", "gateways", "gateway.networking.k8s.io", &["gtw"], HeldAs::Body),
    namespaced("HTTPRoute", "httproutes", "gateway.networking.k8s.io", &[], HeldAs::Body),
    namespaced("GRPCRoute", "grpcroutes", "gateway.networking.k8s.io", &[], HeldAs::Body),
    namespaced("TLSRoute", "tlsroutes", "gateway.networking.k8s.io", &[], HeldAs::Body),
    namespaced("TCPRoute", "tcproutes", "gateway.networking.k8s.io", &[], HeldAs::Body),
    namespaced("UDPRoute", "udproutes", "gateway.networking.k8s.io", &[], HeldAs::Body),
    namespaced("IPAddressPool", "ipaddresspools", "metallb.io", &[], HeldAs::Body),
    namespaced("AddressPool", "addresspools", "metallb.io", &[], HeldAs::Body),
    namespaced("L2Advertisement", "l2advertisements", "metallb.io", &[], HeldAs::Body),
    namespaced("BGPAdvertisement", "bgpadvertisements", "metallb.io", &[], HeldAs::Body),
    namespaced("BGPPeer", "bgppeers", "metallb.io", &[], HeldAs::Body),
    global("CiliumLoadBalancerIPPool", "ciliumloadbalancerippools", "cilium.io", &["lbippool"], HeldAs::Body),
    global("CiliumL2AnnouncementPolicy", "ciliuml2announcementpolicies", "cilium.io", &[], HeldAs::Body),
    global("CiliumBGPPeeringPolicy", "ciliumbgppeeringpolicies", "cilium.io", &[], HeldAs::Body),
    global("CiliumBGPAdvertisement", "ciliumbgpadvertisements", "cilium.io", &[], HeldAs::Body),
    namespaced("CiliumNetworkPolicy", "ciliumnetworkpolicies", "cilium.io", &["cnp"], HeldAs::Body),
    global("CiliumClusterwideNetworkPolicy", "ciliumclusterwidenetworkpolicies", "cilium.io", &["ccnp"], HeldAs::Body),
];

pub const WORKLOADS: [&str; 7] =
    ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ReplicationController", "Job", "CronJob"];

/// The workloads that replace their own pods when their template changes, and that `kubectl rollout` knows.
pub const ROLLING: [&str; 3] = ["Deployment", "StatefulSet", "DaemonSet"];

pub fn rolls_out(kind: &str) -> bool {
    ROLLING.contains(&kind)
}

impl Kind {
    /// Whether an API group serves this kind, now or in an older release.
    pub fn served_by(&self, group: &str) -> bool {
        group == self.group || group == "extensions" || (self.name == "Event" && group == "events.k8s.io")
    }

    /// Whether it is served only where a CustomResourceDefinition is installed.
    pub fn is_custom(&self) -> bool {
        self.group.contains('.') && !self.group.ends_with(".k8s.io") || self.group == "gateway.networking.k8s.io"
    }

    /// The name that kubectl and the collector use: `deployments.apps`.
    pub fn resource(&self) -> String {
        if self.group.is_empty() { self.plural.into() } else { format!("{}.{}", self.plural, self.group) }
    }
}

pub fn all() -> impl Iterator<Item = &'static Kind> {
    KINDS.iter()
}

/// The plural that a kind most likely has.
pub fn plural_of(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{stem}ies"),
        None if ["s", "x", "ch", "sh"].iter().any(|ending| kind.ends_with(ending)) => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}

/// The kind with exactly this name.
pub fn named(name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| kind.name == name)
}

/// How a kind is held, in the table or not.
pub fn held_as(name: &str) -> HeldAs {
    named(name).map_or(HeldAs::Head, |kind| kind.held_as)
}

/// The kind behind `svc`, `Service`, `deployments.apps` or `replication-controllers`.
pub fn lookup(word: &str) -> Option<&'static Kind> {
    let (resource, group) = word.split_once('.').map_or((word, None), |(resource, group)| (resource, Some(group)));
    let resource = resource.replace(['-', '_'], "").to_lowercase();
    KINDS.iter().find(|kind| {
        let is_named =
            kind.plural == resource || kind.name.eq_ignore_ascii_case(&resource) || kind.aliases.contains(&&*resource);
        is_named && group.is_none_or(|group| kind.served_by(group))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_namesake_in_another_group_is_not_the_built_in_kind() {
        let found = ["svc", "replication-controllers", "events.events.k8s.io", "nodes.longhorn.io"]
            .map(|word| super::lookup(word).map(|kind| kind.name));
        assert_eq!(found, [Some("Service"), Some("ReplicationController"), Some("Event"), None]);
    }
}
