//! [`Reader`] is the fast reader's place in the text. It takes steps from there in either syntax.

use std::borrow::Cow;
use std::fmt;

use serde::de;
use twox_hash::XxHash3_128;

#[derive(Debug, thiserror::Error)]
#[error("not as kubectl prints it")]
pub struct Unsure;

impl de::Error for Unsure {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

pub type Result<T> = std::result::Result<T, Unsure>;

/// The indent of the end of the text, which closes every block.
pub const END: isize = -1;
/// The indent of an empty collection, which no line reaches.
const EMPTY: isize = isize::MAX;

pub enum Shape<'a> {
    Map,
    Seq,
    EmptyMap,
    EmptySeq,
    Null,
    Bool(bool),
    Unsigned(u64),
    Text(Cow<'a, str>),
}

/// What comes before a value, with the indent of the collection around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Root,
    AfterColon(isize),
    AfterDash(isize),
}

/// A map or a list that is being read.
#[derive(Clone, Copy)]
pub struct Collection {
    pub indent: isize,
    /// Of the latest entry's value; `Root` before the first.
    pub context: Context,
    /// In JSON, the bracket that ends it.
    pub closer: u8,
}

/// Between values, `at` is the next content. In YAML, `indent` is its column.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub text: &'a str,
    pub at: usize,
    pub indent: isize,
    pub depth_left: usize,
    is_json: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, max_depth: usize) -> Result<Self> {
        let reader = Self::new_unchecked(text, max_depth);
        // YAML 1.1 has other line breaks than the newline, and after one a key can stand in the middle of a line.
        let may_break = !reader.is_json && memchr::memchr3(b'\r', 0xc2, 0xe2, text.as_bytes()).is_some();
        if may_break && text.contains(['\r', '\u{85}', '\u{2028}', '\u{2029}']) { Err(Unsure) } else { Ok(reader) }
    }

    /// For a caller that skips nothing.
    pub fn new_unchecked(text: &'a str, max_depth: usize) -> Self {
        let mut reader = Self { text, at: 0, indent: 0, depth_left: max_depth, is_json: text.starts_with('{') };
        reader.enter_line(0);
        reader
    }

    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    /// Consumes a scalar, or moves to the first entry of a collection.
    #[inline(never)]
    pub fn open(&mut self, context: Context) -> Result<Shape<'a>> {
        if self.is_json { self.open_json() } else { self.open_block(context) }
    }

    #[inline(never)]
    pub fn skip(&mut self, context: Context) -> Result<()> {
        if self.is_json { self.skip_json() } else { self.skip_block(context) }
    }

    /// Skips a value, and gives a hash that is equal only for values that read the same.
    pub fn skip_hashing(&mut self, context: Context) -> Result<u128> {
        let start = self.at;
        self.skip(context)?;
        let parent = if let Context::AfterColon(parent) = context { parent } else { END };
        Ok(XxHash3_128::oneshot(&self.text.as_bytes()[start..self.at])
            ^ ((parent as u128) << 32 | self.depth_left as u128) << 16)
    }

    /// Whether the value is a collection whose text says all about it.
    #[inline]
    pub fn at_collection(&self, context: Context) -> bool {
        match self.byte(self.at) {
            b'{' | b'[' => self.is_json,
            first => first == b'\n' && matches!(context, Context::AfterColon(_)),
        }
    }

    /// Consumes the value if it is a null.
    pub fn take_null(&mut self, context: Context) -> bool {
        let (mut ahead, first) = (*self, self.at + usize::from(self.byte(self.at) == b' '));
        let is_null =
            matches!(self.byte(first), b'n' | b'N' | b'~' | b'\n') && matches!(ahead.open(context), Ok(Shape::Null));
        if is_null {
            *self = ahead;
        }
        is_null
    }

    /// Starts on what [`Self::open`] found.
    #[inline]
    pub fn enter(&mut self, shape: &Shape) -> Result<Collection> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or(Unsure)?;
        let (indent, closer) = match shape {
            Shape::Map => (self.indent, b'}'),
            Shape::Seq => (self.indent, b']'),
            _ => (EMPTY, 0),
        };
        Ok(Collection { indent, context: Context::Root, closer })
    }

    #[inline]
    pub fn leave(&mut self, collection: Collection) -> Result<()> {
        self.depth_left += 1;
        if self.is_json && collection.indent != EMPTY { self.pass_json(collection.closer) } else { Ok(()) }
    }

    #[inline(never)]
    pub fn next_key(&mut self, map: &mut Collection) -> Result<Option<Cow<'a, str>>> {
        match self.is_json {
            true if map.indent == EMPTY => Ok(None),
            true => self.next_json_key(map),
            false => self.next_block_key(map),
        }
    }

    #[inline(never)]
    pub fn next_element(&mut self, list: &mut Collection) -> Result<bool> {
        match self.is_json {
            true => Ok(list.indent != EMPTY && self.next_json_entry(list)?),
            false => self.next_block_element(list),
        }
    }
}
