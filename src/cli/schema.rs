//! `inquest schema`

use std::process::ExitCode;

use schemars::generate::SchemaSettings;

use super::output;
use crate::{model, render, replay};

/// Print the JSON Schema of an output, or of a bundle's manifest
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest schema analyze
  inquest schema manifest")]
pub struct Args {
    /// The command whose JSON output to describe, or `manifest`
    #[arg(value_enum)]
    of: Document,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Document {
    #[value(alias = "check")]
    Analyze,
    Trace,
    Inspect,
    Manifest,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let output = SchemaSettings::default().for_serialize().into_generator();
        let schema = match self.of {
            Document::Analyze => output.into_root_schema_for::<replay::Analysis>(),
            Document::Trace => output.into_root_schema_for::<super::trace::Traces>(),
            Document::Inspect => output.into_root_schema_for::<replay::inventory::Inventory>(),
            Document::Manifest => schemars::schema_for!(model::BundleManifest),
        };
        output::to_stdout(|out| render::json::write(out, &schema))?;
        Ok(ExitCode::SUCCESS)
    }
}
