//! One type stands for every kind that makes pods from a template, because rules treat them nearly alike.

use std::sync::Arc;

use serde::Deserialize;

use super::pool::Pool;
use super::{Condition, Labels, List, Meta, PodSpec, Selector, Word, resource, shared};

/// A Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Job or CronJob.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct Workload {
    pub metadata: Meta,
    pub spec: WorkloadSpec,
    pub status: WorkloadStatus,
}
resource!(with conditions Workload);

impl Workload {
    pub fn template(&self) -> &PodTemplate {
        self.spec.job_template.as_ref().map_or(&self.spec.template, |job| &job.spec.template)
    }

    /// The path of [`Self::template`], for citing it.
    pub fn template_field(&self) -> &'static str {
        if self.spec.job_template.is_some() { "spec.jobTemplate.spec.template" } else { "spec.template" }
    }

    pub fn pod_labels(&self) -> &Labels {
        &self.template().metadata.labels
    }

    /// The pods that its controller last counted.
    pub fn counted_pods(&self) -> u32 {
        let status = &self.status;
        // kubectl's table of Deployments or StatefulSets counts only the ready ones.
        status.replicas.max(status.ready_replicas).max(status.current_number_scheduled).max(status.active.0)
    }

    /// The number of a Deployment's revision. A rollback renumbers a ReplicaSet, so age is no guide.
    pub fn revision(&self) -> Option<u64> {
        self.metadata.annotations.get("deployment.kubernetes.io/revision")?.parse().ok()
    }
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadSpec {
    pub replicas: Option<u32>,
    pub selector: Option<Selector>,
    /// A Job's selector is generated unless this is set.
    pub manual_selector: bool,
    pub schedule: Word,
    pub concurrency_policy: Word,
    pub suspend: bool,
    template: PodTemplate,
    job_template: Option<Box<JobTemplate>>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
struct JobTemplate {
    spec: WorkloadSpec,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct PodTemplate {
    pub metadata: TemplateMeta,
    #[serde(deserialize_with = "template_spec")]
    pub spec: Arc<PodSpec>,
}

/// A Deployment's is printed again in its ReplicaSet.
fn template_spec<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Arc<PodSpec>, D::Error> {
    static SPECS: Pool<Arc<PodSpec>> = Pool::new();
    shared::lasting_part(deserializer, &SPECS)
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct TemplateMeta {
    pub labels: Labels,
    pub annotations: Labels,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadStatus {
    pub replicas: u32,
    #[serde(alias = "numberReady")]
    pub ready_replicas: u32,
    pub updated_replicas: u32,
    pub current_number_scheduled: u32,
    pub desired_number_scheduled: u32,
    pub active: Active,
    pub succeeded: u32,
    pub observed_generation: u64,
    pub conditions: List<Condition>,
}

/// The labels that the API server gives a Job's template unless `manualSelector` is set.
pub fn job_labels(name: &str, uid: &str) -> Labels {
    let uid = if uid.is_empty() { "(generated)" } else { uid };
    let pairs = [("job-name", name), ("controller-uid", uid)].into_iter();
    pairs.flat_map(|(key, value)| [(key.to_string(), value), (format!("batch.kubernetes.io/{key}"), value)]).collect()
}

/// A Job counts its running pods in `status.active`. A CronJob lists Jobs there, which counts as none.
#[derive(Debug, Default, Clone, Copy)]
pub struct Active(pub u32);

impl<'de> Deserialize<'de> for Active {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let count = serde_json::Value::deserialize(deserializer)?.as_u64();
        Ok(Self(count.and_then(|count| count.try_into().ok()).unwrap_or(0)))
    }
}
