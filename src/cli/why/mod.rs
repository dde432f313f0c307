//! `inquest why` answers a question about one target, from files or from the running cluster.

mod live;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{bail, ensure};

use self::live::{Collected, LiveArgs};
use super::input_args::{ChoiceArgs, LimitArgs};
use super::judging::{FailOn, JudgingArgs};
use super::loaded::Loaded;
use super::output::{self, TextOrJson};
use crate::facts::Facts;
use crate::model::kinds;
use crate::render;
use crate::why::{self, Answer, Focus, Question};

const NO_TARGET: &str = "\
say what to look at:
  inquest why svc/checkout -n shop    one object
  inquest why -n shop                 a whole namespace
  inquest why shop.example.com        a host name or a URL
for a whole cluster, run `inquest collect -o bundle.tar.zst`, and then `inquest analyze bundle.tar.zst`";

/// Say on one screen what is wrong with one thing, why, and how to fix it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest why svc/checkout -n shop
  inquest why -n shop
  inquest why https://shop.example.com/cart --context prod-eu
  inquest why deploy/search bundle.tar.zst
  inquest why node/worker-2 bundle.tar.zst --format json")]
pub struct Args {
    /// KIND/NAME as kubectl takes it, a name alone, a host name or a URL [default: the whole namespace of -n]
    target: Option<String>,
    /// Bundles, archives, folders or files; - for standard input [default: read the cluster, through kubectl]
    #[arg(value_name = "INPUT")]
    paths: Vec<PathBuf>,
    /// The target's namespace, needed when its name occurs in several
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
    /// The output format. JSON is that of `analyze`, with only what concerns the target
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// Show every finding in full, with all its proof
    #[arg(short, long)]
    verbose: bool,
    /// Exit with 1 if an active finding that concerns the target is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "never")]
    fail_on: FailOn,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten, next_help_heading = None::<&str>)]
    limits: LimitArgs,
    /// As for kubectl. Every namespace is searched in any case.
    #[arg(short = 'A', long, hide = true, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// For the collector, which names its folder and the namespace of its context.
    #[arg(long, hide = true)]
    next_reads: Option<PathBuf>,
    #[arg(long, hide = true, requires = "next_reads")]
    usual_namespace: Option<String>,
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        let target = self.take_target()?;
        let mut question = Question::new(&target, self.namespace.as_deref()).map_err(anyhow::Error::msg)?;
        if let Some(work) = &self.next_reads {
            live::print_next_reads(work, &Question { usual_namespace: self.usual_namespace, ..question })?;
            return Ok(ExitCode::SUCCESS);
        }
        let rules = self.judging.config.rules()?;
        let (loaded, collected) = self.load(&target, &question)?;
        question.usual_namespace = collected.as_ref().map(|it| it.usual_namespace.clone());
        let (mut analysis, snapshots) = (loaded.analyze(rules)?, loaded.snapshots());
        let facts = Facts::new(loaded.latest()?, &snapshots[..snapshots.len() - 1]);
        let focus = Focus::new(&facts, &analysis.findings, &question)?;
        let elsewhere = why::narrow(&mut analysis, &focus);
        let status = self.judging.judge(&mut analysis, self.fail_on)?;
        let mut answer = Answer::new(&facts, &focus, analysis, elsewhere);
        loaded.quote(answer.analysis.evidence_mut())?;
        if let Some(collected) = &collected {
            answer.analysis.findings.iter_mut().for_each(|finding| collected.address(finding));
        }
        self.print(&answer, collected.is_some())?;
        collected.iter().for_each(Collected::say_how_to_keep);
        Ok(status)
    }

    fn load(&self, target: &str, question: &Question) -> anyhow::Result<(Loaded, Option<Collected>)> {
        if !self.paths.is_empty() {
            ensure!(
                !self.live.is_given(),
                "kubectl's flags and -o are for reading a cluster; leave them out, or the INPUT"
            );
            return Ok((Loaded::read(&self.paths, self.limits.options())?.choose(&self.choice)?, None));
        }
        ensure!(self.choice.at.is_none(), "--at needs an INPUT: a cluster shows only how it is now");
        let (input, collected) = self.live.collect(target, question, self.choice.cluster.as_ref())?;
        let loaded = Loaded::from_inputs(vec![input], self.limits.options())?.choose(&ChoiceArgs::default())?;
        Ok((loaded, Some(collected)))
    }

    /// Sorts the words into the target and the inputs. People leave the target out, or write it as two words.
    fn take_target(&mut self) -> anyhow::Result<String> {
        // The collector passes on a target that is sorted already.
        let is_file = |word: &mut String| {
            self.next_reads.is_none() && self.paths.is_empty() && word.contains('.') && Path::new(word).is_file()
        };
        let file = self.target.take_if(is_file);
        self.paths.extend(file.iter().map(PathBuf::from));
        let mut target = match (self.target.take(), &self.namespace, file) {
            (Some(target), ..) => target,
            (None, Some(namespace), _) => format!("ns/{namespace}"),
            (None, None, Some(file)) => bail!(
                "{file:?} is a file; give the target first, as in `inquest why svc/checkout {file}`, or see all its faults with `inquest analyze {file}`"
            ),
            (None, None, None) => bail!(NO_TARGET),
        };
        let is_word = |word: &&PathBuf| !word.exists() && word.as_os_str() != "-";
        // kubectl also takes `svc checkout`.
        if kinds::lookup(&target).is_some() && self.paths.iter().take(1).any(|it| is_word(&it)) {
            target = format!("{target}/{}", self.paths.remove(0).display());
        }
        if let Some(word) = self.paths.iter().filter(is_word).find(|it| !it.to_string_lossy().contains(['.', '/'])) {
            bail!("there is no file {word:?}; `why` takes one target, such as svc/checkout, and after it only files");
        }
        Ok(target)
    }

    fn print(&self, answer: &Answer, is_live: bool) -> anyhow::Result<()> {
        match self.format {
            TextOrJson::Text => output::to_page(|page| render::why::answer(page, answer, self.verbose, is_live)),
            TextOrJson::Json => output::to_stdout(|out| render::json::write(out, &answer.analysis)),
        }
    }
}
