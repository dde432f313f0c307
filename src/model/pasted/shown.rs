//! While a pasted object is built or changed, it is a tree of fields, each with the place where it stands.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::model::{FileId, Origin, Str, clock};

/// What the gap is about when a paste does not say when it was made.
pub const CAPTURE_TIME: &str = "the time of the capture";

/// Where a field stands.
#[derive(Debug, Clone, PartialEq)]
pub enum Proof {
    Line(Arc<QuotedLine>),
    /// A field of a YAML or JSON document.
    Field(Origin, Str),
}

#[derive(Debug, PartialEq, Eq)]
pub struct QuotedLine {
    pub file: FileId,
    pub number: u32,
    pub text: String,
    /// The field whose masking applies to the line. Empty for free text.
    pub masked_as: Str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Shown {
    pub proof: Proof,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Scalar(Value),
    Range(TimeRange),
    Map(Vec<(Str, Shown)>),
    List(Vec<Shown>),
}

/// A time that is known only from an age such as `5m`, or from something that came after it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeRange {
    pub after: Option<Timestamp>,
    /// The time that rules see.
    pub latest: Timestamp,
}

impl TimeRange {
    /// Moves a range that counts back from [`clock::UNDATED`] to count back from `now`.
    pub fn anchored(self, now: Timestamp) -> Self {
        let shift: SignedDuration = now.duration_since(clock::UNDATED);
        let moved =
            |time: Timestamp| if clock::is_undated(time) { time.checked_add(shift).unwrap_or(now) } else { time };
        Self { after: self.after.map(moved), latest: moved(self.latest) }
    }
}

impl Proof {
    /// A value that stands here, with all its parts.
    pub fn of(&self, value: impl Into<Value>) -> Shown {
        let content = match value.into() {
            Value::Object(map) => {
                let field = |(key, value): (String, Value)| (key.as_str().into(), self.of_field(&key).of(value));
                Content::Map(map.into_iter().map(field).collect())
            }
            Value::Array(items) => {
                let item = |(index, item): (usize, Value)| self.of_item(index).of(item);
                Content::List(items.into_iter().enumerate().map(item).collect())
            }
            scalar => Content::Scalar(scalar),
        };
        self.holding(content)
    }

    pub fn map(&self) -> Shown {
        self.holding(Content::Map(Vec::new()))
    }

    pub fn list(&self, items: impl IntoIterator<Item = Shown>) -> Shown {
        self.holding(Content::List(items.into_iter().collect()))
    }

    pub fn holding(&self, content: Content) -> Shown {
        Shown { proof: self.clone(), content }
    }

    /// Where a field stands that is right below what stands here.
    pub(super) fn of_field(&self, key: &str) -> Self {
        self.below(".", &key, "")
    }

    pub(super) fn of_item(&self, index: usize) -> Self {
        self.below("[", &index, "]")
    }

    /// Whether [`Self::of_field`] gives this proof. Lines are compared without copying anything.
    pub(super) fn gives_field(&self, key: &str, proof: &Self) -> bool {
        if let Self::Line(_) = self { self == proof } else { self.of_field(key) == *proof }
    }

    fn below(&self, before: &str, step: &dyn std::fmt::Display, after: &str) -> Self {
        match self {
            Self::Line(_) => self.clone(),
            Self::Field(origin, path) if path.is_empty() => {
                Self::Field(*origin, compact_str::format_compact!("{step}"))
            }
            Self::Field(origin, path) => {
                Self::Field(*origin, compact_str::format_compact!("{path}{before}{step}{after}"))
            }
        }
    }
}

/// Paths are keys joined by dots. Only [`Self::nearest`] takes indexes, and keys that have dots in them.
impl Shown {
    pub fn get(&self, path: &str) -> Option<&Self> {
        path.split('.').try_fold(self, |parent, key| parent.child(key))
    }

    pub fn child(&self, key: &str) -> Option<&Self> {
        self.fields().iter().find(|(name, _)| name == key).map(|(_, child)| child)
    }

    pub fn get_mut(&mut self, path: &str) -> Option<&mut Self> {
        path.split('.').try_fold(self, |parent, key| match &mut parent.content {
            Content::Map(fields) => fields.iter_mut().find(|(name, _)| name == key).map(|(_, child)| child),
            _ => None,
        })
    }

    pub fn fields(&self) -> &[(Str, Self)] {
        if let Content::Map(fields) = &self.content { fields } else { &[] }
    }

