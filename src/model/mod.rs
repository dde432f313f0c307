//! The model has small typed objects that hold only what rules read, the snapshot that owns them, and findings.

pub mod alert;
mod call;
pub mod clock;
pub mod cloud;
mod cluster;
mod condition;
mod coverage;
mod dataset;
mod effect;
mod event;
mod evidence;
mod finding;
mod found;
mod history;
pub mod json;
pub mod json_path;
pub mod kinds;
mod known;
mod label_index;
pub mod label_names;
pub mod label_syntax;
mod labels;
pub mod lenient;
mod list;
pub mod log;
mod meta;
mod node;
mod other;
mod output;
mod pasted;
mod pod;
mod pod_summary;
mod policy;
mod pool;
mod port;
pub mod quantity;
mod reason;
pub mod refusal;
pub mod series;
mod service;
pub mod shared;
pub mod similar;
mod small_kinds;
mod snapshot;
mod subject;
mod text;
mod unit;
mod word;
mod workload;

pub use call::*;
pub use cluster::*;
pub use condition::*;
pub use coverage::*;
pub use dataset::*;
pub use effect::*;
pub use event::*;
pub use evidence::*;
pub use finding::*;
pub use found::*;
pub use history::*;
pub use known::*;
pub use label_index::*;
pub use labels::*;
pub use list::List;
pub use log::{Log, LogSource};
pub use meta::*;
pub use node::*;
pub use other::*;
pub use output::*;
pub use pasted::*;
pub use pod::*;
pub use pod_summary::PodSummary;
pub use policy::*;
pub use pool::Pooled;
pub use port::*;
pub use reason::*;
pub use service::*;
pub use small_kinds::*;
pub use snapshot::*;
pub use subject::*;
pub use text::*;
pub use unit::*;
pub use word::Word;
pub use workload::*;

/// How many seconds a healthy object may take over one step of starting or going.
pub const PATIENCE: i64 = 120;

/// For how many seconds after it was last seen a warning still speaks of now.
pub const RECENT: i64 = 900;

/// A string that keeps up to 24 bytes inline, which covers most names, keys and label values.
pub type Str = compact_str::CompactString;
