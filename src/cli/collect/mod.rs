//! `inquest collect` runs the collector script that is built into the program, or prints it.

mod filter;
#[cfg(test)]
mod generated;

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::Context;

use super::output;

const COLLECTOR: &str = include_str!("../../../collectors/collect.sh");

/// Collect a cluster into a masked bundle, with the built-in collect.sh
#[derive(clap::Args)]
#[command(override_usage = "inquest collect [COLLECTOR OPTIONS]\n       inquest collect --print [collector|probe|rbac]", after_help = help())]
pub struct Args {
    /// Print the script, the availability probe or the ClusterRole, to read it or send it to someone
    #[arg(long, value_enum, value_name = "WHAT", num_args = 0..=1, default_missing_value = "collector", conflicts_with = "options")]
    print: Option<File>,
    #[arg(long, hide = true, num_args = 1..)]
    filter: Vec<String>,
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    Collector,
    Probe,
    Rbac,
}

/// The script's own list of options, so that the two cannot differ.
fn help() -> String {
    let options = COLLECTOR
        .lines()
        .skip_while(|line| !line.starts_with("  -o, --output"))
        .take_while(|line| !line.starts_with("Exit status"));
    format!(
        "Collector options:\n{}\n\n\
Examples:
  inquest collect -o bundle.tar.zst
  inquest collect --context prod-eu -n shop --watch --duration 20m
  inquest collect --print > collect.sh",
        options.collect::<Vec<_>>().join("\n")
    )
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if !self.filter.is_empty() {
            return filter::run(&self.filter).map(|()| ExitCode::SUCCESS);
        }
        let text = match self.print {
            Some(File::Collector) => COLLECTOR,
            Some(File::Probe) => include_str!("../../../collectors/probe.sh"),
            Some(File::Rbac) => include_str!("../../../collectors/rbac.yaml"),
            None => return collect(self.options),
        };
        output::to_stdout(|out| out.write_all(text.as_bytes()))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The script is too long for an argument, so bash reads it from a file, and removes that before it starts.
pub fn script() -> anyhow::Result<(Command, tempfile::TempPath)> {
    const LOADER: &str = r#"script=$(<"$1") || exit 2; rm -f -- "$1"; shift; eval "unset script; $script""#;
    let unwritable = || format!("cannot write in {}; set TMPDIR to another folder", std::env::temp_dir().display());
    let file = tempfile::NamedTempFile::with_prefix("inquest.").with_context(unwritable)?.into_temp_path();
    std::fs::write(&file, COLLECTOR).with_context(unwritable)?;
    let mut bash = Command::new("bash");
    bash.args(["-c", LOADER, "collect.sh"]).arg(&file);
    bash.env("INQUEST_COLLECT_BINARY", std::env::current_exe().unwrap_or_default());
    Ok((bash, file))
}

fn collect(options: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let (mut bash, _file) = script()?;
    hand_over(bash.args(options)).context(
        "cannot run bash, which the collector needs; install it, or run the output of `inquest collect --print` elsewhere",
    )
}

/// Becomes the script, so that Ctrl-C reaches it alone and it can still close the bundle.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> std::io::Result<ExitCode> {
    Ok(ExitCode::from(if command.status()?.success() { 0 } else { 2 }))
}
