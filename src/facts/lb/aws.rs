//! Detects the AWS Load Balancer Controller and EKS Auto Mode, and decides which Services they take. Auto Mode runs a
//! similar controller out of sight.

use super::context::LbContext;
use super::decision::{ControllerInfo, Decision, Decline, LbController};
use super::install::Install;
use super::service::LbService;
use crate::model::Evidence;

pub const NAME: &str = "AWS Load Balancer Controller";
pub const TYPE: &str = "service.beta.kubernetes.io/aws-load-balancer-type";
pub const TARGET_TYPE: &str = "service.beta.kubernetes.io/aws-load-balancer-nlb-target-type";
const CLASS: &str = "service.k8s.aws/nlb";
const AUTO_CLASS: &str = "eks.amazonaws.com/nlb";

/// The value of `service.beta.kubernetes.io/aws-load-balancer-NAME`.
pub fn setting<'a>(lb: &LbService<'a, '_>, name: &str) -> Option<&'a str> {
    lb.annotation(&format!("service.beta.kubernetes.io/aws-load-balancer-{name}"))
}

/// The type annotation, if it hands the Service from AWS's cloud provider to the add-on.
pub fn add_on_type<'a>(lb: &LbService<'a, '_>) -> Option<&'a str> {
    lb.annotation(TYPE).filter(|value| lb.class().is_none() && matches!(*value, "external" | "nlb-ip"))
}

pub fn lacks_target_type(lb: &LbService) -> bool {
    add_on_type(lb) == Some("external") && !matches!(lb.annotation(TARGET_TYPE), Some("ip" | "instance"))
}

pub struct AwsController<'a> {
    pub info: ControllerInfo<'a>,
    is_on_aws: bool,
}

impl<'a> AwsController<'a> {
    pub fn detect(context: &'a LbContext<'a, '_>) -> Self {
        let install = Install::first(context.cluster, |program| {
            program.is_called("aws-load-balancer-controller") || program.is_called("aws-alb-ingress-controller")
        });
        let info = install.map_or_else(
            || ControllerInfo::inferred(NAME, "the Service is meant for it", None),
            |install| ControllerInfo::installed(NAME, install),
        );
        Self { info, is_on_aws: context.nodes().iter().any(|node| node.spec.provider_id.starts_with("aws://")) }
    }
}

impl LbController for AwsController<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        let class = self.info.flag("load-balancer-class").unwrap_or(CLASS);
        // Its webhook gives the class to plain Services, and `describe` does not show that.
        let has_hidden_class = !lb.knows_class() && self.mark(lb).is_some();
        let is_addressed = lb.class() == Some(class) || add_on_type(lb).is_some() || has_hidden_class;
        let lacks_target = lacks_target_type(lb) && !has_hidden_class;
        match self.info.install {
            Some(_) if lacks_target => Decision::PassesOver(Decline::AwsNoTargetType),
            Some(_) if is_addressed => Decision::Takes,
            Some(_) => Decision::for_class(lb, Some(class)),
            None if !is_addressed => Decision::Unrelated,
            None if lb.context.sees_controllers && self.is_on_aws => Decision::Missing,
            None if lb.context.sees_controllers || lacks_target => Decision::Unrelated,
            None if self.is_on_aws || !lb.context.knows_providers => Decision::Takes,
            None => Decision::Unrelated,
        }
    }

    fn mark(&self, lb: &LbService) -> Option<Evidence> {
        let event = || lb.last_event(|event| matches!(&*event.reason, "FailedBuildModel" | "FailedDeployModel"));
        lb.finalizer("service.k8s.aws/resources").or_else(|| Some(event().filter(|_| !lb.knows_class())?.cite_text()))
    }

    fn is_guess(&self) -> bool {
        self.info.install.is_none()
    }
}

pub struct AutoMode<'a> {
    pub info: ControllerInfo<'a>,
    /// Its nodes exist, or there are none yet, which is how an Auto Mode cluster starts.
    may_be_on: bool,
}

impl<'a> AutoMode<'a> {
    pub fn detect(context: &LbContext) -> Self {
        const LABEL: &str = "eks.amazonaws.com/compute-type";
        let node = context.nodes().iter().find(|node| node.labels().get(LABEL) == Some("auto"));
        let proof = node.map(|node| node.cite(format!("metadata.labels.{LABEL}")));
        Self {
            info: ControllerInfo::inferred(
                "EKS Auto Mode",
                "the Service has its class, and it runs out of sight",
                proof,
            ),
            may_be_on: node.is_some() || context.nodes().iter().all(|node| !node.knows("metadata.labels")),
        }
    }
}

impl LbController for AutoMode<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        let is_on = self.may_be_on || self.mark(lb).is_some() || !lb.events.is_empty() || !lb.is_pending();
        match lb.class() {
            Some(AUTO_CLASS) if is_on => Decision::Takes,
            Some(AUTO_CLASS) => Decision::PassesOver(Decline::AutoModeOff),
            Some(CLASS) if self.info.proof.is_some() => Decision::for_class(lb, Some(AUTO_CLASS)),
            _ => Decision::Unrelated,
        }
    }

    fn mark(&self, lb: &LbService) -> Option<Evidence> {
        lb.finalizer("service.eks.amazonaws.com/")
    }
}
