//! This reads described service accounts, roles, bindings and priority classes.

use itertools::Itertools;
use serde_json::json;

use super::common::{self, bracketed};
use super::outline::OutlineEntry;
use crate::input::text::line::word;
use crate::input::text::view::ObjectView;

pub fn service_account(root: &OutlineEntry, view: &mut ObjectView) {
    for (key, path) in [("Image pull secrets", "imagePullSecrets"), ("Mountable secrets", "secrets")] {
        let Some(entry) = root.get(key) else { continue };
        // A missing one is followed by `(not found)`.
        view.set(
            path,
            entry.proof().list(entry.items().map(|(line, text)| line.proof().of(json!({"name": word(text).0})))),
        );
    }
}

pub fn binding(root: &OutlineEntry, view: &mut ObjectView) {
    if let Some(role) = root.get("Role") {
        common::set_texts(role, view, &[("Kind", "roleRef.kind"), ("Name", "roleRef.name")]);
    }
    let Some(subjects) = root.get("Subjects") else { return };
    let all = subjects.rows().into_iter().map(|line| {
        let (kind, rest) = word(&line.text);
        let (name, namespace) = word(rest);
        line.proof().of(json!({"kind": kind, "name": name, "namespace": namespace}))
    });
    view.set("subjects", subjects.proof().list(all));
}

/// `deployments.apps/scale  []  [cart]  [get update]`
pub fn role(root: &OutlineEntry, view: &mut ObjectView) {
    let Some(rules) = root.get("PolicyRule") else { return };
    let all = rules.rows().into_iter().filter_map(|line| {
        let (resource, urls, names, verbs) = line.text.split('[').map(str::trim).collect_tuple()?;
        let (resource, part) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
        let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
        Some(line.proof().of(match resource {
            "" => json!({"nonResourceURLs": bracketed(urls), "verbs": bracketed(verbs)}),
            _ => json!({
                "apiGroups": [group], "resources": [format!("{resource}{part}")],
                "resourceNames": bracketed(names), "verbs": bracketed(verbs),
            }),
        }))
    });
    view.set("rules", rules.proof().list(all));
}

pub fn priority_class(root: &OutlineEntry, view: &mut ObjectView) {
    view.set("value", root.get("Value").and_then(OutlineEntry::number));
    view.set("globalDefault", root.get("GlobalDefault").map(OutlineEntry::flag));
}
