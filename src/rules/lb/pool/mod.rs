//! Checks the address pools in the cluster. Each way in which they can fail a Service has its own file.

mod address_pool;
mod allocate;
pub mod exhausted;
pub mod ip_unavailable;
pub mod legacy_config;
pub mod no_pool;
pub mod not_eligible;
pub mod range;

pub use address_pool::{AddressPool, AddressRequest, Allocator};
pub use allocate::{allocate, reported};
