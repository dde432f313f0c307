//! Rules see a pasted line after it was joined and cleaned. A quote must stand in the file as it is, so this cuts each
//! quote to the part that does.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};

use itertools::Itertools;

use crate::input::Error;
use crate::input::reread::Sources;
use crate::mask::MARK;
use crate::model::log::unstamped;
use crate::model::{Evidence, Origin};

/// How many lines of the file one joined line is searched in.
const MOST_PARTS: u32 = 8;
/// How many letters of a line are searched.
const LONGEST_LINE: usize = 4000;

/// Cuts each quote to the longest part of it that the file has. The quotes must be masked already.
pub fn fit_quotes(sources: Sources, cited: Vec<&mut Evidence>) -> Result<(), Error> {
    let mut by_file = cited.into_iter().into_group_map_by(|cited| cited.origin.file);
    let files = by_file.keys().sorted().map(|&file| Origin { file, offset: 0, len: u32::MAX, line: 1 }).collect_vec();
    sources.stream(&files, |origin, reader| {
        let cited = by_file.remove(&origin.file).unwrap_or_default();
        let lines = read_lines(reader, cited.iter().flat_map(|it| parts(it)).collect());
        cited.into_iter().for_each(|cited| fit(cited, &lines));
    })
}

fn read_lines(reader: &mut dyn Read, wanted: BTreeSet<u32>) -> foldhash::HashMap<u32, String> {
    let (mut reader, mut lines, mut next) = (BufReader::new(reader), foldhash::HashMap::default(), 1);
    for &number in wanted.range(1..) {
        let mut line = Vec::new();
        let is_reached = (next..number).all(|_| reader.skip_until(b'\n').is_ok_and(|length| length > 0));
        if !is_reached || !reader.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            break;
        }
        line.pop_if(|last| *last == b'\n');
        lines.insert(number, String::from_utf8_lossy(&line).into());
        next = number.saturating_add(1);
    }
    lines
}

fn parts(cited: &Evidence) -> std::ops::Range<u32> {
    cited.line..cited.line.saturating_add(MOST_PARTS)
}

fn fit(cited: &mut Evidence, lines: &foldhash::HashMap<u32, String>) {
    let clear = cited.quote.split(MARK.trim_end_matches('>')).next().unwrap_or_default().trim_end_matches('…').trim();
    if lines.get(&cited.line).is_none_or(|line| line.contains(clear)) {
        return;
    }
    let quote = unstamped(&cited.quote).1.chars().collect_vec();
    let shared = parts(cited).filter_map(|number| Some((number, longest_shared(&quote, lines.get(&number)?))));
    let shared = shared.collect_vec();
    // The cited line wins, unless it has next to nothing of the quote.
    let best = shared.iter().find(|(_, (part, _))| part.len() >= 24.min(quote.len() / 2));
    if let Some((number, (part, is_end))) = best.or(shared.first()).filter(|(_, (part, _))| !part.is_empty()) {
        (cited.line, cited.quote) = (*number, format!("{part}{}", if *is_end { "" } else { "…" }));
    }
}

/// The longest run of letters that both have, as the line spells it, and whether it ends the quote.
fn longest_shared(quote: &[char], line: &str) -> (String, bool) {
    let line = line.chars().take(LONGEST_LINE).collect_vec();
    let (mut lengths, mut best) = (vec![0; quote.len() + 1], (0, 0, 0));
    for (at, letter) in line.iter().enumerate() {
        for index in (0..quote.len()).rev() {
            let is_same = *letter == quote[index] || quote[index] == ' ' && letter.is_whitespace();
            lengths[index + 1] = if is_same { lengths[index] + 1 } else { 0 };
            if lengths[index + 1] > best.0 {
                best = (lengths[index + 1], at + 1, index + 1);
            }
        }
    }
    let (length, line_end, quote_end) = best;
    (String::from_iter(&line[line_end - length..line_end]).trim().into(), quote_end == quote.len())
}
