//! This module walks one object's text. A part that the memo knows is replayed, a map is entered if its fields can be
//! masked one by one, and anything else is parsed, scrubbed and handed to the output in one piece.
//!
//! Whenever the fast reader is unsure, the whole object is that one piece.

use std::hash::Hash;

use itertools::Itertools;
use serde_json::Value;
use twox_hash::{XxHash3_64, XxHash3_128};

use super::kind::{self, with_kind};
use super::memo::Memo;
use super::output::{Output, Spot};
use super::parts::{Inside, Part};
use crate::input::yaml::reader::{Result, Unsure};
use crate::input::{Limits, yaml};
use crate::mask::Tally;
use crate::mask::piecewise::{self, Contents};
use crate::redact::Scrubber;

/// A longer part hardly ever comes again as a whole, though its own parts do.
const LONGEST_REMEMBERED: usize = 6 << 10;

/// The map or the list that a part is in.
#[derive(Clone, Copy)]
struct Parent<'a> {
    /// Its key in the input, which decides how its parts are scrubbed.
    key: &'a str,
    spot: Spot<'a>,
    is_masked: bool,
    /// Of its key in the input and in the output.
    keys_hash: u128,
}

impl<'a> Parent<'a> {
    fn new(key: &'a str, spot: Spot<'a>, is_masked: bool) -> Self {
        let of_new_key = if spot.parent == key { 0 } else { hash(spot.parent).rotate_left(13) };
        Self { key, spot, is_masked, keys_hash: hash(key).rotate_left(7) ^ of_new_key }
    }

    /// One of this list's elements, as the parent of its first field.
    fn of_element(self) -> Self {
        Self { spot: Spot { indent: self.spot.indent + 2, has_dash: true, ..self.spot }, ..self }
    }

    /// A hash of all that it holds. The lower half of the number is left to [`Part::setting`].
    fn id(&self) -> u128 {
        let layout = self.spot.indent << 2 | usize::from(self.spot.has_dash) << 1 | usize::from(self.is_masked);
        self.keys_hash ^ (layout as u128) << 64
    }
}

pub struct Walker<'a, O> {
    scrubber: Scrubber<'a>,
    limits: &'a Limits,
    output: O,
    memo: Memo,
    /// Of all objects so far.
    tally: Tally,
}

impl<'a, O: Output> Walker<'a, O> {
    pub fn new(scrubber: Scrubber<'a>, limits: &'a Limits) -> Self {
        let (output, memo, tally) = Default::default();
        Self { scrubber, limits, output, memo, tally }
    }

    pub fn finish(self) -> (O, Tally) {
        (self.output, self.tally)
    }

    /// The output's text for an object, unless it does not parse.
    pub fn object(&mut self, text: &str, kind: &str) -> Option<String> {
        self.in_pieces(text, kind).ok().or_else(|| self.in_one_piece(text, kind))
    }

    pub fn in_one_piece(&mut self, text: &str, kind: &str) -> Option<String> {
        let mut object = with_kind(yaml::to_value(text, self.limits).ok().filter(Value::is_object)?, kind);
        self.scrubber.document(&mut object, &mut self.tally);
        let mut text = String::new();
        self.output.element(&mut text, &object, Spot::ITEM);
        Some(text)
    }

    pub fn in_pieces(&mut self, text: &str, kind: &str) -> Result<String> {
        let start = self.memo.start_object();
        let mut map = Parent::new("", Spot::ITEM, true).of_element();
        let Inside::Fields(fields) = Part::root(text, self.limits.depth)?.inside()? else { return Err(Unsure) };
        if !Self::are_separable(&fields, text, true)? || piecewise::may_keep_copy(kind, text) {
            return Err(Unsure);
        }
        let mut keys = Vec::new();
        match named(&fields, "kind").map(Part::value).transpose()? {
            Some(Value::String(kind)) if !kind.is_empty() => {}
            Some(_) => return Err(Unsure),
            None => {
                for (key, text) in kind::first_fields(kind, named(&fields, "apiVersion").is_some()) {
                    keys.push(self.whole_field(key, text.into(), None, map));
                    map.spot.has_dash = false;
                }
            }
        }
        self.fields(&fields, map, keys)?;
        let (text, counts) = self.memo.since(start);
        counts.iter().for_each(|(category, count)| self.tally.add(category, *count));
        Ok(text.into())
    }

    /// Whether each field of a map can be scrubbed by itself. Of two fields with one key, a parser keeps one.
    fn are_separable(fields: &[Part], text: &str, is_masked: bool) -> Result<bool> {
        let binds = |key: &str| O::binds_its_map(key) || is_masked && piecewise::binds_its_map(key);
        if fields.iter().any(|field| binds(&field.key)) || has_duplicates(fields, |field| &*field.key) {
            return Ok(false);
        }
        let kind =
            named(fields, "kind").filter(|_| named(fields, "metadata").is_some()).map(Part::value).transpose()?;
        Ok(!kind.as_ref().and_then(Value::as_str).is_some_and(|kind| piecewise::may_keep_copy(kind, text)))
    }

