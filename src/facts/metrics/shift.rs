//! Finds the two shapes of a series that matter: a rise that lasts, and steady growth. Spikes and daily swings are
//! normal, and are passed over.

use itertools::Itertools;

use super::samples::{median_between, quantile, step};
use crate::model::series::Sample;

/// A series with fewer samples has no before and after.
pub const FEWEST_SAMPLES: usize = 10;
/// This many samples make a level, before a shift and in it.
const LEVEL: usize = 4;
/// A rise is a spike unless it lasts a fifth of the series, within these bounds in seconds.
const LASTING: (f64, f64) = (60.0, 600.0);
/// One that has not ended needs no more than this, or it could not be told while it is new.
const LASTING_SO_FAR: f64 = 300.0;
/// Prometheus shows a series for this many seconds after its last sample.
pub const STALE: f64 = 300.0;
const DAY: f64 = 86_400.0;

/// A rise that lasted. Its samples are the middle ones by value.
#[derive(Debug, Clone, Copy)]
pub struct Shift {
    pub start: f64,
    pub end: f64,
    pub before: Sample,
    pub during: Sample,
    /// It lasts to the end of the series, and that to the end of its file.
    pub goes_on: bool,
}

impl Shift {
    /// The longest stretch at twice the earlier level or more, and at least `least` above it. `horizon` is the
    /// last time in the series' file.
    pub fn find(samples: &[Sample], least: f64, horizon: f64) -> Option<Self> {
        if samples.len() < FEWEST_SAMPLES {
            return None;
        }
        let bar = |level: f64| (2.0 * level).max(level + least);
        // The first stretch may be a start-up.
        let firsts = samples.chunks(LEVEL.max(samples.len() / 6)).take(2);
        let threshold = bar(firsts.map(|part| quantile(part, 0.5).value).fold(f64::INFINITY, f64::min));
        let span = samples[samples.len() - 1].time - samples[0].time;
        let lasting = (span / 5.0).clamp(LASTING.0, LASTING.1);
        let longest_step = (3.0 * step(samples)).max(LASTING.0);
        let is_stale = horizon - samples[samples.len() - 1].time > longest_step.max(STALE);
        // Time without samples shows nothing, so a spike at each side of it is still a spike.
        let lasts = |&(first, last): &(usize, usize)| {
            let steps = samples[first..=last].windows(2).map(|pair| (pair[1].time - pair[0].time).min(longest_step));
            steps.sum::<f64>()
                >= if last + 1 == samples.len() && !is_stale { lasting.min(LASTING_SO_FAR) } else { lasting }
        };
        let high = samples.iter().positions(|sample| sample.value > threshold).map(|at| (at, at));
        // One low sample does not end a stretch.
        let stretches = high.coalesce(|a, b| if b.0 - a.1 <= 2 { Ok((a.0, b.1)) } else { Err((a, b)) });
        let sustained = stretches.filter(|it| it.0 >= LEVEL && it.1 - it.0 >= LEVEL && lasts(it));
        let shifts = sustained.filter_map(|(first, last)| {
            let shift = Self {
                start: samples[first].time,
                end: samples[last].time,
                before: quantile(&samples[..first], 0.5),
                during: quantile(&samples[first..=last], 0.5),
                goes_on: last + 2 >= samples.len() && !is_stale,
            };
            let usual = quantile(&samples[..first], 0.75).value;
            let stands_out = shift.during.value >= bar(shift.before.value).max(1.5 * usual);
            (stands_out && !shift.is_daily(samples)).then_some(shift)
        });
        shifts.max_by(|a, b| a.goes_on.cmp(&b.goes_on).then(a.length().total_cmp(&b.length())))
    }

    fn is_daily(&self, samples: &[Sample]) -> bool {
        let is_alike = |level: f64| 1.5 * level >= self.during.value;
        let mut other_days =
            [-DAY, DAY].into_iter().filter_map(|by| median_between(samples, self.start + by, self.end + by));
        self.length() < DAY && other_days.any(is_alike)
    }

    pub fn length(&self) -> f64 {
        self.end - self.start
    }

    pub fn rise(&self) -> f64 {
        self.during.value - self.before.value
    }

    pub fn factor(&self) -> f64 {
        self.during.value / self.before.value.max(1e-4)
    }

    /// Whether they share at least half of the shorter one's time.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.end.min(other.end) - self.start.max(other.start) >= self.length().min(other.length()) / 2.0
    }
}

/// Growth up to the end of a series that has not slowed down.
#[derive(Debug, Clone, Copy)]
pub struct Growth {
    pub first: Sample,
    pub last: Sample,
    pub per_second: f64,
}

impl Growth {
    /// Through the whole series or, if it adds at least `least` and reaches a new height, through its last part.
    pub fn find(samples: &[Sample], least: f64) -> Option<Self> {
        let in_last_part = |parts: usize| {
            let (earlier, part) = samples.split_at(samples.len() - samples.len() / parts);
            let growth = Self::throughout(part).filter(|it| it.last.value - it.first.value >= least)?;
            earlier.iter().all(|it| it.value < growth.last.value).then_some(growth)
        };
        Self::throughout(samples).or_else(|| [2, 3, 4, 6, 8, 12].into_iter().find_map(in_last_part))
    }

    fn throughout(samples: &[Sample]) -> Option<Self> {
        let (first, last) = (*samples.first()?, *samples.last()?);
        if samples.len() < FEWEST_SAMPLES || last.time - first.time < LASTING.1 - step(samples) {
            return None;
        }
        let levels = samples.rchunks_exact(samples.len() / 5).map(|part| quantile(part, 0.5)).collect_vec();
        let slopes = levels.windows(2).map(|it| (it[0].value - it[1].value) / (it[0].time - it[1].time)).collect_vec();
        let mean = slopes.iter().sum::<f64>() / slopes.len() as f64;
        let is_steady = slopes.iter().all(|slope| *slope > 0.0) && slopes[0] >= mean / 2.0;
        (is_steady && last.value >= levels[1].value).then_some(Self { first, last, per_second: slopes[0] })
    }
}
