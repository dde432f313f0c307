//! Works out what each controller would do with a Service that it takes, and gives each cloud's remedies.

mod aws;
mod aws_controller;
mod aws_network;
mod azure;
mod cilium;
mod cloud;
mod diagnose;
mod google;
mod google_firewall;
mod hetzner;
mod kube_vip;
mod local;
mod metallb;
mod metallb_config;
mod metallb_speakers;
mod openstack;
mod oracle;
mod others;
mod service_lb;

use crate::facts::lb::{Controller, LbContext};
pub use diagnose::Diagnose;

pub fn rules_of<'a>(context: &'a LbContext<'a, '_>, controller: &'a Controller) -> Box<dyn Diagnose + 'a> {
    match controller {
        Controller::MetalLb(controller) => Box::new(metallb::MetalLbRules::new(context, controller)),
        Controller::Cilium(controller) => Box::new(cilium::CiliumRules::new(context, controller)),
        Controller::KubeVip(controller) => Box::new(controller),
        Controller::Aws(controller) => Box::new(controller),
        Controller::AutoMode(controller) => Box::new(controller),
        Controller::ServiceLb(controller) => Box::new(controller),
        Controller::Local(controller) => Box::new(controller),
        Controller::Cloud(controller) => Box::new(controller),
        Controller::Unmodelled(controller) => Box::new(controller),
    }
}
