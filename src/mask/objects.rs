//! This module masks a parsed object, in which a value's place says more than its shape.
//!
//! A rule that looks at one field to judge another has to be stated in `piecewise.rs` too.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::arguments::Arguments;
use super::lines::Place;
use super::table::named;
use super::{Tally, data, env, lines, names, pattern, series, terraform};
use crate::model::LAST_APPLIED;

/// Masks a value that stands under `key`. The elements of a list stand under the list's key.
pub fn mask(value: &mut Value, key: &str, tally: &mut Tally) {
    match value {
        Value::Object(fields) => mask_map(fields, key, tally),
        Value::Array(elements) => mask_list(elements, key, &mut Arguments::default(), tally),
        Value::String(text) => mask_string(text, key, tally),
        _ => {}
    }
}

fn mask_map(fields: &mut Map<String, Value>, parent: &str, tally: &mut Tally) {
    if fields.keys().any(|key| terraform::is_mark(key)) {
        terraform::mask(fields, tally);
    }
    data::mask(fields, tally);
    mask_manifest_copies(fields, tally);
    let mut arguments = Arguments::default();
    // The program comes before its arguments, wherever it is written.
    if let Some(Value::Array(command)) = fields.get_mut("command") {
        mask_list(command, "command", &mut arguments, tally);
    }
    let has_value = fields.keys().any(|key| key == "value" || key == "Value");
    let text_of = |key: &str| fields.get(key).filter(|_| has_value).and_then(Value::as_str).map(str::to_owned);
    let name = ["name", "Key", "Name"].into_iter().find_map(text_of).or(text_of("key").filter(|_| parent == "items"));
    let patched = text_of("op").and(text_of("path"));
    for (key, value) in fields {
        match (key.as_str(), value, &patched) {
            ("command", Value::Array(_), _) => {}
            ("args", Value::Array(items), _) => mask_list(items, key, &mut arguments, tally),
            ("value", value, _) if series::holds_samples(key, value) => {}
            ("value", value, Some(path)) => mask_patch(value, path, tally),
            ("value" | "Value", value, _) => mask_pair(value, key, name.as_deref().unwrap_or_default(), parent, tally),
            (_, value, _) => mask_lone_field(value, key, parent, tally),
        }
    }
}

/// Masks a field on which the other fields of its map have no bearing.
pub fn mask_lone_field(value: &mut Value, key: &str, parent: &str, tally: &mut Tally) {
    if key == "labels" && parent != "metadata" && series::are_of_alert(value) {
        mask(value, key, tally);
    } else if !series::holds_samples(key, value) {
        mask_field(value, key, parent, tally);
    }
}

/// What a field's key says about its value.
pub enum Role {
    Ordinary,
    Variable,
    Credential,
    Kept,
}

pub fn role(key: &str, parent: &str) -> Role {
    if parent != "masterAuth" && !names::may_matter(key) {
        Role::Ordinary
    } else if names::is_variable(key) && names::is_environment(parent) {
        Role::Variable
    } else if parent == "masterAuth" || names::is_bootstrap_data(key) || names::is_secret(key) {
        Role::Credential
    } else if names::is_kept_whole(key) {
        Role::Kept
    } else {
        Role::Ordinary
    }
}

fn mask_field(value: &mut Value, key: &str, parent: &str, tally: &mut Tally) {
    match role(key, parent) {
        Role::Ordinary => mask(value, key, tally),
        Role::Variable => mask_variable(value, key, tally),
        Role::Credential => hide_credential(value, key, tally),
        Role::Kept => {}
    }
}

/// The `value` that stands beside a name.
fn mask_pair(value: &mut Value, key: &str, name: &str, parent: &str, tally: &mut Tally) {
    let is_secret = match parent {
        _ if names::is_environment(parent) => return mask_variable(value, name, tally),
        "httpHeaders" => !named!("(?i-u){plain-header}").is_match(name),
        _ => names::is_secret(name) || names::is_bootstrap_data(name) || names::is_secret(parent),
    };
    if is_secret { hide_credential(value, key, tally) } else { mask(value, key, tally) }
}

/// The `value` of a JSON patch stands for the end of its path.
fn mask_patch(value: &mut Value, path: &str, tally: &mut Tally) {
    let field = pattern!("/(?:[0-9]+|-)$").replace(path, "");
    let field = field.rsplit('/').next().unwrap_or_default().replace("~1", "/");
    if pattern!("^/(?:data|stringData|binaryData)(?:/|$)").is_match(path) {
        data::hide(names::last_word(path), value, "secret-data", tally);
    } else if pattern!("/(?:env|httpHeaders)/[0-9]+/value$").is_match(path) {
        mask_variable(value, "", tally);
    } else if names::is_manifest_copy(&field) {
        tally.hide_all(value, "last-applied");
    } else if !pattern!("/(?:labels|matchLabels|selector|nodeSelector)/").is_match(path) {
        hide_copies(value, false, tally);
        mask_field(value, &field, "", tally);
    }
}

fn mask_variable(value: &mut Value, name: &str, tally: &mut Tally) {
    let text = match value {
        Value::String(text) => Cow::from(text.as_str()),
        Value::Number(number) => number.to_string().into(),
        other => return tally.hide_all(other, "env"),
    };
    let masked = env::mask(name, &text, tally);
    if masked != text {
        *value = masked.into();
    }
}

/// A map under a secret's name is a reference to it, such as a volume's `secret`.
fn hide_credential(value: &mut Value, key: &str, tally: &mut Tally) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(|element| hide_credential(element, key, tally)),
        Value::Object(fields) => mask_map(fields, key, tally),
        Value::String(text) if names::is_harmless(text) => {}
        value => tally.hide_all(value, "credential"),
    }
}

pub fn mask_list(elements: &mut [Value], key: &str, arguments: &mut Arguments, tally: &mut Tally) {
    arguments.start_list();
    for element in elements {
        let masked = match &*element {
            Value::String(text) => arguments.mask(text, key, tally),
            Value::Number(number) => arguments.mask(&number.to_string(), key, tally),
            _ => None,
        };
        match masked {
            Some(masked) => *element = masked.into(),
            None => mask(element, key, tally),
        }
    }
}

fn mask_string(text: &mut String, key: &str, tally: &mut Tally) {
    let embedded = text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str::<Value>(text).ok());
    if let Some(mut document) = embedded.flatten() {
        let original = document.clone();
        mask(&mut document, if key.ends_with("node-args") { "args" } else { "" }, tally);
        if document != original {
            *text = format!("{document}{}", &text[text.trim_end().len()..]);
        }
    } else if let Cow::Owned(masked) = lines::mask(text, Place::of_field(key), tally) {
        *text = masked;
    }
}

/// kubectl's copy stays on a Service, where it shows the selector before an edit.
fn mask_manifest_copies(object: &mut Map<String, Value>, tally: &mut Tally) {
    let is_service = object.get("kind").is_some_and(|kind| kind == "Service");
    if let Some(annotations) = object.get_mut("metadata").and_then(|metadata| metadata.get_mut("annotations")) {
        hide_copies(annotations, is_service, tally);
    }
}

pub fn hide_copies(annotations: &mut Value, is_service: bool, tally: &mut Tally) {
    for (key, copy) in annotations.as_object_mut().into_iter().flatten() {
        if names::is_manifest_copy(key) && !(is_service && key == LAST_APPLIED) {
            tally.hide_all(copy, "last-applied");
        }
    }
}
