//! A deserializer for the regular block style that kubectl prints.
//!
//! It passes over fields that the target type ignores by their indentation alone. It never guesses: whatever it
//! does not fully understand is [`Unsure`], and the caller turns to the general parser.

use std::borrow::Cow;

use serde::de::value::{BorrowedStrDeserializer, U128Deserializer};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use xxhash_rust::xxh3::xxh3_128;

use super::lines::next_shallow;
use super::reader::{END, Reader, Result, Shape, Unsure};
use crate::model::shared;

/// Reads a text that holds one block mapping.
pub fn from_str<'a, T: de::Deserialize<'a>>(text: &'a str, max_depth: usize) -> Result<T> {
    // YAML 1.1 has other line breaks than the newline, and after one a key can stand in the middle of a line.
    let may_break = memchr::memchr3(b'\r', 0xc2, 0xe2, text.as_bytes()).is_some();
    if may_break && text.contains(['\r', '\u{85}', '\u{2028}', '\u{2029}']) {
        return Err(Unsure);
    }
    let mut reader = Reader { text, at: 0, indent: 0, depth_left: max_depth };
    reader.enter_line(0);
    let value = T::deserialize(Node { reader: &mut reader, parent: END, place: Place::Root })?;
    if reader.indent == END { Ok(value) } else { Err(Unsure) }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    AfterColon,
    AfterDash,
}

/// A value that has not been read yet.
struct Node<'r, 'a> {
    reader: &'r mut Reader<'a>,
    parent: isize,
    place: Place,
}

impl<'r, 'a> Node<'r, 'a> {
    /// Consumes a scalar, or moves to the first entry of a collection.
    #[inline]
    fn open(self) -> Result<Opened<'r, 'a>> {
        let Self { reader, parent, place } = self;
        let shape = if place == Place::Root {
            if reader.indent == END { return Err(Unsure) } else { Shape::Map }
        } else if place == Place::AfterColon && reader.byte(reader.at) == b'\n' {
            reader.enter_line(reader.at + 1);
            match reader.indent - parent {
                0.. if reader.at_dash() => Shape::Seq,
                1.. => Shape::Map,
                _ => Shape::Null,
            }
        } else if place == Place::AfterDash && reader.key().is_ok() {
            Shape::Map
        } else if place == Place::AfterDash && reader.at_dash() {
            Shape::Seq
        } else {
            reader.at += usize::from(place == Place::AfterColon);
            if reader.starts_plain() { reader.plain(parent)? } else { reader.other_scalar(parent)? }
        };
        Ok(Opened { reader, shape })
    }

    /// Kept out of line: every struct has a call of it.
    #[inline(never)]
    fn skip(self) -> Result<()> {
        let reader = self.reader;
        let start = reader.at + usize::from(self.place == Place::AfterColon && reader.byte(reader.at) == b' ');
        // Anchors and flow collections can be costly, so they go where the limits are checked.
        let is_costly = match reader.byte(start) {
            b'[' | b'{' => !matches!(reader.byte(start + 1), b']' | b'}'),
            first => matches!(first, b'&' | b'*'),
        };
        if is_costly || self.place == Place::Root {
            return Err(Unsure);
        }
        let may_be_list = self.place == Place::AfterColon && reader.byte(reader.at) == b'\n';
        loop {
            // Blank lines and comments are passed over here, and what follows them may still be deeper.
            let shallow = next_shallow(reader.text.as_bytes(), reader.at, self.parent.max(0) as usize);
            reader.enter_line(shallow.unwrap_or(reader.text.len()));
            if reader.indent < self.parent || reader.indent == self.parent && !(may_be_list && reader.at_dash()) {
                return Ok(());
            }
        }
    }

    #[inline]
    fn newtype<V: Visitor<'a>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        let Self { reader, parent, place } = self;
        if name != shared::HASHED || place != Place::AfterColon || reader.byte(reader.at) != b'\n' {
            return visitor.visit_newtype_struct(Node { reader, parent, place });
        }
        let start = *reader;
        Node { reader, parent, place }.skip()?;
        let hash = xxh3_128(&reader.text.as_bytes()[start.at..reader.at])
            ^ ((parent as u128) << 32 | start.depth_left as u128) << 16;
        visitor.visit_seq(Hashed { hash: Some(hash), reader: start, parent, end: reader.at })
    }
}

/// The answer to [`shared::HASHED`].
struct Hashed<'a> {
    hash: Option<u128>,
    /// A second reader, left at the start of the value.
    reader: Reader<'a>,
    parent: isize,
    end: usize,
}

impl<'a> SeqAccess<'a> for Hashed<'a> {
    type Error = Unsure;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if let Some(hash) = self.hash.take() {
            return seed.deserialize(U128Deserializer::new(hash)).map(Some);
        }
        let value =
            seed.deserialize(Node { reader: &mut self.reader, parent: self.parent, place: Place::AfterColon })?;
        if self.reader.at == self.end { Ok(Some(value)) } else { Err(Unsure) }
    }
}

struct Opened<'r, 'a> {
    reader: &'r mut Reader<'a>,
    shape: Shape<'a>,
}

