//! When a line looks like evidence and was taken for prose, a gap says so. Otherwise the user would believe that it was
//! read.

use super::describe;
use super::line::PastedLine;
use crate::model::Gap;

/// A warning event, or the state of a container.
pub fn looks_like_evidence(line: &PastedLine) -> bool {
    let text = &*line.text;
    matches!(line.key(), "Last State" | "Exit Code")
        || text.match_indices("Warning ").take(3).any(|(at, _)| describe::is_event_row(&text[at..]))
}

pub fn gap(path: &str, lines: &[u32]) -> Option<Gap> {
    let what = match lines.len().checked_sub(1)? {
        0 => "this line looks like evidence and was not read".into(),
        more => format!("this line and {more} more look like evidence and were not read"),
    };
    Some(Gap::new(format!("{path}:{}", lines[0]), format!("{what}; paste the kubectl command with its whole output")))
}
