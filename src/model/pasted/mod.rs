//! An object as pasted text shows it has the shape of the API's JSON, with the line that each field came from.
//!
//! It has two forms. [`Shown`] is a tree that is easy to build and to change, and takes 30 times the size of its text.
//! [`Packed`] holds the same in about the size of its text, and is the form in which objects are kept.

mod packed;
mod shown;

pub use packed::Packed;
pub use shown::*;
