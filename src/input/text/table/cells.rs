//! A row is cut into cells at the header's places. Where a chat has squeezed the spaces, it is cut by what each column
//! looks like.

use super::header::TableHeader;
use crate::input::text::event::is_type;
use crate::input::text::line::{PastedLine, is_name, word};
use crate::input::text::{syntax, time};
use crate::model::{Proof, Shown};

/// Columns that kubectl leaves blank, or fills with a `<none>` that web pages take for a tag and hide.
const MAY_BE_BLANK: [&str; 16] = [
    "SUBOBJECT",
    "SOURCE",
    "EXTERNAL-IP",
    "ROLES",
    "VOLUMEATTRIBUTESCLASS",
    "ENDPOINTS",
    "VOLUME",
    "CAPACITY",
    "ACCESS MODES",
    "STORAGECLASS",
    "CLAIM",
    "REASON",
    "ADDRESS",
    "REQUEST",
    "LIMIT",
    "DURATION",
];
/// Columns with plain spaces in their cells.
const OF_MANY_WORDS: [&str; 3] = ["MESSAGE", "OS-IMAGE", "SCHEDULE"];

/// The search for cells takes time that grows faster than the row.
const LONGEST_ROW: usize = 256 << 10;

pub struct TableRow<'a> {
    pub line: &'a PastedLine<'a>,
    pub proof: Proof,
    cells: Vec<(&'a str, &'a str)>,
}

impl<'a> TableRow<'a> {
    pub fn read(header: &TableHeader<'a>, line: &'a PastedLine<'a>) -> Option<Self> {
        if line.text.len() > LONGEST_ROW {
            return None;
        }
        let names: Vec<_> = header.names().collect();
        let cells = by_place(header, &line.text).or_else(|| by_shape(&names, &line.text, &mut 2000))?;
        Some(Self { line, proof: line.proof(), cells: names.into_iter().zip(cells).collect() })
    }

    pub fn get(&self, column: &str) -> Option<&'a str> {
        self.cells.iter().find(|(name, _)| *name == column).map(|(_, cell)| *cell)
    }

    pub fn text(&self, column: &str) -> &'a str {
        self.get(column).unwrap_or_default()
    }

    /// The cell, unless it is `<none>` or blank.
    pub fn given(&self, column: &str) -> Option<&'a str> {
        self.get(column).filter(|cell| !syntax::is_none(cell))
    }

    /// Whether it is of a pod that is ready or done and has never restarted, or of an event that is no warning.
    pub fn shows_nothing_wrong(&self) -> bool {
        let is_ready = self.text("READY").split_once('/').is_some_and(|(ready, all)| ready == all);
        let is_well = self.text("STATUS") == "Completed" || self.text("STATUS") == "Running" && is_ready;
        is_well && self.text("RESTARTS") == "0" || self.text("TYPE") == "Normal" && self.text("REASON") != "BackOff"
    }

    /// The name of its object or, for an event, of the object that it is about.
    pub fn subject_name(&self) -> &'a str {
        self.get("OBJECT").unwrap_or(self.text("NAME")).rsplit('/').next().unwrap_or_default()
    }

    pub fn of(&self, value: impl Into<serde_json::Value>) -> Shown {
        self.proof.of(value)
    }
}

fn by_place<'a>(header: &TableHeader, text: &'a str) -> Option<Vec<&'a str>> {
    let mut cells = Vec::with_capacity(header.columns.len());
    for (index, (start, name)) in header.columns.iter().enumerate() {
        let end = header.columns.get(index + 1).map_or(text.len(), |(next, _)| *next).min(text.len());
        let cell = if *start < text.len() { text.get(*start..end)? } else { "" };
        let is_set_apart = end == text.len() || cell.ends_with("  ");
        let cell = cell.trim_ascii_end();
        let is_sound = if cell.is_empty() { may_be_blank(name) } else { !cell.starts_with(' ') && fits(name, cell) };
        if !is_set_apart || !is_sound || *name != "MESSAGE" && cell.contains("   ") {
            return None;
        }
        cells.push(cell);
    }
    Some(cells)
}

/// In an aligned table any column may be blank but those that tell a row from prose.
fn may_be_blank(column: &str) -> bool {
    !matches!(column, "NAME" | "NAMESPACE" | "AGE" | "LAST SEEN" | "RESTARTS")
}

/// `steps` bounds the search, which tries each way of leaving columns blank.
fn by_shape<'a>(columns: &[&str], text: &'a str, steps: &mut u32) -> Option<Vec<&'a str>> {
    *steps = steps.checked_sub(1)?;
    let Some((column, others)) = columns.split_first() else { return text.is_empty().then(Vec::new) };
    let mut with = |cell: &'a str, rest: &'a str| {
        let mut cells = by_shape(others, rest, steps)?;
        cells.insert(0, cell);
        Some(cells)
    };
    if *column == "MESSAGE" && others.is_empty() {
        return Some(vec![text]);
    }
    let mut rest = text;
    while !rest.is_empty() {
        rest = after_cell(rest);
        let cell = text[..text.len() - rest.len()].trim_ascii_end();
        if let Some(cells) = fits(column, cell).then(|| with(cell, rest)).flatten() {
            return Some(cells);
        }
        if !OF_MANY_WORDS.contains(column) {
            break;
        }
    }
    if MAY_BE_BLANK.contains(column) {
        return with("", text);
    }
    // The columns that `-o wide` adds are often cut off at the edge of the screen.
    let is_wide = |name: &&str| matches!(*name, "IP" | "NODE" | "NOMINATED NODE" | "READINESS GATES");
    (text.is_empty() && columns.iter().all(is_wide)).then(Vec::new)
}

