//! When each finding above info appeared and went.

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::Analysis;

pub fn map(analysis: &Analysis, sink: &mut Sink) {
    for finding in analysis.findings.iter().filter(|finding| finding.severity > Severity::Info) {
        let mut add = |level: Level, when: When, summary: String| {
            sink.add(Entry::new(Source::Finding, level, when, finding.subject.clone()), |entry| {
                entry.say(summary).cite_all(finding.evidence.iter().take(3).cloned())
            });
        };
        let summary = || format!("{} [{}]", finding.summary, finding.code);
        // The cloud's findings retell operations and probes, which have entries of their own.
        let is_retold = finding.is_of_cloud();
        if let Some(since) = finding.since.filter(|_| finding.history.is_empty() && !is_retold) {
            add(finding.severity.into(), When::bounded(None, since), summary());
        }
        for episode in finding.history.iter().filter(|episode| !is_retold || episode.last_clear.is_some()) {
            add(finding.severity.into(), When::bounded(episode.last_clear, episode.first_seen), summary());
            if let Some(resolved) = episode.resolved {
                add(
                    Level::Recovery,
                    When::bounded(Some(episode.last_seen), resolved),
                    format!("{} is over", finding.code),
                );
            }
        }
    }
}
