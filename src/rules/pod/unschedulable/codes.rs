//! Holds the manual entries of the findings about scheduling.

use crate::model::{Code, Effect};

pub const CODE: Code = Code {
    id: "pod.unschedulable",
    effect: Effect::PodsFail,
    title: "No node can take a pod",
    fires: "The scheduler refused a pod, or has not looked at it. What excludes each node is worked out from the Nodes: \
            labels, affinity, taints, cordons, spread, volumes, host ports and free resources. The reason is the \
            obstacle on the nodes where the pod was meant to run. It is a note while the pod is new, or for ten minutes \
            if an autoscaler is adding a node, unless a Service is left without a pod.",
    quiet: "Pods behind a scheduling gate, and pods that wait for a claim, which have pod.volume-pending.",
    advice: "Remove the obstacle on the nodes that come closest, or add a node that fits.",
};

pub const SHARED: Code = Code {
    id: "scheduling.shared-obstacle",
    effect: Effect::Blocks,
    title: "One obstacle keeps several workloads from being scheduled",
    fires: "The pods of two or more workloads wait because of the same taint, the same label that no node has, the same \
            lack of room, or the same scheduler that does not run.",
    quiet: "An obstacle to one workload, which is the reason of its own finding. Cordons and failed nodes have theirs.",
    advice: "Change the nodes or add some, which frees all the workloads at once.",
};
