//! Says why a controller leaves a Service alone, and what would make it take the Service.

use super::pool::no_pool::cilium_pool;
use crate::facts::lb::aws::{NAME, TARGET_TYPE, TYPE};
use crate::facts::lb::kube_vip::CLASS_SWITCH;
use crate::facts::lb::{ControllerInfo, Decline, LbService};
use crate::model::{Evidence, Fix};

pub const ENABLE_KUBE_VIP: &str = "Run kube-vip with svc_enable=true in its environment, beside kube-vip-cloud-provider \
                                   and a pool in ConfigMap kube-system/kubevip";

pub struct PassedOver {
    pub why: String,
    pub proof: Option<Evidence>,
    pub fixes: Vec<Fix>,
    /// A setting of the controller is the cause, and not the Service's class.
    pub is_switched_off: bool,
}

pub fn aws_target_type(lb: &LbService) -> Fix {
    Fix::run(
        "Say what the load balancer targets: instance for the nodes, or ip for the pods",
        lb.annotate(&[(TYPE, "external"), (TARGET_TYPE, "instance")]),
    )
}

impl PassedOver {
    pub fn new(lb: &LbService, controller: &ControllerInfo, decline: Decline) -> Self {
        let name = &controller.name;
        let own = |why: &str, fixes| Self {
            why: format!("{name} {why}"),
            proof: controller.proof.clone(),
            fixes,
            is_switched_off: false,
        };
        let off = |why: &str, advice: &str| Self { is_switched_off: true, ..own(why, vec![Fix::advice(advice)]) };
        let by_type = |why, fixes| Self { why, proof: Some(lb.cite_annotation(TYPE)), fixes, is_switched_off: false };
        let helm = |verb, value| format!("{verb} Cilium's Helm value {value}=true");
        match decline {
            Decline::OnlyClass(None) => own("takes only Services without a class", vec![lb.reclass(None, name)]),
            Decline::OnlyClass(Some(class)) => {
                own(&format!("takes only class {class}"), vec![lb.reclass(Some(&class), name)])
            }
            Decline::AwsType(value) => {
                by_type(format!("AWS's cloud provider leaves Services of type {value} alone"), Vec::new())
            }
            Decline::AwsNoTargetType => by_type(
                format!("its type annotation is external, but the {NAME} takes it only with an nlb-target-type"),
                vec![aws_target_type(lb)],
            ),
            Decline::AutoModeOff => own("seems to be off: no node is one of its", Vec::new()),
            Decline::CiliumFeatureOff { feature, value } => {
                off(&format!("has {feature} switched off"), &helm("Set", value))
            }
            Decline::CiliumNeedsClass(Some(class)) => {
                own("is set to leave Services without a class alone", vec![lb.reclass(Some(class), "Cilium")])
            }
            Decline::CiliumNeedsClass(None) => off(
                "is set to leave Services without a class alone, and has both L2 and BGP off, so it serves no class",
                "Set Cilium's Helm value defaultLBServiceIPAM=lbipam",
            ),
            Decline::CiliumClassOff { value, served } => {
                let verb = if served.is_some() { "Or set" } else { "Set" };
                let mut passed = off(&format!("serves this class only with {value}, which is off"), &helm(verb, value));
                passed.fixes.splice(..0, served.map(|class| lb.reclass(Some(class), "Cilium")));
                passed
            }
            Decline::CiliumNoPool => own(
                "gives out addresses only once it has a pool",
                vec![Fix::run(
                    "Cilium can do it: give it a pool, and announce that by L2 or BGP",
                    cilium_pool(controller),
                )],
            ),
            Decline::KubeVipApiOnly => {
                off("serves only the API server's address: svc_enable is not set", ENABLE_KUBE_VIP)
            }
            Decline::KubeVipClassOff => {
                let advice =
                    format!("Or run its cloud provider with {CLASS_SWITCH}=true; all its Services then need the class");
                let mut passed = off(&format!("picks addresses for its class only with {CLASS_SWITCH}=true"), &advice);
                passed.fixes.insert(0, lb.reclass(None, "kube-vip"));
                passed
            }
            Decline::OffInRke2 => {
                off("is off by default in RKE2", "Set enable-servicelb: true on every RKE2 server, and restart them")
            }
            Decline::DisabledInK3s(proof) => Self {
                proof: Some(proof),
                ..off(
                    "is disabled in k3s's arguments",
                    "Remove servicelb from --disable on every k3s server, and restart them",
                )
            },
            Decline::NoSvclbPods => off(
                "has made no svclb pod for any Service, so it is disabled",
                "Remove servicelb from disable in the k3s configuration of every server, and restart them",
            ),
            Decline::SwitchedOff(setting) => {
                off(&format!("runs with {setting}"), &format!("Remove {setting} from the cloud's controller"))
            }
        }
    }
}
