//! Masking credentials in text that is printed or written.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

pub const MARK: &str = "<redacted>";

/// Masks the credentials in free text, such as a log line or an event's message.
pub fn text(text: &str) -> Cow<'_, str> {
    static ASSIGNED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)((?:password|token|secret)=)[^\s&]+").expect("valid"));
    ASSIGNED.replace_all(text, format!("${{1}}{MARK}"))
}

/// Whether a field's whole value is masked, whatever it looks like.
pub fn hides_field(path: &str) -> bool {
    path.contains(".env[") && path.ends_with("].value")
}

/// Masks a quoted line. `path` is its field, or empty for a line of text. The result begins with literal text.
pub fn quote<'a>(path: &str, line: &'a str) -> Cow<'a, str> {
    match line.split_once(':').filter(|_| hides_field(path)) {
        Some((key, _)) => format!("{key}: {MARK}").into(),
        None => text(line),
    }
}

/// The text up to `end`, or up to the start of a mark that `end` would split.
pub fn cut_outside_marks(text: &str, end: usize) -> &str {
    let split =
        text.match_indices(MARK).map(|(start, _)| start).find(|start| (*start..start + MARK.len()).contains(&end));
    &text[..split.unwrap_or(end)]
}
