//! [`Found`] is an object of any kind, together with the place where it was read, so that a rule can cite it.

use std::ops::Deref;
use std::sync::Arc;

use super::{Condition, Evidence, Known, Labels, Meta, Origin, Subject, Word};

/// A Kubernetes object of any kind.
pub trait Resource {
    fn meta(&self) -> &Meta;

    /// Its `status.conditions`.
    fn conditions(&self) -> &[Condition] {
        &[]
    }

    /// The API group that it states, for a kind without a type of its own.
    fn stated_group(&self) -> &str {
        ""
    }
}

macro_rules! resource {
    (with conditions $($type:ty),+) => {$(
        impl $crate::model::Resource for $type {
            fn meta(&self) -> &$crate::model::Meta {
                &self.metadata
            }

            fn conditions(&self) -> &[$crate::model::Condition] {
                &self.status.conditions
            }
        }
    )+};
    ($($type:ty),+) => {$(
        impl $crate::model::Resource for $type {
            fn meta(&self) -> &$crate::model::Meta {
                &self.metadata
            }
        }
    )+};
}
pub(super) use resource;

/// An object and where it was read. Snapshots share the data of objects that did not change.
#[derive(Debug)]
pub struct Found<T: ?Sized> {
    /// The kind, with the group appended when it is a namesake of a built-in one (`Node.longhorn.io`).
    pub kind: Word,
    pub origin: Origin,
    /// A hash of the object's text: equal fingerprints mean that nothing changed.
    pub fingerprint: u64,
    pub known: Known,
    pub data: Arc<T>,
}

impl<T: ?Sized> Clone for Found<T> {
    fn clone(&self) -> Self {
        self.holding(self.data.clone())
    }
}

impl<T: ?Sized> Deref for Found<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T: ?Sized> Found<T> {
    /// Cites a field such as `spec.ports[0].targetPort`. Its line and quote are looked up later.
    pub fn cite(&self, field: impl Into<String>) -> Evidence {
        Evidence::field(self.origin, field.into())
    }

    /// Cites a field that may be missing, and then stands for the place where it would be.
    pub fn cite_absent(&self, field: impl Into<String>) -> Evidence {
        Evidence { is_absent: true, ..self.cite(field) }
    }

    /// Whether the source shows a field, given without indexes. If not, the field reads as empty whatever it holds.
    pub fn knows(&self, field: &str) -> bool {
        self.known.has(field)
    }

    /// Other data that stands for the same object.
    pub fn holding<U: ?Sized>(&self, data: Arc<U>) -> Found<U> {
        let Self { kind, origin, fingerprint, known, .. } = self;
        Found { kind: *kind, origin: *origin, fingerprint: *fingerprint, known: known.clone(), data }
    }
}

impl<T: Resource + ?Sized> Found<T> {
    pub fn name(&self) -> &str {
        &self.meta().name
    }

    pub fn namespace(&self) -> &str {
        &self.meta().namespace
    }

    /// The API group; empty for the core one.
    pub fn group(&self) -> &str {
        super::kinds::named(&self.kind).map_or_else(|| self.stated_group(), |kind| kind.group)
    }

    pub fn labels(&self) -> &Labels {
        &self.meta().labels
    }

    pub fn subject(&self) -> Subject {
        Subject::new(&self.kind, self.namespace(), self.name())
    }
}

/// An object of any kind, for code that reads only metadata.
pub type AnyObject = Found<dyn Resource + Send + Sync>;

impl<T: Resource + Send + Sync + 'static> Found<T> {
    pub fn erased(&self) -> AnyObject {
        self.holding(self.data.clone() as _)
    }
}
