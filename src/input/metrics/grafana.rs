//! This reads the CSV that Grafana's inspector exports, which has a column of times and a column for each series.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde_json::{Value, json};

use crate::mask::pattern;
use crate::model::series::{self, LEGEND, NAME, Sample, Series, UNIT, Written};
use crate::model::{FileId, Gap};
use crate::wording::words::count;

const NO_ZONE: &str =
    "its times name no zone and were read as UTC; export it with \"Formatted data\" off for exact times";
/// The heading is among this many first lines, below Excel's `sep=` or a title.
const TOP: usize = 6;

/// What "Formatted data" puts after a number: its text, the unit that it is turned into, and the factor.
#[rustfmt::skip]
const SUFFIXES: &[(&str, &str, f64)] = &[
    ("", "", 1.0), ("K", "", 1e3), ("k", "", 1e3), ("M", "", 1e6), ("Mil", "", 1e6), ("Bil", "", 1e9), ("m", "", 1e-3),
    ("%", "ratio", 0.01),
    ("ns", "seconds", 1e-9), ("µs", "seconds", 1e-6), ("μs", "seconds", 1e-6), ("ms", "seconds", 1e-3), ("s", "seconds", 1.0),
    ("min", "seconds", 60.0), ("mins", "seconds", 60.0), ("hour", "seconds", 3600.0), ("hours", "seconds", 3600.0),
    ("B", "bytes", 1.0), ("kB", "bytes", 1e3), ("MB", "bytes", 1e6), ("GB", "bytes", 1e9), ("TB", "bytes", 1e12),
    ("KiB", "bytes", 1024.0), ("MiB", "bytes", 1_048_576.0), ("GiB", "bytes", 1_073_741_824.0),
    ("TiB", "bytes", 1_099_511_627_776.0),
];

/// Where the table starts in a text, and what parts its cells.
struct CsvLayout {
    offset: usize,
    lines_above: u32,
    delimiter: u8,
}

impl CsvLayout {
    fn of(text: &str) -> Option<Self> {
        let mut offset = 0;
        for (line, lines_above) in text.split_inclusive('\n').take(TOP).zip(0..) {
            if let Some(found) = pattern!(r#"(?i-u)^ *"? *time(?:stamp)? *"? *[,;\t]"#).find(line) {
                return Some(Self { offset, lines_above, delimiter: line.as_bytes()[found.end() - 1] });
            }
            offset += line.len();
        }
        None
    }

    /// The rows that have any text, with their line numbers. The first is the heading.
    fn rows<'a>(&self, text: &'a str) -> impl Iterator<Item = (u32, csv::StringRecord)> + 'a {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let (table, mut line, mut counted) = (&text.as_bytes()[self.offset..], self.lines_above + 1, 0);
        let rows = builder.from_reader(table).into_records().flatten();
        rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).map(move |row| {
            // A row's position is that of the line endings before it.
            let from = row.position().map_or(counted, |position| position.byte() as usize);
            let start = from + table[from..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
            line += memchr::memchr_iter(b'\n', &table[counted..start]).count() as u32;
            counted = start;
            (line, row)
        })
    }

    /// A cell in base units, and the unit. An empty one is NaN.
    fn amount(&self, cell: &str) -> Option<(f64, &'static str)> {
        if matches!(cell, "" | "-" | "null" | "undefined" | "No data" | "N/A" | "∞") {
            return Some((f64::NAN, ""));
        }
        if let Ok(number) = cell.parse() {
            return Some((number, ""));
        }
        let (number, suffix) =
            cell.split_at(cell.find(|it: char| !it.is_ascii_digit() && !"+-.,".contains(it)).unwrap_or(cell.len()));
        // Spreadsheets part cells by semicolons where the comma is the decimal mark.
        let number: f64 =
            if self.delimiter == b';' { number.replace(',', ".").parse() } else { number.parse() }.ok()?;
        let suffix = suffix.trim();
        let suffix = pattern!(r"(?-u)^([KM]?) ?(?:(?:req|ops|p|c)/s|rps)$")
            .captures(suffix)
            .and_then(|rate| rate.get(1))
            .map_or(suffix, |prefix| prefix.as_str());
        SUFFIXES.iter().find(|(text, ..)| *text == suffix).map(|(_, unit, factor)| (number * factor, *unit))
    }
}

/// Whether a file starts with such a heading, and has labels in it or numbers below it.
pub fn starts(head: &str) -> bool {
    let Some(layout) = CsvLayout::of(head) else { return false };
    let mut rows = layout.rows(head).map(|(_, row)| row);
    let Some(heading) = rows.next() else { return false };
    let has_numbers = |row: csv::StringRecord| {
        let mut numbers = row.iter().skip(if is_long(&heading) { 2 } else { 1 }).take(20);
        row.len() > 1
            && row[0].contains(|it: char| it.is_ascii_digit())
            && numbers.all(|cell| layout.amount(cell).is_some())
    };
    heading.iter().any(|cell| cell.contains("=\"")) || rows.take(3).any(has_numbers)
}