    /// `keys` are the hashes of the keys that the map has been given already.
    fn fields(&mut self, fields: &[Part], mut map: Parent, mut keys: Vec<u64>) -> Result<()> {
        for field in fields {
            let command = if field.key == "args" { named(fields, "command") } else { None };
            let context = map.id() ^ command.map_or(0, |command| hash(command.text).rotate_left(29));
            let key = self.remembering(field, context, |this| this.field(field, command, map))?;
            keys.extend(self.scrubber.renames().then_some(key));
            map.spot.has_dash = false;
        }
        // A pattern can make two keys equal, and the scrubber numbers them only in a whole map.
        if has_duplicates(&keys, |key| key) { Err(Unsure) } else { Ok(()) }
    }

    /// Replays what a part became before, or else scrubs it. Gives the hash of its new key.
    fn remembering(&mut self, part: &Part, context: u128, scrub: impl FnOnce(&mut Self) -> Result<u64>) -> Result<u64> {
        if part.text.len() > LONGEST_REMEMBERED {
            return scrub(self);
        }
        let id = hash(part.text) ^ context ^ u128::from(part.setting());
        if let Some(key) = self.memo.replay(id) {
            return Ok(key);
        }
        let start = self.memo.end();
        let key = scrub(self)?;
        self.memo.keep(id, start, key);
        Ok(key)
    }

    fn field(&mut self, field: &Part, command: Option<&Part>, map: Parent) -> Result<u64> {
        let inside = field.inside()?;
        let is_list = matches!(inside, Inside::Maps(_));
        let contents = match inside {
            Inside::Other => Contents::Inseparable,
            _ if map.is_masked => piecewise::contents(&field.key, map.key, is_list),
            _ => Contents::Kept,
        };
        let is_masked = contents != Contents::Kept;
        let parts = match inside {
            _ if contents == Contents::Inseparable => None,
            Inside::Fields(fields) => Self::are_separable(&fields, field.text, is_masked)?.then_some(fields),
            Inside::Maps(elements) => Some(elements),
            Inside::Other => None,
        };
        let Some(parts) = parts else {
            return Ok(self.whole_field(&field.key, field.value()?, command.map(Part::value).transpose()?, map));
        };

        let mut tally = Tally::default();
        let key = self.scrubber.key(&field.key, map.key, &mut tally);
        self.count(tally);
        if self.output.key(&mut self.memo.text, &key, map.spot) {
            let indent = map.spot.indent + if is_list { 0 } else { 2 };
            let parent = Parent::new(&field.key, Spot { parent: &key, indent, has_dash: false }, is_masked);
            if is_list { self.elements(&parts, parent)? } else { self.fields(&parts, parent, Vec::new())? }
        }
        Ok(XxHash3_64::oneshot(key.as_bytes()))
    }

    fn elements(&mut self, elements: &[Part], list: Parent) -> Result<()> {
        for element in elements {
            self.remembering(element, !list.id(), |this| this.element(element, list).map(|()| 0))?;
        }
        Ok(())
    }

    fn element(&mut self, element: &Part, list: Parent) -> Result<()> {
        if let Inside::Fields(fields) = element.inside()?
            && Self::are_separable(&fields, element.text, list.is_masked)?
        {
            return self.fields(&fields, list.of_element(), Vec::new());
        }
        let (mut map, mut tally) = (element.value()?, Tally::default());
        if list.is_masked {
            piecewise::element(&mut map, list.key, &mut tally);
        }
        self.scrubber.masked_value(&mut map, list.key, &mut tally);
        self.output.element(&mut self.memo.text, &map, list.spot);
        self.count(tally);
        Ok(())
    }

    fn whole_field(&mut self, key: &str, mut value: Value, command: Option<Value>, map: Parent) -> u64 {
        let mut tally = Tally::default();
        if map.is_masked {
            piecewise::field(&mut value, key, map.key, command, &mut tally);
        }
        self.scrubber.masked_value(&mut value, key, &mut tally);
        let key = self.scrubber.key(key, map.key, &mut tally);
        self.output.field(&mut self.memo.text, &key, &value, map.spot);
        self.count(tally);
        XxHash3_64::oneshot(key.as_bytes())
    }

    /// The counts go with the text, since a replay has to repeat them. A secret needs to be learned only once.
    fn count(&mut self, mut tally: Tally) {
        self.memo.counts.extend(std::mem::take(&mut tally.counts));
        self.tally.absorb(tally);
    }
}

fn named<'p, 't>(fields: &'p [Part<'t>], key: &str) -> Option<&'p Part<'t>> {
    fields.iter().find(|field| field.key == key)
}

fn hash(text: &str) -> u128 {
    XxHash3_128::oneshot(text.as_bytes())
}

/// Most maps are so small that comparing all pairs is quicker than a set.
fn has_duplicates<'i, T, K: Eq + Hash>(items: &'i [T], key: impl Fn(&'i T) -> K) -> bool {
    if items.len() > 32 {
        return !items.iter().map(key).all_unique();
    }
    items.iter().enumerate().any(|(index, item)| items[..index].iter().any(|earlier| key(earlier) == key(item)))
}