    pub fn items(&self, path: &str) -> &[Self] {
        if let Some(Content::List(items)) = self.get(path).map(|list| &list.content) { items } else { &[] }
    }

    pub fn items_mut(&mut self, path: &str) -> &mut [Self] {
        if let Some(Content::List(items)) = self.get_mut(path).map(|list| &mut list.content) { items } else { &mut [] }
    }

    pub fn scalar(&self) -> &Value {
        if let Content::Scalar(value) = &self.content { value } else { &Value::Null }
    }

    pub fn value(&self, path: &str) -> &Value {
        self.get(path).map_or(&Value::Null, Self::scalar)
    }

    /// Empty if there is no such string.
    pub fn text(&self, path: &str) -> &str {
        self.value(path).as_str().unwrap_or_default()
    }

    /// Sets one key, which may have dots in it.
    pub fn insert(&mut self, key: &str, child: Self) {
        if let Content::Map(fields) = &mut self.content {
            match fields.iter_mut().find(|(name, _)| name == key) {
                Some((_, old)) => *old = child,
                None => fields.push((key.into(), child)),
            }
        }
    }

    /// The maps that it makes on the way stand on the child's line.
    pub fn set(&mut self, path: &str, child: Self) {
        let Some((key, rest)) = path.split_once('.') else { return self.insert(path, child) };
        if self.child(key).is_none_or(|parent| !matches!(parent.content, Content::Map(_))) {
            self.insert(key, child.proof.map());
        }
        if let Some(parent) = self.get_mut(key) {
            parent.set(rest, child);
        }
    }

    pub fn push(&mut self, path: &str, item: Self) {
        match self.get_mut(path).map(|list| &mut list.content) {
            Some(Content::List(items)) => items.push(item),
            _ => self.set(path, item.proof.clone().list([item])),
        }
    }

    pub fn remove(&mut self, path: &str) -> Option<Self> {
        let (parent, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (self.get_mut(parent)?, key),
            None => (self, path),
        };
        let Content::Map(fields) = &mut parent.content else { return None };
        Some(fields.remove(fields.iter().position(|(name, _)| name == key)?).1)
    }

    /// The field that a citation names or, when it is absent, its nearest ancestor, with the rest of the path.
    pub fn nearest<'p>(&self, path: &'p str) -> (&Self, &'p str) {
        let step = match &self.content {
            Content::Map(fields) => {
                let path = path.strip_prefix('.').unwrap_or(path);
                let steps = fields.iter().filter_map(|(key, child)| Some((child, path.strip_prefix(key.as_str())?)));
                steps
                    .filter(|(_, rest)| rest.is_empty() || rest.starts_with(['.', '[']))
                    .min_by_key(|(_, rest)| rest.len())
            }
            Content::List(items) => path
                .strip_prefix('[')
                .and_then(|path| path.split_once(']'))
                .and_then(|(index, rest)| Some((items.get(index.parse::<usize>().ok()?)?, rest))),
            _ => None,
        };
        step.map_or((self, path), |(child, rest)| child.nearest(rest))
    }

    /// The range that a time stands for, if it is only known from an age.
    pub fn range_ending_at(&self, time: Timestamp) -> Option<TimeRange> {
        match &self.content {
            Content::Scalar(_) => None,
            Content::Range(range) => (range.latest == time).then_some(*range),
            Content::Map(fields) => fields.iter().find_map(|(_, child)| child.range_ending_at(time)),
            Content::List(items) => items.iter().find_map(|item| item.range_ending_at(time)),
        }
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Content)) {
        visit(&mut self.content);
        match &mut self.content {
            Content::Map(fields) => fields.iter_mut().for_each(|(_, child)| child.visit_mut(visit)),
            Content::List(items) => items.iter_mut().for_each(|item| item.visit_mut(visit)),
            _ => {}
        }
    }

    /// As JSON, with each range as its latest time. Without `undated`, a range that has no anchor is null.
    pub fn to_value(&self, undated: bool) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::Range(range) if undated || !clock::is_undated(range.latest) => range.latest.to_string().into(),
            Content::Range(_) => Value::Null,
            Content::Map(fields) => fields.iter().map(|(key, child)| (key.as_str(), child.to_value(undated))).collect(),
            Content::List(items) => items.iter().map(|item| item.to_value(undated)).collect(),
        }
    }
}
