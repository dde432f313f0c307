//! Holds the manual entries of the findings about volumes.

use crate::model::{Code, Effect, Finding};
use crate::rules::pod::affected::Affected;

pub const CODE: Code = Code {
    id: "pod.volume-pending",
    effect: Effect::PodsFail,
    title: "A pod waits for a volume",
    fires: "A pod's PersistentVolumeClaim does not exist or is not bound, or for two minutes a volume could not be \
            attached or mounted. An unbound claim is compared with each PersistentVolume, and the nearest miss is shown.",
    quiet: "A new claim that is being provisioned without an error, and one that only waits for its pod to be scheduled.",
    advice: "Create the claim or its StorageClass, or repair the provisioner. A claim's spec cannot be changed: delete \
             the unbound claim, which holds no data, and create it again.",
};

pub const SHARED: Code = Code {
    id: "storage.shared-fault",
    effect: Effect::Blocks,
    title: "One storage fault stops several workloads",
    fires: "Two or more workloads wait for the same claim, for the same StorageClass that is missing or provisions \
            nothing, for a default class that is not there, or for the same storage driver.",
    quiet: "A fault that stops one workload, which is the reason of its own finding.",
    advice: "Create the class or repair the driver. The claims then bind by themselves.",
};

pub fn waits(affected: &Affected, cause: String) -> Finding {
    affected.finding(&CODE, format!("waits for a volume: {cause}"))
}

pub const CLAIM: Code = Code {
    id: "storage.claim-pending",
    effect: Effect::Blocks,
    title: "A claim cannot be bound",
    fires: "A PersistentVolumeClaim is not bound, its last event reports a failure, and its pod is not in the input.",
    quiet: "A claim of a pod in the input, which has pod.volume-pending, and a claim that no pod uses.",
    advice: CODE.advice,
};
