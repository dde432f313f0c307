//! This module writes the finding of a rule that matched, and cites the fields that decided it.

use itertools::Itertools;
use serde_json::Value;

use super::bindings::Bindings;
use super::convert::{to_json, words};
use super::file::{Rule, Template};
use super::meter;
use crate::mask::pattern;
use crate::model::{Effect, Evidence, Finding, Fix, Subject, find, kinds};
use crate::wording::shell::{self, kubectl};

/// Of the fields that the condition read, the last decided it.
const MOST_CITED: usize = 3;
/// What a rule can be the cause of.
const SYMPTOMS: &[Effect] = &[
    Effect::PodsMissing,
    Effect::PodsFail,
    Effect::CallsFail,
    Effect::Stalled,
    Effect::NoEndpoints,
    Effect::NoAddress,
    Effect::NoRoute,
    Effect::Unwell,
];

pub fn of(rule: &Rule, bindings: Bindings, read: &[(String, bool)], line: Option<Evidence>) -> Finding {
    let (bindings, subject) = (Bindings { is_masked: true, ..bindings }, &bindings.object.subject);
    // A finding is kept to the end, so each byte that a value adds to it costs a step.
    let value = |expression: &_| {
        let text = words(&bindings.evaluate(expression, to_json).ok()??);
        meter::spend(text.len()).ok().map(|()| text)
    };
    let prose = |text: &Template| text.fill(|it| value(it).or(Some("(unknown)".into()))).unwrap_or_default();
    // A command with a part missing could do something else.
    let command = |text: &Option<Template>| text.as_ref()?.fill(|it| value(it).map(|word| shell::word(&word)));
    let summary = prose(&rule.summary).split_whitespace().join(" ");
    let joint = if summary.starts_with(char::is_uppercase) { ":" } else { "" };
    let explained = rule.explains.iter().filter_map(|text| target(&text.fill(value)?, bindings));
    let mut evidence = citations(rule, bindings, read);
    evidence.extend(line);
    if evidence.is_empty() {
        evidence.push(bindings.object.found.cite("metadata.name"));
    }
    Finding::new(rule.code, rule.severity, subject.clone(), format!("{subject}{joint} {summary}"))
        .cite_all(evidence)
        .fix(Fix { command: command(&rule.command), ..Fix::advice(prose(&rule.fix)) })
        .verify(command(&rule.verify).unwrap_or_else(|| kubectl("get", subject) + " -o yaml"))
        .explains(explained, SYMPTOMS)
}

fn citations(rule: &Rule, bindings: Bindings, read: &[(String, bool)]) -> Vec<Evidence> {
    let cite = |(field, is_there): (&String, bool)| match is_there {
        true => bindings.object.found.cite(field),
        false => bindings.object.found.cite_absent(field),
    };
    if !rule.cite.is_empty() {
        return rule.cite.iter().map(|field| cite((field, has(bindings.body.value(false), field)))).collect();
    }
    let last_of_each =
        read.iter().rev().unique_by(|(field, _)| pattern!(r"\[\d+\]").replace_all(field, "").into_owned());
    let last_of_each = last_of_each.collect_vec();
    let is_passed_through =
        |field: &str| last_of_each.iter().any(|(other, _)| below(other, field).is_some_and(|rest| !rest.is_empty()));
    let ends = last_of_each.iter().filter(|(field, _)| !is_passed_through(field)).take(MOST_CITED).collect_vec();
    ends.into_iter().rev().map(|(field, is_there)| cite((field, *is_there))).collect()
}

/// What is left of a path below one of its ancestors.
fn below<'a>(path: &'a str, ancestor: &str) -> Option<&'a str> {
    path.strip_prefix(ancestor).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// A key can hold dots itself.
fn has(value: &Value, path: &str) -> bool {
    let path = path.strip_prefix('.').unwrap_or(path);
    let leads_there = |step: &str, value| below(path, step).is_some_and(|rest| has(value, rest));
    match value {
        _ if path.is_empty() => true,
        Value::Object(fields) => fields.iter().any(|(key, value)| leads_there(key, value)),
        Value::Array(items) => items.iter().enumerate().any(|(index, item)| leads_there(&format!("[{index}]"), item)),
        _ => false,
    }
}

/// `workload`, `KIND/NAME` or `KIND/NAMESPACE/NAME`.
fn target(text: &str, bindings: Bindings) -> Option<Subject> {
    let (subject, cluster) = (&bindings.object.subject, &bindings.world.cluster);
    let (kind, namespace, name) = match text.split('/').collect_vec()[..] {
        [kind, name] => (kind, subject.namespace(), name),
        [kind, namespace, name] => (kind, namespace, name),
        _ => {
            let pod = find(&cluster.pods, &subject.kind, subject.namespace(), &subject.name);
            let owner = pod.map(|pod| cluster.top_owner(pod));
            return owner.or(cluster.workload(subject).map(|own| cluster.top_workload(own))).or(Some(subject.clone()));
        }
    };
    let known = kinds::lookup(kind);
    let namespace = if known.is_none_or(|known| known.namespaced) { namespace } else { "" };
    Some(Subject::new(known.map_or(kind, |known| known.name), namespace, name))
}
