//! A snapshot keeps only the fields that rules read. This module parses an object's text again, for the commands that
//! print all of it.

use std::io;

use serde_json::{Map, Value};

use super::ResourceType;
use crate::input::Limits;
use crate::input::yaml::refill::{Trees, Wanted};

/// Parses the objects of one command.
pub struct Parser<'a> {
    trees: Trees,
    limits: &'a Limits,
}

impl<'a> Parser<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { trees: Trees::default(), limits }
    }

    /// Lends the object to `work`, and then keeps its tree for the next one.
    pub fn with_object<T>(
        &self,
        text: &str,
        of: &ResourceType,
        wanted: Wanted,
        work: impl FnOnce(&mut Value) -> T,
    ) -> io::Result<T> {
        let mut object = self.trees.parse(text, self.limits, wanted).unwrap_or_default();
        let Some(fields) = object.as_object_mut() else {
            let problem =
                "is past a limit, or the input changed while it was read; see `inquest get --help` for the limits";
            return Err(io::Error::other(format!("one of the {} {problem}", of.plural)));
        };
        state_type(fields, of);
        let result = work(&mut object);
        self.trees.reuse(object);
        Ok(result)
    }
}

/// An item of a typed list gets back the kind that masking and kubectl need.
fn state_type(fields: &mut Map<String, Value>, of: &ResourceType) {
    let is_stated =
        |fields: &Map<_, Value>, key| fields.get(key).and_then(Value::as_str).is_some_and(|it| !it.is_empty());
    if !is_stated(fields, "kind") {
        fields.shift_insert(0, "kind".into(), of.kind.as_str().into());
    }
    if !is_stated(fields, "apiVersion") {
        fields.shift_insert(0, "apiVersion".into(), of.api_version().into());
    }
}
