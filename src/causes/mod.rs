//! Joins findings into trees of causes and symptoms, and ranks the trees.
//!
//! Rules only say which objects each finding depends on. So this module needs to know no rule, and a new rule needs no
//! change here.

mod edges;
mod forest;
mod rank;
mod shared;
#[cfg(test)]
mod tests;
mod weight;

pub use forest::{Forest, Tree, rank};
pub use weight::weigh;

use foldhash::HashMap;
use itertools::Itertools;

use crate::model::{Finding, Subject};

/// Adds the roots that findings share, fills in `caused_by`, and ranks.
pub fn connect(findings: &mut Vec<Finding>) {
    shared::add_roots(findings);
    edges::link(findings);
    forest::name_cycles(findings);
    rank(findings);
}

/// Puts further findings among those that are connected already.
pub fn add(findings: &mut Vec<Finding>, more: Vec<Finding>) {
    findings.extend(more);
    edges::link(findings);
    rank(findings);
}

/// For the id of each finding that another problem would explain after [`connect`], the subject of that problem.
pub fn best_causes(findings: &[Finding]) -> HashMap<&str, Subject> {
    let shared = shared::find(findings);
    let all = findings.iter().chain(&shared.new).collect_vec();
    let problems: HashMap<_, _> = all.iter().filter(|it| it.is_problem()).map(|it| (&it.id, &it.subject)).collect();
    let mut best = HashMap::default();
    for (index, (finding, linked)) in findings.iter().zip(edges::causes(&all)).enumerate() {
        let named = finding.caused_by.iter().chain(shared.of_symptoms.get(&index));
        let cause = named.chain(linked.iter().map(|&cause| &all[cause].id)).find_map(|id| problems.get(id));
        best.extend(cause.map(|&subject| (finding.id.as_str(), subject.clone())));
    }
    best
}
