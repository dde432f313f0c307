//! `inquest trace`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{anyhow, bail};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::config::ConfigArgs;
use super::input_args::{ChoiceArgs, LimitArgs};
use super::loaded::Loaded;
use super::output::{self, TextOrJson};
use crate::model::{Cluster, Finding, Subject, is_workload, kinds, similar};
use crate::render;
use crate::replay::pool_trace::{self, PoolTrace};
use crate::replay::trace::{Trace, trace};
use crate::replay::workload_trace::{self, WorkloadTrace};
use crate::wording::words::some;

/// Check each thing that a Service, a workload or a node pool needs, and show what passes too
#[derive(clap::Args)]
#[command(
    override_usage = "inquest trace [OPTIONS] <INPUT>... <svc/NAME|deploy/NAME|nodepool/NAME>...",
    after_help = "\
Examples:
  inquest trace bundle.tar.zst svc/checkout -n shop
  inquest trace bundle.tar.zst svc/checkout --at 2026-09-04T12:20:00Z
  inquest trace bundle.tar.zst deploy/checkout -n shop
  inquest trace bundle.tar.zst nodepool/default-pool"
)]
pub struct Args {
    /// The inputs, then the objects: svc/NAME, nodepool/NAME, or a workload (deploy, sts, ds, job, cronjob or pod/NAME)
    #[arg(value_name = "INPUT|OBJECT", required = true)]
    words: Vec<PathBuf>,
    /// The object's namespace, needed when its name occurs in several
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
    #[command(flatten)]
    config: ConfigArgs,
}

/// The output of `trace`.
#[derive(Serialize, JsonSchema)]
pub struct Traces<'a> {
    schema_version: u32,
    /// One for each Service that was named.
    traces: Vec<Trace<'a>>,
    /// One for each node pool that was named.
    pools: Vec<PoolTrace>,
    /// One for each workload that was named.
    workloads: Vec<WorkloadTrace>,
}

/// An object to trace, written `KIND/NAME`.
struct Wanted<'a> {
    /// The kind as it was typed.
    typed: &'a str,
    kind: &'static str,
    name: &'a str,
}

const POOL: &str = "NodePool";

