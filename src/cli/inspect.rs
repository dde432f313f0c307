//! `inquest inspect` shows what an input holds and lacks, and whether its checksums match.

use std::path::PathBuf;
use std::process::ExitCode;

use super::input_args::LimitArgs;
use super::loaded::Loaded;
use super::output::{self, TextOrJson};
use crate::input::Options;
use crate::render;
use crate::replay::inventory::inventory;

/// Show what an input holds, what it lacks, and whether its checksums match
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest inspect bundle.tar.zst
  inquest inspect bundle.tar.zst --verbose")]
pub struct Args {
    /// Bundles, archives, folders or files; - for standard input
    #[arg(value_name = "INPUT", required = true)]
    paths: Vec<PathBuf>,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// List every snapshot's kinds, every failed read and every file
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut loaded = Loaded::read(&self.paths, Options { check_hashes: true, ..self.limits.options() })?;
        // A bundle in which every read failed still has a story to tell.
        if loaded.dataset.bundles.is_empty() {
            loaded.require_evidence()?;
        }
        let inventory = inventory(&loaded.dataset, &loaded.inputs);
        match self.format {
            TextOrJson::Text => output::to_page(|page| render::inventory::inventory(page, &inventory, self.verbose)),
            TextOrJson::Json => output::to_stdout(|out| render::json::write(out, &inventory)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
