//! This module turns what an analyzer gave into what is reported: one check, and a finding for each failure or warning.

use std::collections::HashMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::analyzer::{Judgement, Level, Stop};
use crate::mask::{self, pattern};
use crate::model::{Code, Effect, Finding, Fix, Gap, Severity, Subject};
use crate::rules::custom::spec::{Item, flag, is_template};
use crate::wording::shell::kubectl;
use crate::wording::words::capitalized;

/// The fields that say what an analyzer is about, for one without a `checkName`.
const NAMING: [&str; 12] = [
    "name",
    "storageClassName",
    "ingressClassName",
    "customResourceDefinitionName",
    "ingressName",
    "secretName",
    "configMapName",
    "registryName",
    "reason",
    "collectorName",
    "fileName",
    "namespace",
];
const MOST_CITED: usize = 3;
const LONGEST_CODE: usize = 60;

/// One analyzer of a troubleshoot.sh spec, and how it came out.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Check {
    /// That of its findings.
    pub code: &'static str,
    /// The name of its spec.
    pub spec: String,
    /// Its type, such as `textAnalyze`.
    pub analyzer: String,
    pub title: String,
    /// The worst, where it judged several objects or files.
    pub outcome: CheckOutcome,
    /// The spec's words for that outcome.
    pub message: Option<String>,
    pub uri: Option<String>,
    pub strict: bool,
    /// Why it did not run, or ran on a part only.
    pub unchecked: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CheckOutcome {
    Fail,
    Warn,
    Pass,
    /// It ran, and none of its outcomes applies.
    NoOutcome,
    /// It is not supported, or the input lacks what it reads.
    NotRun,
    /// The spec turns it off.
    Excluded,
}

impl Check {
    pub fn gap(&self) -> Option<Gap> {
        Some(Gap::new(format!("check \"{}\"", self.title), self.unchecked.clone()?))
    }
}

fn one_line(text: &str) -> String {
    mask::text(&text.split_whitespace().join(" ")).into()
}

/// Its `checkName`, or else its type in words and what it is about.
fn title(item: &Item) -> String {
    let name = item.text("checkName").trim();
    if !name.is_empty() && !is_template(name) {
        return one_line(name);
    }
    let words = pattern!("[A-Z]").replace_all(&item.kind, " $0").to_lowercase();
    let about = NAMING.iter().map(|field| item.text(field)).find(|text| !text.is_empty() && !is_template(text));
    one_line(&format!("{} {}", capitalized(&words), about.unwrap_or_default()))
}

/// A code for each analyzer, from its title.
pub fn codes(items: &[Item]) -> Vec<&'static Code> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    let code = |item: &Item| {
        let title = title(item);
        let lower = title.to_lowercase();
        let words = pattern!("[a-z0-9]+").find_iter(&lower).map(|word| word.as_str()).join("-");
        let name = words[..words.len().min(LONGEST_CODE)].trim_end_matches('-');
        let mut id = format!("troubleshoot.{}", if name.is_empty() { "check" } else { name });
        while let number @ 2.. = *uses.entry(id.clone()).and_modify(|number| *number += 1).or_insert(1) {
            id = format!("{id}-{number}");
        }
        &*Box::leak(Box::new(Code {
            id: id.leak(),
            // A vendor's requirement must not outrank an outage.
            effect: Effect::Leftover,
            title: title.leak(),
            fires: format!("The `{}` analyzer at {} gives `fail` or `warn`.", item.kind, item.place).leak(),
            quiet: "When it passes, is excluded, or cannot run because the input lacks what it reads.",
            advice: "Follow the message and the link that the spec gives.",
        }))
    };
    items.iter().map(code).collect()
}

