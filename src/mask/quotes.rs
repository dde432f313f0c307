//! This module masks one line that a finding quotes. The rest of its object is not at hand, so it goes by the path of
//! the line's field, and hides more when in doubt.

use std::borrow::Cow;

use super::lines::{self, Place};
use super::{MARK, Tally, data, env_value, names, pattern, untagged};

/// Whether a field's whole value is masked, whatever it looks like.
pub fn hides_field(path: &str) -> bool {
    let (key, parent) = key_and_parent(path);
    if is_kept_whole(path) {
        false
    } else if let Some(key) = path.strip_prefix("data.") {
        !data::may_be_kept(key)
    } else {
        path.starts_with("stringData.")
            || path.starts_with("binaryData.")
            || is_variable(path)
            || key == "value" && (parent == "httpHeaders" || names::is_secret(parent))
            || parent == "masterAuth"
            || names::is_bootstrap_data(key)
            || names::is_secret(key)
    }
}

fn is_variable(path: &str) -> bool {
    let (key, parent) = key_and_parent(path);
    names::is_environment(parent) && (key == "value" || names::is_variable(key))
}

fn key_and_parent(path: &str) -> (&str, &str) {
    let mut keys = keys(path).rev();
    (keys.next().unwrap_or_default(), keys.next().unwrap_or_default())
}

fn keys(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('.').map(|step| step.split_once('[').map_or(step, |(key, _)| key))
}

fn place_of(path: &str) -> Place {
    keys(path).next_back().filter(|key| !key.is_empty()).map_or(Place::Text, Place::of_field)
}

fn is_kept_whole(path: &str) -> bool {
    !path.starts_with("data.") && !path.contains(".annotations.") && keys(path).any(names::is_kept_whole)
}

/// Masks a quoted line. `path` is its field, or empty for a line of text. The result begins with literal text.
pub fn quote<'a>(path: &str, line: &'a str) -> Cow<'a, str> {
    // Prometheus puts its answers under `data` too, in lists, which no Secret or ConfigMap holds.
    let of_prometheus = pattern!(r"^data\.(?:result\[[0-9]+\]\.(?:metric\.|values\[)|alerts\[[0-9]+\]\.labels\.)");
    let path = if of_prometheus.is_match(path) { &path["data.".len()..] } else { path };
    if is_kept_whole(path) {
        return line.into();
    }
    let key = pattern!(r#"^(?:"[^"]*"|'[^']*'|[^ :]+) ?: *"#).find(line).filter(|_| !path.ends_with(']'));
    let (key, value) = line.split_at(key.map_or(0, |key| key.end()));
    let bare = value.trim_matches(['"', '\'', ',']);
    let opens_collection = matches!(bare, "{" | "[" | "{}" | "[]" | "|" | "|-");
    if is_variable(path) && !opens_collection {
        // The line does not show the variable's name, so only what is harmless under any plain name stays.
        let kept = env_value("", bare);
        match kept.as_str() {
            kept if kept == untagged(bare) => return line.into(),
            MARK => {}
            _ if key.is_empty() => {}
            kept => return [key, &value.replacen(bare, kept, 1)].concat().into(),
        }
    }
    // A Secret may use the same keys as a load balancer's ConfigMap.
    let is_encoded = path.starts_with("data.")
        && pattern!("^(?:[A-Za-z0-9+/=]{4}){2,}$").is_match(bare)
        && bare.contains(char::is_uppercase);
    let is_copy = names::is_manifest_copy(path) && !value.replace('\\', "").contains(r#""kind":"Service""#);
    let is_hidden = hides_field(path) || is_encoded || is_copy;
    let masked: Cow<str> = match is_hidden && untagged(bare) != MARK && !opens_collection && !names::is_harmless(bare) {
        true => [key, MARK].concat().into(),
        false if is_hidden => line.into(),
        false => lines::mask(line, place_of(path), &mut Tally::default()),
    };
    match masked.strip_prefix(MARK) {
        // One character ties the quote to its line, and gives nothing away.
        Some(_) if !line.starts_with(MARK) => format!("{}{masked}", &line[..line.ceil_char_boundary(1)]).into(),
        Some(rest) if !rest.trim().is_empty() => rest.trim_start().to_owned().into(),
        _ => masked,
    }
}
