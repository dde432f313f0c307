//! One mark stands in place of every masked value. Text that is shortened has to keep a mark whole, or a reader would
//! take half of it for data.

pub const MARK: &str = "<redacted>";

/// The text up to `end`, or up to the start of a mark that `end` would split.
pub fn cut_outside_marks(text: &str, end: usize) -> &str {
    let split =
        text.match_indices(MARK).map(|(start, _)| start).find(|start| (*start..start + MARK.len()).contains(&end));
    &text[..split.unwrap_or(end)]
}
