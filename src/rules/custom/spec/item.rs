//! An item is one analyzer, collector or redactor of a spec, before its fields have a type.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::mask::pattern;

/// The fields that are shown to a person, or that troubleshoot itself fills in as templates.
const PROSE: [&str; 6] = ["message", "checkName", "uri", "annotations", "docString", "data"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    /// The `metadata.name` of its document.
    pub spec: String,
    /// `FILE:LINE`
    pub place: String,
    /// Its key in the spec, such as `textAnalyze`.
    pub kind: String,
    /// It is about a machine, and not about the cluster.
    pub is_of_host: bool,
    /// Every scalar is a string, since specs write `when: true` as often as `when: "true"`.
    pub fields: Value,
}

impl Item {
    pub fn text(&self, field: &str) -> &str {
        self.fields[field].as_str().unwrap_or_default()
    }

    pub fn is_excluded(&self) -> bool {
        flag(self.text("exclude")) == Ok(true)
    }

    /// Fails with the reason why the item cannot be used as it is written.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        if let Some(field) = unrendered("", &self.fields) {
            return Err(format!("its `{field}` is still a template; render the spec with Helm or KOTS first"));
        }
        flag(self.text("exclude")).map_err(|reason| format!("its `exclude` is wrong: {reason}"))?;
        T::deserialize(&self.fields).map_err(|error| format!("it does not follow the schema: {error}"))
    }
}

pub fn is_template(text: &str) -> bool {
    pattern!(r"(?s)\{\{.*\}\}").is_match(text)
}

fn unrendered<'a>(field: &'a str, value: &'a Value) -> Option<&'a str> {
    match value {
        _ if PROSE.contains(&field) => None,
        Value::String(text) => is_template(text).then_some(field),
        Value::Array(items) => items.iter().find_map(|item| unrendered(field, item)),
        Value::Object(fields) => fields.iter().find_map(|(field, value)| unrendered(field, value)),
        _ => None,
    }
}

/// Turns every scalar into a string, and drops what is null.
pub(super) fn as_strings(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().filter(|item| !item.is_null()).map(as_strings).collect(),
        Value::Object(fields) => {
            let given = fields.iter().filter(|(_, value)| !value.is_null());
            given.map(|(key, value)| (key.clone(), as_strings(value))).collect()
        }
        Value::Null => Value::Object(Default::default()),
        Value::String(_) => value.clone(),
        scalar => scalar.to_string().into(),
    }
}

/// A truth value in any of Go's spellings. Nothing is false.
pub fn flag(text: &str) -> Result<bool, String> {
    match text.trim() {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
        "" | "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
        other => Err(format!("`{other}` is neither true nor false")),
    }
}

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Flag(pub bool);

impl TryFrom<String> for Flag {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        flag(&text).map(Self)
    }
}
