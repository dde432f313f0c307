//! `inquest check` judges manifests before they are applied, alone or on top of a cluster.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use itertools::Itertools;

use super::input_args::{ChoiceArgs, LimitArgs};
use super::judging::{FailOn, JudgingArgs};
use super::loaded::Loaded;
use super::output;
use crate::model::{Cluster, Evidence, Found, Gap, Manifest, Snapshot, kinds};
use crate::replay::Analysis;
use crate::rules::manifest::{self, outcome};
use crate::wording::shell;
use crate::wording::words::count;
use crate::{input, render};

/// Find selector and port faults in manifests before they are applied
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest check deploy/
  helm template shop ./chart | inquest check - -n shop --against bundle.tar.zst
  kustomize build overlays/prod | inquest check -
  inquest check deploy/ --format sarif > inquest.sarif

Exit status: 0 done, 1 a finding at or above --fail-on, 2 a manifest could not be read.")]
pub struct Args {
    /// Manifests, or folders of them; - for standard input
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// The cluster that they will be applied to: a bundle, a dump, or the last release's manifests; repeatable
    #[arg(long, value_name = "INPUT")]
    against: Vec<PathBuf>,
    /// The namespace of manifests that state none [default: worked out from the others, and from --against]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
    /// Exit with 1 if a finding is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "critical")]
    fail_on: FailOn,
    #[command(flatten)]
    judging: JudgingArgs,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List every symptom, citation and gap
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if [&self.paths, &self.against].iter().all(|paths| paths.iter().any(|path| path == Path::new("-"))) {
            bail!("standard input can hold the manifests or the cluster, not both; save one of them to a file");
        }
        let mut loaded = Loaded::read(&self.paths, self.limits.options())?;
        let mut written = input::written::manifests(loaded.sources())?;
        let mut gaps = unread(loaded.snapshots());
        if written.is_empty() {
            let reasons: String =
                gaps.iter().take(10).map(|gap| format!("\n  {}: {}", gap.about, gap.reason)).collect();
            bail!(
                "found no Kubernetes object in {}{reasons}\ngive YAML or JSON manifests; render a chart with `helm template` and an overlay with `kustomize build` first",
                self.paths.iter().map(|path| path.display()).join(", ")
            );
        }
        let mut live = Snapshot::default();
        let mut first_input = 0;
        if !self.against.is_empty() {
            let against = Loaded::read(&self.against, self.limits.options()).and_then(|it| it.choose(&self.choice));
            let mut against = against.context("cannot use --against")?;
            live = against.dataset.snapshots.pop().unwrap_or_default();
            first_input = against.inputs.len();
            loaded = appended(against, loaded, &mut written);
        }
        let namespace = self.namespace.clone().unwrap_or_else(|| {
            let assumed = outcome::assumed_namespace(&written, &Cluster::new(&live, &[]));
            let lacks_one = |it: &Found<Manifest>| {
                it.subject.namespace.is_none() && kinds::named(&it.kind).is_some_and(|kind| kind.namespaced)
            };
            if !assumed.is_empty() && written.iter().any(lacks_one) {
                let reason = format!("{assumed} is assumed for the manifests that state none; choose with -n");
                gaps.push(Gap::new("namespace", reason));
            }
            assumed
        });
        outcome::assume_applied(&mut live, &namespace);
        let manifests = outcome::as_sent(&written, &namespace);
        let verdict = manifest::review(&manifests, &Cluster::new(&live, &[]));
        let verdict = verdict.absorb(self.judging.config.rules()?.review(&manifests, &live, loaded.sources())?);
        let mut analysis = Analysis::new(&live, verdict);
        gaps.extend(unexplained(&manifests, &analysis, &loaded));
        let unreadable = gaps.iter().filter(|gap| gap.damage).count();
        if self.against.is_empty() {
            gaps.push(Gap::new("selector changes and rollouts", "these need the cluster; give --against"));
        }
        analysis.gaps.splice(..0, gaps);
        analysis.gaps.sort_by_key(|gap| !gap.damage);
        analysis.objects = manifests.iter().map(|it| it.kind.to_string()).counts().into_iter().collect();
        let status = self.judging.judge(&mut analysis, self.fail_on)?;
        self.print(&loaded, first_input, analysis)?;
        if unreadable > 0 {
            bail!(
                "{} could not be read, so the check is incomplete; correct what is listed as damaged",
                count(unreadable, "part")
            );
        }
        Ok(status)
    }

    /// The inputs from `first_input` on are the manifests.
    fn print(&self, loaded: &Loaded, first_input: usize, mut analysis: Analysis) -> anyhow::Result<()> {
        loaded.quote(analysis.evidence_mut())?;
        let path_of = |cited: &Evidence| {
            let input = Some(loaded.dataset.file(cited.origin.file).input).filter(|input| *input >= first_input)?;
            let given = Path::new(&loaded.inputs[input].name);
            Some(if given.is_dir() { given.join(&cited.file).display().to_string() } else { cited.file.clone() })
        };
        for finding in &mut analysis.findings {
            let Some(path) = finding.evidence.iter().find_map(path_of).filter(|it| Path::new(it).is_file()) else {
                continue;
            };
            for command in finding.fix.iter_mut().filter_map(|fix| fix.command.as_mut()).chain(&mut finding.verify) {
                *command = command.replace(&format!("-f {}", manifest::FILE), &format!("-f {}", shell::word(&path)));
            }
        }
        let rules = self.judging.config.rules()?;
        match self.format {
            Format::Text => output::to_page(|page| render::text::analysis(page, &analysis, self.verbose)),
            Format::Json => output::to_stdout(|out| render::json::write(out, &analysis)),
            Format::Sarif => {
                output::to_stdout(|out| render::json::write(out, &render::sarif::log(&analysis, rules, path_of)))
            }
        }
    }
}

