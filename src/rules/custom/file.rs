//! This module reads a file of rules. Whatever can be wrong with a rule before it meets an object is an error here,
//! with its line.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::expression::Expression;
use super::kind::KindName;
use super::slips::common_slip;
use super::spec::{self, Spec};
use crate::catalogue::fields::{Fields, Flaw};
use crate::catalogue::{Entry, SubjectCondition, template};
use crate::input::Limits;
use crate::input::yaml::{self, Fault, outline};
use crate::mask::pattern;
use crate::model::{Code, Effect, Severity};

const FIELDS: [&str; 13] = [
    "code",
    "kind",
    "when",
    "log",
    "severity",
    "summary",
    "fix",
    "command",
    "verify",
    "cite",
    "explains",
    "title",
    "description",
];

/// The prefixes that users may not take. The list never grows, since that would refuse rule files that work today.
const RESERVED: [&str; 19] = [
    "service",
    "dependency",
    "lb",
    "pod",
    "node",
    "control-plane",
    "workload",
    "admission",
    "route",
    "rollout",
    "autoscaler",
    "object",
    "manifest",
    "gke",
    "probe",
    "config",
    "image",
    "scheduling",
    "storage",
];

pub type Template = template::Template<Expression>;

/// One element of a user's `rules`, or a whole spec.
pub enum OwnRule {
    OnObjects(Box<Rule>),
    /// An entry like those of the catalogue, and its `FILE:LINE`.
    OnMessages(Box<Entry>, String),
    Spec(Spec),
}

impl OwnRule {
    pub fn id_and_place(&self) -> Option<(&'static str, &str)> {
        match self {
            Self::OnObjects(rule) => Some((rule.code.id, &rule.place)),
            Self::OnMessages(entry, place) => Some((entry.code.id, place)),
            Self::Spec(_) => None,
        }
    }
}

pub struct Rule {
    pub code: &'static Code,
    /// `FILE:LINE`
    pub place: String,
    pub kind: KindName,
    pub when: Option<Expression>,
    pub log: Option<Regex>,
    pub severity: Severity,
    pub summary: Template,
    pub fix: Template,
    pub command: Option<Template>,
    pub verify: Option<Template>,
    pub cite: Vec<String>,
    pub explains: Vec<Template>,
}

impl Rule {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let texts =
            [&self.summary, &self.fix].into_iter().chain(&self.command).chain(&self.verify).chain(&self.explains);
        self.when.iter().chain(texts.flat_map(Template::values))
    }
}

/// An error starts with `FILE:LINE: `.
pub fn read(path: &str, text: &str) -> Result<Vec<OwnRule>, String> {
    if let Some(spec) = spec::read(path, text)? {
        return Ok(vec![OwnRule::Spec(spec)]);
    }
    let document = yaml::general::parse(text, &Limits::default()).map_err(|fault| match fault {
        Fault::Syntax { message, line } => {
            let (line, message) = common_slip(text).unwrap_or((line, &message));
            format!("{path}:{line}: this is not valid YAML: {message}")
        }
        Fault::Limit(reason) => format!("{path}:1: {reason}"),
    })?;
    let mut lines = BTreeMap::new();
    outline::visit(text, |field| {
        lines.entry(field.path.to_owned()).or_insert(field.start.line);
        ControlFlow::Continue(())
    });
    let Some(rules) = document["rules"].as_array() else {
        return Err(format!("{path}:1: a file of rules has a list named `rules` at its top"));
    };
    let read_rule = |(index, fields): (usize, &Value)| {
        // A field that the rule lacks has the rule's own line.
        let place = |field: &str| {
            let line = lines.get(&format!("rules[{index}].{field}")).or(lines.get(&format!("rules[{index}]")));
            format!("{path}:{}", line.unwrap_or(&1))
        };
        let fields = fields.as_object().cloned().unwrap_or_default();
        let read = match fields.contains_key("match") {
            true => entry(Fields(&fields)).map(|entry| OwnRule::OnMessages(entry.into(), place("code"))),
            false => rule(Fields(&fields), place("code")).map(|rule| OwnRule::OnObjects(rule.into())),
        };
        read.map_err(|Flaw { field, reason }| format!("{}: `{field}`: {reason}", place(&field)))
    };
    rules.iter().enumerate().map(read_rule).collect()
}

