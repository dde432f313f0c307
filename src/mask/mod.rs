//! Masking credentials in what is printed or written. The collector's masker and this one share a test corpus.

mod assignments;
mod lines;
mod names;
mod objects;
mod quotes;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;

pub use lines::Lines;
pub use quotes::{hides_field, quote};

pub const MARK: &str = "<redacted>";

/// How many values were masked, by the categories of a bundle's manifest.
#[derive(Debug, Default)]
pub struct Tally(pub BTreeMap<&'static str, u64>);

impl Tally {
    pub fn count(&mut self, category: &'static str) {
        *self.0.entry(category).or_default() += 1;
    }

    pub fn absorb(&mut self, other: Tally) {
        other.0.into_iter().for_each(|(category, count)| *self.0.entry(category).or_default() += count);
    }

    /// What takes a secret's place.
    fn hide(&mut self, secret: &str, category: &'static str) -> &'static str {
        if !secret.is_empty() && secret != MARK {
            self.count(category);
        }
        if secret.is_empty() { "" } else { MARK }
    }
}

/// Masks the credentials in free text, such as a log line or an event's message.
pub fn text(text: &str) -> Cow<'_, str> {
    lines::mask(text, &mut Tally::default())
}

/// Masks a whole object or cloud record in place. Keys, and the order and length of lists, stay.
pub fn value(value: &mut Value) {
    counted_value(value, &mut Tally::default());
}

pub fn counted_value(value: &mut Value, tally: &mut Tally) {
    objects::mask(value, "", tally);
}

/// The text up to `end`, or up to the start of a mark that `end` would split.
pub fn cut_outside_marks(text: &str, end: usize) -> &str {
    let split =
        text.match_indices(MARK).map(|(start, _)| start).find(|start| (*start..start + MARK.len()).contains(&end));
    &text[..split.unwrap_or(end)]
}

/// A regular expression that is compiled when it is first used.
macro_rules! pattern {
    ($($source:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(concat!($($source),+)).expect("valid"));
        &*PATTERN
    }};
}
pub(crate) use pattern;
