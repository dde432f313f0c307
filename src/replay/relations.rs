//! This module finds how an object bears on a workload, so that a change can be tied to what it reached.

use crate::changes::config_read_by;
use crate::model::*;

/// The ConfigMaps and Secrets that a workload's pods mount, or take variables or pull credentials from.
pub fn config_of(snapshot: &Snapshot, subject: &Subject) -> Vec<Subject> {
    let (kind, namespace, name) = (&subject.kind, subject.namespace(), &subject.name);
    let of_workload = find(&snapshot.workloads, kind, namespace, name).map(|workload| &*workload.template().spec);
    let Some(spec) = of_workload.or_else(|| Some(&find(&snapshot.pods, kind, namespace, name)?.spec)) else {
        return Vec::new();
    };
    config_read_by(spec, namespace).into_iter().map(|(subject, _)| subject).collect()
}

/// What a pod, a ReplicaSet or an EndpointSlice belongs to. One that is gone is still named after it.
pub fn owner_by_name(cluster: &Cluster, subject: &Subject) -> Option<Subject> {
    let namespace = subject.namespace();
    let stem = |name| str::rsplit_once(name, '-').map(|(stem, _)| stem);
    let workload = |kinds: &[&str], name| kinds.iter().find_map(|kind| find(&cluster.workloads, kind, namespace, name));
    let owner = match &*subject.kind {
        "Endpoints" => return cluster.service(namespace, &subject.name).map(Found::subject),
        "EndpointSlice" => return cluster.service(namespace, stem(&subject.name)?).map(Found::subject),
        "Pod" => {
            let maker = stem(&subject.name)?;
            workload(&["ReplicaSet", "StatefulSet", "DaemonSet", "Job"], maker)
                .or_else(|| workload(&["Deployment", "CronJob"], stem(maker)?))
        }
        "ReplicaSet" | "Job" | "ControllerRevision" => {
            workload(&["Deployment", "CronJob", "StatefulSet", "DaemonSet"], stem(&subject.name)?)
        }
        _ => None,
    };
    owner.map(|owner| cluster.top_workload(owner))
}

/// The workload or Service that an object belongs to, or the object itself.
pub fn top_of(cluster: &Cluster, subject: &Subject) -> Subject {
    let of_pod =
        find(&cluster.pods, &subject.kind, subject.namespace(), &subject.name).map(|pod| cluster.top_owner(pod));
    let held = of_pod.or_else(|| cluster.workload(subject).map(|workload| cluster.top_workload(workload)));
    held.or_else(|| owner_by_name(cluster, subject)).unwrap_or_else(|| subject.clone())
}
