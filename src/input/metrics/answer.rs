//! This reads the JSON with which Prometheus answers `query` and `query_range`.
//!
//! An answer can be far larger than any object, so its series are parsed one by one, and never as a tree.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;
use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::model::series::{Sample, Series, Written};
use crate::model::{FileId, Gap, Origin, Record, Str};
use crate::wording::words::count;

/// The start of a list of series, up to its first one.
static RESULT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)"result"\s*:\s*\[(\s*\{\s*"metric"\s*:)"#).expect("valid"));
/// The list starts within this many bytes, since only the status and any warnings stand before it.
const OPENING: usize = 4096;
const NATIVE: &str = "its native histograms are not read; query `histogram_quantile` or `histogram_avg` of them";

#[derive(Deserialize)]
struct Element {
    metric: Map<String, Value>,
    #[serde(default)]
    values: Vec<(f64, Number)>,
    value: Option<(f64, Number)>,
    #[serde(alias = "histogram")]
    histograms: Option<IgnoredAny>,
}

/// Prometheus quotes a value, so that it can be `NaN`. Other servers may not.
struct Number(f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(f64::NAN))
    }
}

impl de::Visitor<'_> for Number {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        text.parse().map(Self).map_err(|_| E::custom("a value is no number"))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }
}

impl Element {
    fn into_series(self, path: &Arc<str>, origin: Origin, prefix: Str) -> Series {
        let written = Written::Answer { origin, prefix, is_instant: self.value.is_some() };
        let pairs = self.values.into_iter().chain(self.value);
        let points = pairs.map(|(time, Number(value))| Sample { time, value }).collect();
        Series { labels: self.metric.into(), path: path.clone(), points, written }
    }
}

pub fn starts(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"{")
        && RESULT.is_match(&String::from_utf8_lossy(&head[..head.len().min(OPENING)]))
}

/// Reads a file of one or more answers.
pub fn read(file: FileId, path: &str, text: &str, gaps: &mut Vec<Gap>) -> Vec<Series> {
    let (places, frames) = cut(text);
    let (mut line, mut counted) = (1, 0);
    let mut origin_of = |place: &Range<usize>| {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..place.start]).count() as u32;
        counted = place.start;
        Origin { file, offset: place.start as u64, len: place.len() as u32, line }
    };
    let origins: Vec<_> = places.iter().map(&mut origin_of).collect();
    let elements = places.into_par_iter().map(|place| serde_json::from_str(&text[place])).collect::<Vec<_>>();
    let located = origins.into_iter().zip(elements).map(|(origin, element)| (origin, Str::default(), element));
    let series = gather(path, located, gaps);
    for frame in serde_json::Deserializer::from_str(&frames).into_iter::<Value>() {
        gaps.extend(match frame {
            Ok(frame) => shortfall(&frame).map(|reason| Gap::new(path, reason)),
            Err(_) => Some(Gap::damage(
                path,
                format!(
                    "the answer is cut off or not valid JSON after line {line}; the {} series before that were read",
                    series.len()
                ),
            )),
        });
    }
    series
}

/// The place of each series, and the text without them.
fn cut(text: &str) -> (Vec<Range<usize>>, String) {
    let (mut places, mut frames, mut at) = (Vec::new(), String::new(), 0);
    while let Some(first) = RESULT.captures_at(text, at).and_then(|found| found.get(1)) {
        frames.push_str(&text[at..first.start()]);
        at = first.start();
        loop {
            let start = text.len() - text[at..].trim_ascii_start().len();
            let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
            if !matches!(values.next(), Some(Ok(_))) {
                return (places, frames);
            }
            at = start + values.byte_offset();
            places.push(start..at);
            let Some(rest) = text[at..].trim_ascii_start().strip_prefix(',') else { break };
            at = text.len() - rest.len();
        }
    }
    (places, frames + &text[at..])
}

/// The series of a record that is an answer, or one series alone, as `promtool` lists them. None for any other record.
pub fn of_record(record: &Record, gaps: &mut Vec<Gap>) -> Option<Vec<Series>> {
    let (value, origin) = (&record.value, record.origin);
    if value["metric"].is_object() && (value["values"].is_array() || value["value"].is_array()) {
        return Some(gather(&record.path, [(origin, Str::default(), Element::deserialize(value))], gaps));
    }
    if !value["data"]["resultType"].is_string() && !is_refusal(value) {
        return None;
    }
    let results = value["data"]["result"].as_array().into_iter().flatten().enumerate();
    let results = results.filter(|(_, body)| body["metric"].is_object());
    let located =
        results.map(|(index, body)| (origin, format!("data.result[{index}].").into(), Element::deserialize(body)));
    let series = gather(&record.path, located, gaps);
    let reason = shortfall(value).or_else(|| series.is_empty().then(|| "the answer holds no series".into()));
    gaps.extend(reason.map(|reason| Gap::new(&record.path, reason)));
    Some(series)
}

fn gather(
    path: &str,
    elements: impl IntoIterator<Item = (Origin, Str, serde_json::Result<Element>)>,
    gaps: &mut Vec<Gap>,
) -> Vec<Series> {
    let (shared, mut series, mut unread, mut has_native) = (Arc::from(path), Vec::new(), Vec::new(), false);
    for (origin, prefix, element) in elements {
        match element {
            Ok(element) => {
                has_native |= element.histograms.is_some();
                series.push(element.into_series(&shared, origin, prefix));
            }
            Err(_) => unread.push(origin.line),
        }
    }
    gaps.extend(has_native.then(|| Gap::new(path, NATIVE)));
    gaps.extend(unread.first().map(|line| {
        let reason =
            format!("{} in the answer cannot be read as pairs of a time and a number", count(unread.len(), "result"));
        Gap::damage(format!("{path}:{line}"), reason)
    }));
    series
}

fn is_refusal(value: &Value) -> bool {
    value["status"] == "error" && value["errorType"].is_string()
}

/// What an answer says that it lacks.
fn shortfall(value: &Value) -> Option<String> {
    if is_refusal(value) {
        return Some(format!("the query failed: {}", value["error"].as_str().unwrap_or("no reason given")));
    }
    let warning = value["warnings"][0].as_str().map(|warning| format!("the answer may be partial: {warning}"));
    warning.or_else(|| (value["isPartial"] == true).then(|| "the answer is partial".into()))
}
