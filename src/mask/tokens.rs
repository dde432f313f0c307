//! This module masks every token of a line that is not shown to be harmless, by its own form or by the text before it.
//! It is the last step, and catches the secrets that no rule foresaw.

use std::ops::Range;

use super::table::named;
use super::words::{self, SHORTEST, Verdict};
use super::{MARK, Tally, pattern, remembered};

/// How much of the text before a token can explain it.
const CONTEXT: usize = 100;

const IS_TOKEN_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'_' | b'.' | b'+' | b'~' | b'!' | b'@' | b'#'..=b'&' | b'^' | b'*' | b'?' | b'-');
        byte += 1;
    }
    table
};

pub fn has_opaque(text: &str) -> bool {
    next_doubtful(text, 0).is_some() && mask(text, false, &mut Tally::default()).is_some()
}

/// The line without its opaque tokens, if it has any.
pub fn mask(line: &str, is_tagged: bool, tally: &mut Tally) -> Option<String> {
    let (mut done, mut copied, mut is_changed) = (String::new(), 0, false);
    while let Some((place, verdict)) = next_doubtful(line, copied) {
        done.push_str(&line[copied..place.start]);
        copied = place.end;
        let token = &line[place.clone()];
        if is_explained(verdict, &done, token) || remembered::is_name(token) {
            done.push_str(token);
            continue;
        }
        let before = done.ends_with('/').then(|| named!("slash-before").find(&done)).flatten();
        let start = before.map_or(done.len(), |found| found.start());
        copied += base64_after(&line[copied..]);
        let tag = if is_tagged {
            tally.token_tag(&[&done[start..], &line[place.start..copied]].concat())
        } else {
            String::new()
        };
        done.truncate(start);
        done.extend([MARK, &tag]);
        tally.count("opaque");
        is_changed = true;
    }
    is_changed.then(|| done + &line[copied..])
}

/// The next token that is not harmless by its own form.
fn next_doubtful(line: &str, mut at: usize) -> Option<(Range<usize>, Verdict)> {
    let bytes = line.as_bytes();
    while at < bytes.len() {
        if !IS_TOKEN_BYTE[usize::from(bytes[at])] {
            at += if matches!(bytes[at], b'<' | b'\\') { mark_or_escape(&line[at..]) } else { 1 };
            continue;
        }
        let start = at;
        at += bytes[at..].iter().position(|byte| !IS_TOKEN_BYTE[usize::from(*byte)]).unwrap_or(bytes.len() - at);
        if at - start < SHORTEST {
            continue;
        }
        let token = own_part(&line[start..at], bytes.get(at) == Some(&b'='));
        at = start + token.len();
        match words::judge(token) {
            Verdict::Plain => {}
            verdict => return Some((start..at, verdict)),
        }
    }
    None
}

/// The length of the mark with its tag, or of the escape such as `\n`, that the text starts with. Otherwise 1.
fn mark_or_escape(text: &str) -> usize {
    let is_hex = |digits: &[u8]| digits.iter().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    match text.as_bytes() {
        [b'\\', b'n' | b'r' | b't', ..] => 2,
        [b'\\', b'u', digits @ ..] if digits.get(..4).is_some_and(is_hex) => 6,
        [b'\\', b'x', digits @ ..] if digits.get(..2).is_some_and(is_hex) => 4,
        _ if text.starts_with(MARK) => {
            pattern!("^<redacted>(?:#[0-9a-z]+-[0-9a-z]+)?").find(text).map_or(1, |it| it.len())
        }
        _ => 1,
    }
}

/// Without the name of a URL's next parameter, the host after it, or the end of its sentence.
fn own_part(mut token: &str, has_value: bool) -> &str {
    if has_value && let Some(end @ 1..) = token.rfind(['?', '&']) {
        token = &token[..end];
    }
    if token.contains('@')
        && let Some(end @ 1..) = named!("at-host").find(token).map(|host| host.start())
    {
        token = &token[..end];
    }
    Some(token.trim_end_matches(['.', '?'])).filter(|rest| !rest.is_empty()).unwrap_or(token)
}

fn is_explained(verdict: Verdict, before: &str, token: &str) -> bool {
    let mut before = before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..].to_ascii_lowercase();
    if named!("plain-lead").is_match(&before) {
        return true;
    }
    if verdict == Verdict::Opaque || named!("secret-id-lead").is_match(&before) {
        return false;
    }
    // The token may say itself what it is: order-1f0c...
    before.extend(pattern!("^[A-Za-z_-]+[-_]").find(token).map(|prefix| prefix.as_str().to_ascii_lowercase()));
    named!("identifier-lead").is_match(&before)
        || named!("identifier-topic").is_match(&before) && !named!("secret-topic").is_match(&before)
}

/// How much of what follows a masked token is more of the same base64.
fn base64_after(rest: &str) -> usize {
    let more = rest.starts_with(['/', '=']).then(|| named!("slash-after").find(rest)).flatten();
    let is_base64 = |last: char| last.is_ascii_alphanumeric() || matches!(last, '+' | '=');
    more.map_or(0, |more| more.as_str().trim_end_matches(|last| !is_base64(last)).len())
}
