//! Characters that must not reach a terminal as they are.

use std::borrow::Cow;

/// Whether a character is a command to a terminal, or changes the direction of text.
pub fn acts(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A string in double quotes, which reads the same as JSON and as YAML.
pub fn quoted(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
        return ["\"", text, "\""].concat();
    }
    escaped(&serde_json::Value::from(text).to_string()).into()
}

/// serde_json escapes only the control characters below the space.
pub fn escaped(json: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c > ' ' && acts(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let is_ascii = json.is_ascii() && memchr::memchr(0x7f, json.as_bytes()).is_none();
    if is_ascii || !json.contains(needs_escape) {
        return json.into();
    }
    json.chars().map(|c| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// Spells out control and direction characters, so that they show and do nothing.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(acts) {
        return text.into();
    }
    text.chars()
        .map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect::<String>()
        .into()
}
