//! This reads the output of a curl loop that prints nothing but status codes.

use super::rows::ProbeLine;
use super::values::{seconds, status};
use crate::model::cloud::Sample;

/// A line's codes, with or without separators, each perhaps followed by its duration.
pub fn samples(line: &ProbeLine) -> Option<Vec<Sample>> {
    let mut samples: Vec<Sample> = Vec::new();
    for found in line.words() {
        let word = found.as_str().rsplit('=').next().unwrap_or_default();
        if let Some(last) = samples.last_mut().filter(|_| word.contains(['.', ',', 's'])) {
            last.seconds = Some(seconds(word, 1.0)?);
            continue;
        }
        // Such a loop ends with Ctrl-C, or in the middle of a code.
        let is_last = found.end() == line.text.len() && samples.len() + word.len() / 3 >= 5;
        let word = if is_last { word.trim_end_matches("^C") } else { word };
        let is_cut = is_last && word.bytes().all(|byte| byte.is_ascii_digit());
        samples.reserve(word.len() / 3);
        for at in (0..word.len() - if is_cut { word.len() % 3 } else { 0 }).step_by(3) {
            let bytes = line.offset + found.start() + at..line.bytes().end;
            samples.push(Sample::new(status(word.get(at..at + 3)?)?, line.number, bytes));
        }
    }
    Some(samples).filter(|samples| !samples.is_empty())
}
