//! Computes the signals that need several series of one owner, such as a histogram's latency, the share of failures,
//! or a use with its limit.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::measure::{Measure, SeriesRole, counts_failures};
use super::samples::{self, Grid};
use super::signal::{self, Method, Signal};
use crate::model::series::{NAME, Sample, label};

/// The labels that differ between the pods of a workload, as words of their names.
const OF_ONE_POD: [&str; 12] =
    ["pod", "instance", "id", "uid", "name", "image", "node", "hash", "version", "revision", "ip", "host"];

type LabelPairs<'a> = Vec<(&'a str, &'a str)>;

/// Gives what rules can read, and the signals that lack their other part. `start` is when a signal's file begins.
pub fn complete<'a>(
    mut signals: Vec<Signal<'a>>,
    start: impl Fn(&Signal) -> f64,
) -> (Vec<Signal<'a>>, Vec<Signal<'a>>) {
    from_buckets(&mut signals);
    from_sums(&mut signals);
    from_periods(&mut signals);
    add_up_requests(&mut signals, start);
    average_cores(&mut signals);
    with_sizes(&mut signals);
    across_pods(&mut signals);
    signals.into_iter().partition(|signal| matches!(signal.part, SeriesRole::Amount | SeriesRole::Share))
}

fn take<'a>(signals: &mut Vec<Signal<'a>>, is_wanted: impl Fn(&Signal) -> bool) -> Vec<Signal<'a>> {
    signals.extract_if(.., |signal| is_wanted(signal)).collect()
}

/// In the order of the keys, so that the result is repeatable.
fn grouped<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> BTreeMap<K, Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    items.into_iter().for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups
}

fn labels_but<'a>(signal: &Signal<'a>, is_left_out: impl Fn(&str) -> bool) -> LabelPairs<'a> {
    let labels = signal.series.labels.as_object().into_iter().flatten();
    let kept = labels.filter(|(key, _)| *key != NAME && !is_left_out(key));
    kept.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?))).sorted().collect()
}

/// What the series of one histogram share.
fn family<'a>(signal: &Signal<'a>) -> (&'a str, LabelPairs<'a>) {
    let title = signal.series.title();
    let stem = ["_sum", "_count", "_bucket"].iter().find_map(|suffix| title.strip_suffix(suffix));
    (stem.unwrap_or(title), labels_but(signal, |key| key == "le"))
}

fn samples_of<'s>(signals: &[&'s Signal]) -> Vec<&'s [Sample]> {
    signals.iter().map(|signal| &signal.samples[..]).collect()
}

/// The one whose values add up to the most.
fn largest<'s, 'a>(signals: &[&'s Signal<'a>]) -> Option<&'s Signal<'a>> {
    let total = |signal: &Signal| signal.samples.iter().map(|it| it.value).sum::<f64>();
    signals.iter().map(|signal| (total(signal), *signal)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, signal)| signal)
}

fn from_buckets(signals: &mut Vec<Signal>) {
    let histograms = grouped(take(signals, |it| it.part == SeriesRole::Bucket), family);
    let counted = grouped(signals.iter().filter(|it| it.part == SeriesRole::Count).map(family), Clone::clone);
    for (key, buckets) in histograms {
        let bounded = buckets.iter().filter_map(|it| Some((signal::bound(it.series)?, it)));
        let bounded = bounded.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let [_, .., (f64::INFINITY, all)] = bounded[..] else {
            signals.extend(buckets);
            continue;
        };
        let counts = bounded.iter().map(|(bound, it)| (*bound, &it.samples[..])).collect_vec();
        for (quantile, text) in [(0.5, "0.5"), (0.95, "0.95")] {
            let latency = all.with(samples::of_buckets(&counts, quantile), Method::Buckets);
            signals.push(Signal { part: SeriesRole::Amount, quantile: Some(text.into()), ..latency });
        }
        if !counted.contains_key(&key) {
            signals.push(Signal { measure: Measure::Requests, part: SeriesRole::Count, ..all.clone() });
        }
    }
}

