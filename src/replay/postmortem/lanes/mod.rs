//! This module works out the state of each touched object over time, for the report's chart.

mod cloud;
mod cluster;
mod lane;

use itertools::Itertools;

use self::cloud::{of_measured, of_probe, of_upgrade};
use self::cluster::{of_node, of_service, of_workloads};
use self::lane::Colours;
pub use self::lane::{Lane, Phase, Tone};
use super::focus::Focus;
use super::{Impact, Shortlist};
use crate::facts::gke::{Upgrade, sources};
use crate::model::*;
use crate::replay::availability::Availability;

/// The most lanes of one group.
const LANES: usize = 10;

pub fn all(
    cluster: &Cluster,
    focus: &Focus,
    availability: &Availability,
    upgrades: &[Upgrade],
    findings: &[Finding],
    impacts: &[Impact],
) -> Shortlist<Lane> {
    let snapshots = cluster.snapshots().collect_vec();
    let sides = upgrades.iter().rev().filter(|upgrade| upgrade.is_blue_green());
    let sides = sides.flat_map(|upgrade| [(&upgrade.blue, Tone::Blue), (&upgrade.green, Tone::Green)]);
    let colours: Colours =
        sides.flat_map(|(names, tone)| names.iter().map(move |name| (name.as_str(), tone))).collect();

    let mut lanes = upgrades.iter().rev().flat_map(|upgrade| of_upgrade(upgrade, cluster.at)).collect_vec();
    lanes.extend(sources::probes(cluster).into_iter().take(LANES).map(of_probe));
    let source = |impact: &&Impact| (impact.subject.clone(), impact.requests().is_some());
    let measured = impacts.iter().filter(|impact| impact.is_measured() && !impact.is_of_probe());
    let measured = measured.sorted_by_key(|impact| (source(impact), impact.start)).collect_vec();
    lanes.extend(measured.chunk_by(|a, b| source(a) == source(b)).take(LANES).map(of_measured));
    let nodes = focus
        .nodes
        .iter()
        .take(LANES)
        .sorted_by_key(|node| (colours.get(node.name.as_str()) == Some(&Tone::Green), &node.name));
    lanes.extend(nodes.map(|node| of_node(node, &snapshots, &colours)));
    lanes.extend(of_workloads(&focus.workloads[..focus.workloads.len().min(LANES)], &snapshots, &colours));
    let services = focus.services.iter().take(LANES);
    lanes.extend(services.map(|service| of_service(service, availability.get(service).map_or(&[], Vec::as_slice))));
    let is_failing = |finding: &&Finding| {
        let is_at_work = !matches!(finding.effect, Effect::NodeCordoned | Effect::DrainBlocked | Effect::Leftover);
        finding.severity > Severity::Info && is_at_work && !finding.is_of_cloud()
    };
    for (finding, now) in findings.iter().filter(is_failing).cartesian_product(cluster.at) {
        lanes
            .iter_mut()
            .filter(|lane| lane.subject.as_ref() == Some(&finding.subject))
            .for_each(|lane| lane.overlay(finding, now));
    }
    let more =
        [&focus.nodes, &focus.workloads, &focus.services].iter().map(|list| list.len().saturating_sub(LANES)).sum();
    Shortlist { shown: lanes, more }
}
