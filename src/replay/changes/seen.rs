//! This is the form that a change has once it is found, whether in snapshots or in recorded writes.

use crate::model::{Call, Change};

/// A change, and the snapshot that first showed it.
#[derive(Debug)]
pub struct ObservedChange {
    pub index: usize,
    pub change: Change,
    /// A controller looks after the object, so the change follows from another.
    pub is_derived: bool,
    /// The recorded write that made it.
    pub call: Option<Call>,
}

impl ObservedChange {
    /// A recorded write made it, and not a controller's routine one.
    pub fn is_requested(&self) -> bool {
        self.call.as_ref().is_some_and(|call| !call.is_routine())
    }
}
