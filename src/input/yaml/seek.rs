//! This module finds a few fields of a text with the fast reader, which passes over everything else.
//!
//! It gives the positions that [`super::outline`] gives, in a small part of the time.

use std::fmt::Write;

use super::outline::{Field, Position};
use super::reader::{Context, Reader, Result, Shape, Unsure};

const DEEPEST: usize = 64;

/// Visits the fields at these paths and their ancestors, in order. If it fails, some may have been visited.
pub fn visit(text: &str, paths: &[&str], on_field: impl FnMut(Field)) -> Result<()> {
    let reader = Reader::new(text, DEEPEST)?;
    let mut seeker = Seeker { reader, paths, missing: paths.len(), path: String::new(), on_field };
    let root = seeker.reader.open(Context::Root)?;
    seeker.collection(&root)
}

struct Seeker<'a, F> {
    reader: Reader<'a>,
    paths: &'a [&'a str],
    /// How many of them have not been found yet.
    missing: usize,
    path: String,
    on_field: F,
}

impl<F: FnMut(Field)> Seeker<'_, F> {
    fn collection(&mut self, shape: &Shape) -> Result<()> {
        let (mut collection, parent) = (self.reader.enter(shape)?, self.path.len());
        for index in 0.. {
            if self.missing == 0 {
                return Ok(());
            }
            self.path.truncate(parent);
            let start = if matches!(shape, Shape::Map | Shape::EmptyMap) {
                let before = self.reader.at;
                let Some(key) = self.reader.next_key(&mut collection)? else { break };
                self.path.extend([if parent == 0 { "" } else { "." }, &key]);
                before
            } else if self.reader.next_element(&mut collection)? {
                let _ = write!(self.path, "[{index}]");
                self.reader.at
            } else {
                break;
            };
            self.value(start, collection.context)?;
        }
        self.reader.leave(collection)
    }

    fn value(&mut self, start: usize, context: Context) -> Result<()> {
        let mut rests = self.paths.iter().filter_map(|wanted| wanted.strip_prefix(&self.path));
        if !rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '['])) {
            return self.reader.skip(context);
        }
        let (text, value_start) = (self.reader.text, self.reader.at);
        // In JSON, the comma before a key has not been passed yet.
        let start = text.len() - text[start..].trim_start_matches([',', ' ', '\n', '\t']).len();
        let shape = self.reader.open(context)?;
        let is_collection = matches!(shape, Shape::Map | Shape::Seq | Shape::EmptyMap | Shape::EmptySeq);
        let written = text[value_start..self.reader.at].trim_ascii_end();
        // The general parser has its own ideas of where these begin and end.
        let is_unusual = text[start..].starts_with('?')
            || !is_collection && (written.is_empty() || written.trim_start().starts_with(['|', '>']))
            || !is_collection && written.lines().skip(1).any(|line| line.trim_start().starts_with('#'));
        if is_unusual {
            return Err(Unsure);
        }
        let end = (!is_collection).then(|| position(text, value_start + written.len()));
        (self.on_field)(Field { path: &self.path, start: position(text, start), end, plain: None });
        self.missing = self.missing.saturating_sub(self.paths.iter().filter(|wanted| **wanted == self.path).count());
        if is_collection { self.collection(&shape) } else { Ok(()) }
    }
}

fn position(text: &str, at: usize) -> Position {
    let before = &text.as_bytes()[..at];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    Position { line: 1 + memchr::memchr_iter(b'\n', before).count(), column: text[line_start..at].chars().count() }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::super::{outline, to_value};
    use crate::input::Limits;

    const OBJECT: &str = r#"  kind: Pod
  metadata:
    labels:
      a.io/b: größe
      "1": 'it''s'
    name: "web"
  spec:
    containers:
    - args:
      - a
      - - 1
        - null
      env: []
    - {}
    message: one that goes
      on
    quoted: 'one that
      goes on'
    resources: {}
"#;

    #[test]
    fn each_field_stands_where_the_general_parser_sees_it() {
        let value = to_value(OBJECT, &Limits::default()).ok().unwrap();
        for text in [OBJECT, &value.to_string(), &format!("{value:#}")] {
            let mut fields = 0;
            outline::visit(text, |expected| {
                let mut found = None;
                super::visit(text, &[expected.path], |field| found = Some((field.start, field.end))).unwrap();
                assert_eq!(found, Some((expected.start, expected.end)), "{} in {text}", expected.path);
                fields += 1;
                ControlFlow::Continue(())
            });
            assert!(fields > 15);
        }
    }

    #[test]
    fn a_block_of_text_and_a_comment_are_left_to_the_general_parser() {
        assert!(super::visit("a: b\n# c\nd: e\n", &["a"], |_| {}).is_err());
        assert!(super::visit("a: |\n  b\nc: d\n", &["a"], |_| {}).is_err());
        assert!(super::visit("a: |\n  b\nc: d\n", &["c"], |_| {}).is_ok());
    }
}
