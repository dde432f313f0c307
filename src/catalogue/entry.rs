//! Reads one entry of the catalogue. An entry says how to recognise a failure, who is at fault, why it happens, and
//! what to do.

use itertools::Itertools;
use serde::Deserialize;
use serde::de::{DeserializeOwned, value};
use serde_json::{Map, Value};

use super::EntryPattern;
use super::fields::{Fields, Flaw};
use super::template::{Template, outline};
use crate::model::{Code, Effect, Reason, Severity};

const FIELDS: &[&str] = &[
    "code", "match", "unless", "needs", "kind", "when", "reason", "subject", "server", "severity", "summary", "why",
    "fix", "command", "verify", "causes", "source", "fires", "quiet", "sign", "product",
];
const CAUSE_FIELDS: &[&str] = &["cause", "seen", "check", "fix"];

pub type EntryText = Template<Variable>;

#[derive(Clone)]
pub struct Entry {
    pub code: &'static Code,
    pub pattern: EntryPattern,
    pub unless: Option<EntryPattern>,
    /// Some line of the input must match this too.
    pub needs: Option<EntryPattern>,
    pub condition: Option<SubjectCondition>,
    pub reason: Option<Reason>,
    pub blame: AtFault,
    /// The image of the server that is at fault, for a message that its clients print too.
    pub server: Option<EntryPattern>,
    /// `Info` marks a frightening message that is harmless.
    pub severity: Severity,
    pub summary: EntryText,
    pub why: Option<EntryText>,
    pub fix: Option<EntryText>,
    pub command: Option<EntryText>,
    pub verify: Option<EntryText>,
    /// The likeliest first.
    pub causes: Vec<UsualCause>,
    /// Where the message and its meaning were checked.
    pub source: Option<String>,
    /// What the message says in the terms of the rules that compute, and the server whose message it is.
    pub sign: Option<String>,
    pub product: Option<String>,
    pub fires: Vec<String>,
    pub quiet: Vec<String>,
}

/// What the object that a message is about must be like. The CEL is compiled only once the message has been seen.
#[derive(Clone)]
pub struct SubjectCondition {
    pub kind: String,
    pub when: String,
}

/// Who is at fault.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum AtFault {
    /// Whoever printed the message, or the object that it is about.
    #[default]
    #[serde(rename = "self")]
    Speaker,
    #[serde(rename = "node")]
    Node,
}

/// One of the usual causes of a message.
#[derive(Clone)]
pub struct UsualCause {
    pub cause: EntryText,
    /// A line of the input that picks this cause.
    pub seen: Option<EntryPattern>,
    /// A command that tells it from the others.
    pub check: Option<EntryText>,
    pub fix: Option<EntryText>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Variable {
    Capture(String),
    Name,
    Namespace,
    /// `deployment/web`
    Reference,
    Pod,
    Node,
}

impl Entry {
    pub fn read(fields: Fields) -> Result<Self, Flaw> {
        fields.only("a rule with `match`", FIELDS)?;
        let pattern = fields.required_as("match", EntryPattern::new)?;
        let compile = |source: &str| text(source, &pattern);
        let causes: Vec<Map<String, Value>> = fields.parsed("causes")?.unwrap_or_default();
        let cause = |(index, own)| {
            let flawed = |flaw: Flaw| Flaw { field: format!("causes[{index}].{}", flaw.field), ..flaw };
            UsualCause::read(Fields(own), &pattern).map_err(flawed)
        };
        Ok(Self {
            code: manual_entry(fields)?,
            unless: fields.compiled("unless", EntryPattern::new)?,
            needs: fields.compiled("needs", EntryPattern::new)?,
            condition: SubjectCondition::read(fields)?,
            reason: fields.compiled("reason", reason)?,
            blame: fields.parsed("subject")?.unwrap_or_default(),
            server: fields.compiled("server", EntryPattern::new)?,
            severity: fields.parsed("severity")?.unwrap_or(Severity::Warning),
            summary: fields.required_as("summary", compile)?,
            why: fields.compiled("why", compile)?,
            fix: fields.compiled("fix", compile)?,
            command: fields.compiled("command", compile)?,
            verify: fields.compiled("verify", compile)?,
            causes: causes.iter().enumerate().map(cause).try_collect()?,
            source: fields.text("source")?,
            sign: fields.text("sign")?,
            product: fields.text("product")?,
            fires: fields.list("fires")?,
            quiet: fields.list("quiet")?,
            pattern,
        })
    }

