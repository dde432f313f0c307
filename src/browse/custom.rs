//! What a CustomResourceDefinition says of its kind: the names that it goes by, and its columns.

use serde::Deserialize;
use serde_json::Value;

use crate::input::reread::Sources;
use crate::input::{Error, yaml};
use crate::mask::pattern;
use crate::model::{Snapshot, lenient};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Definition {
    pub group: String,
    pub names: Names,
    pub versions: Vec<Version>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Names {
    pub kind: String,
    pub plural: String,
    pub short_names: Vec<String>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Version {
    pub name: String,
    pub additional_printer_columns: Vec<PrinterColumn>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PrinterColumn {
    pub name: String,
    pub r#type: String,
    pub json_path: String,
    /// Above 0, it is shown only with `-o wide`.
    pub priority: i32,
}

/// The collector keeps only a definition's name, which still tells the plural and the group.
pub fn definitions(snapshot: &Snapshot, sources: Sources) -> Result<Vec<Definition>, Error> {
    let origins = snapshot.others("CustomResourceDefinition").map(|definition| definition.origin);
    let read = sources.map(origins, |_, text| {
        let value = yaml::to_value(text, sources.limits).ok()?;
        let mut definition: Definition = lenient::from_value(&value["spec"]).unwrap_or_default();
        let (plural, group) = value["metadata"]["name"].as_str()?.split_once('.')?;
        (definition.names.plural, definition.group) = (plural.into(), group.into());
        Some(definition)
    })?;
    Ok(read.into_iter().filter_map(|(_, definition)| definition).collect())
}

/// The first match of a column's JSONPath. These use fields, indexes, `[*]` and `[?(@.key=="value")]`.
pub fn find<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    let step = pattern!(
        r#"^(?:\.((?:[^.\[\\]|\\.)+)|\[['"]([^'"]+)['"]\]|\[(-?\d+)\]|\[\*\]"#,
        r#"|\[\?\(@(\.[\w.]+) *== *['"]?([^'")]*)['"]?\)\])"#
    );
    let Some(parts) = step.captures(path) else { return path.is_empty().then_some(value) };
    let rest = &path[parts[0].len()..];
    if let Some(key) = parts.get(1).or(parts.get(2)) {
        return find(value.get(key.as_str().replace('\\', ""))?, rest);
    }
    let items = value.as_array()?;
    if let Some(index) = parts.get(3) {
        let index: isize = index.as_str().parse().ok()?;
        return find(items.get(if index < 0 { items.len() } else { 0 }.checked_add_signed(index)?)?, rest);
    }
    let passes = |item: &&Value| {
        parts.get(4).is_none_or(|key| find(item, key.as_str()).is_some_and(|found| plain(found) == parts[5]))
    };
    items.iter().filter(passes).find_map(|item| find(item, rest))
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
