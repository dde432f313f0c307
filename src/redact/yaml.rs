//! Writing objects as kubectl does: one field a line, and a string quoted wherever YAML 1.1 could misread it.

use serde_json::Value;

use crate::mask::pattern;

/// Starts a string that is written without quotes. No API server accepts it in a label.
const UNQUOTED: char = '\u{fdd0}';

/// An element of a `List`.
pub fn item(value: &Value) -> String {
    let mut text = String::from("- ");
    write(value, 2, &mut text);
    text
}

/// Keeps a manifest's unquoted `yes` or `1_000` unquoted, since that is a fault which the rules report.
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

/// Writes a value whose first line is already indented.
fn write(value: &Value, indent: usize, out: &mut String) {
    let margin =
        |out: &mut String, is_first: bool| out.extend(std::iter::repeat_n(' ', if is_first { 0 } else { indent }));
    match value {
        Value::Object(map) if !map.is_empty() => {
            for (index, (key, value)) in map.iter().enumerate() {
                margin(out, index == 0);
                scalar(key, out);
                let (separator, deeper) = match value {
                    Value::Object(map) if !map.is_empty() => (":\n  ", 2),
                    Value::Array(elements) if !elements.is_empty() => (":\n", 0),
                    _ => (": ", 2),
                };
                out.push_str(separator);
                margin(out, separator == ": ");
                write(value, indent + deeper, out);
            }
        }
        Value::Array(elements) if !elements.is_empty() => {
            for (index, element) in elements.iter().enumerate() {
                margin(out, index == 0);
                out.push_str("- ");
                write(element, indent + 2, out);
            }
        }
        Value::String(text) if fits_a_block(text) => {
            out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
            for line in text.lines() {
                margin(out, line.is_empty());
                out.extend([line, "\n"]);
            }
        }
        Value::String(text) => {
            scalar(text, out);
            out.push('\n');
        }
        other => out.extend([other.to_string().as_str(), "\n"]),
    }
}

fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.contains(needs_escape) && !line.ends_with(' '))
}

fn scalar(text: &str, out: &mut String) {
    let is_plain = |text: &str| {
        pattern!("^(?:[A-Za-z0-9/<]|--?[A-Za-z])[ -~]*$").is_match(text)
            && !pattern!(
                r"(?i-u)^(?:y|n|yes|no|on|off|true|false|null|inf|-inf|infinity|nan|<<|[0-9_:]+(?:\.[0-9_]*)?(?:e[-+]?[0-9]+)?)$",
                r"|^0[xob]|^[0-9]{4}-[0-9]+-[0-9]|: | #|[: ]$"
            )
            .is_match(text)
    };
    match text.strip_prefix(UNQUOTED).filter(|bare| pattern!("^[A-Za-z0-9_.+-]+$").is_match(bare)) {
        Some(bare) => out.push_str(bare),
        None if is_plain(text) => out.push_str(text),
        None => {
            for character in Value::from(text).to_string().chars() {
                match needs_escape(character) {
                    true => out.push_str(&format!("\\u{:04x}", u32::from(character))),
                    false => out.push(character),
                }
            }
        }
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
        assert_eq!(item(&labels), "- labels:\n    a: yes\n    b: \"no\"\n  ports:\n  - port: 80\n  none: {}\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_string_reads_back(text in "([ \n\t\r:#'\"|>&*{a1.é\u{85}-]|null|0x1|1e3|---){0,6}") {
            let value = json!({"key": text, "list": [text, [text], {&text: text}]});
            let mut written = item(&value).into_bytes();
            prop_assert_eq!(yaml::to_value(&yaml::standalone(&mut written), &Limits::default()).ok(), Some(value));
        }
    }
}
