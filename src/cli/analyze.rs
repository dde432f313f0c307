//! `inquest analyze` runs every rule on the inputs, and prints the root causes that its options keep.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use super::each::{self, worker::Analysed};
use super::input_args::{ChoiceArgs, InputArgs, require_reopenable};
use super::judging::{FailOn, JudgingArgs};
use super::loaded::Loaded;
use super::output::{self, AnalysisFormat as Format};
use crate::model::Cluster;
use crate::render;
use crate::replay::Analysis;

/// Find the root causes in a bundle or in pasted kubectl output, each with its proof and a fix
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest analyze bundle.tar.zst
  inquest analyze ticket.txt
  inquest analyze bundle.tar.zst -n shop --format json
  inquest analyze today.tar.zst --baseline yesterday.tar.zst --fail-on warning
  inquest analyze --each customers/
  kubectl get all -A -o yaml | inquest analyze -")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Take each input, and each bundle in a folder of bundles, as a cluster of its own: a row each, then shared causes
    #[arg(long)]
    each: bool,
    /// Show only the findings that concern this namespace, and their causes; repeatable
    #[arg(short, long, value_name = "NS")]
    namespace: Vec<String>,
    /// Show only what is new or worse than in this input; repeatable
    #[arg(long, value_name = "INPUT")]
    baseline: Vec<PathBuf>,
    /// Exit with 1 if an active finding is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "never")]
    fail_on: FailOn,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    printing: PrintArgs,
}

/// How an analysis is printed.
#[derive(clap::Args)]
pub struct PrintArgs {
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List every symptom, all the proof, and all that could not be checked
    #[arg(short, long)]
    verbose: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if self.each {
            return self.run_each();
        }
        let (loaded, analysis, status) = self.analyze(&self.input.paths)?;
        self.printing.print(&loaded, analysis)?;
        Ok(status)
    }

    /// The findings that the options keep, not quoted yet, and the exit status.
    fn analyze(&self, paths: &[PathBuf]) -> anyhow::Result<(Loaded, Analysis, ExitCode)> {
        let rules = self.judging.config.rules()?;
        let loaded = Loaded::read(paths, self.input.limits.options())?.choose(&self.input.choice)?;
        let mut analysis = loaded.analyze(rules)?;
        if !self.namespace.is_empty() {
            self.namespace.iter().try_for_each(|name| loaded.require_namespace(name))?;
            analysis.keep_namespaces(&Cluster::new(loaded.latest()?, &[]), &self.namespace);
        }
        if !self.baseline.is_empty() {
            let baseline = Loaded::read(&self.baseline, self.input.limits.options()).and_then(|baseline| {
                // A baseline of one cluster may be another's, such as staging's.
                let cluster = self.input.choice.cluster.clone().filter(|_| baseline.clusters().len() > 1);
                baseline.choose(&ChoiceArgs { at: None, cluster })
            });
            analysis.since_baseline(&baseline.context("cannot use the baseline")?.analyze(rules)?);
        }
        let status = self.judging.judge(&mut analysis, self.fail_on)?;
        Ok((loaded, analysis, status))
    }

    fn run_each(&self) -> anyhow::Result<ExitCode> {
        let PrintArgs { format, verbose } = self.printing;
        if let Some(threads) = each::worker::threads() {
            return each::worker::serve(threads, format == Format::Json, |path| self.analyze_one_of_many(path));
        }
        // A mistake in these is the user's, and no fault of each input in turn.
        let settings = self.judging.config.get()?.files.iter().chain(self.input.limits.key_files());
        require_reopenable(settings.chain(&self.baseline), "--each")?;
        each::run(&self.input.paths, format, verbose)
    }

    fn analyze_one_of_many(&self, path: &Path) -> anyhow::Result<Analysed> {
        let (loaded, mut analysis, status) = self.analyze(&[path.into()])?;
        if self.printing.format == Format::Json {
            loaded.quote(analysis.evidence_mut())?;
        }
        // A baseline stays in memory too, and is not counted.
        let size = self.baseline.is_empty().then(|| loaded.dataset.files.iter().map(|file| file.size).sum());
        Ok(Analysed { analysis, status, size })
    }
}

impl PrintArgs {
    pub fn print(&self, loaded: &Loaded, mut analysis: Analysis) -> anyhow::Result<()> {
        loaded.quote(analysis.evidence_mut())?;
        match self.format {
            Format::Text => output::to_page(|page| render::text::analysis(page, &analysis, self.verbose)),
            Format::Markdown => {
                output::to_stdout(|out| out.write_all(render::markdown::analysis(&analysis, self.verbose).as_bytes()))
            }
            Format::Json => output::to_stdout(|out| render::json::write(out, &analysis)),
        }
    }
}
