//! A probe log shows when users were affected. This reads one, as a table with a time and an HTTP status in each row,
//! or as bare status codes.

mod bare;
mod columns;
mod rows;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use self::columns::{Columns, ProbeHeader, Role};
use self::rows::{ProbeLine, ProbeRow};
use crate::model::clock::TimeError;
use crate::model::cloud::{ProbeLog, Sample};
use crate::model::{Gap, Str, Text};

/// How many lines may come before the first sample: a title, a prompt, column names.
const LONGEST_PREAMBLE: usize = 12;
/// How many rows decide which column is which.
const DECIDING_ROWS: usize = 1000;
/// With more URLs than this, they are one target's and differ from request to request.
const MOST_TARGETS: usize = 20;

/// One log, or one for each URL that the rows name.
pub fn read(text: &Arc<Text>, gaps: &mut Vec<Gap>) -> Vec<ProbeLog> {
    let target = text.body.strip_prefix("# inquest probe of ").and_then(|rest| rest.split_whitespace().next());
    let is_named_probe = target.is_some() || text.path.to_lowercase().contains("probe");
    let refuse = |why: &str| {
        let advice = "give it a header such as `time,status,seconds`, or use `inquest collect --print probe`";
        Gap::damage(&text.path, format!("it was not read as a probe log: {why}; {advice}"))
    };
    let mut parsed = match parse(text, is_named_probe) {
        Some(Ok(parsed)) if !parsed.samples.is_empty() && (is_named_probe || parsed.is_unmistakable()) => parsed,
        Some(Err(why)) if is_named_probe => {
            gaps.push(refuse(why));
            return Vec::new();
        }
        _ => {
            let is_meant = text.path.split('/').any(|folder| folder == "probes");
            gaps.extend(is_meant.then(|| refuse("it holds no samples")));
            return Vec::new();
        }
    };
    parsed.report_gaps(text, gaps);
    let mut by_url: BTreeMap<Option<Str>, Vec<Sample>> = BTreeMap::new();
    if parsed.urls.iter().unique().count() > MOST_TARGETS || parsed.urls.len() != parsed.samples.len() {
        by_url.insert(None, parsed.samples);
    } else {
        parsed
            .urls
            .into_iter()
            .zip(parsed.samples)
            .for_each(|(url, sample)| by_url.entry(Some(url)).or_default().push(sample));
    }
    let is_one = by_url.len() == 1;
    let log = |(url, mut samples): (Option<Str>, Vec<Sample>)| {
        if !samples.is_sorted_by_key(|sample| sample.time) {
            samples.sort_by_key(|sample| sample.time);
        }
        mark_failures(&mut samples);
        let url = url.map(|url| crate::mask::text(&url).into_owned());
        let name = match &url {
            Some(url) if !is_one => format!("{} ({url})", text.file_name()),
            _ => text.file_name().into(),
        };
        ProbeLog { text: text.clone(), name, target: target.map(Into::into).or(url), samples }
    };
    by_url.into_iter().map(log).collect()
}

/// Whether a file starts as a probe log with times does.
pub fn is_timed_probe_log(path: &str, start: &[u8]) -> bool {
    let body = String::from_utf8_lossy(&start[..start.len().min(4096)]).into();
    let text = Arc::new(Text { file: Default::default(), path: path.into(), first_line: 1, body });
    read(&text, &mut Vec::new()).iter().any(|log| log.span().is_some())
}

fn mark_failures(samples: &mut [Sample]) {
    let has_success = samples.iter().any(|sample| (200..400).contains(&sample.status));
    for sample in samples {
        sample.failed = matches!(sample.status, 0 | 500..)
            || sample.status >= 400 && has_success
            || sample.curl_exit.is_some_and(|exit| exit != 0);
    }
}

#[derive(Default)]
struct ParsedLog {
    samples: Vec<Sample>,
    /// Each sample's URL without its query, if the rows have one.
    urls: Vec<Str>,
    /// The lines after the first sample that are none.
    lost: Vec<u32>,
    /// The first time that cannot be placed, such as one without a zone.
    unplaced: Option<(u32, TimeError)>,
    has_doubtful_exit: bool,
}

/// `None` if nothing near the start looks like a sample.
fn parse(text: &Text, is_named_probe: bool) -> Option<Result<ParsedLog, &'static str>> {
    let lines = rows::lines(&text.body, text.first_line);
    let has_status = |line: &ProbeLine| {
        line.words()
            .take(32)
            .any(|word| values::spreadsheet_status(word.as_str().rsplit('=').next().unwrap_or_default()).is_some())
    };
    let first = lines.clone().take(LONGEST_PREAMBLE).find(|line| has_status(line) || bare::samples(line).is_some())?;
    let preamble = text.body[..first.offset].split_inclusive('\n').zip(1..);
    let header = preamble
        .filter_map(|(line, after)| Some((ProbeHeader::read(line.trim_end_matches(['\0', '\r', '\n']))?, after)))
        .last();
    let Some((header, skipped)) = header else {
        if lines.clone().take(LONGEST_PREAMBLE).any(|line| bare::samples(&line).is_some())
            && !rows::of_words(lines.clone().take(LONGEST_PREAMBLE), false).any(|row| row.is_timed_sample())
        {
            return Some(of_bare_codes(lines));
        }
        let timed = |row: &ProbeRow| row.is_timed_sample() && (is_named_probe || !row.has_prose);
        let mut rows = rows::of_words(lines, false).peekable();
        (0..LONGEST_PREAMBLE).find(|_| rows.next_if(|row| !timed(row)).is_none())?;
        rows.peek()?;
        return Some(of_rows(rows, None, is_named_probe));
    };
    let lines = lines.skip_while(move |line| line.number < text.first_line.saturating_add(skipped));
    Some(match header.delimiter {
        Some(delimiter) => of_rows(rows::delimited(&text.body, lines, delimiter), Some(&header), is_named_probe),
        None => of_rows(rows::of_words(lines, true), Some(&header), is_named_probe),
    })
}

