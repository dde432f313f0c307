//! This module gives each version of each object once, however many snapshots hold it.

use itertools::{EitherOrBoth, Itertools};

use crate::model::{Found, Resource, Snapshot};

/// An object in the last snapshot that showed it.
pub struct Sighting<'a, T> {
    pub index: usize,
    pub snapshot: &'a Snapshot,
    pub object: &'a Found<T>,
}

/// What one snapshot shows of an object that is new, different or gone.
pub struct Transition<'a, T> {
    pub index: usize,
    pub snapshot: &'a Snapshot,
    pub before: Option<Sighting<'a, T>>,
    /// None when it was deleted.
    pub after: Option<&'a Found<T>>,
}

impl<'a, T: Resource> Transition<'a, T> {
    /// The earlier version, unless it was another object of the same name.
    pub fn same_object(&self) -> Option<&'a Found<T>> {
        self.before.as_ref().map(|before| before.object).filter(|_| !self.is_recreated())
    }

    /// Whether another object has taken the name.
    pub fn is_recreated(&self) -> bool {
        let (Some(before), Some(after)) = (&self.before, self.after) else { return false };
        let (old, new) = (&before.object.meta().uid, &after.meta().uid);
        old != new && !old.is_empty() && !new.is_empty()
    }
}

pub fn key<T: Resource>(object: &Found<T>) -> (&str, &str, &str) {
    (object.namespace(), object.name(), &object.kind)
}

/// Follows one list through the snapshots. An object that was not collected, or not rebuilt, is remembered as it was.
pub fn walk<'a, T: Resource + 'a>(
    snapshots: &'a [Snapshot],
    list: fn(&Snapshot) -> &[Found<T>],
    mut visit: impl FnMut(Transition<'a, T>),
) {
    let mut known: Vec<Sighting<T>> = Vec::new();
    for (index, snapshot) in snapshots.iter().enumerate() {
        let order = |old: &Sighting<T>, new: &&Found<T>| match old.object.fingerprint == new.fingerprint {
            true => std::cmp::Ordering::Equal,
            false => key(old.object).cmp(&key(new)),
        };
        for pair in std::mem::take(&mut known).into_iter().merge_join_by(list(snapshot), order) {
            let object = pair.as_ref().map_any(|old| old.object, |new| *new).reduce(|_, new| new);
            match pair {
                pair if snapshot.is_unsure_of(|| object.subject()) => known.extend(pair.left()),
                EitherOrBoth::Left(old) if !snapshot.coverage.is_complete(&old.object.kind, old.object.namespace()) => {
                    known.push(old)
                }
                EitherOrBoth::Both(old, object) if old.object.fingerprint == object.fingerprint => {
                    known.push(Sighting { index, snapshot, object })
                }
                pair => {
                    let (before, after) = pair.left_and_right();
                    known.extend(after.map(|object| Sighting { index, snapshot, object }));
                    visit(Transition { index, snapshot, before, after });
                }
            }
        }
    }
}
