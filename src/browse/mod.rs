//! This module looks at a snapshot as kubectl looks at a cluster: it resolves the names of kinds, chooses objects and
//! makes their columns. `get`, `match` and `serve` share it.

pub mod columns;
mod custom;
mod log;
pub mod matching;
mod resource;
mod selection;
pub mod whole;

pub use crate::model::json_path::plain;
pub use custom::{Definition, definitions};
pub use log::log_lines;
pub use resource::{ResourceType, resolve};
pub use selection::{Namespaces, Selection};
