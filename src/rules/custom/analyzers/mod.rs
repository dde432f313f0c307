//! This module runs the analyzers of troubleshoot.sh specs on any input.
//!
//! They give the outcomes that troubleshoot gives, with one difference: where the input does not hold what an analyzer
//! reads, it has not run, and neither passes nor fails.

mod analyzer;
mod check;
mod comparisons;
mod context;
mod files;
mod nodes;
mod pods;
mod presence;
mod probes;
mod reads;
mod samples;
mod template;
#[cfg(test)]
mod tests;
mod texts;
mod when;
mod workloads;

use itertools::Itertools;

use crate::input::{Error, reread::Sources};
use crate::model::{Code, Finding, Gap, Snapshot};
use crate::rules::custom::spec::{Item, Spec};
use analyzer::{Analyzer, Judgement, Stop};
pub use check::{Check, CheckOutcome};
use context::Context;

type Run = fn(&Analyzer, &Context, &mut Vec<Judgement>) -> Result<(), Stop>;

const ANALYZERS: &[(&str, Run)] = &[
    ("clusterVersion", nodes::cluster_version),
    ("distribution", nodes::distribution),
    ("containerRuntime", nodes::container_runtime),
    ("nodeResources", nodes::node_resources),
    ("storageClass", presence::storage_class),
    ("ingressClass", presence::ingress_class),
    ("customResourceDefinition", presence::definition),
    ("ingress", presence::ingress),
    ("secret", presence::secret),
    ("configMap", presence::config_map),
    ("imagePullSecret", presence::pull_secret),
    ("deploymentStatus", workloads::deployments),
    ("statefulsetStatus", workloads::stateful_sets),
    ("jobStatus", workloads::jobs),
    ("replicasetStatus", workloads::replica_sets),
    ("clusterPodStatuses", pods::pod_statuses),
    ("clusterContainerStatuses", pods::container_statuses),
    ("event", pods::event),
    ("textAnalyze", texts::text),
    ("yamlCompare", comparisons::yaml_file),
    ("jsonCompare", comparisons::json_file),
    ("clusterResource", comparisons::cluster_resource),
    ("postgres", probes::database),
    ("mysql", probes::database),
    ("mssql", probes::database),
    ("redis", probes::database),
    ("clickhouse", probes::database),
    ("http", probes::http),
    ("registryImages", probes::registry_images),
    ("cephStatus", probes::ceph),
    ("certificates", probes::certificates),
    ("nodeMetrics", samples::node_metrics),
    ("sysctl", samples::sysctl),
];

/// The analyzers of all specs, each with a code of its own.
pub struct Analyzers {
    analyzers: Vec<(&'static Code, Item)>,
    collectors: Vec<Item>,
}

/// What the analyzers say of one snapshot.
#[derive(Default)]
pub struct Checked {
    pub checks: Vec<Check>,
    pub findings: Vec<Finding>,
}

impl Checked {
    pub fn gaps(&self) -> Vec<Gap> {
        let of_empty = self.checks.is_empty().then(|| Gap::new("the spec", "it has no analyzers"));
        self.checks.iter().filter_map(Check::gap).chain(of_empty).unique().collect()
    }
}

impl Analyzers {
    pub fn new(spec: Spec) -> Self {
        // A vendor's Preflight and SupportBundle often repeat each other.
        let distinct =
            spec.analyzers.into_iter().unique_by(|it| (it.kind.clone(), it.fields.to_string())).collect_vec();
        let analyzers = check::codes(&distinct).into_iter().zip(distinct).collect();
        Self { analyzers, collectors: spec.collectors }
    }

    pub fn codes(&self) -> impl Iterator<Item = &'static Code> {
        self.analyzers.iter().map(|(code, _)| *code)
    }

    /// An analyzer that needs a whole object or a file says so and waits. One pass over the input then serves them all.
    pub fn check(&self, snapshot: &Snapshot, sources: Sources) -> Result<Checked, Error> {
        let mut context = Context::new(snapshot, sources, &self.collectors);
        let mut results = self.analyzers.iter().map(|_| (Vec::new(), Err(Stop::Waiting))).collect_vec();
        loop {
            for ((_, item), (judgements, end)) in self.analyzers.iter().zip(&mut results) {
                if matches!(end, Err(Stop::Waiting)) {
                    judgements.clear();
                    *end = run(item, &context, judgements);
                }
            }
            if !context.reads.fetch(sources)? {
                break;
            }
        }
        let mut checked = Checked::default();
        for ((code, item), (judgements, end)) in self.analyzers.iter().zip(results) {
            let (check, findings) = check::conclude(code, item, judgements, end.err());
            checked.checks.push(check);
            checked.findings.extend(findings);
        }
        Ok(checked)
    }
}

fn run(item: &Item, context: &Context, judgements: &mut Vec<Judgement>) -> Result<(), Stop> {
    match ANALYZERS.iter().find(|(kind, _)| *kind == item.kind) {
        _ if item.is_excluded() => Ok(()),
        _ if item.is_of_host => Err("inquest runs no analyzer of a host".into()),
        None => Err(format!("inquest has no `{}` analyzer", item.kind).into()),
        Some((_, run)) => run(&Analyzer::of(item)?, context, judgements),
    }
}
