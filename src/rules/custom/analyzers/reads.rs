//! This module reads what analyzers need beyond a snapshot: whole objects, whole files, and searches of files.
//!
//! Asking for something that is not here notes the wish. `fetch` then grants all wishes in one pass over the input.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use foldhash::HashMap;
use regex::Regex;
use serde_json::{Map, Value};

use super::analyzer::Stop;
use crate::input::reread::Sources;
use crate::input::{Error, yaml};
use crate::mask::{self, MARK};
use crate::model::log::unstamped;
use crate::model::{AnyObject, Origin};
use crate::rules::custom::spec::patterns::group_name;

/// A regular expression may span lines, so a file is searched in memory.
const LARGEST_SEARCHED: u64 = 256 << 20;

/// How much of an object is kept. A large cluster has too many pod templates to hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    WithoutTemplate,
    Whole,
}

/// The first match of a regular expression.
#[derive(Clone)]
pub struct Hit {
    /// Counted from 0.
    pub line: u32,
    pub text: String,
    pub groups: Map<String, Value>,
    /// As `groups`, without what masking would hide.
    pub shown_groups: Map<String, Value>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Search {
    origin: Origin,
    drops_times: bool,
    pattern: String,
}

#[derive(Default)]
struct Wishes {
    objects: BTreeMap<Origin, Depth>,
    texts: BTreeSet<Origin>,
    searches: BTreeMap<Search, Regex>,
}

#[derive(Default)]
pub struct Reads {
    objects: HashMap<Origin, (Depth, Option<Value>)>,
    texts: HashMap<Origin, Result<String, &'static str>>,
    searches: HashMap<Search, Result<Option<Hit>, &'static str>>,
    wishes: RefCell<Wishes>,
}

const UNREADABLE: &str = "a file that it reads is damaged or too large";

impl Reads {
    pub fn objects(&self, objects: &[&AnyObject], depth: Depth) -> Result<Vec<&Value>, Stop> {
        if let Some(pasted) = objects.iter().find(|object| !object.known.is_all()) {
            return Err(format!("the input shows only a part of {}", pasted.subject()).into());
        }
        let held = |object: &AnyObject| self.objects.get(&object.origin).filter(|(held, _)| *held >= depth);
        let wishes = &mut self.wishes.borrow_mut().objects;
        for object in objects.iter().filter(|object| held(object).is_none()) {
            wishes.entry(object.origin).and_modify(|wished| *wished = depth.max(*wished)).or_insert(depth);
        }
        let value = |object: &&AnyObject| {
            let (_, value) = held(object).ok_or(Stop::Waiting)?;
            value.as_ref().ok_or_else(|| format!("{} cannot be read", object.subject()).into())
        };
        objects.iter().map(value).collect()
    }

    pub fn text(&self, origin: Origin) -> Result<&str, Stop> {
        let Some(text) = self.texts.get(&origin) else {
            self.wishes.borrow_mut().texts.insert(origin);
            return Err(Stop::Waiting);
        };
        text.as_deref().map_err(|reason| (*reason).into())
    }

    pub fn search(&self, origin: Origin, drops_times: bool, regex: &Regex) -> Result<Option<Hit>, Stop> {
        let search = Search { origin, drops_times, pattern: regex.as_str().into() };
        let Some(result) = self.searches.get(&search) else {
            self.wishes.borrow_mut().searches.insert(search, regex.clone());
            return Err(Stop::Waiting);
        };
        result.clone().map_err(Into::into)
    }

    /// False if nothing was wished for. Afterwards every wish has an answer, if only that it cannot be met.
    pub fn fetch(&mut self, sources: Sources) -> Result<bool, Error> {
        let Wishes { objects, texts, searches } = self.wishes.take();
        let files: BTreeSet<Origin> = searches.keys().map(|search| search.origin).chain(texts.clone()).collect();
        self.objects.extend(objects.iter().map(|(origin, depth)| (*origin, (*depth, None))));
        self.texts.extend(texts.iter().map(|origin| (*origin, Err(UNREADABLE))));
        self.searches.extend(searches.keys().map(|search| (search.clone(), Err(UNREADABLE))));

        let parse =
            |origin, text: &str| yaml::to_value(text, sources.limits).ok().map(|it| trimmed(it, objects[&origin]));
        for (origin, value) in sources.map(objects.keys().copied(), parse)? {
            self.objects.insert(origin, (objects[&origin], value));
        }
        sources.stream(&Vec::from_iter(files.iter().copied()), |origin, reader| {
            let mut bytes = Vec::new();
            if !reader.take(LARGEST_SEARCHED).read_to_end(&mut bytes).is_ok_and(|size| (size as u64) < LARGEST_SEARCHED)
            {
                return;
            }
            let text = String::from_utf8_lossy(&bytes);
            if texts.contains(&origin) && text.len() as u64 <= sources.limits.object_size {
                self.texts.insert(origin, Ok(text.to_string()));
            }
            let without_times = std::cell::LazyCell::new(|| without_times(&text));
            let first = Search { origin, drops_times: false, pattern: String::new() };
            for (search, regex) in searches.range(first..).take_while(|(search, _)| search.origin == origin) {
                let searched: &str = if search.drops_times { &without_times } else { &text };
                self.searches.insert(search.clone(), Ok(Hit::first(regex, searched)));
            }
        })?;
        Ok(!objects.is_empty() || !files.is_empty())
    }
}

fn trimmed(mut object: Value, depth: Depth) -> Value {
    let unwanted = [Some(("metadata", "managedFields")), (depth < Depth::Whole).then_some(("spec", "template"))];
    for (part, field) in unwanted.into_iter().flatten() {
        object.get_mut(part).and_then(Value::as_object_mut).map(|fields| fields.shift_remove(field));
    }
    object
}

/// A log as the container wrote it.
fn without_times(log: &str) -> Cow<'_, str> {
    match unstamped(log.lines().next().unwrap_or_default()) {
        (None, _) => log.into(),
        (Some(_), _) => log.split_inclusive('\n').map(|line| unstamped(line).1).collect::<String>().into(),
    }
}

impl Hit {
    pub fn first(regex: &Regex, text: &str) -> Option<Self> {
        let found = regex.captures(text)?;
        let span = found.get_match().range();
        let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
        let lines = &text[start..text[span.end..].find('\n').map_or(text.len(), |end| span.end + end)];
        let (mut groups, mut shown_groups) = (Map::new(), Map::new());
        // Taken out of its line, a secret no longer shows that it is one.
        let masked = std::cell::LazyCell::new(|| mask::text(lines));
        for name in regex.capture_names().flatten() {
            let value = found.name(name).map_or("", |group| group.as_str());
            groups.insert(group_name(name).into(), value.into());
            shown_groups.insert(group_name(name).into(), if masked.contains(value) { value } else { MARK }.into());
        }
        let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count() as u32;
        Some(Self { line, text: lines.lines().next().unwrap_or_default().into(), groups, shown_groups })
    }

    /// For a match in a document, where only the structure tells what is secret.
    pub fn showing_numbers_only(mut self) -> Self {
        let is_short_number =
            |value: &Value| value.as_str().is_some_and(|text| text.len() < 6 && text.parse::<f64>().is_ok());
        self.shown_groups.values_mut().filter(|value| !is_short_number(value)).for_each(|value| *value = MARK.into());
        self
    }
}

/// Whether our masking or troubleshoot's has been at a text.
pub fn is_masked(text: &str) -> bool {
    [MARK, "***HIDDEN***", "___HIDDEN___"].iter().any(|mark| text.contains(mark))
}
