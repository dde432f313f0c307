//! This module prints the differences between two snapshots as text.

use std::io;

use itertools::Itertools;
use serde_json::Value;

use super::crowds;
use super::terminal::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use crate::mask;
use crate::model::{Action, Severity, by_whom, clock};
use crate::replay::diff::{Diff, FieldChange, ObjectChange};
use crate::wording::words::{count, thousands};

/// Without `--verbose`: the fields listed for each object, and the characters of each value.
const FIELDS: usize = 12;
const CHARACTERS: usize = 120;

pub fn text(page: &mut Page, diff: &Diff, verbose: bool) -> io::Result<()> {
    let [from, to] = [diff.from, diff.to].map(|at| at.map_or("an undated snapshot".into(), clock::long));
    page.line(DIM, format!("from {from} to {to}"))?;
    let (most, longest) = if verbose { (usize::MAX, usize::MAX) } else { (FIELDS, CHARACTERS) };
    let mut follows_fields = true;
    let likeness = |(index, change): (usize, &'_ ObjectChange)| {
        let paths = change.fields.iter().filter_map(|field| field.path.split('[').next()).unique().join(" ");
        (verbose.then_some(index), change.action.as_str(), change.subject.kind.clone(), paths)
    };
    let shown = crowds::thin(diff.changes.iter().enumerate().map(likeness));
    for (change, alike) in shown.iter().map(|&(index, alike)| (&diff.changes[index], alike)) {
        let has_fields = !change.fields.is_empty();
        if follows_fields || has_fields {
            page.blank()?;
        }
        follows_fields = has_fields;
        let style = match change.action {
            Action::Created => GOOD.bold(),
            Action::Deleted => severity_style(Severity::Critical),
            Action::Changed | Action::Recreated => severity_style(Severity::Warning),
        };
        let by = by_whom(change.actor.as_deref(), None, change.by.as_deref())
            .map(|by| format!(", {by}"))
            .unwrap_or_default();
        page.row((style, change.action.as_str()), BOLD, format!("{}{by}", change.subject))?;
        for ((by, (written, is_exact)), fields) in &change.fields.iter().take(most).chunk_by(|field| {
            (by_whom(field.actor.as_deref(), None, field.by.as_deref()), (field.written, field.actor.is_some()))
        }) {
            fields.into_iter().try_for_each(|field| page.row((PLAIN, ""), PLAIN, line(field, longest)))?;
            let bound = if is_exact { "at" } else { "at or before" };
            let when = written.map(|time| format!(", {bound} {}", clock::long(time))).unwrap_or_default();
            by.iter().try_for_each(|by| page.row((PLAIN, ""), DIM, format!("  {by}{when}")))?;
        }
        page.remainder(change.fields.len(), most)?;
        if alike > 0 {
            let how = if change.fields.is_empty() { "" } else { " in the same fields" };
            let more = format!(
                "and {} more of kind {} {}{how}",
                thousands(alike as i64),
                change.subject.kind,
                change.action.as_str()
            );
            page.row((PLAIN, ""), DIM, more)?;
        }
    }
    page.blank()?;
    let counts = diff.changes.iter().counts_by(|change| change.action.as_str());
    let tally = counts.into_iter().sorted().map(|(action, number)| format!("{number} {action}")).join(", ");
    match diff.changes.len() {
        0 if diff.gaps.is_empty() => page.line(BOLD, "No difference.")?,
        0 => page.line(BOLD, "Cannot tell whether they differ: what could be compared is the same.")?,
        number => page.line(BOLD, format!("{}: {tally}.", count(number, "object")))?,
    }
    if let folded @ 1.. = diff.changes.len() - shown.len() {
        let advice = "--verbose or --format json lists them, and -n or --object narrows the list";
        page.row((DIM, "folded"), PLAIN, format!("{} like those above; {advice}", count(folded, "object")))?;
    }
    page.gaps("unknown", &diff.gaps)
}

fn line(field: &FieldChange, longest: usize) -> String {
    let show = |value: &Value| {
        let text = value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), Into::into);
        let cut = text.char_indices().nth(longest).map(|(end, _)| format!("{}…", mask::cut_outside_marks(&text, end)));
        cut.unwrap_or(text)
    };
    let path = &field.path;
    match (&field.before, &field.after) {
        (Value::Null, after) => format!("+ {path}: {}", show(after)),
        (before, Value::Null) => format!("- {path}: {}", show(before)),
        (before, after) if before == after => format!("~ {path}: a masked value changed"),
        (before, after) => format!("~ {path}: {} → {}", show(before), show(after)),
    }
}
