//! Holds every node's obstacles for one kind of pod. Nodes with the same obstacles form one group.

use super::obstacle::{Obstacle, is_control_plane};
use crate::model::{Found, Node};

/// Nodes that have the same obstacles for a pod.
pub struct NodeGroup<'a> {
    /// The hardest to remove first.
    pub obstacles: Vec<Obstacle<'a>>,
    pub nodes: Vec<&'a Found<Node>>,
    /// For the first resource that is short, the node with the most of it free, and that amount.
    pub roomiest: Option<(&'a Found<Node>, f64)>,
    pub(super) distance: usize,
}

pub struct NodeSurvey<'a> {
    /// Those that come closest to taking the pod first.
    pub groups: Vec<NodeGroup<'a>>,
}

impl<'a> NodeSurvey<'a> {
    /// The nodes where the pod was meant to run. None if the input shows no obstacle on some node.
    pub fn closest(&self) -> Option<&NodeGroup<'a>> {
        self.groups.first().filter(|group| !group.obstacles.is_empty())
    }

    /// The nodes that would take the pod once some obstacles are gone.
    pub fn without(&self, is_removed: impl Fn(&Obstacle) -> bool) -> impl Iterator<Item = &NodeGroup<'a>> {
        self.groups.iter().filter(move |group| group.obstacles.iter().all(&is_removed))
    }

    /// Whether a node that is meant for workloads is closed to the pod by nothing but its state or its taints.
    pub fn has_closed_workers(&self) -> bool {
        let closed = self.without(|it| matches!(it, Obstacle::Cordoned | Obstacle::Down | Obstacle::Taint(..)));
        closed.into_iter().any(|group| !group.obstacles.is_empty() && !is_control_plane(group.nodes[0]))
    }

    /// The nodes that the pod is meant for, if nothing but their cordons keeps it off them.
    pub(super) fn cordoned(&self) -> &[&'a Found<Node>] {
        self.closest().filter(|group| group.obstacles == [Obstacle::Cordoned]).map_or(&[], |group| &group.nodes)
    }
}