/// Whether it comes from the transformation "Series to rows".
fn is_long(heading: &csv::StringRecord) -> bool {
    heading.iter().skip(1).eq(["Metric", "Value"])
}

pub fn read(file: FileId, path: &str, text: &str, gaps: &mut Vec<Gap>) -> Vec<Series> {
    let Some(layout) = CsvLayout::of(text) else { return Vec::new() };
    let mut rows = layout.rows(text);
    let Some((heading_line, heading)) = rows.next() else { return Vec::new() };
    let mut table = SeriesTable { file, path: path.into(), series: Vec::new() };
    let mut by_legend = HashMap::<String, usize>::default();
    if !is_long(&heading) {
        heading.iter().skip(1).for_each(|legend| table.add_series(legend, heading_line));
    }
    let (mut bad_times, mut bad_cells, mut lacks_zone) = (Vec::new(), Vec::new(), false);
    for (line, row) in rows.filter(|(_, row)| !row[0].starts_with("```")) {
        let Some((time, has_zone)) = time(&row[0]) else {
            bad_times.push(line);
            continue;
        };
        lacks_zone |= !has_zone;
        let mut cells: Vec<_> = row.iter().skip(1).enumerate().collect();
        if let (true, &[(_, legend), (_, cell)]) = (is_long(&heading), &cells[..]) {
            let column = *by_legend.entry(legend.into()).or_insert(table.series.len());
            if column == table.series.len() {
                table.add_series(legend, line);
            }
            cells = vec![(column, cell)];
        } else if row.len() != heading.len() && row.iter().skip(heading.len()).any(|cell| !cell.is_empty())
            || is_long(&heading)
        {
            bad_cells.push(line);
            continue;
        }
        for (column, cell) in cells {
            match layout.amount(cell) {
                Some((value, unit)) => table.add_point(column, Sample { time, value }, unit, (line, cell)),
                None => bad_cells.push(line),
            }
        }
    }
    let faults = [
        (bad_times, "row", "the time is neither a number nor like 2026-09-04 12:00:00"),
        (bad_cells, "value", "it is no number in a known unit"),
    ];
    for (lines, noun, why) in faults {
        gaps.extend(lines.first().map(|first| {
            let reason = format!(
                "{} from here on cannot be read, as {why}; export it with \"Formatted data\" off",
                count(lines.len(), noun)
            );
            Gap::damage(format!("{path}:{first}"), reason)
        }));
    }
    gaps.extend(lacks_zone.then(|| Gap::new(path, NO_ZONE)));
    table.series.retain(|series| !series.points.is_empty());
    table.series
}

struct SeriesTable {
    file: FileId,
    path: Arc<str>,
    series: Vec<Series>,
}

impl SeriesTable {
    fn add_series(&mut self, legend: &str, line: u32) {
        // In the file, a quotation mark stands twice.
        let heading = (!legend.is_empty()).then(|| (line, legend.replace('"', "\"\"").into()));
        let written = Written::Lines { file: self.file, heading, lines: Vec::new() };
        self.series.push(Series { labels: labels(legend), path: self.path.clone(), points: Vec::new(), written });
    }

    fn add_point(&mut self, column: usize, sample: Sample, unit: &str, (line, cell): (u32, &str)) {
        let series = self.series.get_mut(column).filter(|_| !sample.value.is_nan());
        let Some(Series { labels, points, written: Written::Lines { lines, .. }, .. }) = series else { return };
        if !unit.is_empty() && labels.get(UNIT).is_none() {
            labels[UNIT] = unit.into();
        }
        points.push(sample);
        lines.push((line, cell.into()));
    }
}

/// Grafana heads a column with the series' labels, unless the panel has a legend of its own.
fn labels(heading: &str) -> Value {
    let Some((name, pairs)) = heading.strip_suffix('}').and_then(|heading| heading.split_once('{')) else {
        return json!({LEGEND: heading});
    };
    let mut labels = json!({});
    if !name.trim().is_empty() && !name.starts_with("Value") {
        labels[NAME] = name.trim().into();
    }
    for pair in pattern!(r#"([0-9A-Za-z_.]+)="((?:[^"\\]|\\.)*)""#).captures_iter(pairs) {
        labels[&pair[1]] = pair[2].into();
    }
    labels
}

/// Seconds since 1970, and whether the text tells them without a guess at its zone.
fn time(cell: &str) -> Option<(f64, bool)> {
    if let Ok(number) = cell.parse::<f64>() {
        let seconds = if number > 1e11 { number / 1e3 } else { number };
        // A spreadsheet's count of days is no time of ours.
        return (1e9..1e10).contains(&seconds).then_some((seconds, true));
    }
    if let Ok(time) = cell.parse::<Timestamp>() {
        return Some((series::seconds(time), true));
    }
    let time = Offset::UTC.to_timestamp(cell.replace('/', "-").parse::<DateTime>().ok()?).ok()?;
    Some((series::seconds(time), false))
}
