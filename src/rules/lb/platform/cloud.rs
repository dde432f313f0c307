//! A cloud-controller-manager: a pod, or out of sight in a managed control plane. Each cloud's file describes it.

use super::{Claim, Controller, Controllers, Identity, Refusal, aws, azure, google, hetzner, only, openstack, oracle};
use crate::model::{Confidence, Evidence, Finding, Fix, Found, Lease, Node};
use crate::rules::Verdict;
use crate::rules::lb::case::Case;
use crate::rules::lb::error::{Cause, Fault};
use crate::rules::lb::install::{Install, Program};
use crate::rules::lb::node_metadata_missing::{self, Lacks};
use crate::rules::lb::survey::Survey;
use crate::rules::lb::{controller_unhealthy, controller_version_skew, no_controller, no_eligible_nodes};

const CLOUDS: [&Cloud; 6] =
    [&google::CLOUD, &aws::CLOUD, &azure::CLOUD, &oracle::CLOUD, &hetzner::CLOUD, &openstack::CLOUD];

/// Controllers and provider IDs of platforms that initialise nodes and make no load balancers.
const WITHOUT_LOAD_BALANCERS: [&str; 10] =
    ["rke2", "k3s", "kind:", "vsphere", "proxmox", "talos", "nutanix", "metal3", "sidero", "baremetal"];

pub struct Cloud {
    pub name: &'static str,
    /// How its nodes' providerIDs start.
    pub provider_ids: &'static [&'static str],
    /// Parts of its controller's image or `--cloud-provider` flag.
    pub programs: &'static [&'static str],
    /// Words that only its error messages hold, for dumps without nodes.
    pub dialect: &'static [&'static str],
    /// Its managed Kubernetes, with parts of a kubelet version or a node label's key that give it away.
    pub managed: (&'static str, &'static [&'static str]),
    /// The classes that it takes, besides Services without one.
    pub classes: &'static [&'static str],
    /// Whether its controller's version numbers follow Kubernetes.
    pub follows_kubernetes: bool,
    /// The variable that switches off its controller's load balancers when it is `false`.
    pub switch: Option<&'static str>,
    /// Why it leaves a Service without a class to another controller.
    pub declines: fn(&Case) -> Option<Refusal>,
    pub remedies: fn(&Case, &Fault) -> Vec<Fix>,
    /// Its own reasons why an address cannot be reached.
    pub unreachable: fn(&Case, &mut Verdict) -> Option<Finding>,
}

/// Any other cloud, and the defaults for the known ones.
pub const ANY: Cloud = Cloud {
    name: "the cloud",
    provider_ids: &[],
    programs: &[],
    dialect: &[],
    managed: ("", &[]),
    classes: &[],
    follows_kubernetes: false,
    switch: None,
    declines: |_| None,
    remedies: |_, _| Vec::new(),
    unreachable: |_, _| None,
};

#[derive(PartialEq)]
enum Presence {
    /// It is a pod, or the platform is known to run it.
    Sure,
    /// The nodes are a cloud's, and the control plane is out of sight.
    Presumed,
    /// Only a Service that it has marked shows it.
    Unknown,
}

struct Manager<'a> {
    identity: Identity<'a>,
    cloud: &'static Cloud,
    presence: Presence,
    lacks: Lacks<'a>,
    /// A sign that the nodes expect a cloud's controller.
    expected: Option<Evidence>,
    lease: Option<(&'a Found<Lease>, jiff::Timestamp)>,
}

fn is_manager(program: &Program) -> bool {
    let image = program.image();
    let is_one =
        program.is_called("cloud-controller") || image.starts_with("cloud-provider-") || image.ends_with("-ccm");
    let is_other = || ["operator", "kube-vip", "cloud-node", "csi"].iter().any(|word| program.is_called(word));
    is_one
        && !is_other()
        && !WITHOUT_LOAD_BALANCERS.iter().any(|name| image.contains(name) || program.repository.contains("vsphere"))
}

impl Cloud {
    pub fn owns(&self, node: &Node) -> bool {
        self.provider_ids.iter().any(|start| node.spec.provider_id.starts_with(start))
    }

    fn managed_sign(&self, node: &Found<Node>) -> Option<Evidence> {
        self.managed.1.iter().find_map(|sign| {
            let label =
                || Some(format!("metadata.labels.{}", node.labels().iter().find(|(key, _)| key.contains(sign))?.0));
            let version =
                node.status.node_info.kubelet_version.contains(sign).then(|| "status.nodeInfo.kubeletVersion".into());
            version.or_else(label).map(|field| node.cite(field))
        })
    }

