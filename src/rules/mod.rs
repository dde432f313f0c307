//! Holds the rules, which are pure functions from a snapshot's facts to findings. A rule is one file, with its manual
//! entry, and opens with the fault that it finds.

mod admission;
mod autoscaler;
pub mod change;
pub mod checks;
mod cloud;
mod control_plane;
pub mod custom;
pub mod dependency;
pub mod floor;
pub mod gke;
pub mod lb;
pub mod manifest;
pub mod metric;
pub mod node;
mod object;
pub mod pod;
pub mod probe;
mod registry;
mod rollout;
pub mod route;
pub mod service;
mod verdict;
pub mod workload;

pub use registry::{Registry, Rules, codes};
pub use verdict::{Verdict, each};
