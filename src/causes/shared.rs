//! Makes one root out of a cause that several findings name, such as a missing Secret. So one fault is reported once,
//! however many workloads it stops. A cause with only one victim stays on that victim's finding.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::model::Finding;
use crate::wording::words::some;

/// The root repeats the proof of this many of its symptoms.
const MOST_CITED: usize = 3;

#[derive(Default)]
pub struct SharedRoots {
    /// The roots that no rule has reported by itself.
    pub new: Vec<Finding>,
    /// For the index of each symptom, the id of its root.
    pub of_symptoms: HashMap<usize, String>,
}

pub fn add_roots(findings: &mut Vec<Finding>) {
    let mut roots = find(findings);
    for (index, finding) in findings.iter_mut().enumerate() {
        finding.shared_cause = None;
        finding.caused_by.extend(roots.of_symptoms.remove(&index));
    }
    findings.extend(roots.new);
}

pub fn find(findings: &[Finding]) -> SharedRoots {
    let mut named = BTreeMap::<&String, Vec<(usize, &Finding)>>::new();
    for (index, finding) in findings.iter().enumerate() {
        if let Some(root) = finding.shared_cause.as_deref() {
            named.entry(&root.id).or_default().push((index, root));
        }
    }
    let reported: HashSet<&String> = findings.iter().map(|finding| &finding.id).collect();
    let mut roots = SharedRoots::default();
    for (id, copies) in named {
        if !reported.contains(id) {
            if copies.iter().map(|(index, _)| &findings[*index].subject).all_equal() {
                continue;
            }
            roots.new.push(merged(&copies, findings));
        }
        roots.of_symptoms.extend(copies.iter().map(|(index, _)| (*index, id.clone())));
    }
    roots
}

/// Each symptom has made its own copy of the root, with its own proof.
fn merged(copies: &[(usize, &Finding)], findings: &[Finding]) -> Finding {
    let (root, symptoms) = (copies[0].1, copies.iter().map(|(index, _)| &findings[*index]).collect_vec());
    let evidence = copies.iter().take(MOST_CITED).flat_map(|(_, copy)| &copy.evidence).unique().cloned().collect();
    let severity = symptoms.iter().map(|symptom| symptom.severity).fold(root.severity, Ord::max);
    let since = root.since.or_else(|| symptoms.iter().filter_map(|symptom| symptom.since).min());
    let subjects = symptoms.iter().map(|symptom| &symptom.subject).unique().collect_vec();
    let root = Finding { evidence, severity, since, ..root.clone() };
    root.detail("stops", some(&subjects)).related(subjects.into_iter().cloned())
}