impl<'a> Wanted<'a> {
    /// None for an input. A path that exists is always one.
    fn of(word: &'a Path) -> Option<Self> {
        let (typed, name) = word.to_str().filter(|_| !word.exists())?.split_once('/')?;
        let is_pool = ["nodepool", "nodepools", "node-pool", "pool"].contains(&typed.to_lowercase().as_str());
        Some(Self { typed, kind: if is_pool { POOL } else { kinds::lookup(typed)?.name }, name })
    }
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let wanted = self.words.iter().filter_map(|word| Wanted::of(word)).collect_vec();
        let paths = self.words.iter().filter(|word| Wanted::of(word).is_none()).cloned().collect_vec();
        let can_trace = |wanted: &Wanted| matches!(wanted.kind, "Service" | "Pod" | POOL) || is_workload(wanted.kind);
        if wanted.is_empty() || paths.is_empty() || !wanted.iter().all(can_trace) {
            bail!(
                "give an input and then svc/NAME, deploy/NAME or nodepool/NAME, as in `inquest trace bundle.tar.zst svc/checkout -n shop`"
            );
        }
        let loaded = Loaded::read(&paths, self.limits.options())?.choose(&self.choice)?;
        let (analysis, snapshots) = (loaded.analyze(self.config.rules()?)?, loaded.snapshots());
        let cluster = crate::facts::Facts::new(loaded.latest()?, &snapshots[..snapshots.len() - 1]);
        let (mut traces, mut pools, mut workloads) = (Vec::new(), Vec::new(), Vec::new());
        for wanted in &wanted {
            match wanted.kind {
                POOL => {
                    let traced = pool_trace::trace(&loaded.wholes(), &cluster, snapshots, &analysis, wanted.name);
                    pools.push(traced.ok_or_else(|| no_pool(&cluster, wanted.name))?);
                }
                "Service" => {
                    let services = cluster.snapshot.services.iter().map(|service| (service.subject(), service));
                    traces.push(trace(&cluster, self.pick(&cluster, wanted, services)?, &analysis.findings));
                }
                _ => {
                    let owner = self.pick(&cluster, wanted, with_owners(&cluster))?;
                    workloads.push(workload_trace::trace(&cluster, owner, &analysis.findings));
                }
            }
        }
        let of_workloads = workloads.iter_mut().flat_map(WorkloadTrace::evidence_mut);
        let of_services = traces.iter_mut().flat_map(|trace| {
            let of_findings = trace.findings.iter_mut().flat_map(Finding::evidence_mut);
            trace.links.iter_mut().flat_map(|link| &mut link.evidence).chain(of_findings)
        });
        loaded.quote(of_services.chain(of_workloads).chain(pools.iter_mut().flat_map(PoolTrace::evidence_mut)))?;
        match self.format {
            TextOrJson::Json => output::to_stdout(|out| {
                render::json::write(out, &Traces { schema_version: 1, traces, pools, workloads })
            }),
            TextOrJson::Text => output::to_page(|page| {
                render::text::preamble(page, &analysis, self.verbose)?;
                traces.iter().try_for_each(|trace| render::trace::service(page, trace, self.verbose))?;
                workloads.iter().try_for_each(|trace| render::trace::workload(page, trace, self.verbose))?;
                pools.iter().try_for_each(|pool| render::trace::pool(page, pool, self.verbose))
            }),
        }?;
        Ok(ExitCode::SUCCESS)
    }

    /// The one object of that kind and name, or an error that offers those with similar names.
    fn pick<T>(
        &self,
        cluster: &Cluster,
        wanted: &Wanted,
        all: impl Iterator<Item = (Subject, T)>,
    ) -> anyhow::Result<T> {
        let &Wanted { typed, kind, name } = wanted;
        let is_alike = |it: &Subject| it.kind == kind && (it.name == name || similar::is_near_miss(&it.name, name));
        let alike = all.filter(|(it, _)| is_alike(it)).unique_by(|(it, _)| it.clone()).collect_vec();
        let choices = some(alike.iter().map(|(it, _)| format!("`{typed}/{} -n {}`", it.name, it.namespace())));
        let namespace = self.namespace.as_deref().unwrap_or_default();
        let is_wanted = |it: &Subject| it.name == name && (namespace.is_empty() || namespace == it.namespace());
        let place = if namespace.is_empty() { String::new() } else { format!(" in namespace {namespace}") };
        match alike.into_iter().filter(|(it, _)| is_wanted(it)).at_most_one() {
            Ok(Some((_, found))) => Ok(found),
            Err(_) => bail!("several namespaces have a {kind} {name:?}; choose one: {choices}"),
            Ok(None) if !choices.is_empty() => bail!("the input has no {kind} {name:?}{place}; try {choices}"),
            Ok(None) if !cluster.coverage.is_complete(kind, namespace) => {
                let reason = cluster.coverage.shortfall(kind, namespace);
                bail!("the input has no {kind} {name:?}{place}, but it may exist ({reason}); collect its namespace")
            }
            Ok(None) => bail!("there is no {kind} {name:?}{place}; `inquest get INPUT {typed} -A` lists them"),
        }
    }
}

/// Each workload and pod with its topmost workload, whose calls it makes. Pods name workloads that were not collected.
fn with_owners(cluster: &Cluster) -> impl Iterator<Item = (Subject, Subject)> {
    let workloads = cluster.workloads.iter().map(|workload| (workload.subject(), cluster.top_workload(workload)));
    let pods = cluster.pods.iter().map(|pod| (pod.subject(), cluster.top_owner(pod)));
    workloads.chain(pods.flat_map(|(pod, owner)| [(pod, owner.clone()), (owner.clone(), owner)]))
}

fn no_pool(cluster: &Cluster, name: &str) -> anyhow::Error {
    match &pool_trace::names(cluster)[..] {
        [] => anyhow!(
            "the input shows no node pool; collect it from a GKE context with gcloud at hand, or with --eks or --aks"
        ),
        known => anyhow!("there is no node pool {name:?}; the input shows {}", some(known)),
    }
}
