//! These are the steps with which the fast reader moves through block-style YAML.

use std::borrow::Cow;

use super::lines::{indent_at, next_in_quotes, next_shallow, next_special};
use super::reader::{Collection, Context, END, Reader, Result, Shape, Unsure};
use super::scalar::{self, Plain};

/// The general parser refuses a longer key.
const LONGEST_KEY: usize = 1000;

impl<'a> Reader<'a> {
    #[inline]
    pub fn open_block(&mut self, context: Context) -> Result<Shape<'a>> {
        let parent = match context {
            Context::Root => return if self.indent == END { Err(Unsure) } else { Ok(Shape::Map) },
            Context::AfterColon(parent) if self.byte(self.at) == b'\n' => {
                self.enter_line(self.at + 1);
                return Ok(match self.indent - parent {
                    0.. if self.at_dash() => Shape::Seq,
                    1.. => Shape::Map,
                    _ => Shape::Null,
                });
            }
            Context::AfterDash(_) if self.key().is_ok() || self.at_sign(b'?') => return Ok(Shape::Map),
            Context::AfterDash(_) if self.at_dash() => return Ok(Shape::Seq),
            Context::AfterDash(parent) => parent,
            Context::AfterColon(parent) => {
                self.at += 1;
                parent
            }
        };
        self.scalar(parent)
    }

    #[inline]
    fn scalar(&mut self, parent: isize) -> Result<Shape<'a>> {
        if self.starts_plain() { self.plain(parent) } else { self.other_scalar(parent) }
    }

    #[inline]
    pub fn skip_block(&mut self, context: Context) -> Result<()> {
        let (parent, is_value) = match context {
            Context::Root => return Err(Unsure),
            Context::AfterColon(parent) => (parent, true),
            Context::AfterDash(parent) => (parent, false),
        };
        let start = self.at + usize::from(is_value && self.byte(self.at) == b' ');
        // Anchors and flow collections can be costly, so they go where the limits are checked.
        let is_costly = match self.byte(start) {
            b'[' | b'{' => !matches!(self.byte(start + 1), b']' | b'}'),
            first => matches!(first, b'&' | b'*'),
        };
        if is_costly {
            return Err(Unsure);
        }
        let may_be_list = is_value && self.byte(self.at) == b'\n';
        loop {
            // Blank lines and comments are passed over here, and what follows them may still be deeper.
            let shallow = next_shallow(self.text.as_bytes(), self.at, parent.max(0) as usize);
            self.enter_line(shallow.unwrap_or(self.text.len()));
            if self.indent < parent || self.indent == parent && !(may_be_list && self.at_dash()) {
                return Ok(());
            }
        }
    }

    #[inline]
    pub fn next_block_key(&mut self, map: &mut Collection) -> Result<Option<Cow<'a, str>>> {
        if self.indent != map.indent {
            return if self.indent < map.indent { Ok(None) } else { Err(Unsure) };
        }
        let Ok((key, end)) = self.key() else { return self.explicit_key(map).map(Some) };
        (self.at, map.context) = (end, Context::AfterColon(map.indent));
        Ok(Some(key.into()))
    }

    /// kubectl prints a key of more than 128 characters as `? key`, and its value below it as `: value`.
    #[cold]
    fn explicit_key(&mut self, map: &mut Collection) -> Result<Cow<'a, str>> {
        self.pass_sign(b'?', map.indent)?;
        let Shape::Text(key) = self.scalar(map.indent)? else { return Err(Unsure) };
        self.pass_sign(b':', map.indent)?;
        map.context = Context::AfterDash(map.indent);
        if key == "<<" { Err(Unsure) } else { Ok(key) }
    }

    #[inline]
    pub fn next_block_element(&mut self, list: &mut Collection) -> Result<bool> {
        list.context = Context::AfterDash(list.indent);
        match self.pass_sign(b'-', list.indent) {
            Err(Unsure) if self.indent > list.indent => Err(Unsure),
            passed => Ok(passed.is_ok()),
        }
    }

    /// What follows the sign reads like a line of its own, two columns in.
    #[inline]
    fn pass_sign(&mut self, sign: u8, indent: isize) -> Result<()> {
        if self.indent != indent || !self.at_sign(sign) {
            return Err(Unsure);
        }
        (self.at, self.indent) = (self.at + 2, indent + 2);
        Ok(())
    }

    #[inline]
    fn at_sign(&self, sign: u8) -> bool {
        self.byte(self.at) == sign && self.byte(self.at + 1) == b' '
    }

    /// Moves to the first content at or after the line that starts at `start`, and tells whether it was on that line.
    #[inline]
    pub fn enter_line(&mut self, mut start: usize) -> bool {
        let first = start;
        while start < self.text.len() {
            let indent = indent_at(self.text.as_bytes(), start);
            if !matches!(self.byte(start + indent), b'\n' | b'#') {
                (self.at, self.indent) = (start + indent, indent as isize);
                return start == first;
            }
            start = self.line_end(start) + 1;
        }
        (self.at, self.indent) = (self.text.len(), END);
        true
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[from..]).map_or(self.text.len(), |found| from + found)
    }

    /// The start of the first line, other than a blank one, that is not deeper than `parent`.
    #[inline]
    fn block_end(&self, parent: isize) -> usize {
        let mut from = self.at;
        while let Some(start) = next_shallow(self.text.as_bytes(), from, parent.max(0) as usize) {
            if self.byte(start + indent_at(self.text.as_bytes(), start)) != b'\n' {
                return start;
            }
            from = start;
        }
        self.text.len()
    }

    #[inline]
    fn at_dash(&self) -> bool {
        self.at_sign(b'-')
    }

    /// Where the plain text at `at` ends: at the end of its line, or at a colon that makes it a key.
    #[inline]
    fn plain_end(&self) -> Result<usize> {
        let mut at = self.at;
        loop {
            at = next_special(self.text.as_bytes(), at);
            match self.byte(at) {
                b'\n' => break,
                b':' if matches!(self.byte(at + 1), b' ' | b'\n') => break,
                b'#' if at == 0 || self.byte(at - 1) == b' ' => return Err(Unsure),
                b':' | b'#' => at += 1,
                _ => at += self.text[at..].chars().next().filter(|&c| scalar::is_ordinary(c)).ok_or(Unsure)?.len_utf8(),
            }
        }
        if at > self.at && self.byte(at - 1) != b' ' { Ok(at) } else { Err(Unsure) }
    }

    #[inline]
    fn starts_plain(&self) -> bool {
        match self.byte(self.at) {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' => true,
            b'-' => !matches!(self.byte(self.at + 1), b' ' | b'\n'),
            first => !b" \n?:,[]{}#&*!|>'\"%@`".contains(&first),
        }
    }

    /// The key at `at`, and where its colon ends.
    #[inline(always)]
    fn key(&self) -> Result<(&'a str, usize)> {
        let bytes = self.text.as_bytes();
        let colon = next_special(bytes, self.at);
        let is_usual = self.byte(self.at).is_ascii_lowercase() && colon - self.at < LONGEST_KEY;
        match bytes.get(colon.wrapping_sub(1)..colon + 2) {
            Some([b'!'..=b'~', b':', b' ' | b'\n']) if is_usual => Ok((&self.text[self.at..colon], colon + 1)),
            _ => self.unusual_key(),
        }
    }

    #[inline(never)]
    fn unusual_key(&self) -> Result<(&'a str, usize)> {
        let (key, colon) = if self.starts_plain() {
            let end = self.plain_end()?;
            (&self.text[self.at..end], end)
        } else if self.byte(self.at) == b'"' {
            let close = self.at + 1 + self.text[self.at + 1..].find('"').ok_or(Unsure)?;
            let Some(Cow::Borrowed(key)) = scalar::quoted(&self.text[self.at..=close]) else { return Err(Unsure) };
            (key, close + 1)
        } else {
            return Err(Unsure);
        };
        let is_key = self.byte(colon) == b':' && matches!(self.byte(colon + 1), b' ' | b'\n');
        let is_marker = self.indent == 0 && (key.starts_with("---") || key.starts_with("..."));
        if is_key && !is_marker && key != "<<" && key.len() < LONGEST_KEY { Ok((key, colon + 1)) } else { Err(Unsure) }
    }

    #[inline]
    fn plain(&mut self, parent: isize) -> Result<Shape<'a>> {
        let mut text = Cow::Borrowed(self.plain_line(parent)?);
        while self.indent > parent {
            text.to_mut().push(' ');
            text.to_mut().push_str(self.plain_line(parent)?);
        }
        Ok(match scalar::resolve(&text).ok_or(Unsure)? {
            Plain::Null => Shape::Null,
            Plain::Bool(value) => Shape::Bool(value),
            Plain::Unsigned(value) => Shape::Unsigned(value),
            Plain::Text => Shape::Text(text),
        })
    }

    #[inline]
    fn plain_line(&mut self, parent: isize) -> Result<&'a str> {
        let (start, end) = (self.at, self.plain_end()?);
        let is_whole_line = self.byte(end) == b'\n';
        // A blank line or a comment changes what a continuation line means.
        let is_regular = self.enter_line(end + 1) || self.indent <= parent;
        if is_whole_line && is_regular { Ok(&self.text[start..end]) } else { Err(Unsure) }
    }

    /// Takes a double-quoted text on one line that has no escapes, such as a time.
    #[inline]
    fn simply_quoted(&mut self, parent: isize) -> Option<&'a str> {
        let (start, mut after) = (self.at + 1, *self);
        let close = (self.byte(self.at) == b'"').then(|| next_in_quotes(self.text.as_bytes(), start))?;
        let is_whole = self.byte(close) == b'"' && self.byte(close + 1) == b'\n' && after.enter_line(close + 2);
        (is_whole && after.indent <= parent).then(|| {
            *self = after;
            &self.text[start..close]
        })
    }

    fn other_scalar(&mut self, parent: isize) -> Result<Shape<'a>> {
        if let Some(text) = self.simply_quoted(parent) {
            return Ok(Shape::Text(text.into()));
        }
        let end = self.block_end(parent);
        let text = &self.text[self.at..end];
        let shape = match text.trim_end_matches([' ', '\n']) {
            "{}" => Shape::EmptyMap,
            "[]" => Shape::EmptySeq,
            quoted if quoted.starts_with(['"', '\'']) => Shape::Text(scalar::quoted(quoted).ok_or(Unsure)?),
            _ => {
                let (header, body) = text.split_once('\n').ok_or(Unsure)?;
                Shape::Text(scalar::block(header, body, parent as usize).ok_or(Unsure)?.into())
            }
        };
        self.enter_line(end);
        Ok(shape)
    }
}
