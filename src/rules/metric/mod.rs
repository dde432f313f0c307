//! Holds the `metric.*` rules, which find slowness and load in series and alerts. These faults leave every object
//! looking healthy.

mod alerts;
mod collected;
mod cpu;
mod errors;
mod filling;
mod full;
mod origin;
mod packet_loss;
mod scene;
mod slow;
mod state;
mod target_down;
#[cfg(test)]
mod tests;
mod verify;
mod words;

use foldhash::HashSet;

use self::origin::Calls;
use self::scene::MetricScene;
use crate::facts::Facts;
use crate::facts::metrics::Metrics;
use crate::model::{Code, Finding, State};
use crate::observe::Observation;
use crate::observe::graph::Graph;
use crate::rules::Verdict;

pub const CODES: &[&Code] = &[
    &slow::CODE,
    &cpu::SATURATED,
    &cpu::TRAFFIC,
    &packet_loss::CODE,
    &filling::MEMORY,
    &full::MEMORY,
    &filling::VOLUME,
    &full::VOLUME,
    &errors::CODE,
    &state::CODE,
    &target_down::CODE,
    &alerts::CODE,
];

/// Findings that wait for the floor, which is silent on a subject that has a finding. Its log line may say more.
#[derive(Default)]
pub struct Later {
    /// They become proof for any other finding on their subject.
    signs: Vec<Finding>,
    /// They stand beside any other.
    levels: Vec<Finding>,
}

/// Adds the findings that name a cause, and gives back the others for [`add_unexplained`].
pub fn check<'a>(facts: &Facts<'a>, observations: &[Observation<'a>], verdict: &mut Verdict) -> Later {
    if facts.series.is_empty() {
        return Later::default();
    }
    let scene = MetricScene { facts, graph: Graph::new(facts, observations), metrics: Metrics::read(facts) };
    let calls = Calls::new(&scene);
    let mut located = cpu::check(&scene);
    located.extend(packet_loss::check(&scene));
    slow::check(&scene, &calls, &mut located);
    let mut levels = filling::check(&scene);
    let told: HashSet<_> =
        located.iter().chain(&levels).filter(|it| it.is_problem()).map(|it| (&it.subject, it.code)).collect();
    let full = full::check(&scene, |owner, codes| codes.iter().any(|code| told.contains(&(owner, code.id))));
    levels.extend(full);
    verdict.add(located);
    verdict.gaps.extend(scene.gaps());
    Later { signs: [errors::check(&scene, &calls), state::check(&scene), target_down::check(&scene)].concat(), levels }
}

/// Runs after the floor. Failed requests and alerts become proof for a finding on their subject, or else findings.
pub fn add_unexplained(facts: &Facts, later: Later, findings: &mut Vec<Finding>) {
    for mut sign in later.signs {
        match findings.iter_mut().find(|it| it.subject == sign.subject && it.is_problem() && sign.is_problem()) {
            Some(finding) => {
                finding.details.append(&mut sign.details);
                finding.evidence.append(&mut sign.evidence);
                finding.plots.append(&mut sign.plots);
            }
            None => findings.push(sign),
        }
    }
    findings.extend(later.levels);
    let alerts = alerts::check(facts, findings);
    findings.extend(alerts);
}

/// What keeps an input with these findings from being called healthy, even if they are only notes. It follows "but".
pub fn doubt(findings: &[Finding]) -> Option<&'static str> {
    let doubts = [(&alerts::CODE, "an alert is firing"), (&target_down::CODE, "Prometheus cannot scrape a target")];
    let is_active = |code: &Code| findings.iter().any(|it| it.code == code.id && it.state == State::Active);
    doubts.into_iter().find(|(code, _)| is_active(code)).map(|(_, doubt)| doubt)
}
