//! This module shows objects to CEL. Nothing is copied before it is read, and each read is noted: it becomes a
//! citation, or a doubt if the input cannot answer it.

use std::fmt;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use cel::ExecutionError;
use cel::common::traits::{self, Container, Indexer, Iterable, Sizer};
use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelNull, CelString, MAP_TYPE, Type};
use cel::common::value::{CowVal, Val};
use serde_json::{Map, Value};

use super::convert::text;
use super::meter::spend;
use super::world::Object;
use crate::mask::{MARK, pattern};
use crate::model::kinds;

/// What one evaluation read.
#[derive(Default)]
pub struct Notes(Mutex<Noted>);

#[derive(Default)]
pub struct Noted {
    /// Of the judged object, in order, each with whether it was there.
    pub fields: Vec<(String, bool)>,
    pub doubt: Option<String>,
}

impl Notes {
    pub fn lock(&self) -> MutexGuard<'_, Noted> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn doubt(&self, doubt: impl FnOnce() -> String) {
        self.lock().doubt.get_or_insert_with(doubt);
    }
}

/// The object that a value is a part of.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub object: &'a Object<'a>,
    pub is_judged: bool,
    pub notes: &'a Notes,
}

impl<'a> Owner<'a> {
    pub fn wrap(self, value: &'a Value, path: String) -> Result<Box<dyn Val + 'a>, ExecutionError> {
        spend(1)?;
        Ok(match value {
            Value::Object(fields) => Box::new(Fields { fields, path, owner: self, keys: OnceLock::new() }),
            Value::Array(items) => {
                self.needs(&path);
                let items = items.iter().enumerate().map(|(index, item)| self.wrap(item, format!("{path}[{index}]")));
                Box::new(CelList::from(items.collect::<Result<Vec<_>, _>>()?))
            }
            Value::String(text) => {
                if text.starts_with(MARK) {
                    self.notes.doubt(|| format!("{path} of {} is masked", self.object.subject));
                }
                Box::new(CelString::from(text.as_str()))
            }
            Value::Number(number) if let Some(whole) = number.as_i64() => Box::new(CelInt::from(whole)),
            Value::Number(number) => Box::new(CelDouble::from(number.as_f64().unwrap_or_default())),
            Value::Bool(truth) => Box::new(CelBool::from(*truth)),
            Value::Null => Box::new(CelNull),
        })
    }

    /// For a conclusion from all that a field holds, or from its absence.
    fn needs(self, path: &str) {
        let found = &self.object.found;
        if !found.known.is_all() && !found.knows(&pattern!(r"\[\d+\]").replace_all(path, "")) {
            self.notes.doubt(|| format!("the input does not show {path} of {}", self.object.subject));
        }
    }
}

#[derive(Clone)]
struct Fields<'a> {
    fields: &'a Map<String, Value>,
    path: String,
    owner: Owner<'a>,
    keys: OnceLock<Vec<CelString<'static>>>,
}

impl<'a> Fields<'a> {
    /// As in Kubernetes, a null field is an absent one.
    fn field(&self, key: &dyn Val) -> Result<(&'a Value, String), ExecutionError> {
        let key = text(key).unwrap_or_default();
        let path = if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) };
        let (value, Owner { object, is_judged, notes }) =
            (self.fields.get(key).filter(|value| !value.is_null()), self.owner);
        if value.is_none() {
            self.owner.needs(&path);
            if path == "spec" && object.written.is_none() && kinds::named(&object.subject.kind).is_none() {
                notes.doubt(|| {
                    format!("the input has no spec of {}; `inquest collect --include` adds it", object.subject)
                });
            }
        }
        if is_judged {
            notes.lock().fields.push((path.clone(), value.is_some()));
        }
        value.map(|value| (value, path)).ok_or_else(|| ExecutionError::no_such_key(key))
    }
}

impl fmt::Debug for Fields<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.path)
    }
}

impl Val for Fields<'_> {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        static TYPE: Type = MAP_TYPE;
        &TYPE
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        let has_same = |key: &String| {
            let key = CelString::from(key.as_str());
            let theirs = other.as_indexer().and_then(|other| other.get(&key).ok());
            theirs.is_some_and(|theirs| self.get(&key).is_ok_and(|ours| ours.equals(theirs.as_ref())))
        };
        other.get_type().kind() == self.get_type().kind()
            && other.as_sizer().is_some_and(|other| other.size().inner() == self.size().inner())
            && self.fields.keys().all(has_same)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }
}

impl Indexer for Fields<'_> {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let (value, path) = self.field(key)?;
        Ok(CowVal::Owned(self.owner.wrap(value, path)?))
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}

impl Container for Fields<'_> {
    fn contains(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        Ok(self.field(key).is_ok())
    }
}

impl Sizer for Fields<'_> {
    fn size(&self) -> CelInt {
        // The meter weighs whole objects too, which concludes nothing.
        if !self.path.is_empty() && !self.path.ends_with(']') {
            self.owner.needs(&self.path);
        }
        CelInt::from(self.fields.len() as i64)
    }
}

impl Iterable for Fields<'_> {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(Keys(self.keys.get_or_init(|| self.fields.keys().cloned().map(CelString::from).collect()).iter()))
    }
}

struct Keys<'b>(std::slice::Iter<'b, CelString<'static>>);

impl<'b, 'v> traits::Iterator<'b, 'v> for Keys<'b> {
    fn next(&mut self) -> Option<&'b (dyn Val + 'v)> {
        self.0.next().map(|key| key as _)
    }
}
