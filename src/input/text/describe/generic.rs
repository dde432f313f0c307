//! For a kind that it has no describer for, kubectl prints the whole object, with its keys spelt as words and with
//! nothing to mark where an item of a list starts. This turns that back into fields.

use serde_json::Value;

use super::outline::OutlineEntry;
use crate::input::identify;
use crate::input::text::view::ObjectView;
use crate::model::{Content, Shown, Str};

/// Lists of maps that rules read, which look like a map when they have one item.
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "conditions", "ownerReferences", "parents", "parentRefs", "rules", "backendRefs", "matches", "listeners", "webhooks",
    "blocks", "cidrs", "containers", "initContainers", "ports", "env", "matchExpressions", "certificateRefs", "addresses",
    "nodeSelectors", "serviceSelectors", "namespaceSelectors", "ipAddressPoolSelectors", "supportedKinds", "versions",
];

/// Maps whose keys are the user's own, and are not camel case.
const LABEL_MAPS: [&str; 5] = ["matchLabels", "labels", "annotations", "selector", "nodeSelector"];

pub fn kind(root: &OutlineEntry) -> Str {
    let kind = root.text("Kind");
    let group = root.text("API Version").rsplit_once('/').map_or("", |(group, _)| group);
    identify::qualified(kind, group)
}

pub fn read(root: &OutlineEntry, view: &mut ObjectView) {
    for entry in root.children.iter().filter(|entry| !entry.key.is_empty()) {
        match (entry.key, field(entry, &camel_case(entry.key))) {
            ("Name" | "Namespace" | "Labels" | "Annotations" | "Kind" | "Events", _) => {}
            ("Metadata" | "metadata", metadata) => {
                let own = metadata.fields().iter().filter(|(key, _)| key != "managedFields");
                own.for_each(|(key, value)| view.set(&format!("metadata.{key}"), value.clone()));
                view.shows(["metadata.ownerReferences", "metadata.finalizers", "metadata.deletionTimestamp"]);
            }
            (key, value) => view.set(&camel_case(key), value),
        }
    }
    if root.has("Events") {
        view.shows(["spec", "status"]);
    }
}

fn field(entry: &OutlineEntry, name: &str) -> Shown {
    let proof = entry.line.proof_of(&entry.line.text, name);
    if !entry.value.is_empty() || entry.children.is_empty() {
        return proof.of(if entry.children.is_empty() { scalar(entry.value) } else { entry.long_text().into() });
    }
    if entry.children.iter().all(|child| child.key.is_empty()) {
        return proof.list(entry.children.iter().map(|child| child.shown_as(scalar(child.value))));
    }
    let is_labels = LABEL_MAPS.contains(&name) && entry.children.iter().all(|child| child.children.is_empty());
    let mut items: Vec<Vec<(Str, Shown)>> = vec![Vec::new()];
    for child in entry.children.iter().filter(|child| !child.key.is_empty()) {
        let key = if is_labels { label_key(child.key) } else { camel_case(child.key) };
        // Keys are sorted within an item, so one that does not come after the last starts the next item.
        let is_next_item = |(last, _): &(Str, Shown)| if LISTS.contains(&name) { key <= *last } else { key == *last };
        let current = &items[items.len() - 1];
        if current.last().is_some_and(is_next_item) || current.first().is_some_and(|(first, _)| *first == key) {
            items.push(Vec::new());
        }
        let value = if is_labels { child.shown() } else { field(child, &key) };
        items.last_mut().expect("there is one from the start").push((key, value));
    }
    let map = |fields: Vec<(Str, Shown)>| {
        fields.first().map_or(&proof, |(_, first)| &first.proof).clone().holding(Content::Map(fields))
    };
    match items.len() > 1 || LISTS.contains(&name) {
        true => proof.list(items.into_iter().map(map)),
        false => proof.holding(Content::Map(items.remove(0))),
    }
}

fn scalar(text: &str) -> Value {
    match text {
        "true" | "false" => (text == "true").into(),
        "<nil>" | "" => Value::Null,
        _ => {
            text.parse::<i64>().ok().filter(|number| number.to_string() == text).map_or_else(|| text.into(), Into::into)
        }
    }
}

/// `Last Transition Time` was `lastTransitionTime`, and `API Version` was `apiVersion`.
fn camel_case(key: &str) -> Str {
    let mut words = key.split(' ');
    let first = words
        .next()
        .filter(|first| first.starts_with(char::is_uppercase) && key.chars().all(|c| c.is_alphabetic() || c == ' '));
    first.map_or_else(|| key.into(), |first| first.to_lowercase().chars().chain(words.flat_map(str::chars)).collect())
}

/// `App` was `app`, and `Pod - Template - Hash` was `pod-template-hash`.
fn label_key(key: &str) -> Str {
    if key.contains(" - ") { key.replace(' ', "").to_lowercase().into() } else { camel_case(key) }
}
