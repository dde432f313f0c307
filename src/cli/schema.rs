//! `inquest schema` prints the JSON Schema of a command's output, or of a bundle's manifest.

use std::process::ExitCode;

use clap::ValueEnum;
use schemars::generate::SchemaSettings;

use super::output;
use crate::{browse, model, render, replay};

/// Print the JSON Schema of an output, or of a bundle's manifest
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest schema analyze
  inquest schema manifest")]
pub struct Args {
    /// The command whose JSON output to describe, `each` for `analyze --each`, or `manifest`; without it, the names are listed
    #[arg(value_enum)]
    of: Option<Document>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Document {
    #[value(alias = "check")]
    Analyze,
    Timeline,
    Diff,
    Trace,
    Match,
    Inspect,
    Manifest,
    Each,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Some(document) = self.of else {
            let mut names = Document::value_variants().iter().filter_map(Document::to_possible_value);
            output::to_stdout(|out| names.try_for_each(|name| writeln!(out, "{}", name.get_name())))?;
            return Ok(ExitCode::SUCCESS);
        };
        let output = SchemaSettings::default().for_serialize().into_generator();
        let schema = match document {
            Document::Analyze => output.into_root_schema_for::<replay::Analysis>(),
            Document::Each => output.into_root_schema_for::<super::each::Schema>(),
            Document::Timeline => output.into_root_schema_for::<replay::timeline::Timeline>(),
            Document::Diff => output.into_root_schema_for::<replay::diff::Diff>(),
            Document::Trace => output.into_root_schema_for::<super::trace::Traces>(),
            Document::Match => output.into_root_schema_for::<browse::matching::Matches>(),
            Document::Inspect => output.into_root_schema_for::<replay::inventory::Inventory>(),
            Document::Manifest => schemars::schema_for!(model::BundleManifest),
        };
        output::to_stdout(|out| render::json::write(out, &schema))?;
        Ok(ExitCode::SUCCESS)
    }
}
