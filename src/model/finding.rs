//! A finding says what is wrong, what proves it, and what to do about it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Basis, Edge, Effect, Episode, Evidence, Reason, Subject};

/// A finding code and its manual entry, which `explain` and the catalogue in the docs print.
#[derive(Debug, Serialize)]
pub struct Code {
    /// Public and permanent.
    pub id: &'static str,
    #[serde(skip)]
    pub effect: Effect,
    /// One line: what it means.
    pub title: &'static str,
    pub fires: &'static str,
    /// The look-alikes that do not raise it.
    pub quiet: &'static str,
    pub advice: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing, or probably meant.
    Info,
    /// Degraded, or about to be.
    Warning,
    /// Traffic or an upgrade is failing now.
    Critical,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Possible,
    Likely,
    Confirmed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Resolved,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        ["info", "warning", "critical"][self as usize]
    }
}

impl Confidence {
    pub fn as_str(self) -> &'static str {
        ["possible", "likely", "confirmed"][self as usize]
    }
}

impl State {
    pub fn as_str(self) -> &'static str {
        ["active", "resolved"][self as usize]
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Finding {
    /// Stable across runs and snapshots.
    pub id: String,
    /// What is seen.
    pub code: &'static str,
    /// Why. Null where the evidence does not decide.
    pub reason: Option<Reason>,
    pub severity: Severity,
    pub confidence: Confidence,
    pub state: State,
    pub subject: Subject,
    /// One sentence.
    pub summary: String,
    /// The values that the diagnosis rests on, by name.
    pub values: Map<String, Value>,
    /// The other objects that take part in the fault.
    pub related: Vec<Subject>,
    pub details: Vec<Detail>,
    pub evidence: Vec<Evidence>,
    /// The ids of the findings that explain this one, the best first.
    pub caused_by: Vec<String>,
    /// Objects that it takes down and that have no finding of their own, such as Ingresses.
    pub affects: Vec<Subject>,
    /// What else was considered, and why not.
    pub ruled_out: Vec<String>,
    pub fix: Vec<Fix>,
    /// Commands that show whether the fix worked.
    pub verify: Vec<String>,
    /// When the fault began, where the objects tell.
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    /// When snapshots showed it, oldest first. Empty for a single snapshot.
    pub history: Vec<Episode>,
    #[serde(skip)]
    pub effect: Effect,
    #[serde(skip)]
    pub edges: Vec<Edge>,
    #[serde(skip)]
    pub shared_cause: Option<Box<Finding>>,
    #[serde(skip)]
    pub weight: Weight,
    #[serde(skip)]
    pub plots: Vec<super::series::Plot>,
}

/// What ranks a finding, beside its severity and its symptoms.
#[derive(Debug, Clone, Copy, Default)]
pub struct Weight {
    /// It tells that something fails, and nothing of why.
    pub is_unexplained: bool,
    /// It has been so for hours.
    pub is_old: bool,
    /// A paste only lists its subject, and looks into others.
    pub is_bystander: bool,
    pub failing_pods: usize,
}

/// A labelled line of explanation.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Detail {
    pub label: &'static str,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Fix {
    pub text: String,
    /// Complete and shell-quoted. Anything that the user must supply is marked `FILL_IN`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// What replaying the fix on the snapshot gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
}

impl Fix {
    pub fn advice(text: impl Into<String>) -> Self {
        Self { text: text.into(), command: None, outcome: None }
    }

    pub fn run(text: impl Into<String>, command: String) -> Self {
        Self { command: Some(command), ..Self::advice(text) }
    }

    pub fn outcome(self, outcome: impl Into<String>) -> Self {
        Self { outcome: Some(outcome.into()), ..self }
    }
}

impl Finding {
    /// A confirmed, active finding.
    pub fn new(code: &'static Code, severity: Severity, subject: Subject, summary: impl Into<String>) -> Self {
        Self {
            id: format!("{}:{}/{}/{}", code.id, subject.kind, subject.namespace(), subject.name),
            code: code.id,
            reason: None,
            severity,
            confidence: Confidence::Confirmed,
            state: State::Active,
            subject,
            summary: summary.into(),
            values: Map::new(),
            related: Vec::new(),
            details: Vec::new(),
            evidence: Vec::new(),
            caused_by: Vec::new(),
            affects: Vec::new(),
            ruled_out: Vec::new(),
            fix: Vec::new(),
            verify: Vec::new(),
            since: None,
            history: Vec::new(),
            effect: code.effect,
            edges: Vec::new(),
            shared_cause: None,
            weight: Weight::default(),
            plots: Vec::new(),
        }
    }

