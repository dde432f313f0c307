//! This module adds entries for the start, the end and the outages of each probe log. A log without times gets none.

use super::{Entry, Level, Sink, Source};
use crate::facts::gke::sources;
use crate::model::cloud::Sample;
use crate::model::*;
use crate::wording::cloud::answers;

pub fn map(cluster: &Cluster, sink: &mut Sink) {
    for log in sources::probes(cluster) {
        let mut add = |sample: Option<&Sample>, when: Option<When>, level, until, summary: String| {
            let Some((sample, when)) = sample.zip(when) else { return };
            let headline = match level {
                Level::Critical => "requests fail",
                Level::Recovery => "requests succeed again",
                _ => "",
            };
            let entry = Entry::new(Source::Probe, level, when, log.subject()).until(until);
            sink.add(entry, |entry| entry.say(summary).headline(headline).cite(log.cite(sample)));
        };
        let (first, last) = log.span().map(|(first, last)| (When::exact(first), When::exact(last))).unzip();
        add(log.samples.first(), first, Level::Info, None, "first sample".into());
        for outage in log.outages() {
            let summary = format!("{} failed ({})", outage.tally(), answers(&outage.failed));
            let until = outage.span().map(|(_, last)| last);
            add(outage.failed.first().copied(), outage.began(), Level::Critical, until, summary);
            add(outage.after, outage.ended(), Level::Recovery, None, "requests succeed again".into());
        }
        let failed = log.samples.iter().filter(|sample| sample.failed).count();
        let summary = format!("last sample; {failed} of {} failed", log.samples.len());
        add(log.samples.last(), last, Level::Info, None, summary);
    }
}
