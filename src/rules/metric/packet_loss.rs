//! A node or a workload loses packets.

use itertools::Itertools;

use super::scene::MetricScene;
use super::words;
use crate::facts::metrics::{Measure, Shifted};
use crate::model::{Code, Effect, Finding, Fix, Reason, Subject};
use crate::wording::shell::kubectl;

pub const CODE: Code = Code {
    id: "metric.packet-loss",
    effect: Effect::NodePressure,
    title: "A node or a workload loses packets",
    fires: "Its TCP retransmissions or its dropped packets doubled, rose by two or more a second, and stayed there. Of \
            several at one time, it names the one that drops them, or else the one whose retransmissions rose the \
            most, as its peers have to send again too.",
    quiet: "A burst, and a rate that was as high before.",
    advice: "Check the node's network interface and link, and keep new pods off it meanwhile.",
};

pub fn check(scene: &MetricScene) -> Vec<Finding> {
    let risen = scene.owners().filter_map(|owner| loss(scene, owner));
    // A node's loss shows in its pods too.
    let depth = |it: &Shifted| (it.signal.owner.namespace.is_none(), it.signal.measure == Measure::Drops);
    let mut rest =
        risen.sorted_by(|a, b| depth(a).cmp(&depth(b)).then(a.shift.rise().total_cmp(&b.shift.rise()))).collect_vec();
    let mut findings = Vec::new();
    while let Some(worst) = rest.pop() {
        let peers = rest.extract_if(.., |it| it.shift.overlaps(&worst.shift)).collect_vec();
        findings.push(finding(scene, worst, &peers));
    }
    findings
}

fn loss<'m, 'a>(scene: &'m MetricScene<'_, 'a>, owner: &Subject) -> Option<Shifted<'m, 'a>> {
    scene.shifted(owner, Measure::Drops).or_else(|| scene.shifted(owner, Measure::Retransmissions))
}

fn finding(scene: &MetricScene, worst: Shifted, peers: &[Shifted]) -> Finding {
    let owner = &worst.signal.owner;
    let what = if worst.signal.measure == Measure::Drops { "dropped packets" } else { "TCP retransmissions" };
    let place = if owner.namespace.is_none() { "On the node" } else { "In its pods' network" };
    let finding = words::finding(scene, &CODE, owner, &format!("losing packets: its {what} rose"), worst)
        .reason(Reason::PacketLoss)
        .related(peers.iter().map(|peer| peer.signal.owner.clone()))
        .fix(Fix::run(format!("{place}, look for drops and errors"), "ip -s link && tc -s qdisc".into()))
        .fixes((owner.kind == "Node").then(|| Fix::run("Keep new pods off it meanwhile", kubectl("cordon", owner))));
    peers.iter().rev().take(3).fold(finding, |finding, peer| words::showing(finding, *peer))
}
