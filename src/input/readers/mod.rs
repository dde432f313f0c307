//! There is one reader for each kind of evidence that a file can hold. The order matters, since a file may look like
//! several.

mod documents;
mod journals;
mod logs;
mod metrics;
mod pastes;
mod plain;

use super::reader::Reader;

/// The first that recognises a file reads it.
pub const READERS: &[&dyn Reader] = &[
    &logs::Logs,
    &journals::Journals,
    &plain::Binary,
    &plain::EncodedMail,
    &metrics::Metrics,
    &pastes::Pastes,
    &documents::Documents,
    &plain::PlainText,
];
