//! Finds the pasted pods that fail, but not for long enough that a rule would say so.

use super::is_on_down_node;
use crate::facts::Facts;
use crate::facts::container::containers_of;
use crate::model::{Found, Pod};

pub fn pods<'a>(facts: &Facts<'a>, is_diagnosed: impl Fn(&'a Found<Pod>) -> bool) -> Vec<&'a Found<Pod>> {
    let unready = facts.snapshot.pods.iter().filter(|pod| pod.metadata.pasted && pod.is_active() && !pod.is_ready());
    let failing = unready.filter(|pod| containers_of(pod).any(|container| container.is_failing()));
    failing.filter(|pod| !is_on_down_node(facts, pod) && !is_diagnosed(pod)).collect()
}
