//! `inquest analyze --each` takes every input for a cluster of its own.
//!
//! The inputs are analysed by worker processes, one input at a time in each. Threads would not do, since the pools of
//! labels and the masker's secrets belong to a process. An input that crashes its worker also costs only its own row.

mod json;
mod queue;
pub mod worker;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

pub use self::json::Schema;
use self::worker::{Job, Reply};
use super::output::{self, AnalysisFormat};
use crate::input::layout::bundles;
use crate::render::each::{self, Brief};

pub fn run(paths: &[PathBuf], format: AnalysisFormat, verbose: bool) -> anyhow::Result<ExitCode> {
    let jobs = paths.iter().flat_map(|path| jobs(path)).unique_by(|job| job.path().to_owned()).collect_vec();
    let style = ProgressStyle::with_template("analysing {wide_bar} {pos}/{len}")?;
    // JSON is printed as it arrives, and would tear the bar.
    let is_json = format == AnalysisFormat::Json;
    let progress = if is_json { ProgressBar::hidden() } else { ProgressBar::new(jobs.len() as u64).with_style(style) };
    let (mut status, mut said) = (0, std::collections::HashSet::new());
    queue::run(&jobs, |replies| {
        let mut replies = replies.inspect(|reply: &Reply| {
            status = status.max(reply.status);
            // The same advice under each of many inputs would bury their errors.
            let is_news = |line: &&str| said.insert(line.to_string());
            progress
                .suspend(|| reply.error.iter().flat_map(|error| error.lines()).filter(is_news).for_each(output::note));
            progress.inc(1);
        });
        if is_json {
            output::to_stdout(|out| json::write(out, replies.by_ref().map(|reply| (reply.entry, reply.brief))))?;
        }
        // If the reader of the JSON has left, the rest still decide the exit status.
        let briefs: Vec<Brief> = replies.map(|reply| reply.brief).collect();
        progress.finish_and_clear();
        match format {
            AnalysisFormat::Text => output::to_page(|page| each::text(page, &briefs, verbose)),
            AnalysisFormat::Markdown => {
                output::to_stdout(|out| out.write_all(each::markdown(&briefs, verbose).as_bytes()))
            }
            AnalysisFormat::Json => Ok(()),
        }
    })?;
    Ok(ExitCode::from(status))
}

fn jobs(path: &Path) -> Vec<Job> {
    match bundles::in_folder(path) {
        Some(entries) => entries.iter().map(|entry| Job::found(entry.path())).collect(),
        None => vec![Job::given(path.into())],
    }
}
