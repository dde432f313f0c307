//! Puts a series into a finding's words, with its sparkline and its chart.

use itertools::Itertools;

use super::scene::MetricScene;
use super::verify;
use crate::facts::metrics::{Measure, Method, Shifted, Signal, median_between, step};
use crate::mask;
use crate::model::series::{self, Plot, Sample};
use crate::model::{Code, Confidence, Finding, Fix, RECENT, Severity, Subject, clock};
use crate::wording::shell::kubectl;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const WIDTH: usize = 30;

/// A warning that rests on a shift. `predicate` follows "is" or "was", and the values follow it.
pub fn finding(
    scene: &MetricScene,
    code: &'static Code,
    subject: &Subject,
    predicate: &str,
    shifted: Shifted,
) -> Finding {
    let Shifted { signal, shift } = shifted;
    let verb = if shift.goes_on { "is" } else { "was" };
    let summary = format!("{subject} {verb} {predicate} {}{}", from_to(shifted), extent(scene, signal));
    showing(Finding::new(code, Severity::Warning, subject.clone(), summary), shifted)
        .confidence(Confidence::Likely)
        .details("seen", course(scene, shifted))
        .value("series", signal.series.title())
        .value("before", shift.before.value)
        .value("during", shift.during.value)
        .since(series::timestamp(shift.start))
        .over_if(scene.is_over(&shifted))
        .verify(verify::command(signal))
}

/// How a shift ended, or that the series does not tell.
fn course(scene: &MetricScene, Shifted { signal, shift }: Shifted) -> Option<String> {
    let end = series::timestamp(shift.end)?;
    let (lasted, at) = (clock::duration(shift.length() as i64), clock::long(end));
    if shift.goes_on {
        let age = scene.facts.age(Some(end)).filter(|age| *age > RECENT)?;
        return Some(format!(
            "the series ends at {at}, {} before the capture, so it may be over",
            clock::duration(age)
        ));
    }
    let has_later_samples = signal.samples.last().is_some_and(|last| last.time > shift.end);
    Some(format!("it lasted {lasted}, and {} at {at}", if has_later_samples { "fell back" } else { "the series ends" }))
}

/// Which part of its owner a signal covers, where others cover the rest.
pub fn extent(scene: &MetricScene, signal: &Signal) -> String {
    let mut others = scene.metrics.of(&signal.owner, signal.measure);
    match (&signal.callee, &signal.caller, signal.single_pod()) {
        (Some(callee), ..) => format!(" in its calls to {}", callee.name),
        (_, Some(caller), _) => format!(" in calls from {}", caller.name),
        (_, _, Some(pod)) if others.any(|it| it.single_pod().is_some_and(|other| other != pod)) => {
            format!(" in pod {pod}")
        }
        _ => String::new(),
    }
}

/// The file system that a signal is about, or else its [`extent`].
pub fn place(scene: &MetricScene, signal: &Signal) -> String {
    signal.mount().map_or_else(|| extent(scene, signal), |mount| format!(" on {mount}"))
}

/// Adds a series as proof.
pub fn showing(finding: Finding, shifted: Shifted) -> Finding {
    let Shifted { signal, shift } = shifted;
    let shown = SeriesProof {
        values: from_to(shifted),
        times: [shift.before.time, shift.during.time],
        trouble: (shift.start, shift.end),
        limit: None,
    };
    drawing(finding, signal, shown)
}

/// What a series shows.
pub struct SeriesProof {
    pub values: String,
    /// The times of the values that are cited.
    pub times: [f64; 2],
    /// The first and the last time of what is wrong.
    pub trouble: (f64, f64),
    pub limit: Option<f64>,
}

/// Adds a series as proof: in words, as a sparkline, and for the report's chart.
pub fn drawing(
    mut finding: Finding,
    signal: &Signal,
    SeriesProof { values, times, trouble, limit }: SeriesProof,
) -> Finding {
    let text = format!("{} {}: {values}", sparkline(&signal.samples), name(signal));
    finding.plots.push(Plot {
        owner: signal.owner.clone(),
        name: mask::text(&name(signal)).into(),
        measure: noun(signal.measure),
        values,
        stretches: stretches(&signal.samples),
        trouble,
        limit,
    });
    finding.detail("series", text.trim_start()).cite_all(signal.series.cite(&times))
}

