//! Holds the manual entry of the finding about pods that do not start.

use crate::model::{Code, Effect};

pub const CODE: Code = Code {
    id: "pod.stuck-starting",
    effect: Effect::PodsFail,
    title: "A pod has a node, and its containers do not start",
    fires: "The runtime refuses to create a container, or is killed by the pod's memory limit; or after two minutes the pod has no sandbox, often for want of an \
            IP address; or after 15 minutes it is still being created, or still in an init container.",
    quiet: "Pods that are just starting, a sandbox that failed once and then worked, and pods on a node that is not ready.",
    advice: "Act on the kubelet's message. For a sandbox, look at the network plugin on that node and at the pod address \
             range. For an init container, read what it waits for.",
};
