//! Many kinds print their metadata, their phase and plain values alike, so these are read in one place.

use super::outline::OutlineEntry;
use crate::input::text::line::{PastedLine, word};
use crate::input::text::view::ObjectView;
use crate::input::text::{syntax, time};
use crate::model::{Content, LAST_APPLIED, Shown, label_syntax};

pub fn metadata(root: &OutlineEntry, view: &mut ObjectView) {
    view.set("metadata.labels", root.get("Labels").map(labels));
    view.set("metadata.annotations", root.get("Annotations").map(annotations));
    view.hides([format!("metadata.annotations.{LAST_APPLIED}")]);
    view.set(
        "metadata.creationTimestamp",
        root.get("CreationTimestamp").or(root.get("Created on")).and_then(OutlineEntry::time),
    );
    let owner = root.get("Controlled By").or(root.get("Controllers"));
    view.set("metadata.ownerReferences", owner.and_then(|owner| Some(owner.shown_as(syntax::owner(owner.value)?))));
    let finalizers = root.get("Finalizers").map(|entry| entry.shown_as(bracketed(entry.value)));
    view.set("metadata.finalizers", finalizers);
}

/// Go's `[a b c]`.
pub fn bracketed(text: &str) -> Vec<&str> {
    text.trim_matches(['[', ']']).split_whitespace().collect()
}

/// One `key=value` on each line, or several with commas.
pub fn labels(entry: &OutlineEntry) -> Shown {
    let mut fields = Vec::new();
    for (line, text) in entry.items() {
        let pairs = text.split([',', ' ']).filter_map(|pair| pair.split_once('='));
        let proof = line.proof();
        fields.extend(pairs.map(|(key, value)| (key.into(), proof.of(value))));
    }
    entry.proof().holding(Content::Map(fields))
}

/// `key: value`, or `key=value` before 1.12. A long value stands on the lines below its key.
pub fn annotations(entry: &OutlineEntry) -> Shown {
    let mut found: Vec<(&str, &PastedLine, String)> = Vec::new();
    let key_indent = entry.line.indent + entry.line.text.len() - entry.value.len();
    let is_aligned = entry.line.text.contains(":  ");
    for (line, text) in entry.items() {
        let pair = text.find([':', '=']).map(|at| (&text[..at], &text[at + 1..]));
        let is_key = |key: &str| label_syntax::key_fault(key).is_none() && !(is_aligned && line.indent > key_indent);
        match (pair.filter(|(key, _)| is_key(key)), found.last_mut()) {
            (Some((key, value)), _) => found.push((key, line, value.trim_start().into())),
            (None, Some((.., value))) => value.extend([if value.is_empty() { "" } else { "\n" }, text]),
            (None, None) => {}
        }
    }
    let field = |(key, line, value): (&str, &PastedLine, String)| {
        let own = line.text.find(key).map_or(&*line.text, |at| &line.text[at..]);
        (key.into(), line.proof_of(own, &format!("metadata.annotations.{key}")).of(value))
    };
    // The heading's line holds the first annotation, which is not what a citation of them all is about.
    entry.line.proof_of(entry.key, "").holding(Content::Map(found.into_iter().map(field).collect()))
}

/// `Status: Bound`, or `Status: Terminating (lasts 5m)`, which hides the phase.
pub fn set_phase(root: &OutlineEntry, view: &mut ObjectView) {
    let Some(status) = root.get("Status") else { return };
    match status.value.strip_prefix("Terminating (") {
        Some(since) => {
            // Until the grace period is over, the deletion time lies ahead and has no age.
            let since = since.trim_start_matches("lasts ").trim_end_matches(')');
            let proof = status.proof();
            view.set(
                "metadata.deletionTimestamp",
                time::shown_age(&proof, since).unwrap_or_else(|| time::by_now(&proof)),
            );
        }
        None => {
            view.set("status.phase", status.shown());
            view.shows(["metadata.deletionTimestamp"]);
        }
    }
}

/// Sets each field to the text of its key, where that is printed.
pub fn set_texts(root: &OutlineEntry, view: &mut ObjectView, fields: &[(&str, &str)]) {
    for (key, path) in fields {
        match root.get(key) {
            Some(entry) if syntax::is_none(entry.value) => view.shows([*path]),
            entry => view.set(path, entry.map(OutlineEntry::shown)),
        }
    }
}

/// Sets each field to the number that starts its key's value, where that is printed.
pub fn set_numbers(root: &OutlineEntry, view: &mut ObjectView, fields: &[(&str, &str)]) {
    for (key, path) in fields {
        let Some(entry) = root.get(key) else { continue };
        view.shows([*path]);
        view.set(path, syntax::numbers(word(entry.value).0).first().map(|number| entry.shown_as(*number)));
    }
}

/// `cpu: 2` and so on, one on each line.
pub fn quantities(entry: &OutlineEntry) -> Shown {
    let named = entry.children.iter().filter(|child| !child.key.is_empty());
    entry.proof().holding(Content::Map(named.map(|child| (child.key.into(), child.shown())).collect()))
}
