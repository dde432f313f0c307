//! Memory or a volume grows steadily, and will soon be full.

use itertools::Itertools;

use super::scene::MetricScene;
use super::verify;
use super::words::{self, SeriesProof};
use crate::facts::metrics::{Growth, Measure, Signal};
use crate::facts::volumes::claim_names;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Severity, Subject, clock, in_namespace};
use crate::wording::shell::patch;
use crate::wording::words::some;

pub const MEMORY: Code = Code {
    id: "metric.memory-growing",
    effect: Effect::Unwell,
    title: "A workload's or a node's memory grows towards its limit",
    fires: "It has grown steadily for ten minutes or more, is past 70% of the limit, and reaches it within six hours.",
    quiet: "Growth that levels off, memory that is freed again, the page cache, and a pod that is gone.",
    advice: "Find what holds the memory. A higher limit only delays the end of a leak.",
};

pub const VOLUME: Code = Code {
    id: "metric.volume-filling",
    effect: Effect::Unwell,
    title: "A claim's volume or a node's disk is filling",
    fires: "Its space or its inodes have gone steadily for ten minutes or more. It is past 70% and full within six \
            hours, or past half and full within one.",
    quiet: "A volume that does not grow, and one that is cleaned up in turns.",
    advice: "Free space, or expand the claim.",
};

const HOUR: f64 = 3600.0;
/// Growth in only the last part of a series has to add this share of the limit.
const LEAST_GROWTH: f64 = 0.05;
/// From this share on, writes fail.
const FULL: f64 = 0.99;

pub fn check(scene: &MetricScene) -> Vec<Finding> {
    scene.owners().flat_map(|owner| memory(scene, owner).into_iter().chain(volume(scene, owner))).collect()
}

fn memory(scene: &MetricScene, owner: &Subject) -> Option<Finding> {
    let finding = Filling::soonest(scene, owner, Measure::Memory)?.finding(scene, &MEMORY, "memory");
    let text = "Find the container that grows, and take a heap profile before it is killed";
    Some(finding.fix(Fix::run(text, verify::top(owner, "memory"))))
}

fn volume(scene: &MetricScene, owner: &Subject) -> Option<Finding> {
    let of = |measure, what| Some((Filling::soonest(scene, owner, measure)?, what));
    let (filling, what) = of(Measure::Disk, "space").or_else(|| of(Measure::Inodes, "inodes"))?;
    Some(on_disk(scene, filling.finding(scene, &VOLUME, what).reason(Reason::DiskFull), filling.share()))
}

/// Adds the way out of a full disk, and the workloads that fail if it is a claim's.
pub fn on_disk(scene: &MetricScene, finding: Finding, share: f64) -> Finding {
    let owner = finding.subject.clone();
    if owner.kind != "PersistentVolumeClaim" {
        let look =
            Fix::run("On the node, find what fills it", "df -h && df -i && du -xh -d 2 /var | sort -h | tail".into());
        return finding.fix(look).explains([owner], &[Effect::NodePressure]);
    }
    let pods = in_namespace(&scene.facts.pods, owner.namespace()).iter();
    let mounting = pods.filter(|pod| claim_names(pod).any(|name| name == owner.name.as_str()));
    let users = mounting.map(|pod| scene.facts.top_owner(pod)).unique().collect_vec();
    let larger = serde_json::json!({"spec": {"resources": {"requests": {"storage": "FILL_IN_SIZE"}}}});
    let text = "Free space, or expand the claim if its class allows that. It cannot shrink again";
    let mut finding = finding.detail("used by", some(&users)).fix(Fix::run(text, patch(&owner, "merge", &larger)));
    if share >= FULL {
        finding.add_symptoms(users.clone(), &[Effect::PodsFail, Effect::Unwell]);
    }
    finding.related(users)
}

struct Filling<'m, 'a> {
    signal: &'m Signal<'a>,
    growth: Growth,
    limit: f64,
}

impl<'m, 'a> Filling<'m, 'a> {
    fn soonest(scene: &'m MetricScene<'_, 'a>, owner: &Subject, measure: Measure) -> Option<Self> {
        let ranges = scene.metrics.of(owner, measure).filter(|it| it.samples.len() > 1 && scene.metrics.is_current(it));
        let growing = ranges.filter_map(|signal| {
            let limit =
                scene.limit(signal).filter(|limit| signal.samples[signal.samples.len() - 1].value >= limit / 2.0)?;
            Some(Self { signal, growth: Growth::find(&signal.samples, LEAST_GROWTH * limit)?, limit })
        });
        growing.filter(Self::is_urgent).min_by(|a, b| a.seconds_left().total_cmp(&b.seconds_left()))
    }

    /// A process may still be warming up at half of its memory. A disk does not warm up.
    fn is_urgent(&self) -> bool {
        self.share() >= 0.7 && self.seconds_left() <= 6.0 * HOUR
            || self.signal.measure != Measure::Memory && self.seconds_left() <= HOUR
    }

    fn share(&self) -> f64 {
        self.growth.last.value / self.limit
    }

    fn seconds_left(&self) -> f64 {
        (self.limit - self.growth.last.value).max(0.0) / self.growth.per_second
    }

    fn finding(&self, scene: &MetricScene, code: &'static Code, what: &str) -> Finding {
        let Self { signal, growth, limit } = *self;
        let [first, last, all] = [growth.first.value, growth.last.value, limit].map(|it| words::amount(signal, it));
        let values =
            format!("from {first} to {last}{}", if signal.is_share() { String::new() } else { format!(" of {all}") });
        let place = words::place(scene, signal);
        let outlook = match self.seconds_left() as i64 {
            0 => "nothing is left".into(),
            left => format!("at that pace the rest lasts {}", clock::duration(left)),
        };
        let summary = format!("{} is running out of {what}: its use grew {values}{place}, and {outlook}", signal.owner);
        let finding = Finding::new(code, Severity::Warning, signal.owner.clone(), summary);
        let shown = SeriesProof {
            values,
            times: [growth.first.time, growth.last.time],
            trouble: (growth.first.time, growth.last.time),
            limit: Some(limit),
        };
        words::drawing(finding, signal, shown)
            .confidence(Confidence::Likely)
            .value("series", signal.series.title())
            // A date of hours ago would rank it as something that the cluster has been living with.
            .since(growth.first.timestamp().filter(|_| growth.last.time - growth.first.time < 5.0 * HOUR))
            .value("seconds_left", self.seconds_left() as i64)
            .verify(verify::command(signal))
    }
}
