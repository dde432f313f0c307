//! This module holds both a worker of `analyze --each` and the parent's handle on it.
//!
//! A worker is this program, started with the same arguments. It reads jobs from stdin and writes replies to stdout, a
//! line of JSON each. It serves several inputs, because compiling patterns is most of the time that a small one takes.
//! The masker forgets between inputs. Pooled labels cannot be freed, so a worker ends once it has read its share.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};

use super::json;
use crate::cli::input_args::can_be_reopened;
use crate::cli::private_key;
use crate::mask;
use crate::render::each::Brief;
use crate::replay::Analysis;

/// Set for a worker, to the number of its threads.
const VARIABLE: &str = "INQUEST_EACH_WORKER";
/// A worker ends after this many unpacked bytes. That bounds what earlier inputs leave in its memory.
const SHARE: u64 = 128 << 20;
/// What an input counts for beyond its bytes.
const OVERHEAD: u64 = 2 << 20;
/// As much as the main thread has, on which a single input is analysed.
const STACK_SIZE: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
pub struct Job {
    /// JSON has no form for a path that is not UTF-8.
    path: OsString,
    /// It was found in a folder, and not named by the user.
    is_found: bool,
}

impl Job {
    pub fn given(path: PathBuf) -> Self {
        Self { path: path.into(), is_found: false }
    }

    pub fn found(path: PathBuf) -> Self {
        Self { path: path.into(), is_found: true }
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }

    fn check(&self) -> anyhow::Result<()> {
        // As in any folder: a link could point at any file of the person who analyses the bundles.
        ensure!(!self.is_found || !self.path().is_symlink(), "it is a link; to follow it, name it as an input");
        ensure!(can_be_reopened(self.path()), "--each reads only files and folders; save this input to a file");
        Ok(())
    }
}

/// What `analyze` makes of one input.
pub struct Analysed {
    pub analysis: Analysis,
    pub status: ExitCode,
    /// The unpacked bytes that were read for it, if that is known.
    pub size: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub brief: Brief,
    /// Its entry in the JSON output, if that was asked for or it is an error.
    pub entry: String,
    /// For stderr.
    pub error: Option<String>,
    /// The exit status of `analyze` on this input alone.
    pub status: u8,
    /// The worker is to get no more jobs.
    is_last: bool,
}

impl Reply {
    pub fn failed(job: &Job, error: &str) -> Self {
        let (input, error) = (job.path.to_string_lossy(), private_key::hide(error));
        Self {
            brief: Brief::failed(&input, &error),
            entry: json::error_entry(&input, &error),
            error: Some(format!("inquest: {input}: {error}")),
            status: 2,
            // Nothing tells how much was read before the error.
            is_last: true,
        }
    }
}

/// The number of threads, if this process is a worker.
pub fn threads() -> Option<usize> {
    std::env::var(VARIABLE).ok()?.parse().ok()
}

/// The worker's side.
pub fn serve(
    threads: usize,
    wants_json: bool,
    analyze: impl Fn(&Path) -> anyhow::Result<Analysed> + Sync,
) -> anyhow::Result<ExitCode> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build()?.install(|| {
        let mut spent = 0;
        for line in io::stdin().lines() {
            let job: Job = serde_json::from_str(&line?)?;
            mask::forget();
            let reply = match job.check().and_then(|()| analyze(job.path())) {
                Ok(Analysed { analysis, status, size }) => {
                    let input = job.path.to_string_lossy();
                    spent += size.unwrap_or(SHARE) + OVERHEAD;
                    Reply {
                        brief: Brief::new(&input, &analysis),
                        entry: if wants_json { json::entry(&input, &analysis) } else { String::new() },
                        error: None,
                        status: u8::from(status != ExitCode::SUCCESS),
                        is_last: spent >= SHARE,
                    }
                }
                Err(error) => Reply::failed(&job, &format!("{error:#}")),
            };
            writeln!(io::stdout(), "{}", serde_json::to_string(&reply)?)?;
        }
        Ok(ExitCode::SUCCESS)
    })
}

/// The parent's side. It starts a process when it has none.
pub struct Worker {
    threads: usize,
    process: Option<Process>,
}

struct Process {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    pub fn new(threads: usize) -> Self {
        Self { threads, process: None }
    }

    pub fn ask(&mut self, job: &Job) -> Reply {
        self.try_ask(job).unwrap_or_else(|error| Reply::failed(job, &format!("{error:#}")))
    }

    fn try_ask(&mut self, job: &Job) -> anyhow::Result<Reply> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(self.threads).context("cannot start a worker")?,
        };
        let Ok(reply) = process.exchange(job) else {
            bail!("its analysis crashed ({}); run `inquest analyze` on this input alone", process.end()?);
        };
        self.process = (!reply.is_last).then_some(process);
        Ok(reply)
    }
}

impl Process {
    fn start(threads: usize) -> anyhow::Result<Self> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .env(VARIABLE, threads.to_string())
            // The worker makes a pool of its own, so the global one stays idle.
            .env("RAYON_NUM_THREADS", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let replies = BufReader::new(child.stdout.take().context("it has no output")?);
        Ok(Self { child, replies })
    }

    fn exchange(&mut self, job: &Job) -> anyhow::Result<Reply> {
        let jobs = self.child.stdin.as_mut().context("it has no input")?;
        writeln!(jobs, "{}", serde_json::to_string(job)?)?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    /// Waiting closes its input, at which it ends.
    fn end(&mut self) -> io::Result<std::process::ExitStatus> {
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
