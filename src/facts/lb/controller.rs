//! Lists the load-balancer controllers in a cluster, and finds those that take a Service.

use std::ops::Deref;

use super::aws::{AutoMode, AwsController};
use super::cilium::Cilium;
use super::cloud::CloudManager;
use super::context::LbContext;
use super::decision::{Decision, LbController};
use super::kube_vip::KubeVip;
use super::local::Local;
use super::metallb::MetalLb;
use super::others::Unmodelled;
use super::service::LbService;
use super::service_lb::ServiceLb;
use crate::model::{Cluster, Found, Service};

#[expect(clippy::large_enum_variant, reason = "a cluster has a handful")]
pub enum Controller<'a> {
    MetalLb(MetalLb<'a>),
    Cilium(Cilium<'a>),
    KubeVip(KubeVip<'a>),
    Aws(AwsController<'a>),
    AutoMode(AutoMode<'a>),
    ServiceLb(ServiceLb<'a>),
    Local(Local<'a>),
    Cloud(CloudManager<'a>),
    Unmodelled(Unmodelled<'a>),
}

impl<'a> Deref for Controller<'a> {
    type Target = dyn LbController + 'a;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::MetalLb(controller) => controller,
            Self::Cilium(controller) => controller,
            Self::KubeVip(controller) => controller,
            Self::Aws(controller) => controller,
            Self::AutoMode(controller) => controller,
            Self::ServiceLb(controller) => controller,
            Self::Local(controller) => controller,
            Self::Cloud(controller) => controller,
            Self::Unmodelled(controller) => controller,
        }
    }
}

/// Controllers that were installed on purpose come before those that came with the platform.
pub fn detect<'a>(context: &'a LbContext<'a, '_>) -> Vec<Controller<'a>> {
    (MetalLb::detect(context).into_iter().map(Controller::MetalLb))
        .chain(Cilium::detect(context).map(Controller::Cilium))
        .chain(KubeVip::detect(context).map(Controller::KubeVip))
        .chain([Controller::Aws(AwsController::detect(context)), Controller::AutoMode(AutoMode::detect(context))])
        .chain(ServiceLb::detect(context).map(Controller::ServiceLb))
        .chain(Local::detect(context).map(Controller::Local))
        .chain([Controller::Cloud(CloudManager::detect(context))])
        .chain(Unmodelled::detect(context).into_iter().map(Controller::Unmodelled))
        .collect()
}

/// The indexes of the controllers that take a Service. Once it has an address, those with no part in it are left out.
pub fn takers(lb: &LbService, controllers: &[Controller]) -> Vec<usize> {
    let mut takers: Vec<_> =
        (0..controllers.len()).filter(|&index| matches!(controllers[index].decide(lb), Decision::Takes)).collect();
    let has_acted = |index: &usize| controllers[*index].mark(lb).is_some();
    takers.sort_by_key(|index| !has_acted(index));
    if !lb.is_pending() && takers.first().is_some_and(has_acted) {
        takers.retain(has_acted);
    }
    if takers.iter().any(|&index| !controllers[index].is_guess()) {
        takers.retain(|&index| !controllers[index].is_guess());
    }
    takers
}

/// Who is supposed to serve one Service.
pub struct Serving {
    /// Each controller's name, and how we know that it is there.
    pub controllers: Vec<String>,
    /// Whether a controller that runs in the cluster would be in the snapshot.
    pub sees_controllers: bool,
    /// Seconds that it has waited for an address.
    pub pending_for: Option<i64>,
}

pub fn serving(cluster: &Cluster, service: &Found<Service>) -> Serving {
    let context = LbContext::new(cluster);
    let (lb, all) = (LbService::new(&context, service), detect(&context));
    Serving {
        controllers: takers(&lb, &all).into_iter().map(|index| all[index].info().to_string()).collect(),
        sees_controllers: context.sees_controllers,
        pending_for: lb.waited().filter(|_| lb.is_pending()),
    }
}
