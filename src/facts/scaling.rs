//! Finds when a workload was scaled to zero, and from how many replicas. That tells a fresh mistake from a workload
//! that is meant to be off.

use itertools::Itertools;
use jiff::Timestamp;

use super::Facts;
use super::logs::Pattern;
use crate::model::{Event, Evidence, Found, Workload, in_namespace};

/// A change within this many seconds is a suspect.
pub const FRESH: i64 = 3600;

/// What a Deployment's event says that it did to one ReplicaSet.
pub struct ScaledSet<'e> {
    pub name: &'e str,
    /// Older releases leave it out.
    pub from: Option<u32>,
    pub to: u32,
}

impl<'e> ScaledSet<'e> {
    pub fn read(event: &'e Event) -> Option<Self> {
        // The order of the two numbers differs between releases.
        static SCALED: Pattern = Pattern::new(
            r"^Scaled (?:up|down) replica set (?P<set>\S+)(?: from (?P<from>\d+))? to (?P<to>\d+)(?: from (?P<was>\d+))?$",
        );
        let said = SCALED.find(event.text())?;
        let from = said.get("from").or(said.get("was")).and_then(|from| from.parse().ok());
        Some(Self { name: said.get("set")?, from, to: said.get("to")?.parse().ok()? })
    }
}

pub struct ScaleDown {
    pub time: Option<Timestamp>,
    pub from: Option<u32>,
    pub evidence: Option<Evidence>,
}

/// By its controller's event, else by the last write to `replicas`, else by an earlier snapshot.
pub fn to_zero(facts: &Facts, workload: &Found<Workload>) -> Option<ScaleDown> {
    static DELETED_LAST: Pattern = Pattern::new(r"^[dD]elete Pod \S+-0 in StatefulSet");
    workload.spec.replicas.filter(|replicas| *replicas == 0)?;
    let last = facts
        .events_of(workload)
        .into_iter()
        .rfind(|event| matches!(event.reason.as_str(), "ScalingReplicaSet" | "SuccessfulDelete"));
    let by_event = last.filter(|event| event.last_seen() >= workload.metadata.creation_timestamp).and_then(|event| {
        let from = match ScaledSet::read(event) {
            Some(scaled) if scaled.to == 0 => scaled.from,
            None if DELETED_LAST.is_in(event.text()) => None,
            _ => return None,
        };
        Some(ScaleDown { time: event.last_seen(), from, evidence: Some(event.cite_text()) })
    });
    let by_write = || {
        let (index, write) = workload.metadata.writer_of("replicas").filter(|(_, write)| write.owns_one_field())?;
        Some(ScaleDown {
            time: Some(write.time?),
            from: None,
            evidence: Some(workload.cite(format!("metadata.managedFields[{index}].manager"))),
        })
    };
    let by_snapshot = || {
        facts.earlier.iter().rev().find_map(|earlier| {
            let before = crate::model::find(&earlier.workloads, &workload.kind, workload.namespace(), workload.name())?;
            Some(ScaleDown {
                time: earlier.at,
                from: Some(before.spec.replicas.filter(|replicas| *replicas > 0)?),
                evidence: None,
            })
        })
    };
    by_event.or_else(by_write).or_else(by_snapshot)
}

/// Whether it went to zero within the last hour, while no other workload of its namespace did.
pub fn is_alone_and_recent(facts: &Facts, workload: &Found<Workload>) -> bool {
    let is_recent = |it: &&Found<Workload>| {
        it.kind != "ReplicaSet"
            && to_zero(facts, it).is_some_and(|down| facts.age(down.time).is_some_and(|age| age <= FRESH))
    };
    is_recent(&workload)
        && in_namespace(&facts.workloads, workload.namespace()).iter().filter(is_recent).at_most_one().is_ok()
}

/// Whether an autoscaler or an operator takes it to zero and back as a matter of course.
pub fn is_automatic(facts: &Facts, workload: &Found<Workload>) -> bool {
    let writer = workload.metadata.writer_of("replicas").map_or("", |(_, write)| &write.manager);
    let scaled = in_namespace(&facts.others, workload.namespace()).iter().filter(|other| other.kind == "ScaledObject");
    workload.labels().has("serving.knative.dev/revision")
        || writer.contains("keda")
        || scaled.into_iter().any(|other| {
            other.name() == workload.name() || other.body["spec"]["scaleTargetRef"]["name"] == workload.name()
        })
}
