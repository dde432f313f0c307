//! This module adds entries for the recorded writes that are no change of their own: refusals, and what controllers
//! wrote.

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};

use super::{Entry, Level, Sink, Source};
use crate::model::*;
use crate::replay::changes::{self, ObservedChange};
use crate::replay::relations;

/// How long a rollout, and the endpoints controller, may take to answer a change.
const ROLLING_OUT: SignedDuration = SignedDuration::from_mins(10);
const ANSWERING: SignedDuration = SignedDuration::from_secs(5);

/// What was asked of each subject, in order. None stands for a write that no record holds, such as one after the end
/// of an audit log. What follows that is nobody's that we can name.
pub struct Requests<'a>(HashMap<&'a Subject, Vec<(Timestamp, Option<&'a Change>)>>);

impl<'a> Requests<'a> {
    pub fn new(snapshots: &[Snapshot], changes: &'a [ObservedChange]) -> Self {
        let mut requests: HashMap<_, Vec<_>> = HashMap::default();
        let is_of_spec =
            |change: &&Change| change.fields.is_empty() || change.fields.iter().any(|field| field.starts_with("spec"));
        for change in changes.iter().filter(|seen| seen.is_requested()).map(|seen| &seen.change).filter(is_of_spec) {
            requests.entry(&change.subject).or_default().push((change.when.time, Some(change)));
        }
        let mut unrecorded: Vec<(Subject, Timestamp)> = Vec::new();
        for snapshot in snapshots.iter().filter(|snapshot| snapshot.rebuilt.is_none() && !requests.is_empty()) {
            let cluster = Cluster::new(snapshot, &[]);
            for workload in &snapshot.workloads {
                let top = cluster.top_workload(workload);
                let Some(asked) = requests.get(&top) else { continue };
                let answers = |time: &Timestamp| {
                    asked
                        .iter()
                        .any(|(asked, _)| (-changes::SAME_WRITE..=ANSWERING).contains(&time.duration_since(*asked)))
                };
                let times = signs_of_writes(workload).into_iter().filter(|time| !answers(time));
                unrecorded.extend(times.map(|time| (top.clone(), time)));
            }
        }
        for (subject, time) in unrecorded {
            requests.get_mut(&subject).into_iter().for_each(|asked| asked.push((time, None)));
        }
        requests.values_mut().for_each(|asked| asked.sort_by_key(|(time, _)| *time));
        Self(requests)
    }

    /// The change to a workload or a Service that its controller was answering at a time.
    pub fn answered_at(&self, top: &Subject, time: Timestamp) -> Option<&'a Change> {
        let asked = self.0.get(top)?;
        let (at, change) = asked[..asked.partition_point(|(at, _)| at.as_second() <= time.as_second())].last()?;
        let longest = if is_workload(&top.kind) { ROLLING_OUT } else { ANSWERING };
        change.filter(|_| time.duration_since(*at) <= longest)
    }
}

/// When a workload's spec was written, as its `managedFields` and the birth of its ReplicaSets show.
fn signs_of_writes(workload: &Found<Workload>) -> Vec<Timestamp> {
    let meta = &workload.metadata;
    match workload.kind.as_str() {
        "ReplicaSet" => meta.creation_timestamp.into_iter().collect(),
        "Job" => Vec::new(),
        _ => {
            let of_spec = meta.managed_fields.iter().filter(|write| write.fields.spec.iter().next().is_some());
            of_spec.filter_map(|write| write.time).collect()
        }
    }
}

pub fn source(call: &Call) -> Source {
    if call.is_watched() { Source::Watch } else { Source::Audit }
}

pub fn map(snapshots: &[Snapshot], changes: &[ObservedChange], requests: &Requests, sink: &mut Sink) {
    let listed: HashSet<Origin> = changes.iter().filter_map(|seen| Some(seen.call.as_ref()?.origin)).collect();
    for snapshot in snapshots {
        let cluster = Cluster::new(snapshot, &[]);
        for call in
            snapshot.journal.calls.iter().filter(|call| !listed.contains(&call.origin) && call.subject.kind != "Event")
        {
            let top = relations::top_of(&cluster, &call.subject);
            let request = requests.answered_at(&top, call.time).filter(|_| call.caller.is_controller);
            let is_turnover = call.part == Subresource::Object
                && matches!(call.verb, Verb::Create | Verb::Delete)
                && !call.is_watched();
            let level = match request {
                _ if call.is_refused => Level::Warning,
                Some(_) if is_turnover && call.subject.kind == "Pod" && call.caller.tool != "kubelet" => Level::Info,
                _ => Level::Routine,
            };
            let entry = Entry::new(source(call), level, call.when(), Subject::clone(&call.subject));
            sink.add(Entry { is_change: true, ..entry }.owned_by(top), |entry| {
                let change = changes::of_call(call);
                let entry = entry.made(&change).set_off_by(request);
                let attempt = ["create", "update", "patch", "delete"][call.verb as usize];
                match call.detail.as_ref().filter(|_| call.is_refused) {
                    Some(answer) => entry
                        .say(format!("{attempt} refused: {}", answer.summary))
                        .headline("refused")
                        .folds_by(format!("{}{attempt}", call.caller.actor)),
                    None if level == Level::Info => {
                        entry.folds_by(format!("{:?}", (change.action, request.map(|request| request.when))))
                    }
                    None => entry,
                }
            });
        }
    }
}
