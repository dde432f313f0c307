//! The names that kinds go by: in objects, in kubectl, and in other tools' file names.

pub struct Kind {
    pub name: &'static str,
    pub plural: &'static str,
    pub group: &'static str,
    pub namespaced: bool,
    aliases: &'static [&'static str],
}

const fn namespaced(
    name: &'static str,
    plural: &'static str,
    group: &'static str,
    aliases: &'static [&'static str],
) -> Kind {
    Kind { name, plural, group, namespaced: true, aliases }
}

const fn global(
    name: &'static str,
    plural: &'static str,
    group: &'static str,
    aliases: &'static [&'static str],
) -> Kind {
    Kind { name, plural, group, namespaced: false, aliases }
}

#[rustfmt::skip]
static KINDS: &[Kind] = &[
    namespaced("Pod", "pods", "", &["po"]),
    namespaced("Service", "services", "", &["svc"]),
    namespaced("Event", "events", "", &["ev"]),
    namespaced("EndpointSlice", "endpointslices", "discovery.k8s.io", &[]),
    namespaced("Endpoints", "endpoints", "", &["ep"]),
    namespaced("Deployment", "deployments", "apps", &["deploy"]),
    namespaced("ReplicaSet", "replicasets", "apps", &["rs"]),
    namespaced("StatefulSet", "statefulsets", "apps", &["sts"]),
    namespaced("DaemonSet", "daemonsets", "apps", &["ds"]),
    namespaced("ReplicationController", "replicationcontrollers", "", &["rc"]),
    namespaced("Job", "jobs", "batch", &[]),
    namespaced("CronJob", "cronjobs", "batch", &["cj"]),
    global("Node", "nodes", "", &["no"]),
    global("Namespace", "namespaces", "", &["ns"]),
    namespaced("ConfigMap", "configmaps", "", &["cm"]),
    namespaced("Secret", "secrets", "", &[]),
    namespaced("ServiceAccount", "serviceaccounts", "", &["sa"]),
    namespaced("ResourceQuota", "resourcequotas", "", &["quota"]),
    namespaced("PersistentVolumeClaim", "persistentvolumeclaims", "", &["pvc", "pvcs"]),
    global("PersistentVolume", "persistentvolumes", "", &["pv", "pvs"]),
    global("StorageClass", "storageclasses", "storage.k8s.io", &["sc"]),
    namespaced("PodDisruptionBudget", "poddisruptionbudgets", "policy", &["pdb"]),
    namespaced("HorizontalPodAutoscaler", "horizontalpodautoscalers", "autoscaling", &["hpa"]),
    namespaced("NetworkPolicy", "networkpolicies", "networking.k8s.io", &["netpol"]),
    namespaced("Ingress", "ingresses", "networking.k8s.io", &["ing"]),
    namespaced("Lease", "leases", "coordination.k8s.io", &[]),
    global("CustomResourceDefinition", "customresourcedefinitions", "apiextensions.k8s.io", &["crd", "crds"]),
    global("ValidatingWebhookConfiguration", "validatingwebhookconfigurations", "admissionregistration.k8s.io", &[]),
    global("MutatingWebhookConfiguration", "mutatingwebhookconfigurations", "admissionregistration.k8s.io", &[]),
    namespaced("HTTPRoute", "httproutes", "gateway.networking.k8s.io", &[]),
    namespaced("GRPCRoute", "grpcroutes", "gateway.networking.k8s.io", &[]),
    namespaced("TLSRoute", "tlsroutes", "gateway.networking.k8s.io", &[]),
    namespaced("TCPRoute", "tcproutes", "gateway.networking.k8s.io", &[]),
    namespaced("UDPRoute", "udproutes", "gateway.networking.k8s.io", &[]),
    namespaced("IPAddressPool", "ipaddresspools", "metallb.io", &[]),
    namespaced("AddressPool", "addresspools", "metallb.io", &[]),
    namespaced("L2Advertisement", "l2advertisements", "metallb.io", &[]),
    namespaced("BGPAdvertisement", "bgpadvertisements", "metallb.io", &[]),
    namespaced("BGPPeer", "bgppeers", "metallb.io", &[]),
    global("CiliumLoadBalancerIPPool", "ciliumloadbalancerippools", "cilium.io", &["lbippool"]),
    global("CiliumL2AnnouncementPolicy", "ciliuml2announcementpolicies", "cilium.io", &[]),
    global("CiliumBGPPeeringPolicy", "ciliumbgppeeringpolicies", "cilium.io", &[]),
    global("CiliumBGPAdvertisement", "ciliumbgpadvertisements", "cilium.io", &[]),
];

pub const WORKLOADS: [&str; 7] =
    ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ReplicationController", "Job", "CronJob"];

impl Kind {
    /// Whether an API group serves this kind, now or in an older release.
    pub fn served_by(&self, group: &str) -> bool {
        group == self.group || group == "extensions" || (self.name == "Event" && group == "events.k8s.io")
    }

    /// The name that kubectl and the collector use: `deployments.apps`.
    pub fn resource(&self) -> String {
        if self.group.is_empty() { self.plural.into() } else { format!("{}.{}", self.plural, self.group) }
    }
}

/// The kind with exactly this name.
pub fn named(name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| kind.name == name)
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
