//! An object with all its fields, which a snapshot does not keep.

use std::io;

use serde_json::{Map, Value};

use super::ResourceType;
use crate::input::reread::Sources;
use crate::input::yaml;

/// Reads an object again. An item of a typed list gets back the kind that masking and kubectl need.
pub fn parse(text: &str, of: &ResourceType, sources: Sources) -> io::Result<Value> {
    let Ok(Value::Object(fields)) = yaml::to_value(text, sources.limits) else {
        let problem =
            "is past a limit, or the input changed while it was read; see `inquest get --help` for the limits";
        return Err(io::Error::other(format!("one of the {} {problem}", of.plural)));
    };
    let implied = [("apiVersion", of.api_version()), ("kind", of.kind.clone())];
    let is_unstated = |key: &str| fields.get(key).and_then(Value::as_str).is_none_or(str::is_empty);
    let implied: Map<_, _> = implied
        .into_iter()
        .filter(|(key, _)| is_unstated(key))
        .map(|(key, value)| (key.into(), value.into()))
        .collect();
    Ok(Value::Object(implied.clone().into_iter().chain(fields).chain(implied).collect()))
}
