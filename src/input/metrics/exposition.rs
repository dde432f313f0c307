//! This reads the text that a `/metrics` endpoint serves, in Prometheus's format or in OpenMetrics.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;
use prometheus_parse::{Scrape, Value as Parsed};
use serde_json::{Map, Value};

use crate::mask::pattern;
use crate::model::series::{self, NAME, Sample, Series, Written};
use crate::model::{FileId, Gap};
use crate::wording::words::count;

/// Milliseconds before this would be before 1974, so such a number is OpenMetrics' seconds.
const EARLIEST: i64 = 100_000_000_000;

/// Whether a file starts with nothing but samples and comments, and is no list of words and numbers.
pub fn starts(head: &str) -> bool {
    let whole_lines = head.rsplit_once('\n').map_or(head, |(whole, _)| whole);
    let lines = whole_lines.lines().map(str::trim).filter(|line| !line.is_empty()).take(20);
    let is_telling =
        |line: &str| line.starts_with("# TYPE ") || line.starts_with("# HELP ") || is_labelled_sample(line);
    lines.clone().any(is_telling) && lines.into_iter().all(|line| line.starts_with('#') || parse(line).is_some())
}

/// Whether a line is a sample that nothing else could be mistaken for.
pub fn is_labelled_sample(line: &str) -> bool {
    line.contains("\"}") && pattern!(r"(?-u)^[a-zA-Z_][\w:]*\{\w+=").is_match(line) && parse(line).is_some()
}

/// Lines with the same name and labels are the points of one series.
pub fn read<'a>(
    file: FileId,
    path: &str,
    lines: impl Iterator<Item = (u32, &'a str)>,
    gaps: &mut Vec<Gap>,
) -> Vec<Series> {
    let (shared, mut all, mut unread) = (Arc::<str>::from(path), Vec::<Series>::new(), Vec::new());
    let mut places = HashMap::<&str, usize>::default();
    let lines = lines.map(|(number, line)| (number, line.trim()));
    for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        let Some((labels, sample)) = parse(line) else {
            unread.push(number);
            continue;
        };
        let own = line.split(" # {").next().unwrap_or(line);
        let selector = &own[..own.rfind('}').or_else(|| own.find(char::is_whitespace)).unwrap_or(0)];
        let place = *places.entry(selector).or_insert(all.len());
        if place == all.len() {
            let written = Written::Lines { file, heading: None, lines: Vec::new() };
            all.push(Series { labels, path: shared.clone(), points: Vec::new(), written });
        }
        if let Series { points, written: Written::Lines { lines, .. }, .. } = &mut all[place] {
            points.push(sample);
            lines.push((number, line.into()));
        }
    }
    gaps.extend(unread.first().map(|first| {
        let reason = format!("{} from here on cannot be read as Prometheus's text format", count(unread.len(), "line"));
        Gap::damage(format!("{path}:{first}"), reason)
    }));
    all
}

fn parse(line: &str) -> Option<(Value, Sample)> {
    // The parser knows neither OpenMetrics' exemplars nor the fractions in its times.
    let of_open_metrics =
        || parse_plain(&pattern!(r"(?-u)( [0-9]{10})\.[0-9]+$").replace(line.split(" # {").next()?, "$1"));
    parse_plain(line).or_else(of_open_metrics)
}

/// One line at a time, because the parser passes over a bad line in silence and keeps no line numbers.
fn parse_plain(line: &str) -> Option<(Value, Sample)> {
    let parsed = Scrape::parse_at([Ok(line.to_owned())].into_iter(), Timestamp::UNIX_EPOCH).ok()?.samples.pop()?;
    let Parsed::Untyped(value) = parsed.value else { return None };
    let stated = parsed.timestamp.as_millisecond();
    let time = if stated < EARLIEST { stated as f64 } else { series::seconds(parsed.timestamp) };
    let labels = parsed.labels.iter().sorted().map(|(key, value)| (key.clone(), value.as_str().into()));
    let labels: Map<_, _> = [(NAME.to_owned(), parsed.metric.as_str().into())].into_iter().chain(labels).collect();
    Some((labels.into(), Sample { time, value }))
}
