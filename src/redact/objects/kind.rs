//! Some dumps state the kind once for a whole list. Masking and the new bundle need it on each object, so this module
//! adds it.

use serde_json::Value;

use crate::model::kinds;

pub fn with_kind(mut value: Value, kind: &str) -> Value {
    let lacks_kind = value["kind"].as_str().is_none_or(str::is_empty);
    if let Some(fields) = value.as_object_mut().filter(|_| lacks_kind) {
        for (key, text) in first_fields(kind, fields.contains_key("apiVersion")).rev() {
            fields.shift_insert(0, key.into(), text.into());
        }
    }
    value
}

/// The fields that go before those of an object that states no kind.
pub fn first_fields(kind: &str, has_version: bool) -> impl DoubleEndedIterator<Item = (&'static str, String)> {
    let version = match kinds::named(kind).map(|kind| kind.group) {
        _ if has_version => None,
        Some("") => Some("v1".into()),
        Some(group @ ("apps" | "batch")) => Some(format!("{group}/v1")),
        _ => None,
    };
    version.map(|version| ("apiVersion", version)).into_iter().chain([("kind", kind.into())])
}
