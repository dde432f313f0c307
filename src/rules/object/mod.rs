//! Holds the `object.*` rules, which read what an object of any kind reports of itself.

mod api_unavailable;
mod condition;
mod stuck_deleting;

use super::Verdict;
use crate::model::{Cluster, Code};

pub const CODES: &[&Code] = &[&api_unavailable::CODE, &stuck_deleting::CODE, &condition::CODE];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    verdict.add(cluster.others("APIService").filter_map(|api| api_unavailable::check(cluster, api)));
    verdict.add(stuck_deleting::check(cluster));
    verdict.add(condition::check(cluster));
}
