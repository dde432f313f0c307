//! `inquest mcp` offers the commands as tools to a person's own assistant, over the Model Context Protocol on stdio.
//!
//! A tool call runs the command of the same name in a child process. So the answer is the command's own, nothing that
//! it prints can reach the protocol's stream, and its memory goes back when it ends.

mod answer;
mod call;
mod runner;
mod server;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use super::config::ConfigArgs;
use super::input_args::{LimitArgs, require_reopenable};
use runner::Runner;

/// Offer the analysis as tools to your own assistant, over the Model Context Protocol
///
/// It speaks on standard input and output, so the assistant starts it. The tools only read these inputs, and mask credentials.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest mcp bundle.tar.zst
  inquest mcp before.tar.zst after.tar.zst --rules team/rules")]
pub struct Args {
    /// Bundles, archives, folders or files
    #[arg(value_name = "INPUT", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        require_reopenable(self.paths.iter().chain(self.limits.key_files()), "mcp")?;
        require_reopenable(&self.config.get()?.files, "mcp")?;
        let runner = Runner::new(&self.paths, self.limits.arguments()?, self.config.arguments()?)?;
        runner.require_readable_inputs()?;
        server::serve(runner)?;
        Ok(ExitCode::SUCCESS)
    }
}
