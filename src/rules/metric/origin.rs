//! Finds where a delay arises, among the workloads that were slow at one time. Its callers are slow too, and must not
//! be blamed.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::scene::MetricScene;
use crate::facts::metrics::{Measure, Shifted, Signal};
use crate::model::{Str, Subject};

/// A request may wait for this many calls to one dependency, one after the other.
const MOST_CALLS: f64 = 30.0;
/// To move a caller's median, a dependency has to take part in half of its requests. Less is asked, as rates are rough.
const LEAST_PART: f64 = 0.2;
/// How much it counts against a workload, beside the logarithm of its slowdown, to begin a whole episode late.
const LATENESS: f64 = 4.0;

pub struct Slow<'m, 'a> {
    pub subject: &'m Subject,
    pub worst: Shifted<'m, 'a>,
    /// When the first of its series shifted.
    pub start: f64,
    /// The mean, over its quantiles, of the logarithm of the slowdown.
    slowdown: f64,
    /// Its median rose, so most of its requests are slow.
    is_mostly_slow: bool,
    /// It has a median, and that did not rise.
    is_slow_in_tail_only: bool,
}

impl<'m, 'a> Slow<'m, 'a> {
    pub fn of(scene: &'m MetricScene<'_, 'a>, subject: &'m Subject) -> Option<Self> {
        let worst = scene.shifted(subject, Measure::Latency)?;
        let (mut start, mut factors) = (worst.shift.start, BTreeMap::new());
        for signal in scene.metrics.of(subject, Measure::Latency) {
            let factor = factors.entry(signal.quantile.as_deref()).or_insert(1.0_f64);
            if let Some(shift) = signal.shift.filter(|shift| shift.overlaps(&worst.shift)) {
                (*factor, start) = (factor.max(shift.factor()), start.min(shift.start));
            }
        }
        let slowdown = factors.values().map(|factor| factor.ln()).sum::<f64>() / factors.len() as f64;
        let median_rose = factors.get(&Some("0.5")).map(|factor| *factor > 1.0);
        let (is_mostly_slow, is_slow_in_tail_only) = (median_rose == Some(true), median_rose == Some(false));
        Some(Self { subject, worst, start, slowdown, is_mostly_slow, is_slow_in_tail_only })
    }

    /// Whether its delay is large and early enough to account for a caller's.
    pub fn can_delay(&self, caller: &Self) -> bool {
        let (own, theirs) = (self.worst.shift, caller.worst.shift);
        // A caller with a slow network holds up the few requests that it sends. They end, and so show, later.
        let may_lag = if self.is_slow_in_tail_only && caller.is_mostly_slow { 0.1 } else { 1.0 / 3.0 };
        own.overlaps(&theirs)
            && own.rise() * MOST_CALLS >= theirs.rise()
            && self.start <= caller.start + theirs.length() * may_lag
    }

    /// Whether a dependency gets enough requests to be behind this one's delay. True where that is not known.
    pub fn calls_often(&self, scene: &MetricScene, callee: &Subject) -> bool {
        let rates = |subject| scene.metrics.traffic(subject, &self.worst.shift);
        let Some((own, theirs)) = rates(self.subject).zip(rates(callee)) else { return true };
        // A series of one pod, path or caller does not speak for all the requests.
        let is_of_all = scene.metrics.of(self.subject, Measure::Latency).map(|it| &it.quantile).all_unique();
        !self.is_mostly_slow || !is_of_all || theirs.0.max(theirs.1) >= LEAST_PART * own.0.min(own.1)
    }

    /// A caller adds its own time to a delay, passes it on to only some of its requests, and sees it no earlier. So the
    /// origin is the one that slowed the most, in every quantile, and first.
    pub fn likeness_to_origin(&self, lead: &Self) -> f64 {
        self.slowdown - LATENESS * (self.start - lead.start) / lead.worst.shift.length()
    }
}

/// Who calls whom, by settings, logs, and the labels of series.
pub struct Calls(BTreeMap<Subject, BTreeSet<Subject>>);

impl Calls {
    pub fn new(scene: &MetricScene) -> Self {
        let mut calls = BTreeMap::<Subject, BTreeSet<Subject>>::new();
        let is_troubled = |it: &Signal| it.shift.is_some() && it.measure != Measure::Cpu;
        if !scene.metrics.signals.values().flatten().any(is_troubled) {
            return Self(calls);
        }
        for (owner, signals) in &scene.metrics.signals {
            // A Service stands for itself only where nothing is known to be behind it.
            let callees = scene.graph.callees(owner).into_iter();
            let callees = callees.filter(|it| it.kind != "Service" || scene.metrics.signals.contains_key(it));
            calls.entry(owner.clone()).or_default().extend(callees);
            for caller in signals.iter().filter_map(|signal| signal.caller.as_ref()).filter(|it| *it != owner) {
                calls.entry(caller.clone()).or_default().insert(owner.clone());
            }
        }
        Self(calls)
    }

    pub fn callees(&self, caller: &Subject) -> impl Iterator<Item = &Subject> {
        self.0.get(caller).into_iter().flatten()
    }

    fn callers(&self, callee: &Subject) -> impl Iterator<Item = &Subject> {
        self.0.iter().filter(move |(_, callees)| callees.contains(callee)).map(|(caller, _)| caller)
    }
}

