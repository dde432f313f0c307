//! Finds the pods and the templates that a Service selects.

use crate::model::*;
use crate::rules::service::declared;

/// Labels that controllers put on pods, so that no template has them.
const ADDED_KEYS: [&str; 9] = [
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "controller-revision-hash",
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
    "job-name",
    "batch.kubernetes.io/job-name",
    "batch.kubernetes.io/job-completion-index",
    "deploymentconfig",
];

/// A pod, or the template of pods, that a Service selects.
pub struct Selected<'a> {
    pub owner: Subject,
    pub labels: &'a Labels,
    pub spec: &'a PodSpec,
    pub evidence: Evidence,
}

impl<'a> Selected<'a> {
    pub fn pod(cluster: &Cluster, pod: &'a Found<Pod>) -> Self {
        let evidence = pod.cite(declared::first_field(&pod.spec));
        Self { owner: cluster.top_owner(pod), labels: pod.labels(), spec: &pod.spec, evidence }
    }

    pub fn template(workload: &'a Found<Workload>) -> Self {
        let spec = &workload.template().spec;
        let evidence = workload.cite(format!("{}.{}", workload.template_field(), declared::first_field(spec)));
        Self { owner: workload.subject(), labels: workload.pod_labels(), spec, evidence }
    }
}

/// The current templates whose pods a Service selects, given the labels that controllers add.
pub fn templates<'a>(cluster: &Cluster<'a>, service: &Found<Service>) -> Vec<&'a Found<Workload>> {
    let wanted = &service.spec.selector;
    let own: Labels = wanted.iter().filter(|(key, _)| !ADDED_KEYS.contains(key)).collect();
    let mut workloads = match own.is_empty() {
        true => in_namespace(&cluster.snapshot.workloads, service.namespace()).iter().collect(),
        false => cluster.template_index().selected_by(Some(service.namespace()), &own),
    };
    let stem = wanted.get("statefulset.kubernetes.io/pod-name").map(|pod| pod.rsplit_once('-').map_or(pod, |it| it.0));
    workloads.retain(|it| cluster.is_current(it) && stem.is_none_or(|stem| stem == it.name()));
    workloads
}
