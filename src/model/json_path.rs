//! This module evaluates the part of kubectl's JSONPath that printer columns and specs use: fields, indexes, `[*]` and
//! `[?(@.key=="value")]`.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

static STEP: LazyLock<Regex> = LazyLock::new(|| {
    let step = concat!(
        r#"^(?:\.((?:[^.\[\\*]|\\.)+)|\[['"]([^'"]+)['"]\]|\[(-?\d+)\]|\[\*\]"#,
        r#"|\[\?\(@((?:\.[\w.]+)?) *== *['"]?([^'")]*)['"]?\)\])"#
    );
    Regex::new(step).expect("valid")
});

pub fn find<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    find_all(value, path)?.first().copied()
}

/// None for a path with any other syntax.
pub fn find_all<'a>(value: &'a Value, mut path: &str) -> Option<Vec<&'a Value>> {
    let mut found = vec![value];
    while !path.is_empty() {
        let step = STEP.captures(path)?;
        found = found.into_iter().flat_map(|value| below(value, &step)).collect();
        path = &path[step[0].len()..];
    }
    Some(found)
}

fn below<'a>(value: &'a Value, step: &Captures) -> Vec<&'a Value> {
    if let Some(key) = step.get(1).or(step.get(2)) {
        return Vec::from_iter(value.get(key.as_str().replace('\\', "")));
    }
    let items = value.as_array().map_or(&[][..], Vec::as_slice);
    if let Some(index) = step.get(3) {
        let position = |index: isize| if index < 0 { items.len() } else { 0 }.checked_add_signed(index);
        return Vec::from_iter(index.as_str().parse().ok().and_then(position).and_then(|position| items.get(position)));
    }
    let passes = |item: &&Value| {
        step.get(4).is_none_or(|key| find(item, key.as_str()).is_some_and(|found| plain(found) == step[5]))
    };
    items.iter().filter(passes).collect()
}

/// A string without its quotes, nothing for null, and JSON for the rest.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn follows_the_paths_that_printer_columns_use() {
        let conditions = json!([{"type": "Synced", "status": "False"}, {"type": "Ready", "status": "True"}]);
        let object = json!({"labels": {"a.io/b": "c"}, "conditions": conditions});
        for (path, expected) in [
            (r#".conditions[?(@.type=="Ready")].status"#, Some("True")),
            (".conditions[?(@.type == 'Gone')].status", None),
            (".conditions[*].type", Some("Synced")),
            (".conditions[-1].type", Some("Ready")),
            (".conditions[-3].type", None),
            (r".labels.a\.io/b", Some("c")),
            (".labels['a.io/b']", Some("c")),
            (".labels..", None),
        ] {
            assert_eq!(super::find(&object, path).map(super::plain).as_deref(), expected, "{path}");
        }
    }
}
