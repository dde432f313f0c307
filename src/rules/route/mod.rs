//! The `route.*` rules.

pub mod backend_missing;
pub mod backends;

use super::Verdict;
use crate::model::{Cluster, Code};

pub const CODES: &[&Code] = &[&backend_missing::CODE];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    let is_standing = |route: &&_| !cluster.is_manifest(route);
    for route in cluster.others.iter().filter(|route| route.metadata.deletion_timestamp.is_none()).filter(is_standing) {
        backend_missing::check(cluster, route, &backends::of(route), backend_missing::Tense::Live, verdict);
    }
}
