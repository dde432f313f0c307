//! Adds to each finding what ranking needs to know of the cluster: how many pods fail, for how long, and whether the
//! person who pasted the input was looking at them.

use foldhash::{HashMap, HashSet};

use crate::facts::logs::writer;
use crate::model::{Cluster, Finding, Found, Pod, Subject, Truth, is_workload};

/// A fault that is older than this many seconds is probably not why someone is looking now.
const OLD: i64 = 6 * 3600;
/// The kubelet restarts a crashing container at most this often.
const LONGEST_BACK_OFF: i64 = 300;

pub fn weigh(cluster: &Cluster, findings: &mut [Finding]) {
    let mut failing = HashMap::<Subject, Vec<&Found<Pod>>>::default();
    for pod in
        cluster.snapshot.pods.iter().filter(|pod| pod.readiness() == Truth::No && pod.status.phase != "Succeeded")
    {
        failing.entry(cluster.top_owner(pod)).or_default().push(pod);
    }
    let looked_into = looked_into(cluster);
    for finding in findings.iter_mut().filter(|it| it.is_problem() && !it.is_of_cloud()) {
        let pods = failing.get(&finding.subject).map_or(&[][..], Vec::as_slice);
        let age = cluster.age(finding.since).max(pods.iter().map(|pod| least_time_failing(cluster, pod)).min());
        let is_of_application =
            is_workload(&finding.subject.kind) || matches!(&*finding.subject.kind, "Pod" | "Service" | "Command");
        let is_only_listed =
            || !looked_into.contains(&finding.subject) && !finding.related.iter().any(|it| looked_into.contains(it));
        finding.weight.is_old = age.is_some_and(|age| age > OLD);
        finding.weight.is_bystander = !looked_into.is_empty() && is_of_application && is_only_listed();
        finding.weight.failing_pods =
            if finding.code.starts_with("pod.") { pods.iter().filter(|it| it.is_active()).count() } else { 0 };
    }
}

/// In seconds. A table's row does not say when a pod began to fail, but its age and its restarts bound that.
fn least_time_failing(cluster: &Cluster, pod: &Found<Pod>) -> i64 {
    if pod.known.is_all() {
        return 0;
    }
    let age = cluster.age(pod.metadata.creation_timestamp).unwrap_or(0);
    let restarts = pod.statuses().map(|(_, _, status)| i64::from(status.restart_count)).max().unwrap_or(0);
    if pod.status.phase == "Pending" && restarts == 0 { age } else { age.min(restarts * LONGEST_BACK_OFF) }
}

/// The workloads and Services whose logs or whole descriptions someone has pasted. Empty for a dump.
fn looked_into(cluster: &Cluster) -> HashSet<Subject> {
    if cluster.pods.iter().any(|pod| !pod.metadata.pasted && !cluster.pastes.contains(&pod.origin.file)) {
        return HashSet::default();
    }
    let pods = cluster.pods.iter().filter(|pod| pod.knows("spec.tolerations") && pod.knows("status.qosClass"));
    let workloads = cluster
        .workloads
        .iter()
        .filter(|it| it.knows("spec.template.spec.containers.env") && it.knows("status.conditions"));
    let services = cluster.services.iter().filter(|it| it.knows("spec.ports.targetPort"));
    let subjects = pods.map(|pod| cluster.top_owner(pod)).chain(workloads.map(|it| cluster.top_workload(it)));
    subjects.chain(services.map(Found::subject)).chain(cluster.logs.iter().map(|log| writer(cluster, log))).collect()
}