/// Skips a word and those that belong to it: `3 (5m ago)`, `a,b + 2 more...`, `cpu: 1/2, pods: 3/9`, `app in (a,b)`.
fn after_cell(text: &str) -> &str {
    let (mut last, mut rest) = word(text);
    let mut is_open = false;
    loop {
        let (next, after) = word(rest);
        let is_listing = last.ends_with(',') && (text.starts_with("limits.") || !next.starts_with("limits."));
        let goes_on = is_open || is_listing || last.ends_with(':') || matches!(last, "+" | "in" | "notin");
        // `(combined from similar events):` starts an event's message.
        if matches!(next, "" | "(combined")
            || !(goes_on || next.starts_with('(') || matches!(next, "+" | "more..." | "in" | "notin" | "(avg)"))
        {
            return rest;
        }
        is_open = (is_open || next.starts_with('(')) && !next.contains(')');
        (last, rest) = (next, after);
    }
}

fn fits(column: &str, cell: &str) -> bool {
    let first = word(cell).0;
    let starts_with_digit = cell.starts_with(|first: char| first.is_ascii_digit());
    match column {
        "NAME" => first.splitn(2, '/').all(is_name) && (first == cell || cell.ends_with("(default)")),
        "NAMESPACE" => is_name(cell) && !cell.contains(':'),
        "AGE" | "FIRST SEEN" | "DURATION" => time::is_age(cell),
        "LAST SEEN" => time::is_age(first),
        "RESTARTS" | "DESIRED" | "CURRENT" | "UP-TO-DATE" | "COUNT" | "CAPACITY" | "COMPLETIONS" => starts_with_digit,
        "READY" => starts_with_digit || matches!(cell, "True" | "False" | "Unknown" | "true" | "false"),
        "ACCESS MODES" => cell.starts_with("RW") || cell.starts_with("RO"),
        "ENDPOINTS" | "ADDRESS" => syntax::is_none(cell) || cell.contains(['.', ':']) || cell == "localhost",
        "CLAIM" => cell.contains('/'),
        "PORT(S)" => syntax::is_none(cell) || cell.contains('/'),
        "EXTERNAL-IP" => {
            syntax::is_none(cell)
                || cell.contains(['.', ':', '*', '<'])
                || cell == "localhost"
                || !cell.contains('/') && cell.len() > 8
        }
        "REQUEST" => cell.contains(": ") && !cell.starts_with("limits."),
        "LIMIT" => cell.starts_with("limits."),
        "SUSPEND" => matches!(cell, "True" | "False" | "<unset>"),
        "SCHEDULE" => cell.starts_with('@') || cell.split(' ').count() >= 5,
        "VOLUME" | "STORAGECLASS" => is_name(cell) && !cell.starts_with('<'),
        "SUBOBJECT" => cell.starts_with("spec."),
        "SOURCE" => cell.starts_with(char::is_lowercase),
        "CONTAINER-RUNTIME" => cell.contains("://") || syntax::is_none(cell),
        _ => true,
    }
}

/// The header that a row lacks, if it has the unmistakable shape of a pod's or an event's.
pub fn assumed_header(text: &str) -> Option<TableHeader<'static>> {
    const POD: [&str; 10] =
        ["NAMESPACE", "NAME", "READY", "STATUS", "RESTARTS", "AGE", "IP", "NODE", "NOMINATED NODE", "READINESS GATES"];
    const EVENT: [&str; 6] = ["NAMESPACE", "LAST SEEN", "TYPE", "REASON", "OBJECT", "MESSAGE"];
    // Both kinds of row have a slash, and most other lines have none.
    memchr::memchr(b'/', text.as_bytes())?;
    let words: Vec<_> = text.split_ascii_whitespace().take(8).collect();
    let is_ratio =
        |word: &str| word.split_once('/').is_some_and(|(a, b)| a.parse::<u8>().is_ok() && b.parse::<u8>().is_ok());
    [1, 0].into_iter().find_map(|skipped| match words.get(1 - skipped..)? {
        [_, ready, status, restarts, ..]
            if is_ratio(ready) && status.starts_with(char::is_uppercase) && restarts.parse::<u32>().is_ok() =>
        {
            let has_labels = text.rsplit([' ', '\t']).next().is_some_and(|last| last.contains('='));
            let is_wide = text.split_ascii_whitespace().count() - usize::from(has_labels)
                > 6 - skipped + 2 * usize::from(text.contains(" ago)"));
            let columns =
                POD[skipped..if is_wide { 10 } else { 6 }].iter().copied().chain(has_labels.then_some("LABELS"));
            Some(TableHeader::assumed(&columns.collect::<Vec<_>>()))
        }
        [age, rest @ ..]
            if time::is_age(age)
                && rest.iter().take(4).any(|word| is_type(word))
                && rest.iter().any(|word| word.contains('/')) =>
        {
            Some(TableHeader::assumed(&EVENT[skipped..]))
        }
        _ => None,
    })
}