/// Numbers the manifests' files after the cluster's, so that one finding can cite both.
fn appended(mut first: Loaded, mut second: Loaded, manifests: &mut [Found<Manifest>]) -> Loaded {
    let (inputs, files) = (first.inputs.len(), first.dataset.files.len() as u32);
    manifests.iter_mut().for_each(|manifest| manifest.origin.file.0 += files);
    second.dataset.files.iter_mut().for_each(|file| file.input += inputs);
    first.dataset.files.append(&mut second.dataset.files);
    first.inputs.append(&mut second.inputs);
    first
}

/// Damage, and documents that look like objects and are none.
fn unread(snapshots: &[Snapshot]) -> Vec<Gap> {
    let damage = snapshots.iter().flat_map(|snapshot| &snapshot.gaps).filter(|gap| gap.damage).cloned();
    let records = snapshots.iter().flat_map(|snapshot| &snapshot.records);
    let incomplete = records.filter(|it| it.value.get("spec").is_some() && it.value.get("metadata").is_some());
    let place = |record: &crate::model::Record| format!("{}:{}", record.path, record.origin.line);
    damage.chain(incomplete.map(|it| Gap::damage(place(it), "it lacks a kind or a metadata.name"))).unique().collect()
}

/// Manifests that do not fit their kind, for a reason that no finding gives.
fn unexplained(manifests: &[Found<Manifest>], analysis: &Analysis, loaded: &Loaded) -> Vec<Gap> {
    let cited = analysis.findings.iter().filter(|finding| finding.code.starts_with("manifest."));
    let explained: foldhash::HashSet<_> = cited.flat_map(|it| &it.evidence).map(|cited| cited.origin).collect();
    let gap = |manifest: &Found<Manifest>| {
        let reason = manifest.unreadable.as_ref().filter(|_| !explained.contains(&manifest.origin))?;
        let (file, line) = (&loaded.dataset.file(manifest.origin.file).path, manifest.origin.line);
        Some(Gap::damage(format!("{file}:{line} ({})", manifest.subject), crate::mask::text(reason)))
    };
    manifests.iter().filter_map(gap).collect()
}
