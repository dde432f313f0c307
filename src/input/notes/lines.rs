//! This reads notes that have a time and a text on each line, or in each row of a spreadsheet.

use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::note::{self, spaced};
use crate::input::cut::count_lines;
use crate::mask::pattern;
use crate::model::Note;
use crate::model::clock::{self, TimeError};

/// The most words in a time: `Mon, 14 Sep 2026 12:25:00 +0900 JST`.
const TIME_WORDS: usize = 7;
/// How many lines may stand above a spreadsheet's header.
const TITLE_LINES: usize = 3;

/// A time without an offset is taken to be in `zone`, and refused without it.
pub fn read(text: &str, zone: Option<&TimeZone>, name: &str, file: &str) -> Result<Vec<Note>, String> {
    let note = |NoteLine { number, written, content }: NoteLine| {
        let (time, text) = split(&content, zone).map_err(|reason| format!("line {number}: {reason}"))?;
        Ok(note::new(time, text.into(), name, (file, number), written))
    };
    lines(text).map_err(|error| error.to_string())?.into_iter().map(note).collect()
}

struct NoteLine<'a> {
    number: u32,
    written: &'a str,
    /// The time, then the text.
    content: String,
}

/// The lines of a text, or the rows of a spreadsheet's export. That is a file with a header or a quoted field.
fn lines(text: &str) -> csv::Result<Vec<NoteLine<'_>>> {
    let is_blank = |line: &str| {
        line.trim_matches([',', ';', '\t', ' ', '"']).is_empty()
            || ["#", "```"].iter().any(|start| line.starts_with(start))
    };
    let written: Vec<&str> = text.lines().map(str::trim).collect();
    let plain = || written.iter().zip(1..).filter(|(line, _)| !is_blank(line));
    let mut above_notes = plain().take(TITLE_LINES + 1).take_while(|(line, _)| !line.starts_with(char::is_numeric));
    let header = above_notes.find_map(|(line, number)| Some((number, NoteHeader::of(line)?)));
    // A row whose first or second field is quoted, with its delimiter.
    let quoted_row = pattern!(r#"^"[^"]+"([,;\t])|^[0-9][0-9A-Z:+./ -]+([,;\t])""#);
    let quoted = || plain().find_map(|(line, _)| quoted_row.captures(line)?.iter().skip(1).flatten().next());
    let Some(delimiter) =
        header.as_ref().map(|(_, header)| header.delimiter).or_else(|| quoted()?.as_str().bytes().next())
    else {
        return Ok(plain().map(|(line, number)| NoteLine { number, written: line, content: spaced(line) }).collect());
    };
    let (header_line, time_columns) = header.map_or((0, Vec::new()), |(number, header)| (number, header.time_columns));
    let (mut rows, mut counted) = (Vec::new(), (0, 1));
    let mut format = csv::ReaderBuilder::new();
    format.has_headers(false).flexible(true).delimiter(delimiter);
    for row in format.from_reader(text.as_bytes()).into_records() {
        let row = row?;
        // A row's position is where the one before it ended.
        let after = row.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[after..].trim_start_matches(['\r', '\n']).len();
        counted = (start, counted.1 + count_lines(&text.as_bytes()[counted.0..start]));
        let (number, written) = (counted.1, written.get(counted.1 as usize - 1).copied().unwrap_or_default());
        let time = time_columns.iter().filter_map(|&column| row.get(column)).map(str::trim).join(" ");
        let rest = row.iter().enumerate().filter(|(column, _)| !time_columns.contains(column));
        let cells = [&*time].into_iter().chain(rest.map(|(_, cell)| cell)).filter(|cell| !cell.trim().is_empty());
        let content = cells.map(spaced).join(", ");
        rows.extend((number > header_line && !is_blank(written)).then_some(NoteLine { number, written, content }));
    }
    Ok(rows)
}

struct NoteHeader {
    delimiter: u8,
    /// One, or a date and a time of day.
    time_columns: Vec<usize>,
}

impl NoteHeader {
    /// A line of several cells that holds no time, and names a column for one.
    fn of(line: &str) -> Option<Self> {
        let time_column = pattern!(r"(?i)^(date|time|timestamp|datetime|when)\b");
        let delimiter = ['\t', ';', ','].into_iter().find(|&delimiter| line.contains(delimiter))?;
        let cells = line.split(delimiter).map(|cell| cell.trim_matches(['"', ' '])).collect_vec();
        let mut time_columns = cells.iter().positions(|cell| time_column.is_match(cell)).take(2).collect_vec();
        time_columns.sort_by_key(|&column| !cells[column].eq_ignore_ascii_case("date"));
        let is_header = !time_columns.is_empty() && !line.contains(|c: char| c == ':' || c.is_ascii_digit());
        is_header.then_some(Self { delimiter: delimiter as u8, time_columns })
    }
}

