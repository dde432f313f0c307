//! A use stands at its limit. One sample can show that, where a shift needs a "before".

use super::scene::MetricScene;
use super::words::{self, SeriesProof};
use super::{cpu, filling, verify};
use crate::facts::metrics::{Measure, STALE, Signal, median_between};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Severity, Subject};

pub const MEMORY: Code = Code {
    id: "metric.memory-full",
    effect: Effect::Unwell,
    title: "A container or a node uses nearly all of its memory",
    fires: "Its working set is at 95% or more of its limit, or of what the node has for pods. One sample is enough.",
    quiet: "The page cache, a container without a limit, and a pod that is gone.",
    advice: "Find what holds the memory, and raise the limit if that is wanted.",
};

pub const VOLUME: Code = Code {
    id: "metric.volume-full",
    effect: Effect::Unwell,
    title: "A claim's volume or a node's disk is nearly full",
    fires: "95% or more of its space or of its inodes is in use. One sample is enough.",
    quiet: "File systems in memory, images that are read-only, and a volume that has since been cleaned up.",
    advice: "Free space, or expand the claim.",
};

const NEARLY_ALL: f64 = 0.95;
/// A container that is held back in this share of its periods spends much of its time waiting.
const MOSTLY_HELD: f64 = 0.6;
const MANY_FAIL: f64 = 0.2;

/// A signal's latest level, beside its limit.
#[derive(Clone, Copy)]
pub struct LatestLevel<'m, 'a> {
    pub signal: &'m Signal<'a>,
    time: f64,
    value: f64,
    limit: f64,
}

impl<'m, 'a> LatestLevel<'m, 'a> {
    /// The fullest of an owner's signals, if it is at `least` of its limit.
    fn highest(scene: &'m MetricScene<'_, 'a>, owner: &Subject, measure: Measure, least: f64) -> Option<Self> {
        let levels = scene.metrics.of(owner, measure).filter(|it| scene.metrics.is_current(it)).filter_map(|signal| {
            let last = *signal.samples.last()?;
            let value = last.value.min(median_between(&signal.samples, last.time - STALE, last.time)?);
            let value = if matches!(measure, Measure::Disk | Measure::Inodes) { last.value } else { value };
            Some(Self { signal, time: last.time, value, limit: scene.limit(signal)? })
        });
        // A use far past its limit was measured under another limit, or in another unit.
        let full = levels.filter(|it| (least..1.5).contains(&it.share()));
        full.max_by(|a, b| a.share().total_cmp(&b.share()))
    }

    /// Of a workload or a node that is short of CPU. A Job is meant to use all that it has.
    pub fn of_cpu(scene: &'m MetricScene<'_, 'a>, owner: &Subject) -> Option<Self> {
        let throttling = || Self::highest(scene, owner, Measure::Throttling, MOSTLY_HELD);
        let level = Self::highest(scene, owner, Measure::Cpu, NEARLY_ALL).or_else(throttling)?;
        (!matches!(&*owner.kind, "Job" | "CronJob") && !scene.is_starting(level.signal, level.time)).then_some(level)
    }

    /// Of a workload that fails many requests, and has done so for too long to show a shift.
    pub fn of_errors(scene: &'m MetricScene<'_, 'a>, owner: &Subject) -> Option<Self> {
        Self::highest(scene, owner, Measure::ErrorShare, MANY_FAIL).filter(|it| it.signal.samples.len() >= 5)
    }

    pub fn is_one_sample(&self) -> bool {
        self.signal.samples.len() == 1
    }

    fn share(&self) -> f64 {
        self.value / self.limit
    }

    pub fn finding(&self, scene: &MetricScene, code: &'static Code, predicate: &str) -> Finding {
        let signal = self.signal;
        let (value, share) = (words::amount(signal, self.value), (self.share() * 100.0).floor());
        let values = match signal.measure {
            Measure::Throttling => format!("it is held back in {value} of its periods"),
            Measure::ErrorShare => format!("{value} of them fail"),
            _ if signal.is_share() => format!("it uses {value}"),
            _ => format!("it uses {value} of {} ({share}%)", words::amount(signal, self.limit)),
        };
        let place = words::place(scene, signal);
        let summary = format!("{} is {predicate}: {values}{place}", signal.owner);
        let doubt = self.is_one_sample().then(|| "one sample, which does not show how long it has been so".to_owned());
        let shown = SeriesProof {
            values,
            times: [self.time; 2],
            trouble: (self.time - STALE, self.time),
            limit: Some(self.limit),
        };
        words::drawing(Finding::new(code, Severity::Warning, signal.owner.clone(), summary), signal, shown)
            .details("seen", doubt)
            .value("series", signal.series.title())
            .value("share", self.share())
            .verify(verify::command(signal))
    }
}

/// Gives findings only where `is_told` says that no other code covers the owner's resource.
pub fn check(scene: &MetricScene, is_told: impl Fn(&Subject, &[&Code]) -> bool) -> Vec<Finding> {
    let of_owner = |owner| {
        let cpu = (!is_told(owner, &[&cpu::SATURATED, &cpu::TRAFFIC])).then(|| of_cpu(scene, owner));
        let memory = (!is_told(owner, &[&filling::MEMORY])).then(|| of_memory(scene, owner));
        let disk = (!is_told(owner, &[&filling::VOLUME])).then(|| of_disk(scene, owner));
        [cpu, memory, disk].into_iter().flatten().flatten()
    };
    scene.owners().flat_map(of_owner).collect()
}

fn of_cpu(scene: &MetricScene, owner: &Subject) -> Option<Finding> {
    let level = LatestLevel::of_cpu(scene, owner)?;
    let finding = level.finding(scene, &cpu::SATURATED, "short of CPU").confidence(Confidence::Possible);
    let mut finding = cpu::advised(scene, finding, level.signal, true);
    // By itself it does not show that anything suffers, so it stands behind what does.
    finding.weight.is_unexplained = finding.edges.is_empty() && scene.shifted(owner, Measure::Latency).is_none();
    Some(finding)
}

fn of_memory(scene: &MetricScene, owner: &Subject) -> Option<Finding> {
    let level = LatestLevel::highest(scene, owner, Measure::Memory, NEARLY_ALL)?;
    let mut finding = level
        .finding(scene, &MEMORY, "nearly out of memory")
        .confidence(Confidence::Possible)
        .fix(Fix::run("Find the container that holds the memory", verify::top(owner, "memory")))
        .fixes(cpu::higher_limit(owner, level.signal, "memory"))
        .perhaps_because_of([owner.clone()], &[Effect::PodsFail, Effect::NodePressure]);
    finding.weight.is_unexplained = true;
    Some(finding)
}

fn of_disk(scene: &MetricScene, owner: &Subject) -> Option<Finding> {
    let of = |measure, predicate| Some((LatestLevel::highest(scene, owner, measure, NEARLY_ALL)?, predicate));
    let (level, predicate) =
        of(Measure::Disk, "nearly full").or_else(|| of(Measure::Inodes, "nearly out of inodes"))?;
    Some(filling::on_disk(scene, level.finding(scene, &VOLUME, predicate).reason(Reason::DiskFull), level.share()))
}
