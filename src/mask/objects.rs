//! Masking a parsed object, in which a value's place says more than its shape.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::{Tally, lines, names, pattern};
use crate::model::LAST_APPLIED;

/// Masks a value that stands under `key`. The elements of a list stand under the list's key.
pub fn mask(value: &mut Value, key: &str, tally: &mut Tally) {
    match value {
        Value::Object(fields) => mask_map(fields, key, tally),
        Value::Array(elements) => mask_list(elements, key, tally),
        Value::String(text) => mask_string(text, key, tally),
        _ => {}
    }
}

fn mask_map(fields: &mut Map<String, Value>, parent: &str, tally: &mut Tally) {
    mask_data(fields, tally);
    mask_terraform(fields, tally);
    mask_manifest_copies(fields, tally);
    let text_of = |key: &str| fields.get(key).and_then(Value::as_str);
    let pair_name =
        text_of("name").or(text_of("Key")).or(text_of("Name")).or(text_of("key").filter(|_| parent == "items"));
    let of_pair = (fields.contains_key("value") || fields.contains_key("Value"))
        .then(|| pair_category(pair_name.unwrap_or_default(), parent))
        .flatten();
    for (key, value) in fields {
        let category = match key.as_str() {
            key if names::is_kept_whole(key) => continue,
            "value" | "Value" => of_pair,
            key if names::is_environment(parent) && names::is_variable(key) => {
                (!names::is_spared_variable(key)).then_some("env")
            }
            key => (parent == "masterAuth" || names::is_bootstrap_data(key) || names::is_secret(key))
                .then_some("credential"),
        };
        match (category, value) {
            (Some("env"), value) => hide_all(value, "env", tally),
            (Some(category), Value::Array(elements)) if !elements.iter().any(Value::is_object) => {
                elements.iter_mut().for_each(|element| hide_all(element, category, tally));
            }
            (Some(_), Value::String(text)) if names::is_harmless(text) => {}
            (Some(category), value @ (Value::String(_) | Value::Number(_))) => hide_all(value, category, tally),
            (_, value) => mask(value, key, tally),
        }
    }
}

/// Why the `value` of a name and value pair is secret.
fn pair_category(name: &str, parent: &str) -> Option<&'static str> {
    const PLAIN_HEADERS: [&str; 5] = ["host", "accept", "user-agent", "content-type", "x-forwarded-proto"];
    if names::is_environment(parent) {
        return (!names::is_spared_variable(name)).then_some("env");
    }
    let is_secret = match parent {
        "httpHeaders" => !PLAIN_HEADERS.iter().any(|header| header.eq_ignore_ascii_case(name)),
        _ => names::is_secret(name) || names::is_bootstrap_data(name) || names::is_secret(parent),
    };
    is_secret.then_some("credential")
}

fn mask_list(elements: &mut [Value], key: &str, tally: &mut Tally) {
    let mut follows_secret_flag = false;
    for element in elements {
        let text = element.as_str().unwrap_or_default();
        let is_flag = text.starts_with('-') && pattern!("^--?[A-Za-z0-9_.-]+$").is_match(text);
        let is_flagged = std::mem::replace(&mut follows_secret_flag, is_flag && names::is_secret(text));
        if is_flagged && (element.is_number() || !text.starts_with("--") && !names::is_harmless(text)) {
            hide_all(element, "credential", tally);
        } else if let Some((name, secret)) = secret_argument(text, key) {
            *element = format!("{name}={}", tally.hide(secret, "credential")).into();
        } else {
            mask(element, key, tally);
        }
    }
}

/// In an argument of its own, a value runs to the end, spaces and all.
fn secret_argument<'a>(text: &'a str, list: &str) -> Option<(&'a str, &'a str)> {
    let (name, value) = text.split_once('=').filter(|_| matches!(list, "args" | "command" | "env"))?;
    let is_variable = list == "env" && !names::is_spared_variable(name);
    let is_secret = (is_variable || names::is_secret(name)) && !names::is_harmless(value) && !value.contains(" -");
    (is_secret && pattern!("^[A-Za-z0-9_.-]+$").is_match(name)).then_some((name, value))
}

fn mask_string(text: &mut String, key: &str, tally: &mut Tally) {
    let embedded = text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str::<Value>(text).ok());
    if let Some(mut document) = embedded.flatten() {
        let original = document.clone();
        mask(&mut document, if key.ends_with("node-args") { "args" } else { "" }, tally);
        if document != original {
            *text = format!("{document}{}", &text[text.trim_end().len()..]);
        }
    } else if let Cow::Owned(masked) = lines::mask(text, tally) {
        *text = masked;
    }
}

