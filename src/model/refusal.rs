//! This module reads saved errors of `kubectl apply` and `helm`, which tell what the API server refused and why.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};

use super::{Evidence, Subject, Text};

/// The API server's answer about one object.
pub struct Refusal<'a> {
    /// Most errors name no namespace, and a decoding error names only the file.
    pub subject: Subject,
    /// Each field error, with the line that it stands on.
    pub errors: Vec<(&'a str, Evidence)>,
}

/// How each tool opens its error. A name may stand in several, so each form numbers its groups.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r#"(?<kind0>[A-Z]\w+)(?:\.[a-z0-9.]+)? \\*"(?<name0>[^"\\ ]+)\\*" is invalid:"#,
        r#"(?:"(?<name1>[^" ]+)": )?(?<kind1>[A-Z]\w+) in version \\*"\w+\\*" cannot be handled as a \w+:"#,
        r"failed to create typed patch object \([^/ ]*/(?<name2>[^; ]+); \S+ Kind=(?<kind2>\w+)\):",
        r#"(?:"(?<name3>[^" ]*)": error validating data: \[?)ValidationError\((?<kind3>[A-Z]\w+)"#,
        r#"unable to decode "(?<name4>[^" ]*)": json:"#,
        r#"patch: Invalid value: "map\[.*?\\"kind\\":\\"(?<kind5>\w+)\\".*?\\"name\\":\\"(?<name5>[^\\]+)\\""#,
    ];
    Regex::new(&forms.join("|")).expect("valid")
});

pub fn read(text: &Text) -> Vec<Refusal<'_>> {
    let mut refusals: Vec<Refusal> = Vec::new();
    let (mut takes_bullets, mut previous) = (false, "");
    for (number, line) in text.lines() {
        let bullet = line.trim_start().strip_prefix("* ").filter(|_| takes_bullets && !OPENING.is_match(line));
        if let (Some(error), Some(refusal)) = (bullet, refusals.last_mut()) {
            refusal.errors.push((error, text.cite(number, error)));
            continue;
        }
        // helm joins several objects' errors on one line.
        let openings = OPENING.captures_iter(line).collect_vec();
        takes_bullets = !openings.is_empty();
        let mut start = 0;
        for (index, opening) in openings.iter().enumerate() {
            let (own, end) =
                (opening.get_match(), openings.get(index + 1).map_or(line.len(), |it| it.get_match().start()));
            let name = part(opening, "name").filter(|name| !name.is_empty()).unwrap_or(text.file_name());
            let namespace = namespace(&line[start..own.end()], name).or_else(|| namespace(previous, name));
            let subject =
                Subject::new(part(opening, "kind").unwrap_or("Manifest"), namespace.unwrap_or_default(), name);
            let error = line[own.end()..end].split(" && ").next().unwrap_or_default().trim();
            // A refused patch holds the whole manifest, secrets and all, before the reason.
            let quote = match line[own.start()..end].rsplit_once("]\": ") {
                Some((_, reason)) if own.as_str().starts_with("patch") => reason,
                _ if own.as_str().starts_with("patch") => "patch: Invalid value",
                _ => line[own.start()..end].split(" && ").next().unwrap_or_default(),
            };
            let errors = (!error.is_empty()).then(|| (error, text.cite(number, quote)));
            refusals.push(Refusal { subject, errors: errors.into_iter().collect() });
            start = own.end();
        }
        previous = line;
    }
    refusals
}

/// The lines on which kubectl or helm say that an admission check stopped them.
pub fn by_admission(text: &Text) -> impl Iterator<Item = (&str, Evidence)> {
    static CHECK: LazyLock<Regex> = LazyLock::new(|| {
        let check =
            r#"failed calling (?:admission )?webhook "|admission webhook "[^" ]+" denied |ValidatingAdmissionPolicy '"#;
        Regex::new(&format!(r#"^\W*(?:Error from server|[Ee]rror: |for: ").*?(?<check>(?:{check})[^`]*)"#))
            .expect("valid")
    });
    text.lines().filter_map(|(number, line)| {
        let error = CHECK.captures(line)?.name("check")?.as_str();
        Some((error, text.cite(number, error)))
    })
}

/// Whether a text holds a saved error of either kind.
pub fn is_in(text: &Text) -> bool {
    !read(text).is_empty() || by_admission(text).next().is_some()
}

fn part<'t>(opening: &Captures<'t>, name: &str) -> Option<&'t str> {
    (0..6).find_map(|form| opening.name(&format!("{name}{form}"))).map(|part| part.as_str())
}

/// From `NAMESPACE/NAME` as helm and Flux write it, or from the line that kubectl prints before a refused patch.
fn namespace<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        let slashed = r"(?:object \(?|[A-Z]\w+/)(?<namespace0>[a-z0-9-]+)/(?<name0>[^ ;]+)[ ;]";
        Regex::new(&format!(r#"{slashed}|Name: "(?<name1>[^"]+)", Namespace: "(?<namespace1>[^"]+)""#)).expect("valid")
    });
    PLACE.captures_iter(text).find(|place| part(place, "name") == Some(name)).and_then(|it| part(&it, "namespace"))
}
