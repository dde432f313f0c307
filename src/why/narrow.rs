//! This module cuts an analysis of the whole cluster down to the findings that concern one target.

use foldhash::HashSet;
use itertools::Itertools;

use super::focus::{Focus, Tie};
use crate::causes::Forest;
use crate::model::{Finding, Gap};
use crate::replay::Analysis;
use crate::replay::filter::with_causes;

/// The value of `hidden.by` for findings that do not bear on the target.
pub const UNRELATED: &str = "target";

/// The root causes that have no known tie to the target.
pub struct Elsewhere {
    pub count: usize,
    /// The summary of the first in the target's namespace. Not every call shows in settings or logs.
    pub neighbour: Option<String>,
}

/// Keeps the findings that bear on the target, their causes, and what the target's own faults break in turn.
pub fn narrow(analysis: &mut Analysis, focus: &Focus) -> Elsewhere {
    let findings = &analysis.findings;
    let bearing = with_causes(findings, |finding| focus.tie_of(finding).is_some());
    let mut kept: HashSet<String> = bearing.into_iter().map(|finding| finding.id.clone()).collect();
    let trees = Forest::new(findings).trees;
    for tree in &trees {
        // Depth first, so all that lies under a finding follows it.
        let mut under = None;
        for &(index, depth) in [(tree.root, 0)].iter().chain(&tree.symptoms) {
            under = under.filter(|own| depth > *own).or(is_own(focus, &findings[index]).then_some(depth));
            kept.extend(under.map(|_| findings[index].id.clone()));
        }
    }
    let roots = trees.iter().filter(|tree| tree.is_problem()).map(|tree| &findings[tree.root]);
    let unrelated = roots.filter(|root| !kept.contains(&root.id)).collect_vec();
    let home = &focus.target.subjects[0].namespace;
    let neighbour = unrelated.iter().find(|root| home.is_some() && root.subject.namespace == *home);
    let elsewhere = Elsewhere { count: unrelated.len(), neighbour: neighbour.map(|root| root.summary.clone()) };

    analysis.unexplained.retain(|sign| focus.owns(&sign.subject));
    analysis.recent_changes.retain(|change| focus.depends_on(&change.subject));
    analysis.gaps.retain(|gap| gap.damage || !is_about_others(focus, gap));
    analysis.drop_findings(UNRELATED, "not tied to the target", |finding| !kept.contains(&finding.id));
    elsewhere
}

pub fn is_own(focus: &Focus, finding: &Finding) -> bool {
    focus.tie_of(finding) == Some(Tie::Own)
}

/// Whether a gap names objects, and none that has to do with the target.
fn is_about_others(focus: &Focus, gap: &Gap) -> bool {
    let object = crate::mask::pattern!(r"\b([A-Z][A-Za-z]+) ([a-z0-9-]+)/([a-z0-9.-]+)");
    let named = object.captures_iter(&gap.about).map(|it| crate::model::Subject::new(&it[1], &it[2], &it[3]));
    let named = named.collect_vec();
    !named.is_empty() && named.iter().all(|subject| focus.tie_to(subject).is_none())
}
