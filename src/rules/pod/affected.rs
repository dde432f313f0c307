//! Groups the pods of one workload that share a diagnosis, and builds what all their findings and fixes have in
//! common.

use itertools::Itertools;
use serde_json::{Value, json};

use super::commands::node_title;
use super::commands::with_manager;
use super::commands::{patch_template, spec_path};
use crate::facts::Facts;
use crate::facts::container::PodContainer;
use crate::facts::control_plane::static_component;
use crate::facts::startup::is_of_unknown_age;
use crate::model::{Code, Finding, Fix, Found, Labels, Pod, Severity, Subject, Workload};
use crate::rules::checks::recovery;
use crate::wording::shell::{self, kubectl_in};
use crate::wording::words::{count, some};

/// Labels that differ between the pods of one workload.
const PER_POD: [&str; 5] = [
    "pod-template-hash",
    "pod-template-generation",
    "controller-revision-hash",
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
];

const ONLY_EVENTS: &str = "whether it goes on: the input has the pod's events, and not its state";

pub struct Affected<'c, 'a> {
    pub facts: &'c Facts<'a>,
    pub subject: Subject,
    /// None for a bare or static pod, and for a workload that was not collected.
    pub workload: Option<&'a Found<Workload>>,
    pub pods: &'c [&'a Found<Pod>],
    /// The one that the finding quotes: not ready, with logs and new, as far as there is a choice.
    pub pod: &'a Found<Pod>,
    /// The workload's active pods, healthy or not.
    pub siblings: Vec<&'a Found<Pod>>,
}

