//! This module takes off what terminals and CI systems add to a program's output.

use anstream::adapter::strip_str;

use crate::mask::pattern;
use crate::model::{Evidence, Text};

/// The time that a CI log puts before a line, and the rest of the line.
pub fn split_time(line: &str) -> Option<(&str, &str)> {
    let (whole, [time]) = pattern!(r"^\[?([0-9-]{10}T[0-9:.]+Z)\]?(?: |\r?\n?$)").captures(line)?.extract();
    Some((time, &line[whole.len()..]))
}

/// A line without its colours and its CI time.
pub fn undecorated(line: &str) -> String {
    strip_str(split_time(line).map_or(line, |(_, rest)| rest)).collect()
}

/// The longest part of a line that no colour code interrupts. A quote of it stands in the file as it is.
pub fn longest_plain_run(line: &str) -> &str {
    strip_str(line).max_by_key(|run| run.trim().len()).unwrap_or_default()
}

pub fn cite_plain(text: &Text, number: u32, line: &str) -> Evidence {
    text.cite(number, longest_plain_run(line))
}
