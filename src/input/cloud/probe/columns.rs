//! People write probe logs with their own scripts, so the columns vary. The header tells which holds what and, without
//! one, the values do.

use itertools::Itertools;

use super::values::{is_usual_status, spreadsheet_status, status};
use crate::model::Str;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Time,
    Status,
    Seconds,
    Milliseconds,
    /// A duration whose name gives no unit.
    Duration,
    CurlExit,
    /// A number that is none of these, such as a size or a part of the duration.
    OtherNumber,
    Unknown,
}

impl Role {
    pub fn of(name: &str) -> Self {
        let name: String = name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        match name.strip_suffix("utc").unwrap_or(&name) {
            "time" | "timestamp" | "ts" | "date" | "datetime" | "when" | "epoch" | "at" => Self::Time,
            "status" | "code" | "http" | "httpcode" | "httpstatus" | "statuscode" | "httpstatuscode"
            | "responsecode" | "responsestatus" => Self::Status,
            "curlexit" | "curlexitcode" | "exit" | "exitcode" | "exitstatus" | "rc" => Self::CurlExit,
            _ if has(&["connect", "dns", "lookup", "tls", "transfer", "ttfb", "size", "bytes", "seq", "count"]) => {
                Self::OtherNumber
            }
            _ if name.ends_with("ms") || has(&["milli"]) => Self::Milliseconds,
            _ if has(&["seconds", "secs", "timetotal"]) => Self::Seconds,
            _ if has(&["latency", "duration", "elapsed", "responsetime", "total"]) => Self::Duration,
            _ => Self::Unknown,
        }
    }

    pub fn is_duration(self) -> bool {
        matches!(self, Self::Seconds | Self::Milliseconds | Self::Duration)
    }
}

pub struct ProbeHeader {
    /// `None` for names with blanks between them.
    pub delimiter: Option<u8>,
    pub roles: Vec<Role>,
}

impl ProbeHeader {
    /// Reads column names, also from a comment. A title is none: most of its words name no column.
    pub fn read(line: &str) -> Option<Self> {
        let line = line.trim_start_matches(['#', ' ']).trim_end();
        let delimiter = b",;\t|".iter().copied().find(|&delimiter| line.contains(char::from(delimiter)));
        let mut roles = match delimiter {
            Some(delimiter) => line.split(char::from(delimiter)).map(Role::of).collect_vec(),
            None => line.split_whitespace().map(Role::of).collect(),
        };
        let named = roles.iter().filter(|role| **role != Role::Unknown).count();
        let is_header = match delimiter {
            Some(_) => roles.contains(&Role::Time) || roles.contains(&Role::Status),
            None => named * 2 > roles.len() && roles.len() > 1,
        };
        if delimiter.is_none() {
            // Between blanks, all the words of a time are one column.
            roles.dedup_by(|next, kept| (*next, *kept) == (Role::Time, Role::Time));
        }
        let is_sample = line.contains(|c: char| c.is_ascii_digit()) && line.contains('=');
        (is_header && !is_sample).then_some(Self { delimiter, roles })
    }
}

pub struct Columns {
    pub status: usize,
    pub duration: Option<(usize, Role)>,
    pub curl_exit: Option<usize>,
    /// A last column stands where curl's exit code would, and does not behave like one.
    pub has_doubtful_exit: bool,
}

impl Columns {
    /// `rows` are the log's first. The error says why the status cannot be told.
    pub fn choose(header: Option<&ProbeHeader>, rows: &[&[Str]]) -> Result<Self, &'static str> {
        let Some(ProbeHeader { roles, .. }) = header else { return Self::by_values(rows) };
        let having = |wanted| roles.iter().positions(move |role| *role == wanted);
        // `status` may hold "up" or "down" beside a `code`.
        let mut named =
            having(Role::Status).filter(|&column| share(rows, column, |cell| spreadsheet_status(cell).is_some()) > 0.0);
        let status = named.next().map_or_else(|| status_among(having(Role::Unknown), rows), Ok)?;
        let duration = roles.iter().copied().enumerate().find(|(_, role)| role.is_duration());
        Ok(Self { status, duration, curl_exit: having(Role::CurlExit).next(), has_doubtful_exit: false })
    }

    fn by_values(rows: &[&[Str]]) -> Result<Self, &'static str> {
        let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
        let status = status_among(0..width, rows)?;
        // Of curl's timings, the total comes last.
        let duration = (0..width).rfind(|&column| share(rows, column, |cell| cell.contains(['.', ',', 's'])) > 0.5);
        let last = Some(status + 2).filter(|&last| last + 1 == width && duration == Some(status + 1));
        let curl_exit = last.filter(|&last| is_curl_exit(rows, status, last));
        let duration = duration.map(|column| (column, Role::Seconds));
        Ok(Self { status, duration, curl_exit, has_doubtful_exit: last.is_some() && curl_exit.is_none() })
    }
}

/// The part of the rows whose cell in a column passes a test.
fn share(rows: &[&[Str]], column: usize, test: impl Fn(&str) -> bool) -> f64 {
    let cells = rows.iter().filter(|row| row.get(column).is_some_and(|cell| test(cell)));
    cells.count() as f64 / rows.len().max(1) as f64
}

/// A latency or a counter passes through numbers that no server sends.
fn status_among(columns: impl Iterator<Item = usize>, rows: &[&[Str]]) -> Result<usize, &'static str> {
    let holds_statuses = |&column: &usize| {
        let usual = share(rows, column, |cell| cell.len() == 3 && status(cell).is_some_and(is_usual_status));
        usual >= 0.5 && usual >= 0.9 * share(rows, column, |cell| cell.len() == 3)
    };
    match columns.filter(holds_statuses).at_most_one() {
        Ok(Some(column)) => Ok(column),
        Ok(None) => Err("no column holds HTTP status codes"),
        Err(_) => Err("more than one column could be the HTTP status"),
    }
}

/// It is 0 for most answers and never without one. A size is the other way round.
fn is_curl_exit(rows: &[&[Str]], status: usize, column: usize) -> bool {
    let (silent, answered): (Vec<&[Str]>, Vec<_>) =
        rows.iter().filter(|row| row.len() > column).partition(|row| row[status] == "000");
    let is_zero = |cell: &str| cell == "0";
    share(&silent, column, is_zero) == 0.0 && (answered.is_empty() || share(&answered, column, is_zero) >= 0.5)
}
