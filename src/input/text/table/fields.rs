//! Rows of several kinds have the same columns, so their fields are set in one place.

use serde_json::json;

use super::cells::TableRow;
use crate::input::text::time;
use crate::input::text::view::ObjectView;

/// Sets each field to its column's text. `<none>` is known to be empty.
pub fn set_texts(row: &TableRow, view: &mut ObjectView, fields: &[(&str, &str)]) {
    for (column, path) in fields.iter().filter(|(column, _)| row.get(column).is_some()) {
        view.set(path, row.given(column).map(|cell| row.of(cell)));
        view.shows([*path]);
    }
}

pub fn set_numbers(row: &TableRow, view: &mut ObjectView, fields: &[(&str, &str)]) {
    for (column, path) in fields {
        view.set(path, row.text(column).parse::<u32>().ok().map(|number| row.of(number)));
    }
}

/// Adds one condition. The others stay unknown.
pub fn add_condition(row: &TableRow, view: &mut ObjectView, r#type: &str, status: &str) {
    view.body.push("status.conditions", row.of(json!({"type": r#type, "status": status})));
    view.shows(["status.conditions.type", "status.conditions.status"]);
}

/// `Terminating` tells that it is being deleted, but not since when.
pub fn set_phase(row: &TableRow, view: &mut ObjectView) {
    match row.text("STATUS") {
        "Terminating" => view.set("metadata.deletionTimestamp", time::by_now(&row.proof)),
        _ => set_texts(row, view, &[("STATUS", "status.phase")]),
    }
}