fn from_sums(signals: &mut Vec<Signal>) {
    let sums = take(signals, |it| it.part == SeriesRole::Sum);
    let counts = grouped(signals.iter().filter(|it| it.part == SeriesRole::Count), |it| family(it));
    let means =
        sums.iter().map(|sum| Some(samples::divided(&sum.samples, &counts.get(&family(sum))?[0].samples, false)));
    let means = means.collect_vec();
    for (sum, mean) in sums.into_iter().zip(means) {
        signals.push(match mean {
            Some(samples) => Signal { part: SeriesRole::Amount, samples, method: Some(Method::Mean), ..sum },
            None => sum,
        });
    }
}

fn from_periods(signals: &mut Vec<Signal>) {
    /// The kernel's period is a tenth of a second.
    const PERIOD: f64 = 0.1;
    let all = grouped(take(signals, |it| it.part == SeriesRole::Periods), |it| labels_but(it, |_| false));
    for held in signals.iter_mut().filter(|it| it.part == SeriesRole::HeldPeriods) {
        match all.get(&labels_but(held, |_| false)) {
            Some(periods) => held.samples = samples::divided(&held.samples, &periods[0].samples, false),
            None if held.is_of_counter => held.samples.iter_mut().for_each(|it| it.value *= PERIOD),
            None => continue,
        }
        (held.part, held.method) = (SeriesRole::Share, Some(Method::ShareOfPeriods));
    }
}

/// Requests are counted apart by status, path and pod, and a status has no series until its first answer.
fn add_up_requests(signals: &mut Vec<Signal>, start: impl Fn(&Signal) -> f64) {
    let counts = take(signals, |it| matches!(it.measure, Measure::Requests | Measure::Errors));
    let groups = grouped(&counts, |it| (it.measure, it.series.title(), &it.caller, it.is_of_client));
    for members in groups.values() {
        let mut totals = totals(members).into_iter().map(Signal::of_all_pods).collect_vec();
        for failures in totals.iter_mut().filter(|it| it.measure == Measure::Errors) {
            let since = start(failures);
            begin_with_zeros(&mut failures.samples, since);
        }
        signals.append(&mut totals);
        let pods = grouped(members.iter().copied(), |it| it.pod_name);
        let of_pods = pods.values().filter(|_| pods.len() > 1).flat_map(|members| self::totals(members));
        signals.extend(of_pods.filter(|it| it.measure == Measure::ErrorShare));
    }
}

/// All the requests and the share that failed or, if only failures were counted, those.
fn totals<'a>(members: &[&Signal<'a>]) -> Vec<Signal<'a>> {
    let is_failure = |it: &&Signal| it.measure == Measure::Errors || counts_failures(&it.series.labels);
    let failed = members.iter().copied().filter(is_failure).collect_vec();
    let Some(main) = largest(members) else { return Vec::new() };
    let grid = Grid::over(&samples_of(members));
    let method = if members.len() > 1 { Some(Method::Total) } else { main.method };
    let all = Signal { part: SeriesRole::Amount, samples: grid.sum(&samples_of(members)), method, ..main.clone() };
    match largest(&failed) {
        None if all.pod_name.is_none() || !has_status(main) => vec![all],
        Some(_) if failed.len() == members.len() => vec![Signal { measure: Measure::Errors, ..all }],
        worst => {
            let shares = samples::divided(&grid.sum(&samples_of(&failed)), &all.samples, true);
            let share = worst.unwrap_or(main).with(shares, Method::ShareFailed);
            vec![Signal { measure: Measure::ErrorShare, part: SeriesRole::Share, ..share }, all]
        }
    }
}

fn has_status(signal: &Signal) -> bool {
    let mut keys = signal.series.labels.as_object().into_iter().flatten().map(|(key, _)| key);
    keys.any(|key| key.ends_with("code") || key.ends_with("status"))
}

