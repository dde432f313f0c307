//! This reads the events at the end of a description, in today's columns and in those before Kubernetes 1.8.

use super::outline::OutlineEntry;
use crate::input::text::event::{EventListing, EventRow, is_type};
use crate::input::text::line::{PastedLine, word};
use crate::input::text::time;
use crate::input::text::view::{ObjectView, SeenAs};

/// A row, the header or its underline.
pub fn is_part(text: &str) -> bool {
    let (first, rest) = word(text);
    matches!((first, word(rest).0), ("Type", "Reason") | ("FirstSeen", "LastSeen"))
        || text.starts_with("----")
        || is_row(text)
}

pub fn is_row(text: &str) -> bool {
    row(text).is_some()
}

fn row(text: &str) -> Option<EventRow<'_>> {
    let (r#type, rest) = word(text);
    if !is_type(r#type) {
        return row_before_1_8(text);
    }
    let (reason, rest) = word(rest);
    let mut row = EventRow { r#type, reason, count: Some(1), ..EventRow::default() };
    let rest = row.take_interval(rest)?;
    if row.first_seen.is_empty() {
        row.first_seen = row.last_seen;
    }
    let message;
    (row.source, message) = source(rest);
    // Newer releases put the container before the message.
    let of_container = message.split_once("}: ").filter(|(path, _)| path.starts_with("spec.") && !path.contains(' '));
    (row.field_path, row.message) = of_container.map_or(("", message), |(path, rest)| (&message[..=path.len()], rest));
    Some(row)
}

/// `FirstSeen LastSeen Count From SubObjectPath Type Reason Message`
fn row_before_1_8(text: &str) -> Option<EventRow<'_>> {
    let (first_seen, rest) = word(text);
    let (last_seen, rest) = word(rest);
    let (count, rest) = word(rest);
    if !time::is_age(first_seen) || !time::is_age(last_seen) {
        return None;
    }
    let type_at = ["Normal", "Warning"].iter().filter_map(|r#type| rest.find(r#type)).min()?;
    let (source, field_path) = source(rest[..type_at].trim_end());
    let (r#type, rest) = word(&rest[type_at..]);
    let (reason, message) = word(rest);
    Some(EventRow {
        r#type,
        reason,
        last_seen,
        first_seen,
        count: Some(count.parse().ok()?),
        source,
        field_path,
        message,
    })
}

/// Splits off `kubelet`, `kubelet, worker-1` or `{kubelet worker-1}`. Some releases leave it blank.
fn source(text: &str) -> (&str, &str) {
    if let Some((source, rest)) = text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        return (word(source).0, rest.trim_start());
    }
    let (first, rest) = word(text);
    let is_set_apart = text[first.len()..].starts_with("  ") || text[first.len()..].starts_with('\t');
    if first.ends_with(',') && first.starts_with(char::is_lowercase) {
        let message = word(rest).1;
        (text[..text.len() - message.len()].trim_end(), message)
    } else if is_set_apart || first.starts_with(char::is_lowercase) {
        (first, rest)
    } else {
        ("", text)
    }
}

/// Each row with the further lines of its message.
pub fn rows<'a>(root: &OutlineEntry<'a>) -> Vec<(EventRow<'a>, &'a PastedLine<'a>, Vec<&'a PastedLine<'a>>)> {
    let mut rows: Vec<(_, _, Vec<_>)> = Vec::new();
    let from_heading = root.children.iter().skip_while(|entry| entry.key != "Events" && !is_part(&entry.line.text));
    for entry in from_heading.flat_map(|entry| [entry].into_iter().chain(entry.below())) {
        match (row(&entry.line.text), rows.last_mut()) {
            (Some(row), _) => rows.push((row, entry.line, Vec::new())),
            (None, Some((.., more))) => more.push(entry.line),
            (None, None) => {}
        }
    }
    rows
}

pub fn read<Body>(root: &OutlineEntry, view: &ObjectView<Body>) -> Vec<ObjectView> {
    let (mut events, about) = (EventListing::default(), (&*view.kind, &*view.namespace, &*view.name));
    rows(root).iter().map(|(row, line, more)| events.view(SeenAs::Described, about, row, line, more)).collect()
}
