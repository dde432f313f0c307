//! Detects a cloud-controller-manager, and decides which Services it takes. It is a pod, or it runs out of sight in a
//! managed control plane.

use jiff::Timestamp;

use super::aws;
use super::context::LbContext;
use super::decision::{ControllerInfo, Decision, Decline, LbController};
use super::install::{Install, Program};
use super::nodes::{self, MissingMetadata};
use super::providers::{LbProvider, Vendor};
use super::service::LbService;
use crate::model::{Cluster, Evidence, Found, Lease, Node};

/// Controllers and provider IDs of platforms that initialise nodes and make no load balancers.
const WITHOUT_LOAD_BALANCERS: [&str; 13] = [
    "rke2",
    "k3s",
    "kind:",
    "docker:",
    "vsphere",
    "proxmox",
    "talos",
    "nutanix",
    "metal3",
    "sidero",
    "baremetal",
    "tinkerbell",
    "aws-snow",
];

#[derive(PartialEq)]
pub enum Presence {
    /// It is a pod, or the platform is known to run it.
    Sure,
    /// The nodes are a cloud's, and the control plane is out of sight.
    Presumed,
    /// Only a Service that it has marked shows it.
    Unknown,
}

pub struct CloudManager<'a> {
    pub info: ControllerInfo<'a>,
    pub provider: &'static LbProvider,
    pub presence: Presence,
    pub missing_metadata: MissingMetadata<'a>,
    /// A sign that the nodes expect a cloud's controller.
    pub expected: Option<Evidence>,
    /// Its lease, and the newest renewal of any lease.
    pub lease: Option<(&'a Found<Lease>, Timestamp)>,
    /// The Kubernetes minor version that it was built for, where its image tells.
    pub minor: Option<u32>,
    /// Whether it keeps every node out of load balancers.
    pub excludes_all: bool,
}

/// The pods that initialise nodes, whether or not they make load balancers.
pub fn node_initialiser<'a>(cluster: &'a Cluster) -> Option<Install<'a>> {
    Install::first(cluster, |program| program.is_called("cloud-node") || is_any_manager(program))
}

fn is_any_manager(program: &Program) -> bool {
    let image = program.image();
    let is_one = program.is_called("cloud-controller")
        || image.starts_with("cloud-provider-")
        || image.ends_with("-ccm")
        || program.is_called("vsphere-cpi");
    is_one && !["operator", "kube-vip", "cloud-node", "csi"].iter().any(|word| program.is_called(word))
}

fn makes_load_balancers(program: &Program) -> bool {
    is_any_manager(program)
        && !program.repository.contains("vsphere")
        && !WITHOUT_LOAD_BALANCERS.iter().any(|name| program.image().contains(name))
}

