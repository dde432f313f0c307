//! Turns the relations that rules state into `caused_by`. A rule names other objects, since it cannot see other rules'
//! findings. The edge holds if one of those objects has a finding with a fitting effect.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use crate::model::{Basis, Finding, Severity, Subject};

/// Fills in `caused_by`. A shared root that a finding has named already stays its first cause.
pub fn link(findings: &mut [Finding]) {
    for (symptom, causes) in causes(&findings.iter().collect_vec()).into_iter().enumerate() {
        let named = std::mem::take(&mut findings[symptom].caused_by);
        let linked = causes.iter().map(|&cause| findings[cause].id.clone());
        findings[symptom].caused_by = named.into_iter().chain(linked).unique().collect();
        findings[symptom].edges.clear();
    }
}

/// For each finding, the indexes of the findings that edges make its causes, the best first.
pub fn causes(findings: &[&Finding]) -> Vec<Vec<usize>> {
    let mut by_subject = HashMap::<&Subject, Vec<usize>>::default();
    for (index, finding) in findings.iter().enumerate() {
        by_subject.entry(&finding.subject).or_default().push(index);
    }
    let mut causes: Vec<Vec<(Basis, usize)>> = vec![Vec::new(); findings.len()];
    for (own, finding) in findings.iter().enumerate() {
        for edge in &finding.edges {
            let others = by_subject.get(&edge.other).into_iter().flatten();
            for &other in others.filter(|&&other| other != own && edge.effects.contains(&findings[other].effect)) {
                let (symptom, cause) = if edge.other_is_cause { (own, other) } else { (other, own) };
                causes[symptom].push((edge.basis, cause));
            }
        }
    }
    let best_first = |mut causes: Vec<(Basis, usize)>| {
        causes.sort_by_key(|&(basis, index)| preference(findings[index], basis));
        causes.into_iter().map(|(_, index)| index).collect()
    };
    causes.into_iter().map(best_first).collect()
}

/// The cause with the least value is the best.
fn preference(cause: &Finding, basis: Basis) -> impl Ord + use<> {
    let is_note = cause.severity == Severity::Info;
    (cause.state, is_note, basis, Reverse((cause.severity, cause.confidence)), cause.effect, Reverse(cause.since))
}