    pub fn is_harmless(&self) -> bool {
        self.severity == Severity::Info
    }

    pub(super) fn is_excepted(&self, message: &str) -> bool {
        self.unless.as_ref().is_some_and(|unless| unless.is_in(message))
    }

    /// Runs the entry's own examples.
    pub fn check_examples(&self) -> Result<(), Flaw> {
        let is_match = |example: &str| self.pattern.is_in(example) && !self.is_excepted(example);
        if let Some(missed) = self.fires.iter().find(|example| !is_match(example)) {
            return Err(Flaw::new("fires", format!("the rule does not match {missed:?}")));
        }
        let has_context = |example: &str| self.needs.as_ref().is_none_or(|needs| needs.is_in(example));
        match self.quiet.iter().find(|example| is_match(example) && has_context(example)) {
            Some(matched) => Err(Flaw::new("quiet", format!("the rule matches {matched:?}"))),
            None => Ok(()),
        }
    }
}

impl SubjectCondition {
    fn read(fields: Fields) -> Result<Option<Self>, Flaw> {
        match (fields.text("kind")?, fields.text("when")?) {
            (Some(kind), when) => Ok(Some(Self { kind, when: when.unwrap_or_else(|| "true".into()) })),
            (None, Some(_)) => {
                Err(Flaw::new("kind", "it is missing; `when` needs the kind of object that it is about"))
            }
            (None, None) => Ok(None),
        }
    }
}

impl UsualCause {
    fn read(fields: Fields, pattern: &EntryPattern) -> Result<Self, Flaw> {
        fields.only("a cause", CAUSE_FIELDS)?;
        let compile = |source: &str| text(source, pattern);
        Ok(Self {
            cause: fields.required_as("cause", compile)?,
            seen: fields.compiled("seen", EntryPattern::new)?,
            check: fields.compiled("check", compile)?,
            fix: fields.compiled("fix", compile)?,
        })
    }
}

impl Variable {
    fn parse(source: &str, pattern: &EntryPattern) -> Result<Self, String> {
        match source.trim() {
            "subject.name" => Ok(Self::Name),
            "subject.namespace" => Ok(Self::Namespace),
            "subject.ref" => Ok(Self::Reference),
            "pod" => Ok(Self::Pod),
            "node" => Ok(Self::Node),
            other => match other.strip_prefix("captures.") {
                Some(group) if pattern.has_group(group) => Ok(Self::Capture(group.into())),
                Some(group) => Err(format!("`match` has no group named `{group}`")),
                None => Err(format!(
                    "there is no value `{other}`; there are captures.NAME, subject.name, subject.namespace, subject.ref, pod and node"
                )),
            },
        }
    }

    /// What stands for the value where it is not known.
    pub fn placeholder(&self) -> String {
        let name = match self {
            Self::Capture(group) => &group.to_uppercase(),
            Self::Name => "NAME",
            Self::Namespace => "NAMESPACE",
            Self::Reference => "KIND/FILL_IN_NAME",
            Self::Pod => "POD",
            Self::Node => "NODE",
        };
        format!("FILL_IN_{name}")
    }
}

/// The variant that an entry's `sign` or `product` names.
pub fn named<T: DeserializeOwned>(name: &Option<String>) -> Option<T> {
    T::deserialize(value::StrDeserializer::<value::Error>::new(name.as_deref()?)).ok()
}

fn text(source: &str, pattern: &EntryPattern) -> Result<EntryText, String> {
    Template::compile(source, |value| Variable::parse(value, pattern))
}

fn reason(name: &str) -> Result<Reason, String> {
    Reason::named(name).ok_or_else(|| format!("there is no reason `{name}`; `inquest explain` lists them"))
}

/// The entry is leaked, because findings refer to it as `&'static`, as they do to those of the built-in rules.
fn manual_entry(fields: Fields) -> Result<&'static Code, Flaw> {
    let outlined = |field| Ok(&*outline(&fields.text(field)?.unwrap_or_default()).leak());
    Ok(Box::leak(Box::new(Code {
        id: fields.code()?.leak(),
        effect: Effect::Blocks,
        title: outlined("summary")?,
        fires: format!("When a message matches `{}`.", fields.required("match")?).leak(),
        quiet: "An error that has stopped, or that a healthy pod printed once.",
        advice: outlined("fix")?,
    })))
}
