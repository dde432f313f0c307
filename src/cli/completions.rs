//! `inquest completions` prints a shell's completion script, which is made from the definitions of the commands.

use std::process::ExitCode;

use super::output;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest completions bash > ~/.local/share/bash-completion/completions/inquest
  inquest completions zsh > ~/.zfunc/_inquest")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, mut program: clap::Command) -> anyhow::Result<ExitCode> {
        // The generator panics on a failed write, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "inquest", &mut script);
        output::to_stdout(|out| out.write_all(&script))?;
        Ok(ExitCode::SUCCESS)
    }
}
