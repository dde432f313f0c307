//! An entry is one line of a timeline. Every source gives entries of this one form.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Action, Change, Evidence, Severity, Str, Subject, When, by_whom};

/// Where an entry comes from. Entries of one instant are listed in this order, which puts causes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Note,
    Audit,
    Key,
    Operation,
    Stage,
    Disk,
    Release,
    Watch,
    Write,
    Cordon,
    Rollout,
    Snapshot,
    Container,
    Condition,
    Event,
    Probe,
    Alert,
    Finding,
}

impl Source {
    /// Its name, and what it cannot show.
    fn facts(self) -> (&'static str, &'static str) {
        match self {
            Self::Note => ("note", "the author's own words, not checked against the evidence"),
            Self::Audit => ("audit", "only the period that the log covers, and the requests that its policy records"),
            Self::Watch => ("watch", "a watch names the tool that wrote, and not the user"),
            Self::Key => ("key", "a version's creation stands in for when it became primary"),
            Self::Operation => ("operation", "old operations are dropped, and only the cloud's log names a caller"),
            Self::Stage => ("stage", "a stage is dated only by the snapshots around its start"),
            Self::Disk => ("disk", "only disks that still existed"),
            Self::Write => {
                ("write", "managedFields keep each manager's last write, not the earlier ones or their values")
            }
            Self::Cordon => ("cordon", "a cordon that was lifted before a snapshot leaves only events"),
            Self::Rollout => ("rollout", "only the ReplicaSets that a Deployment still keeps"),
            Self::Snapshot => ("snapshot", "what came and went between two snapshots is not seen"),
            Self::Container => ("container", "a pod keeps one earlier termination for each container"),
            Self::Condition => ("condition", "each condition keeps its last transition only"),
            Self::Event => ("event", "the API server drops an event an hour after its last repeat, by default"),
            Self::Probe => ("probe", "an outage between two samples is not seen"),
            Self::Alert => ("alert", "a list shows only what fired when it was saved; the series ALERTS has the past"),
            Self::Release => ("release", "Helm, Argo CD and Flux each keep only their last few releases"),
            Self::Finding => ("finding", ""),
        }
    }

    pub fn as_str(self) -> &'static str {
        self.facts().0
    }

    pub fn limit(self) -> &'static str {
        self.facts().1
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Hidden unless asked for.
    Routine,
    Info,
    /// Something that was wrong is right again.
    Recovery,
    Warning,
    Critical,
}

impl Level {
    pub fn as_str(self) -> &'static str {
        ["routine", "info", "recovery", "warning", "critical"][self as usize]
    }
}

impl From<Severity> for Level {
    fn from(severity: Severity) -> Self {
        [Self::Info, Self::Warning, Self::Critical][severity as usize]
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Entry {
    #[serde(flatten)]
    pub when: When,
    pub subject: Subject,
    pub summary: String,
    pub source: Source,
    pub level: Level,
    /// How many times it happened; above 1 when repeats were folded into it.
    pub count: u32,
    /// The last repeat, or the end of something that lasted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub until: Option<Timestamp>,
    /// The field manager or the caller.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The user or service account, where an audit log tells.
    pub actor: Option<String>,
    /// Who logged in, when they impersonated the actor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impersonator: Option<String>,
    /// For what a controller did, the change that it was answering.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_off_by: Option<Box<AnsweredChange>>,
    /// The workload that the subject belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<Subject>,
    pub evidence: Vec<Evidence>,
    /// Entries of one workload and source with the same key are repeats. Empty for one that never folds.
    #[serde(skip)]
    pub(super) fold_key: Str,
    /// What happened in a few words, without the names that differ from object to object.
    #[serde(skip)]
    pub headline: Str,
    /// It tells of a write to an object in the cluster.
    #[serde(skip)]
    pub is_change: bool,
    /// How many pods were folded into it, if more than one.
    #[serde(skip)]
    pub pods: u32,
    /// The namespace that a release was deployed to, where that is known.
    #[serde(skip)]
    pub deployed_to: Option<Str>,
}

/// A change that a controller answered.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct AnsweredChange {
    pub subject: Subject,
    pub summary: String,
    pub actor: Option<String>,
    #[schemars(with = "String")]
    pub time: Timestamp,
}

impl Entry {
    pub(in crate::replay) fn new(source: Source, level: Level, when: When, subject: Subject) -> Self {
        let (summary, evidence, fold_key, headline, is_change, pods) = Default::default();
        let (until, by, actor, impersonator, set_off_by, owner) = Default::default();
        Self {
            when,
            subject,
            summary,
            source,
            level,
            count: 1,
            until,
            by,
            actor,
            impersonator,
            set_off_by,
            owner,
            evidence,
            fold_key,
            headline,
            is_change,
            pods,
            deployed_to: None,
        }
    }

