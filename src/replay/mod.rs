//! This module runs the rules on a cluster's snapshots, and works out all that involves time: the history of findings,
//! differences, the timeline, and the facts of a postmortem. It prints nothing; `render` does.

mod analysis;
mod availability;
mod changes;
mod conclusion;
mod cut;
pub mod diff;
pub mod filter;
mod history;
pub mod inventory;
pub mod pool_trace;
pub mod postmortem;
mod rebuild;
mod relations;
mod run;
pub mod timeline;
pub mod trace;
mod versions;
pub mod workload_trace;

pub use analysis::*;
pub use conclusion::Conclusion;
pub use cut::cut_at;
pub use history::{AT_THE_TIME, own_words};
pub use rebuild::{lend_logs, rebuild};
pub use run::analyze;
#[cfg(feature = "tables")]
pub use run::of_snapshot;