    fn recognise(survey: &Survey, install: Option<&Install>) -> &'static Self {
        let by_node =
            |cloud: &&Cloud| survey.nodes().iter().any(|node| cloud.owns(node) || cloud.managed_sign(node).is_some());
        let by_program = |cloud: &&Cloud| {
            let names = install.map(|install| {
                [install.program.repository, install.program.flag("cloud-provider").unwrap_or_default()]
            });
            names.into_iter().flatten().any(|name| cloud.programs.iter().any(|part| name.contains(part)))
        };
        let by_dialect = |cloud: &&Cloud| {
            let mut failures = survey.cluster.events.iter().filter(|event| event.reason.contains("LoadBalancer"));
            failures.any(|event| cloud.dialect.iter().any(|word| event.text().contains(word)))
        };
        let find = |test: &dyn Fn(&&'static Cloud) -> bool| CLOUDS.into_iter().find(test);
        find(&by_program).or_else(|| find(&by_node)).or_else(|| find(&by_dialect)).unwrap_or(&ANY)
    }
}

pub fn detect<'a>(survey: &'a Survey<'a, '_>) -> Controllers<'a> {
    let (cluster, nodes) = (survey.cluster, survey.nodes());
    let core = Install::first(cluster, |program| {
        program.is_called("kube-controller-manager") && !program.is_called("operator")
    });
    let is_in_tree =
        |core: &Install| core.program.flag("cloud-provider").is_some_and(|name| !matches!(name, "" | "external"));
    let install = Install::first(cluster, is_manager).or(core.clone().filter(is_in_tree));
    let cloud = Cloud::recognise(survey, install.as_ref());
    let name = format!("{}'s controller", cloud.name);

    let is_clouds = |node: &&Found<Node>| {
        !node.spec.provider_id.is_empty()
            && !WITHOUT_LOAD_BALANCERS.iter().any(|name| node.spec.provider_id.starts_with(name))
    };
    let in_cloud = nodes.iter().find(is_clouds).map(|node| node.cite("spec.providerID"));
    // Where the control plane is in sight, its cloud controller would be too. OpenShift's flags are in a file.
    let is_self_run = survey.sees_controllers()
        && (core.is_some_and(|core| !core.namespace.starts_with("openshift"))
            || nodes
                .iter()
                .any(|node| ["k3s", "rke2"].iter().any(|name| node.status.node_info.kubelet_version.contains(name))));
    let (identity, presence) = match (install, nodes.iter().find_map(|node| cloud.managed_sign(node))) {
        (Some(install), _) => (Identity::installed(&name, install), Presence::Sure),
        (None, Some(proof)) => (
            Identity::inferred(
                name,
                format!("the nodes are {}'s, which runs it out of sight", cloud.managed.0),
                Some(proof),
            ),
            Presence::Sure,
        ),
        (None, None) if in_cloud.is_some() && !is_self_run => (
            Identity::inferred(name, "the nodes have its providerID, and it may run out of sight", in_cloud.clone()),
            Presence::Presumed,
        ),
        (None, None) => {
            (Identity::inferred(name, "it cannot be seen, but has marked the Service", None), Presence::Unknown)
        }
    };
    let leases = &cluster.snapshot.leases;
    let lease = leases.iter().find(|lease| lease.name() == "cloud-controller-manager");
    let lease = lease.zip(leases.iter().filter_map(|lease| lease.spec.renew_time).max());
    let expected =
        nodes.iter().find_map(node_metadata_missing::taint).or(in_cloud.filter(|_| !cloud.provider_ids.is_empty()));
    only(Some(Manager { identity, cloud, presence, lacks: Lacks::new(nodes), expected, lease }))
}

impl Manager<'_> {
    fn switched_off(&self) -> Option<String> {
        let program = self.identity.install.as_ref()?.program;
        let by_flag = program
            .flag("controllers")
            .filter(|list| list.split(',').any(|name| matches!(name, "-service" | "-service-lb-controller")));
        let by_variable = self.cloud.switch.filter(|name| program.env(name) == Some("false"));
        by_flag.map(|list| format!("--controllers={list}")).or(by_variable.map(|name| format!("{name}=false")))
    }

    fn absent(&self, case: &Case) -> Option<Finding> {
        let proof = self.expected.clone()?;
        let sign = match proof.field.contains("taints") {
            true => "keep the uninitialized taint, which such a controller removes",
            false => "are a cloud's machines, and the control plane is your own",
        };
        let fix = Fix::advice(format!(
            "Install the cloud-controller-manager for {}, with credentials that may manage load balancers",
            self.cloud.name
        ));
        let finding =
            case.finding(&no_controller::CODE, "no cloud-controller-manager runs").confidence(Confidence::Likely);
        Some(finding.detail("nodes", sign).cite(proof).fix(fix))
    }

    fn explain(&self, case: &Case, fault: &Fault) -> Finding {
        fault.finding(case, (self.cloud.remedies)(case, fault))
    }
}