    /// Cloud records, probe logs and notes: few, and collected because they bear on the incident.
    pub fn is_outside_cluster(&self) -> bool {
        match self.source {
            Source::Note | Source::Key | Source::Operation | Source::Stage | Source::Disk | Source::Probe => true,
            Source::Audit => !self.is_change,
            _ => false,
        }
    }

    /// Whether a person or a deploy tool asked for it, and no controller did.
    pub fn is_deliberate(&self) -> bool {
        const MADE_BY_CONTROLLERS: [&str; 7] =
            ["Pod", "ReplicaSet", "Job", "Node", "EndpointSlice", "Endpoints", "Lease"];
        let tool = self.by.as_deref().unwrap_or_default();
        let is_controller = tool.starts_with("kube-") || matches!(tool, "kubelet" | "k3s");
        let is_by_hand = tool.starts_with("kubectl") || self.source == Source::Cordon;
        let is_write = self.is_change || matches!(self.source, Source::Write | Source::Rollout | Source::Cordon);
        let is_derived = MADE_BY_CONTROLLERS.contains(&self.subject.kind.as_str()) || self.pods > 0;
        is_write
            && self.level == Level::Info
            && self.set_off_by.is_none()
            && !is_controller
            && (is_by_hand || !is_derived)
    }

    pub fn by_whom(&self) -> Option<String> {
        by_whom(
            self.actor.as_deref(),
            self.impersonator.as_deref(),
            self.by.as_deref().filter(|by| self.actor.as_deref() != Some(by)),
        )
    }

    pub(in crate::replay) fn made(self, change: &Change) -> Self {
        let is_step = |step: &&str| !matches!(*step, "spec" | "template" | "metadata" | "containers");
        let field = change
            .fields
            .first()
            .and_then(|field| field.split('.').filter_map(|step| step.split('[').next()).find(is_step));
        let headline = match (change.action, field) {
            (Action::Changed, _) if change.is_restart() => "restarted".into(),
            (Action::Changed, Some("unschedulable")) => change.summary.clone(),
            (Action::Changed, Some(field)) => format!("{field} changed"),
            (action, _) => action.as_str().into(),
        };
        let entry = Self { actor: change.actor.clone(), impersonator: change.impersonator.clone(), ..self };
        entry.say(&change.summary).headline(headline).by(change.by.as_deref()).cite_all(change.evidence.iter().cloned())
    }

    pub(super) fn set_off_by(self, change: Option<&Change>) -> Self {
        let order = |Change { subject, summary, actor, when, .. }: &Change| {
            Box::new(AnsweredChange {
                subject: subject.clone(),
                summary: summary.clone(),
                actor: actor.clone(),
                time: when.time,
            })
        };
        Self { set_off_by: change.map(order), ..self }
    }

    pub(in crate::replay) fn headline(self, headline: impl Into<Str>) -> Self {
        Self { headline: headline.into(), ..self }
    }

    /// For a call to the cloud, whose log names the user and no tool.
    pub(super) fn called_by(self, user: Option<&str>) -> Self {
        let entry = self.by(user);
        Self { actor: entry.by.clone(), ..entry }
    }

    /// The workload if there is one, else the subject.
    pub fn top(&self) -> &Subject {
        self.owner.as_ref().unwrap_or(&self.subject)
    }

    pub fn end(&self) -> Timestamp {
        self.until.unwrap_or(self.when.time)
    }

    pub(super) fn owned_by(self, owner: Subject) -> Self {
        Self { owner: (owner != self.subject).then_some(owner), ..self }
    }

    pub(super) fn until(self, until: Option<Timestamp>) -> Self {
        Self { until: until.filter(|until| *until > self.when.time), ..self }
    }

    pub(in crate::replay) fn say(self, summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..self }
    }

    pub(super) fn by(self, by: Option<&str>) -> Self {
        Self { by: by.filter(|by| !by.is_empty()).map(Into::into), ..self }
    }

    pub(super) fn folds_by(self, fold_key: impl Into<Str>) -> Self {
        Self { fold_key: fold_key.into(), ..self }
    }

    pub(super) fn cite(self, evidence: Evidence) -> Self {
        self.cite_all([evidence])
    }

    pub(in crate::replay) fn cite_all(mut self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        self.evidence.extend(evidence);
        self.evidence.shrink_to_fit();
        self
    }
}
