//! Does arithmetic on samples, such as rates, sums and quantiles. All samples are in the order of time.

use itertools::Itertools;

use crate::model::series::Sample;

/// Whether samples behave as a counter's do, which fall only at a reset. One without a name has to keep rising too,
/// because it has been through a function that may have made it a rate.
pub fn counts_up(samples: &[Sample], is_named: bool) -> bool {
    let steps = || samples.windows(2).map(|pair| pair[1].value - pair[0].value);
    let (falls, rises) = (steps().filter(|step| *step < 0.0).count(), steps().filter(|step| *step > 0.0).count());
    if is_named { 4 * falls <= samples.len() } else { rises >= 5 && rises >= 8 * falls }
}

/// A counter's increase for each second. After a reset it counts from zero.
pub fn rate(counter: &[Sample]) -> Vec<Sample> {
    let step = |pair: &[Sample]| {
        let (from, to) = (pair[0], pair[1]);
        let increase = if to.value < from.value { to.value } else { to.value - from.value };
        Sample { time: to.time, value: increase / (to.time - from.time) }
    };
    counter.windows(2).map(step).collect()
}

/// The usual seconds from one sample to the next. Zero for fewer than two.
pub fn step(samples: &[Sample]) -> f64 {
    let mut steps = samples.windows(2).take(50).map(|pair| pair[1].time - pair[0].time).collect_vec();
    steps.sort_by(f64::total_cmp);
    steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

pub fn value_at(samples: &[Sample], time: f64) -> Option<f64> {
    samples.binary_search_by(|it| it.time.total_cmp(&time)).ok().map(|place| samples[place].value)
}

/// At the times at which there is something to divide by. A part without a sample then is zero if `may_lack`.
pub fn divided(parts: &[Sample], wholes: &[Sample], may_lack: bool) -> Vec<Sample> {
    let share = |whole: &Sample| {
        let part = value_at(parts, whole.time).or(may_lack.then_some(0.0))?;
        (whole.value > 0.0).then_some(Sample { time: whole.time, value: part / whole.value })
    };
    wholes.iter().filter_map(share).collect()
}

/// Evenly spaced times that cover several series. Each target is scraped at its own moment, so their times differ.
pub struct Grid {
    start: f64,
    step: f64,
    length: usize,
}

impl Grid {
    pub fn over(members: &[&[Sample]]) -> Self {
        let start = members.iter().filter_map(|it| it.first()).fold(f64::INFINITY, |start, it| start.min(it.time));
        let end = members.iter().filter_map(|it| it.last()).fold(start, |end, it| end.max(it.time));
        let samples: usize = members.iter().map(|it| it.len()).sum();
        // A stray time far from the others must not make the grid huge.
        let least = (end - start) / (4 * samples + 10_000) as f64;
        let step = members.iter().max_by_key(|it| it.len()).map_or(0.0, |it| step(it)).max(least).max(1e-3);
        Self { start, step, length: ((end - start) / step).round() as usize + 1 }
    }

    pub fn sum(&self, members: &[&[Sample]]) -> Vec<Sample> {
        self.totals(members).map(|(time, total, _)| Sample { time, value: total }).collect()
    }

    pub fn mean(&self, members: &[&[Sample]]) -> Vec<Sample> {
        self.totals(members).map(|(time, total, count)| Sample { time, value: total / count }).collect()
    }

    /// The time, the sum and the number of members, wherever any has a sample.
    fn totals(&self, members: &[&[Sample]]) -> impl Iterator<Item = (f64, f64, f64)> + use<> {
        let mut slots = vec![(0.0, 0.0); self.length];
        for member in members {
            let places = member.iter().map(|it| (((it.time - self.start) / self.step).round() as usize, it.value));
            for (place, value) in places.dedup_by(|a, b| a.0 == b.0).filter(|(place, _)| *place < self.length) {
                slots[place] = (slots[place].0 + value, slots[place].1 + 1.0);
            }
        }
        let (start, step) = (self.start, self.step);
        let filled = slots.into_iter().enumerate().filter(|(_, (_, count))| *count > 0.0);
        filled.map(move |(place, (total, count))| (start + step * place as f64, total, count))
    }
}

/// A quantile of a histogram at each time, as `histogram_quantile` works it out. The buckets are in the order of
/// their bounds, and the last is that of infinity.
pub fn of_buckets(buckets: &[(f64, &[Sample])], quantile: f64) -> Vec<Sample> {
    let at = |all: &Sample| {
        let (rank, mut lower) = (quantile * all.value, (0.0, 0.0));
        for (bound, samples) in buckets {
            let count = value_at(samples, all.time)?;
            if count >= rank {
                let inside = (bound - lower.0) * (rank - lower.1) / (count - lower.1);
                return Some(Sample { time: all.time, value: lower.0 + if bound.is_finite() { inside } else { 0.0 } });
            }
            lower = (*bound, count);
        }
        None
    };
    buckets.last().into_iter().flat_map(|(_, all)| *all).filter(|all| all.value > 0.0).filter_map(at).collect()
}

pub fn median_between(samples: &[Sample], start: f64, end: f64) -> Option<f64> {
    let rest = &samples[samples.partition_point(|it| it.time < start)..];
    let part = &rest[..rest.partition_point(|it| it.time <= end)];
    (!part.is_empty()).then(|| quantile(part, 0.5).value)
}

/// `samples` must not be empty.
pub fn quantile(samples: &[Sample], share: f64) -> Sample {
    let place = ((samples.len() - 1) as f64 * share) as usize;
    *samples.to_vec().select_nth_unstable_by(place, |a, b| a.value.total_cmp(&b.value)).1
}
