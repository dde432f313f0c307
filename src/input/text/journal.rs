//! Each line of `journalctl` or of syslog names its machine and its program. This reads both, so that a line is blamed
//! on the right node.

use super::line::word;
use crate::mask::pattern;

#[derive(PartialEq)]
pub struct Speaker<'a> {
    pub host: &'a str,
    pub program: &'a str,
}

/// Reads `Nov 21 20:22:14 worker-1 kubelet[45]: ...`, with the time in any of journalctl's forms.
pub fn read(text: &str) -> Option<Speaker<'_>> {
    let time = pattern!(
        r"^(?:[^ 0-9][^ ]{1,5} +[0-9]{1,2} [0-9:]{8}(?:\.[0-9]+)?|[0-9]{1,2}月 +[0-9]{1,2} [0-9:]{8}",
        r"|[0-9-]{10}T[0-9:.]{8,}(?:[+-][0-9:]{4,5}|Z)|[A-Z][a-z]{2} [0-9-]{10} [0-9:]{8} [A-Z]{3,4}) ",
    )
    .find(text)?;
    let (host, rest) = word(&text[time.end()..]);
    let process = word(rest).0.strip_suffix(':')?;
    let program = process.split('[').next()?;
    // Many programs put a level and a logger's name after the time, but no process id.
    let is_journal = process.ends_with(']') || program == "kernel" || !text.starts_with(|c: char| c.is_ascii_digit());
    let is_level =
        ["debug", "info", "warn", "warning", "error", "fatal"].iter().any(|it| host.eq_ignore_ascii_case(it));
    let is_host = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    // MicroK8s runs `microk8s.daemon-kubelite`.
    let program = program.rsplit(['/']).next()?.trim_start_matches("microk8s.daemon-");
    (is_journal && is_host && !is_level && !program.is_empty()).then_some(Speaker { host, program })
}

/// Each run of lines from one program, as the index of its first line and who printed it.
/// A line that names nobody belongs to the one above it.
pub fn runs<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(usize, Speaker<'a>)> {
    let mut runs: Vec<_> = lines.enumerate().filter_map(|(index, line)| Some((index, read(line)?))).collect();
    runs.dedup_by(|later, earlier| later.1 == earlier.1);
    runs
}