impl Controller for Manager<'_> {
    fn identity(&self) -> &Identity<'_> {
        &self.identity
    }

    fn claim(&self, case: &Case) -> Claim {
        if let Some(setting) = self.switched_off() {
            let fix = Fix::advice(format!("Remove {setting} from the cloud's controller"));
            return Claim::Off(self.identity.refusal(&format!("runs with {setting}"), Some(fix)));
        }
        if case.class().is_some_and(|class| self.cloud.classes.contains(&class)) {
            return Claim::Takes;
        }
        if let Some(refusal) = (self.cloud.declines)(case).filter(|_| case.class().is_none()) {
            return Claim::OtherClass(refusal);
        }
        let has_spoken = || case.last_event(|event| event.reason.contains("LoadBalancer")).is_some();
        match self.presence {
            Presence::Sure | Presence::Presumed => self.identity.claim_for_class(case, None),
            Presence::Unknown if case.class().is_some() => Claim::Unrelated,
            Presence::Unknown if self.trace(case).is_some() || has_spoken() => Claim::Takes,
            Presence::Unknown if self.expected.is_some() && case.survey.sees_controllers() => Claim::Missing,
            Presence::Unknown => Claim::Unrelated,
        }
    }

    fn trace(&self, case: &Case) -> Option<Evidence> {
        case.seen_by_service_controller().or_else(|| case.finalizer("gke.networking.io/"))
    }

    fn why_pending(&self, case: &Case, _: &mut Verdict) -> Option<Finding> {
        if matches!(self.claim(case), Claim::Missing) {
            return self.absent(case);
        }
        let install = self.identity.install.as_ref();
        let fault = Fault::current(case, install);
        if let Some(fault) = fault.as_ref().filter(|fault| fault.cause != Cause::Other) {
            return Some(self.explain(case, fault));
        }
        let error = fault.as_ref().map(|fault| fault.report.text.as_str());
        let expects_metadata = self.presence != Presence::Unknown || self.expected.is_some();
        let versioned = install.filter(|_| self.cloud.follows_kubernetes && !case.is_young());
        self.lease
            .and_then(|(lease, newest)| controller_unhealthy::lease_expired(case, &self.identity.name, lease, newest))
            .or_else(|| no_eligible_nodes::check(case))
            .or_else(|| expects_metadata.then(|| node_metadata_missing::check(case, &self.lacks, error)).flatten())
            .or_else(|| Some(self.explain(case, fault.as_ref()?)))
            .or_else(|| controller_version_skew::check(case, versioned?))
    }

    fn why_unreachable(&self, case: &Case, verdict: &mut Verdict) -> Option<Finding> {
        (self.cloud.unreachable)(case, verdict)
            .or_else(|| (self.presence != Presence::Unknown).then(|| no_eligible_nodes::check(case)).flatten())
            .or_else(|| Some(self.explain(case, &Fault::current(case, None)?)))
    }

    fn step_aside(&self, _: &Case) -> Option<Fix> {
        let setting = self.cloud.switch.map_or("--controllers=*,-service".into(), |name| format!("{name}=false"));
        self.identity
            .install
            .as_ref()
            .map(|install| Fix::advice(format!("To keep the other one, run {} with {setting}", install.owner)))
    }

    fn is_guess(&self) -> bool {
        self.presence == Presence::Unknown
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn a_providers_machines_are_not_its_controller() {
        let dump = cloud("aws:///r1-a/i-0a", "v1.34.1").pending("");
        dump.assert_lb("pending-unexplained", &["may run out of sight"]);
        let core =
            |args| dump.clone().running("kube-system/kcm", "registry.k8s.io/kube-controller-manager:v1.34.1", args);
        core("").assert_lb("no-controller", &["cloud-controller-manager for AWS"]);
        core("args: [--cloud-provider=aws]").assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn the_uninitialized_taint_shows_an_absent_controller() {
        let dump = bare_metal().node("spec: {taints: [{key: node.cloudprovider.kubernetes.io/uninitialized}]}");
        dump.pending("").assert_lb("no-controller", &["uninitialized taint"]);
    }

    #[test]
    fn an_unknown_cloud_is_presumed_to_have_one() {
        let dump = cloud("digitalocean://1", "v1.34.1");
        dump.clone().pending("").failing("422 region is unavailable").assert_lb("provider-error", &["422"]);
        dump.served("site", "203.0.113.9").assert_quiet();
    }

    #[test]
    fn a_manager_without_load_balancers_does_not_count() {
        let dump = cloud("vsphere://1", "v1.34.1").running(
            "kube-system/cpi",
            "registry.k8s.io/cloud-pv-vsphere/cloud-provider-vsphere:v1.34.0",
            "",
        );
        dump.pending("").assert_lb("no-controller", &["MetalLB"]);
    }
}
