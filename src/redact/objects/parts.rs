//! This module finds where the fields of a map, or the elements of a list, start and end. It passes over their
//! values, so that the walk can see all of a map's keys before it touches any value.

use std::borrow::Cow;

use serde_json::Value;

use crate::input::yaml::fast;
use crate::input::yaml::reader::{Context, Reader, Result, Shape, Unsure};

/// A field or an element that has not been parsed.
pub struct Part<'t> {
    /// Empty for an element.
    pub key: Cow<'t, str>,
    /// All of its text, with the key.
    pub text: &'t str,
    /// It stands before the value.
    reader: Reader<'t>,
    context: Context,
    end: usize,
}

pub enum Inside<'t> {
    Fields(Vec<Part<'t>>),
    /// Every element is a map.
    Maps(Vec<Part<'t>>),
    /// A scalar, an empty collection, or a list with anything but maps in it.
    Other,
}

impl<'t> Part<'t> {
    pub fn root(text: &'t str, max_depth: usize) -> Result<Self> {
        Ok(Self {
            key: "".into(),
            text,
            reader: Reader::new(text, max_depth)?,
            context: Context::Root,
            end: text.len(),
        })
    }

    /// What the meaning of its text depends on: the syntax, the indentation around it, and the depth that is left.
    pub fn setting(&self) -> u64 {
        let indent = match self.context {
            Context::Root => 0,
            Context::AfterColon(indent) | Context::AfterDash(indent) => indent as u64,
        };
        indent << 32 | (self.reader.depth_left as u64 & 0xffff) << 1 | u64::from(self.reader.text.starts_with('{'))
    }

    pub fn value(&self) -> Result<Value> {
        let mut reader = self.reader;
        let value = fast::next_value(&mut reader, self.context)?;
        self.ends_at(&reader).map(|()| value)
    }

    pub fn inside(&self) -> Result<Inside<'t>> {
        let mut reader = self.reader;
        if !self.key.is_empty() && !reader.at_collection(self.context) {
            return Ok(Inside::Other);
        }
        let shape @ (Shape::Map | Shape::Seq) = reader.open(self.context)? else { return Ok(Inside::Other) };
        let is_map = matches!(shape, Shape::Map);
        let (mut collection, mut parts) = (reader.enter(&shape)?, Vec::with_capacity(8));
        loop {
            let start = reader.at;
            let key = match is_map {
                true => reader.next_key(&mut collection)?,
                false => reader.next_element(&mut collection)?.then_some("".into()),
            };
            let Some(key) = key else { break };
            let (before, context) = (reader, collection.context);
            if !is_map && !matches!({ before }.open(context)?, Shape::Map) {
                return Ok(Inside::Other);
            }
            reader.skip(context)?;
            parts.push(Part { key, text: &reader.text[start..reader.at], reader: before, context, end: reader.at });
        }
        reader.leave(collection)?;
        self.ends_at(&reader)?;
        Ok(match is_map {
            _ if parts.is_empty() => Inside::Other,
            true => Inside::Fields(parts),
            false => Inside::Maps(parts),
        })
    }

    /// Passing over a value checks less than reading it does, so the two have to agree.
    fn ends_at(&self, reader: &Reader) -> Result<()> {
        if reader.at == self.end { Ok(()) } else { Err(Unsure) }
    }
}
