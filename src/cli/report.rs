//! `inquest report`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use indicatif::ProgressBar;
use itertools::Itertools;

use super::files::ForceArgs;
use super::input_args::InputArgs;
use super::judging::{FailOn, JudgingArgs};
use super::loaded::Loaded;
use super::output;
use super::period::PeriodArgs;
use crate::input::source::Entry;
use crate::input::{Input, Options};
use crate::render::report::Report;
use crate::replay::inventory::inventory;
use crate::replay::postmortem::Postmortem;

const MANIFEST: &str = "manifest.json";

/// Draft the postmortem: impact, trigger, root cause, timeline and follow-up, with the proof
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest report bundle.tar.zst -o postmortem.html
  inquest report before.tar.zst after.tar.zst -n shop -o postmortem.md
  inquest report bundle.tar.zst --notes notes.txt --tz Europe/Berlin --title 'Checkout outage' -o postmortem.html")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The file to write, ending in .html or .md [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: ForceArgs,
    /// The output format [default: by the file's ending, and markdown on standard output]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The heading [default: what happened, in a line]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    period: PeriodArgs,
    #[command(flatten)]
    judging: JudgingArgs,
    /// Exit with 1 if an active finding is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "never")]
    fail_on: FailOn,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Html,
    Markdown,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let path = self.output.as_deref().filter(|path| path.as_os_str() != "-");
        let format = self.format.map_or_else(|| format_of(path), Ok)?;
        let writer = self
            .force
            .writer([&self.input.files()[..], &self.period.notes, &self.judging.config.get()?.files].concat());
        path.iter().try_for_each(|path| writer.check(path))?;
        let filter = self.period.filter()?;

        let loaded = load_checking_bundles(&self.input)?.choose(&self.input.choice)?;
        filter.namespace.iter().try_for_each(|name| loaded.require_namespace(name))?;
        let (notes, assumed) = self.period.read_notes(loaded.snapshots())?;
        let mut analysis = loaded.analyze(self.judging.config.rules()?)?;
        if filter.namespace.is_some() {
            analysis.unexplained.retain(|sign| filter.admits(&sign.subject));
            analysis.keep_with_causes("namespace", "outside the namespace", |finding| filter.admits(&finding.subject));
        }
        let status = self.judging.judge(&mut analysis, self.fail_on)?;
        output::note_damage(&analysis.gaps);
        loaded.note_unread();
        let mut facts = Postmortem::new(&loaded.wholes(), loaded.snapshots(), analysis, &notes, &filter)
            .context("the inputs hold no snapshot")?;
        facts.timeline.gaps.extend(assumed);
        loaded.quote(facts.evidence_mut())?;

        let inputs_read = inventory(&loaded.dataset, &loaded.inputs);
        let report = Report::new(&facts, &inputs_read.bundles, self.period.zone(), self.title);
        let text = match format {
            Format::Html => report.html()?,
            Format::Markdown => report.markdown(),
        };
        match path {
            Some(path) => {
                writer.write(path, |out| Ok(out.write_all(text.as_bytes())?))?;
                output::note(format_args!("wrote {}: {}", path.display(), report.summary.title));
            }
            None => output::to_stdout(|out| out.write_all(text.as_bytes()))?,
        }
        Ok(status)
    }
}

/// A report says whether each bundle is intact. Other inputs state no checksums, and hashing them would be wasted.
fn load_checking_bundles(args: &InputArgs) -> anyhow::Result<Loaded> {
    let options = |check_hashes| Options { check_hashes, ..args.limits.options() };
    let open = |path: &PathBuf| Input::open(path).map(|input| input.with_keys(options(false).keys));
    let inputs: Vec<_> = args.paths.iter().unique().map(open).try_collect()?;
    let is_expected = inputs.iter().any(|input| looks_like_a_bundle(input, &options(false)));
    let loaded = Loaded::from_inputs(inputs, options(is_expected))?;
    if is_expected || loaded.dataset.bundles.is_empty() {
        return Ok(loaded);
    }
    // Someone has packed a bundle again, in another order.
    drop(std::mem::ManuallyDrop::into_inner(loaded.dataset));
    Loaded::from_inputs(loaded.inputs, options(true))
}

fn looks_like_a_bundle(input: &Input, options: &Options) -> bool {
    let mut starts_with_manifest = false;
    // Loading reports any error.
    let _ = input.walk(&options.limits, &ProgressBar::hidden(), &mut |first: Entry| {
        starts_with_manifest = first.path.ends_with(MANIFEST);
        ControlFlow::Break(())
    });
    starts_with_manifest || Path::new(&input.name).join(MANIFEST).exists()
}

fn format_of(path: Option<&Path>) -> anyhow::Result<Format> {
    let Some(path) = path else { return Ok(Format::Markdown) };
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "html" | "htm" => Ok(Format::Html),
        "md" | "markdown" => Ok(Format::Markdown),
        _ => bail!("cannot tell the format of {}; end its name in .html or .md, or give --format", path.display()),
    }
}
