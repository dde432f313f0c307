//! Pseudonyms must not replace what programs compare, such as the name of an API's field or a pod's phase. This module
//! tells those from what a person chose, by the place of a field.

use serde_json::Value;

pub fn holds_labels(key: &str) -> bool {
    matches!(key, "labels" | "matchLabels" | "selector" | "nodeSelector" | "resourceLabels")
}

/// Whether somebody chose a key, as against its being the name of a field in an API.
pub fn is_chosen_key(key: &str, parent: &str) -> bool {
    // `managedFields` repeats an object's keys behind this prefix.
    let [key, parent] = [key, parent].map(|name| name.strip_prefix("f:").unwrap_or(name));
    // `metric` holds the labels of a series.
    let is_free_form = holds_labels(parent)
        || parent == "metric"
        || matches!(parent, "annotations" | "data" | "stringData" | "binaryData" | "tags" | "variables" | "outputs");
    is_free_form && !matches!(key, "matchLabels" | "matchExpressions")
        || key.contains(|character: char| !character.is_ascii_alphanumeric() && character != '_')
}

/// The JSON document that a string holds.
pub fn embedded(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok()).flatten()
}

/// Reasons, phases and the like, which programs compare.
pub fn is_constant(key: &str, text: &str) -> bool {
    let is_enumerated = matches!(
        key,
        "reason"
            | "type"
            | "status"
            | "state"
            | "phase"
            | "operator"
            | "effect"
            | "operation"
            | "operationType"
            | "metric"
            | "action"
            | "qosClass"
            | "protocol"
            | "accessModes"
            | "whenUnsatisfiable"
    );
    let is_symbol = text.starts_with(char::is_uppercase) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_enumerated || ["Policy", "Mode", "Type", "Status", "State"].iter().any(|end| key.ends_with(end))) && is_symbol
        || key == "uid" && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        || matches!(key, "methodName" | "@type" | "kernelVersion" | "fieldsType")
}
