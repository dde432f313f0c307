//! This module adds entries for when each alert began to fire, and when it was resolved.

use itertools::Itertools;

use super::{Entry, Level, Sink, Source};
use crate::facts::Facts;
use crate::facts::metrics::alerts::{self, Firing};
use crate::model::Snapshot;

pub fn map(snapshots: &[Snapshot], sink: &mut Sink) {
    // A later snapshot knows more of how an alert ended.
    let with_alerts = snapshots.iter().rev().filter(|snapshot| alerts::is_in(snapshot));
    let firings =
        with_alerts.flat_map(|it| alerts::firings(&Facts::new(it, &[])).into_iter().map(|firing| (firing, it.at)));
    for (firing, captured) in firings.unique_by(|(it, _)| (it.name, it.subject.clone(), it.began)) {
        let entry = |level, when| Entry::new(Source::Alert, level, when, firing.subject.clone());
        let told =
            |entry: Entry, summary: String| entry.say(summary).headline(firing.name).cite(firing.evidence.clone());
        if let Some(began) = firing.began {
            let until = firing.expires.filter(|expires| Some(*expires) <= captured);
            sink.add(entry(level(&firing), began).until(until), |entry| told(entry, start(&firing)));
        }
        if let Some(ended) = firing.ended {
            sink.add(entry(Level::Recovery, ended), |entry| told(entry, format!("alert {} is resolved", firing.name)));
        }
    }
}

fn level(firing: &Firing) -> Level {
    match () {
        () if firing.is_slight() => Level::Info,
        () if firing.is_severe() => Level::Critical,
        () => Level::Warning,
    }
}

fn start(firing: &Firing) -> String {
    let what = match () {
        () if firing.is_muted == Some(true) => "fires, silenced or inhibited",
        () if firing.counts_pending => "becomes active, and fires after its waiting time",
        () => "fires",
    };
    format!("alert {} {what}{}", firing.name, firing.text.map(|text| format!(": {text}")).unwrap_or_default())
}