fn of_bare_codes<'a>(lines: impl Iterator<Item = ProbeLine<'a>>) -> Result<ParsedLog, &'static str> {
    let mut parsed = ParsedLog::default();
    for line in lines {
        match bare::samples(&line) {
            // One line can hold millions, which are not copied.
            Some(samples) if parsed.samples.is_empty() => parsed.samples = samples,
            Some(samples) => parsed.samples.extend(samples),
            None => parsed.lose(&line),
        }
    }
    let usual = parsed.samples.iter().filter(|sample| values::is_usual_status(sample.status)).count();
    if usual * 10 < parsed.samples.len() * 9 { Err("many of its numbers are no HTTP status codes") } else { Ok(parsed) }
}

fn of_rows<'a>(
    mut rows: impl Iterator<Item = ProbeRow<'a>>,
    header: Option<&ProbeHeader>,
    is_named_probe: bool,
) -> Result<ParsedLog, &'static str> {
    let needs_time = header.is_none_or(|header| header.roles.contains(&Role::Time));
    let is_usable = |row: &ProbeRow| (is_named_probe || !row.has_prose) && (row.time.is_some() || !needs_time);
    let first = rows.by_ref().take(DECIDING_ROWS).collect_vec();
    let deciding = first.iter().filter(|row| is_usable(row)).map(|row| &row.cells[..]).collect_vec();
    if deciding.is_empty() {
        return Err("its times cannot be read");
    }
    let columns = Columns::choose(header, &deciding)?;
    let mut parsed = ParsedLog { has_doubtful_exit: columns.has_doubtful_exit, ..ParsedLog::default() };
    for row in first.into_iter().chain(rows) {
        let cell = |column: usize| row.cells.get(column).map(Str::as_str);
        let Some(status) = cell(columns.status).and_then(values::status_or_failure).filter(|_| is_usable(&row)) else {
            parsed.lost.push(row.line.number);
            continue;
        };
        let seconds = columns.duration.and_then(|(column, role)| match (cell(column)?, role) {
            (cell, Role::Milliseconds) => values::seconds(cell, 1000.0),
            // A whole number without a unit could be either.
            (cell, Role::Duration) if !cell.contains(['.', ',', 's']) => None,
            (cell, _) => values::seconds(cell, 1.0),
        });
        let curl_exit = columns.curl_exit.and_then(|column| cell(column)?.parse().ok());
        let time = row
            .time
            .and_then(|time| time.map_err(|error| parsed.unplaced.get_or_insert((row.line.number, error))).ok());
        parsed.urls.extend(row.url.map(|url| url.split('?').next().unwrap_or_default().into()));
        parsed.samples.push(Sample {
            time,
            seconds,
            curl_exit,
            ..Sample::new(status, row.line.number, row.line.bytes())
        });
    }
    Ok(parsed)
}

impl ParsedLog {
    fn lose(&mut self, line: &ProbeLine) {
        self.lost.extend((!self.samples.is_empty()).then_some(line.number));
    }

    /// Whether it is a probe log even though nothing calls it one.
    fn is_unmistakable(&self) -> bool {
        self.samples.len() >= 5.max(4 * self.lost.len())
            && self.samples.iter().any(|sample| matches!(sample.status, 0 | 200 | 500..))
    }

    /// Says what was left out. If one time cannot be placed, all are dropped.
    fn report_gaps(&mut self, text: &Text, gaps: &mut Vec<Gap>) {
        let at = |line: u32| format!("{}:{line}", text.path);
        if let Some((line, error)) = &self.unplaced {
            gaps.push(Gap::new(at(*line), format!("{error}; the log is read as if it had no times")));
            self.samples.iter_mut().for_each(|sample| sample.time = None);
        }
        if let Some(&first) = self.lost.first() {
            let reason = format!("this is not a sample like the others, and was left out ({} in all)", self.lost.len());
            gaps.push(Gap::damage(at(first), reason));
        }
        if self.has_doubtful_exit {
            let reason = "its last column does not look like curl's exit code and was ignored; if it is, add the header \
                          `time status seconds curl_exit`";
            gaps.push(Gap::new(&text.path, reason));
        }
    }
}
