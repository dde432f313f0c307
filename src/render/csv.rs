//! This module writes CSV. Cells hold text from a cluster, so none may be read as a formula by a spreadsheet.

use std::io::{self, Write};

use super::terminal::inert;

pub fn write(out: &mut dyn Write, rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    // The crate's own conversion would hide a closed pipe.
    let as_io = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut writer = csv::Writer::from_writer(out);
    rows.into_iter().try_for_each(|row| writer.write_record(row)).map_err(as_io)?;
    writer.flush()
}

/// A leading apostrophe keeps a spreadsheet from reading a cell as a formula.
pub fn text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{}", if is_formula { "'" } else { "" }, inert(text))
}
