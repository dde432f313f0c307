//! This module finds what was done to objects, by whom and when. It joins two sources: the differences between
//! snapshots, and recorded writes.

mod compared;
mod recorded;
mod seen;

pub use self::compared::{cordon_stamp, creator};
pub use self::recorded::{SAME_WRITE, action, of_call};
pub use self::seen::ObservedChange;
use crate::changes::Wholes;
use crate::model::Snapshot;

pub fn across(wholes: &Wholes, snapshots: &[Snapshot]) -> Vec<ObservedChange> {
    recorded::merge(snapshots, compared::across(wholes, snapshots))
}
