//! A spec's regular expressions and file patterns are written for Go. This module compiles them to mean the same here.

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use crate::mask::pattern;

/// Go lets several groups have one name. Each repeat gets this and a number after it.
const REPEAT: &str = "__";

pub fn regex(source: &str) -> Result<Regex, String> {
    Regex::new(&translated(source)).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("its regular expression is wrong: {cause}")
    })
}

/// A group's name as the spec wrote it.
pub fn group_name(name: &str) -> &str {
    name.rsplit_once(REPEAT).filter(|(_, number)| number.parse::<usize>().is_ok()).map_or(name, |(name, _)| name)
}

/// Escapes what Go takes for plain text and the regex crate for syntax.
fn translated(source: &str) -> String {
    let piece = pattern!(
        r"(?s)^(?:\\Q(?<quoted>.*?)(?:\\E|$)|\\[pPx]\{[^}]*\}|\\[wdsWDS]-|\\.|\[:\^?[a-z]+:\]|\[\^?\]?",
        r"|\{\d+(?:,\d*)?\}|\(\?P?<(?<name>\w+)>|.)"
    );
    let (mut out, mut rest, mut in_class, mut names) = (String::new(), source, false, Vec::new());
    while let Some(found) = piece.captures(rest) {
        let mut text = found.get_match().as_str();
        if in_class && text.starts_with('[') && !text.starts_with("[:") {
            text = "[";
        }
        rest = &rest[text.len()..];
        match (text, found.name("quoted"), found.name("name")) {
            (_, Some(quoted), _) => out += &regex::escape(quoted.as_str()),
            (_, _, Some(name)) if !in_class && names.contains(&name.as_str()) => {
                out += &format!("(?<{}{REPEAT}{}>", name.as_str(), out.len());
            }
            (r"\<" | r"\>", ..) => out += &text[1..],
            ("{", ..) => out += r"\{",
            ("[" | "&" | "~", ..) if in_class => out.extend(["\\", text]),
            _ if in_class && text.len() == 3 && text.starts_with('\\') && text.ends_with('-') => {
                out.extend([&text[..2], r"\-"]);
            }
            (_, _, name) => {
                names.extend(name.map(|name| name.as_str()));
                in_class = if in_class { text != "]" } else { text.starts_with('[') && !text.starts_with("[:") };
                out += text;
            }
        }
    }
    out
}

/// A star stays within one name, unless `crosses_folders`.
pub fn glob(source: &str, crosses_folders: bool) -> Result<GlobMatcher, String> {
    let built = GlobBuilder::new(source).literal_separator(!crosses_folders).build();
    built.map(|glob| glob.compile_matcher()).map_err(|error| format!("its file pattern is wrong: {}", error.kind()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_go_takes_for_plain_text_is_plain_text() {
        for (source, fires, quiet) in [
            (r#"{"ok":\s*true}"#, r#"{"ok": true}"#, r#""ok": true"#),
            (r"^a{2}$", "aa", "a{2}"),
            (r"^[\w-.]+$", "a-b.c", "a,b"),
            (r"\<none\>", "<none>", "none"),
            (r"^[[a]$", "[", "b"),
            (r"^[a&&b]$", "&", "c"),
            (r"^[][:digit:]]+$", "]1", "a"),
            (r"\Qa.b\E+", "a.bb", "axb"),
            (r"(?P<mask>a)-(?P<mask>b)", "a-b", "a-c"),
            (r"\p{Greek}", "α", "a"),
        ] {
            let regex = super::regex(source).unwrap();
            assert!(regex.is_match(fires) && !regex.is_match(quiet), "{source}");
        }
        assert!(super::regex("(?!a)").unwrap_err().contains("look-around"));
    }
}
