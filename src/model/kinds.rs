//! The one table of kinds: their names in objects, in kubectl and in other tools' files, and how each is held.
//! The collector's list and its ClusterRole are generated from it.

pub struct Kind {
    pub name: &'static str,
    pub plural: &'static str,
    pub group: &'static str,
    pub namespaced: bool,
    pub view: View,
    pub aliases: &'static [&'static str],
}

/// What a snapshot holds of an object. The kinds that come in great numbers have small types of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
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
    view: View,
) -> Kind {
    Kind { name, plural, group, namespaced: true, view, aliases }
}

const fn global(
    name: &'static str,
    plural: &'static str,
    group: &'static str,
    aliases: &'static [&'static str],
    view: View,
) -> Kind {
    Kind { name, plural, group, namespaced: false, view, aliases }
}

#[rustfmt::skip]
pub static KINDS: &[Kind] = &[
    namespaced("Pod", "pods", "", &["po"], View::Pod),
    namespaced("Service", "services", "", &["svc"], View::Service),
    namespaced("Event", "events", "", &["ev"], View::Event),
    namespaced("EndpointSlice", "endpointslices", "discovery.k8s.io", &[], View::Slice),
    namespaced("Endpoints", "endpoints", "", &["ep"], View::Endpoints),
    namespaced("Deployment", "deployments", "apps", &["deploy"], View::Workload),
    namespaced("ReplicaSet", "replicasets", "apps", &["rs"], View::Workload),
    namespaced("StatefulSet", "statefulsets", "apps", &["sts"], View::Workload),
    namespaced("DaemonSet", "daemonsets", "apps", &["ds"], View::Workload),
    namespaced("ControllerRevision", "controllerrevisions", "apps", &[], View::Body),
    namespaced("Rollout", "rollouts", "argoproj.io", &["ro"], View::Workload),
    namespaced("DeploymentConfig", "deploymentconfigs", "apps.openshift.io", &["dc"], View::Workload),
    namespaced("ReplicationController", "replicationcontrollers", "", &["rc"], View::Workload),
    namespaced("Job", "jobs", "batch", &[], View::Workload),
    namespaced("CronJob", "cronjobs", "batch", &["cj"], View::Workload),
    global("Node", "nodes", "", &["no"], View::Node),
    global("Namespace", "namespaces", "", &["ns"], View::Body),
    namespaced("ConfigMap", "configmaps", "", &["cm"], View::Body),
    namespaced("Secret", "secrets", "", &[], View::Head),
    namespaced("ServiceAccount", "serviceaccounts", "", &["sa"], View::Head),
    namespaced("ResourceQuota", "resourcequotas", "", &["quota"], View::Body),
    namespaced("PersistentVolumeClaim", "persistentvolumeclaims", "", &["pvc", "pvcs"], View::Claim),
    global("PersistentVolume", "persistentvolumes", "", &["pv", "pvs"], View::Body),
    global("StorageClass", "storageclasses", "storage.k8s.io", &["sc"], View::Body),
    namespaced("PodDisruptionBudget", "poddisruptionbudgets", "policy", &["pdb"], View::Budget),
    namespaced("HorizontalPodAutoscaler", "horizontalpodautoscalers", "autoscaling", &["hpa"], View::Body),
    namespaced("NetworkPolicy", "networkpolicies", "networking.k8s.io", &["netpol"], View::NetworkPolicy),
    namespaced("Ingress", "ingresses", "networking.k8s.io", &["ing"], View::Body),
    namespaced("Lease", "leases", "coordination.k8s.io", &[], View::Lease),
    global("CustomResourceDefinition", "customresourcedefinitions", "apiextensions.k8s.io", &["crd", "crds"], View::Head),
    global("ValidatingWebhookConfiguration", "validatingwebhookconfigurations", "admissionregistration.k8s.io", &[], View::Body),
    global("MutatingWebhookConfiguration", "mutatingwebhookconfigurations", "admissionregistration.k8s.io", &[], View::Body),
    namespaced("LimitRange", "limitranges", "", &["limits"], View::Body),
    global("VolumeAttachment", "volumeattachments", "storage.k8s.io", &[], View::Body),
    global("CSIDriver", "csidrivers", "storage.k8s.io", &[], View::Body),
    global("CSINode", "csinodes", "storage.k8s.io", &[], View::Body),
    global("APIService", "apiservices", "apiregistration.k8s.io", &[], View::Body),
    global("IngressClass", "ingressclasses", "networking.k8s.io", &[], View::Body),
    namespaced("RoleBinding", "rolebindings", "rbac.authorization.k8s.io", &[], View::Head),
    global("GatewayClass", "gatewayclasses", "gateway.networking.k8s.io", &["gc"], View::Body),
    namespaced("Gateway", "gateways", "gateway.networking.k8s.io", &["gtw"], View::Body),
    namespaced("HTTPRoute", "httproutes", "gateway.networking.k8s.io", &[], View::Body),
    namespaced("GRPCRoute", "grpcroutes", "gateway.networking.k8s.io", &[], View::Body),
    namespaced("TLSRoute", "tlsroutes", "gateway.networking.k8s.io", &[], View::Body),
    namespaced("TCPRoute", "tcproutes", "gateway.networking.k8s.io", &[], View::Body),
    namespaced("UDPRoute", "udproutes", "gateway.networking.k8s.io", &[], View::Body),
    namespaced("IPAddressPool", "ipaddresspools", "metallb.io", &[], View::Body),
    namespaced("AddressPool", "addresspools", "metallb.io", &[], View::Body),
    namespaced("L2Advertisement", "l2advertisements", "metallb.io", &[], View::Body),
    namespaced("BGPAdvertisement", "bgpadvertisements", "metallb.io", &[], View::Body),
    namespaced("BGPPeer", "bgppeers", "metallb.io", &[], View::Body),
    global("CiliumLoadBalancerIPPool", "ciliumloadbalancerippools", "cilium.io", &["lbippool"], View::Body),
    global("CiliumL2AnnouncementPolicy", "ciliuml2announcementpolicies", "cilium.io", &[], View::Body),
    global("CiliumBGPPeeringPolicy", "ciliumbgppeeringpolicies", "cilium.io", &[], View::Body),
    global("CiliumBGPAdvertisement", "ciliumbgpadvertisements", "cilium.io", &[], View::Body),
    namespaced("CiliumNetworkPolicy", "ciliumnetworkpolicies", "cilium.io", &["cnp"], View::Body),
    global("CiliumClusterwideNetworkPolicy", "ciliumclusterwidenetworkpolicies", "cilium.io", &["ccnp"], View::Body),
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
pub fn view(name: &str) -> View {
    named(name).map_or(View::Head, |kind| kind.view)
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
