//! `inquest analyze`

use std::process::ExitCode;

use super::output;
use super::reading::InputArgs;
use crate::render;

/// Rank root causes, with their symptoms folded under them
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List every symptom, citation and gap
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let loaded = self.input.load()?;
        let mut analysis = loaded.analyze()?;
        loaded.quote(analysis.evidence_mut())?;
        match self.format {
            Format::Text => output::to_page(|page| render::text::analysis(page, &analysis, self.verbose))?,
            Format::Json => output::to_stdout(|out| render::json::write(out, &analysis))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