fn is_timed(scene: &MetricScene, subject: &Subject) -> bool {
    scene.metrics.is_measured(subject, Measure::Latency)
}

/// The dependencies that could delay all of `ends` without showing it themselves, the likeliest first: none of their
/// callers is fast. One that calls others would see its own network's delay, and a busier one reaches more requests.
pub fn silent_dependencies(
    scene: &MetricScene,
    calls: &Calls,
    ends: &[&Slow],
    slow: &BTreeSet<&Subject>,
) -> Vec<Subject> {
    let Some(first) = ends.first() else { return Vec::new() };
    let is_shared = |callee: &&Subject| {
        ends.iter().all(|it| calls.callees(it.subject).contains(callee) && it.calls_often(scene, callee))
    };
    let spares_none = |callee: &&Subject| calls.callers(callee).all(|it| slow.contains(it) || !is_timed(scene, it));
    let is_silent = |callee: &&Subject| {
        let is_timed_by_callers =
            scene.metrics.of(callee, Measure::Latency).any(|it| it.is_of_client && it.caller.is_some());
        !is_telemetry(&callee.name) && !slow.contains(callee) && !is_timed_by_callers
    };
    let would_see_it =
        |it: &Subject| is_timed(scene, it) && calls.callees(it).any(|callee| !is_telemetry(&callee.name));
    let rate = |it: &Subject| scene.metrics.traffic(it, &first.worst.shift).map_or(0.0, |(before, _)| before);
    let suspects = calls.callees(first.subject).filter(is_silent).filter(is_shared).filter(spares_none);
    suspects
        .sorted_by(|a, b| would_see_it(a).cmp(&would_see_it(b)).then(rate(b).total_cmp(&rate(a))))
        .cloned()
        .collect()
}

/// Whether the series tell the first of several silent dependencies from the second.
pub fn stands_out(scene: &MetricScene, suspects: &[Subject], end: &Slow) -> bool {
    let is_counted = |it: &Subject| scene.metrics.traffic(it, &end.worst.shift).is_some();
    suspects.len() == 1 || suspects.iter().all(is_counted)
}

/// Every workload sends to these, and no request waits for them.
fn is_telemetry(name: &str) -> bool {
    ["otel", "opentelemetry", "jaeger", "zipkin", "tempo", "statsd", "skywalking"].iter().any(|it| name.contains(it))
}

/// A workload's pods on one node, and whether a measure shifted for them.
struct PodsOnNode<'m> {
    owner: &'m Subject,
    node: Str,
    has_shifted: bool,
}

/// Without series for each pod, what a workload shows holds on all its nodes.
fn presences<'m>(scene: &'m MetricScene, measure: Measure) -> Vec<PodsOnNode<'m>> {
    let of_owner = |owner: &'m Subject| {
        let has_shifted = scene.shifted(owner, measure).is_some();
        let of_pods = scene
            .metrics
            .of(owner, measure)
            .filter_map(|it| Some((Str::from(it.node?), has_shifted && it.shift.is_some())));
        let mut nodes = of_pods.into_grouping_map().max().into_iter().collect_vec();
        if nodes.iter().all(|(_, shows_it)| !shows_it) && (has_shifted || nodes.is_empty()) {
            nodes = scene.graph.nodes(owner).into_iter().map(|node| (node.name, has_shifted)).collect();
        }
        nodes.into_iter().map(move |(node, has_shifted)| PodsOnNode { owner, node, has_shifted })
    };
    scene.owners().filter(|it| scene.metrics.is_measured(it, measure)).flat_map(of_owner).collect()
}

/// The nodes on which at least half of what is timed is slow.
pub fn slow_nodes(scene: &MetricScene) -> BTreeSet<Str> {
    let by_node = presences(scene, Measure::Latency).into_iter().into_group_map_by(|it| it.node.clone());
    let is_mostly_slow = |here: &[PodsOnNode]| 2 * here.iter().filter(|it| it.has_shifted).count() >= here.len();
    by_node.into_iter().filter(|(_, here)| is_mostly_slow(here)).map(|(node, _)| node).collect()
}

/// The one node on which all of `ends` are in trouble, if most of what is measured there is, and what is elsewhere is
/// not. A single workload is not enough, unless its own pods elsewhere are well and a neighbour is not.
pub fn shared_node(scene: &MetricScene, measure: Measure, ends: &[&Subject]) -> Option<Subject> {
    if ends.is_empty() {
        return None;
    }
    let all = presences(scene, measure);
    let troubled = all.iter().filter(|it| it.has_shifted && ends.contains(&it.owner));
    let node = troubled.clone().map(|it| &it.node).all_equal_value().ok().filter(|_| troubled.count() == ends.len())?;
    let (here, elsewhere): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.node == *node);
    let shifted_here = here.iter().filter(|it| it.has_shifted).count();
    let is_cleared = |it: &&PodsOnNode| !it.has_shifted && (ends.len() > 1 || ends.contains(&it.owner));
    let is_gathered = shifted_here > 1 && 3 * shifted_here >= 2 * here.len();
    (is_gathered && elsewhere.iter().any(is_cleared)).then(|| Subject::node(node))
}
