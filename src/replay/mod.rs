//! Across findings and snapshots: causal links, finding history, differences and the timeline.

mod analysis;
mod availability;
pub mod causes;
mod changes;
pub mod diff;
mod history;
mod settings;
pub mod timeline;
mod versions;
mod witness;

pub use analysis::*;
