//! Reads whole objects a second time. A snapshot's typed objects skip most fields, and keeping every object's text
//! would cost more than reading the few that are compared.

use std::cell::RefCell;

use foldhash::HashMap;
use serde_json::Value;

use crate::input::reread::Sources;
use crate::input::yaml::refill::{Trees, Wanted};
use crate::model::{Found, Origin};

/// Each read is a pass over the input, so name all objects with [`Self::want`] before the first [`Self::get`].
pub struct Wholes<'a> {
    sources: Sources<'a>,
    /// Both are keyed by fingerprint, so an object that many snapshots hold is read once.
    wanted: RefCell<HashMap<u64, Origin>>,
    texts: RefCell<HashMap<u64, String>>,
}

impl<'a> Wholes<'a> {
    pub fn new(sources: Sources<'a>) -> Self {
        Self { sources, wanted: RefCell::default(), texts: RefCell::default() }
    }

    pub fn sources(&self) -> Sources<'a> {
        self.sources
    }

    pub fn want<T: ?Sized>(&self, object: &Found<T>) {
        if !self.texts.borrow().contains_key(&object.fingerprint) {
            self.wanted.borrow_mut().entry(object.fingerprint).or_insert(object.origin);
        }
    }

    /// None if the input can no longer be read. Looking up the citations then reports why.
    pub fn get<T: ?Sized>(&self, object: &Found<T>) -> Option<Value> {
        self.parse(object, Wanted::All)
    }

    /// As [`Self::get`], without `managedFields`, which is half of the work.
    pub fn get_unmanaged<T: ?Sized>(&self, object: &Found<T>) -> Option<Value> {
        self.parse(object, Wanted::Unmanaged)
    }

    fn parse<T: ?Sized>(&self, object: &Found<T>, wanted: Wanted) -> Option<Value> {
        self.want(object);
        if self.wanted.borrow().contains_key(&object.fingerprint) {
            self.read_wanted();
        }
        let texts = self.texts.borrow();
        Trees::default()
            .parse(texts.get(&object.fingerprint)?, self.sources.limits, wanted)
            .ok()
            .filter(Value::is_object)
    }

    fn read_wanted(&self) {
        let wanted = self.wanted.take();
        let read = self.sources.map(wanted.values().copied(), |_, text| text.to_owned()).unwrap_or_default();
        let mut read: HashMap<Origin, String> = read.into_iter().collect();
        let texts =
            wanted.into_iter().map(|(fingerprint, origin)| (fingerprint, read.remove(&origin).unwrap_or_default()));
        self.texts.borrow_mut().extend(texts);
    }
}
