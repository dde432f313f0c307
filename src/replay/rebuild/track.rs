//! This module follows one object's writes between two snapshots, to tell which of its versions held at a time.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;
use serde_json::Value;

use super::moments::Moment;
use super::order::{self, Interval, Placed};
use super::steps::{self, ObjectState, WriteResult};
use super::{describe, patch};
use crate::input::reread::Sources;
use crate::input::{Error, Limits, audit, yaml};
use crate::model::*;

/// How many earlier writes are searched for the one that set a field's old value.
const LOOKED_BACK: usize = 50;

pub struct Track {
    pub interval: usize,
    pub subject: Arc<Subject>,
    /// Indexes into the placed writes.
    writes: Vec<usize>,
    /// The version that holds from each time on. The first is the one before any write.
    versions: Vec<(Timestamp, Version)>,
}

#[derive(Clone)]
pub struct Version {
    /// None if the object did not exist, or if nothing can stand in for it.
    pub origin: Option<Origin>,
    /// Set if this version only stands in: the fields that are known all the same.
    pub only: Option<Vec<String>>,
    pub is_written: bool,
}

/// What replaying a track gives, besides its versions.
#[derive(Default)]
pub struct Replayed {
    /// The objects that a moment needs, as JSON.
    pub versions: Vec<(Origin, String)>,
    /// By the index of the placed write.
    pub details: Vec<(usize, CallDetail)>,
}

pub fn shows_pod_status(call: &Call) -> bool {
    call.subject.kind == "Pod" && call.body != Body::None && (call.part == Subresource::Status || call.is_watched())
}

/// Sorted by interval and subject. A pod's creation says nothing of how it ran, so pods need their statuses.
pub fn group(placed: &[Placed]) -> Vec<Track> {
    let follows_pods = placed.iter().any(|write| shows_pod_status(&write.call));
    let is_followed =
        |call: &Call| !call.is_refused && !call.subject.name.is_empty() && (follows_pods || call.subject.kind != "Pod");
    let key = |index: &usize| (placed[*index].interval, &placed[*index].call.subject);
    let indexes = (0..placed.len()).filter(|index| is_followed(&placed[*index].call)).sorted_by_key(key).collect_vec();
    let track = |writes: &[usize]| {
        let (interval, subject) = key(&writes[0]);
        Track { interval, subject: subject.clone(), writes: writes.to_vec(), versions: Vec::new() }
    };
    indexes.chunk_by(|a, b| key(a) == key(b)).map(track).collect()
}

/// The text of the writes that have bodies, and of their objects in the snapshots around them.
pub struct Texts(HashMap<Origin, String>);

impl Texts {
    pub fn read(sources: Sources, placed: &[Placed], tracks: &[Track], snapshots: &[Snapshot]) -> Result<Self, Error> {
        let mut origins = Vec::new();
        for track in tracks {
            let calls = || track.writes.iter().map(|index| &placed[*index].call).filter(|call| call.body != Body::None);
            origins.extend(calls().map(|call| call.origin));
            if calls().any(|call| !call.is_routine() || call.body == Body::Request) {
                let Interval { before, after } = order::interval(snapshots, track.interval);
                origins.extend(
                    [before, after].into_iter().filter_map(|side| Some(order::sighting(side?, &track.subject)?.0)),
                );
            }
        }
        Ok(Self(sources.map(origins, |_, text| text.to_owned())?.into_iter().collect()))
    }

    fn object(&self, origin: Origin, limits: &Limits) -> Option<Value> {
        yaml::to_value(self.0.get(&origin)?, limits).ok().filter(Value::is_object)
    }
}

impl Track {
    pub fn at(&self, time: Timestamp) -> &Version {
        &self.versions[self.versions.partition_point(|(from, _)| *from <= time).saturating_sub(1)].1
    }

