//! A deserializer for what kubectl and the API server print: regular block-style YAML, and JSON.
//!
//! It passes over fields that the target type ignores by their indentation or their brackets alone. It never guesses:
//! whatever it does not fully understand is [`Unsure`], and the caller turns to the general parser.
//!
//! This file is compiled once for every type in the model, so the work is done in [`Reader`], which is not generic.

use std::borrow::Cow;

use serde::de::value::{StrDeserializer, U128Deserializer};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::reader::{Collection, Context, Reader, Result, Shape, Unsure};
use crate::model::shared;

/// Reads a text that holds one block mapping or one JSON object.
pub fn from_str<'a, T: de::Deserialize<'a>>(text: &'a str, max_depth: usize) -> Result<T> {
    let mut reader = Reader::new(text, max_depth)?;
    let value = next_value(&mut reader, Context::Root)?;
    if reader.at == text.len() { Ok(value) } else { Err(Unsure) }
}

/// Reads the value that a reader stands before.
pub fn next_value<'a, T: de::Deserialize<'a>>(reader: &mut Reader<'a>, context: Context) -> Result<T> {
    next_value_seed(reader, context, std::marker::PhantomData)
}

pub fn next_value_seed<'a, S: DeserializeSeed<'a>>(
    reader: &mut Reader<'a>,
    context: Context,
    seed: S,
) -> Result<S::Value> {
    seed.deserialize(Node { reader, context })
}

/// The first fields of such a text, for as long as their values are text. The rest is not looked at.
pub fn first_fields(text: &str) -> impl Iterator<Item = (Cow<'_, str>, Option<Cow<'_, str>>)> {
    let start = || {
        let mut reader = Reader::new_unchecked(text, 1);
        let shape = reader.open(Context::Root).ok()?;
        let root = reader.enter(&shape).ok()?;
        Some((reader, root))
    };
    let mut state = start();
    std::iter::from_fn(move || {
        let (mut reader, mut root) = state.take()?;
        let key = reader.next_key(&mut root).ok()??;
        let Ok(Shape::Text(value)) = reader.open(root.context) else { return Some((key, None)) };
        state = Some((reader, root));
        Some((key, Some(value)))
    })
}

/// A value that has not been read yet.
struct Node<'r, 'a> {
    reader: &'r mut Reader<'a>,
    context: Context,
}

impl<'a> Node<'_, 'a> {
    fn visit_map<V: Visitor<'a>>(self, shape: &Shape, visitor: V) -> Result<V::Value> {
        let collection = self.reader.enter(shape)?;
        let value = visitor.visit_map(Entries { reader: self.reader, collection })?;
        self.reader.leave(collection).map(|()| value)
    }

    fn visit_seq<V: Visitor<'a>>(self, shape: &Shape, visitor: V) -> Result<V::Value> {
        let collection = self.reader.enter(shape)?;
        let value = visitor.visit_seq(Entries { reader: self.reader, collection })?;
        self.reader.leave(collection).map(|()| value)
    }
}

/// A null is read as the empty value of the wanted type.
impl<'a> de::Deserializer<'a> for Node<'_, 'a> {
    type Error = Unsure;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.reader.open(self.context)? {
            shape @ (Shape::Map | Shape::EmptyMap) => self.visit_map(&shape, visitor),
            shape @ (Shape::Seq | Shape::EmptySeq) => self.visit_seq(&shape, visitor),
            Shape::Null => visitor.visit_unit(),
            Shape::Bool(value) => visitor.visit_bool(value),
            Shape::Unsigned(value) => visitor.visit_u64(value),
            Shape::Text(text) => visitor.visit_str(&text),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.reader.open(self.context)? {
            Shape::Text(text) => visitor.visit_str(&text),
            Shape::Null => visitor.visit_str(""),
            _ => Err(Unsure),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.reader.open(self.context)? {
            shape @ (Shape::Seq | Shape::EmptySeq | Shape::Null) => self.visit_seq(&shape, visitor),
            _ => Err(Unsure),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.reader.open(self.context)? {
            shape @ (Shape::Map | Shape::EmptyMap | Shape::Null) => self.visit_map(&shape, visitor),
            _ => Err(Unsure),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.reader.take_null(self.context) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.reader.skip(self.context)?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name != shared::HASHED || !self.reader.at_collection(self.context) {
            return visitor.visit_newtype_struct(self);
        }
        let start = *self.reader;
        let hash = self.reader.skip_hashing(self.context)?;
        visitor.visit_seq(Hashed { hash: Some(hash), reader: start, context: self.context, end: self.reader.at })
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct enum identifier
    }
}

/// The answer to [`shared::HASHED`].
struct Hashed<'a> {
    hash: Option<u128>,
    /// A second reader, left at the start of the value.
    reader: Reader<'a>,
    context: Context,
    end: usize,
}

impl<'a> SeqAccess<'a> for Hashed<'a> {
    type Error = Unsure;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if let Some(hash) = self.hash.take() {
            return seed.deserialize(U128Deserializer::new(hash)).map(Some);
        }
        let value = seed.deserialize(Node { reader: &mut self.reader, context: self.context })?;
        if self.reader.at == self.end { Ok(Some(value)) } else { Err(Unsure) }
    }
}

struct Entries<'r, 'a> {
    reader: &'r mut Reader<'a>,
    collection: Collection,
}

impl<'a> MapAccess<'a> for Entries<'_, 'a> {
    type Error = Unsure;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        match self.reader.next_key(&mut self.collection)? {
            Some(key) => seed.deserialize(StrDeserializer::new(&key)).map(Some),
            None => Ok(None),
        }
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(Node { reader: self.reader, context: self.collection.context })
    }
}

impl<'a> SeqAccess<'a> for Entries<'_, 'a> {
    type Error = Unsure;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        match self.reader.next_element(&mut self.collection)? {
            true => seed.deserialize(Node { reader: self.reader, context: self.collection.context }).map(Some),
            false => Ok(None),
        }
    }
}
