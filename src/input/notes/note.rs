//! Every form of notes makes its notes here, so that all are cited and masked alike.

use itertools::Itertools;
use jiff::Timestamp;

use crate::input::locate::presentable;
use crate::model::{Evidence, Note, Origin};

/// `written` is the text that stands on the cited line of the file.
pub fn new(time: Timestamp, text: String, name: &str, (file, line): (&str, u32), written: &str) -> Note {
    let cited = Evidence::field(Origin::default(), String::new());
    let evidence = Evidence { file: file.into(), line, quote: presentable("", written, false), ..cited };
    Note { time, text, file_name: name.into(), evidence }
}

/// With single, ordinary spaces, where a chat or a spreadsheet has put others.
pub fn spaced(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c == '\0').filter(|word| !word.is_empty()).join(" ")
}
