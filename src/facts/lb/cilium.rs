//! Detects Cilium's LB-IPAM and Node IPAM, which run in its operator, and decides which Services they take. As a
//! network plugin alone, Cilium serves no Service.

use super::context::LbContext;
use super::decision::{ControllerInfo, Decision, Decline, LbController};
use super::install::Install;
use super::service::LbService;
use crate::model::{Condition, Evidence, Service};

pub const POOL: &str = "CiliumLoadBalancerIPPool";
pub const L2_POLICY: &str = "CiliumL2AnnouncementPolicy";
pub const BGP_KINDS: [&str; 2] = ["CiliumBGPPeeringPolicy", "CiliumBGPAdvertisement"];
const NODE_CLASS: &str = "io.cilium/node";

/// Each class, with the setting and the Helm value without which it is not served
/// (cilium/cilium `operator/pkg/lbipam/cell.go`).
const CLASSES: [(&str, &str, &str); 2] = [
    ("io.cilium/l2-announcer", "enable-l2-announcements", "l2announcements.enabled"),
    ("io.cilium/bgp-control-plane", "enable-bgp-control-plane", "bgpControlPlane.enabled"),
];

pub struct Cilium<'a> {
    pub info: ControllerInfo<'a>,
    /// The data of `cilium-config`, if it was collected.
    settings: Option<&'a serde_json::Value>,
    has_pools: bool,
    /// It is set up to announce addresses, and is known to have no pool or some.
    is_announcing: bool,
}

/// The newest of LB-IPAM's conditions: an old one can stay beside it.
pub fn condition(service: &Service) -> Option<(usize, &Condition)> {
    let is_ours = |name: &str| name.contains("cilium") && name.to_lowercase().contains("satisfied");
    let ours = service.status.conditions.iter().enumerate().filter(|(_, condition)| is_ours(&condition.r#type));
    ours.max_by_key(|(_, condition)| condition.last_transition_time)
}

pub fn annotation<'s>(service: &'s Service, name: &str) -> Option<(&'s str, &'s str)> {
    let is_named =
        |key: &str| key.strip_prefix("lbipam.cilium.io/").or(key.strip_prefix("io.cilium/lb-ipam-")) == Some(name);
    service.metadata.annotations.iter().find(|(key, _)| is_named(key))
}

impl<'a> Cilium<'a> {
    pub fn detect(context: &'a LbContext<'a, '_>) -> Option<Self> {
        let install = Install::first(context.cluster, |program| {
            program.repository.contains("cilium/operator") || program.is_called("cilium-operator")
        });
        let unseen = || {
            let mut services = context.services.iter().filter(|_| !context.sees_controllers);
            let proof = services
                .find_map(|service| Some(service.cite(format!("status.conditions[{}].type", condition(service)?.0))))?;
            Some(ControllerInfo::inferred("Cilium", "it writes conditions", Some(proof)))
        };
        let info = install.map(|install| ControllerInfo::installed("Cilium", install)).or_else(unseen)?;
        let config = context.objects("ConfigMap").find(|map| map.name() == "cilium-config");
        let settings = config.map(|map| &map.body["data"]).filter(|data| data.is_object());
        let exists = |kind| context.objects(kind).next().is_some();
        let has_announcements = BGP_KINDS.into_iter().chain([L2_POLICY]).any(exists)
            || settings.is_some_and(|settings| settings["enable-l2-announcements"] == "true");
        let is_announcing = has_announcements && context.knows_all(POOL, "");
        Some(Self { info, settings, has_pools: exists(POOL), is_announcing })
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings?[key].as_str()
    }

    /// Whether a switch that is off by default is known to be off.
    pub fn is_off(&self, key: &str) -> bool {
        self.settings.is_some() && self.setting(key).is_none_or(|value| value == "false")
    }

    /// Whether the Service gets the nodes' addresses, and none from a pool.
    pub fn uses_nodes(&self, lb: &LbService) -> bool {
        lb.class().map_or(self.setting("default-lb-service-ipam") == Some("nodeipam"), |class| class == NODE_CLASS)
    }

    fn served_class(&self) -> Option<&'static str> {
        CLASSES.iter().find(|(_, setting, _)| !self.is_off(setting)).map(|(class, ..)| *class)
    }
}

impl LbController for Cilium<'_> {
    fn info(&self) -> &ControllerInfo<'_> {
        &self.info
    }

    fn decide(&self, lb: &LbService) -> Decision {
        let own = CLASSES.iter().find(|(class, ..)| lb.class() == Some(class));
        let ipam_off = Decline::CiliumFeatureOff { feature: "LB-IPAM", value: "enableLBIPAM" };
        let is_ipam_off = self.setting("enable-lb-ipam") == Some("false");
        let leaves_classless = self.setting("default-lb-service-ipam") == Some("none");
        match (lb.class(), own) {
            _ if self.uses_nodes(lb) && self.is_off("enable-node-ipam") => {
                Decision::PassesOver(Decline::CiliumFeatureOff { feature: "Node IPAM", value: "nodeIPAM.enabled" })
            }
            _ if self.uses_nodes(lb) => Decision::Takes,
            (None, _) if is_ipam_off => Decision::Off(ipam_off),
            (_, Some(_)) if is_ipam_off => Decision::PassesOver(ipam_off),
            _ if is_ipam_off => Decision::Unrelated,
            (_, Some(&(_, setting, value))) if self.is_off(setting) => {
                Decision::PassesOver(Decline::CiliumClassOff { value, served: self.served_class() })
            }
            _ if own.is_some() || condition(lb.service).is_some() => Decision::Takes,
            _ if self.has_pools && leaves_classless => {
                Decision::PassesOver(Decline::CiliumNeedsClass(self.served_class()))
            }
            (Some(_), _) if self.has_pools => Decision::for_class(lb, None),
            (Some(_), _) => Decision::Unrelated,
            _ if self.has_pools || self.is_announcing || annotation(lb.service, "ips").is_some() => Decision::Takes,
            _ => Decision::Off(Decline::CiliumNoPool),
        }
    }

    fn mark(&self, lb: &LbService) -> Option<Evidence> {
        condition(lb.service).map(|(index, _)| lb.service.cite(format!("status.conditions[{index}].type")))
    }
}
