//! Holds the known failures as data: this message means that, and this is the fix.
//!
//! The entries are the files of `catalogue/`, which are built into the binary, and the `match` entries of users' rule
//! files. This module reads entries and matches messages. It knows nothing of clusters.

mod built_in;
mod entry;
pub mod fields;
mod literals;
mod matcher;
mod pattern;
pub mod template;
#[cfg(test)]
mod tests;
mod values;

pub use built_in::{RuleMessages, built_in, extended, signs};
pub use entry::{AtFault, Entry, EntryText, SubjectCondition, UsualCause, Variable, named};
pub use matcher::{Catalogue, EntryMatch};
pub use pattern::EntryPattern;
pub use values::EntryValues;
