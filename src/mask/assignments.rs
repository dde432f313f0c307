//! This module masks the secrets that follow their name, as in `password=x`, `"token": "x"`, `--secret x` and
//! `Authorization: x`. Most of it tells those from error messages of the same form, which a diagnosis needs.

use super::names::is_name_character;
use super::table::named;
use super::{Tally, names, pattern};

/// How far back the name that belongs to a `value` field is looked for.
const CONTEXT: usize = 300;

/// A name and its separator, in their line.
struct Assignment<'a> {
    before: &'a str,
    name: &'a str,
    separator: &'a str,
    rest: &'a str,
    /// Only indentation and bullets come before it.
    leads_line: bool,
}

/// Masks one line. Gives the key's column when the secret is a YAML block on the following lines.
pub fn mask(line: &mut String, previous: &str, tally: &mut Tally) -> Option<usize> {
    let start = pattern!(r#"[A-Za-z0-9_.-]+[\\"']* *(?:=>|:=|[:=])[ \t]*|-[A-Za-z0-9_.-]+(?:[\\"']*, *| +)"#);
    let margin = line.len() - line.trim_start_matches([' ', '\t', '<', '>', '#', '-']).len();
    let (mut masked, mut copied, mut at, mut block) = (String::new(), 0, 0, None);
    while let Some(found) = start.find_at(line, at) {
        let named = found.as_str();
        let (name, separator) = named.split_at(named.find(|c| !is_name_character(c)).unwrap_or(named.len()));
        let before = &line[..found.end() - named.len()];
        let here =
            Assignment { before, name, separator, rest: &line[found.end()..], leads_line: before.len() <= margin };
        at = found.end();
        if !here.is_secret(previous) {
            continue;
        }
        let (opening, value) = here.value();
        at = found.end() + opening.len() + value.len();
        if opening.is_empty() && pattern!("^[|>][-+0-9]*$").is_match(value) {
            block = line.find(|c| c != ' ' && c != '-');
        } else if !names::is_harmless(value) {
            if separator.contains('=') && name.to_ascii_lowercase().contains("pass") {
                tally.learn(value);
            }
            // A Terraform plan shows the old value and the new.
            let new = pattern!(r#"^" [^ ]*->[^ ]* "((?:[^"\\]|\\.)*)"#).captures(&line[at..]);
            let new = new.and_then(|new| new.get(1)).map(|new| at + new.start()..at + new.end());
            for secret in std::iter::once(at - value.len()..at).chain(new) {
                masked.extend([&line[copied..secret.start], tally.hide(&line[secret.clone()], "credential")]);
                (copied, at) = (secret.end, secret.end);
            }
        }
    }
    if copied > 0 {
        *line = masked + &line[copied..];
    }
    block
}

fn end_of(text: &str) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(CONTEXT))..]
}

impl Assignment<'_> {
    /// Without `=` or `:`, only a flag has a value, and that is not the next flag.
    fn has_value(&self) -> bool {
        let is_flag = || {
            pattern!("^--?[A-Za-z]").is_match(self.name)
                && !self.before.ends_with(is_name_character)
                && !self.rest.trim_start_matches(['\\', '"', '\'']).starts_with('-')
        };
        (self.separator.contains([':', '=']) || is_flag()) && !pattern!("^(?:[{]|<redacted>[;#])").is_match(self.rest)
    }

    fn is_secret(&self, previous: &str) -> bool {
        let is_named = match self.name {
            "value" | "Value" => follows_secret_name(&format!("{} {}", end_of(previous), end_of(self.before))),
            name => names::is_secret(name),
        };
        is_named
            && self.has_value()
            && !(self.is_reference() || self.is_explanation() || self.is_prose() || self.is_label())
    }

    /// `example.test/auth:1.2` is an image, and `token:8080` a host.
    fn is_reference(&self) -> bool {
        self.separator == ":"
            && !self.rest.starts_with(['[', '"', '\'', '\\'])
            && !pattern!("[A-Z]|pass|key(?:[^s]|$)").is_match(self.name)
            && (self.before.ends_with(['/', ':', '@'])
                || self.name.ends_with("auth")
                || pattern!("^(?:v?[0-9][0-9.]*|latest)(?:[^A-Za-z0-9]|$)").is_match(self.rest))
    }

    /// "DB_PASSWORD: unbound variable" says what is wrong with the secret, and "secret: API_KEY" which one is meant.
    fn is_explanation(&self) -> bool {
        let start = &self.rest[..self.rest.floor_char_boundary(CONTEXT)];
        self.separator == ": "
            && (named!("explanation").is_match(&start.to_ascii_lowercase())
                || !self.leads_line && named!("variable-name").is_match(start)
                || [end_of(self.before), self.name].concat().to_ascii_lowercase().ends_with("unexpected token"))
    }

    /// "failed to fetch token: unexpected status" is a sentence, and rules need it.
    fn is_prose(&self) -> bool {
        let is_plain_word = pattern!(r"^(?i-u:token|(?:v1\.)?secret|credentials?|auth|authorization|signature)$");
        self.separator == ": "
            && (named!("reason-name").is_match(self.name)
                || !self.leads_line && (self.before.ends_with('/') || is_plain_word.is_match(self.name)))
            && pattern!(r#"^(?:[A-Za-z]+: |[A-Za-z][a-z]* [A-Za-z"']|unauthorized|denied|[0-9]{1,3} )"#)
                .is_match(self.rest)
            && !pattern!("^(?:Bearer|Basic|Token|Digest|Negotiate) ").is_match(self.rest)
    }

    /// `selector app=web,auth=proxy` is matched against labels, which are never masked.
    fn is_label(&self) -> bool {
        let selector =
            pattern!(r#"(?:selector|selects|labels?|labelled|(?:^| )-l)[ =]['"`(]?(?:[A-Za-z0-9_./=!-]+, ?)*$"#);
        self.separator == "="
            && pattern!("(?:^|[_.-])(?:auth|token|secret|key)$").is_match(self.name)
            && selector.is_match(end_of(self.before))
    }

    /// The opening quote, which is escaped when the text is itself inside a string, and the value after it.
    fn value(&self) -> (&str, &str) {
        let opening = pattern!(r#"^\[?\\*["']"#).find(self.rest).map_or("", |found| found.as_str());
        let rest = &self.rest[opening.len()..];
        let end = match opening.trim_start_matches('[') {
            "\"" => pattern!(r#"^(?:[^"\\]|\\.)*"#).find(rest).map(|found| found.end()),
            "" if self.leads_line && self.separator.contains(':') => None,
            "" if pattern!("(?i-u)authorization|cookie").is_match(self.name) => rest.find([']', '"', '\'']),
            "" if self.before.ends_with(['?', '&']) => rest.find(['&', ' ', '\t', '"', '\'']),
            "" => pattern!(r#"[ \t"]|'(?: |$)"#).find(rest).map(|found| found.start()),
            closing => rest.find(closing),
        };
        (opening, &rest[..end.unwrap_or(rest.len())])
    }
}

/// Whether a `value` field follows the name of a variable or a credential, as in a quoted pod spec.
fn follows_secret_name(before: &str) -> bool {
    pattern!(r#"(?:[Nn]ame|key)[\\"]* *[:=] *[\\"]*([A-Za-z0-9_.-]+)[^A-Za-z0-9]*$"#).captures(before).is_some_and(
        |found| {
            let name = names::last_word(&found[1]);
            let is_variable = names::is_variable(name) || pattern!(r#"env\\*": ?\[[^\]]*$"#).is_match(before);
            names::is_secret(name) || is_variable && !names::is_spared_variable(name)
        },
    )
}
