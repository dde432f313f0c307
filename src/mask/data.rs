//! This module masks the data of Secrets and ConfigMaps, in objects and in patches. The keys stay, because rules look
//! for missing ones.

use serde_json::{Map, Value};

use super::table::named;
use super::{MARK, Tally, series, untagged};

pub const FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];

/// What has no kind may be a Secret.
pub fn mask(object: &mut Map<String, Value>, tally: &mut Tally) {
    if !object.keys().any(|field| FIELDS.contains(&field.as_str())) {
        return;
    }
    let has_no_kind = !object.contains_key("kind");
    let is_config = match object.get("kind").and_then(Value::as_str) {
        Some("ConfigMap") => true,
        None | Some("" | "Secret") => false,
        Some(_) => return,
    };
    let all = object.iter_mut().filter(|(field, _)| FIELDS.contains(&field.as_str()));
    for (key, value) in all.filter_map(|(_, data)| data.as_object_mut()).flatten() {
        match is_config {
            true if is_kept_setting(key, value.as_str().unwrap_or_default()) => {}
            false if has_no_kind && series::is_part_of_answer(key, value) => {}
            true => hide(key, value, "config-data", tally),
            false => hide(key, value, "secret-data", tally),
        }
    }
}

pub fn hide(key: &str, value: &mut Value, category: &'static str, tally: &mut Tally) {
    match value {
        Value::String(text) if !text.is_empty() && untagged(text) != MARK => {
            tally.count(category);
            *text = [MARK, &tally.tag(key, text)].concat();
        }
        Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| hide(key, value, category, tally)),
        value => tally.hide_all(value, category),
    }
}

fn is_kept_setting(key: &str, value: &str) -> bool {
    named!("range-key").is_match(key) && named!("range-value").is_match(value)
        || named!("switch-key").is_match(key) && named!("switch-value").is_match(value)
        || named!("file-key").is_match(key) && named!("file-value").is_match(value)
}

/// Whether a ConfigMap may keep its value under this key.
pub fn may_be_kept(key: &str) -> bool {
    named!("{range-key}|{switch-key}|{file-key}").is_match(key)
}
