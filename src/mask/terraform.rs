//! A Terraform plan or state marks its own sensitive values, in a field beside them. This module follows those marks.

use serde_json::{Map, Value};

use super::Tally;

/// Whether a key shows that its map is Terraform's, and may mark other fields of it as sensitive.
pub fn is_mark(key: &str) -> bool {
    key.contains("sensitive") || key == "terraform_version"
}

/// What a Terraform plan or state marks as sensitive, and its input variables, which carry no mark.
pub fn mask(object: &mut Map<String, Value>, tally: &mut Tally) {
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
        attribute.into_iter().for_each(|attribute| tally.hide_all(attribute, "credential"));
    }
    if object.contains_key("terraform_version") {
        object.get_mut("variables").into_iter().for_each(|variables| tally.hide_all(variables, "env"));
        let declared = object.get_mut("configuration").and_then(|all| all.pointer_mut("/root_module/variables"));
        for variable in declared.and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut) {
            variable.get_mut("default").into_iter().for_each(|default| tally.hide_all(default, "env"));
        }
    }
}

fn hide_marked(value: &mut Value, marks: &Value, tally: &mut Tally) {
    match (value, marks) {
        (value, Value::Bool(true)) => tally.hide_all(value, "credential"),
        (Value::Array(values), Value::Array(marks)) => {
            values.iter_mut().zip(marks).for_each(|(value, marks)| hide_marked(value, marks, tally));
        }
        (Value::Object(values), Value::Object(_)) => {
            values.iter_mut().for_each(|(key, value)| hide_marked(value, &marks[key], tally));
        }
        _ => {}
    }
}
