//! Detects kube-vip, and decides which Services it takes. Its cloud provider picks an address, and its agents announce
//! it and write the status.

use super::context::LbContext;
use super::decision::{ControllerInfo, Decision, Decline, LbController};
use super::install::{Install, Program};
use super::service::LbService;
use crate::model::{Evidence, Subject};

const CLASS: &str = "kube-vip.io/kube-vip-class";
pub const ADDRESSES: &str = "kube-vip.io/loadbalancerIPs";
/// Its provider serves a class only with this (kube-vip/kube-vip-cloud-provider `pkg/provider/provider.go`).
pub const CLASS_SWITCH: &str = "KUBEVIP_ENABLE_LOADBALANCERCLASS";

pub struct KubeVip<'a> {
    pub info: ControllerInfo<'a>,
    pub provider: Option<Install<'a>>,
    /// The agents that serve Services, as against the API server's address only.
    pub agent: Option<Install<'a>>,
    /// The ConfigMap that holds its pools.
    pub map_name: Subject,
}

fn is_provider(program: &Program) -> bool {
    program.is_called("kube-vip-cloud-provider")
}

fn is_agent(program: &Program) -> bool {
    program.is_called("kube-vip") && !is_provider(program)
}

/// Whether the Service has been given an address to announce.
pub fn is_chosen(lb: &LbService) -> bool {
    lb.annotation(ADDRESSES).is_some() || !lb.service.spec.load_balancer_ip.is_empty()
}

impl<'a> KubeVip<'a> {
    pub fn detect(context: &'a LbContext<'a, '_>) -> Option<Self> {
        let provider = Install::first(context.cluster, is_provider);
        let serves = |program: &Program| {
            program.env("svc_enable").or(program.flag("services")).is_some_and(|value| value != "false")
        };
        let agent = Install::first(context.cluster, |program| is_agent(program) && serves(program));
        let main = provider.clone().or(agent.clone()).or_else(|| Install::first(context.cluster, is_agent))?;
        let setting =
            |name| provider.as_ref()?.program.env(name).filter(|value| !value.is_empty() && !value.starts_with('<'));
        let namespace = setting("KUBEVIP_NAMESPACE").unwrap_or("kube-system");
        let map_name = Subject::new("ConfigMap", namespace, setting("KUBEVIP_CONFIG_MAP").unwrap_or("kubevip"));
        Some(Self { info: ControllerInfo::installed("kube-vip", main), provider, agent, map_name })
    }
}

impl LbController for KubeVip<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        if self.provider.is_none() && self.agent.is_none() {
            return Decision::Off(Decline::KubeVipApiOnly);
        }
        let setting = |name| self.provider.iter().chain(&self.agent).find_map(|install| install.program.env(name));
        let is_on =
            |name| setting(name).is_some_and(|value| matches!(value, "1" | "t" | "T" | "true" | "True" | "TRUE"));
        let class = setting("KUBEVIP_CUSTOM_LOADBALANCERCLASS_NAME").or(setting("lb_class_name"));
        let class = class.filter(|class| !class.is_empty()).unwrap_or(CLASS);
        let has_class = lb.class() == Some(class);
        // A value that is masked, or comes from elsewhere, may be true.
        let may_be_on = setting(CLASS_SWITCH).is_some_and(|value| value.is_empty() || value.starts_with('<'));
        if has_class && self.provider.is_some() && !is_on(CLASS_SWITCH) && !may_be_on && !is_chosen(lb) {
            return Decision::PassesOver(Decline::KubeVipClassOff);
        }
        Decision::for_class(lb, (has_class || is_on(CLASS_SWITCH) || is_on("lb_class_only")).then_some(class))
    }

    fn mark(&self, lb: &LbService) -> Option<Evidence> {
        let label = (lb.service.labels().get("implementation") == Some("kube-vip"))
            .then(|| lb.service.cite("metadata.labels.implementation"));
        label.or_else(|| lb.annotation("kube-vip.io/vipHost").map(|_| lb.cite_annotation("kube-vip.io/vipHost")))
    }
}
