//! This module parses one item. A fast reader takes kubectl's own output, and a general parser takes the rest.

pub mod anchors;
mod block;
pub mod brackets;
pub mod fast;
pub mod general;
mod json;
pub mod lines;
pub mod outline;
pub mod reader;
pub mod refill;
pub mod scalar;
pub mod seek;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use serde_json::Value;

use super::limits::Limits;
pub use general::Fault;

/// Makes the bytes of an item a document by itself, keeping every line and column where it is.
pub fn standalone(bytes: &mut [u8]) -> Cow<'_, str> {
    let indent = lines::indent_at(bytes, 0);
    if matches!(bytes[indent..], [b'-', b' ' | b'\n' | b'\r', ..]) {
        bytes[indent] = b' ';
    }
    let text = simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    if memchr::memchr(b'\r', bytes).is_some() { text.replace("\r\n", "\n").into() } else { text }
}

/// Replicated's redactor writes `***HIDDEN***`, which YAML takes for an alias. The stand-in is as long.
pub fn repaired(text: &str) -> Cow<'_, str> {
    if text.contains("***HIDDEN***") { text.replace("***HIDDEN***", "___HIDDEN___").into() } else { text.into() }
}

/// Parses a standalone item whole.
pub fn to_value(text: &str, limits: &Limits) -> Result<Value, Fault> {
    let quick = if text.starts_with('{') {
        check_flow_depth(text, limits)?;
        serde_json::from_str(text).ok()
    } else {
        fast::from_str(text, limits.depth).ok()
    };
    quick.map_or_else(|| general::parse(&repaired(text), limits), Ok)
}

fn check_flow_depth(text: &str, limits: &Limits) -> Result<(), Fault> {
    match super::cut::flow_depth(text.as_bytes()) > limits.depth {
        true => Err(Fault::Limit(limits.past_depth())),
        false => Ok(()),
    }
}
