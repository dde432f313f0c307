//! Works out what happened to a GKE cluster's node pools, from operations, audit entries, pool state, nodes and
//! snapshots.
//!
//! An upgrade's evidence is unresolved, like a finding's: pass [`Upgrade::evidence_mut`] to `input::quote::resolve`
//! before showing it.

mod chain;
mod failure;
mod observe;
mod offer;
mod quota;
mod refused;
pub mod sources;
mod steps;
mod upgrade;

pub use chain::{recent_upgrades, upgrades};
pub use failure::GkeFailure;
pub use offer::Offer;
pub use quota::{cores_per_node, regional_quota};
pub use refused::refused_calls;
pub use upgrade::{AcceptedCall, Outcome, RefusedCall, Role, Status, Step, Strategy, Upgrade};
