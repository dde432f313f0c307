//! Time series have one form here, whichever format they were saved in, so that rules need to know only that one.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Evidence, FileId, Origin, Str, Subject};

/// The label that holds a series' name.
pub const NAME: &str = "__name__";
/// The label that holds the unit of the values, where the input states one apart from the name.
pub const UNIT: &str = "__unit__";
/// The label that holds the heading of a column in Grafana's export, where that is free text.
pub const LEGEND: &str = "legend";

#[derive(Debug, Clone)]
pub struct Series {
    /// A JSON object of texts.
    pub labels: Value,
    /// The path of its file inside the input.
    pub path: Arc<str>,
    /// In the order of the input, with any NaN. [`Self::samples`] gives those that can be used.
    pub points: Vec<Sample>,
    pub written: Written,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    /// Seconds since 1970, or zero where the input gives no time.
    pub time: f64,
    pub value: f64,
}

/// Where the points of a series stand in the input.
#[derive(Debug, Clone)]
pub enum Written {
    /// An element of an answer of Prometheus. `prefix` is its path in the document, with a last dot.
    Answer { origin: Origin, prefix: Str, is_instant: bool },
    /// One field of a document.
    Field { origin: Origin, field: String },
    /// A line for each point, and perhaps one that names the series.
    Lines { file: FileId, heading: Option<Quoted>, lines: Vec<Quoted> },
}

/// A series that a finding rests on, for a chart. Its texts are masked.
#[derive(Debug, Clone)]
pub struct Plot {
    pub owner: Subject,
    pub name: String,
    /// Such as `latency`.
    pub measure: &'static str,
    /// Such as `from 20 ms to 1.2 s`.
    pub values: String,
    /// The runs of samples, with a hole between each two.
    pub stretches: Vec<Vec<Sample>>,
    /// The first and the last time of what the finding is about.
    pub trouble: (f64, f64),
    pub limit: Option<f64>,
}

impl Plot {
    /// From when a chart has to show it, to have a "before" half as long as the trouble.
    pub fn lead_in(&self) -> Option<Timestamp> {
        let (start, end) = self.trouble;
        timestamp((start - (end - start) / 2.0).max(self.stretches.first()?.first()?.time))
    }
}

/// The number of a line, and text that stands on it.
pub type Quoted = (u32, Str);

impl Sample {
    pub fn timestamp(&self) -> Option<Timestamp> {
        timestamp(self.time)
    }
}

/// The time of a sample, if it has one.
pub fn timestamp(seconds: f64) -> Option<Timestamp> {
    Timestamp::from_millisecond((seconds * 1e3).round() as i64).ok().filter(|_| seconds > 0.0)
}

pub fn seconds(time: Timestamp) -> f64 {
    time.as_millisecond() as f64 / 1e3
}

impl Series {
    /// A function such as `rate` drops the name.
    pub fn name(&self) -> Option<&str> {
        label(&self.labels, &[NAME])
    }

    /// Its name, or else that of its file.
    pub fn title(&self) -> &str {
        self.name().unwrap_or_else(|| {
            let file = self.path.rsplit(['/', '\\']).next().unwrap_or_default();
            // Grafana adds `-data-` and the time of the export to the panel's title.
            [".json", ".csv", "-data-"].iter().fold(file, |name, end| name.split(end).next().unwrap_or(name))
        })
    }

    pub fn file(&self) -> FileId {
        match &self.written {
            Written::Answer { origin, .. } | Written::Field { origin, .. } => origin.file,
            Written::Lines { file, .. } => *file,
        }
    }

    /// In the order of time. A NaN, which a stale marker is too, and an infinity are left out.
    pub fn samples(&self) -> Vec<Sample> {
        let mut samples = self.points.clone();
        samples.retain(|sample| sample.value.is_finite());
        samples.sort_by(|a, b| a.time.total_cmp(&b.time));
        samples.dedup_by_key(|sample| sample.time);
        samples
    }

    /// Cites its name, and its value nearest to each of the times.
    pub fn cite(&self, times: &[f64]) -> Vec<Evidence> {
        let nearest = |time: &f64| {
            let usable = self.points.iter().enumerate().filter(|(_, point)| point.value.is_finite());
            usable.min_by(|a, b| (a.1.time - time).abs().total_cmp(&(b.1.time - time).abs())).map(|(place, _)| place)
        };
        let mut places: Vec<_> = times.iter().filter_map(nearest).collect();
        places.dedup();
        match &self.written {
            Written::Answer { origin, prefix, is_instant } => {
                let first_label = || self.labels.as_object()?.keys().next().map(String::as_str);
                let name = self.name().map(|_| NAME).or_else(first_label).map(|key| format!("metric.{key}"));
                let value = |place| if *is_instant { "value[1]".into() } else { format!("values[{place}][1]") };
                let fields = name.into_iter().chain(places.into_iter().map(value));
                fields.map(|field| Evidence::field(*origin, format!("{prefix}{field}"))).collect()
            }
            Written::Field { origin, field } => vec![Evidence::field(*origin, field.clone())],
            Written::Lines { file, heading, lines } => {
                let quoted = heading.iter().chain(places.into_iter().filter_map(|place| lines.get(place)));
                quoted.map(|(number, text)| Evidence::line(*file, *number, text)).collect()
            }
        }
    }

    /// Cites one of its labels, or else the line that names it.
    pub fn cite_label(&self, key: &str) -> Evidence {
        match &self.written {
            Written::Answer { origin, prefix, .. } => Evidence::field(*origin, format!("{prefix}metric.{key}")),
            Written::Field { origin, field } => Evidence::field(*origin, field.clone()),
            Written::Lines { file, heading, lines } => {
                let (number, text) = heading.as_ref().or(lines.first()).cloned().unwrap_or_default();
                Evidence::line(*file, number, &text)
            }
        }
    }

    /// As `query_range` would answer with it alone.
    pub fn as_answer(&self) -> Value {
        let pair = |point: &Sample| {
            let time = if point.time.fract() == 0.0 { json!(point.time as i64) } else { json!(point.time) };
            json!([time, point.value.to_string()])
        };
        let element = json!({"metric": self.labels, "values": self.points.iter().map(pair).collect::<Value>()});
        json!({"status": "success", "data": {"resultType": "matrix", "result": [element]}})
    }

    /// About how many bytes it takes to hold.
    pub fn size(&self) -> usize {
        const LABEL: usize = 160;
        let quotes = match &self.written {
            Written::Lines { lines, .. } => lines.iter().map(|(_, text)| size_of::<Quoted>() + text.len()).sum(),
            _ => 0,
        };
        LABEL * self.labels.as_object().map_or(0, |labels| labels.len()) + size_of_val(&self.points[..]) + quotes
    }
}

/// The value of the first of these labels that is set. Istio writes `unknown` for one that is not.
pub fn label<'a>(labels: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().filter_map(|key| labels[*key].as_str()).find(|value| !matches!(*value, "" | "unknown"))
}
