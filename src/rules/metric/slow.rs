//! Requests take much longer than before. The finding where the delay arises is the cause of its callers'.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::full::LatestLevel;
use super::origin::{self, Calls, Slow};
use super::scene::MetricScene;
use super::{cpu, words};
use crate::facts::logs::Product;
use crate::facts::metrics::{Measure, Shifted, step};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Severity, Str, Subject, series};
use crate::wording::shell::kubectl;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "metric.slow",
    effect: Effect::Unwell,
    title: "Requests take much longer than before",
    fires: "A latency doubled, rose by 20 ms or more, and stayed there. The reason `latency` marks where the delay \
            arises: a workload, the dependency that the slow ones share, or their node.",
    quiet: "A spike, a new pod's first minutes, what the day before had too, and a latency that was always high.",
    advice: "Look at the network and the logs of the workload where the delay arises, not at its callers.",
};

const TROUBLE: &[Effect] = &[Effect::Unwell, Effect::NodePressure];
const FAILURES: &[Effect] = &[Effect::PodsMissing, Effect::PodsFail, Effect::CallsFail, Effect::NodeDown];
/// A slowdown by this factor, to a second or more, is as bad as failing.
const SEVERE: f64 = 10.0;

/// `findings` holds those on CPU and packets, which may be the cause.
pub fn check(scene: &MetricScene, calls: &Calls, findings: &mut Vec<Finding>) {
    let all = scene.owners().filter_map(|owner| Slow::of(scene, owner));
    let mut rest = all.sorted_by(|a, b| a.worst.shift.factor().total_cmp(&b.worst.shift.factor())).collect_vec();
    if rest.is_empty() {
        return;
    }
    let slow_nodes = origin::slow_nodes(scene);
    while let Some(lead) = rest.pop() {
        let mut slow = rest.extract_if(.., |it| it.worst.shift.overlaps(&lead.worst.shift)).collect_vec();
        slow.insert(0, lead);
        let found = SlowPeriod { scene, calls, slow: &slow, slow_nodes: &slow_nodes }.explain(findings);
        findings.extend(found);
    }
}

/// The workloads that were slow at one time, with the one that slowed the most first.
struct SlowPeriod<'e, 'a> {
    scene: &'e MetricScene<'e, 'a>,
    calls: &'e Calls,
    slow: &'e [Slow<'e, 'a>],
    slow_nodes: &'e BTreeSet<Str>,
}

impl SlowPeriod<'_, '_> {
    fn explain(&self, known: &[Finding]) -> Vec<Finding> {
        let (mut findings, mut ends) = (Vec::new(), Vec::new());
        for slow in self.slow {
            match self.causes(slow, known) {
                causes if causes.is_empty() => ends.push(slow),
                causes => findings.push(self.symptom(slow, causes)),
            }
        }
        let likeness = |it: &Slow| it.likeness_to_origin(&self.slow[0]);
        ends.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        if let Some(root) = self.shared_root(&ends) {
            findings.extend(ends.iter().map(|end| self.symptom(end, vec![root.subject.clone()])));
            findings.push(root);
            return findings;
        }
        // Where the input does not show what a workload calls, it may wait for any other.
        let is_short_of_cpu = |it: &&Slow| known.iter().any(|cause| cause.subject == *it.subject);
        let starved = self.slow.iter().filter(is_short_of_cpu).collect_vec();
        for (place, end) in ends.iter().enumerate() {
            let likelier = starved.iter().copied().find(|it| it.can_delay(end)).or((place > 0).then(|| ends[0]));
            findings.push(match likelier {
                Some(likelier) => self.follower(end, likelier),
                None => self.origin(end, &ends[1..]),
            });
        }
        findings
    }

