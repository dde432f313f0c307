//! Finds the pods that a drain would move off a node.

use crate::facts::control_plane::static_component;
use crate::model::{Cluster, Found, Pod};

/// The pods that a drain would move: not finished, not a DaemonSet's, and not static.
pub fn movable_pods<'a>(cluster: &Cluster<'a>, node: &str) -> Vec<&'a Found<Pod>> {
    let stays = |pod: &Pod| {
        pod.metadata.owner().is_some_and(|owner| owner.kind == "DaemonSet") || static_component(pod).is_some()
    };
    cluster.pods_on(node).into_iter().filter(|pod| !pod.is_finished() && !stays(pod)).collect()
}
