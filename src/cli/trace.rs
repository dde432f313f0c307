//! `inquest trace`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::output::{self, TextOrJson};
use super::reading::{ChoiceArgs, LimitArgs, Loaded};
use crate::model::{Cluster, Found, Service, Snapshot, similar};
use crate::render;
use crate::replay::trace::{Trace, trace};
use crate::rules::words::some;

/// Walk one object's chain link by link, healthy or not
#[derive(clap::Args)]
#[command(
    override_usage = "inquest trace [OPTIONS] <INPUT>... <svc/NAME|nodepool/NAME>...",
    after_help = "\
Examples:
  inquest trace bundle.tar.zst svc/checkout -n shop
  inquest trace bundle.tar.zst svc/checkout --at 2026-09-04T12:20:00Z
  inquest trace bundle.tar.zst nodepool/default-pool"
)]
pub struct Args {
    /// The inputs, then the objects: svc/NAME or nodepool/NAME
    #[arg(value_name = "INPUT|OBJECT", required = true)]
    words: Vec<PathBuf>,
    /// The Service's namespace, needed when its name occurs in several
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// List every pod, symptom and citation
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

/// The output of `trace`.
#[derive(Serialize, JsonSchema)]
pub struct Traces<'a> {
    schema_version: u32,
    /// One for each Service that was named.
    traces: Vec<Trace<'a>>,
}

/// The name in `PREFIX/NAME`, unless the word is a path that exists.
fn named<'a>(word: &'a Path, prefixes: &[&str]) -> Option<&'a str> {
    let (prefix, name) = word.to_str()?.split_once('/')?;
    (prefixes.contains(&prefix.to_lowercase().as_str()) && !word.exists()).then_some(name)
}

const SERVICE: &[&str] = &["svc", "service", "services"];

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let names = self.words.iter().filter_map(|word| named(word, SERVICE)).collect_vec();
        let paths = self.words.iter().filter(|word| named(word, SERVICE).is_none()).cloned().collect_vec();
        if names.is_empty() || paths.is_empty() {
            bail!("give an input and then an object, as in `inquest trace bundle.tar.zst svc/checkout -n shop`");
        }
        let loaded = Loaded::read(&paths, self.limits.options())?.choose(&self.choice)?;
        let (analysis, cluster) = (loaded.analyze()?, Cluster::new(loaded.latest()?, &[]));
        let traces = names
            .iter()
            .map(|name| anyhow::Ok(trace(&cluster, self.service(cluster.snapshot, name)?, &analysis.findings)));
        let mut traces: Vec<_> = traces.try_collect()?;
        loaded.quote(traces.iter_mut().flat_map(|trace| {
            trace
                .links
                .iter_mut()
                .flat_map(|link| &mut link.evidence)
                .chain(trace.findings.iter_mut().flat_map(|finding| &mut finding.evidence))
        }))?;
        match self.format {
            TextOrJson::Json => {
                output::to_stdout(|out| render::json::write(out, &Traces { schema_version: 1, traces }))
            }
            TextOrJson::Text => output::to_page(|page| {
                render::text::preamble(page, &analysis, self.verbose)?;
                traces
                    .iter()
                    .try_for_each(|trace| page.blank().and_then(|()| render::trace::service(page, trace, self.verbose)))
            }),
        }?;
        Ok(ExitCode::SUCCESS)
    }

    fn service<'a>(&self, snapshot: &'a Snapshot, name: &str) -> anyhow::Result<&'a Found<Service>> {
        let is_here = |service: &&Found<Service>| {
            self.namespace.as_ref().is_none_or(|namespace| namespace == service.namespace())
        };
        let alike = snapshot
            .services
            .iter()
            .filter(|service| service.name() == name || similar::is_near_miss(service.name(), name))
            .collect_vec();
        let choices = some(alike.iter().map(|service| format!("`svc/{} -n {}`", service.name(), service.namespace())));
        let namespace = self.namespace.as_deref().unwrap_or_default();
        match alike.iter().copied().filter(|service| service.name() == name).filter(is_here).collect_vec()[..] {
            [service] => Ok(service),
            [_, ..] => bail!("several namespaces have a Service {name:?}; choose one: {choices}"),
            [] if !alike.is_empty() => bail!("there is no Service {name:?} there; try {choices}"),
            [] if !snapshot.coverage.is_complete("Service", namespace) => {
                bail!(
                    "the input has no Service {name:?}, but it may exist ({}); collect its namespace",
                    snapshot.coverage.shortfall("Service", namespace)
                )
            }
            [] => bail!("there is no Service {name:?}; `inquest get INPUT svc -A` lists them"),
        }
    }
}
