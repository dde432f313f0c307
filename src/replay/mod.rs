//! Across findings and snapshots: causal links, finding history, differences and the timeline.

mod analysis;
pub mod causes;

pub use analysis::*;