/// The runs of samples between holes, thinned to what a chart can show. Of each few, the highest stays.
fn stretches(samples: &[Sample]) -> Vec<Vec<Sample>> {
    const POINTS: usize = 500;
    let (longest, each) = (3.0 * step(samples), samples.len().div_ceil(POINTS).max(1));
    let highest = |few: &[Sample]| few.iter().copied().max_by(|a, b| a.value.total_cmp(&b.value));
    let runs = samples.chunk_by(|a, b| b.time - a.time <= longest * each as f64);
    runs.map(|run| run.chunks(each).filter_map(highest).collect()).collect()
}

fn noun(measure: Measure) -> &'static str {
    match measure {
        Measure::Latency => "latency",
        Measure::Cpu => "CPU",
        Measure::Throttling => "throttling",
        Measure::Retransmissions => "retransmissions",
        Measure::Drops => "dropped packets",
        Measure::Requests => "requests",
        Measure::Errors | Measure::ErrorShare => "failures",
        Measure::Memory => "memory",
        Measure::Disk => "space",
        Measure::Inodes => "inodes",
    }
}

fn in_words(method: Method) -> &'static str {
    match method {
        Method::Buckets => "from its buckets",
        Method::Mean => "over its count",
        Method::ShareOfPeriods => "share of periods",
        Method::Total => "added up",
        Method::ShareFailed => "share that failed",
        Method::MeanOfCores => "busy share of all cores",
        Method::SizeLessFree => "the size less this",
        Method::Rate => "rate",
        Method::Rest => "the rest",
        Method::MeanOfPods => "mean of its pods",
    }
}

pub fn from_to(Shifted { signal, shift }: Shifted) -> String {
    format!("from {} to {}", amount(signal, shift.before.value), amount(signal, shift.during.value))
}

pub fn requests((before, during): (f64, f64)) -> String {
    format!("from {before:.1} to {during:.1} a second")
}

pub fn name(signal: &Signal) -> String {
    let method = signal.method.map(|it| format!(" ({})", in_words(it))).unwrap_or_default();
    let parts = [
        signal
            .container()
            .filter(|_| signal.pod_name.is_some() && signal.measure != Measure::Latency)
            .map(|it| format!("container {it}")),
        signal.mount().map(Into::into),
        signal.caller.as_ref().map(|it| format!("called by {}", it.name)),
        signal.callee.as_ref().map(|it| format!("calling {}", it.name)),
        signal.quantile.as_ref().map(|it| format!("quantile {it}")),
    ];
    let head = format!("{}{method} of {}", signal.series.title(), signal.single_pod().unwrap_or(&signal.owner.name));
    [head].into_iter().chain(parts.into_iter().flatten()).join(", ")
}

pub fn amount(signal: &Signal, value: f64) -> String {
    use Measure::*;
    const MIB: f64 = 1024.0 * 1024.0;
    match signal.measure {
        _ if signal.is_share() && value > 0.0 && value < 0.01 => format!("{:.1}%", value * 100.0),
        _ if signal.is_share() => format!("{:.0}%", value * 100.0),
        Latency if value < 0.01 => format!("{:.1} ms", value * 1e3),
        Latency if value < 1.0 => format!("{:.0} ms", value * 1e3),
        Latency => format!("{value:.1} s"),
        Cpu => format!("{:.0}m CPU", value * 1e3),
        Throttling | ErrorShare => format!("{value:.2}"),
        Retransmissions | Drops | Requests | Errors => format!("{value:.1} a second"),
        Inodes => format!("{value:.0}"),
        Memory | Disk if value < 1024.0 * MIB => format!("{:.0} MiB", value / MIB),
        Memory | Disk => format!("{:.1} GiB", value / 1024.0 / MIB),
    }
}

/// From zero to the highest value. A dot stands for a time without samples.
fn sparkline(samples: &[Sample]) -> String {
    let Some((first, last)) = samples.first().zip(samples.last()) else { return String::new() };
    let width = WIDTH.min(samples.len() - 1);
    let edge = |index: usize| first.time + (last.time - first.time) * index as f64 / width as f64;
    let levels: Vec<_> = (0..width).map(|index| median_between(samples, edge(index), edge(index + 1))).collect();
    let top = levels.iter().flatten().fold(f64::MIN_POSITIVE, |top, level| top.max(*level));
    levels.iter().map(|level| level.map_or('·', |level| BARS[((level / top * 7.0).round() as usize).min(7)])).collect()
}

pub fn read_log(text: &str, subject: &Subject) -> Fix {
    match MetricScene::is_object(subject) {
        true => Fix::run(text, format!("{} --tail=200", kubectl("logs", subject))),
        false => Fix::advice(format!("{text}, in the log of {}", subject.name)),
    }
}
