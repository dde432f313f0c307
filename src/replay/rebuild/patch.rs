//! This module applies a logged patch, and lists what it sets. An audit log omits the patch's type, so its shape has to
//! tell.

use itertools::Itertools;
use serde_json::{Map, Value};

use crate::changes::{is_bookkeeping, join, lists};
use crate::model::kinds;

/// How one patch treats lists.
#[derive(Clone, Copy)]
struct Lists<'a> {
    kind: &'a str,
    are_merged: bool,
}

impl<'a> Lists<'a> {
    /// Custom resources take no strategic patch. A server-side apply merges by the same keys as one does.
    fn of(kind: &'a str) -> Self {
        Self { kind, are_merged: kinds::named(kind).is_some_and(|kind| !kind.group.contains('.')) }
    }

    fn merge_key(self, list: &str, items: &[Value]) -> Option<&'static str> {
        let key = match (self.kind, list) {
            ("Service", "ports") => "port",
            _ => lists::merge_key(list)?,
        };
        (self.are_merged && !items.is_empty() && items.iter().all(|item| item.get(key).is_some())).then_some(key)
    }
}

pub fn apply(object: &mut Value, patch: &Value, kind: &str) {
    match patch {
        Value::Array(operations) => operations.iter().for_each(|operation| _ = operate(object, operation)),
        _ => merge(object, patch, "", Lists::of(kind)),
    }
}

fn merge(target: &mut Value, patch: &Value, name: &str, lists: Lists) {
    match patch {
        Value::Object(fields) => {
            if !target.is_object() || patch["$patch"] == "replace" {
                *target = Value::Object(Map::new());
            }
            let Some(own) = target.as_object_mut() else { return };
            if let Some(kept) = patch["$retainKeys"].as_array() {
                own.retain(|key, _| kept.iter().any(|kept| kept == key));
            }
            for (key, value) in fields.iter().filter(|(key, _)| !key.starts_with('$')) {
                match value {
                    Value::Null => drop(own.shift_remove(key)),
                    _ => merge(own.entry(key).or_insert(Value::Null), value, key, lists),
                }
            }
        }
        Value::Array(items) => match (lists.merge_key(name, items), target.as_array_mut()) {
            (Some(key), Some(own)) => {
                for item in items {
                    match (own.iter().position(|old| old[key] == item[key]), item["$patch"] == "delete") {
                        (Some(index), true) => drop(own.remove(index)),
                        (Some(index), false) => merge(&mut own[index], item, "", lists),
                        (None, true) => {}
                        (None, false) => own.push(item.clone()),
                    }
                }
            }
            _ => *target = patch.clone(),
        },
        _ => *target = patch.clone(),
    }
}

/// One operation of a JSON patch. It may be applied to another version than it was made for, so it is lenient.
fn operate(object: &mut Value, operation: &Value) -> Option<()> {
    let (parent, last) = operation["path"].as_str()?.rsplit_once('/')?;
    let (parent, value) = (object.pointer_mut(parent)?, operation["value"].clone());
    match (operation["op"].as_str()?, parent) {
        ("add" | "replace", Value::Object(fields)) => drop(fields.insert(unescaped(last), value)),
        ("remove", Value::Object(fields)) => drop(fields.shift_remove(&unescaped(last))),
        ("add", Value::Array(items)) => items.insert(last.parse().unwrap_or(items.len()).min(items.len()), value),
        ("replace", Value::Array(items)) => *items.get_mut(last.parse::<usize>().ok()?)? = value,
        ("remove", Value::Array(items)) => drop(items.remove(last.parse().ok().filter(|index| *index < items.len())?)),
        _ => {}
    }
    Some(())
}

fn unescaped(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

/// A value that a patch sets, or removes if it is null.
pub struct PatchedField<'a> {
    /// Such as `spec.containers[name=app].image`.
    pub path: String,
    /// The same, with the list indexes of the patch.
    pub field: String,
    pub value: &'a Value,
}

