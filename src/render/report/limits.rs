//! This module says what a report rests on and what that evidence cannot tell, so that a reader knows how far to trust
//! it.

use itertools::Itertools;

use super::phrases::Clock;
use crate::facts::gke::Outcome;
use crate::input::Integrity;
use crate::model::{Gap, clock};
use crate::render::summary;
use crate::replay::inventory::BundleFacts;
use crate::replay::postmortem::{Impact, Postmortem};
use crate::wording::words::{count, some};

const GAPS: usize = 20;

pub fn byline(facts: &Postmortem, clock: &Clock) -> Vec<String> {
    let captured = match facts.captures[..] {
        [] => None,
        [only] => Some(format!("1 snapshot, {}", clock.zone.long(only))),
        [first, .., last] => {
            let (date, from, to) = (clock.zone.date(first), clock.zone.clock(first), clock.zone.near(first, last));
            Some(format!("{} snapshots, {date} {from} to {to} {}", facts.captures.len(), clock.zone_name()))
        }
    };
    let records =
        |number: usize, source: &str| (number > 0).then(|| format!("{} from {source}", count(number, "write")));
    let (audited, watched) =
        (records(facts.records.audited, "the audit log"), records(facts.records.watched, "a watch"));
    [facts.analysis.cluster.clone(), facts.analysis.server_version.clone(), captured, audited, watched]
        .into_iter()
        .flatten()
        .collect()
}

/// Gaps with one reason share a line.
fn grouped<'a>(gaps: impl Iterator<Item = &'a Gap> + Clone) -> Vec<String> {
    let by_reason = summary::by_reason(gaps.unique());
    let lines = by_reason.iter().take(GAPS).map(|(reason, abouts)| format!("{}: {reason}", some(abouts)));
    let more = (by_reason.len() > GAPS)
        .then(|| format!("{} more; `inquest analyze --verbose` lists them", by_reason.len() - GAPS));
    lines.chain(more).collect()
}

pub fn unexplained(facts: &Postmortem) -> Vec<String> {
    let signs = summary::unexplained(&facts.analysis.unexplained);
    let more =
        (signs.len() > GAPS).then(|| format!("{} more; `inquest analyze --verbose` lists them", signs.len() - GAPS));
    signs.into_iter().take(GAPS).chain(more).collect()
}

pub fn damage(facts: &Postmortem) -> Vec<String> {
    grouped(facts.analysis.gaps.iter().filter(|gap| gap.damage))
}

pub fn unknowns(facts: &Postmortem) -> Vec<String> {
    let mut unknowns = Vec::new();
    if facts.probes.is_empty() {
        let known = match facts.impacts.shown.iter().any(Impact::is_measured) {
            true => "logs and series count only the requests that arrived",
            false => "endpoints show only whether a request could be served",
        };
        unknowns.push(format!("What users saw: there is no probe log, and {known}"));
    }
    let tied = some(facts.told().into_iter().flat_map(|incident| &incident.tied_by_time).unique());
    if !tied.is_empty() {
        unknowns.push(format!("What {tied} calls: only their times join its failures to the root cause"));
    }
    let longest = facts.captures.iter().tuple_windows().map(|(a, b)| clock::seconds_between(*a, *b)).max();
    if let Some(longest) = longest.filter(|_| facts.records.watched == 0) {
        unknowns.push(format!(
            "What came and went between two snapshots, which are up to {} apart",
            clock::duration(longest)
        ));
    }
    if facts
        .stories
        .shown
        .iter()
        .any(|story| story.triggers().any(|change| change.by.is_some() && change.actor.is_none()))
    {
        unknowns.push("Which person made a change: Kubernetes records the tool that wrote a field, and only the API server's audit log names the caller".into());
    }
    if facts.stories.shown.iter().any(|story| story.triggers().any(|change| change.actor.is_some())) {
        unknowns.push("Why a change was made, and who reviewed it: the audit log records only the request".into());
    }
    let is_called_off = |outcome| matches!(outcome, Outcome::Cancelled | Outcome::RollingBack | Outcome::RolledBack);
    if facts.upgrades.iter().any(|upgrade| is_called_off(upgrade.outcome)) {
        unknowns.push("Why the upgrade was called off: GKE records the call and no reason".into());
    }
    unknowns.extend(facts.upgrades.iter().flat_map(|upgrade| &upgrade.unknown).unique().cloned());
    unknowns.extend(grouped(facts.analysis.gaps.iter().chain(&facts.timeline.gaps).filter(|gap| !gap.damage)));
    let hidden = facts.analysis.hidden.iter();
    unknowns.extend(hidden.map(|hidden| format!("Left out: {} {}", count(hidden.count, "finding"), hidden.reason)));
    unknowns
}

pub fn integrity(bundles: &[BundleFacts]) -> Vec<String> {
    let of_bundle = |bundle: &BundleFacts| {
        let (name, files) = (
            bundle.input.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default(),
            bundle.checksums.len(),
        );
        let stopped = if bundle.interrupted { "; the collection was interrupted" } else { "" };
        match bundle.checksums.values().filter(|state| !matches!(state, Integrity::Intact)).count() {
            0 => format!("{name}: all {files} files match the SHA-256 in its manifest{stopped}"),
            faulty => format!("{name}: {faulty} of {files} files do not match its manifest{stopped}"),
        }
    };
    let otherwise = |_| "The input has no manifest, so no checksum could be checked".into();
    bundles.iter().map(of_bundle).pad_using(1, otherwise).collect()
}
