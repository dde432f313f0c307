//! Defines what each controller's file has to answer: what it does with a Service, and how we know that it is there.

use std::fmt;

use super::install::Install;
use super::service::LbService;
use crate::model::Evidence;

pub trait LbController {
    fn info(&self) -> &ControllerInfo<'_>;

    fn decide(&self, lb: &LbService) -> Decision;

    /// Proof that it has acted on the Service.
    fn mark(&self, lb: &LbService) -> Option<Evidence>;

    /// Whether it is inferred from signs that another controller, if one takes the Service, would explain.
    fn is_guess(&self) -> bool {
        false
    }
}

pub enum Decision {
    Takes,
    /// It serves Services, but not those of this class or with these annotations.
    PassesOver(Decline),
    /// It is there, and not set up to serve Services.
    Off(Decline),
    /// The Service is meant for it, and it is not there.
    Missing,
    Unrelated,
}

/// Why a controller leaves a Service alone.
pub enum Decline {
    /// With `None`, it takes only Services without a class.
    OnlyClass(Option<String>),
    /// AWS's type annotation, whose value this is, hands the Service to the add-on.
    AwsType(String),
    AwsNoTargetType,
    AutoModeOff,
    /// A Helm value of Cilium's is off.
    CiliumFeatureOff {
        feature: &'static str,
        value: &'static str,
    },
    /// The class to use, if Cilium serves any.
    CiliumNeedsClass(Option<&'static str>),
    /// The Service's class is not served; `served` is one that is.
    CiliumClassOff {
        value: &'static str,
        served: Option<&'static str>,
    },
    CiliumNoPool,
    KubeVipApiOnly,
    KubeVipClassOff,
    OffInRke2,
    DisabledInK3s(Evidence),
    NoSvclbPods,
    /// A cloud's controller has this flag or variable.
    SwitchedOff(String),
}

impl Decision {
    /// For a controller that takes exactly one class, or with `None` only Services without one.
    pub fn for_class(lb: &LbService, class: Option<&str>) -> Self {
        if lb.class() == class { Self::Takes } else { Self::PassesOver(Decline::OnlyClass(class.map(Into::into))) }
    }
}

pub struct ControllerInfo<'a> {
    pub name: String,
    /// How we know that it is there.
    pub sign: String,
    pub proof: Option<Evidence>,
    pub install: Option<Install<'a>>,
}

impl<'a> ControllerInfo<'a> {
    pub fn installed(name: &str, install: Install<'a>) -> Self {
        let name =
            if install.program.version().is_some() { format!("{name} {}", install.program.tag) } else { name.into() };
        let (sign, proof) = (format!("{} runs it", install.owner), Some(install.image.clone()));
        Self { name, sign, proof, install: Some(install) }
    }

    pub fn inferred(name: impl Into<String>, sign: impl Into<String>, proof: Option<Evidence>) -> Self {
        Self { name: name.into(), sign: sign.into(), proof, install: None }
    }

    /// One of its command-line flags, where it is a pod.
    pub fn flag(&self, name: &str) -> Option<&'a str> {
        self.install.as_ref()?.program.flag(name)
    }

    pub fn version(&self) -> Option<super::install::Version> {
        self.install.as_ref()?.program.version()
    }
}

impl fmt::Display for ControllerInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.sign)
    }
}