/// All but bookkeeping.
pub fn settings<'a>(patch: &'a Value, kind: &str) -> Vec<PatchedField<'a>> {
    let mut found = Vec::new();
    match patch {
        Value::Array(operations) => {
            for operation in operations.iter().filter(|operation| operation["op"] != "test") {
                let steps = operation["path"].as_str().unwrap_or_default().split('/').skip(1);
                let step = |step: &str| {
                    if step == "-" || step.parse::<usize>().is_ok() {
                        format!("[{step}]")
                    } else {
                        format!(".{}", unescaped(step))
                    }
                };
                let path = steps.map(step).join("").trim_start_matches('.').to_owned();
                found.push(PatchedField { field: path.clone(), path, value: &operation["value"] });
            }
        }
        _ => collect(
            PatchedField { path: String::new(), field: String::new(), value: patch },
            "",
            Lists::of(kind),
            &mut found,
        ),
    }
    found.retain(|setting| {
        let is_identity = matches!(
            setting.path.strip_prefix("metadata.").unwrap_or(&setting.path),
            "kind" | "apiVersion" | "name" | "namespace" | "uid" | "resourceVersion" | "creationTimestamp"
        );
        !is_identity && !setting.path.strip_prefix("metadata.annotations.").is_some_and(is_bookkeeping)
    });
    found
}

fn collect<'a>(at: PatchedField<'a>, name: &str, lists: Lists, found: &mut Vec<PatchedField<'a>>) {
    match at.value {
        Value::Object(_) if at.value["$patch"] == "delete" => found.push(PatchedField { value: &Value::Null, ..at }),
        // Below a list's element, `name` is the key that picks it.
        Value::Object(fields) => {
            let is_element = at.path.ends_with(']');
            for (key, value) in fields.iter().filter(|(key, _)| !(key.starts_with('$') || is_element && *key == name)) {
                collect(
                    PatchedField { path: join(&at.path, key), field: join(&at.field, key), value },
                    key,
                    lists,
                    found,
                );
            }
        }
        Value::Array(items) if let Some(key) = lists.merge_key(name, items) => {
            for (index, value) in items.iter().enumerate() {
                let label = value[key].as_str().map_or_else(|| value[key].to_string(), Into::into);
                let element = PatchedField {
                    path: format!("{}[{key}={label}]", at.path),
                    field: format!("{}[{index}]", at.field),
                    value,
                };
                collect(element, key, lists, found);
            }
        }
        _ => found.push(at),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::value;

    fn patched(object: &str, patch: &str, kind: &str) -> Value {
        let mut object = value(object);
        apply(&mut object, &value(patch), kind);
        object
    }

    #[test]
    fn lists_merge_by_key_only_where_the_api_server_merges_them() {
        let (object, patch) =
            ("{containers: [{name: a, image: v1, tty: true}, {name: b}]}", "{containers: [{name: a, image: v2}]}");
        assert_eq!(patched(object, patch, "Pod"), value("{containers: [{name: a, image: v2, tty: true}, {name: b}]}"));
        assert_eq!(patched(object, patch, "Widget"), value(patch));
        assert_eq!(
            patched("{ports: [{port: 80}]}", "{ports: [{port: 81}]}", "NetworkPolicy"),
            value("{ports: [{port: 81}]}")
        );
        let replaced = "{ports: [{port: 81}, {port: 80, $patch: delete}]}";
        assert_eq!(patched("{ports: [{port: 80}]}", replaced, "Service"), value("{ports: [{port: 81}]}"));
    }

    #[test]
    fn a_server_side_apply_keeps_what_it_does_not_state() {
        let applied =
            patched("{containers: [{name: a, image: v1}]}", "{kind: Pod, containers: [{name: a, tty: true}]}", "Pod");
        assert_eq!(applied["containers"], value("[{name: a, image: v1, tty: true}]"));
    }

    #[test]
    fn a_json_patch_is_applied_and_a_path_that_is_gone_is_skipped() {
        let patch = "[{op: replace, path: /labels/a~1b, value: '2'}, {op: remove, path: /list/0}, {op: remove, path: /list/7}, {op: add, path: /no/such, value: 1}]";
        assert_eq!(
            patched("{labels: {a/b: '1'}, list: [1, 2]}", patch, "Pod"),
            value("{labels: {a/b: '2'}, list: [2]}")
        );
    }

    #[test]
    fn settings_leave_out_directives_keys_and_bookkeeping() {
        let patch = value(
            "{metadata: {resourceVersion: '7'}, spec: {$setElementOrder/containers: [{name: a}], containers: [{name: a, image: v2}], paused: null}}",
        );
        let paths = settings(&patch, "Pod").into_iter().map(|setting| setting.path).collect_vec();
        assert_eq!(paths, ["spec.containers[name=a].image", "spec.paused"]);
    }
}
