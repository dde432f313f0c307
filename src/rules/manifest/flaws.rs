//! Checks labels and selectors, as they are written, against what the API server can decode and accepts.

use foldhash::HashMap;
use serde_json::Value;

use crate::changes::join;
use crate::model::label_syntax::{key_fault, value_fault};

pub struct LabelFlaw {
    pub field: String,
    /// A clause that names the field.
    pub problem: String,
    pub advice: String,
}

pub struct Flaws<'a> {
    /// By field, the unquoted scalars that kubectl's YAML does not read as strings.
    non_strings: HashMap<&'a str, &'a str>,
    pub found: Vec<LabelFlaw>,
}

const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

impl<'a> Flaws<'a> {
    pub fn new(non_strings: &'a [(String, String)]) -> Self {
        let non_strings = non_strings.iter().map(|(field, text)| (field.as_str(), text.as_str())).collect();
        Self { non_strings, found: Vec::new() }
    }

    pub fn add(&mut self, field: &str, problem: String, advice: impl Into<String>) {
        self.found.push(LabelFlaw { field: field.into(), problem, advice: advice.into() });
    }

    /// A map of labels: an object's own, or a selector that is a plain map.
    pub fn labels(&mut self, labels: &Value, path: &str) {
        for (key, value) in self.map(labels, path).into_iter().flatten() {
            let field = join(path, key);
            if matches!(key.as_str(), "matchLabels" | "matchExpressions") && (value.is_object() || value.is_array()) {
                let advice = match key.as_str() {
                    "matchLabels" => format!("Remove the matchLabels line, and put the labels directly under {path}"),
                    _ => format!("List KEY: VALUE pairs under {path}; it can select by equality only"),
                };
                self.add(&field, format!("{path} is a plain map of labels, and takes no {key}"), advice);
                continue;
            }
            self.key(key, &field);
            self.value(value, &field);
        }
    }

    /// A `LabelSelector`.
    pub fn selector(&mut self, selector: &Value, path: &str) {
        let mut is_flat = false;
        for (key, value) in self.map(selector, path).into_iter().flatten() {
            let field = join(path, key);
            match key.as_str() {
                "matchLabels" => self.labels(value, &field),
                "matchExpressions" => {
                    for (index, clause) in self.list(value, &field).iter().enumerate() {
                        self.expression(clause, &format!("{field}[{index}]"));
                    }
                }
                _ if value.is_object() || value.is_array() => {
                    let meant = if value.is_array() { "matchExpressions" } else { "matchLabels" };
                    self.add(&field, format!("{field} is not a field of a selector"), format!("Spell it {meant}"));
                }
                _ if std::mem::replace(&mut is_flat, true) => {}
                _ => self.add(
                    &field,
                    format!("the label {key} stands directly under {path}, which takes matchLabels"),
                    format!("Indent the labels under {}", join(path, "matchLabels")),
                ),
            }
        }
    }

    fn expression(&mut self, clause: &Value, path: &str) {
        let Some(fields) = self.map(clause, path).or(clause.is_null().then_some(&*EMPTY)) else { return };
        for key in fields.keys().filter(|key| !["key", "operator", "values"].contains(&key.as_str())) {
            let field = join(path, key);
            self.add(&field, format!("{field} is not a field of an expression"), "Use key, operator and values");
        }
        let field = join(path, "key");
        if let Some(key) = self.text(&clause["key"], &field) {
            self.key(key, &field);
        }
        let field = join(path, "values");
        let values = self.list(&clause["values"], &field);
        values.iter().enumerate().for_each(|(index, value)| self.value(value, &format!("{field}[{index}]")));
        match clause["operator"].as_str().unwrap_or_default() {
            operator @ ("In" | "NotIn")
                if clause["values"].is_null() || clause["values"] == Value::Array(Vec::new()) =>
            {
                self.add(
                    &field,
                    format!("{path} has the operator {operator} and no values"),
                    "List at least one value",
                );
            }
            operator @ ("Exists" | "DoesNotExist") if !values.is_empty() => {
                self.add(&field, format!("{path} has values, which {operator} does not take"), "Remove the values");
            }
            operator if !OPERATORS.contains(&operator) => self.add(
                &join(path, "operator"),
                format!("{path} has the operator {operator:?}"),
                "Use In, NotIn, Exists or DoesNotExist, in that letter case",
            ),
            _ => {}
        }
    }

    fn key(&mut self, key: &str, field: &str) {
        if let Some(fault) = key_fault(key) {
            self.add(field, format!("the label key {key:?} {fault}"), "Rename the label wherever it is used");
        }
    }

    fn value(&mut self, value: &Value, field: &str) {
        if let Some((text, fault)) = self.text(value, field).and_then(|text| Some((text, value_fault(text)?))) {
            let advice = "Change the value, or keep it in an annotation, which takes any text";
            self.add(field, format!("the value {text:?} of {field} {fault}"), advice);
        }
    }

    fn text<'v>(&mut self, value: &'v Value, field: &str) -> Option<&'v str> {
        let written = match (self.non_strings.get(field), value) {
            (Some(text), _) => text.to_string(),
            (None, Value::Number(_) | Value::Bool(_)) => value.to_string(),
            (None, Value::String(_) | Value::Null) => return Some(value.as_str().unwrap_or_default()),
            (None, _) => {
                self.add(field, format!("{field} is a map or a list, where a string belongs"), "Check its indentation");
                return None;
            }
        };
        let read = if written.starts_with(char::is_alphabetic) { "boolean" } else { "number" };
        let problem = format!("{field} is the {read} {written}, where a string belongs");
        self.add(field, problem, format!("Quote it: \"{written}\". In a Helm template, pipe it to quote"));
        None
    }

    fn map<'v>(&mut self, value: &'v Value, path: &str) -> Option<&'v serde_json::Map<String, Value>> {
        if !value.is_object() && !value.is_null() {
            let advice = "Write it as KEY: VALUE lines, with a space after each colon and no dashes";
            self.add(path, format!("{path} is not a map"), advice);
        }
        value.as_object()
    }

    fn list<'v>(&mut self, value: &'v Value, path: &str) -> &'v [Value] {
        if !value.is_array() && !value.is_null() {
            self.add(path, format!("{path} is not a list"), "Start each element with a dash, or put them in brackets");
        }
        value.as_array().map_or(&[], Vec::as_slice)
    }
}

static EMPTY: std::sync::LazyLock<serde_json::Map<String, Value>> = std::sync::LazyLock::new(serde_json::Map::new);
