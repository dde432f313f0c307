//! A description is first read as a tree of `Key: value` lines. The indent gives the tree or, where a chat has lost it,
//! the keys do.

use super::keys;
use crate::input::text::line::PastedLine;
use crate::input::text::syntax::is_none;
use crate::input::text::time;
use crate::model::{Proof, Shown};

const DEEPEST: usize = 32;

pub struct OutlineEntry<'a> {
    pub line: &'a PastedLine<'a>,
    /// Empty on a line that has none.
    pub key: &'a str,
    pub value: &'a str,
    pub children: Vec<OutlineEntry<'a>>,
}

impl<'a> OutlineEntry<'a> {
    fn new(line: &'a PastedLine<'a>) -> Self {
        let (key, value) = line.pair();
        Self { line, key, value, children: Vec::new() }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.key == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The entry with this key, unless its value is `<none>` or blank.
    pub fn given(&self, key: &str) -> Option<&Self> {
        self.get(key).filter(|entry| !is_none(entry.value))
    }

    pub fn text(&self, key: &str) -> &'a str {
        self.get(key).map_or("", |entry| entry.value)
    }

    pub fn proof(&self) -> Proof {
        self.line.proof()
    }

    /// Its value, as text.
    pub fn shown(&self) -> Shown {
        self.proof().of(if is_none(self.value) { "" } else { self.value })
    }

    pub fn shown_as(&self, value: impl Into<serde_json::Value>) -> Shown {
        self.proof().of(value)
    }

    pub fn number(&self) -> Option<Shown> {
        self.value.parse::<i64>().ok().map(|number| self.shown_as(number))
    }

    pub fn flag(&self) -> Shown {
        self.shown_as(self.value.eq_ignore_ascii_case("true"))
    }

    pub fn time(&self) -> Option<Shown> {
        time::shown_instant(&self.proof(), self.value)
    }

    /// Every entry below it, in order.
    pub fn below(&self) -> Vec<&Self> {
        let mut all = Vec::new();
        for child in &self.children {
            all.push(child);
            all.extend(child.below());
        }
        all
    }

    /// The items of a list that starts on its own line and goes on below.
    pub fn items(&self) -> impl Iterator<Item = (&'a PastedLine<'a>, &'a str)> {
        let below = self.below().into_iter().map(|entry| (entry.line, &*entry.line.text));
        [(self.line, self.value)].into_iter().chain(below).filter(|(_, text)| !is_none(text))
    }

    /// A value that goes on for several lines.
    pub fn long_text(&self) -> String {
        self.items().map(|(_, text)| text).collect::<Vec<_>>().join("\n")
    }

    /// The rows of a table below it, without the header and its underline.
    pub fn rows(&self) -> Vec<&'a PastedLine<'a>> {
        let lines = self.below().into_iter().map(|entry| entry.line).skip(1);
        lines.filter(|line| !line.text.starts_with("--")).collect()
    }
}

/// The indent of the top-level keys. The first line often loses its own when it is copied.
pub fn margin(lines: &[PastedLine]) -> usize {
    let mut tops = lines.iter().filter(|line| !line.is_blank()).take(2).filter(|line| keys::is_top(line.key()));
    tops.by_ref().last().or(lines.first()).map_or(0, |line| line.indent)
}

/// The lines of a terminated container's message, which keep their own indent. `lines` starts at `Message:`.
pub fn message_length(lines: &[PastedLine]) -> usize {
    let rest = lines.iter().take(200).skip(1).take_while(|line| !matches!(line.key(), "Containers" | "Last State"));
    rest.enumerate().find(|(_, line)| line.key() == "Exit Code").map_or(0, |(length, _)| length)
}

/// The root stands on the first line, and has the top-level keys as its children.
pub fn read<'a>(lines: &'a [PastedLine<'a>]) -> OutlineEntry<'a> {
    let margin = margin(lines);
    let mut written = lines.iter().filter(|line| !line.is_blank()).skip(1);
    let is_of_container = lines[0].key() == "State";
    let has_lost_some = lines
        .windows(2)
        .any(|pair| pair[0].text == "Containers:" && !pair[1].is_blank() && pair[1].indent <= pair[0].indent);
    let is_flat = is_of_container || has_lost_some || written.all(|line| line.indent <= margin + 1);
    let mut open = vec![(0, OutlineEntry::new(&lines[0]))];
    let mut nesting = keys::Nesting::new(is_of_container);
    let mut literal = 0;
    for (index, line) in lines.iter().enumerate() {
        let is_literal = literal > 0;
        literal -= usize::from(is_literal);
        if line.is_blank() || line.is_elision() {
            continue;
        }
        let entry = OutlineEntry::new(line);
        let is_loose = !is_flat && line.indent <= margin && open.len() > 2 && !keys::is_heading(&line.text);
        if is_literal || is_loose {
            // A value with line breaks in it goes on at the left edge.
            open.last_mut().expect("the root stays").1.children.push(entry);
            continue;
        }
        let depth = match is_flat {
            true => nesting.depth(entry.key, entry.value, lines[index + 1..].iter().find(|next| !next.is_blank())),
            false if index == 0 => 1,
            false => line.indent.saturating_sub(margin) + 1,
        };
        while open.len() > DEEPEST || open.last().is_some_and(|(above, _)| *above >= depth) {
            close(&mut open);
        }
        if entry.key == "Message" && open.last().is_some_and(|(_, parent)| parent.value == "Terminated") {
            literal = message_length(&lines[index..]);
        }
        open.push((depth, entry));
    }
    while open.len() > 1 {
        close(&mut open);
    }
    open.remove(0).1
}

fn close(open: &mut Vec<(usize, OutlineEntry)>) {
    if let (Some((_, entry)), Some((_, parent))) = (open.pop(), open.last_mut()) {
        parent.children.push(entry);
    }
}