pub fn conclude(
    code: &'static Code,
    item: &Item,
    judgements: Vec<Judgement>,
    stop: Option<Stop>,
) -> (Check, Vec<Finding>) {
    let unchecked = stop.map(|stop| match stop {
        Stop::NotRun(reason) => one_line(&reason),
        Stop::Waiting => "the input could not be read a second time".into(),
    });
    // A pass on a part of the data is no pass.
    let counted = judgements.iter().filter(|it| it.level > Level::Pass || unchecked.is_none());
    let worst = counted.rev().max_by_key(|it| it.level);
    let outcome = match worst.map(|it| it.level) {
        Some(Level::Fail) => CheckOutcome::Fail,
        Some(Level::Warn) => CheckOutcome::Warn,
        Some(Level::Pass) => CheckOutcome::Pass,
        None if unchecked.is_some() => CheckOutcome::NotRun,
        None if item.is_excluded() => CheckOutcome::Excluded,
        None => CheckOutcome::NoOutcome,
    };
    let check = Check {
        code: code.id,
        spec: item.spec.clone(),
        analyzer: item.kind.clone(),
        title: code.title.into(),
        outcome,
        message: worst.map(|it| one_line(&it.message)).filter(|message| !message.is_empty()),
        uri: worst.and_then(link),
        strict: flag(item.text("strict")) == Ok(true),
        unchecked,
    };
    let mut problems = judgements.into_iter().filter(|it| it.level > Level::Pass).collect_vec();
    if check.strict && outcome == CheckOutcome::NotRun {
        let reason = check.unchecked.clone().unwrap_or_default();
        problems.push(Judgement::new(Level::Warn, "The spec requires this check, and it could not run", reason));
    }
    let findings = problems.into_iter().map(|judgement| finding(code, &check, judgement));
    let findings = findings.unique_by(|finding| finding.id.clone()).collect();
    (check, findings)
}

fn link(judgement: &Judgement) -> Option<String> {
    Some(judgement.uri.trim().to_owned()).filter(|uri| !uri.is_empty())
}

fn finding(code: &'static Code, check: &Check, judgement: Judgement) -> Finding {
    let uri = link(&judgement);
    let Judgement { level, message, title, subject, key, seen, mut evidence, follows_from, verify, .. } = judgement;
    let (severity, outcome) =
        if level == Level::Fail { (Severity::Critical, "fail") } else { (Severity::Warning, "warn") };
    let title = title.map_or_else(|| check.title.clone(), |title| one_line(&title));
    let message = one_line(if message.trim().is_empty() { &seen } else { &message });
    let is_named = |subject: &&Subject| title.contains(&*subject.name) || message.contains(&*subject.name);
    let whose = subject.as_ref().filter(|it| !is_named(it)).map(|it| format!(" ({it})")).unwrap_or_default();
    let verify = verify.or_else(|| subject.as_ref().map(|subject| kubectl("get", subject)));
    let advice = match &uri {
        _ if check.outcome == CheckOutcome::NotRun => "Collect what it reads, or run it with troubleshoot".into(),
        Some(uri) => format!("See {uri}"),
        None => format!("Meet this requirement, or ask the authors of the spec {}; it gives no link", check.spec),
    };
    let subject = subject.unwrap_or_else(|| Subject::new("Spec", "", &check.spec));
    evidence.truncate(MOST_CITED);
    let mut finding = Finding::new(code, severity, subject, format!("{title}: {message}{whose}"))
        .value("outcome", Some(outcome).filter(|_| check.outcome != CheckOutcome::NotRun))
        .value("uri", uri)
        .value("strict", check.strict)
        .details("found", Some(one_line(&seen)).filter(|seen| *seen != message))
        .detail("spec", format!("{}{}", check.spec, if check.strict { ", where this check is strict" } else { "" }))
        .cite_all(evidence)
        .fix(Fix::advice(advice))
        .because_of(follows_from, &[Effect::PodsMissing, Effect::PodsFail, Effect::Stalled]);
    finding.verify.extend(verify);
    if key.is_empty() { finding } else { finding.keyed(&key) }
}