    pub fn replay(
        &mut self,
        placed: &[Placed],
        interval: &Interval,
        texts: &Texts,
        moments: &[Moment],
        limits: &Limits,
    ) -> Replayed {
        let [before, after] = [interval.before, interval.after].map(|side| order::sighting(side?, &self.subject));
        let last = after.and_then(|(origin, _)| texts.object(origin, limits));
        let calls = self.writes.iter().map(|index| &placed[*index].call).collect_vec();
        let kind = self.subject.kind.as_str();
        let mut replayed = Replayed::default();

        let (mut states, mut patches) = (Vec::new(), Vec::new());
        let mut object = before.and_then(|(origin, _)| texts.object(origin, limits));
        for (index, call) in calls.iter().enumerate() {
            let (request, response) =
                texts.0.get(&call.origin).map(|text| audit::bodies(text, limits)).unwrap_or_default();
            let is_removed = calls.get(index + 1).map_or(after.is_none() || call.is_watched(), |next| {
                next.verb == Verb::Create && next.part == Subresource::Object
            });
            let mut sent = Some(request.clone()).filter(|request| call.verb == Verb::Patch && !request.is_null());
            let previous = object.take();
            let mut state = ObjectState::Unknown;
            match WriteResult::new(call, request, response, is_removed) {
                WriteResult::Whole(whole) => object = Some(whole),
                WriteResult::Patch(patch) => {
                    object = previous.clone();
                    if let Some(object) = &mut object {
                        patch::apply(object, &patch, kind);
                    }
                    sent = Some(patch);
                }
                WriteResult::Removed => state = ObjectState::Absent,
                WriteResult::Unknown => {}
            }
            if !call.is_routine() && matches!(call.verb, Verb::Update | Verb::Patch) {
                let held_by = |field: &str| {
                    let set_it =
                        |(_, detail): &&(usize, CallDetail)| detail.fields.iter().any(|it| fields_overlap(it, field));
                    let written = replayed.details.iter().rev().take(LOOKED_BACK).find(set_it);
                    let is_first = replayed.details.len() <= LOOKED_BACK;
                    let created =
                        calls[..index].first().filter(|first| first.verb == Verb::Create && first.body != Body::None);
                    let first =
                        created.map(|call| call.origin).or(before.map(|(origin, _)| origin)).filter(|_| is_first);
                    written.map(|(write, _)| placed[*write].call.origin).or(first)
                };
                let detail = describe::write(call, previous.as_ref().zip(object.as_ref()), sent.as_ref(), &held_by);
                replayed.details.extend(detail.map(|detail| (self.writes[index], detail)));
            }
            states.push(object.as_ref().map_or(state, |object| ObjectState::Known(object.to_string())));
            patches.push(sent);
        }
        steps::work_backwards(&mut states, &patches, last, kind);

        self.date_versions(placed, &states, before.map(|(origin, _)| origin), after);
        let own = equal_range(moments, |moment| moment.interval.cmp(&self.interval));
        let needed: foldhash::HashSet<_> = own.iter().filter_map(|moment| self.at(moment.at).origin).collect();
        let written = calls.iter().zip(&states).filter(|(call, _)| needed.contains(&call.origin));
        replayed.versions = written.filter_map(|(call, state)| Some((call.origin, state.json()?.to_owned()))).collect();
        replayed
    }

    fn date_versions(
        &mut self,
        placed: &[Placed],
        states: &[ObjectState],
        before: Option<Origin>,
        after: Option<(Origin, Option<Timestamp>)>,
    ) {
        let writes = self.writes.iter().map(|index| &placed[*index]).collect_vec();
        let logged =
            writes.iter().zip(states).find(|(_, state)| state.json().is_some()).map(|(write, _)| write.call.origin);
        let stand_in = Version {
            origin: after.map(|(origin, _)| origin).or(before).or(logged),
            only: Some(Vec::new()),
            is_written: false,
        };
        let first = &writes[0].call;
        let is_born = first.verb == Verb::Create && first.part == Subresource::Object;
        let initial = match before {
            _ if is_born => Version { origin: None, only: None, is_written: false },
            Some(origin) => Version { origin: Some(origin), only: None, is_written: false },
            None => stand_in.clone(),
        };
        self.versions.reserve_exact(writes.len() + 1);
        self.versions.push((Timestamp::MIN, initial));
        for (index, (write, state)) in writes.iter().zip(states).enumerate() {
            let written = |origin, only| Version { origin, only, is_written: true };
            let origin = Some(write.call.origin);
            // The snapshot's own version is the better proof, unless it changed again in a way that was not recorded.
            let settled = after.filter(|_| index + 1 == writes.len());
            let is_final = |changed: Option<Timestamp>| {
                changed.is_none_or(|changed| changed.as_second() <= write.call.time.as_second() + 1)
            };
            let version = match (state, settled) {
                (ObjectState::Absent, _) => written(None, None),
                (_, Some((origin, changed))) if is_final(changed) => written(Some(origin), None),
                (ObjectState::Known(_), Some(_))
                    if matches!(&*self.subject.kind, "Pod" | "Node" | "EndpointSlice" | "Endpoints") =>
                {
                    written(origin, Some(if self.subject.kind == "Node" { vec!["spec".into()] } else { Vec::new() }))
                }
                (ObjectState::Known(_), _) => written(origin, None),
                (ObjectState::Partly(_, fields), _) => written(origin, Some(fields.clone())),
                (ObjectState::Unknown, _) => stand_in.clone(),
            };
            self.versions.push((write.at, version));
        }
    }
}
