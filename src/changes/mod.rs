//! Finds what was changed in an object.
//!
//! One comparison of whole objects serves snapshots, revisions, audit logs, watches and the clouds' records. Nobody
//! can foresee which field will matter, so every field counts unless `ignored.rs` lists it.

mod authors;
mod compare;
mod config;
pub mod edits;
mod ignored;
pub mod lists;
mod masked;
mod recent;
pub mod revisions;
pub mod scalings;
#[cfg(test)]
mod tests;
mod wholes;
mod words;

pub use self::authors::Author;
pub use self::compare::{Comparison, Difference, join};
pub use self::config::config_read_by;
pub use self::ignored::{FieldSet, is_bookkeeping};
pub use self::recent::{RecentChange, RecentRollouts};
pub use self::wholes::Wholes;
pub use self::words::{Edit, SPELT_OUT, phrase, spell};