impl<'a> Opened<'_, 'a> {
    #[inline]
    fn visit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.shape {
            Shape::Map | Shape::EmptyMap => self.block(|block| visitor.visit_map(block)),
            Shape::Seq | Shape::EmptySeq => self.block(|block| visitor.visit_seq(block)),
            Shape::Null => visitor.visit_unit(),
            Shape::Bool(value) => visitor.visit_bool(value),
            Shape::Unsigned(value) => visitor.visit_u64(value),
            Shape::Text(Cow::Borrowed(text)) => visitor.visit_borrowed_str(text),
            Shape::Text(Cow::Owned(text)) => visitor.visit_string(text),
        }
    }

    #[inline]
    fn block<T>(self, visit: impl FnOnce(Block<'_, 'a>) -> Result<T>) -> Result<T> {
        let indent = if matches!(self.shape, Shape::Map | Shape::Seq) { self.reader.indent } else { isize::MAX };
        self.reader.depth_left = self.reader.depth_left.checked_sub(1).ok_or(Unsure)?;
        let value = visit(Block { reader: self.reader, indent });
        self.reader.depth_left += 1;
        value
    }

    /// Reads a null as the empty value of the wanted type, and is unsure of any other mismatch.
    #[inline]
    fn visit_as<V: Visitor<'a>>(mut self, empty: Shape<'a>, visitor: V) -> Result<V::Value> {
        match (&self.shape, &empty) {
            (Shape::Null, _) => self.shape = empty,
            (Shape::Map | Shape::EmptyMap, Shape::EmptyMap) | (Shape::Seq | Shape::EmptySeq, Shape::EmptySeq) => {}
            (Shape::Text(_), Shape::Text(_)) => {}
            _ => return Err(Unsure),
        }
        self.visit(visitor)
    }
}

/// Implements `Deserializer` for a type whose `$open` gives an [`Opened`].
macro_rules! deserializer {
    ($type:ident, |$node:ident| $open:expr, $skip:expr, $newtype:expr) => {
        impl<'a> de::Deserializer<'a> for $type<'_, 'a> {
            type Error = Unsure;

            deserializer!(@methods $node, $open;
                deserialize_any() => |opened, visitor| opened.visit(visitor);
                deserialize_str() => |opened, visitor| opened.visit_as(Shape::Text(Cow::Borrowed("")), visitor);
                deserialize_string() => |opened, visitor| opened.visit_as(Shape::Text(Cow::Borrowed("")), visitor);
                deserialize_seq() => |opened, visitor| opened.visit_as(Shape::EmptySeq, visitor);
                deserialize_map() => |opened, visitor| opened.visit_as(Shape::EmptyMap, visitor);
                deserialize_struct(&'static str, &'static [&'static str]) => |opened, visitor| opened.visit_as(Shape::EmptyMap, visitor);
                deserialize_option() => |opened, visitor| match opened.shape {
                    Shape::Null => visitor.visit_none(),
                    _ => visitor.visit_some(opened),
                };
            );

            #[inline]
            fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
                $skip(self, visitor)
            }

            #[inline]
            fn deserialize_newtype_struct<V: Visitor<'a>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
                $newtype(self, name, visitor)
            }

            serde::forward_to_deserialize_any! {
                <W: Visitor<'a>>
                bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct enum identifier
            }
        }
    };
    (@methods $node:ident, $open:expr; $($method:ident($($unused:ty),*) => |$opened:ident, $visitor:ident| $body:expr;)+) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, $(_: $unused,)* $visitor: V) -> Result<V::Value> {
            let $node = self;
            let $opened = $open;
            $body
        }
    )+};
}

deserializer!(
    Node,
    |node| node.open()?,
    |node: Self, visitor: V| node.skip().and_then(|()| visitor.visit_unit()),
    Self::newtype
);
deserializer!(Opened, |opened| opened, Self::visit, |opened, _, visitor: V| visitor.visit_newtype_struct(opened));

/// The entries of a mapping or a sequence at one indent. An empty one has an indent that no line reaches.
struct Block<'r, 'a> {
    reader: &'r mut Reader<'a>,
    indent: isize,
}

impl<'a> MapAccess<'a> for Block<'_, 'a> {
    type Error = Unsure;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if self.reader.indent != self.indent {
            return if self.reader.indent < self.indent { Ok(None) } else { Err(Unsure) };
        }
        let (key, end) = self.reader.key()?;
        self.reader.at = end;
        seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(Node { reader: self.reader, parent: self.indent, place: Place::AfterColon })
    }
}

impl<'a> SeqAccess<'a> for Block<'_, 'a> {
    type Error = Unsure;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if self.reader.indent != self.indent || !self.reader.at_dash() {
            return if self.reader.indent <= self.indent { Ok(None) } else { Err(Unsure) };
        }
        // What follows the dash reads like a line of its own, two columns in.
        self.reader.at += 2;
        self.reader.indent += 2;
        seed.deserialize(Node { reader: self.reader, parent: self.indent, place: Place::AfterDash }).map(Some)
    }
}
