//! This module masks the credentials in everything that is printed or written.
//!
//! Three steps read each line of free text. Names and shapes find the secrets that announce themselves, which may be
//! plain words. Values that are known as secrets from elsewhere go next. Last, every token goes that is not shown to
//! be harmless. The collector's masker takes the same steps in awk, from the same table.

mod arguments;
mod assignments;
mod data;
#[cfg(all(test, unix))]
mod differential;
mod env;
mod handover;
mod known;
mod lines;
mod mark;
mod memo;
mod names;
mod objects;
pub mod piecewise;
mod quotes;
mod remembered;
mod secrets;
mod series;
mod shapes;
mod table;
mod tags;
mod tally;
mod terraform;
#[cfg(test)]
mod tests;
mod tokens;
mod words;

use std::borrow::Cow;

use serde_json::Value;

pub use env::env_value;
pub use handover::Handover;
pub use known::Known;
pub use lines::Lines;
pub use mark::{MARK, cut_outside_marks};
pub use quotes::{hides_field, quote};
pub use series::holds_samples;
pub use tags::{Tagger, differs, untagged};
pub use tally::Tally;

/// Masks the credentials in free text, such as a log line or an event's message.
pub fn text(text: &str) -> Cow<'_, str> {
    lines::mask(text, lines::Place::Text, &mut Tally::default())
}

/// Masks a whole object or cloud record in place. Keys, and the order and length of lists, stay.
pub fn value(value: &mut Value) {
    counted_value(value, &mut Tally::default());
}

/// As [`value`], and counts what it masks.
pub fn counted_value(value: &mut Value, tally: &mut Tally) {
    objects::mask(value, "", tally);
}

/// Forgets the secrets and names of the input, and every answer that rests on them. Call it only between unrelated
/// inputs, when nothing of the earlier one is left to print.
pub fn forget() {
    remembered::forget();
    memo::forget();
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
