//! `inquest demo` analyses a bundle that is built into the program, so that it can be tried without a cluster.

use std::path::PathBuf;
use std::process::ExitCode;

use super::analyze::PrintArgs;
use super::files::ForceArgs;
use super::input_args::ChoiceArgs;
use super::loaded::Loaded;
use super::output;
use crate::input::{Input, Options};

const SAMPLE: &[u8] = include_bytes!("../../samples/shop.tar.zst");

/// Analyse a built-in sample bundle
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest demo
  inquest demo -o shop.tar.zst")]
pub struct Args {
    /// Also save the sample, to try the other commands on it
    #[arg(short, long, value_name = "FILE", value_parser = output::file_name())]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: ForceArgs,
    #[command(flatten)]
    printing: PrintArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if let Some(path) = &self.output {
            self.force.writer(Vec::new()).write(path, |out| Ok(out.write_all(SAMPLE)?))?;
        }
        let loaded = Loaded::from_inputs(vec![Input::from_bytes("shop.tar.zst", SAMPLE)?], Options::default())?
            .choose(&ChoiceArgs::default())?;
        self.printing.print(&loaded, loaded.analyze(Default::default())?)?;
        if self.output.is_none() {
            output::note("To try the other commands on this sample, save it: inquest demo -o shop.tar.zst");
        }
        Ok(ExitCode::SUCCESS)
    }
}
