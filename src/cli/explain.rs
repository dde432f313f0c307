//! `inquest explain`

use std::process::ExitCode;

use anyhow::bail;
use itertools::Itertools;

use super::output;
use crate::render::{catalogue, json};
use crate::rules;

/// Print the manual entry of a finding code, or list the codes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest explain
  inquest explain service.selector-typo
  inquest explain lb")]
pub struct Args {
    /// A code, or a family such as `service`
    code: Option<String>,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        // A finding's id starts with its code.
        let wanted = self
            .code
            .as_deref()
            .map(|code| code.split(':').next().unwrap_or(code).trim_end_matches(['.', '*']).to_lowercase());
        let is_wanted =
            |id: &str| wanted.as_ref().is_none_or(|wanted| id == wanted || id.split('.').any(|part| part == wanted));
        let codes = rules::codes().filter(|code| is_wanted(code.id)).collect_vec();
        match (self.format, &codes[..]) {
            (_, []) => {
                let wanted = wanted.unwrap_or_default();
                let nearest =
                    rules::codes().min_by_key(|code| strsim::osa_distance(code.id, &wanted)).map_or("", |code| code.id);
                bail!(
                    "there is no finding code {wanted:?}; the nearest is {nearest}, and `inquest explain` lists them all"
                )
            }
            (Format::Text, [code]) => output::to_page(|page| catalogue::entry(page, code)),
            (Format::Text, _) => output::to_page(|page| catalogue::index(page, &codes)),
            (Format::Json, _) => {
                output::to_stdout(|out| json::write(out, &serde_json::json!({"schema_version": 1, "codes": codes})))
            }
            (Format::Markdown, _) => output::to_stdout(|out| catalogue::markdown(out, &codes)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
