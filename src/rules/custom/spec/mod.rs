//! Many vendors say in a troubleshoot.sh spec what to collect from a cluster and what to check.
//!
//! This reads their files. `analyzers/` runs the analyzers, and `cli/collect/filter/spec/` the collectors and redactors.

mod documents;
mod item;
pub mod logs;
pub mod paths;
pub mod patterns;

use serde::{Deserialize, Serialize};

pub use documents::read;
pub use item::{Flag, Item, flag, is_template};

/// What the documents of one or more files ask for.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Spec {
    pub analyzers: Vec<Item>,
    pub collectors: Vec<Item>,
    pub redactors: Vec<Item>,
    /// The fields, such as `uri`, that name a place to fetch from or to send to.
    pub addresses: Vec<String>,
}

impl Spec {
    pub fn absorb(&mut self, other: Spec) {
        self.analyzers.extend(other.analyzers);
        self.collectors.extend(other.collectors);
        self.redactors.extend(other.redactors);
        self.addresses.extend(other.addresses);
    }
}
