//! Probe logs: `TIME STATUS [SECONDS [CURL_EXIT]]` on each line, or bare status codes.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::model::clock::{self, TimeError};
use crate::model::cloud::{ProbeLog, Sample};
use crate::model::{Gap, Text};

/// How many unreadable lines may come before the first sample: a title, a prompt, column names.
const LONGEST_PREAMBLE: usize = 8;

pub fn read(text: &Arc<Text>, gaps: &mut Vec<Gap>) -> Option<ProbeLog> {
    let target = text.body.strip_prefix("# inquest probe of ").and_then(|rest| rest.split_whitespace().next());
    let is_declared = target.is_some() || text.path.to_lowercase().contains("probe");
    let (mut samples, mut unreadable, mut ambiguous, mut offset) = (Vec::new(), Vec::new(), None, 0);
    for (raw, number) in text.body.split_inclusive('\n').zip(text.first_line..=u32::MAX) {
        // With -S, curl's own complaint lands among the samples.
        let line = raw.split("curl: (").next().unwrap_or_default().trim_end();
        if !line.trim_start_matches([',', ';', ' ', '\t']).is_empty() && !line.trim_start().starts_with('#') {
            let line = Line { text: line, number, offset };
            match line.bare_codes().or_else(|| Some(vec![line.timed(is_declared, &mut ambiguous)?])) {
                Some(read) => samples.extend(read),
                None if samples.is_empty() && unreadable.len() == LONGEST_PREAMBLE => break,
                None if samples.is_empty() => unreadable.push(None),
                None => unreadable.push(Some(number)),
            }
        }
        offset += raw.len();
    }
    let has_success = samples.iter().any(|sample| (200..400).contains(&sample.status));
    let is_plain = samples.len() >= 5
        && samples.len() >= 4 * unreadable.len()
        && samples.iter().any(|sample| matches!(sample.status, 0 | 200 | 500..));
    if samples.is_empty() || !is_declared && !is_plain {
        if text.path.split('/').any(|folder| folder == "probes") {
            gaps.push(Gap::damage(
                &text.path,
                "it holds no samples; a probe log has lines of `TIME STATUS SECONDS`, or bare status codes",
            ));
        }
        return None;
    }
    let mut lost: Vec<u32> = unreadable.into_iter().flatten().collect();
    if let Some((number, error)) = ambiguous {
        gaps.push(Gap::new(
            format!("{}:{number}", text.path),
            format!("{error}; the log is read as if it had no times"),
        ));
        samples.iter_mut().for_each(|sample| sample.time = None);
    } else if samples.iter().any(|sample| sample.time.is_some()) {
        lost.extend(samples.extract_if(.., |sample| sample.time.is_none()).map(|sample| sample.line));
        samples.sort_by_key(|sample| sample.time);
    }
    if let Some(first) = lost.iter().min() {
        let reason = format!("this is not a sample like the others, and was left out ({} in all)", lost.len());
        gaps.push(Gap::damage(format!("{}:{first}", text.path), reason));
    }
    for sample in &mut samples {
        sample.failed = matches!(sample.status, 0 | 500..)
            || sample.status >= 400 && has_success
            || sample.curl_exit.is_some_and(|exit| exit != 0);
    }
    Some(ProbeLog { text: text.clone(), target: target.map(Into::into), samples })
}

struct Line<'a> {
    text: &'a str,
    number: u32,
    offset: usize,
}

impl Line<'_> {
    /// Each word with where it starts, less any `name=` before it.
    fn words(&self) -> impl Iterator<Item = (usize, &str)> {
        static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"[^\s,;|"]+"#).expect("valid"));
        WORD.find_iter(self.text).map(|word| (word.start(), word.as_str().rsplit('=').next().unwrap_or_default()))
    }

    fn sample(&self, status: u16, within: Range<usize>) -> Sample {
        let bytes = self.offset + within.start..self.offset + within.end;
        Sample { time: None, status, seconds: None, curl_exit: None, failed: false, line: self.number, bytes }
    }

    /// Codes with or without separators, each perhaps followed by its duration.
    fn bare_codes(&self) -> Option<Vec<Sample>> {
        let mut samples: Vec<Sample> = Vec::new();
        for (start, word) in self.words() {
            if let Some(last) = samples.last_mut().filter(|_| word.contains('.')) {
                last.seconds = Some(seconds(word)?);
                continue;
            }
            // Such a loop ends with Ctrl-C, or in the middle of a code.
            let is_last = start + word.len() == self.text.len() && samples.len() + word.len() / 3 >= 5;
            let word = if is_last { word.trim_end_matches("^C") } else { word };
            let is_cut = is_last && word.bytes().all(|byte| byte.is_ascii_digit());
            for at in (0..word.len() - if is_cut { word.len() % 3 } else { 0 }).step_by(3) {
                samples.push(self.sample(status(word.get(at..at + 3)?)?, start + at..self.text.len()));
            }
        }
        Some(samples).filter(|samples| !samples.is_empty())
    }

    fn timed(&self, is_declared: bool, ambiguous: &mut Option<(u32, TimeError)>) -> Option<Sample> {
        /// `Mon Sep 14 12:25:00 PM UTC 2026` and a label.
        const LONGEST_TIME: usize = 8;
        let words: Vec<_> = self.words().take(LONGEST_TIME + 4).collect();
        let (index, code) = words
            .iter()
            .enumerate()
            .skip(1)
            .take(LONGEST_TIME)
            .find_map(|(index, (_, word))| Some((index, status(word)?)))?;
        let rest = &words[index + 1..];
        // An access log starts the same way, and goes on in words.
        if !is_declared && !rest.iter().all(|(_, word)| seconds(word).is_some()) {
            return None;
        }
        let stamp = self.text[..words[index].0].trim_end().trim_end_matches("HTTP");
        let time = match clock::parse(stamp.trim_matches(|c: char| c.is_whitespace() || "[]\",;|:->".contains(c)), None)
        {
            Ok(time) => Some(time),
            Err(TimeError::Unreadable(_)) => return None,
            Err(error) => {
                ambiguous.get_or_insert((self.number, error));
                None
            }
        };
        // A decimal comma splits the duration in two, which must not pass for an exit code.
        let has_decimal_comma =
            rest.get(1).is_some_and(|(start, word)| word.len() > 2 && self.text[..*start].ends_with(','));
        let (duration, exit) = match rest {
            [(_, whole), (_, fraction), exit @ ..] if has_decimal_comma => {
                (seconds(&format!("{whole}.{fraction}")), exit)
            }
            [(_, duration), exit @ ..] => (seconds(duration), exit),
            [] => (None, rest),
        };
        let curl_exit = exit.first().and_then(|(_, word)| word.parse().ok());
        Some(Sample { time, seconds: duration, curl_exit, ..self.sample(code, 0..self.text.len()) })
    }
}

fn status(word: &str) -> Option<u16> {
    let is_code = word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_digit());
    word.parse().ok().filter(|code| is_code && matches!(code, 0 | 100..600))
}

fn seconds(word: &str) -> Option<f64> {
    word.trim_end_matches('s').parse().ok().filter(|seconds: &f64| seconds.is_finite())
}
