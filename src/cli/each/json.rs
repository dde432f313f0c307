//! This module writes the JSON of `analyze --each` as the replies arrive, so that they do not pile up in memory.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::render;
use crate::render::each::{Brief, SharedCause, shared_causes};
use crate::replay::Analysis;

pub type Schema<'a> = Document<Vec<Entry<'a>>, Vec<SharedCause<'a>>>;

/// The output of `analyze --each`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Each")]
pub struct Document<Inputs, Shared> {
    schema_version: u32,
    /// In the order given. The bundles of a folder stand in its place, by name.
    inputs: Inputs,
    /// The most widespread first.
    shared_causes: Shared,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Entry<'a> {
    Analysed {
        /// As it was given.
        input: &'a str,
        #[serde(flatten)]
        analysis: &'a Analysis,
    },
    Failed {
        input: &'a str,
        /// Why it could not be analysed.
        error: &'a str,
    },
}

pub fn entry(input: &str, analysis: &Analysis) -> String {
    indented(&Entry::Analysed { input, analysis })
}

pub fn error_entry(input: &str, error: &str) -> String {
    indented(&Entry::Failed { input, error })
}

/// For its place in the document. An empty text is no JSON, so a failure shows when the document is written.
fn indented(entry: &Entry) -> String {
    serde_json::to_string_pretty(entry).unwrap_or_default().replace('\n', "\n    ")
}

/// Takes each input's entry and its brief.
pub fn write(out: &mut dyn Write, replies: impl Iterator<Item = (String, Brief)>) -> io::Result<()> {
    let briefs = RefCell::default();
    let inputs = Arriving { replies: Cell::new(Some(replies)), briefs: &briefs };
    render::json::write(out, &Document { schema_version: 1, inputs, shared_causes: SharedBy(&briefs) })
}

/// Writes each reply's entry, and keeps only its brief.
struct Arriving<'a, Replies> {
    replies: Cell<Option<Replies>>,
    briefs: &'a RefCell<Vec<Brief>>,
}

impl<Replies: Iterator<Item = (String, Brief)>> Serialize for Arriving<'_, Replies> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries = serializer.serialize_seq(None)?;
        for (entry, brief) in self.replies.take().into_iter().flatten() {
            entries.serialize_element(&RawValue::from_string(entry).map_err(S::Error::custom)?)?;
            self.briefs.borrow_mut().push(brief);
        }
        entries.end()
    }
}

struct SharedBy<'a>(&'a RefCell<Vec<Brief>>);

impl Serialize for SharedBy<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        shared_causes(&self.0.borrow()).serialize(serializer)
    }
}
