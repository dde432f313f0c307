//! More of a workload's requests fail than before.

use itertools::Itertools;

use super::full::LatestLevel;
use super::origin::{self, Calls};
use super::scene::MetricScene;
use super::words;
use crate::facts::metrics::{Measure, Shifted};
use crate::model::{Code, Effect, Finding, Fix, Subject};
use crate::rules::floor::FAILURES;
use crate::wording::shell::kubectl;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "metric.errors",
    effect: Effect::Unwell,
    title: "More of a workload's requests fail than before",
    fires: "Failed requests doubled, rose by 2% of all requests or by one in ten seconds, and stayed there. Where they \
            fail in the pods of one node only, it names that node too. A share of a fifth or more needs no rise.",
    quiet: "A burst, answers below 500, a smaller share that was as high before, and failures that only kept pace with traffic.",
    advice: "Read the log of the deepest workload whose requests fail.",
};

pub fn check(scene: &MetricScene, calls: &Calls) -> Vec<Finding> {
    let failing = scene.owners().filter_map(|owner| failures(scene, owner)).collect_vec();
    let owners = failing.iter().map(|it| &it.signal.owner).collect_vec();
    let deepest =
        owners.iter().copied().filter(|it| !calls.callees(it).any(|callee| owners.contains(&callee))).collect_vec();
    let node = origin::shared_node(scene, Measure::ErrorShare, &deepest);
    let of_workloads = failing.iter().map(|errors| {
        let owner = &errors.signal.owner;
        let mut finding = words::finding(scene, &CODE, owner, "failing more requests: the failures rose", *errors)
            .fix(words::read_log("Read why they fail", owner))
            .perhaps_because_of(
                scene.graph.callees(owner).into_iter().chain(calls.callees(owner).cloned()).unique(),
                FAILURES,
            )
            .perhaps_because_of(node.clone(), &[Effect::Unwell, Effect::NodePressure, Effect::NodeDown]);
        finding.weight.is_unexplained = true;
        finding
    });
    let steady =
        scene.owners().filter(|owner| !owners.contains(owner)).filter_map(|owner| steadily_failing(scene, owner));
    of_workloads.chain(steady).chain(node.as_ref().and_then(|node| of_node(scene, node, &deepest))).collect()
}

fn steadily_failing(scene: &MetricScene, owner: &Subject) -> Option<Finding> {
    let mut finding = LatestLevel::of_errors(scene, owner)?
        .finding(scene, &CODE, "failing many requests")
        .detail("unknown", "when it began: the series shows no calm time before it")
        .fix(words::read_log("Read why they fail", owner))
        .perhaps_because_of(scene.graph.callees(owner), FAILURES);
    finding.weight.is_unexplained = true;
    Some(finding)
}

/// As a share of the whole workload's requests, where a series gives that.
fn failures<'m, 'a>(scene: &'m MetricScene<'_, 'a>, owner: &Subject) -> Option<Shifted<'m, 'a>> {
    let Some(worst) = scene.shifted(owner, Measure::ErrorShare) else {
        let keeps_pace = |errors: &Shifted| {
            scene
                .metrics
                .traffic(owner, &errors.shift)
                .is_some_and(|(before, during)| errors.shift.factor() * before < 2.0 * during && before > 0.0)
        };
        return scene.shifted(owner, Measure::Errors).filter(|errors| !keeps_pace(errors));
    };
    let mut whole = scene.metrics.shifts(owner, Measure::ErrorShare).filter(|it| it.signal.single_pod().is_none());
    Some(whole.find(|it| worst.signal.single_pod().is_some() && it.shift.overlaps(&worst.shift)).unwrap_or(worst))
}

fn of_node(scene: &MetricScene, node: &Subject, failing: &[&Subject]) -> Option<Finding> {
    let first = scene.shifted(failing.first()?, Measure::ErrorShare)?;
    let names = some(failing.iter().map(|it| &it.name));
    let predicate =
        format!("failing the requests of what runs on it ({names}): the failures of {} rose", first.signal.owner.name);
    let finding = words::finding(scene, &CODE, node, &predicate, first)
        .fix(Fix::run("Look at its conditions and events", kubectl("describe", node)))
        .fix(Fix::run("Keep new pods off it meanwhile", kubectl("cordon", node)));
    Some(finding)
}
