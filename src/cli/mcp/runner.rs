//! The runner runs a tool call's command on the server's inputs, and on nothing else.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use itertools::Itertools;

use super::call::Call;
use super::tools::{INSPECT, Needs};
use crate::input::Input;

/// A command is stopped when it has printed this much. No assistant reads that far.
pub const LONGEST_OUTPUT: u64 = 8 << 20;
const LONGEST_NOTES: u64 = 4 << 10;

pub struct Runner {
    program: PathBuf,
    /// Absolute.
    inputs: Vec<PathBuf>,
    input_options: Vec<OsString>,
    rule_options: Vec<OsString>,
}

/// What a command printed.
pub struct Printed {
    pub output: String,
    /// Its stderr: warnings, or the error.
    pub notes: String,
    pub is_cut: bool,
    pub has_failed: bool,
}

impl Runner {
    pub fn new(inputs: &[PathBuf], input_options: Vec<OsString>, rule_options: Vec<OsString>) -> io::Result<Self> {
        let inputs = inputs.iter().map(std::path::absolute).try_collect()?;
        Ok(Self { program: std::env::current_exe()?, inputs, input_options, rule_options })
    }

    /// A wrong path or a missing key is for the person who starts the server to see, and not for the assistant.
    pub fn require_readable_inputs(&self) -> anyhow::Result<()> {
        let Printed { notes, has_failed, .. } = self.run(&Call::plain(&INSPECT))?;
        ensure!(!has_failed, "{}", notes.trim().trim_start_matches("inquest: "));
        Ok(())
    }

    pub fn run(&self, call: &Call) -> anyhow::Result<Printed> {
        // A command could take an input that has gone for a name, and `why` without an input asks the live cluster.
        self.inputs.iter().try_for_each(|path| Input::open(path).map(drop))?;
        let empty = tempfile::tempdir().context("cannot make a temporary folder")?;
        let mut stderr = tempfile::tempfile().context("cannot make a temporary file")?;
        let started = self.command(call, empty.path()).stderr(stderr.try_clone()?).spawn();
        let mut child = started.with_context(|| format!("cannot run {}", self.program.display()))?;
        let read = child.stdout.as_mut().context("the command has no output").and_then(|it| head(it, LONGEST_OUTPUT));
        if read.as_ref().map_or(true, |(_, is_cut)| *is_cut) {
            child.kill()?;
        }
        let status = child.wait()?;
        let (output, is_cut) = read?;
        stderr.rewind()?;
        let (mut notes, has_more_notes) = head(stderr, LONGEST_NOTES)?;
        if has_more_notes {
            notes += "\n(More warnings are left out.)";
        }
        if status.code().is_none() && !is_cut {
            notes += &format!("\nThe command crashed ({status}).");
        }
        Ok(Printed { output, notes, is_cut, has_failed: !status.success() && !is_cut })
    }

    /// It runs in an empty folder, where no word names a file. It finds no kubectl there, and inherits no credentials.
    fn command(&self, call: &Call, empty: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(empty).env_clear().env("PATH", empty).env("TMPDIR", empty);
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        command.arg(call.command).arg(format!("--threads={}", rayon::current_num_threads())).args(&call.options);
        if call.needs != Needs::Inputs {
            command.args(&self.rule_options);
        }
        if call.needs == Needs::Rules {
            command.arg("--").args(&call.before_inputs);
        } else {
            command.args(&self.input_options).arg("--").args(&call.before_inputs).args(&self.inputs);
        }
        command.args(&call.after_inputs);
        command
    }
}

/// The first bytes as text, and whether more follow.
fn head(mut reader: impl Read, most: u64) -> anyhow::Result<(String, bool)> {
    let mut bytes = Vec::new();
    reader.by_ref().take(most).read_to_end(&mut bytes)?;
    let has_more = reader.read(&mut [0])? > 0;
    Ok((String::from_utf8_lossy(&bytes).into(), has_more))
}
