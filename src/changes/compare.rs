//! Compares two versions of one object, field by field. It compares the raw values and shows the masked ones, so a
//! changed secret is noticed and never printed.

use std::borrow::Cow;

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::Value;

use super::ignored::FieldSet;
use super::lists;
use super::masked::{self, MaskedValue};
use crate::mask;
use crate::model::json::items;
use crate::model::{Known, Truth};

/// One field that differs, or may.
#[derive(Debug, Default)]
pub struct Difference {
    /// Such as `spec.template.spec.containers[name=app].image`.
    pub path: String,
    /// Masked. Null where it is not set.
    pub before: Value,
    pub after: Value,
    /// The path with list indexes, in the newer version or, if it is gone there, in the older.
    pub field: String,
    /// In each version, the field whose line shows the value. None where it is not set or is masked.
    pub cited: [Option<String>; 2],
    /// The field manager that owns it now, and that manager's last write to the object.
    pub manager: Option<String>,
    pub written: Option<Timestamp>,
}

impl Difference {
    /// A paste shows only some fields, and the others are not known to differ.
    pub fn is_shown_by(&self, known: &Known) -> bool {
        known.is_all() || known.has(&without_indexes(&self.field))
    }
}

pub(super) fn without_indexes(field: &str) -> Cow<'_, str> {
    mask::pattern!(r"\[[0-9]+\]").replace_all(field, "")
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// Those of the status come last.
    pub changed: Vec<Difference>,
    /// The paths at which masking hides whether anything changed.
    pub unknown: Vec<String>,
}

impl Comparison {
    pub fn new(before: &Value, after: &Value, scope: FieldSet) -> Self {
        Comparer { scope, is_masked_alike: false, found: Self::default() }.run(before, after)
    }

    /// The settings of two objects that were collected together, such as two revisions.
    pub fn within_snapshot(before: &Value, after: &Value) -> Self {
        Comparer { scope: FieldSet::Settings, is_masked_alike: true, found: Self::default() }.run(before, after)
    }

    fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.unknown.is_empty()
    }
}

/// A place in one version: its value, which is compared, and the masked one, which is shown.
struct Side<'a> {
    raw: &'a Value,
    shown: &'a Value,
    field: String,
}

impl<'a> Side<'a> {
    fn key(&self, key: &str) -> Self {
        self.child(&self.raw[key], self.shown.get(key), join(&self.field, key))
    }

    fn index(&self, index: Option<usize>) -> Self {
        let index = index.unwrap_or(usize::MAX);
        self.child(&self.raw[index], self.shown.get(index), format!("{}[{index}]", self.field))
    }

    /// Where masking has replaced a collection, the mark stands for each of its members.
    fn child(&self, raw: &'a Value, shown: Option<&'a Value>, field: String) -> Self {
        Self { raw, shown: shown.unwrap_or(if raw.is_null() { raw } else { self.shown }), field }
    }

    fn reading(&self) -> MaskedValue<'a> {
        MaskedValue { raw: self.raw, shown: self.shown }
    }

    /// The first value in it that the other side lacks. A masked one is passed over, since its line alone may not
    /// show that it is secret. That of a Secret's or a ConfigMap's data is always masked.
    fn proof(&self, other: &Value) -> Option<String> {
        let parts: Vec<(Self, &Value)> = match self.shown {
            Value::Null => return None,
            Value::String(text) if text.contains(mask::MARK) && !self.field.starts_with("data.") => return None,
            Value::Object(fields) if !fields.is_empty() => {
                fields.keys().map(|key| (self.key(key), &other[key])).collect()
            }
            Value::Array(items) if !items.is_empty() => {
                (0..items.len()).map(|at| (self.index(Some(at)), &other[at])).collect()
            }
            _ => return Some(self.field.clone()),
        };
        // Of `--flag value`, the value tells more.
        let is_flag = |part: &Self| part.raw.as_str().is_some_and(|word| word.starts_with('-') && !word.contains('='));
        let own_first = parts.iter().sorted_by_key(|(part, other)| (part.raw == *other, is_flag(part)));
        { own_first }.find_map(|(part, other)| part.proof(other))
    }
}

/// `managedFields` entries, each with the part of its field set that stands for the place being compared.
type FieldOwners<'a> = Vec<(&'a Value, &'a Value)>;

struct Comparer {
    scope: FieldSet,
    is_masked_alike: bool,
    found: Comparison,
}

