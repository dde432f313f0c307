//! This module draws the series that findings rest on, as curves on the chart's time axis.

use std::fmt::Write;

use itertools::Itertools;
use jiff::Timestamp;

use crate::model::series::{self, Plot, Sample};
use crate::replay::postmortem::Postmortem;

const MOST: usize = 8;
/// A drawing's own coordinates. The page stretches it to its times.
pub const WIDTH: f64 = 1000.0;
pub const HEIGHT: f64 = 100.0;

pub struct Curve<'a> {
    pub plot: &'a Plot,
    /// Its first and last time, in seconds from the chart's origin.
    pub from: f64,
    pub to: f64,
    /// The part that the finding is about, likewise.
    pub trouble: (f64, f64),
    /// An SVG path.
    pub path: String,
    /// The height of the limit, from the top.
    pub limit: Option<f64>,
}

/// Those of root causes first, and then those of their symptoms.
pub fn lines(facts: &Postmortem, origin: Timestamp) -> Vec<Curve<'_>> {
    let stories = &facts.stories.shown;
    let findings =
        stories.iter().map(|story| &story.root).chain(stories.iter().flat_map(|story| story.findings().skip(1)));
    let plots = findings.flat_map(|finding| &finding.plots).unique_by(|plot| &plot.name);
    plots.filter_map(|plot| Curve::new(plot, series::seconds(origin))).take(MOST).collect()
}

impl<'a> Curve<'a> {
    fn new(plot: &'a Plot, origin: f64) -> Option<Self> {
        let all = || plot.stretches.iter().flatten();
        let (first, last) = (all().next()?.time, all().next_back()?.time);
        let top = all().map(|it| it.value).chain(plot.limit).fold(f64::MIN_POSITIVE, f64::max);
        let height = |value: f64| (HEIGHT * (1.0 - value.max(0.0) / top)).round();
        let mut path = String::new();
        for stretch in &plot.stretches {
            for (index, Sample { time, value }) in stretch.iter().enumerate() {
                let across = WIDTH * (time - first) / (last - first);
                let _ = write!(path, "{}{across:.1} {}", if index == 0 { 'M' } else { 'L' }, height(*value));
            }
        }
        let trouble = (plot.trouble.0 - origin, plot.trouble.1 - origin);
        (first < last).then(|| Self {
            plot,
            from: first - origin,
            to: last - origin,
            trouble,
            path,
            limit: plot.limit.map(height),
        })
    }
}
