//! This module turns bytes into snapshots. It walks the input, recognises each file, cuts lists into items, and parses
//! them on all cores.

mod assemble;
pub mod audit;
mod bundle;
pub mod cloud;
pub mod cut;
mod encryption;
mod form;
mod identify;
mod item;
pub mod layout;
pub mod limits;
mod listing;
mod load;
mod locate;
mod merge;
mod metrics;
mod monitoring_gaps;
pub mod notes;
mod order;
pub mod per_thread;
pub mod quote;
mod reader;
mod readers;
pub mod recognise;
pub mod reread;
mod saved_logs;
pub mod secrets;
pub mod selector_file;
mod small_file;
pub mod source;
mod stream;
mod terminal;
pub mod text;
pub mod unread;
mod walk;
pub mod written;
pub mod yaml;

pub use bundle::{Integrity, integrity};
pub use encryption::Keys;
pub use limits::Limits;
pub use load::{Options, load};
pub use source::Input;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {name}: {cause}; check the path and its permissions")]
    Open { name: String, cause: std::io::Error },
    #[error("{name} is refused: {reason}")]
    Refused { name: String, reason: String },
    #[error("{name} is a bundle of format version {version}, and this inquest reads up to version {newest}; use a newer inquest", newest = crate::model::FORMAT_VERSION)]
    NewerFormat { name: String, version: u64 },
    #[error(
        "{first} and {second} are dumps of different clusters; give each cluster's folder or archive as an input of its own"
    )]
    MixedClusters { first: String, second: String },
}
