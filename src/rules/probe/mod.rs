//! Holds the `probe.*` rules, which tell what an availability log shows and what it cannot.

mod blind_spots;
mod outage;

use super::Verdict;
use crate::facts::gke::{recent_upgrades, sources};
use crate::model::{Cluster, Code};

pub const CODES: &[&Code] = &[&outage::CODE, &blind_spots::CODE];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    let logs = sources::probes(cluster);
    let upgrades = if logs.is_empty() { Vec::new() } else { recent_upgrades(cluster) };
    for log in logs {
        verdict.add(outage::check(cluster, log, &upgrades));
        verdict.add(blind_spots::check(cluster, log, &upgrades));
    }
}
