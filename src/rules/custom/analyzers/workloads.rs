//! These analyzers read a workload's status. With a name they judge one workload by their outcomes, and without it they
//! find the ones that are unhealthy.

use serde_json::Value;

use super::analyzer::{Analyzer, Judgement, Level, Stop};
use super::context::Context;
use super::reads::Depth;
use super::when::Comparison;
use crate::model::{AnyObject, Subject, label_syntax};

struct WorkloadKind {
    name: &'static str,
    /// What a `when` calls a count, and its field in the status.
    counts: &'static [(&'static str, &'static str)],
    /// What is wrong with one, where no outcome decides.
    trouble: fn(&Value) -> Option<String>,
}

const DEPLOYMENT: WorkloadKind = WorkloadKind {
    name: "Deployment",
    counts: &[("", "readyReplicas")],
    trouble: |body| lacking(status(body, "availableReplicas"), status(body, "replicas"), "available"),
};
const STATEFUL_SET: WorkloadKind = WorkloadKind {
    name: "StatefulSet",
    counts: &[("", "readyReplicas")],
    trouble: |body| lacking(status(body, "readyReplicas"), status(body, "replicas"), "ready"),
};
const REPLICA_SET: WorkloadKind = WorkloadKind {
    name: "ReplicaSet",
    counts: &[("ready", "readyReplicas"), ("available", "availableReplicas")],
    trouble: |body| {
        lacking(status(body, "availableReplicas"), body["spec"]["replicas"].as_u64().unwrap_or(1), "available")
    },
};
const JOB: WorkloadKind = WorkloadKind {
    name: "Job",
    counts: &[("succeeded", "succeeded"), ("failed", "failed")],
    trouble: |body| {
        let is_complete = status(body, "succeeded") >= body["spec"]["completions"].as_u64().unwrap_or(1);
        (!is_complete && status(body, "failed") > 0).then(|| "has failed pods, and is not complete".into())
    },
};

fn status(body: &Value, field: &str) -> u64 {
    body["status"][field].as_u64().unwrap_or(0)
}

fn lacking(good: u64, wanted: u64, state: &str) -> Option<String> {
    (good != wanted).then(|| format!("has {good} of {wanted} replicas {state}"))
}

pub fn deployments(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    DEPLOYMENT.run(analyzer, context, out)
}

pub fn stateful_sets(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    STATEFUL_SET.run(analyzer, context, out)
}

pub fn replica_sets(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    REPLICA_SET.run(analyzer, context, out)
}

pub fn jobs(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    JOB.run(analyzer, context, out)
}

impl WorkloadKind {
    fn run(&self, analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
        let is_named = !analyzer.name.is_empty();
        let selector =
            label_syntax::parse(&analyzer.selector.join(",")).map_err(|it| format!("its selector is wrong: {it}"))?;
        let mut objects: Vec<_> = analyzer.scopes().into_iter().flat_map(|it| context.objects(self.name, it)).collect();
        objects.retain(|object| match is_named {
            true => object.name() == analyzer.name,
            false => self.name != "ReplicaSet" || selector.matches(object.labels()),
        });
        let uses_outcomes = !analyzer.outcomes.is_empty() && (is_named || self.name == "ReplicaSet");
        for (object, body) in objects.iter().zip(context.reads.objects(&objects, Depth::WithoutTemplate)?) {
            let judgement = match uses_outcomes {
                true => self.by_outcomes(analyzer, body)?,
                false => (self.trouble)(body)
                    .map(|it| Judgement::new(Level::Fail, &format!("{} {it}", object.subject()), "")),
            };
            out.extend(judgement.map(|judgement| self.of_object(judgement, object, context)));
        }
        if is_named && !objects.is_empty() {
            return Ok(());
        }
        analyzer.scopes().into_iter().try_for_each(|namespace| context.require_all(self.name, namespace))?;
        out.extend(is_named.then(|| self.absent(analyzer)));
        Ok(())
    }

    fn by_outcomes(&self, analyzer: &Analyzer, body: &Value) -> Result<Option<Judgement>, Stop> {
        let holds = |when: &str| {
            let comparison = Comparison::of(when);
            let field = || self.counts.iter().find(|(name, _)| *name == comparison.name).map(|(_, field)| field);
            Some(when != "absent" && comparison.admits_amount(status(body, field()?) as f64)?)
        };
        let counts: Vec<_> =
            self.counts.iter().map(|(_, field)| format!("{field} is {}", status(body, field))).collect();
        Ok(analyzer.first(holds)?.map(|outcome| outcome.judge(counts.join(", and "))))
    }

    fn of_object(&self, judgement: Judgement, object: &AnyObject, context: &Context) -> Judgement {
        let follows_from = context.cluster.workload(&object.subject()).map(|it| context.cluster.top_workload(it));
        let proof = self.counts.iter().map(|(_, field)| object.cite_absent(format!("status.{field}")));
        Judgement { follows_from, ..judgement }.about(object.subject()).cite(proof)
    }

    fn absent(&self, analyzer: &Analyzer) -> Judgement {
        let subject = Subject::new(self.name, &analyzer.namespace, &analyzer.name);
        let seen = format!("{subject} does not exist");
        let judgement = match analyzer.outcomes.iter().find(|outcome| outcome.when.trim() == "absent") {
            Some(outcome) => outcome.judge(seen),
            None => {
                let uri = analyzer.outcomes.first().map(|outcome| outcome.uri.clone()).unwrap_or_default();
                Judgement { uri, ..Judgement::new(Level::Fail, &seen, "") }
            }
        };
        judgement.about(subject)
    }
}
