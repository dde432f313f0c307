//! This module prints whole objects as YAML or JSON. Each is written as soon as it is read, so that a long list is
//! never held in memory.

use std::io::{self, Write};

use foldhash::HashMap;
use serde_json::Value;

use crate::browse::{Selection, whole};
use crate::input::reread::Sources;
use crate::input::yaml::refill::Wanted;
use crate::mask;
use crate::wording::escape::escaped;
use crate::wording::yaml;

#[derive(Clone, Copy)]
pub struct DocumentStyle {
    pub is_json: bool,
    /// False for one object that was asked for by name.
    pub is_list: bool,
    pub is_masked: bool,
    pub shows_managed_fields: bool,
}

impl DocumentStyle {
    /// Objects come in the order of the input.
    pub fn write(self, out: &mut dyn Write, selections: &[Selection], sources: Sources) -> io::Result<()> {
        let types: HashMap<_, _> = selections
            .iter()
            .flat_map(|selection| selection.objects.iter().map(|object| (object.origin, selection.of)))
            .collect();
        let (start, between, end) = self.frame(types.is_empty());
        out.write_all(start.as_bytes())?;
        let (mut outcome, mut separator) = (Ok(()), "");
        let parser = whole::Parser::new(sources.limits);
        let wanted = if self.shows_managed_fields { Wanted::All } else { Wanted::Unmanaged };
        let render =
            |origin, text: &str| parser.with_object(text, types[&origin], wanted, |object| self.render(object))?;
        let write = |batch: Vec<(_, io::Result<String>)>| {
            if outcome.is_ok() {
                outcome = batch
                    .into_iter()
                    .try_for_each(|(_, text)| write!(out, "{}{}", std::mem::replace(&mut separator, between), text?));
            }
        };
        sources.map_batches(types.keys().copied(), render, write).map_err(io::Error::other)?;
        outcome.and_then(|()| out.write_all(end.as_bytes()))
    }

    /// What comes before the objects, between them and after them.
    fn frame(self, is_empty: bool) -> (&'static str, &'static str, &'static str) {
        match (self.is_json, self.is_list, is_empty) {
            (true, false, _) => ("", "", "\n"),
            (false, false, _) => ("", "", ""),
            (true, true, true) => ("{\n  \"apiVersion\": \"v1\",\n  \"items\": [],\n  \"kind\": \"List\"\n}\n", "", ""),
            (true, true, false) => {
                ("{\n  \"apiVersion\": \"v1\",\n  \"items\": [\n    ", ",\n    ", "\n  ],\n  \"kind\": \"List\"\n}\n")
            }
            (false, true, true) => ("apiVersion: v1\nitems: []\nkind: List\n", "", ""),
            (false, true, false) => ("apiVersion: v1\nitems:\n", "", "kind: List\n"),
        }
    }

    fn render(self, object: &mut Value) -> io::Result<String> {
        if self.is_masked {
            mask::value(object);
        }
        let json = match (self.is_json, self.is_list) {
            (false, false) => return Ok(yaml::document(object)),
            (false, true) => return Ok(yaml::list_item(object)),
            (true, false) => serde_json::to_string_pretty(object)?,
            // Two lists around it give it the indent of an item.
            (true, true) => serde_json::to_string_pretty(&[[object]])?,
        };
        Ok(escaped(json.trim_matches(['[', ']', ' ', '\n'])).into())
    }
}
