//! This module gathers the facts of a postmortem. It keeps only what the incident touched, so that a large cluster
//! gives a small report.

mod access_logs;
mod entries;
mod error_series;
mod focus;
mod impact;
mod incidents;
mod lanes;
mod shortlist;
mod stale_errors;
mod stories;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;

use self::entries::Selection;
use self::focus::Focus;
pub use self::focus::Window;
pub use self::impact::{Dip, Harm, Impact, ProbeSummary};
pub use self::incidents::{Incident, Role, Span};
pub use self::lanes::{Lane, Phase, Tone};
pub use self::shortlist::Shortlist;
pub use self::stories::Story;
use super::timeline::{self, Entry, Filter, Source, Timeline};
use super::{Analysis, availability};
use crate::changes::Wholes;
use crate::facts::Facts;
use crate::facts::gke::{self, Upgrade};
use crate::model::{Evidence, Finding, Note, Snapshot};

/// How many writes each kind of record holds.
pub struct Records {
    pub audited: usize,
    pub watched: usize,
}

impl Records {
    fn of(snapshots: &[Snapshot]) -> Self {
        let calls = || snapshots.iter().flat_map(|snapshot| &snapshot.journal.calls);
        let watched = calls().filter(|call| call.is_watched()).count();
        Self { audited: calls().count() - watched, watched }
    }
}

pub struct Postmortem {
    /// Its evidence is not quoted; the findings that are shown are copied below.
    pub analysis: Analysis,
    pub captures: Vec<Timestamp>,
    pub records: Records,
    /// The stretch of time that the chart opens on.
    pub window: Option<Window>,
    /// The one that did most harm first.
    pub incidents: Shortlist<Incident>,
    /// Whether the input holds any alert, so that the lack of one for an incident says something.
    pub has_alerts: bool,
    /// In the order of their incidents.
    pub stories: Shortlist<Story>,
    /// Active findings that are only worth knowing.
    pub asides: Shortlist<Finding>,
    /// The upgrades that the capture overlaps, or else the last one.
    pub upgrades: Vec<Upgrade>,
    pub impacts: Shortlist<Impact>,
    pub dips: Shortlist<Dip>,
    pub probes: Vec<ProbeSummary>,
    /// How many Services' endpoints could be counted.
    pub services: usize,
    pub timeline: Timeline,
    /// Entries that are neither routine nor shown.
    pub omitted: usize,
    /// The turning points, as indexes into the timeline's entries.
    pub turning_points: Vec<usize>,
    /// What those that are moments of an incident are to it, by the same indexes.
    pub roles: BTreeMap<usize, Role>,
    pub lanes: Shortlist<Lane>,
}

impl Postmortem {
    /// None if there is no snapshot.
    pub fn new(
        wholes: &Wholes,
        snapshots: &[Snapshot],
        mut analysis: Analysis,
        notes: &[Note],
        filter: &Filter,
    ) -> Option<Self> {
        let (latest, earlier) = snapshots.split_last()?;
        let cluster = Facts::new(latest, earlier);
        let captures = timeline::taken(snapshots);
        let mut measured = error_series::impacts(&cluster);
        error_series::drop_outdated(&mut analysis.findings, &measured);
        measured.extend(access_logs::impacts(wholes.sources(), snapshots));
        access_logs::date_findings(&mut analysis.findings, &measured);
        let mut availability = availability::of(snapshots, &analysis.findings);
        availability::align(&availability, &mut analysis.findings);
        availability.retain(|service, _| filter.admits(service));
        let mut impacts = impact::all(&cluster, &availability, &analysis.findings, measured.clone(), filter);
        if stale_errors::close(&mut analysis.findings, &impacts, latest.at) {
            impacts = impact::all(&cluster, &availability, &analysis.findings, measured, filter);
        }
        let mut timeline = Timeline::new(wholes, snapshots, &analysis, notes, filter);

        let (mut stories, asides) = stories::of(snapshots, &analysis.findings, &impacts, &timeline.entries, filter);
        let mut incidents = Shortlist::new(incidents::all(&cluster, &stories.shown, &impacts, &timeline.entries), 12);
        incidents::choose_stories(&mut stories, &mut incidents.shown);
        let impacts = Shortlist::new(impacts, 20);
        let upgrades = focus::upgrades(gke::upgrades(&cluster), &captures, filter);

        let window = focus::window(
            captures.first().copied().or(latest.at).zip(latest.at),
            &stories.shown,
            &incidents.shown,
            &upgrades,
            &timeline.entries,
            filter,
        );
        let focus = Focus::new(snapshots, &stories.shown, &incidents.shown, &impacts.shown, &upgrades, filter);
        let told = incidents.shown.iter().filter(|incident| incident.is_told).collect_vec();
        let Selection { turning_points, roles, omitted } =
            entries::select(&mut timeline.entries, &focus, &stories.shown, &told, window);
        Some(Self {
            lanes: lanes::all(&cluster, &focus, &availability, &upgrades, &analysis.findings, &impacts.shown),
            has_alerts: timeline.reach.iter().any(|reach| reach.source == Source::Alert),
            records: Records::of(snapshots),
            dips: Shortlist::new(impact::dips(&availability, &focus.services), 5),
            probes: impact::probes(&cluster),
            services: availability.len(),
            analysis,
            captures,
            window,
            incidents,
            roles,
            stories,
            asides,
            upgrades,
            impacts,
            timeline,
            omitted,
            turning_points,
        })
    }

    /// The incidents that are told in full, in order of time.
    pub fn told(&self) -> Vec<&Incident> {
        self.incidents.shown.iter().filter(|incident| incident.is_told).sorted_by_key(|it| it.span.began).collect()
    }

    pub fn stories_of(&self, incident: &Incident) -> Vec<&Story> {
        incident.stories.iter().map(|&index| &self.stories.shown[index]).collect()
    }

    pub fn entries(&self) -> &[Entry] {
        &self.timeline.entries
    }

    /// The citations that are shown.
    pub fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        let moments = self.incidents.shown.iter_mut().flat_map(|incident| &mut incident.moments);
        let phases = self.lanes.shown.iter_mut().flat_map(|lane| &mut lane.phases);
        (self.stories.shown.iter_mut().flat_map(Story::evidence_mut))
            .chain(self.impacts.shown.iter_mut().flat_map(|impact| &mut impact.evidence))
            .chain(phases.flat_map(|phase| &mut phase.evidence))
            .chain(moments.filter(|moment| moment.entry.source != Source::Note).flat_map(|it| &mut it.entry.evidence))
            .chain(self.upgrades.iter_mut().flat_map(Upgrade::evidence_mut))
            .chain(self.timeline.evidence_mut())
    }
}