impl<'a> CloudManager<'a> {
    pub fn detect(context: &'a LbContext<'a, '_>) -> Self {
        let (cluster, nodes) = (context.cluster, context.nodes());
        let core = Install::first(cluster, |program| {
            program.is_called("kube-controller-manager") && !program.is_called("operator")
        });
        let is_in_tree =
            |core: &Install| core.program.flag("cloud-provider").is_some_and(|name| !matches!(name, "" | "external"));
        let install = Install::first(cluster, makes_load_balancers).or(core.clone().filter(is_in_tree));
        let provider = LbProvider::recognise(context, install.as_ref());
        let name = format!("{}'s controller", provider.name);

        let is_clouds = |node: &&Found<Node>| {
            !node.spec.provider_id.is_empty()
                && !WITHOUT_LOAD_BALANCERS.iter().any(|name| node.spec.provider_id.starts_with(name))
        };
        let in_cloud = nodes.iter().find(is_clouds).map(|node| node.cite("spec.providerID"));
        let is_rancher = |node: &Found<Node>| {
            ["k3s", "rke2"].iter().any(|name| node.status.node_info.kubelet_version.contains(name))
        };
        // Where the control plane is in sight, its cloud controller would be too. OpenShift's flags are in a file.
        let is_self_run = context.sees_controllers
            && (core.is_some_and(|core| !core.namespace.starts_with("openshift")) || nodes.iter().any(is_rancher));
        let (info, presence) = match (install, nodes.iter().find_map(|node| provider.managed_sign(node))) {
            (Some(install), _) => (ControllerInfo::installed(&name, install), Presence::Sure),
            (None, Some(proof)) => {
                let sign = format!("the nodes are {}'s, which runs it out of sight", provider.managed.0);
                (ControllerInfo::inferred(name, sign, Some(proof)), Presence::Sure)
            }
            (None, None) if in_cloud.is_some() && !is_self_run => {
                let sign = "the nodes have its providerID, and it may run out of sight";
                (ControllerInfo::inferred(name, sign, in_cloud.clone()), Presence::Presumed)
            }
            (None, None) => (
                ControllerInfo::inferred(name, "it cannot be seen, but has marked the Service", None),
                Presence::Unknown,
            ),
        };
        let leases = &cluster.snapshot.leases;
        let lease = leases.iter().find(|lease| lease.name() == "cloud-controller-manager");
        let lease = lease.zip(leases.iter().filter_map(|lease| lease.spec.renew_time).max());
        let expected =
            nodes.iter().find_map(nodes::uninitialized).or(in_cloud.filter(|_| provider.cloud != Vendor::Other));
        // Google numbers the release for Kubernetes 1.30 as v30.
        let minor = info.version().filter(|_| provider.follows_kubernetes).and_then(|version| match version {
            (1, minor, _) | (minor @ 20..100, _, _) => Some(minor),
            _ => None,
        });
        let by_kubelet = || nodes.first()?.status.node_info.kubelet_version.split('.').nth(1)?.parse().ok();
        let is_managed = info.install.is_none() && presence == Presence::Sure;
        let built_for = minor.or_else(|| cluster.minor_version().or_else(by_kubelet).filter(|_| is_managed));
        let excludes_all = context.excludes_all(built_for.is_none_or(|minor| minor >= 34));
        let missing_metadata = MissingMetadata::new(nodes);
        Self { info, provider, presence, missing_metadata, expected, lease, minor, excludes_all }
    }

    fn switched_off(&self) -> Option<String> {
        let program = self.info.install.as_ref()?.program;
        let by_flag = program
            .flag("controllers")
            .filter(|list| list.split(',').any(|name| matches!(name, "-service" | "-service-lb-controller")));
        let by_variable = self.provider.switch.filter(|name| program.env(name) == Some("false"));
        by_flag.map(|list| format!("--controllers={list}")).or(by_variable.map(|name| format!("{name}=false")))
    }
}

impl LbController for CloudManager<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        if let Some(setting) = self.switched_off() {
            return Decision::Off(Decline::SwitchedOff(setting));
        }
        if lb.class().is_some_and(|class| self.provider.classes.contains(&class)) {
            return Decision::Takes;
        }
        if let Some(value) = aws::add_on_type(lb).filter(|_| self.provider.cloud == Vendor::Aws) {
            return Decision::PassesOver(Decline::AwsType(value.into()));
        }
        let has_spoken = || lb.last_event(|event| event.reason.contains("LoadBalancer")).is_some();
        match self.presence {
            Presence::Sure | Presence::Presumed => Decision::for_class(lb, None),
            Presence::Unknown if lb.class().is_some() => Decision::Unrelated,
            Presence::Unknown if self.mark(lb).is_some() || has_spoken() => Decision::Takes,
            Presence::Unknown if self.expected.is_some() && lb.context.sees_controllers => Decision::Missing,
            Presence::Unknown => Decision::Unrelated,
        }
    }

    fn mark(&self, lb: &LbService) -> Option<Evidence> {
        lb.seen_by_service_controller().or_else(|| lb.finalizer("gke.networking.io/"))
    }

    fn is_guess(&self) -> bool {
        self.presence == Presence::Unknown
    }
}