    /// Active, and above info.
    pub fn is_problem(&self) -> bool {
        self.state == State::Active && self.severity > Severity::Info
    }

    /// From the cloud's records or a probe log. Such a finding may tell of something that is over.
    pub fn is_of_cloud(&self) -> bool {
        self.effect.is_from_records()
    }

    /// Its own citations, and those of the changes in its history.
    pub fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        let changes = self
            .history
            .iter_mut()
            .flat_map(|episode| [&mut episode.opened_by, &mut episode.applied_by, &mut episode.closed_by]);
        self.evidence.iter_mut().chain(changes.flatten().flat_map(|change| &mut change.evidence))
    }

    /// Tells apart findings of one code on one subject.
    pub fn keyed(mut self, key: &str) -> Self {
        self.id = format!("{}#{key}", self.id);
        self
    }

    pub fn reason(self, reason: impl Into<Option<Reason>>) -> Self {
        Self { reason: reason.into(), ..self }
    }

    /// Takes the place of its code's effect.
    pub fn effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// Records a value for programs to read. A `None` is left out.
    pub fn value(mut self, name: &str, value: impl Serialize) -> Self {
        self.values.extend(Some((name.into(), json!(value))).filter(|(_, value)| !value.is_null()));
        self
    }

    pub fn related(mut self, objects: impl IntoIterator<Item = Subject>) -> Self {
        self.related.extend(objects);
        self
    }

    pub fn confidence(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    pub fn over_if(self, is_over: bool) -> Self {
        Self { state: if is_over { State::Resolved } else { State::Active }, ..self }
    }

    pub fn since(self, since: Option<Timestamp>) -> Self {
        Self { since, ..self }
    }

    pub fn detail(self, label: &'static str, text: impl Into<String>) -> Self {
        self.details(label, [text.into()])
    }

    /// Adds a line for each text, so an `Option` adds one or none. An empty text adds none.
    pub fn details(mut self, label: &'static str, texts: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(texts.into_iter().filter(|text| !text.is_empty()).map(|text| Detail { label, text }));
        self
    }

    pub fn cite(self, evidence: Evidence) -> Self {
        self.cite_all([evidence])
    }

    pub fn cite_all(mut self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    pub fn rule_out(mut self, suspects: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.ruled_out.extend(suspects.into_iter().map(Into::into));
        self
    }

    pub fn fix(self, fix: Fix) -> Self {
        self.fixes([fix])
    }

    pub fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fix.extend(fixes);
        self
    }

    pub fn verify(mut self, command: String) -> Self {
        self.verify.push(command);
        self
    }

    /// Replaces a family's usual verify with one that fits this fault.
    pub fn verify_instead(self, command: String) -> Self {
        Self { verify: vec![command], ..self }
    }

    /// Names objects whose findings with these effects would be this one's cause.
    pub fn because_of(self, others: impl IntoIterator<Item = Subject>, effects: &'static [Effect]) -> Self {
        self.linked(others, effects, true, Basis::Proven)
    }

    /// As [`Self::because_of`], for a link that is only inferred.
    pub fn perhaps_because_of(self, others: impl IntoIterator<Item = Subject>, effects: &'static [Effect]) -> Self {
        self.linked(others, effects, true, Basis::Inferred)
    }

    /// Names objects whose findings with these effects this one would cause.
    pub fn explains(self, others: impl IntoIterator<Item = Subject>, effects: &'static [Effect]) -> Self {
        self.linked(others, effects, false, Basis::Proven)
    }

    /// As [`Self::explains`], for a link that is inferred once all findings are there.
    pub fn add_symptoms(&mut self, others: Vec<Subject>, effects: &'static [Effect]) {
        let edge = |other| Edge { other, effects, other_is_cause: false, basis: Basis::Inferred };
        self.edges.extend(others.into_iter().map(edge));
    }

    /// Names a cause that becomes a root of its own if a finding on another subject names it too.
    pub fn shares_cause(self, root: impl Into<Option<Finding>>) -> Self {
        Self { shared_cause: root.into().map(Box::new), ..self }
    }

    fn linked(
        mut self,
        others: impl IntoIterator<Item = Subject>,
        effects: &'static [Effect],
        other_is_cause: bool,
        basis: Basis,
    ) -> Self {
        self.edges.extend(others.into_iter().map(|other| Edge { other, effects, other_is_cause, basis }));
        self
    }
}
