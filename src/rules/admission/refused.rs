//! Builds the parts that all findings about refused pods have in common.

use serde_json::Value;

use crate::facts::Facts;
use crate::facts::admission::Denial;
use crate::facts::quota::NamespaceLimits;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Reason, Severity, Subject, Workload};
use crate::rules::checks::recovery;
use crate::rules::pod::commands::patch_template;
use crate::rules::pod::commands::with_manager;
use crate::wording::shell::kubectl;
use crate::wording::words::{brief, count};

pub const CODE: Code = Code {
    id: "workload.create-denied",
    effect: Effect::PodsMissing,
    title: "The API server refuses a workload's pods",
    fires: "A workload has fewer pods than it wants, and a ReplicaFailure condition or a FailedCreate event says why: a \
            quota, a LimitRange, Pod Security, a missing ServiceAccount, or a webhook that refuses or cannot be reached. \
            Where the events are gone, the template is checked against the quotas and ServiceAccounts.",
    quiet: "An old refusal, when the workload has since got its pods.",
    advice: "Remove what refuses them. The controller retries by itself, but waits up to 17 minutes between tries; \
             any change to its object, such as an annotation, makes it try at once.",
};

pub const SHARED: Code = Code {
    id: "admission.shared-refusal",
    effect: Effect::Blocks,
    title: "One admission check refuses the pods of several workloads",
    fires: "Two or more workloads are refused by the same webhook, policy, LimitRange or Pod Security level, or for the \
            same ServiceAccount that does not exist.",
    quiet: "A refusal of one workload, which is the reason of its own finding.",
    advice: "Repair or change that check, which frees all the workloads at once.",
};

/// One workload's refusal.
pub struct Refused<'r, 'a> {
    pub facts: &'r Facts<'a>,
    pub denial: &'r Denial<'a>,
    pub subject: Subject,
    pub limits: &'r NamespaceLimits<'a>,
    /// Whether a Service selects its pod template.
    pub has_service: bool,
}

impl<'a> Refused<'_, 'a> {
    pub fn workload(&self) -> &'a Found<Workload> {
        self.denial.workload
    }

    pub fn message(&self) -> &'a str {
        self.denial.message.unwrap_or_default()
    }

    pub fn finding(&self, reason: impl Into<Option<Reason>>, cause: impl std::fmt::Display) -> Finding {
        let Denial { workload, wanted, present, message, .. } = self.denial;
        let top = self.facts.workload(&self.subject).unwrap_or(workload);

        let is_outage = top.status.ready_replicas == 0 && workload.kind != "Job" && self.has_service;
        let severity = if is_outage { Severity::Critical } else { Severity::Warning };
        Finding::new(&CODE, severity, self.subject.clone(), format!("{} cannot create pods: {cause}", self.subject))
            .reason(reason)
            .confidence(if message.is_some() { Confidence::Confirmed } else { Confidence::Likely })
            .since(self.denial.since)
            .detail("pods", format!("{} has {present} of {}", workload.subject(), count(*wanted as usize, "pod")))
            .details("message", message.map(brief))
            .cite(self.denial.evidence.clone())
            .verify(recovery(&self.subject))
    }

    /// The finding on what refuses, for when it refuses other workloads too.
    pub fn root(&self, subject: Subject, reason: Reason, summary: String) -> Finding {
        Finding::new(&SHARED, Severity::Info, subject, summary)
            .keyed(reason.as_str())
            .reason(reason)
            .details("message", self.denial.message.map(brief))
            .cite(self.denial.evidence.clone())
            .verify(recovery(&self.subject))
    }

    /// Changes the pod template by a strategic merge patch of its `spec`.
    pub fn edit(&self, text: String, spec: Value) -> Fix {
        match self.subject.kind.as_str() {
            "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "CronJob" => {
                let text = with_manager(text, self.facts.workload(&self.subject).map(|workload| &workload.metadata));
                Fix::run(text, patch_template(&self.subject, spec))
            }
            _ => Fix::advice(format!("{text}, in its manifest, and create it again")),
        }
    }
}

/// Any change to its object ends a controller's back-off, and an annotation restarts no pod. A Deployment
/// copies its annotations to its ReplicaSet.
pub fn retry(workload: &Found<Workload>) -> Fix {
    let command = format!("{} --overwrite retried=\"$(date +%s)\"", kubectl("annotate", &workload.subject()));
    Fix::run("Then have it try again now, not after its back-off", command)
}
