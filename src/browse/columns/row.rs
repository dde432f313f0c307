//! This module collects the cells of one row, and puts a field into a cell in the ways that kubectl does.

use std::borrow::Cow;

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::Value;

use crate::model::json_path::plain;
use crate::model::{Selector, clock, lenient};

type Header = Cow<'static, str>;

pub struct Cells {
    pub name: String,
    is_wide: bool,
    headers: Vec<Header>,
    cells: Vec<String>,
}

impl Cells {
    pub fn new(name: String, is_wide: bool) -> Self {
        Self { name, is_wide, headers: Vec::new(), cells: Vec::new() }
    }

    pub fn cell(&mut self, header: impl Into<Header>, text: impl ToString) -> &mut Self {
        self.headers.push(header.into());
        self.cells.push(text.to_string());
        self
    }

    /// A cell that only `-o wide` shows.
    pub fn wide(&mut self, header: impl Into<Header>, text: impl ToString) -> &mut Self {
        if self.is_wide { self.cell(header, text) } else { self }
    }

    pub fn into_pairs(self) -> Vec<(String, String)> {
        self.headers.into_iter().map(Header::into_owned).zip(self.cells).collect()
    }

    pub fn name(&mut self) -> &mut Self {
        let name = std::mem::take(&mut self.name);
        self.cell("NAME", name)
    }
}

pub fn with_header(rows: impl Iterator<Item = Cells>) -> Vec<Vec<String>> {
    let mut rows = rows.peekable();
    let header = rows.peek().map(|first| first.headers.iter().map(Header::to_string).collect());
    header.into_iter().chain(rows.map(|row| row.cells)).collect()
}

/// An object or a part of one. Fields are named by JSON pointers, and a missing one is empty.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub value: &'a Value,
    pub now: Option<Timestamp>,
}

impl<'a> Object<'a> {
    pub fn within(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    pub fn at(self, field: &str) -> Self {
        self.within(self.value.pointer(field).unwrap_or(&Value::Null))
    }

    pub fn has(self, field: &str) -> bool {
        !self.text(field).is_empty()
    }

    pub fn text(self, field: &str) -> String {
        plain(self.at(field).value)
    }

    pub fn text_or(self, field: &str, default: &str) -> String {
        or(self.text(field), default)
    }

    /// The first of some fields that is set.
    pub fn first(self, fields: &[&str]) -> Self {
        fields.iter().map(|field| self.at(field)).find(|found| found.has("")).unwrap_or(self.within(&Value::Null))
    }

    pub fn number(self, field: &str) -> i64 {
        self.at(field).value.as_i64().unwrap_or(0)
    }

    pub fn items(self, field: &str) -> impl Iterator<Item = Self> + Clone + use<'a> {
        self.at(field).value.as_array().into_iter().flatten().map(move |item| self.within(item))
    }

    /// The entries of a map, by key.
    pub fn entries(self, field: &str) -> impl Iterator<Item = (&'a str, String)> + use<'a> {
        self.at(field).value.as_object().into_iter().flatten().map(|(key, value)| (&**key, plain(value))).sorted()
    }

    /// One field of each item of a list, with commas between.
    pub fn joined(self, list: &str, field: &str) -> String {
        self.items(list).map(|item| item.text(field)).join(",")
    }

    /// Labels, or a selector of either form.
    pub fn selector(self, field: &str) -> String {
        let selector: Selector = lenient::from_value(self.at(field).value).unwrap_or_default();
        let clauses = selector.match_expressions.iter().map(|clause| match &*clause.operator {
            "In" | "NotIn" => {
                let (operator, values) = (clause.operator.to_lowercase(), clause.values.iter().sorted().join(","));
                (&*clause.key, format!("{} {operator} ({values})", clause.key))
            }
            _ => (&*clause.key, clause.to_string()),
        });
        let pairs = selector.match_labels.iter().map(|(key, value)| (key, format!("{key}={value}")));
        or_none(pairs.chain(clauses).sorted_by_key(|(key, _)| *key).map(|(_, clause)| clause).join(","))
    }

    pub fn condition(self, wanted: &str) -> Self {
        let found = self.items("/status/conditions").find(|found| found.text("/type") == wanted);
        found.unwrap_or(self.within(&Value::Null))
    }

    pub fn is_true(self, condition: &str) -> bool {
        self.condition(condition).text("/status") == "True"
    }

    pub fn time(self, field: &str) -> Option<Timestamp> {
        self.at(field).value.as_str()?.parse().ok()
    }

    pub fn since(self, field: &str) -> String {
        between(self.time(field), self.now)
    }

    pub fn age(self) -> String {
        self.since("/metadata/creationTimestamp")
    }
}

pub fn or(text: String, default: &str) -> String {
    if text.is_empty() { default.into() } else { text }
}

pub fn or_none(text: impl Into<String>) -> String {
    or(text.into(), "<none>")
}

/// `a,b,c + 2 more...`
pub fn shortened(mut items: impl Iterator<Item = String>, shown: usize, separator: &str) -> String {
    let start = items.by_ref().take(shown).join(separator);
    match items.count() {
        0 => start,
        more => format!("{start} + {more} more..."),
    }
}

/// A duration, rounded as kubectl does. What was read just after the capture began is 0s old.
pub fn between(earlier: Option<Timestamp>, later: Option<Timestamp>) -> String {
    const MINUTE: (i64, char) = (60, 'm');
    const HOUR: (i64, char) = (3600, 'h');
    const DAY: (i64, char) = (86_400, 'd');
    const YEAR: (i64, char) = (365 * DAY.0, 'y');
    let Some((earlier, later)) = earlier.zip(later) else { return "<unknown>".into() };
    let seconds = clock::seconds_between(earlier, later).max(0);
    let (large, small) = match seconds {
        s if s < 2 * MINUTE.0 => ((1, 's'), None),
        s if s < 10 * MINUTE.0 => (MINUTE, Some((1, 's'))),
        s if s < 3 * HOUR.0 => (MINUTE, None),
        s if s < 8 * HOUR.0 => (HOUR, Some(MINUTE)),
        s if s < 2 * DAY.0 => (HOUR, None),
        s if s < 8 * DAY.0 => (DAY, Some(HOUR)),
        s if s < 2 * YEAR.0 => (DAY, None),
        s if s < 8 * YEAR.0 => (YEAR, Some(DAY)),
        _ => (YEAR, None),
    };
    match small.map(|(size, unit)| (seconds % large.0 / size, unit)) {
        Some((rest @ 1.., unit)) => format!("{}{}{rest}{unit}", seconds / large.0, large.1),
        _ => format!("{}{}", seconds / large.0, large.1),
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    #[test]
    fn durations_change_their_unit_where_kubectls_do() {
        let seconds = [-5, 119, 120, 599, 601, 10_799, 10_860, 28_860, 176_400, 694_800, 63_158_400, 252_374_400];
        let shown = seconds.map(|end| super::between(Some(Timestamp::UNIX_EPOCH), Timestamp::from_second(end).ok()));
        assert_eq!(shown, ["0s", "119s", "2m", "9m59s", "10m", "179m", "3h1m", "8h", "2d1h", "8d", "2y1d", "8y"]);
    }
}
