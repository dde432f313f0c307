//! Reads the fields of one element of `rules`, so that each error names the field that is wrong.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::mask::pattern;

/// What is wrong with one field.
#[derive(Debug)]
pub struct Flaw {
    pub field: String,
    pub reason: String,
}

impl Flaw {
    pub fn new(field: &str, reason: impl Display) -> Self {
        Self { field: field.into(), reason: reason.to_string() }
    }
}

#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Map<String, Value>);

impl Fields<'_> {
    /// `owner` is what has the fields: `a rule`.
    pub fn only(self, owner: &str, known: &[&str]) -> Result<(), Flaw> {
        match self.0.keys().find(|field| !known.contains(&field.as_str())) {
            Some(unknown) => Err(Flaw::new(unknown, format!("{owner} has no such field; it has {}", known.join(", ")))),
            None => Ok(()),
        }
    }

    pub fn code(self) -> Result<String, Flaw> {
        let code = self.required("code")?;
        match pattern!("^[a-z0-9][a-z0-9_-]*(?:\\.[a-z0-9][a-z0-9_-]*)+$").is_match(&code) {
            true => Ok(code),
            false => Err(Flaw::new(
                "code",
                "write a prefix of your own, a dot and a name, in lower case: acme.single-replica",
            )),
        }
    }

    pub fn parsed<T: DeserializeOwned>(self, field: &str) -> Result<Option<T>, Flaw> {
        let value = self.0.get(field).filter(|value| !value.is_null());
        value.map(|value| T::deserialize(value).map_err(|error| Flaw::new(field, error))).transpose()
    }

    pub fn text(self, field: &str) -> Result<Option<String>, Flaw> {
        match self.0.get(field) {
            Some(Value::Bool(constant)) => Ok(Some(constant.to_string())),
            Some(Value::Object(_)) => Err(Flaw::new(field, "it must be text; put it in quotes")),
            _ => self.parsed(field),
        }
    }

    pub fn required(self, field: &str) -> Result<String, Flaw> {
        self.text(field)?.filter(|text| !text.trim().is_empty()).ok_or_else(|| Flaw::new(field, "it is missing"))
    }

    /// One text stands for a list of one.
    pub fn list(self, field: &str) -> Result<Vec<String>, Flaw> {
        match self.0.get(field) {
            Some(Value::String(only)) => Ok(vec![only.clone()]),
            _ => self.parsed(field).map(Option::unwrap_or_default),
        }
    }

    pub fn compiled<T>(self, field: &str, compile: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, Flaw> {
        self.text(field)?.map(|source| compile(&source).map_err(|reason| Flaw::new(field, reason))).transpose()
    }

    pub fn required_as<T>(self, field: &str, compile: impl Fn(&str) -> Result<T, String>) -> Result<T, Flaw> {
        compile(&self.required(field)?).map_err(|reason| Flaw::new(field, reason))
    }
}