fn begin_with_zeros(samples: &mut Vec<Sample>, start: f64) {
    const MOST: usize = 10_000;
    let (Some(first), step) = (samples.first().map(|it| it.time), samples::step(samples)) else { return };
    let times = (1..MOST).map(|steps| first - step * steps as f64).take_while(|time| step > 0.0 && *time > start);
    let zeros = times.map(|time| Sample { time, value: 0.0 }).collect_vec();
    samples.splice(..0, zeros.into_iter().rev());
}

/// node-exporter has a series for each core, and one busy core is no busy node.
fn average_cores(signals: &mut Vec<Signal>) {
    let cores = take(signals, |it| it.measure == Measure::Cpu && it.is_share() && it.series.labels["cpu"].is_string());
    let members = samples_of(&cores.iter().collect_vec());
    signals.extend(cores.first().map(|first| first.with(Grid::over(&members).mean(&members), Method::MeanOfCores)));
}

/// Gives each use its limit, and turns what is free into what is used.
fn with_sizes<'a>(signals: &mut Vec<Signal<'a>>) {
    let key = |it: &Signal<'a>| (it.measure, it.pod_name, it.pod_name.and(it.container()), it.mount());
    let lasts = |signals: &[Signal<'a>], part: SeriesRole| -> BTreeMap<_, _> {
        let of_part = signals.iter().filter(|it| it.part == part);
        of_part.filter_map(|it| Some((key(it), it.samples.last()?.value))).collect()
    };
    if !signals.iter().any(|it| matches!(it.part, SeriesRole::Size | SeriesRole::Free)) {
        return;
    }
    let [sizes, used, free] = [SeriesRole::Size, SeriesRole::Amount, SeriesRole::Free].map(|part| lasts(signals, part));
    // Blocks that are kept for root are neither used nor free, so what is free tells more.
    signals.retain(|it| it.part != SeriesRole::Size && !(it.part == SeriesRole::Amount && free.contains_key(&key(it))));
    for signal in signals {
        let key = key(signal);
        let size = sizes.get(&key).copied().or_else(|| Some(used.get(&key)? + free.get(&key)?));
        signal.size = size.filter(|size| *size > 0.0 && !signal.is_share());
        if let (SeriesRole::Free, Some(size)) = (signal.part, size) {
            signal.samples.iter_mut().for_each(|it| it.value = size - it.value);
            (signal.part, signal.method) = (SeriesRole::Amount, Some(Method::SizeLessFree));
        }
    }
}

/// A pod that took another's place has no "before" of its own, so such series are also read as one.
fn across_pods(signals: &mut Vec<Signal>) {
    let is_level = |it: &&Signal| {
        matches!(it.measure, Measure::Latency | Measure::Cpu | Measure::Throttling | Measure::ErrorShare)
            && it.pod_name.is_some()
            && it.samples.len() > 1
            && it.method != Some(Method::ShareFailed)
    };
    let start = |it: &Signal| it.samples[0].time;
    let is_late = |it: &Signal, first: f64| start(it) > first + 4.0 * samples::step(&it.samples);
    let first = signals.iter().filter(is_level).map(start).fold(f64::INFINITY, f64::min);
    if !signals.iter().filter(is_level).any(|it| is_late(it, first)) {
        return;
    }
    let of_pod =
        |key: &str| key != "container_name" && key.rsplit('_').next().is_some_and(|it| OF_ONE_POD.contains(&it));
    let groups = grouped(signals.iter().filter(is_level), |it| {
        (it.series.title(), it.quantile.clone(), label(&it.series.labels, &["span_name"]), labels_but(it, of_pod))
    });
    let joined = groups.values().filter_map(|members| {
        let first = members.iter().map(|it| start(it)).fold(f64::INFINITY, f64::min);
        let newest = members.iter().filter(|it| is_late(it, first)).max_by(|a, b| start(a).total_cmp(&start(b)))?;
        let members = samples_of(members);
        Some(Signal { node: None, ..newest.with(Grid::over(&members).mean(&members), Method::MeanOfPods) })
    });
    signals.extend(joined.collect_vec());
}
