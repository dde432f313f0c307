//! Collects what rules give back: their findings, and the gaps that kept them from checking something.

use rayon::prelude::*;

use crate::model::{Cluster, Finding, Found, Gap, Resource, kinds};
use crate::wording::shell::kubectl;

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

    /// Whether an object's source shows a field. If not, leaves a gap with the command that would.
    pub fn shows<T: Resource>(&mut self, object: &Found<T>, field: &str) -> bool {
        let is_shown = object.knows(field);
        if !is_shown {
            let (subject, command) = (object.subject(), kubectl("get", &object.subject()));
            self.gap(Gap::new(
                format!("{field} of {subject}"),
                format!("the input does not show it; `{command} -o yaml` would"),
            ));
        }
        is_shown
    }

    pub fn gap(&mut self, gap: Gap) {
        if !self.gaps.iter().rev().take(8).any(|recent| *recent == gap) {
            self.gaps.push(gap);
        }
    }

    pub fn append(&mut self, other: Verdict) {
        self.findings.extend(other.findings);
        self.gaps.extend(other.gaps);
    }

    pub fn absorb(mut self, other: Verdict) -> Self {
        self.append(other);
        self
    }
}

/// Checks items on rayon. The verdict is in their order, at any thread count.
pub fn each<T: Sync>(items: &[T], check: impl Fn(&T, &mut Verdict) + Sync) -> Verdict {
    let checked = items.par_iter().fold(Verdict::default, |mut verdict, item| {
        check(item, &mut verdict);
        verdict
    });
    checked.reduce(Verdict::default, Verdict::absorb)
}
