//! A build without polars still has the commands `query` and `export`. They only say that the feature is missing.

use std::ffi::OsString;
use std::process::ExitCode;

/// Not in this build, which lacks the feature `tables`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo install --locked --path . && inquest query --tables
  cargo install --locked --path . && inquest export bundle.tar.zst -o lake")]
pub struct Args {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        anyhow::bail!("this build has no tables; build it without --no-default-features to get `query` and `export`")
    }
}