    /// The nearest of what it leans on that is in trouble at the time: itself, what it calls, or its node.
    fn causes(&self, slow: &Slow, known: &[Finding]) -> Vec<Subject> {
        let shift = slow.worst.shift;
        let is_in_time = |it: &Finding| {
            let began = it.since.map_or(f64::MIN, |since| since.as_second() as f64);
            began <= shift.start + shift.length() / 2.0
        };
        let is_known =
            |subject: &Subject| known.iter().any(|it| it.subject == *subject && it.code != CODE.id && is_in_time(it));
        // A range would have shown the use rising, had it been lower while all was well.
        let is_at_limit = |subject: &Subject| {
            shift.goes_on && LatestLevel::of_cpu(self.scene, subject).is_some_and(|it| it.is_one_sample())
        };
        let delays = |callee: &Subject| {
            let found = self.slow.iter().find(|it| it.subject == callee);
            // Of two that call each other, the likelier origin is the cause.
            let is_mutual = self.calls.callees(callee).contains(slow.subject);
            found.is_some_and(|it| {
                it.can_delay(slow)
                    && slow.calls_often(self.scene, callee)
                    && (!is_mutual || it.likeness_to_origin(slow) > slow.likeness_to_origin(slow))
            })
        };
        let own = Some(slow.subject.clone()).into_iter().filter(|it| is_known(it) || is_at_limit(it)).collect_vec();
        let called = self.calls.callees(slow.subject).filter(|it| is_known(it) || delays(it)).cloned().collect_vec();
        let nodes = self.nodes(slow).into_iter().filter(|it| self.slow_nodes.contains(&it.name));
        let nodes = nodes.filter(|it| is_known(it) || is_at_limit(it)).collect_vec();
        [own, called, nodes].into_iter().find(|causes| !causes.is_empty()).unwrap_or_default()
    }

    /// The nodes of its slow pods, or else of all its pods.
    fn nodes(&self, slow: &Slow) -> Vec<Subject> {
        let of_pods =
            self.scene.metrics.shifts(slow.subject, Measure::Latency).filter_map(|it| it.signal.node).unique();
        let nodes = of_pods.map(Subject::node).collect_vec();
        if nodes.is_empty() { self.scene.graph.nodes(slow.subject) } else { nodes }
    }

    fn finding(&self, slow: &Slow) -> Finding {
        let mut finding = words::finding(self.scene, &CODE, slow.subject, "slow: its latency rose", slow.worst);
        let shift = slow.worst.shift;
        if shift.goes_on && shift.factor() >= SEVERE && shift.during.value >= 1.0 {
            finding.severity = Severity::Critical;
        }
        let leaned_on = self.calls.callees(slow.subject).chain([slow.subject]).cloned();
        finding.since(series::timestamp(slow.start)).perhaps_because_of(leaned_on, FAILURES)
    }

    fn symptom(&self, slow: &Slow, causes: Vec<Subject>) -> Finding {
        let advice = match causes.contains(slow.subject) {
            true => "Start with its other finding".into(),
            false => format!("Start with the trouble of {}", some(&causes)),
        };
        self.finding(slow).fix(Fix::advice(advice)).because_of(causes, TROUBLE)
    }

    /// Time alone makes no link, so it stays a root, and one that names no cause.
    fn follower(&self, slow: &Slow, likelier: &Slow) -> Finding {
        let advice = format!("Start with {}, which was slow at the same time. This one may call it", likelier.subject);
        let mut finding = self.finding(slow).confidence(Confidence::Possible).fix(Fix::advice(advice));
        (finding.severity, finding.weight.is_unexplained) = (Severity::Warning, true);
        finding
    }

