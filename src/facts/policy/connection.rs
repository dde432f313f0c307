//! Defines a connection as network policies see it: its two ends, and the port on the pod.

use std::net::IpAddr;

use foldhash::HashMap;

use crate::model::{Found, Labels, NetworkPolicy, NetworkPolicySpec, Other, Pod, PolicyRule, Protocol};

pub type Policies<'a> = Vec<&'a Found<NetworkPolicy>>;

#[derive(Default)]
pub struct PolicyIndex<'a> {
    /// The policies over a whole namespace. Of those that say the same, the first stands for all.
    pub(super) by_namespace: HashMap<&'a str, Policies<'a>>,
    pub(super) by_pod: HashMap<(&'a str, &'a str), Policies<'a>>,
    /// The policies of network plugins, by namespace. Those over the whole cluster have an empty one.
    pub(super) of_plugins: HashMap<&'a str, Vec<&'a Found<Other>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    Ingress,
    Egress,
}

/// One end of a connection.
#[derive(Debug, Clone)]
pub enum End<'a> {
    Pod(&'a Found<Pod>),
    /// Pods that were not collected, by their namespace and labels.
    Pods(&'a str, Labels),
    /// Not a pod. Its address may be unknown.
    Outside(Option<IpAddr>),
    /// Whoever a rule admits.
    Anyone,
}

#[derive(Debug, Clone)]
pub struct Connection<'a> {
    pub from: End<'a>,
    pub to: End<'a>,
    /// The pod's port: policies act after a Service's address and port are translated.
    pub port: u32,
    pub protocol: Protocol,
}

#[derive(Debug, Clone)]
pub struct Block<'a> {
    pub direction: Direction,
    /// Those that isolate the pod, the most specific first.
    pub policies: Policies<'a>,
    pub connection: Connection<'a>,
}

impl<'a> Block<'a> {
    /// The rules for this direction, none of which admits the connection.
    pub fn rules(&self) -> impl Iterator<Item = (&'a Found<NetworkPolicy>, &'a PolicyRule)> {
        self.policies
            .iter()
            .flat_map(|&policy| self.direction.rules(&policy.spec).iter().map(move |rule| (policy, rule)))
    }
}

impl Direction {
    pub fn field(self) -> &'static str {
        ["ingress", "egress"][self as usize]
    }

    pub fn policy_type(self) -> &'static str {
        ["Ingress", "Egress"][self as usize]
    }

    pub fn rules(self, spec: &NetworkPolicySpec) -> &[PolicyRule] {
        [&spec.ingress, &spec.egress][self as usize]
    }

    pub(super) fn isolates(self, spec: &NetworkPolicySpec) -> bool {
        match spec.policy_types.is_empty() {
            true => self == Self::Ingress || !spec.egress.is_empty(),
            false => spec.policy_types.iter().any(|kind| kind == self.policy_type()),
        }
    }
}

impl<'a> Connection<'a> {
    /// Between pods in Istio's ambient mode, a network plugin sees only the tunnel's port.
    pub(super) fn tunnelled(&self) -> Option<Self> {
        const HBONE: u32 = 15008;
        let is_ambient = |end: &End| match end {
            End::Pod(pod) => pod.metadata.annotations.has("ambient.istio.io/redirection"),
            _ => false,
        };
        let may_tunnel = is_ambient(&self.from) || matches!(self.from, End::Anyone);
        (may_tunnel && is_ambient(&self.to) && self.protocol == Protocol::default())
            .then(|| Self { port: HBONE, ..self.clone() })
    }

    /// The end that a direction's policies select, and the end that their rules name.
    pub fn ends(&self, direction: Direction) -> (&End<'a>, &End<'a>) {
        match direction {
            Direction::Ingress => (&self.to, &self.from),
            Direction::Egress => (&self.from, &self.to),
        }
    }
}
