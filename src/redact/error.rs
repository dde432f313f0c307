//! These are the reasons for which a bundle cannot be made.

use std::io;

use crate::input;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] input::Error),
    #[error("cannot use a temporary file: {0}; set TMPDIR to a folder with room for the unpacked input")]
    Spool(#[from] io::Error),
    #[error("{0} changed while it was being read; run the command again")]
    Changed(String),
}
