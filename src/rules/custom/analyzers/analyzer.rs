//! This module defines what all analyzers share: their fields, their outcomes, and what they give back.

use serde::Deserialize;
use serde_json::Value;

use super::template;
use crate::model::{Evidence, Subject};
use crate::rules::custom::spec::{Flag, Item, flag};

/// The fields of all types of analyzer. Like troubleshoot, a type ignores those that are not its own.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Analyzer {
    #[serde(skip)]
    pub analyzer_type: String,
    #[serde(skip)]
    pub outcomes: Vec<Outcome>,
    #[serde(rename = "outcomes")]
    written_outcomes: Vec<WrittenOutcomes>,
    pub check_name: String,
    pub collector_name: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub namespaces: Vec<String>,
    pub selector: Vec<String>,
    pub storage_class_name: String,
    pub ingress_class_name: String,
    pub custom_resource_definition_name: String,
    pub ingress_name: String,
    pub secret_name: String,
    pub config_map_name: String,
    pub registry_name: String,
    pub key: String,
    pub filters: Value,
    pub restart_count: String,
    pub reason: String,
    pub file_name: String,
    pub exclude_files: Vec<String>,
    pub ignore_if_no_files: Flag,
    pub regex: String,
    pub regex_groups: String,
    pub path: String,
    pub json_path: String,
    pub yaml_path: String,
    pub value: String,
    pub expected_value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenOutcomes {
    fail: Option<Outcome>,
    warn: Option<Outcome>,
    pass: Option<Outcome>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Pass,
    Warn,
    Fail,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default)]
pub struct Outcome {
    #[serde(skip)]
    pub level: Level,
    pub when: String,
    pub message: String,
    pub uri: String,
}

/// An outcome that applies, and what it applies to.
#[derive(Default)]
pub struct Judgement {
    pub level: Level,
    pub message: String,
    pub uri: String,
    /// Its own title, where the analyzer's is a template.
    pub title: Option<String>,
    /// None for the cluster as a whole.
    pub subject: Option<Subject>,
    /// Tells apart the judgements of one subject.
    pub key: String,
    /// What the input shows, in words.
    pub seen: String,
    pub evidence: Vec<Evidence>,
    /// The workload whose own findings would explain this one.
    pub follows_from: Option<Subject>,
    pub verify: Option<String>,
}

/// Why an analyzer stopped before its end.
pub enum Stop {
    /// It has asked for something that is not read yet.
    Waiting,
    NotRun(String),
}

impl From<String> for Stop {
    fn from(reason: String) -> Self {
        Self::NotRun(reason)
    }
}

impl From<&str> for Stop {
    fn from(reason: &str) -> Self {
        Self::NotRun(reason.into())
    }
}

impl Analyzer {
    pub fn of(item: &Item) -> Result<Self, String> {
        let mut analyzer: Self = item.parse()?;
        analyzer.analyzer_type.clone_from(&item.kind);
        for WrittenOutcomes { fail, warn, pass } in std::mem::take(&mut analyzer.written_outcomes) {
            let given = [(Level::Fail, fail), (Level::Warn, warn), (Level::Pass, pass)];
            let first = given.into_iter().find_map(|(level, outcome)| Some(Outcome { level, ..outcome? }));
            analyzer.outcomes.push(first.ok_or("one of its outcomes has no `fail`, `warn` or `pass` with fields")?);
        }
        Ok(analyzer)
    }

    /// The first outcome that has no `when`, or whose `when` holds. `holds` gives None for one that it cannot read.
    pub fn first(&self, holds: impl Fn(&str) -> Option<bool>) -> Result<Option<&Outcome>, Stop> {
        for outcome in &self.outcomes {
            let when = outcome.when.trim();
            if when.is_empty() || holds(when).ok_or_else(|| unreadable(when))? {
                return Ok(Some(outcome));
            }
        }
        Ok(None)
    }

    /// The outcomes for a yes or a no. Without `when`, a pass is for a yes, and the others are for a no.
    pub fn for_answer(&self, answer: bool) -> Result<Vec<&Outcome>, Stop> {
        let mut applying = Vec::new();
        for outcome in &self.outcomes {
            let wanted = match outcome.when.trim() {
                "" => outcome.level == Level::Pass,
                when => flag(when).map_err(|_| unreadable(when))?,
            };
            applying.extend((wanted == answer).then_some(outcome));
        }
        Ok(applying)
    }

    /// The namespaces that it names. An empty name stands for all.
    pub fn scopes(&self) -> Vec<&str> {
        let named = self.namespaces.iter().chain([&self.namespace]).map(String::as_str).filter(|it| !it.is_empty());
        let named: std::collections::BTreeSet<_> = named.collect();
        if named.is_empty() { vec![""] } else { named.into_iter().collect() }
    }
}

pub fn unreadable(when: &str) -> Stop {
    format!("its condition `{when}` cannot be evaluated").into()
}

impl Outcome {
    pub fn judge(&self, seen: impl Into<String>) -> Judgement {
        Judgement { uri: self.uri.clone(), ..Judgement::new(self.level, &self.message, seen) }
    }

    /// As [`Self::judge`], with the message as a template.
    pub fn judge_with(&self, values: &Value, seen: impl Into<String>) -> Judgement {
        Judgement { message: template::fill(&self.message, values), ..self.judge(seen) }
    }
}

impl Judgement {
    pub fn new(level: Level, message: &str, seen: impl Into<String>) -> Self {
        Self { level, message: message.into(), seen: seen.into(), ..Self::default() }
    }

    pub fn about(self, subject: Subject) -> Self {
        Self { subject: Some(subject), ..self }
    }

    pub fn cite(mut self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    pub fn verify(self, command: impl Into<String>) -> Self {
        Self { verify: Some(command.into()), ..self }
    }
}