    fn origin(&self, slow: &Slow, others: &[&Slow]) -> Finding {
        let names = some(others.iter().map(|it| &it.subject.name));
        let doubt = (!others.is_empty()).then(|| {
            format!("{names}. No call between them shows in the input; by how much and how early each slowed, the delay arises here")
        });
        let requests = self.scene.metrics.traffic(slow.subject, &slow.worst.shift).map(words::requests);
        if let Some(surge) = self.surge(slow) {
            let predicate = "slow under more requests: its latency rose";
            let finding = words::finding(self.scene, &cpu::TRAFFIC, slow.subject, predicate, slow.worst);
            return words::showing(finding, surge).details("requests", requests).fix(cpu::more_replicas(slow.subject));
        }
        let silent = origin::silent_dependencies(self.scene, self.calls, &[slow], &self.subjects());
        let silent = (!silent.is_empty()).then(|| {
            format!(
                "in {}, which it calls. No other caller is timed and fast, so a delay there would look the same",
                some(silent.iter().map(|it| &it.name))
            )
        });
        let callees =
            self.scene.metrics.shifts(slow.subject, Measure::Latency).filter_map(|it| it.signal.callee.as_ref());
        let cleared = callees.unique().map(|it| format!("{it}: only the calls from {} are slow", slow.subject.name));
        self.located(
            self.finding(slow)
                .details("requests", requests)
                .details("also slow", doubt)
                .details("or else", silent)
                .rule_out(cleared),
        )
    }

    /// A rise in its requests that began no later than its delay. One that follows it is retries.
    fn surge(&self, slow: &Slow) -> Option<Shifted<'_, '_>> {
        let delay = slow.worst.shift;
        let (before, during) = self.scene.metrics.traffic(slow.subject, &delay)?;
        let leads = |it: &Shifted| it.shift.overlaps(&delay) && it.shift.start <= slow.start + step(&it.signal.samples);
        self.scene.shifted(slow.subject, Measure::Requests).filter(|it| leads(it) && during >= 2.0 * before)
    }

    fn subjects(&self) -> BTreeSet<&Subject> {
        self.slow.iter().map(|it| it.subject).collect()
    }

    /// The node or the dependency that is behind all of them.
    fn shared_root(&self, ends: &[&Slow]) -> Option<Finding> {
        let node = origin::shared_node(self.scene, Measure::Latency, &ends.iter().map(|it| it.subject).collect_vec());
        let (suspects, relation) = match node {
            Some(node) => (vec![node], "runs on it"),
            None if ends.len() < 2 || ends.iter().all(|end| self.surge(end).is_some()) => return None,
            None => (origin::silent_dependencies(self.scene, self.calls, ends, &self.subjects()), "calls it"),
        };
        let (subject, others) =
            suspects.split_first().filter(|_| origin::stands_out(self.scene, &suspects, ends[0]))?;
        let names = some(ends.iter().map(|it| &it.subject.name));
        let predicate = format!("delaying what {relation} ({names}): the latency of {} rose", ends[0].subject.name);
        let doubt =
            (!others.is_empty()).then(|| format!("in {}, which they call too", some(others.iter().map(|it| &it.name))));
        let finding = words::finding(self.scene, &CODE, subject, &predicate, ends[0].worst).details("or else", doubt);
        let finding = ends[1..].iter().take(2).fold(finding, |finding, end| words::showing(finding, end.worst));
        Some(self.located(finding.perhaps_because_of([subject.clone()], FAILURES)))
    }

    fn located(&self, mut finding: Finding) -> Finding {
        let subject = finding.subject.clone();
        finding.affects = self.scene.graph.services(&subject);
        let look = match subject.kind.as_str() {
            "Node" => {
                Fix::run("On the node, look for a queue or a fault in its network", "tc -s qdisc && ip -s link".into())
            }
            "Host" => Fix::advice("Ask whoever runs it, and check the network on the way there"),
            _ => words::read_log("Look for what its requests wait for", &subject),
        };
        let can_restart = subject.kind == "Deployment" && Product::named_in(&subject.name).is_none();
        let text = "If the log shows no wait, suspect the network of its pods. New pods get a new one, and lose what the old ones hold in memory";
        finding
            .reason(Reason::Latency)
            .fix(look)
            .fixes(can_restart.then(|| Fix::run(text, kubectl("rollout restart", &subject))))
    }
}
