//! These are the steps with which the fast reader moves through JSON.

use std::borrow::Cow;

use super::brackets;
use super::lines::{indent_at, next_in_quotes};
use super::reader::{Collection, Context, Reader, Result, Shape, Unsure};

impl<'a> Reader<'a> {
    #[inline]
    pub fn open_json(&mut self) -> Result<Shape<'a>> {
        match self.byte(self.at) {
            b'"' => self.string().map(Shape::Text),
            b'{' => self.pass_json(b'{').map(|()| Shape::Map),
            b'[' => self.pass_json(b'[').map(|()| Shape::Seq),
            _ => match self.word() {
                "null" => Ok(Shape::Null),
                "true" => Ok(Shape::Bool(true)),
                "false" => Ok(Shape::Bool(false)),
                digits if digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9')) => {
                    digits.parse().map(Shape::Unsigned).map_err(|_| Unsure)
                }
                _ => Err(Unsure),
            },
        }
    }

    #[inline]
    pub fn skip_json(&mut self) -> Result<()> {
        let end = match self.byte(self.at) {
            b'"' => self.string_end()?.0,
            b'{' | b'[' => brackets::end(self.text.as_bytes(), self.at, self.depth_left).ok_or(Unsure)?,
            _ => return if self.word().is_empty() { Err(Unsure) } else { Ok(()) },
        };
        self.move_to(end);
        Ok(())
    }

    #[inline]
    pub fn next_json_key(&mut self, map: &mut Collection) -> Result<Option<Cow<'a, str>>> {
        if !self.next_json_entry(map)? {
            return Ok(None);
        }
        let key = if self.byte(self.at) == b'"' { self.string()? } else { return Err(Unsure) };
        self.pass_json(b':').map(|()| Some(key))
    }

    #[inline]
    pub fn next_json_entry(&mut self, collection: &mut Collection) -> Result<bool> {
        if self.byte(self.at) == collection.closer {
            return Ok(false);
        }
        if std::mem::replace(&mut collection.context, Context::AfterDash(0)) != Context::Root {
            self.pass_json(b',')?;
        }
        Ok(true)
    }

    #[inline]
    pub fn pass_json(&mut self, sign: u8) -> Result<()> {
        if self.byte(self.at) != sign {
            return Err(Unsure);
        }
        self.move_to(self.at + 1);
        Ok(())
    }

    /// Moves to the first content from `at` on.
    #[inline(always)]
    fn move_to(&mut self, mut at: usize) {
        let bytes = self.text.as_bytes();
        while let Some(b' ' | b'\n' | b'\t' | b'\r') = bytes.get(at) {
            at += 1 + indent_at(bytes, at + 1);
        }
        self.at = at;
    }

    fn word(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let len = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        self.move_to(self.at + len);
        &rest[..len]
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Cow<'a, str>> {
        let (start, (end, has_escapes)) = (self.at, self.string_end()?);
        self.move_to(end);
        match has_escapes {
            true => unescaped(&self.text[start..end]).map(Cow::Owned),
            false => Ok(self.text[start + 1..end - 1].into()),
        }
    }

    /// Where the string at `at` ends, and whether it has escapes.
    #[inline(always)]
    fn string_end(&self) -> Result<(usize, bool)> {
        let (mut at, mut has_escapes) = (self.at + 1, false);
        loop {
            at = next_in_quotes(self.text.as_bytes(), at);
            match self.byte(at) {
                b'"' => return Ok((at + 1, has_escapes)),
                b'\\' => (at, has_escapes) = (at + 2, true),
                ..0x20 => return Err(Unsure),
                _ => at += 1,
            }
        }
    }
}

#[inline(never)]
fn unescaped(quoted: &str) -> Result<String> {
    serde_json::from_str(quoted).map_err(|_| Unsure)
}
