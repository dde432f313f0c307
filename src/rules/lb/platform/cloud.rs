//! Works out why a cloud-controller-manager does not serve a Service. Each cloud's file has its remedies.

use super::diagnose::Diagnose;
use super::{aws, aws_network, azure, google, hetzner, openstack, oracle};
use crate::facts::lb::LbService;
use crate::facts::lb::aws::setting;
use crate::facts::lb::cloud::{CloudManager, Presence};
use crate::facts::lb::providers::Vendor;
use crate::model::{Confidence, Finding, Fix, Reason};
use crate::rules::Verdict;
use crate::rules::lb::error::{ErrorKind, ProviderError};
use crate::rules::lb::{
    controller_unhealthy, controller_version_skew, no_controller, no_eligible_nodes, node_metadata_missing,
};

fn explain(cloud: Vendor, lb: &LbService, error: &ProviderError) -> Finding {
    let remedies = match cloud {
        Vendor::Google => google::remedies(lb, error),
        Vendor::Aws => aws::remedies(lb, error, setting(lb, "internal").is_some_and(|value| value != "false")),
        Vendor::Azure => azure::remedies(lb, error),
        Vendor::Oracle => oracle::remedies(lb, error),
        Vendor::Hetzner => hetzner::remedies(lb, error),
        Vendor::OpenStack => openstack::remedies(lb, error),
        Vendor::Other => Vec::new(),
    };
    error.finding(lb, remedies)
}

impl Diagnose for &CloudManager<'_> {
    fn why_pending(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        if let Some(finding) = google::lacks_forwarding_rule(lb) {
            return Some(finding);
        }
        let (install, cloud) = (self.info.install.as_ref(), self.provider.cloud);
        let error = ProviderError::current(lb, install);
        if let Some(error) = error.as_ref().filter(|error| error.kind != ErrorKind::Other) {
            return Some(explain(cloud, lb, error));
        }
        let text = error.as_ref().map(|error| error.message.text.as_str());
        let expects_metadata = self.presence != Presence::Unknown || self.expected.is_some();
        let versioned = install.filter(|_| lb.is_overdue());
        self.lease
            .and_then(|(lease, newest)| controller_unhealthy::lease_expired(lb, &self.info.name, lease, newest))
            .or_else(|| no_eligible_nodes::check(lb, self.excludes_all))
            .or_else(|| {
                expects_metadata.then(|| node_metadata_missing::check(lb, &self.missing_metadata, text)).flatten()
            })
            .or_else(|| Some(explain(cloud, lb, error.as_ref()?)))
            .or_else(|| controller_version_skew::check(lb, versioned?, self.minor?))
    }

    fn why_unreachable(&self, lb: &LbService, verdict: &mut Verdict) -> Option<Finding> {
        let blocked = match self.provider.cloud {
            Vendor::Google => google::unreachable(lb, verdict),
            Vendor::Aws => aws_network::blocked(lb, false),
            _ => None,
        };
        blocked
            .or_else(|| {
                (self.presence != Presence::Unknown).then(|| no_eligible_nodes::check(lb, self.excludes_all)).flatten()
            })
            .or_else(|| Some(explain(self.provider.cloud, lb, &ProviderError::current(lb, None)?)))
    }

    fn why_missing(&self, lb: &LbService) -> Option<Finding> {
        let (proof, tainted) = (self.expected.clone()?, &self.missing_metadata.tainted);
        let sign = match tainted.is_empty() {
            false => "keep the uninitialized taint, which such a controller removes",
            true => "are a cloud's machines, and the control plane is your own",
        };
        let fix = Fix::advice(format!(
            "Install the cloud-controller-manager for {}, with credentials that may manage load balancers",
            self.provider.name
        ));
        let finding =
            lb.sharing(&no_controller::CODE, lb.cluster.subject(), "no cloud-controller-manager runs", |root| {
                root.reason(Reason::ControllerMissing)
                    .confidence(Confidence::Likely)
                    .detail("nodes", sign)
                    .cite(proof)
                    .fix(fix)
            });
        Some(node_metadata_missing::under_uninitialized(lb, tainted, finding))
    }

    fn step_aside(&self) -> Option<Fix> {
        let setting = self.provider.switch.map_or("--controllers=*,-service".into(), |name| format!("{name}=false"));
        let owner = &self.info.install.as_ref()?.owner;
        Some(Fix::advice(format!("To keep the other one, run {owner} with {setting}")))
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
