//! Puts a difference into words, such as `memory limit changed from 256Mi to 80Mi`.

use std::fmt::Display;

use itertools::Itertools;
use serde_json::Value;

use super::compare::{Comparison, Difference};
use crate::mask::{MARK, pattern};
use crate::model::{Evidence, Found, RESTARTED_AT};
use crate::wording::words::brief;

/// How many edits of one write are spelt out.
pub const SPELT_OUT: usize = 4;
/// A longer value is not spelt out. An image with its digest fits.
const LONGEST_VALUE: usize = 200;

/// One setting that differs.
#[derive(Debug)]
pub struct Edit {
    pub text: String,
    pub difference: Difference,
}

impl Edit {
    /// Labels and annotations come last, since they are seldom the point of a write.
    pub fn all(comparison: Comparison, object: &Value) -> Vec<Self> {
        let specs = ["/spec/jobTemplate/spec/template/spec", "/spec/template/spec", "/spec"];
        let spec = specs.iter().find_map(|pointer| object.pointer(pointer)).unwrap_or(&Value::Null);
        let containers: usize =
            ["containers", "initContainers"].iter().filter_map(|list| spec[list].as_array()).map(Vec::len).sum();
        let edit = |difference: Difference| {
            let text = phrase(&difference.path, Some(&difference.before), &difference.after, containers == 1);
            Self { text, difference }
        };
        comparison
            .changed
            .into_iter()
            .map(edit)
            .sorted_by_key(|edit| edit.difference.path.contains("metadata."))
            .collect()
    }

    /// Stands for a write to a ConfigMap or a Secret whose values are masked or were not collected.
    pub fn of_hidden_data() -> Self {
        let difference = Difference { field: "data".into(), after: MARK.into(), ..Difference::default() };
        Self { text: "changed (its values are not collected)".into(), difference }
    }

    /// The lines that show the old value and the new one.
    pub fn cite<T: ?Sized>(&self, before: &Found<T>, after: &Found<T>) -> Vec<Evidence> {
        let sides = [before, after].into_iter().zip(&self.difference.cited);
        sides.filter_map(|(side, field)| Some(side.cite(field.as_ref()?))).collect()
    }

    /// Whether it only makes the pods start again.
    pub fn is_restart(&self) -> bool {
        self.difference.path.ends_with(RESTARTED_AT)
    }
}

impl Display for Edit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn spell(edits: impl IntoIterator<Item = impl Display>) -> String {
    let mut edits = edits.into_iter();
    let shown = edits.by_ref().take(SPELT_OUT).join("; ");
    match edits.count() {
        0 => shown,
        more => format!("{shown}; and {more} more"),
    }
}

/// The values are masked already. `before` is None where it is not known, as for a patch.
pub fn phrase(path: &str, before: Option<&Value>, after: &Value, has_one_container: bool) -> String {
    if path.ends_with(RESTARTED_AT) {
        return "restarted".into();
    }
    if path == "spec.unschedulable" {
        return if after == true { "cordoned" } else { "uncordoned" }.into();
    }
    let name = name(path, has_one_container);
    let (old, new) = (before.and_then(|before| spelt(path, before)), spelt(path, after));
    let is_added = before.is_some_and(Value::is_null);
    match (old, new) {
        (Some(old), _) if after.is_null() => format!("{name} removed (was {old})"),
        (None, _) if after.is_null() => format!("{name} removed"),
        (Some(old), Some(new)) if old != new => format!("{name} changed from {old} to {new}"),
        (None, Some(new)) if is_added || before.is_none() => format!("{name} set to {new}"),
        (None, Some(new)) => format!("{name} changed to {new}"),
        _ if is_added => format!("{name} added"),
        _ => format!("{name} changed"),
    }
}

/// The path without the steps that lead to the pods' spec, and with the usual words for the commonest fields.
fn name(path: &str, has_one_container: bool) -> String {
    let in_template =
        ["spec.jobTemplate.spec.template.", "spec.template."].iter().find_map(|start| path.strip_prefix(start));
    let (whose, path) = in_template.map_or(("", path), |path| ("pod ", path));
    if let Some(found) = pattern!(r"^metadata\.(label|annotation)s\.(.+)$").captures(path) {
        return format!("{whose}{} {}", &found[1], &found[2]);
    }
    if path == "status.nodeInfo.kubeletVersion" {
        return "kubelet".into();
    }
    let path = path.strip_prefix("spec.").unwrap_or(path);
    let Some(found) = pattern!(r"^(?:containers|initContainers)\[name=([^\]]+)\]\.(.+)$").captures(path) else {
        return path.into();
    };
    let field = pattern!(r"^env\[name=([^\]]+)\](?:\.value$)?").replace(&found[2], "env $1");
    let field = pattern!(r"^resources\.(limit|request)s\.(.+)$").replace(&field, "$2 $1");
    if has_one_container { field.into() } else { format!("{field} of {}", &found[1]) }
}

/// None for a value that is not set, is hidden, or is too long to read.
fn spelt(path: &str, value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::Object(labels) if path.ends_with("elector") => {
            labels.iter().map(|(key, value)| format!("{key}={}", flow(value))).join(",")
        }
        Value::Object(variable) if pattern!(r"\.env\[[^\]]+\]$").is_match(path) => {
            flow(variable.get("value").or(variable.get("valueFrom"))?)
        }
        _ => flow(value),
    };
    let is_data = ["data.", "stringData.", "binaryData."].iter().any(|start| path.starts_with(start));
    let text = if text.is_empty() { "\"\"".into() } else { text };
    (!is_data && text != MARK && text.len() <= LONGEST_VALUE).then(|| brief(&text))
}

/// YAML's flow style, without quotes.
fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).join(", ")),
        Value::Object(fields) => {
            format!("{{{}}}", fields.iter().map(|(key, value)| format!("{key}: {}", flow(value))).join(", "))
        }
        other => other.to_string(),
    }
}
