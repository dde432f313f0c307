//! Turns a snapshot's series into signals, each with what it measures, whose it is, and whether it has shifted. The
//! rules on load read only signals, so they need to know no exporter.

pub mod alerts;
mod derive;
mod edges;
mod measure;
mod owner;
#[cfg(any(test, feature = "tables"))]
pub mod rows;
mod samples;
mod shift;
mod signal;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use itertools::Itertools;
pub use measure::Measure;
pub use owner::Owners;
use rayon::prelude::*;
pub use samples::{median_between, step};
pub use shift::{Growth, STALE, Shift};
pub use signal::{Method, Signal, WhyUnused};

use super::Facts;
use crate::model::series::Series;
use crate::model::{FileId, Subject};

#[derive(Default)]
pub struct Metrics<'a> {
    pub signals: BTreeMap<Subject, Vec<Signal<'a>>>,
    /// The names of the series that could not be used, by why.
    pub left_out: BTreeMap<WhyUnused, BTreeSet<&'a str>>,
    /// The first and the last time in each file.
    ranges: HashMap<FileId, (f64, f64)>,
}

#[derive(Clone, Copy)]
pub struct Shifted<'m, 'a> {
    pub signal: &'m Signal<'a>,
    pub shift: Shift,
}

impl<'a> Metrics<'a> {
    pub fn read(facts: &Facts<'a>) -> Self {
        let all = &facts.snapshot.series;
        let mut metrics = Self::default();
        if all.is_empty() {
            return metrics;
        }
        let owners = Owners::new(facts);
        let mut by_owner = BTreeMap::<Subject, Vec<Signal>>::new();
        for (series, signal) in all.par_iter().map(|it| (&**it, Signal::new(it, &owners))).collect::<Vec<_>>() {
            metrics.widen_range(series);
            match signal {
                Ok(Some(signal)) => by_owner.entry(signal.owner.clone()).or_default().push(signal),
                Ok(None) => {}
                Err(obstacle) => metrics.leave_out(obstacle, series),
            }
        }
        let completed = by_owner.into_par_iter().map(|(owner, signals)| (owner, metrics.complete(signals)));
        for (owner, (signals, halves)) in completed.collect::<Vec<_>>() {
            halves.iter().for_each(|half| metrics.leave_out(WhyUnused::LacksOtherPart, half.series));
            signals
                .iter()
                .filter(|it| is_too_short(it))
                .for_each(|it| metrics.leave_out(WhyUnused::TooShort, it.series));
            metrics.signals.insert(owner, signals);
        }
        edges::move_to_callers(&mut metrics.signals);
        metrics
    }

    fn widen_range(&mut self, series: &Series) {
        let (start, end) = self.ranges.entry(series.file()).or_insert((f64::INFINITY, f64::NEG_INFINITY));
        for point in series.points.first().into_iter().chain(series.points.last()) {
            (*start, *end) = (start.min(point.time), end.max(point.time));
        }
    }

    fn leave_out(&mut self, obstacle: WhyUnused, series: &'a Series) {
        self.left_out.entry(obstacle).or_default().insert(series.title());
    }

    fn complete(&self, signals: Vec<Signal<'a>>) -> (Vec<Signal<'a>>, Vec<Signal<'a>>) {
        let (mut signals, halves) = derive::complete(signals, |signal| self.range(signal.series).0);
        for signal in &mut signals {
            let horizon = self.range(signal.series).1;
            signal.shift = signal.least_rise().and_then(|least| Shift::find(&signal.samples, least, horizon));
        }
        (signals, halves)
    }

    /// The first and the last time in the file of a series.
    pub fn range(&self, series: &Series) -> (f64, f64) {
        self.ranges.get(&series.file()).copied().unwrap_or_default()
    }

    /// Whether a signal has samples up to the end of its file. That of a pod that is gone has not.
    pub fn is_current(&self, signal: &Signal) -> bool {
        let longest = STALE.max(3.0 * step(&signal.samples));
        signal.samples.last().is_some_and(|last| last.time == 0.0 || self.range(signal.series).1 - last.time <= longest)
    }

    pub fn of(&self, owner: &Subject, measure: Measure) -> impl Iterator<Item = &Signal<'a>> + use<'_, 'a> {
        self.signals.get(owner).into_iter().flatten().filter(move |signal| signal.measure == measure)
    }

    /// Whether a shift in a measure would show.
    pub fn is_measured(&self, owner: &Subject, measure: Measure) -> bool {
        self.of(owner, measure).any(|signal| signal.samples.len() >= shift::FEWEST_SAMPLES)
    }

    pub fn shifts(&self, owner: &Subject, measure: Measure) -> impl Iterator<Item = Shifted<'_, 'a>> + use<'_, 'a> {
        self.of(owner, measure).filter_map(|signal| Some(Shifted { signal, shift: signal.shift? }))
    }

    /// The requests a second before a shift and during it.
    pub fn traffic(&self, owner: &Subject, shift: &Shift) -> Option<(f64, f64)> {
        let served = self.of(owner, Measure::Requests).filter(|it| it.caller.is_some() || !it.is_of_client);
        let levels = served.filter_map(|signal| {
            let before = median_between(&signal.samples, f64::MIN, shift.start).unwrap_or(0.0);
            let during = median_between(&signal.samples, shift.start, shift.end)?;
            Some(((signal.series.title(), signal.is_of_client), (before, during)))
        });
        // Two names, or the two ends of a call, count the same requests.
        let totals = levels.into_grouping_map().reduce(|a, _, b| (a.0 + b.0, a.1 + b.1));
        totals.into_values().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.total_cmp(&b.0)))
    }
}

/// One sample of a use can be held against its limit. Anything else takes a "before" and an "after".
fn is_too_short(signal: &Signal) -> bool {
    use Measure::*;
    let shows_state = matches!(signal.measure, Cpu | Throttling | Memory | Disk | Inodes) && !signal.samples.is_empty();
    !shows_state && (1..shift::FEWEST_SAMPLES).contains(&signal.series.points.len())
}
