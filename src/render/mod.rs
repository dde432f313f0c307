//! One file per output format.

pub mod diff;
pub mod json;
pub mod terminal;
pub mod text;
pub mod timeline;
pub mod zone;
