//! YAML in kubectl's block style. serde_yaml writes YAML 1.2, whose bare `yes` and `1_000` kubectl would misread.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value;

use super::escape::{acts, quoted};
use crate::mask::pattern;

/// YAML allows a longer key only after `? `.
pub const LONGEST_SIMPLE_KEY: usize = 128;

pub fn document(value: &Value) -> String {
    let mut out = String::new();
    node(&mut out, value, 0);
    out
}

/// As an item of a list that is not indented.
pub fn list_item(value: &Value) -> String {
    let mut out = String::with_capacity(4096);
    out.push_str("- ");
    node(&mut out, value, 2);
    out
}

/// Writes a value whose first line is already indented.
pub fn node(out: &mut String, value: &Value, indent: usize) {
    let next_line = |out: &mut String, index: usize| pad(out, if index == 0 { 0 } else { indent });
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                next_line(out, index);
                out.push_str("- ");
                node(out, item, indent + 2);
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            for (index, (key, value)) in fields.iter().enumerate() {
                next_line(out, index);
                field(out, key, value, indent);
            }
        }
        Value::String(text) if suits_a_block(text) => {
            out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
            for line in text.lines() {
                pad(out, if line.is_empty() { 0 } else { indent.max(2) });
                out.extend([line, "\n"]);
            }
        }
        Value::String(text) => out.extend([&*one_line(text), "\n"]),
        Value::Object(_) => out.push_str("{}\n"),
        other => _ = writeln!(out, "{other}"),
    }
}

/// Writes a field of a map whose keys stand at `indent`. Its first line is already indented.
pub fn field(out: &mut String, key: &str, value: &Value, indent: usize) {
    let key = &*one_line(key);
    match key.len() > LONGEST_SIMPLE_KEY {
        true => out.extend(["? ", key, "\n", &" ".repeat(indent), ":"]),
        false => out.extend([key, ":"]),
    }
    let (opens_block, inner) = match value {
        Value::Array(items) => (!items.is_empty(), indent),
        Value::Object(fields) => (!fields.is_empty(), indent + 2),
        _ => (false, indent + 2),
    };
    if opens_block {
        out.push('\n');
        pad(out, inner);
    } else {
        out.push(' ');
    }
    node(out, value, inner);
}

pub fn pad(out: &mut String, spaces: usize) {
    const SPACES: &str = "                                ";
    (0..spaces / SPACES.len()).for_each(|_| out.push_str(SPACES));
    out.push_str(&SPACES[..spaces % SPACES.len()]);
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.ends_with(' ') && line.chars().all(is_printable))
}

fn is_printable(c: char) -> bool {
    !acts(c) && !matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Bare if every version of YAML reads it as this string, and else in quotes.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if is_a_name(text) {
        return text.into();
    }
    let is_syntax = pattern!(r#"^(?:$|[ ,\[\]{}#&*!|>'"%@`]|[-?:](?: |$)|---|\.\.\.)|: | #|[ :]$"#);
    let is_other_type = pattern!(
        r"(?i-u)^(?:y|n|yes|no|on|off|true|false|null|~|=|<<|[-+]?\.(?:inf|nan)|\d{4}-\d\d?-\d\d?(?:[t ][ -~]*)?",
        r"|[-+]?(?:0[xob][0-9a-f_]+|[\d_:]*\.?[\d_]*(?:e[-+]?[\d_]+)?))$"
    );
    let is_bare = text.chars().all(is_printable) && !is_syntax.is_match(text) && !is_other_type.is_match(text);
    if is_bare { text.into() } else { quoted(text).into() }
}

/// A quick test that most keys and values pass. Of the other types, only words and `e5` start with a letter.
fn is_a_name(text: &str) -> bool {
    const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let starts_well = match text.as_bytes() {
        [b'e' | b'E', second, ..] => second.is_ascii_alphabetic(),
        [first, ..] => first.is_ascii_alphabetic() || *first == b'/',
        [] => false,
    };
    starts_well
        && (text.len() > 5 || !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text)))
        && !text.ends_with(':')
        && text.bytes().fold(true, |is_graphic, byte| is_graphic & byte.is_ascii_graphic())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn what_yaml_1_1_would_take_for_another_type_is_quoted() {
        for text in ["yes", "Off", "y", "1_000", "0755", "1e3", "12:30", "1.10", "0x1F", "2026-01-02", "=", "<<", "~"] {
            assert_eq!(document(&json!({text: text})), format!("\"{text}\": \"{text}\"\n"));
        }
        for text in ["10.0.0.7", "512Mi", "--port=80", "example.com/app:1", "größe"] {
            assert_eq!(document(&json!([text])), format!("- {text}\n"));
        }
    }

    fn values() -> impl Strategy<Value = Value> {
        let text = || prop_oneof!["[a1 :#'\"\n\t.e_?-]{0,6}", "(?s).{0,4}", "k{120,140}"];
        let leaf = prop_oneof![text().prop_map(Value::from), any::<i32>().prop_map(Value::from), Just(Value::Null)];
        leaf.prop_recursive(4, 24, 3, move |inner| {
            let fields = prop::collection::vec((text(), inner.clone()), 0..3).prop_map(Value::from_iter);
            prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), fields]
        })
    }

    proptest! {
        #[test]
        fn any_value_reads_back_the_same_and_cannot_act_on_a_terminal(value in values()) {
            let written = document(&value);
            prop_assert!(!written.contains(|c| c != '\n' && acts(c)));
            prop_assert_eq!(serde_yaml::from_str::<Value>(&written).unwrap(), value, "{}", written);
        }
    }
}