impl<'c, 'a> Affected<'c, 'a> {
    pub fn new(facts: &'c Facts<'a>, pods: &'c [&'a Found<Pod>]) -> Option<Self> {
        let rank = |pod: &&&Found<Pod>| (!pod.is_ready(), facts.has_logs(pod), pod.metadata.creation_timestamp);
        let pod = *pods.iter().rev().max_by_key(rank)?;
        let subject = facts.top_owner(pods.first()?);
        let workload = facts.workload(&subject);
        let component = static_component(pod);
        let mut siblings = match workload {
            Some(workload) => facts.pods_of_workload(workload),
            None if subject.kind == "Pod" && component.is_none() => Vec::new(),
            None => {
                let shared: Labels = pod.labels().iter().filter(|(key, _)| !PER_POD.contains(key)).collect();
                facts.pod_index().selected_by(Some(pod.namespace()), &shared)
            }
        };
        siblings.retain(|other| match component {
            Some(_) => static_component(other) == component,
            None => facts.top_owner(other) == subject,
        });
        let siblings = siblings.into_iter().chain(pods.iter().copied()).filter(|pod| pod.is_active());
        let siblings = siblings.unique_by(|pod| pod.name()).collect();
        Some(Self { facts, subject, workload, pods, pod, siblings })
    }

    pub fn ready(&self) -> usize {
        self.siblings.iter().filter(|pod| pod.is_ready()).count()
    }

    /// Whether a Service counts on the workload, and it has no ready pod.
    pub fn is_outage(&self) -> bool {
        self.ready() == 0 && !self.is_batch() && !self.facts.services_of(self.pod).is_empty()
    }

    pub fn is_batch(&self) -> bool {
        matches!(self.subject.kind.as_str(), "Job" | "CronJob")
    }

    /// A finding whose summary is the workload's name and then `predicate`.
    pub fn finding(&self, code: &'static Code, predicate: impl std::fmt::Display) -> Finding {
        let severity = if self.is_outage() { Severity::Critical } else { Severity::Warning };
        let names = some(self.pods.iter().map(|pod| pod.name()));
        let pods = match self.siblings.len() {
            0 => names,
            all => format!("{names}; {} of {} ready", self.ready(), count(all, "pod")),
        };
        let is_alone = self.subject.kind == "Pod" && self.siblings.len().max(self.pods.len()) == 1;
        Finding::new(code, severity, self.subject.clone(), format!("{} {predicate}", self.subject))
            .since(self.pods.iter().filter(|pod| !pod.is_ready()).filter_map(|pod| pod.readiness_changed()).min())
            .details("pods", (!is_alone).then_some(pods))
            .details("node", self.common_node())
            .details("unknown", is_of_unknown_age(self.facts, self.pod).then(|| ONLY_EVENTS.into()))
            .verify(recovery(&self.subject))
    }

    /// Several failing pods on one node, with healthy ones elsewhere only, point at the node.
    fn common_node(&self) -> Option<String> {
        let node = &self.pod.spec.node_name;
        let is_telling = !node.is_empty()
            && self.pods.len() > 1
            && self.pods.iter().all(|pod| pod.spec.node_name == *node)
            && self.ready() > 0
            && self.siblings.iter().all(|pod| !pod.is_ready() || pod.spec.node_name != *node);
        is_telling.then(|| format!("all of them are on {node}, and the ready ones are on other nodes"))
    }

    pub fn nodes(&self) -> Vec<Subject> {
        let names = self.pods.iter().map(|pod| &pod.spec.node_name).filter(|name| !name.is_empty());
        names.unique().map(|name| Subject::node(name)).collect()
    }

    /// `kubectl -n NS delete pod/a pod/b`, for as many of the pods that are not ready as fit a command line.
    pub fn delete_pods(&self) -> String {
        let names = self
            .pods
            .iter()
            .filter(|pod| !pod.is_ready())
            .take(20)
            .map(|pod| shell::word(&pod.subject().kubectl_name()))
            .join(" ");
        format!("{} delete {names}", kubectl_in(self.pod.namespace()))
    }

    /// Changes one container of the pod template.
    pub fn edit_container(&self, text: String, container: &PodContainer, mut fields: Value) -> Fix {
        // A patch finds the container by its name.
        if container.status.name.is_empty() {
            return Fix::advice(text);
        }
        fields["name"] = container.status.name.as_str().into();
        let list = if container.is_init() { "initContainers" } else { "containers" };
        // A webhook added a container that the template lacks, and a patch would add a second, broken one.
        let is_injected = self.workload.is_some_and(|workload| {
            workload.template().spec.all_containers().all(|(.., declared)| declared.name != container.status.name)
        });
        match is_injected {
            true => Fix::advice(format!("{text}, in the settings of whatever injects that container")),
            false => self.edit(text, json!({list: [fields]})),
        }
    }

    /// Changes the pod template by a strategic merge patch of its `spec`.
    pub fn edit(&self, text: String, spec: Value) -> Fix {
        self.apply(text, patch_template(&self.subject, spec))
    }

    /// Changes the pod template by a JSON patch. Each step is an operation, a path from the pod's `spec`, and a value.
    pub fn edit_by_steps(&self, text: String, steps: impl IntoIterator<Item = (&'static str, String, Value)>) -> Fix {
        let spec = spec_path(&self.subject).join("/");
        let steps = steps
            .into_iter()
            .map(|(op, path, value)| json!({"op": op, "path": format!("/{spec}/{path}"), "value": value}));
        self.apply(text, shell::patch(&self.subject, "json", &steps.collect()))
    }

    /// Gives a command that changes the template, with whatever else it takes for this kind to replace its pods.
    pub fn apply(&self, text: String, command: String) -> Fix {
        let managed = |text| with_manager(text, self.workload.map(|workload| &workload.metadata));
        match self.subject.kind.as_str() {
            "Deployment" | "DaemonSet" | "CronJob" => Fix::run(managed(text), command),
            // It replaces ready pods one at a time. Deleting them together could take a database down.
            "StatefulSet" if self.pods.iter().all(|pod| pod.is_ready()) => Fix::run(managed(text), command),
            "ReplicaSet" | "ReplicationController" if self.pods.iter().all(|pod| pod.is_ready()) => {
                Fix::run(managed(format!("{text}, and then delete its pods one at a time")), command)
            }
            "StatefulSet" | "ReplicaSet" | "ReplicationController" => Fix::run(
                managed(format!(
                    "{text}, and delete the failing pods, which a {} does not replace by itself",
                    self.subject.kind
                )),
                format!("{command} && {}", self.delete_pods()),
            ),
            _ if static_component(self.pod).is_some() => Fix::advice(format!(
                "{text}, in the static pod's file on {} (usually under /etc/kubernetes/manifests)",
                node_title(self.pod)
            )),
            "Pod" | "Job" => {
                Fix::advice(format!("{text}. Do that in its manifest, then delete it and create it again"))
            }
            kind => Fix::advice(format!("{text} in the {kind}'s pod template")),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::model::Severity;
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    #[test]
    fn a_components_static_pods_are_one_workload() {
        let dump = ["a", "b"].iter().fold(Dump::new(), |dump, node| {
            let name = format!("kube-system/etcd-{node}");
            let own = format!(
                "{{metadata: {{ownerReferences: [{{kind: Node, name: {node}}}]}}, spec: {{nodeName: {node}}}}}"
            );
            dump.with("Pod", &name, &own).with("Pod", &name, &status(&crashing("Error", 1)))
        });
        let finding = dump.finding("pod.crash-loop");
        assert_eq!(finding.subject.to_string(), "Pod kube-system/etcd-a");
        assert_says(&finding, "etcd-a, etcd-b; 0 of 2 pods ready");
    }

    #[test]
    fn it_is_critical_only_when_a_service_is_left_without_a_ready_pod() {
        let served = web(&crashing("Error", 1)).with("Service", "shop/web", "spec: {selector: {app: web}}");
        assert_eq!(served.finding("pod.crash-loop").severity, Severity::Critical);
        let degraded = with_pod(served, "web-2-b", "").with("Pod", "shop/web-2-b", READY);
        assert_eq!(degraded.finding("pod.crash-loop").severity, Severity::Warning);
    }

    #[test]
    fn a_stateful_sets_ready_pods_are_not_deleted() {
        let own = format!(
            "{{metadata: {{ownerReferences: [{{kind: StatefulSet, name: db}}]}}, spec: {{containers: [{CONTAINER}]}}}}"
        );
        let killed = format!("{}, {}", running("11:58:05"), restarted("OOMKilled", 137, "11:5"));
        let dump = Dump::new().with("Pod", "shop/db-0", &own).with("Pod", "shop/db-0", &status(&killed));
        let deletes =
            |dump: &Dump| dump.finding("pod.oom-killed").fix.remove(0).command.unwrap().contains("delete pod/db-0");
        assert!(deletes(&dump));
        assert!(!deletes(&dump.with("Pod", "shop/db-0", READY)));
    }
}
