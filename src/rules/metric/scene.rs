//! Gathers what every rule of this family reads: the signals, and the cluster that they come from.

use itertools::Itertools;

use crate::facts::Facts;
use crate::facts::metrics::{Measure, Metrics, STALE, Shifted, Signal, WhyUnused, step};
use crate::model::series::{self, Sample, Series};
use crate::model::{Found, Gap, Pod, PodSpec, RECENT, Subject, clock, quantity};
use crate::observe::graph::Graph;
use crate::wording::words::some;

/// A new pod may be busy and slow for this many seconds.
const START_UP: f64 = 300.0;

/// What the rules of this family work from.
pub struct MetricScene<'s, 'a> {
    pub facts: &'s Facts<'a>,
    pub graph: Graph<'s, 'a>,
    pub metrics: Metrics<'a>,
}

impl<'a> MetricScene<'_, 'a> {
    pub fn owners(&self) -> impl Iterator<Item = &Subject> {
        self.metrics.signals.keys()
    }

    /// An owner's greatest shift in a measure, of those that go on if any does. A new pod's first minutes are none.
    pub fn shifted(&self, owner: &Subject, measure: Measure) -> Option<Shifted<'_, 'a>> {
        let shifts = self.metrics.shifts(owner, measure).filter(|it| !self.is_start_up(it));
        let is_over = |it: &Shifted| self.is_over(it);
        shifts.max_by(|a, b| is_over(b).cmp(&is_over(a)).then(a.shift.rise().total_cmp(&b.shift.rise())))
    }

    pub fn is_over(&self, Shifted { shift, .. }: &Shifted) -> bool {
        let age = self.facts.age(series::timestamp(shift.end));
        !shift.goes_on && age.is_some_and(|age| age > RECENT)
    }

    fn is_start_up(&self, Shifted { signal, shift }: &Shifted) -> bool {
        let born = |pod: &&Found<Pod>| pod.metadata.creation_timestamp.map(series::seconds);
        let is_early = |born: f64| (shift.start - born).abs() <= 60.0 && shift.end - born <= START_UP;
        !shift.goes_on && self.graph.pods(&signal.owner).iter().filter_map(born).any(is_early)
    }

    /// Whether the pod or the container of a signal began in the last minutes before a time.
    pub fn is_starting(&self, signal: &Signal, time: f64) -> bool {
        let Some(pod) = signal.pod else { return false };
        let runs = pod.statuses().filter_map(|(_, _, status)| status.state.running.as_ref()?.started_at);
        let began = runs.chain(pod.metadata.creation_timestamp).max();
        let age = match series::timestamp(time) {
            Some(time) => {
                began.filter(|began| !clock::is_undated(*began)).map(|began| clock::seconds_between(began, time))
            }
            None => self.facts.age(began),
        };
        age.is_some_and(|age| (age as f64) < START_UP)
    }

    /// All that there is for whatever a signal covers: a container, a pod, a workload's pods, a node or a volume.
    pub fn limit(&self, signal: &Signal<'a>) -> Option<f64> {
        let resource = match signal.measure {
            _ if signal.is_share() => return Some(1.0),
            Measure::Cpu => "cpu",
            Measure::Memory => "memory",
            _ => return signal.size,
        };
        let of_node = || quantity::parse(self.facts.node(&signal.owner.name)?.status.allocatable.get(resource)?);
        let stated = if signal.owner.kind == "Node" { of_node() } else { self.limit_in_specs(signal, resource) };
        signal.size.or(stated).filter(|limit| *limit > 0.0)
    }

    fn limit_in_specs(&self, signal: &Signal<'a>, resource: &str) -> Option<f64> {
        let of_spec = |spec: &PodSpec| {
            let covered = spec.long_running().filter(|it| signal.container().is_none_or(|name| it.name == name));
            let limits = covered.map(|it| quantity::parse(it.resources.limits.get(resource)?));
            limits.sum::<Option<f64>>().filter(|limit| *limit > 0.0)
        };
        let pods = signal.pod.map_or_else(|| self.graph.pods(&signal.owner), |pod| vec![pod]);
        let workload = self.facts.workload(&signal.owner);
        let limit = match pods.first().filter(|pod| !pod.spec.containers.is_empty()) {
            Some(pod) => of_spec(&pod.spec)?,
            None => of_spec(&workload?.template().spec)?,
        };
        let replicas = Some(pods.len()).filter(|count| *count > 0).or_else(|| Some(workload?.spec.replicas? as usize));
        Some(if signal.pod_name.is_some() { limit } else { limit * replicas? as f64 })
    }

    /// The last sample of a series, unless the series ends before its file does.
    pub fn current_sample(&self, series: &Series) -> Option<Sample> {
        series
            .points
            .last()
            .copied()
            .filter(|last| last.time == 0.0 || self.metrics.range(series).1 - last.time <= 60.0)
    }

    /// Whether kubectl knows an owner. Some are only a name in the labels of a series.
    pub fn is_object(owner: &Subject) -> bool {
        !matches!(&*owner.kind, "Host" | "Series" | "Application" | "Alert")
    }

    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        let left_out = self.metrics.left_out.iter().map(|(obstacle, names)| {
            let reason = match obstacle {
                WhyUnused::UnknownMeasure => "not used, as the name does not tell of a measure that a rule reads",
                WhyUnused::UnknownOwner => "not used, as the labels name no workload, pod, Service, claim or node",
                WhyUnused::TooShort => "too few samples to show a shift; ask `query_range` for ten or more",
                WhyUnused::LacksOtherPart => {
                    "not used, as the series that goes with it is missing: its count, its `+Inf` bucket or its size"
                }
            };
            Gap::new(format!("the series {}", some(names)), reason)
        });
        let files = self.facts.series.chunk_by(|a, b| a.file() == b.file());
        left_out.chain(files.filter_map(|file| hole(&file.iter().map(|it| &**it).collect_vec())))
    }
}

/// The longest time in which no series of a file has a sample, as when Prometheus was down.
fn hole(file: &[&Series]) -> Option<Gap> {
    let longest = file.iter().filter(|it| it.name() != Some("ALERTS")).max_by_key(|it| it.points.len())?;
    let length = |pair: &&[Sample]| pair[1].time - pair[0].time;
    let &[from, to] = longest.points.windows(2).max_by(|a, b| length(a).total_cmp(&length(b)))? else { return None };
    let step = step(&longest.points);
    if to.time - from.time <= STALE.max(5.0 * step) {
        return None;
    }
    let is_inside = |point: &Sample| from.time + step < point.time && point.time < to.time - step;
    if file.iter().any(|series| series.points.iter().any(is_inside)) {
        return None;
    }
    let [from, to] = [from.timestamp()?, to.timestamp()?].map(clock::long);
    Some(Gap::new(&*longest.path, format!("it has no samples from {from} to {to}")))
}
