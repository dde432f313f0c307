//! Saved errors of `kubectl apply` and `helm`: what the API server refused, and why.

use std::sync::LazyLock;

use regex::Regex;

use super::{Evidence, Subject, Text};

/// The API server's answer about one object.
pub struct Refusal<'a> {
    /// The errors name no namespace, and a decoding error names only the file.
    pub subject: Subject,
    /// Each field error, with the line that it stands on.
    pub errors: Vec<(&'a str, Evidence)>,
}

pub fn read(text: &Text) -> Vec<Refusal<'_>> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        let invalid = r#"(?<kind>[A-Z]\w+)(?:\.[a-z0-9.]+)? \\?"(?<name>[^"\\ ]+)\\?" is invalid:"#;
        let undecodable =
            r#"(?:"(?<file>[^" ]+)": )?(?<decoded>[A-Z]\w+) in version \\?"\w+\\?" cannot be handled as a \w+:"#;
        Regex::new(&format!("{invalid}|{undecodable}")).expect("valid")
    });
    let mut refusals: Vec<Refusal> = Vec::new();
    let mut takes_bullets = false;
    for (number, line) in text.lines() {
        let bullet = line.trim_start().strip_prefix("* ").filter(|_| takes_bullets && !OPENING.is_match(line));
        if let (Some(error), Some(refusal)) = (bullet, refusals.last_mut()) {
            refusal.errors.push((error, text.cite(number, error)));
            continue;
        }
        // helm joins several objects' errors on one line.
        let openings: Vec<_> = OPENING.captures_iter(line).collect();
        takes_bullets = !openings.is_empty();
        for (index, opening) in openings.iter().enumerate() {
            let part = |name: &str| opening.name(name).map(|found| found.as_str());
            let end = openings.get(index + 1).map_or(line.len(), |next| next.get_match().start());
            let subject = Subject::new(
                part("kind").or(part("decoded")).unwrap_or_default(),
                "",
                part("name").or(part("file")).unwrap_or(text.file_name()),
            );
            let error = line[opening.get_match().end()..end].trim();
            let errors =
                (!error.is_empty()).then(|| (error, text.cite(number, &line[opening.get_match().start()..end])));
            refusals.push(Refusal { subject, errors: errors.into_iter().collect() });
        }
    }
    refusals
}
