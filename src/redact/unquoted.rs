//! This module writes manifests as the items of a `List`. A manifest's unquoted `yes` or `1_000` stays unquoted, since
//! that is a fault which the rules report.

use serde_json::Value;

use crate::wording::yaml;

/// Before a string, it keeps the writer from taking it for another type. No API server accepts it in a label.
const UNQUOTED: char = '\u{fdd0}';

/// The text of a manifest that went through [`keep_unquoted`].
pub fn item(value: Value) -> String {
    yaml::document(&vec![value].into()).replace(UNQUOTED, "")
}

/// Marks the strings whose paths are in `unquoted`.
pub fn keep_unquoted(value: &mut Value, path: &str, unquoted: &[(String, String)]) {
    match value {
        Value::Object(map) => map.iter_mut().for_each(|(key, value)| {
            keep_unquoted(value, &if path.is_empty() { key.clone() } else { format!("{path}.{key}") }, unquoted);
        }),
        Value::Array(elements) => {
            elements
                .iter_mut()
                .zip(0..)
                .for_each(|(value, at)| keep_unquoted(value, &format!("{path}[{at}]"), unquoted));
        }
        Value::String(text) if unquoted.iter().any(|(field, _)| field == path) => text.insert(0, UNQUOTED),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::input::{Limits, yaml};

    #[test]
    fn only_what_was_unquoted_stays_so() {
        let mut labels = json!({"labels": {"a": "yes", "b": "no"}, "ports": [{"port": 80}], "none": {}});
        keep_unquoted(&mut labels, "", &[("labels.a".into(), "yes".into())]);
        assert_eq!(item(labels), "- labels:\n    a: yes\n    b: \"no\"\n  ports:\n  - port: 80\n  none: {}\n");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn any_string_reads_back(text in "([ \n\t\r:#'\"|>&*{a1.é\u{85}-]|null|0x1|1e3|---){0,6}") {
            let value = json!({"key": text, "list": [text, [text], {&text: text}]});
            let mut written = item(value.clone()).into_bytes();
            prop_assert_eq!(yaml::to_value(&yaml::standalone(&mut written), &Limits::default()).ok(), Some(value));
        }
    }
}
