//! This module turns a CEL value into JSON and into words, for the text of a finding.

use cel::common::types::{CelString, Kind};
use cel::common::value::Val;
use itertools::Itertools;
use serde_json::Value;

pub fn text(value: &dyn Val) -> Option<&str> {
    value.downcast_ref::<CelString>().map(CelString::inner)
}

/// None for null, and for what JSON has no form for.
pub fn to_json(value: &dyn Val) -> Option<Value> {
    if let Some(items) = value.as_iterable() {
        let mut items = items.iter();
        let items = std::iter::from_fn(|| items.next());
        let Some(map) = value.as_indexer().filter(|_| value.get_type().kind() == Kind::Map) else {
            return items.map(to_json).collect();
        };
        let entry = |key: &dyn Val| Some((words(&to_json(key)?), to_json(map.get(key).ok()?.as_ref())?));
        return Some(items.filter_map(entry).sorted_by(|a, b| a.0.cmp(&b.0)).collect());
    }
    Some(match cel::Value::try_from(value).ok()? {
        cel::Value::String(text) => text.as_str().into(),
        cel::Value::Int(number) => number.into(),
        cel::Value::UInt(number) => number.into(),
        cel::Value::Float(number) => number.to_string().into(),
        cel::Value::Bool(truth) => truth.into(),
        cel::Value::Timestamp(time) => time.to_rfc3339().replace("+00:00", "Z").into(),
        cel::Value::Duration(span) => format!("{:#}", jiff::SignedDuration::from_secs(span.num_seconds())).into(),
        _ => return None,
    })
}

/// A value as it reads in a sentence.
pub fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(words).join(", "),
        Value::Object(fields) => fields.iter().map(|(key, value)| format!("{key}={}", words(value))).join(", "),
        other => other.to_string(),
    }
}