/// Hides every string and number. Switches and nulls stay.
fn hide_all(value: &mut Value, category: &'static str, tally: &mut Tally) {
    match value {
        Value::String(text) => *text = tally.hide(text, category).into(),
        Value::Number(number) => *value = tally.hide(&number.to_string(), category).into(),
        Value::Array(elements) => elements.iter_mut().for_each(|element| hide_all(element, category, tally)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide_all(field, category, tally)),
        Value::Null | Value::Bool(_) => {}
    }
}

/// A Secret's data, and a ConfigMap's except where it configures a load balancer. What has no kind may be a Secret.
fn mask_data(object: &mut Map<String, Value>, tally: &mut Tally) {
    const FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];
    if !FIELDS.iter().any(|field| object.contains_key(*field)) {
        return;
    }
    let is_config = match object.get("kind").and_then(Value::as_str) {
        Some("ConfigMap") => true,
        None | Some("" | "Secret") => false,
        Some(_) => return,
    };
    let metadata = object.get("metadata").unwrap_or(&Value::Null);
    let place = ["namespace", "name"].map(|field| metadata[field].as_str().unwrap_or_default()).join("/");
    for (_, data) in object.iter_mut().filter(|(field, _)| FIELDS.contains(&field.as_str())) {
        let Some(data) = data.as_object_mut() else { continue };
        let is_kube_vip = place.replace('-', "").contains("kubevip")
            || data.contains_key("cidr-global")
            || data.contains_key("range-global");
        for (key, value) in data {
            let text = value.as_str().unwrap_or_default();
            let configures_load_balancer = place.ends_with("/cilium-config") && names::is_cilium_setting(key)
                || key == "config" && (place.contains("metallb") || text.contains("address-pools:"))
                || names::is_kube_vip_setting(key)
                    && (is_kube_vip || pattern!("^[0-9a-fA-F]*[0-9:][.:][0-9a-fA-F.:/, -]+$").is_match(text));
            match is_config {
                true if configures_load_balancer => {}
                true => hide_all(value, "config-data", tally),
                false => hide_all(value, "secret-data", tally),
            }
        }
    }
}

/// kubectl's copy stays on a Service, where it shows the selector before an edit.
fn mask_manifest_copies(object: &mut Map<String, Value>, tally: &mut Tally) {
    let is_service = object.get("kind").is_some_and(|kind| kind == "Service");
    let annotations = object.get_mut("metadata").and_then(|metadata| metadata.get_mut("annotations")?.as_object_mut());
    for (key, copy) in annotations.into_iter().flatten() {
        if names::is_manifest_copy(key) && !(is_service && key == LAST_APPLIED) {
            hide_all(copy, "last-applied", tally);
        }
    }
}

/// What a Terraform plan or state marks as sensitive, and its input variables, which carry no mark.
fn mask_terraform(object: &mut Map<String, Value>, tally: &mut Tally) {
    const MARKED: [(&str, &str); 4] = [
        ("before_sensitive", "before"),
        ("after_sensitive", "after"),
        ("sensitive_values", "values"),
        ("sensitive", "value"),
    ];
    for (marks, values) in MARKED {
        if let Some(marks) = object.get(marks).cloned()
            && let Some(values) = object.get_mut(values)
        {
            hide_marked(values, &marks, tally);
        }
    }
    for path in object.get("sensitive_attributes").and_then(Value::as_array).cloned().into_iter().flatten() {
        let attribute = path[0]["value"].as_str().and_then(|name| object.get_mut("attributes")?.get_mut(name));
        attribute.into_iter().for_each(|attribute| hide_all(attribute, "credential", tally));
    }
    if object.contains_key("terraform_version") {
        object.get_mut("variables").into_iter().for_each(|variables| hide_all(variables, "env", tally));
        let declared = object.get_mut("configuration").and_then(|all| all.pointer_mut("/root_module/variables"));
        for variable in declared.and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut) {
            variable.get_mut("default").into_iter().for_each(|default| hide_all(default, "env", tally));
        }
    }
}

fn hide_marked(value: &mut Value, marks: &Value, tally: &mut Tally) {
    match (value, marks) {
        (value, Value::Bool(true)) => hide_all(value, "credential", tally),
        (Value::Array(values), Value::Array(marks)) => {
            values.iter_mut().zip(marks).for_each(|(value, marks)| hide_marked(value, marks, tally));
        }
        (Value::Object(values), Value::Object(_)) => {
            values.iter_mut().for_each(|(key, value)| hide_marked(value, &marks[key], tally));
        }
        _ => {}
    }
}
