//! This module masks the secrets that show by their shape: in URLs and connection strings, after short flags, and as
//! tokens with a known prefix. The shapes are rows of the shared table.

use std::sync::{LazyLock, OnceLock};

use itertools::Itertools;
use regex::{Regex, RegexBuilder, RegexSet};

use super::table::{TABLE, named};
use super::{Tally, names};

/// Ordinary logs reach more states of the hint's automaton than the default cache holds, and they are costly to build.
const HINT_CACHE_SIZE: usize = 16 << 20;

struct Shape {
    category: &'static str,
    any_case: bool,
    is_named: bool,
    pattern: Regex,
    unless: Option<Regex>,
}

/// The cheap test that lets most text pass. Every rule for text needs one of these.
pub fn is_suspicious(text: &str) -> bool {
    static HINT: LazyLock<Regex> = LazyLock::new(|| {
        let conditions = TABLE.shapes.iter().filter_map(|shape| shape.get("when")).unique().join("|");
        let source = TABLE.expand(&format!("(?i:{{name-hint}}|value|-----|{conditions})|{{token}}"));
        RegexBuilder::new(&source).dfa_size_limit(HINT_CACHE_SIZE).build().expect("valid")
    });
    HINT.is_match(text)
}

/// Applies the table's shapes to a line. `command` is what came before it in the same command.
pub fn mask(line: String, command: &str, tally: &mut Tally) -> String {
    static CONDITIONS: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSet::new(TABLE.shapes.iter().map(|shape| shape.get("when").map_or("", String::as_str))).expect("valid")
    });
    static SHAPES: LazyLock<Vec<OnceLock<Shape>>> =
        LazyLock::new(|| TABLE.shapes.iter().map(|_| OnceLock::new()).collect());
    let met = CONDITIONS.matches(&format!("{command} {line}").to_ascii_lowercase());
    met.iter().fold(line, |line, index| SHAPES[index].get_or_init(|| Shape::new(index)).hide(line, tally))
}

fn is_secret_lead(lead: &str) -> bool {
    names::is_secret(names::last_word(&named!("name-wrapping").replace_all(lead, " ")))
}

impl Shape {
    fn new(index: usize) -> Self {
        let rows = &TABLE.shapes[index];
        let row = |name| rows.get(name).map_or("", String::as_str);
        let pattern = format!("(?<lead>{})(?<secret>{}){}", row("lead"), row("hide"), row("trail"));
        Self {
            category: row("shape").split(' ').next().unwrap_or_default(),
            any_case: row("shape").contains("anycase"),
            is_named: row("shape").contains("named"),
            pattern: Regex::new(&pattern).expect("valid"),
            unless: rows.get("unless").map(|unless| Regex::new(unless).expect("valid")),
        }
    }

    fn hide(&self, line: String, tally: &mut Tally) -> String {
        let lower = self.any_case.then(|| line.to_ascii_lowercase());
        let seen = lower.as_deref().unwrap_or(&line);
        let (mut masked, mut copied, mut at) = (String::new(), 0, 0);
        // As in awk, each search starts on the rest of the line.
        while let Some(found) = self.pattern.captures(&seen[at..]) {
            let start = at + found.get_match().start() + found["lead"].len();
            let secret = start..start + found["secret"].len();
            at += found.get_match().end();
            if !names::is_harmless(&line[secret.clone()])
                && (!self.is_named || is_secret_lead(&found["lead"]))
                && self.unless.as_ref().is_none_or(|unless| !unless.is_match(&found[0]))
            {
                masked.extend([&line[copied..secret.start], tally.hide(&line[secret.clone()], self.category)]);
                copied = secret.end;
            }
        }
        if copied == 0 { line } else { masked + &line[copied..] }
    }
}
