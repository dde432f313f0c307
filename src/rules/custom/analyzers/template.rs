//! This module fills in the Go templates of a spec's messages. It knows fields, and the few functions that go with
//! them.
//!
//! An action with anything else, such as `range` or a placeholder of KOTS, stays as it is written.

use regex::Captures;
use serde_json::Value;

use crate::mask::pattern;
use crate::model::json_path::plain;

/// The most that all actions of one message may give. Each `quote` can double a text.
const MOST_FILLED: usize = 64 << 10;
const TOO_LONG: &str = "(too long to show)";

pub fn fill(template: &str, values: &Value) -> String {
    let action = pattern!(r"(?s)(?:\s*\{\{- |\{\{)(.*?)(?: -\}\}\s*|\}\})");
    let mut room = MOST_FILLED;
    let filled = action.replace_all(template, |found: &Captures| match evaluate(&found[1], values, room) {
        Some(text) if text.len() > room => {
            room = 0;
            TOO_LONG.into()
        }
        Some(text) => {
            room -= text.len();
            text
        }
        None => found[0].to_owned(),
    });
    filled.into()
}

/// Stops early with a text that is longer than `room`.
fn evaluate(action: &str, values: &Value, room: usize) -> Option<String> {
    let mut steps = action.split('|').map(str::trim);
    let mut text = operand(steps.next()?, values)?;
    for step in steps {
        if text.as_ref().is_some_and(|text| text.len() > room) {
            break;
        }
        text = match step.split_once(' ').unwrap_or((step, "")) {
            ("default", fallback) => text.filter(|text| !text.is_empty()).or(operand(fallback.trim(), values)?),
            ("upper", "") => text.map(|text| text.to_uppercase()),
            ("lower", "") => text.map(|text| text.to_lowercase()),
            ("trim", "") => text.map(|text| text.trim().into()),
            ("quote", "") => text.map(|text| format!("{text:?}")),
            _ => return None,
        };
    }
    Some(text.unwrap_or_else(|| "(unknown)".into()))
}

/// None if it is no field or string, and then None again for a field that has no value.
fn operand(text: &str, values: &Value) -> Option<Option<String>> {
    if !pattern!(r"^(?:\.|(?:\.\w+)+)$").is_match(text) {
        return serde_json::from_str(text).ok().map(Some);
    }
    let mut names = text.split('.').filter(|name| !["", "ObjectMeta"].contains(name));
    Some(
        names.try_fold(values, |value, name| field(value, name).or_else(|| field(&value["metadata"], name))).map(plain),
    )
}

/// Go's name for a field is its name in JSON, with capitals.
fn field<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    let fields = value.as_object()?;
    fields.get(name).or_else(|| fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_cannot_grow_without_bound() {
        let values = serde_json::json!({"text": "x".repeat(40_000)});
        let quoted = format!(r#"a {{{{ "b" {} }}}} c"#, "| quote".repeat(60));
        assert_eq!(super::fill(&quoted, &values), "a (too long to show) c");
        assert!(super::fill("{{ .Text }} {{ .Text }}", &values).ends_with("x (too long to show)"));
    }

    #[test]
    fn fields_are_filled_in_and_the_rest_stays() {
        let pod = serde_json::json!({"metadata": {"name": "web"}, "status": {"podIP": "10.0.0.1", "reason": ""}});
        for (template, expected) in [
            ("{{ .Name }} at {{.Status.PodIP}}", "web at 10.0.0.1"),
            ("a {{- .ObjectMeta.Name | upper -}} b", "aWEBb"),
            (r#"{{ .Status.Reason | default "none" }}, {{ .Spec.Gone }}"#, "none, (unknown)"),
            (r#"repl{{ ConfigOption "a" }} {{ range .Items }}"#, r#"repl{{ ConfigOption "a" }} {{ range .Items }}"#),
        ] {
            assert_eq!(super::fill(template, &pod), expected);
        }
    }
}
