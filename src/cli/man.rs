//! `inquest man` writes a man page for each command, made from its help text.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap_mangen::Man;

use super::files::ForceArgs;

/// Write the man pages into a folder
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest man -o ~/.local/share/man/man1")]
pub struct Args {
    /// The folder, which is created if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    force: ForceArgs,
}

impl Args {
    pub fn run(self, program: clap::Command) -> anyhow::Result<ExitCode> {
        let mut program = program.disable_help_subcommand(true);
        program.build();
        let pages: Vec<_> = program.get_subcommands().chain([&program]).cloned().map(Man::new).collect();
        let writer = self.force.writer(Vec::new()).shared();
        let path = |page: &Man| self.output.join(page.get_filename());
        pages.iter().try_for_each(|page| writer.check_free(&path(page)))?;
        std::fs::create_dir_all(&self.output)
            .with_context(|| format!("cannot write into {}; choose another folder", self.output.display()))?;
        pages.iter().try_for_each(|page| writer.write(&path(page), |out| Ok(page.render(out)?)))?;
        Ok(ExitCode::SUCCESS)
    }
}
