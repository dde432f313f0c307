//! This module reads a log line by line, masks each line, and makes it safe to print on a terminal.

use std::io::{BufRead, BufReader, Read};

use itertools::Itertools;

use crate::mask::{self, pattern};
use crate::wording::escape::inert;

/// A line past `longest` bytes goes on as the next one. A read error ends the log, and was reported as damage when
/// the input was loaded.
pub fn log_lines(reader: impl Read, longest: u64, is_masked: bool) -> impl Iterator<Item = String> {
    let (mut reader, mut bytes) = (BufReader::new(reader), Vec::new());
    let (mut masker, mut tally) = (mask::Lines::default(), mask::Tally::default());
    std::iter::from_fn(move || {
        bytes.clear();
        let _ = reader.by_ref().take(longest).read_until(b'\n', &mut bytes);
        let text = Some(String::from_utf8_lossy(&bytes)).filter(|text| !text.is_empty())?;
        // Colours go first, so that none hides a credential from the masker.
        let text = pattern!(r"\x1b\[[0-9;]*[mK]").replace_all(text.trim_end_matches(['\r', '\n']), "");
        let text = if is_masked { masker.mask(&text, &mut tally) } else { text.as_ref().into() };
        Some(text.split('\t').map(inert).join("\t"))
    })
}
