//! Lists what can keep a pod off a node, and how strongly each says that the pod was never meant to run there.

use crate::model::{Found, Node};

/// From the hardest to change to the easiest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Obstacle<'a> {
    Selector(&'a str, &'a str),
    Affinity,
    /// The name of a volume that the node cannot reach.
    Volume(&'a str),
    /// A key, a value and an effect.
    Taint(&'a str, &'a str, &'a str),
    /// Each of these four has a topology key.
    PodAffinity(&'a str),
    AntiAffinity(&'a str),
    OthersAntiAffinity(&'a str),
    Spread(&'a str),
    HostPort(u32),
    Short(&'a str),
    Down,
    Cordoned,
}

impl Obstacle<'_> {
    /// How strongly it says that the pod was never meant for the node.
    pub(super) fn distance(&self, is_control_plane: bool, is_pinned: bool) -> usize {
        match self {
            Self::Selector(..) | Self::Affinity => 1000,
            Self::Volume(_) => 500,
            // A pod that only avoids some labels is not meant for the control plane, even if no worker is left.
            Self::Taint(..) | Self::Cordoned if is_control_plane && !is_pinned => 1500,
            Self::Taint(..) | Self::Cordoned if is_control_plane => 100,
            Self::Taint(key, ..) if key.starts_with("node-role.") => 100,
            Self::Taint(key, ..) if !is_condition_taint(key) => 10,
            Self::Cordoned | Self::Down => 1,
            _ => 2,
        }
    }
}

/// Whether a taint reports a node's state, so that tolerating it is no cure.
pub fn is_condition_taint(key: &str) -> bool {
    key.starts_with("node.kubernetes.io/") || key.starts_with("node.cloudprovider.") || key.ends_with("not-ready")
}

pub fn is_control_plane(node: &Found<Node>) -> bool {
    node.labels().iter().any(|(key, value)| {
        let role = if key == "kubernetes.io/role" { Some(value) } else { key.strip_prefix("node-role.kubernetes.io/") };
        matches!(role, Some("control-plane" | "controlplane" | "master"))
    })
}
