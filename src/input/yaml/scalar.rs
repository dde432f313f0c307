//! This module decodes the scalars that kubectl prints. `None` means "not sure", and hands the item to the general
//! parser.

use std::borrow::Cow;

/// What a plain scalar stands for.
pub enum Plain {
    Null,
    Bool(bool),
    Unsigned(u64),
    Text,
}

#[inline]
pub fn resolve(text: &str) -> Option<Plain> {
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' | b'.' => number(text),
        _ => Some(match text {
            "null" | "Null" | "NULL" | "~" => Plain::Null,
            "true" | "True" | "TRUE" => Plain::Bool(true),
            "false" | "False" | "FALSE" => Plain::Bool(false),
            _ => Plain::Text,
        }),
    }
}

fn number(text: &str) -> Option<Plain> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return (text == "0" || !text.starts_with('0')).then(|| text.parse().ok().map(Plain::Unsigned))?;
    }
    // No number has a hyphen after a digit, and most UIDs have one at this place.
    if matches!(text.as_bytes().get(7..9), Some([b'0'..=b'9' | b'a'..=b'd' | b'f', b'-'])) {
        return Some(Plain::Text);
    }
    let digits = text.trim_start_matches(['+', '-']);
    let radix = match digits.as_bytes() {
        [b'0', b'x', ..] => 16,
        [b'0', b'o', ..] => 8,
        [b'0', b'b', ..] => 2,
        _ => 0,
    };
    // One UID in 256 starts with `0b`.
    let has_radix = radix > 0 && digits[2..].chars().all(|digit| digit.is_digit(radix) || "+-_".contains(digit));
    let is_special = digits.eq_ignore_ascii_case(".inf") || digits.eq_ignore_ascii_case(".nan");
    (!has_radix && !is_special && text.parse::<f64>().is_err()).then_some(Plain::Text)
}

/// Whether a character stands for itself. YAML forbids some, and treats others as spaces or line breaks.
pub fn is_ordinary(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Newlines and the byte `also` count as ordinary.
fn all_ordinary(text: &str, also: u8) -> bool {
    let is_simple = |byte: u8| (0x20..0x7f).contains(&byte) | (byte == b'\n') | (byte == also);
    text.bytes().fold(true, |simple, byte| simple & is_simple(byte))
        || text.chars().all(|c| c == '\n' || c == char::from(also) || is_ordinary(c))
}

/// Decodes a quoted scalar that fills `text`, which starts and ends with its quotes.
pub fn quoted(text: &str) -> Option<Cow<'_, str>> {
    let quote = text.chars().next()?;
    let body = text[1..].strip_suffix(quote).filter(|body| all_ordinary(body, b' '))?;
    if memchr::memchr3(quote as u8, b'\\', b'\n', body.as_bytes()).is_none() {
        return Some(Cow::Borrowed(body));
    }
    let mut out = String::with_capacity(body.len());
    // Folding drops the spaces before a line break, but not escaped ones.
    let mut kept = 0;
    let mut rest = body.chars();
    while let Some(character) = rest.next() {
        match character {
            '\n' => {
                out.truncate(kept);
                let blank_lines = skip_breaks(&mut rest);
                out.extend(std::iter::repeat_n(if blank_lines == 0 { ' ' } else { '\n' }, blank_lines.max(1)));
            }
            '\'' if quote == '\'' => out.push(rest.next().filter(|&next| next == '\'')?),
            '"' if quote == '"' => return None,
            '\\' if quote == '"' => match rest.next()? {
                '\n' => out.extend(std::iter::repeat_n('\n', skip_breaks(&mut rest))),
                escape => out.push(unescape(escape, &mut rest)?),
            },
            other => out.push(other),
        }
        if character != ' ' {
            kept = out.len();
        }
    }
    Some(Cow::Owned(out))
}

/// Passes the white space after a line break, and counts the blank lines in it.
fn skip_breaks(rest: &mut std::str::Chars) -> usize {
    let text = rest.as_str();
    let after = text.trim_start_matches([' ', '\n']);
    *rest = after.chars();
    text[..text.len() - after.len()].matches('\n').count()
}

fn unescape(escape: char, rest: &mut std::str::Chars) -> Option<char> {
    let digits = match escape {
        'n' => return Some('\n'),
        't' => return Some('\t'),
        'r' => return Some('\r'),
        'e' => return Some('\u{1b}'),
        '"' | '\\' | ' ' | '/' => return Some(escape),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    char::from_u32((0..digits).try_fold(0, |code, _| Some(code * 16 + rest.next()?.to_digit(16)?))?)
}

/// Decodes a `|` or `>` scalar from its header and the lines below it.
pub fn block(header: &str, body: &str, parent_indent: usize) -> Option<String> {
    let (style @ (b'|' | b'>'), options) = header.as_bytes().split_first()? else { return None };
    let (digit, chomping) = match options {
        [] => (None, b' '),
        [chomping @ (b'-' | b'+')] => (None, *chomping),
        [digit @ b'1'..=b'9'] => (Some(digit - b'0'), b' '),
        [digit @ b'1'..=b'9', chomping @ (b'-' | b'+')] => (Some(digit - b'0'), *chomping),
        _ => return None,
    };
    let is_regular = body.ends_with('\n') && all_ordinary(body, b'\t');
    let mut start = 0;
    let lines =
        memchr::memchr_iter(b'\n', body.as_bytes()).map(|end| &body[std::mem::replace(&mut start, end + 1)..end]);
    let mut lines = lines.peekable();
    let first = lines.peek().copied().filter(|first| is_regular && !first.trim().is_empty())?;
    let margin = first.len() - first.trim_start_matches(' ').len();
    // The general parser refuses a tab where it has yet to find the indent.
    let found = || Some(margin).filter(|&margin| !first[margin..].starts_with('\t'));
    let indent = digit.map(|digit| parent_indent + usize::from(digit)).or_else(found)?;
    let (mut out, mut may_fold) = (String::with_capacity(body.len()), false);
    for line in lines {
        let (margin, content) = line.split_at_checked(indent.min(line.len()))?;
        if margin.bytes().any(|byte| byte != b' ') {
            return None;
        }
        if *style == b'>' && !content.is_empty() {
            // Between two lines without a further indent, one break is dropped, and a single one becomes a space.
            let is_flush = !content.starts_with([' ', '\t']);
            if std::mem::replace(&mut may_fold, is_flush) && is_flush {
                out.pop();
                out.extend((!out.ends_with('\n')).then_some(' '));
            }
        }
        out.push_str(content);
        out.push('\n');
    }
    if chomping != b'+' {
        out.truncate(out.trim_end_matches('\n').len() + usize::from(chomping == b' '));
    }
    Some(out)
}
