//! This module tests a label selector against pods, workloads and pod templates. It tests each clause by itself, so
//! that a near miss shows which clause failed.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Cluster, Gap, Labels, Requirement, Selector, Subject, similar};
use crate::wording::words::failure;

/// The output of `match`.
#[derive(Serialize, JsonSchema)]
pub struct Matches {
    pub schema_version: u32,
    pub selector: String,
    /// Null when any namespace counts.
    pub namespace: Option<String>,
    /// Those that match first, then those that come nearest.
    pub rows: Vec<Candidate>,
    /// How many objects are left out because no clause comes near them.
    pub unrelated: usize,
    pub gaps: Vec<Gap>,
}

#[derive(Serialize, JsonSchema)]
pub struct Candidate {
    pub subject: Subject,
    pub part: LabelsOf,
    pub labels: String,
    /// Every clause holds, and the namespace is right.
    pub matches: bool,
    pub in_namespace: bool,
    pub clauses: Vec<Clause>,
}

/// Whose labels a row is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LabelsOf {
    Pod,
    /// What a workload's pods will carry.
    Template,
    /// A workload's own labels, which no Service looks at.
    Workload,
}

#[derive(Serialize, JsonSchema)]
pub struct Clause {
    pub clause: String,
    /// Why it does not hold; null if it does.
    pub failure: Option<String>,
}

pub fn matches(cluster: &Cluster, selector: &Selector, namespace: Option<&str>, all: bool) -> Matches {
    let clauses = selector.clauses().collect_vec();
    let pods = cluster.pods.iter().map(|pod| (pod.subject(), vec![(LabelsOf::Pod, pod.labels())]));
    let workloads = cluster.workloads.iter().filter(|workload| cluster.is_current(workload)).map(|workload| {
        (workload.subject(), vec![(LabelsOf::Template, workload.pod_labels()), (LabelsOf::Workload, workload.labels())])
    });
    let (mut objects, mut unrelated) = (Vec::new(), 0);
    for (subject, parts) in workloads.chain(pods) {
        let in_namespace = namespace.is_none_or(|namespace| namespace == subject.namespace());
        let is_worth_showing = |labels: &Labels| {
            selector.matches(labels) || in_namespace && (all || clauses.iter().any(|clause| comes_near(clause, labels)))
        };
        if !parts.iter().any(|(_, labels)| is_worth_showing(labels)) {
            unrelated += 1;
            continue;
        }
        let row = |(part, labels): (LabelsOf, &Labels)| {
            let judge = |clause: &Requirement| Clause {
                clause: clause.to_string(),
                failure: (!clause.matches(labels)).then(|| failure(clause, labels)),
            };
            let (matches, clauses) = (in_namespace && selector.matches(labels), clauses.iter().map(judge).collect());
            Candidate { subject: subject.clone(), part, labels: labels.to_string(), matches, in_namespace, clauses }
        };
        objects.push(parts.into_iter().map(row).collect_vec());
    }
    let failures = |row: &Candidate| {
        row.clauses.iter().filter(|clause| clause.failure.is_some()).count() + usize::from(!row.in_namespace)
    };
    objects.sort_by_key(|rows| rows.iter().map(failures).min());
    let scope = namespace.unwrap_or_default();
    let pods_gap = (!cluster.coverage.is_complete("Pod", scope))
        .then(|| Gap::new("pods", cluster.coverage.shortfall("Pod", scope)));
    Matches {
        schema_version: 1,
        selector: selector.to_string(),
        namespace: namespace.map(Into::into),
        rows: objects.into_iter().flatten().collect(),
        unrelated,
        gaps: cluster.gaps.iter().filter(|gap| gap.damage).cloned().chain(pods_gap).collect(),
    }
}

/// Whether a label is what a clause names or nearly so. A clause that holds by a label's absence says nothing.
fn comes_near(clause: &Requirement, labels: &Labels) -> bool {
    let is_like = |ours: &str, theirs: &str| ours == theirs || similar::is_near_miss(ours, theirs);
    labels.iter().any(|(key, value)| match clause.values.is_empty() {
        true => is_like(key, &clause.key),
        false => clause.values.iter().any(|wanted| is_like(value, wanted)),
    })
}
