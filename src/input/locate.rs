//! Turning a cited field of a YAML or JSON document into its line and the text that stands there.

use std::ops::ControlFlow;

use super::yaml::{self, outline, outline::Field, outline::Position, seek};
use crate::mask;
use crate::model::Evidence;

const LONGEST_QUOTE: usize = 200;

/// The field that a path names or, when it is absent, its nearest ancestor.
#[derive(Clone)]
struct Nearest {
    path_len: usize,
    start: Position,
    end: Option<Position>,
}

/// The line and the quote of each cited field of one document.
pub fn fields(text: &str, cited: &[&mut Evidence]) -> Vec<(usize, String)> {
    let nearest = nearest(text, &cited.iter().map(|cited| cited.field.as_str()).collect::<Vec<_>>());
    let lines: Vec<&str> = text.lines().collect();
    let first = Nearest { path_len: 0, start: Position { line: 1, column: 0 }, end: None };
    cited.iter().zip(nearest).map(|(cited, nearest)| quote(&lines, cited, nearest.as_ref().unwrap_or(&first))).collect()
}

fn nearest(text: &str, paths: &[&str]) -> Vec<Option<Nearest>> {
    let mut nearest = vec![None; paths.len()];
    if seek::visit(text, paths, |field| note(&field, paths, &mut nearest)).is_ok() {
        return nearest;
    }
    nearest.fill(None);
    outline::visit(&yaml::repaired(text), |field| {
        note(&field, paths, &mut nearest);
        let is_found =
            |(path, best): (&&str, &Option<Nearest>)| best.as_ref().is_some_and(|it| it.path_len == path.len());
        if paths.iter().zip(&nearest).all(is_found) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    nearest
}

/// Keeps a field for each path that it is nearer to than the fields before it.
fn note(field: &Field, paths: &[&str], nearest: &mut [Option<Nearest>]) {
    for (path, best) in paths.iter().zip(nearest) {
        let leads_there = |below: &str| below.is_empty() || field.end.is_none() && below.starts_with(['.', '[']);
        let is_nearer = best.as_ref().is_none_or(|best| best.path_len < field.path.len());
        if is_nearer && path.strip_prefix(field.path).is_some_and(leads_there) {
            *best = Some(Nearest { path_len: field.path.len(), start: field.start, end: field.end });
        }
    }
}

fn quote(lines: &[&str], cited: &Evidence, field: &Nearest) -> (usize, String) {
    let line_at = |number: usize| lines.get(number.wrapping_sub(1)).copied().unwrap_or_default();
    let byte_at = |line: &str, column: usize| line.char_indices().nth(column).map_or(line.len(), |(at, _)| at);
    let (start, last) =
        (field.start, field.end.map_or(field.start.line, |end| end.line - usize::from(end.column == 0)));
    let holds_phrase = |number: &usize| cited.phrase.as_ref().is_some_and(|phrase| line_at(*number).contains(phrase));
    let path = &cited.field[..field.path_len];
    if let Some(number) =
        (start.line..=last).find(holds_phrase).filter(|&number| number > start.line && !mask::hides_field(path))
    {
        return (number, presentable("", line_at(number).trim(), false));
    }
    let line = line_at(start.line);
    let rest = &line[byte_at(line, start.column)..];
    let own = match field.end {
        Some(end) if end.line == start.line && end.column > start.column => {
            &rest[..byte_at(rest, end.column - start.column)]
        }
        Some(_) => rest,
        // On one line, a collection is followed by its contents and its neighbours, which are not cited.
        None if lines.len() > 1 && rest.len() < 40 => rest,
        None => rest.split_inclusive(':').next().unwrap_or(rest),
    };
    let goes_on = field.end.is_some() && (start.line + 1..=last).any(|number| is_deeper(line_at(number), start.column));
    (start.line, presentable(path, own.trim(), goes_on))
}

fn is_deeper(line: &str, column: usize) -> bool {
    !line.trim().is_empty() && line.len() - line.trim_start().len() > column
}

/// Masked as the field at `path` would be, and cut to a length.
pub fn presentable(path: &str, text: &str, goes_on: bool) -> String {
    let masked = mask::quote(path, text);
    match masked.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", mask::cut_outside_marks(&masked, end)),
        None if goes_on => format!("{masked}…"),
        None => masked.into_owned(),
    }
}
