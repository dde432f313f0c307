//! Pure functions from a snapshot to findings. A rule is one file, with its manual entry and its tests beside it.

pub mod gke;
pub mod lb;
pub mod manifest;
pub mod node;
pub mod pod;
pub mod probe;
pub mod route;
pub mod service;
pub mod shell;
pub mod words;
pub mod workload;

use rayon::prelude::*;

use crate::model::{Cluster, Code, Finding, Gap, kinds};

/// A family's codes, and the function that runs its rules.
type Family = (&'static [&'static Code], fn(&Cluster, &mut Verdict));

const FAMILIES: [Family; 9] = [
    (service::CODES, service::check),
    (lb::CODES, lb::check),
    (pod::CODES, pod::check),
    (node::CODES, node::check),
    (workload::CODES, workload::check),
    (route::CODES, route::check),
    (manifest::CODES, manifest::check),
    (gke::CODES, gke::check),
    (probe::CODES, probe::check),
];

#[derive(Debug, Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
}

impl Verdict {
    /// Takes an `Option` or a list.
    pub fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
    }

    /// Whether a kind is complete in a namespace (or, with an empty name, in all). If not, leaves a gap.
    pub fn needs(&mut self, cluster: &Cluster, kind: &str, namespace: &str) -> bool {
        let is_complete = cluster.coverage.is_complete(kind, namespace);
        if !is_complete {
            let about = kinds::named(kind).map_or_else(|| kind.into(), kinds::Kind::resource);
            self.gap(Gap::new(about, cluster.coverage.shortfall(kind, namespace)));
        }
        is_complete
    }

    pub fn gap(&mut self, gap: Gap) {
        if !self.gaps.iter().rev().take(8).any(|recent| *recent == gap) {
            self.gaps.push(gap);
        }
    }

    pub fn absorb(mut self, other: Verdict) -> Self {
        self.findings.extend(other.findings);
        self.gaps.extend(other.gaps);
        self
    }
}

pub fn codes() -> impl Iterator<Item = &'static Code> {
    FAMILIES.iter().flat_map(|(codes, _)| codes.iter().copied())
}

pub fn evaluate(cluster: &Cluster) -> Verdict {
    each(&FAMILIES, |(_, check), verdict| check(cluster, verdict))
}

/// Checks items on rayon. The verdict is in their order, at any thread count.
pub fn each<T: Sync>(items: &[T], check: impl Fn(&T, &mut Verdict) + Sync) -> Verdict {
    let checked = items.par_iter().fold(Verdict::default, |mut verdict, item| {
        check(item, &mut verdict);
        verdict
    });
    checked.reduce(Verdict::default, Verdict::absorb)
}
