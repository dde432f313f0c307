//! `inquest logs` searches the logs of many pods, groups their lines into patterns, or prints one log.

mod one;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use self::one::OneLog;
use super::input_args::{ChoiceArgs, LimitArgs};
use super::loaded::Loaded;
use super::output;
use crate::model::{Selector, clock, label_syntax};
use crate::render::logs::{self as render, HitWriter};
use crate::search::{self, Background, Choice, Chosen, Earlier, Grep, Outcome, Query, Sieve};
use crate::wording::words::{count, some};

/// Search the logs of all pods, merged by time, or print one container's log
#[derive(clap::Args)]
#[command(
    override_usage = "inquest logs [OPTIONS] <INPUT>... [POD]",
    after_help = "\
Examples:
  inquest logs bundle.tar.zst -A --grep 'refused|timeout' -C 2
  inquest logs bundle.tar.zst -n shop -l app=search --since 10m
  inquest logs today.tar.zst -n shop --patterns --baseline yesterday.tar.zst
  inquest logs bundle.tar.zst deploy/search -n shop -c search --previous --tail 20

A POD by itself gives one log, as `kubectl logs` does. With any option of a search it gives all its logs."
)]
pub struct Args {
    /// The inputs, and then perhaps a pod's name, or a workload or Service such as deploy/search
    #[arg(value_name = "INPUT|POD", required = true)]
    paths: Vec<PathBuf>,
    /// The namespace [default: all]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
    /// The container [default: all in a search, and otherwise the one that kubectl would choose]
    #[arg(short, long, value_name = "NAME")]
    container: Option<String>,
    /// Only the run before the container's last restart
    #[arg(short, long)]
    previous: bool,
    /// Only this many lines from the end of the output; -1 for all
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(-1..), conflicts_with = "patterns")]
    tail: Option<i64>,
    /// Show credentials as the input has them
    #[arg(long)]
    no_mask: bool,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    search: Option<SearchArgs>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Search")]
struct SearchArgs {
    /// Every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Only the pods with these labels
    #[arg(short = 'l', long, value_name = "SELECTOR", value_parser = label_syntax::parse)]
    selector: Option<Selector>,
    /// Only the lines that match this regular expression, outside their masked values
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Let --grep match capital and small letters alike
    #[arg(short, long, requires = "grep")]
    ignore_case: bool,
    /// Also show this many lines around each match
    #[arg(short = 'C', long, value_name = "N", value_parser = context_lines(), requires = "grep", conflicts_with = "patterns")]
    context: Option<u16>,
    /// Also show this many lines before each match
    #[arg(short = 'B', long, value_name = "N", value_parser = context_lines(), requires = "grep", conflicts_with = "patterns")]
    before_context: Option<u16>,
    /// Also show this many lines after each match
    #[arg(long, value_name = "N", value_parser = context_lines(), requires = "grep", conflicts_with = "patterns")]
    after_context: Option<u16>,
    /// Only lines from this time on: 2026-09-04T12:25:00Z, or 10m for so long before the capture
    #[arg(long, value_name = "TIME", value_parser = Moment::parse)]
    since: Option<Moment>,
    /// Only lines up to this time
    #[arg(long, value_name = "TIME", value_parser = Moment::parse)]
    until: Option<Moment>,
    /// Show each kind of line once, with its count, its times and its pods, and whether it is new since the last change
    #[arg(long)]
    patterns: bool,
    /// Call a kind of line new if this input lacks it; repeatable
    #[arg(long, value_name = "INPUT", requires = "patterns")]
    baseline: Vec<PathBuf>,
}

fn context_lines() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(..=1000)
}

#[derive(Clone, Copy)]
enum Moment {
    At(Timestamp),
    BeforeCapture(SignedDuration),
}

impl Moment {
    fn parse(text: &str) -> Result<Self, String> {
        let days = text.strip_suffix('d').and_then(|days| days.parse::<u16>().ok());
        match days.map(|days| SignedDuration::from_hours(24 * i64::from(days))).or_else(|| text.parse().ok()) {
            Some(span) => Ok(Self::BeforeCapture(span.abs())),
            None => {
                clock::parse(text, None).map(Self::At).map_err(|error| format!("{error}, or give an age such as 10m"))
            }
        }
    }

