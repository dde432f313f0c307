//! The `route.*` rules.

pub mod backends;
