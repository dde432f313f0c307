//! A form is an item before it has a type: either its text or a parsed tree.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::yaml::fast;
use crate::model::lenient;

/// An item, in a form that can be read into a type.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    /// With the deepest nesting that is allowed.
    Text(&'a str, usize),
    Tree(&'a Value),
}

impl Form<'_> {
    pub fn read<T: DeserializeOwned>(self) -> Result<T, String> {
        match self {
            Self::Text(text, depth) => fast::from_str(text, depth).map_err(|_| String::new()),
            Self::Tree(value) => lenient::from_value(value),
        }
    }
}

/// Where an item's kind can come from when it states none.
#[derive(Clone, Copy)]
pub struct KindHints<'a> {
    pub list: Option<&'a str>,
    pub file: Option<&'a str>,
}