    fn time(self, capture: Option<Timestamp>) -> anyhow::Result<Timestamp> {
        match self {
            Self::At(time) => Ok(time),
            Self::BeforeCapture(span) => {
                let capture = capture.filter(|at| !clock::is_undated(*at));
                let capture =
                    capture.context("the input has no capture time to count back from; give a date and a time")?;
                Ok(capture.checked_sub(span).unwrap_or(Timestamp::MIN))
            }
        }
    }
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        let pod = self.take_pod();
        let selector = self.search.as_ref().and_then(|search| search.selector.clone());
        let (namespace, container) = (self.namespace.clone(), self.container.clone());
        let choice = Choice { namespace, pod: pod.clone(), selector, container, previous: self.previous };
        match (pod, self.search.take()) {
            (Some(pod), None) => {
                let loaded = Loaded::read(&self.paths, self.limits.options())?.choose(&self.choice)?;
                OneLog { pod, choice, tail: self.tail(), is_masked: !self.no_mask }.print(&loaded)?;
            }
            (_, search) => self.search(&choice, &search.unwrap_or_default())?,
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The last word, unless it is an input. As an argument of its own, it could not follow an option.
    fn take_pod(&mut self) -> Option<String> {
        let is_search = self.search.is_some();
        let is_input = |word: &Path| {
            word == "-" || word.is_absolute() || word.exists() && (is_search || word.extension().is_some())
        };
        let has_several = self.paths.len() > 1;
        self.paths.pop_if(|word| has_several && !is_input(word)).map(|word| word.to_string_lossy().into())
    }

    fn tail(&self) -> Option<usize> {
        self.tail.and_then(|tail| usize::try_from(tail).ok())
    }

    fn search(&self, choice: &Choice, args: &SearchArgs) -> anyhow::Result<()> {
        let grep = args.grep.as_deref().map(|pattern| Grep::new(pattern, args.ignore_case)).transpose();
        let grep = grep.map_err(|error| anyhow!("--grep: {error}"))?;
        let [before, after] =
            [args.before_context, args.after_context].map(|it| it.or(args.context).map_or(0, usize::from));
        let mut query = Query { grep, before, after, is_masked: !self.no_mask, ..Query::default() };
        let (loaded, sieve) = self.load(&query)?;
        let latest = loaded.latest()?;
        let time = |moment: Option<Moment>| moment.map(|it| it.time(latest.at)).transpose();
        (query.since, query.until) = (time(args.since)?, time(args.until)?);
        ensure!(query.until.is_none() || query.since <= query.until, "--since is later than --until; swap them");
        let logs = choice.logs(loaded.snapshots()).map_err(anyhow::Error::msg)?;
        output::note_damage(loaded.snapshots().iter().flat_map(|snapshot| &snapshot.gaps).unique());

        let outcome = match args.patterns {
            true => {
                let baseline = self.baseline(choice, args, &query).context("cannot use the baseline")?;
                let patterns = search::patterns(loaded.sources(), &logs, &query, sieve, baseline)?;
                output::to_page(|page| render::patterns(page, &patterns))?;
                Some(Outcome { matches: patterns.kinds.len(), undated: patterns.undated })
            }
            false => self.print_lines(&loaded, &logs, &query, sieve)?,
        };
        let Some(Outcome { matches, undated }) = outcome else { return Ok(()) };
        if matches == 0 {
            output::note(format_args!("No line matches in {}.", count(logs.len(), "log")));
        }
        if undated > 0 {
            output::note(format_args!("Left out for having no time: {}.", count(undated, "line")));
        }
        if let unheard @ [_, ..] = &choice.unheard(latest, &logs)[..] {
            let names = some(unheard.iter().map(|pod| format!("{}/{}", pod.namespace(), pod.name)));
            output::note(format_args!(
                "Not searched: the input has no log of {}: {names}.",
                count(unheard.len(), "pod")
            ));
        }
        Ok(())
    }

    /// A pattern is searched for while the input is loaded, so that it is unpacked only once.
    fn load(&self, query: &Query) -> anyhow::Result<(Loaded, Option<Sieve>)> {
        let mut options = self.limits.options();
        let background = query.grep.is_some().then(|| Background::start(Sieve::new(query, options.limits.object_size)));
        options.log_tap = background.as_ref().map(|it| it.tap(self.namespace.clone()));
        let loaded = Loaded::read(&self.paths, options)?.choose(&self.choice)?;
        Ok((loaded, background.map(Background::finish)))
    }

    fn baseline(&self, choice: &Choice, args: &SearchArgs, query: &Query) -> anyhow::Result<Option<Earlier>> {
        if args.baseline.is_empty() {
            return Ok(None);
        }
        let loaded = Loaded::read(&args.baseline, self.limits.options())?;
        let cluster = self.choice.cluster.clone().filter(|_| loaded.clusters().len() > 1);
        let loaded = loaded.choose(&ChoiceArgs { at: None, cluster })?;
        // Its pods have other names, and its namespaces may too.
        let logs = Choice { container: choice.container.clone(), ..Choice::default() }.logs(loaded.snapshots());
        Ok(Some(Earlier::of_baseline(loaded.sources(), &logs.map_err(anyhow::Error::msg)?, query)?))
    }

    /// None if the reader went away before the end.
    fn print_lines(
        &self,
        loaded: &Loaded,
        logs: &[Chosen],
        query: &Query,
        sieve: Option<Sieve>,
    ) -> anyhow::Result<Option<Outcome>> {
        let (mut writer, mut kept, mut outcome) =
            (HitWriter::new(logs, query.before + query.after > 0), VecDeque::new(), None);
        output::to_stdout(|out| {
            outcome = Some(search::lines(loaded.sources(), logs, query, sieve, |hit| {
                let Some(tail) = self.tail() else { return writer.write(out, &hit) };
                kept.push_back(hit);
                kept.drain(..kept.len().saturating_sub(tail));
                Ok(())
            })?);
            kept.iter().try_for_each(|hit| writer.write(out, hit))
        })?;
        Ok(outcome)
    }
}
