//! An effect is what a finding does to other objects. A rule names the effects that could explain its own finding, and
//! so needs to know no other rule.

use super::Subject;

/// What a finding does to the things that depend on its subject. The deepest come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// A scheduler, a controller or an API does not do its work.
    ControlPlaneDown,
    /// A node cannot run pods, or cannot connect them.
    NodeDown,
    NodePressure,
    DrainBlocked,
    NodeCordoned,
    /// Something that others need is missing, full, or refuses them.
    Blocks,
    /// The API server refuses a manifest.
    Refused,
    /// A workload's pods cannot be created, or it has none.
    PodsMissing,
    /// A workload cannot use something that it calls.
    CallsFail,
    /// A workload's pods do not start, keep ending, or do not do their work.
    PodsFail,
    /// A rollout or a Job does not finish.
    Stalled,
    /// Traffic to a Service does not reach a working pod.
    NoEndpoints,
    /// A load balancer has no address, or passes no traffic.
    NoAddress,
    /// An Ingress or a route passes no traffic.
    NoRoute,
    /// Requests from outside failed, as a probe log shows.
    Outage,
    /// What the cloud's records or a probe log tell of an upgrade, which may be over.
    Upgrade,
    /// A stage that an upgrade passes through.
    UpgradeStage,
    /// An object reports that it is not well, and no more is known.
    Unwell,
    /// Left from an earlier time. It explains nothing, and ranks below fresh findings of its severity.
    Leftover,
}

impl Effect {
    /// Every way in which a workload can be without working pods.
    pub const NO_PODS: &[Self] = &[Self::PodsMissing, Self::PodsFail];

    /// Whether it comes from records of the past, not from the state of a cluster.
    pub fn is_from_records(self) -> bool {
        matches!(self, Self::Outage | Self::Upgrade | Self::UpgradeStage)
    }
}

/// A real relation to another object. It becomes `caused_by` if that object has a finding with one of the effects.
#[derive(Debug, Clone)]
pub struct Edge {
    pub other: Subject,
    pub effects: &'static [Effect],
    pub other_is_cause: bool,
    pub basis: Basis,
}

/// What an edge rests on. The strongest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// An owner, a selector, a node or an error message ties the two.
    Proven,
    Inferred,
}
