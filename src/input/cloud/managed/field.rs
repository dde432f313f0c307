//! A document may be a record or some lines of a ticket. A `CloudField` is a value inside it, which can be cited in
//! either case.

use jiff::Timestamp;
use serde_json::Value;

use crate::input::terminal::{cite_plain, undecorated};
use crate::model::{Evidence, Record, Text, clock};

/// A line of saved output.
pub struct SavedLine<'a> {
    source: &'a Text,
    raw: &'a str,
    pub number: u32,
    /// Without colours, a mail's quoting and no-break spaces, and Terraform's frame.
    pub text: String,
}

impl<'a> SavedLine<'a> {
    pub fn all(source: &'a Text) -> impl Iterator<Item = Self> {
        source.lines().map(move |(number, raw)| {
            let plain = undecorated(raw).replace('\u{a0}', " ");
            let mut text = plain.trim_end();
            while let Some(rest) = text.strip_prefix(['>', '│']) {
                text = rest.strip_prefix(' ').unwrap_or(rest);
            }
            Self { source, raw, number, text: text.into() }
        })
    }

    pub fn cite(&self) -> Evidence {
        cite_plain(self.source, self.number, self.raw)
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }
}

#[derive(Clone, Copy)]
enum FieldSource<'a> {
    Record(&'a Record),
    /// Never empty.
    Lines(&'a [SavedLine<'a>]),
}

#[derive(Clone)]
pub struct CloudField<'a> {
    source: FieldSource<'a>,
    path: String,
    /// It is inside JSON that a string holds, so the path ends at that string.
    is_embedded: bool,
    pub value: &'a Value,
}

impl<'a> CloudField<'a> {
    pub fn of_record(record: &'a Record) -> Self {
        Self { source: FieldSource::Record(record), path: String::new(), is_embedded: false, value: &record.value }
    }

    pub fn of_lines(lines: &'a [SavedLine<'a>], value: &'a Value) -> Self {
        Self { source: FieldSource::Lines(lines), path: String::new(), is_embedded: false, value }
    }

    /// A value that is cited as this field is.
    pub fn holding(&self, value: &'a Value) -> Self {
        Self { value, is_embedded: true, ..self.clone() }
    }

    pub fn has(&self, key: &str) -> bool {
        !self.value[key].is_null()
    }

    pub fn get(&self, key: &str) -> Self {
        let joint = if self.path.is_empty() { "" } else { "." };
        self.below(&self.value[key], format_args!("{joint}{key}"))
    }

    pub fn items(&self) -> Vec<Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, item)| self.below(item, format_args!("[{index}]"))).collect()
    }

    fn below(&self, value: &'a Value, step: std::fmt::Arguments) -> Self {
        let path = if self.is_embedded { self.path.clone() } else { format!("{}{step}", self.path) };
        Self { source: self.source, path, is_embedded: self.is_embedded, value }
    }

    /// Empty if there is no such string.
    pub fn text(&self, key: &str) -> &'a str {
        self.value[key].as_str().unwrap_or_default()
    }

    /// The first of these that is stated. YAML and tables can turn a version into a number.
    pub fn first(&self, keys: &[&str]) -> String {
        let stated = |key: &&str| match &self.value[*key] {
            Value::String(text) if !text.is_empty() => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        keys.iter().find_map(stated).unwrap_or_default()
    }

    pub fn texts(&self, key: &str) -> Vec<String> {
        self.value[key].as_array().into_iter().flatten().filter_map(Value::as_str).map(Into::into).collect()
    }

    pub fn pairs(&self, key: &str) -> Vec<(String, String)> {
        let pairs = self.value[key].as_object().into_iter().flatten();
        pairs.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into()))).collect()
    }

    /// Version 1 of the aws CLI prints seconds since 1970.
    pub fn time(&self, key: &str) -> Option<Timestamp> {
        match &self.value[key] {
            Value::Number(seconds) => Timestamp::from_millisecond((seconds.as_f64()? * 1000.0).round() as i64).ok(),
            other => clock::parse(other.as_str()?, None).ok(),
        }
    }

    pub fn cite(&self, key: &str) -> Evidence {
        let lines = match self.source {
            FieldSource::Record(record) => return record.cite(self.get(key).path),
            FieldSource::Lines(lines) => lines,
        };
        // Long values are escaped or folded, so only their start is looked for.
        let value = self.first(&[key]);
        let start = value[..value.floor_char_boundary(30)].split(['"', '\'', '\\', '\n']).next().unwrap_or_default();
        let mut holding = lines.iter().filter(|line| line.text.contains(start));
        holding.clone().find(|line| line.text.contains(key)).or_else(|| holding.next()).unwrap_or(&lines[0]).cite()
    }
}
