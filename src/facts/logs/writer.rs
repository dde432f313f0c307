//! Finds the workload that wrote a log. A pasted log often comes without its pod, so the pod's name may have to tell.

use crate::input::text::workload_of_pod;
use crate::model::{Cluster, Log, Subject, kinds};

/// The workload that wrote a log, or as much of that as the input tells.
pub fn writer(cluster: &Cluster, log: &Log) -> Subject {
    let source = &log.source;
    if let Some(pod) = cluster.pod(&source.namespace, &source.pod) {
        return cluster.top_owner(pod);
    }
    if let Some((kind, name)) = workload_of_pod(&source.pod).filter(|_| cluster.pastes.contains(&log.origin.file)) {
        return Subject::new(kind, &source.namespace, name);
    }
    // `kubectl logs deployment/cart` names no pod.
    let (kind, name) = source.pod.split_once('/').unwrap_or(("pod", &source.pod));
    let kind = kinds::WORKLOADS.iter().find(|it| it.eq_ignore_ascii_case(kind)).unwrap_or(&"Pod");
    Subject::new(kind, &source.namespace, name)
}
