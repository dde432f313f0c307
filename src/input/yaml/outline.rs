//! This module gives the position of every field in any YAML or JSON text.

use std::fmt::Write;
use std::ops::ControlFlow;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::anchors::ALIAS;

/// Takes the place of an alias's star, since the parser stops at an alias whose anchor is in another item.
const ALIAS_MARK: &str = "§";

/// A line counted from 1 and a column counted from 0, in characters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl From<Marker> for Position {
    fn from(marker: Marker) -> Self {
        Self { line: marker.line(), column: marker.col() }
    }
}

pub struct Field<'a> {
    /// Such as `spec.ports[0].name`.
    pub path: &'a str,
    /// Where its key starts; for a list element, its value.
    pub start: Position,
    /// Where a scalar ends.
    pub end: Option<Position>,
    /// The text of an unquoted scalar.
    pub plain: Option<&'a str>,
}

enum Open {
    Map { key: Option<Position> },
    List { next: usize },
}

/// Visits fields in order, up to the first syntax error.
pub fn visit(text: &str, mut on_field: impl FnMut(Field) -> ControlFlow<()>) {
    let mut path = String::new();
    let mut open: Vec<(Open, usize)> = Vec::new();
    let text = ALIAS.replace_all(text, |alias: &regex::Captures| alias[0].replace('*', ALIAS_MARK));
    for (event, span) in Parser::new_from_str(&text).map_while(Result::ok) {
        let (scalar, nested) = match &event {
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.starts_with(ALIAS_MARK) => (None, None),
            Event::Scalar(text, style, ..) => (Some((text.as_ref(), *style)), None),
            Event::Alias(_) => (None, None),
            Event::MappingStart(..) => (None, Some(Open::Map { key: None })),
            Event::SequenceStart(..) => (None, Some(Open::List { next: 0 })),
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop();
                continue;
            }
            _ => continue,
        };
        let start = match open.last_mut() {
            Some((Open::Map { key: key @ None }, parent)) => {
                path.truncate(*parent);
                path.push_str(if *parent == 0 { "" } else { "." });
                path.push_str(scalar.map_or("?", |(text, _)| text));
                *key = Some(span.start.into());
                None
            }
            Some((Open::Map { key }, _)) => key.take(),
            Some((Open::List { next }, parent)) => {
                path.truncate(*parent);
                let _ = write!(path, "[{next}]");
                *next += 1;
                Some(span.start.into())
            }
            None => None,
        };
        let plain = scalar.filter(|(_, style)| *style == ScalarStyle::Plain).map(|(text, _)| text);
        let end = scalar.map(|_| span.end.into());
        if start.is_some_and(|start| on_field(Field { path: &path, start, end, plain }).is_break()) {
            return;
        }
        open.extend(nested.map(|nested| (nested, path.len())));
    }
}
