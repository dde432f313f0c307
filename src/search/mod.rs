//! This module searches the logs of many pods at once.
//!
//! An archive gives its logs one after another, and the secrets that must be masked may stand after them. So a search
//! has two steps. The [`Sieve`] reads whole buffers and sets aside the few lines that may match. Once the input is
//! known, only those are split, dated, masked, matched again and merged by time.

mod choice;
mod cursor;
mod grep;
mod merge;
mod patterns;
mod sieve;
#[cfg(test)]
mod tests;

pub use choice::{Choice, Chosen};
pub use cursor::Query;
pub use grep::Grep;
pub use merge::{Hit, Outcome, lines};
pub use patterns::{Earlier, Novelty, Patterns, patterns};
pub use sieve::{Background, Sieve};