impl Comparer {
    fn run(mut self, before: &Value, after: &Value) -> Comparison {
        let writes = items(&after["metadata"]["managedFields"]).iter();
        let owners = writes.map(|write| (write, &write["fieldsV1"])).filter(|(_, set)| !is_blank(set)).collect();
        let side = |raw, shown| Side { raw, shown, field: String::new() };
        // Masking costs more than comparing, and most versions differ only in what is ignored.
        self.walk(side(before, before), side(after, after), "", "", &Vec::new());
        if std::mem::take(&mut self.found).is_empty() {
            return self.found;
        }
        let [shown_before, shown_after] = [before, after].map(shown);
        self.walk(side(before, &shown_before), side(after, &shown_after), "", "", &owners);
        self.found.changed.sort_by_key(|difference| difference.path.starts_with("status"));
        self.found
    }

    fn walk(&mut self, old: Side, new: Side, path: &str, outline: &str, owners: &FieldOwners) {
        if old.raw == new.raw || is_blank(old.raw) && is_blank(new.raw) || self.scope.skips(outline, path) {
            return;
        }
        let is_map = |side: &Side| side.raw.is_object() || side.raw.is_null() && !path.ends_with(']');
        let is_list_of_maps =
            |side: &Side| side.raw.is_null() || side.raw.is_array() && items(side.raw).iter().all(Value::is_object);
        if is_map(&old) && is_map(&new) && !self.is_one_setting(outline, [&old, &new]) {
            let keys = [old.raw, new.raw].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys());
            // Nearly all fields are equal, and need no paths.
            for key in keys.filter(|key| old.raw[key.as_str()] != new.raw[key.as_str()]).unique() {
                let owners = narrow(owners, |set| set.get(format!("f:{key}")));
                self.walk(old.key(key), new.key(key), &join(path, key), &format!("{outline}.{key}"), &owners);
            }
        } else if is_list_of_maps(&old) && is_list_of_maps(&new) && old.shown.is_array() | new.shown.is_array() {
            let list = outline.rsplit('.').next().unwrap_or_default();
            for pair in lists::pair_up(list, items(old.shown), items(new.shown)) {
                let item = new.index(pair.new);
                let owners = narrow(owners, |set| member(set, item.raw));
                self.walk(old.index(pair.old), item, &format!("{path}[{}]", pair.label), outline, &owners);
            }
        } else if !self.scope.equates(outline, old.raw, new.raw) {
            match masked::differs(old.reading(), new.reading(), self.is_masked_alike) {
                Truth::Yes => self.found.changed.push(difference(old, new, path, owners)),
                Truth::Unknown => self.found.unknown.push(path.into()),
                Truth::No => {}
            }
        }
    }

    /// A selector's labels mean something only together.
    fn is_one_setting(&self, outline: &str, sides: [&Side; 2]) -> bool {
        let is_labels = |side: &&Side| side.raw.as_object().is_none_or(|map| map.values().all(Value::is_string));
        self.scope == FieldSet::Settings
            && (outline == ".spec.selector" || outline.ends_with(".spec.nodeSelector"))
            && sides.iter().all(is_labels)
    }
}

fn difference(old: Side, new: Side, path: &str, owners: &FieldOwners) -> Difference {
    let time = |write: &Value| write["time"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
    let writer = owners.iter().map(|(write, _)| *write).max_by_key(|write| time(write));
    Difference {
        path: path.into(),
        before: old.shown.clone(),
        after: new.shown.clone(),
        cited: [old.proof(new.raw), new.proof(old.raw)],
        manager: writer.and_then(|write| write["manager"].as_str()).map(Into::into),
        written: writer.and_then(time),
        field: if new.raw.is_null() { old.field } else { new.field },
    }
}

fn shown(object: &Value) -> Value {
    let mut shown = object.clone();
    if let Some(metadata) = shown.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.shift_remove("managedFields");
    }
    mask::value(&mut shown);
    remove_tags(&mut shown);
    shown
}

/// A masked value's tag serves the comparison, and tells a reader nothing.
fn remove_tags(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(remove_tags),
        Value::Array(items) => items.iter_mut().for_each(remove_tags),
        Value::String(text) => text.truncate(mask::untagged(text).len()),
        _ => {}
    }
}

/// The path of a key in the map at `path`.
pub fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

/// The API server treats these three alike.
fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty())
}

/// An empty field set owns all that is below it.
fn narrow<'a>(owners: &FieldOwners<'a>, child: impl Fn(&'a Value) -> Option<&'a Value>) -> FieldOwners<'a> {
    owners.iter().filter_map(|&(write, set)| Some((write, if is_blank(set) { set } else { child(set)? }))).collect()
}

/// The part of a field set, keyed like `k:{"name":"app"}`, that stands for a list element.
fn member<'a>(set: &'a Value, item: &Value) -> Option<&'a Value> {
    let fits = |key: &str| {
        let wanted: Value = serde_json::from_str(key.strip_prefix("k:")?).ok()?;
        Some(wanted.as_object()?.iter().all(|(field, value)| item[field] == *value))
    };
    set.as_object()?.iter().find(|(key, _)| fits(key) == Some(true)).map(|(_, child)| child)
}