fn entry(fields: Fields) -> Result<Entry, Flaw> {
    own_code(fields)?;
    if let Some(field) = ["sign", "product"].iter().find(|field| fields.0.contains_key(**field)) {
        return Err(Flaw::new(field, "only built-in entries have this field"));
    }
    let entry = Entry::read(fields)?;
    entry.check_examples()?;
    entry.condition.as_ref().map(as_rule).transpose()?;
    Ok(entry)
}

/// A rule that matches the objects which meet an entry's condition.
pub fn as_rule(condition: &SubjectCondition) -> Result<Rule, Flaw> {
    let fields =
        [("code", "entry.when"), ("summary", "meets it"), ("kind", &*condition.kind), ("when", &*condition.when)];
    rule(Fields(&fields.into_iter().map(|(name, text)| (name.to_owned(), Value::from(text))).collect()), String::new())
}

fn rule(fields: Fields, place: String) -> Result<Rule, Flaw> {
    let hint = if fields.0.contains_key("kind") { "" } else { ". A rule about a message needs `match`, and no `kind`" };
    fields.only("a rule", &FIELDS).map_err(|flaw| Flaw { reason: flaw.reason + hint, ..flaw })?;
    let (id, kind, summary) = (own_code(fields)?, fields.required("kind")?, fields.required("summary")?);
    if !pattern!(r"^[A-Za-z][A-Za-z0-9_-]*(?:\.[A-Za-z0-9-]+)*$").is_match(&kind) {
        return Err(Flaw::new("kind", "write one kind in ASCII, such as Deployment or certificates.cert-manager.io"));
    }
    let log = fields.compiled("log", |source| Regex::new(source).map_err(|error| error.to_string()))?;
    let compile_text = |source: &str| Template::compile(source, |value| Expression::compile(value, log.is_some()));
    let when = fields.compiled("when", |source| Expression::condition(source, log.is_some()))?;
    if when.is_none() && log.is_none() {
        return Err(Flaw::new("when", "it is missing; a rule needs `when`, `log` or both"));
    }
    let explains: Vec<_> = fields.list("explains")?.iter().map(|source| target(source, compile_text)).try_collect()?;
    let advice = fields.text("fix")?.unwrap_or_else(|| "Change it so that the rule no longer matches".into());
    let conditions = [("it satisfies", fields.text("when")?), ("a line of its log matches", fields.text("log")?)];
    let conditions = conditions
        .iter()
        .filter_map(|(lead, text)| Some(format!("{lead} `{}`", text.as_ref()?.split_whitespace().join(" "))));
    let description = fields.text("description")?.map(|text| format!("{} ", text.trim())).unwrap_or_default();
    let code = Code {
        id: id.leak(),
        // A rule that explains nothing is a matter of policy, and must not outrank an outage of its severity.
        effect: if explains.is_empty() { Effect::Leftover } else { Effect::Blocks },
        title: fields.text("title")?.unwrap_or_else(|| format!("{kind} {}", template::outline(&summary))).leak(),
        fires: format!("{description}On each {kind}, when {}. From {place}.", { conditions }.join(" and ")).leak(),
        quiet: "When a field that it reads is missing, masked or unknown, or a kind that it looks at was not collected.",
        advice: template::outline(&advice).leak(),
    };
    Ok(Rule {
        code: Box::leak(Box::new(code)),
        severity: fields.parsed("severity")?.unwrap_or(Severity::Warning),
        summary: fields.required_as("summary", compile_text)?,
        fix: compile_text(&advice).map_err(|reason| Flaw::new("fix", reason))?,
        command: fields.compiled("command", compile_text)?,
        verify: fields.compiled("verify", compile_text)?,
        cite: fields.list("cite")?.iter().map(|field| field.trim_start_matches("object.").into()).collect(),
        kind: KindName(kind),
        place,
        when,
        log,
        explains,
    })
}

fn own_code(fields: Fields) -> Result<String, Flaw> {
    let code = fields.code()?;
    match code.split('.').next().filter(|prefix| RESERVED.contains(prefix)) {
        Some(prefix) => Err(Flaw::new("code", format!("built-in codes start with `{prefix}.`; choose another prefix"))),
        None => Ok(code),
    }
}

fn target(source: &str, compile: impl Fn(&str) -> Result<Template, String>) -> Result<Template, Flaw> {
    let target = compile(source).map_err(|reason| Flaw::new("explains", reason))?;
    match source == "workload" || source.contains('/') {
        true => Ok(target),
        false => Err(Flaw::new("explains", "write `workload`, KIND/NAME or KIND/NAMESPACE/NAME")),
    }
}