/// The longest run of leading words that is a time, and the rest.
fn split<'a>(line: &'a str, zone: Option<&TimeZone>) -> Result<(Timestamp, &'a str), String> {
    let line = line.trim_start_matches(['-', '*', '[', ' ']);
    let is_break = |c: char| c.is_whitespace() || ",;|]".contains(c);
    let ends = line
        .match_indices(is_break)
        .map(|(at, _)| at)
        .chain([line.len()])
        .filter(|&at| !line[..at].ends_with(is_break));
    let mut refusal = None;
    for end in ends.take(TIME_WORDS).collect::<Vec<_>>().into_iter().rev() {
        let written = line[..end].trim_end_matches(':');
        // A date alone would read as midnight, and its time of day as a part of the text.
        let is_bare_date = !written.contains(':') && written.contains(['-', '/']) || written.len() < 10;
        match clock::parse(written, zone) {
            Ok(_) | Err(TimeError::NoZone(_)) if is_bare_date => {}
            Ok(time) => {
                let text = line[end..].trim_start_matches(is_break);
                let text = ["- ", "– ", "— "].iter().find_map(|dash| text.strip_prefix(dash)).unwrap_or(text);
                return if text.is_empty() { Err("it has a time and no text".into()) } else { Ok((time, text)) };
            }
            Err(error @ TimeError::NoZone(_)) => {
                return Err(format!("{error}, or give the zone of all such times with --tz"));
            }
            Err(error @ (TimeError::SharedZone(_) | TimeError::ClockChange(_))) => return Err(error.to_string()),
            Err(TimeError::Unreadable(_)) => {}
            Err(error) => refusal = Some(error.to_string()),
        }
    }
    Err(refusal.unwrap_or_else(|| {
        "it does not start with a time; write it as `2026-09-04T12:25:00Z paged the on-call`".into()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_time_from_the_text_in_the_usual_layouts() {
        for line in [
            "2026-09-14T12:25:00Z API down",
            "2026-09-14 21:25 API down",
            "2026-09-14 12:25:00 UTC\tAPI down",
            "2026-09-14T12:25:00Z,API down",
            "- 2026-09-14 14:25 +02:00 - API down",
            "[2026-09-14 21:25:00] API down",
            "2026-09-14 21:25: API down",
            "Mon, 14 Sep 2026 12:25:00 GMT API down",
            "1789388700 API down",
        ] {
            let (time, text) = split(line, clock::zone("Asia/Tokyo").as_ref()).unwrap();
            assert_eq!((clock::long(time).as_str(), text), ("2026-09-14 12:25:00 UTC", "API down"), "{line}");
        }
    }

    #[test]
    fn reads_a_spreadsheets_export_and_a_paste() {
        for (text, line) in [
            ("Time,Note\n2026-09-14T12:25:00Z,\"down, \"\"again\"\"\"\n,\n", 2),
            ("\"2026-09-14T12:25:00Z\",\"down, \"\"again\"\"\"\r\n", 1),
            ("```\n2026-09-14\u{a0}12:25Z down, \"again\"\0\n```", 2),
            ("\n2026-09-14T12:25:00Z,\"down,\n\"\"again\"\"\"", 2),
            ("Incident 7;;\r\n\r\nWhat;Time (UTC);Date\r\n\r\n\"down, \"\"again\"\"\";12:25Z;2026-09-14\r\n", 5),
        ] {
            let [row] = &lines(text).unwrap()[..] else { panic!("not one row in {text:?}") };
            let (time, note) = split(&row.content, None).unwrap();
            assert_eq!((row.number, &*clock::long(time), note), (line, "2026-09-14 12:25:00 UTC", "down, \"again\""));
        }
    }

    #[test]
    fn refuses_a_line_that_it_would_have_to_guess_at() {
        let tokyo = clock::zone("Asia/Tokyo");
        for (line, zone, reason) in [
            ("2026-09-14 21:25 paged", None, "--tz"),
            ("2026-09-14 21:25 IST paged", tokyo.as_ref(), "several countries"),
            ("2026-09-14 25:61 paged", tokyo.as_ref(), "does not start with a time"),
            ("04/09/2026 12:25 paged", tokyo.as_ref(), "day/month"),
            ("12:25 paged", tokyo.as_ref(), "no date"),
            ("2026-09-14T12:25:00Z", None, "no text"),
        ] {
            let refusal = split(line, zone).unwrap_err();
            assert!(refusal.contains(reason), "{line}: {refusal}");
        }
    }
}
