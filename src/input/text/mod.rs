//! This reads what people paste: `kubectl describe`, `kubectl get` tables, logs and `systemctl status`, with prompts
//! and prose around them.
//!
//! Each row and each description becomes a view: the object in the shape of the API's JSON, with the line of every
//! field and the set of fields that it shows. Once all files are read, the views of an object are merged and read into
//! the same types as YAML is, so that rules need not know the difference.

mod command;
mod describe;
mod edges;
mod event;
mod fragment;
mod gather;
mod helm;
mod journal;
mod line;
mod listed;
mod literal;
mod log;
mod loose_log;
mod masked;
mod names;
mod output;
mod paste;
mod prompt;
mod quoted;
mod speech;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod transcript;
mod unit;
mod unread;
mod view;
mod wrap;

pub use gather::add_to;
pub use helm::helm_rows;
pub use literal::fit_quotes;
pub use loose_log::{adopt as adopt_loose_logs, is_log, source_of_log};
pub use masked::{Masked, masked};
pub use names::{stem_of_pod, workload_of_pod};
pub use paste::Paste;
pub use transcript::{DocumentSpan, Transcript, read};
