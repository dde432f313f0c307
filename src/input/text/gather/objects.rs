//! The merged views of all objects are kept by kind, and sorted, so that finding one needs no second copy of its name.

use std::collections::BTreeMap;

use crate::input::text::view::{ObjectView, PackedView};
use crate::model::Str;

/// Kind, namespace and name.
pub type ObjectKey = (Str, Str, Str);

pub fn key(kind: &str, namespace: &str, name: &str) -> ObjectKey {
    (kind.into(), namespace.into(), name.into())
}

pub fn key_of<Body>(view: &ObjectView<Body>) -> ObjectKey {
    key(&view.kind, &view.namespace, &view.name)
}

/// The object that an event is about.
pub fn subject_of(event: &PackedView) -> ObjectKey {
    key(event.body.text("involvedObject.kind"), &event.namespace, event.body.text("involvedObject.name"))
}

/// The events of each object, in the order in which they came.
pub fn events_by_subject<'a>(
    events: impl IntoIterator<Item = &'a PackedView>,
) -> BTreeMap<ObjectKey, Vec<&'a PackedView>> {
    let mut by_subject: BTreeMap<_, Vec<_>> = BTreeMap::new();
    events.into_iter().for_each(|event| by_subject.entry(subject_of(event)).or_default().push(event));
    by_subject
}

/// What the views of one kind are sorted by.
pub fn place(view: &PackedView) -> (&str, &str) {
    (&view.namespace, &view.name)
}

#[derive(Default)]
pub struct Objects {
    /// Each list is sorted by [`place`], and has an object once.
    pub by_kind: BTreeMap<Str, Vec<PackedView>>,
}

impl Objects {
    /// Of two views of one object, the one that came first stays.
    pub fn extend(&mut self, views: Vec<PackedView>) {
        views.into_iter().for_each(|view| self.by_kind.entry(view.kind.clone()).or_default().push(view));
        for views in self.by_kind.values_mut().filter(|views| !views.is_sorted_by(|a, b| place(a) < place(b))) {
            views.sort_by(|a, b| place(a).cmp(&place(b)));
            views.dedup_by(|later, earlier| place(later) == place(earlier));
        }
    }

    pub fn get(&self, key: &ObjectKey) -> Option<&PackedView> {
        Some(&self.of_kind(&key.0)[self.index(key)?])
    }

    pub fn get_mut(&mut self, key: &ObjectKey) -> Option<&mut PackedView> {
        let index = self.index(key)?;
        Some(&mut self.of_kind_mut(&key.0)[index])
    }

    pub fn has(&self, key: &ObjectKey) -> bool {
        self.index(key).is_some()
    }

    pub fn of_kind(&self, kind: &str) -> &[PackedView] {
        self.by_kind.get(kind).map_or(&[], |views| views)
    }

    pub fn of_kind_mut(&mut self, kind: &str) -> &mut [PackedView] {
        self.by_kind.get_mut(kind).map_or(&mut [], |views| views)
    }

    pub fn iter(&self) -> impl Iterator<Item = &PackedView> {
        self.by_kind.values().flatten()
    }

    /// Changes the views of one kind while those of the other kinds can be read.
    pub fn change_kind(&mut self, kind: &str, change: impl FnOnce(&mut Vec<PackedView>, &Self)) {
        if let Some((kind, mut views)) = self.by_kind.remove_entry(kind) {
            change(&mut views, self);
            self.by_kind.insert(kind, views);
        }
    }

    fn index(&self, (kind, namespace, name): &ObjectKey) -> Option<usize> {
        self.of_kind(kind).binary_search_by(|view| place(view).cmp(&(namespace, name))).ok()
    }
}
