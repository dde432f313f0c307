//! Explains the failures of the AWS Load Balancer Controller and of EKS Auto Mode.

use super::aws;
use super::aws_network::{self, Network};
use super::diagnose::Diagnose;
use crate::facts::lb::aws::{AutoMode, AwsController, NAME, TARGET_TYPE, TYPE, lacks_target_type, setting};
use crate::facts::lb::{ControllerInfo, LbService};
use crate::model::{Finding, Fix, Reason};
use crate::rules::Verdict;
use crate::rules::lb::error::ProviderError;
use crate::rules::lb::findings::root;
use crate::rules::lb::{no_controller, passed_over};
use crate::wording::shell::sh;

/// As `buildLoadBalancerScheme` in the controller's `pkg/service/model_build_load_balancer.go`.
fn is_internal(lb: &LbService, controller: &ControllerInfo) -> bool {
    let by_scheme = setting(lb, "scheme").map(|scheme| scheme == "internal");
    let stated = by_scheme.or(setting(lb, "internal").map(|internal| internal != "false"));
    stated.unwrap_or_else(|| controller.flag("default-load-balancer-scheme") != Some("internet-facing"))
}

fn reported(lb: &LbService, controller: &ControllerInfo) -> Option<Finding> {
    let error = ProviderError::current(lb, controller.install.as_ref())?;
    Some(error.finding(lb, aws::remedies(lb, &error, is_internal(lb, controller))))
}

fn pending(lb: &LbService, controller: &ControllerInfo, needs_tags: bool) -> Option<Finding> {
    reported(lb, controller).or_else(|| Network::of(lb).lacks_subnets(lb, is_internal(lb, controller), needs_tags))
}

fn unreachable(lb: &LbService, controller: &ControllerInfo, targets_pods_by_default: bool) -> Option<Finding> {
    let targets_pods = lb
        .annotation(TARGET_TYPE)
        .map_or(targets_pods_by_default || lb.annotation(TYPE) == Some("nlb-ip"), |kind| kind == "ip");
    aws_network::blocked(lb, targets_pods).or_else(|| reported(lb, controller))
}

impl Diagnose for &AwsController<'_> {
    fn why_pending(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        // From 2.12.1 it goes by route tables when no subnet has the tag (its `docs/deploy/subnet_discovery.md`).
        let gates = self.info.flag("feature-gates").unwrap_or_default();
        let needs_tags = self.info.version().is_some_and(|version| version < (2, 12, 1))
            || gates.contains("SubnetDiscoveryByReachability=false");
        pending(lb, &self.info, needs_tags)
    }

    fn why_unreachable(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        unreachable(lb, &self.info, self.info.flag("default-target-type") == Some("ip"))
    }

    fn why_missing(&self, lb: &LbService) -> Option<Finding> {
        let install = sh!(
            "helm upgrade --install aws-load-balancer-controller aws-load-balancer-controller --repo https://aws.github.io/eks-charts -n kube-system --set {} --set {}",
            format!("clusterName={}", Network::of(lb).cluster_name(lb).unwrap_or("FILL_IN_CLUSTER_NAME")),
            r"serviceAccount.annotations.eks\.amazonaws\.com/role-arn=FILL_IN_ROLE_ARN",
        );
        let (proof, instead) = match lb.class() {
            Some(_) => (lb.service.cite("spec.loadBalancerClass"), lb.reclass(None, "AWS's cloud provider")),
            None => {
                let text = "Or let AWS's cloud provider make the NLB, which needs no add-on and targets the nodes";
                (lb.cite_annotation(TYPE), Fix::run(text, lb.annotate(&[(TYPE, "nlb")])))
            }
        };
        let root = root(&no_controller::CODE, lb.cluster.subject(), format!("The {NAME} is not installed"))
            .keyed("aws")
            .reason(Reason::ControllerMissing)
            .cite(proof)
            .fix(Fix::run("Install it, with an IAM role that has the policy published with its release", install));
        let finding =
            lb.stopped_by(&no_controller::CODE, root, format!("it is left to the {NAME}, which is not installed"));
        Some(finding.fixes(lacks_target_type(lb).then(|| passed_over::aws_target_type(lb))).fix(instead))
    }
}

impl Diagnose for &AutoMode<'_> {
    fn why_pending(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        pending(lb, &self.info, true)
    }

    fn why_unreachable(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        unreachable(lb, &self.info, true)
    }
}

#[cfg(test)]
mod tests {
    use super::{TARGET_TYPE, TYPE};
    use crate::rules::lb::fixtures::*;

    fn installed() -> Dump {
        eks().running("kube-system/lbc", "public.ecr.aws/eks/aws-load-balancer-controller:v2.9.0", "")
    }

    #[test]
    fn the_helm_command_has_the_clusters_name() {
        let dump = eks().node("metadata: {labels: {alpha.eksctl.io/cluster-name: prod-eu}}");
        dump.pending("spec: {loadBalancerClass: service.k8s.aws/nlb}")
            .assert_lb("no-controller", &["clusterName=prod-eu"]);
        eks()
            .pending(SEEN)
            .annotated("site", &format!("{TYPE}: nlb-ip"))
            .assert_lb("no-controller", &["FILL_IN_CLUSTER_NAME"]);
    }

    #[test]
    fn external_without_a_target_type_is_nobodys() {
        let dump = installed().pending(SEEN).annotated("site", &format!("{TYPE}: external"));
        dump.assert_lb("class-unclaimed", &["nlb-target-type=instance"]);
        dump.annotated("site", &format!("{TARGET_TYPE}: ip")).assert_lb("pending-unexplained", &["v2.9.0"]);
    }

    #[test]
    fn its_log_is_read_when_events_are_gone() {
        let line = r#"{"level":"error","msg":"Reconciler error","controller":"service","namespace":"web","name":"site","error":"unable to resolve at least one subnet"}"#;
        let dump = installed()
            .file("logs/kube-system/lbc/main.log", line)
            .pending("spec: {loadBalancerClass: service.k8s.aws/nlb}");
        dump.assert_lb("subnet", &["kubernetes.io/role/internal-elb"]);
        dump.served("site", "203.0.113.9").assert_quiet();
    }

    #[test]
    fn the_subnet_tag_follows_the_default_scheme_and_the_error() {
        let failing = |dump: Dump, message| {
            dump.pending("spec: {loadBalancerClass: service.k8s.aws/nlb}").warning(
                "Service",
                "web/site",
                "FailedBuildModel",
                message,
            )
        };
        let args = "args: [--default-load-balancer-scheme=internet-facing]";
        let public = eks().running("kube-system/lbc", "eks/aws-load-balancer-controller:v2.11.0", args);
        failing(public, "unable to resolve at least one subnet").assert_lb("subnet", &["Key=kubernetes.io/role/elb"]);
        failing(installed(), "unable to resolve at least one subnet (0 match VPC and tags: [kubernetes.io/role/elb])")
            .assert_lb("subnet", &["Key=kubernetes.io/role/elb"]);
    }

    #[test]
    fn auto_mode_needs_no_pod() {
        let classed = "spec: {loadBalancerClass: eks.amazonaws.com/nlb}";
        let auto = eks().node("metadata: {labels: {eks.amazonaws.com/compute-type: auto}}").pending(classed);
        auto.assert_lb("pending-unexplained", &["Auto Mode"]);
        auto.served("site", "203.0.113.9").assert_quiet();
        eks().pending(classed).assert_lb("class-unclaimed", &["seems to be off"]);
    }
}
