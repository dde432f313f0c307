//! This module puts together the state of the cluster at one moment between two snapshots.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use itertools::{EitherOrBoth, Itertools};
use jiff::Timestamp;

use super::moments::Moment;
use super::order::{Interval, last_change};
use super::track::{Track, Version};
use crate::facts::backends::{self, Backends};
use crate::model::*;
use crate::replay::versions::key;
use crate::wording::words::{count, some};

struct Assembly<'a> {
    at: Timestamp,
    /// By namespace, name and kind.
    tracked: HashMap<(&'a str, &'a str, &'a str), &'a Version>,
    after: &'a Snapshot,
    /// The kinds whose watch was down.
    unwatched: Vec<&'a str>,
    rebuilt: Rebuilt,
    /// Pods that came later without a record, so that others may have been there in their place.
    successors: Vec<Subject>,
}

/// `versions` holds the objects that were worked out from writes.
pub fn at(moment: &Moment, interval: &Interval, tracks: &[Track], versions: &Snapshot, holes: &[Hole]) -> Snapshot {
    let none = Snapshot::default();
    let (before, after, at) = (interval.before.unwrap_or(&none), interval.after.unwrap_or(&none), moment.at);
    let mut assembly = Assembly {
        at,
        tracked: tracks
            .iter()
            .map(|track| ((track.subject.namespace(), &*track.subject.name, &*track.subject.kind), track.at(at)))
            .collect(),
        after,
        unwatched: holes
            .iter()
            .filter(|hole| (hole.from..hole.to).contains(&at))
            .map(|hole| hole.kind.as_str())
            .collect(),
        rebuilt: Rebuilt { began: moment.began, ..Rebuilt::default() },
        successors: Vec::new(),
    };
    for track in tracks.iter().filter(|track| track.subject.kind != "Event") {
        let (version, subject) = (track.at(at), || Subject::clone(&track.subject));
        let is_unwatched = assembly.unwatched.contains(&track.subject.kind.as_str());
        assembly
            .rebuilt
            .unknown
            .extend(version.only.clone().or(is_unwatched.then(Vec::new)).map(|only| (subject(), only)));
        assembly.rebuilt.written.extend(version.is_written.then(subject));
    }
    let mut snapshot = Snapshot {
        at: Some(at),
        cluster: after.cluster.clone(),
        server_version: before.server_version.clone().or(after.server_version.clone()),
        coverage: after.coverage.clone(),
        ..Snapshot::default()
    };
    each_list!(&mut snapshot, before, after, versions => |own, old, new, written| *own = assembly.list(old, new, written));
    let Assembly { mut rebuilt, successors, .. } = assembly;
    spread_from_pods(&snapshot, after, &successors, &mut rebuilt);
    drop_lagging_endpoints(&mut snapshot, &mut rebuilt);

    let unknown =
        rebuilt.unknown.keys().filter(|subject| !matches!(&*subject.kind, "Pod" | "ReplicaSet")).collect_vec();
    if !unknown.is_empty() {
        let reason = format!("the recorded writes do not show their state at this time: {}", some(&unknown));
        snapshot.gaps.push(Gap::new(count(unknown.len(), "object"), reason));
    }
    Snapshot { rebuilt: Some(rebuilt), ..snapshot }
}

impl Assembly<'_> {
    fn list<T: Resource + 'static>(
        &mut self,
        before: &[Found<T>],
        after: &[Found<T>],
        written: &[Found<T>],
    ) -> Vec<Found<T>> {
        let at = self.at;
        let is_born = |object: &&Found<T>| object.meta().creation_timestamp.is_none_or(|born| born <= at);
        let mut list = Vec::with_capacity(after.len());
        for pair in before.iter().merge_join_by(after, |old, new| key(old).cmp(&key(new))) {
            let object = match self.tracked.get(&key(*pair.as_ref().reduce(|_, new| new))) {
                Some(version) => [pair.left(), pair.right()]
                    .into_iter()
                    .flatten()
                    .find(|object| Some(object.origin) == version.origin),
                None => self.unrecorded(pair),
            };
            list.extend(object.filter(is_born).cloned());
        }
        let holds = |object: &&Found<T>| {
            self.tracked.get(&key(object)).is_some_and(|version| version.origin == Some(object.origin))
        };
        list.extend(written.iter().filter(holds).cloned());
        list.sort_by(|a, b| key(a).cmp(&key(b)));
        list
    }

    /// An object that no recorded write touched. Its own times may still show that it changed later.
    fn unrecorded<'s, T: Resource + 'static>(&mut self, pair: EitherOrBoth<&'s Found<T>>) -> Option<&'s Found<T>> {
        let (old, new) = pair.left_and_right();
        let object = old.or(new)?;
        match (old, new) {
            (Some(old), Some(new)) if old.fingerprint == new.fingerprint => return Some(new),
            (_, None) if !self.after.coverage.is_complete(&object.kind, object.namespace()) => return None,
            _ if object.kind == "Event" || object.kind == "Lease" => return new,
            (None, Some(new)) if new.meta().creation_timestamp > Some(self.at) => {
                self.successors.extend((new.kind == "Pod").then(|| new.subject()));
                return None;
            }
            // These times have whole seconds.
            (_, Some(new)) if last_change(new).is_none_or(|changed| changed.as_second() < self.at.as_second()) => {
                return Some(new);
            }
            _ => {}
        }
        self.rebuilt.unknown.insert(object.subject(), Vec::new());
        Some(object)
    }
}

/// Where pods are not known, neither is the health of their workloads and Services.
fn spread_from_pods(snapshot: &Snapshot, after: &Snapshot, successors: &[Subject], rebuilt: &mut Rebuilt) {
    let (cluster, later) = (Cluster::new(snapshot, &[]), Cluster::new(after, &[]));
    let owner = |pod: &Subject| {
        let held = [&cluster, &later]
            .into_iter()
            .find_map(|side| Some(side.top_owner(find(&side.pods, "Pod", pod.namespace(), &pod.name)?)));
        held.or_else(|| crate::replay::relations::owner_by_name(&cluster, pod))
    };
    let pods = rebuilt.unknown.keys().filter(|subject| subject.kind == "Pod").chain(successors);
    let is_stopped =
        |owner: &Subject| cluster.workload(owner).is_some_and(|workload| workload.spec.replicas == Some(0));
    let mut owners: HashSet<Subject> = pods.filter_map(owner).filter(|owner| !is_stopped(owner)).collect();
    // Pods that were removed without a record leave no trace but in their workload.
    owners.extend(rebuilt.unknown.keys().filter(|subject| is_workload(&subject.kind) && !is_stopped(subject)).cloned());
    let namespaces: BTreeSet<&str> = owners.iter().map(Subject::namespace).collect();
    for service in namespaces
        .iter()
        .flat_map(|namespace| in_namespace(&snapshot.services, namespace))
        .filter(|service| service.selects_pods())
    {
        let workloads = cluster.template_index().selected_by(Some(service.namespace()), &service.spec.selector);
        let tops = workloads.iter().map(|workload| cluster.top_workload(workload));
        if tops
            .chain(cluster.pods_of_service(service).iter().map(|pod| cluster.top_owner(pod)))
            .any(|top| owners.contains(&top))
        {
            rebuilt.unknown.entry(service.subject()).or_insert_with(|| vec!["spec.ports".into()]);
        }
    }
    owners.into_iter().for_each(|owner| _ = rebuilt.unknown.entry(owner).or_default());
}

/// Where the controller's own writes are missing or a moment behind, endpoints are computed from the pods instead.
fn drop_lagging_endpoints(snapshot: &mut Snapshot, rebuilt: &mut Rebuilt) {
    let cluster = Cluster::new(snapshot, &[]);
    let touched = || rebuilt.unknown.keys().chain(&rebuilt.written);
    let is_touched = |subject: Subject| rebuilt.written.contains(&subject) || rebuilt.unknown.contains_key(&subject);
    let namespaces: BTreeSet<&str> = touched().map(Subject::namespace).collect();
    let services = namespaces.iter().flat_map(|namespace| in_namespace(&snapshot.services, namespace));
    let is_lagging = |service: &&Found<Service>| {
        let legacy = Subject { kind: "Endpoints".into(), ..service.subject() };
        let records = cluster.slices_of(service).into_iter().map(Found::subject).chain([legacy]).collect_vec();
        let pods = cluster.pods_of_service(service);
        let states = |list: Vec<backends::Backend>| {
            list.iter().map(|backend| (backend.pod.to_owned(), backend.ready)).sorted().collect_vec()
        };
        let recorded = Backends::of(&cluster, service);
        let differs =
            || !recorded.are_recorded() || states(recorded.list.clone()) != states(backends::computed(service, &pods));
        records.iter().any(|record| rebuilt.unknown.contains_key(record))
            || records
                .into_iter()
                .chain([service.subject()])
                .chain(pods.iter().map(|pod| pod.subject()))
                .any(is_touched)
                && differs()
    };
    let lagging = services.filter(|service| service.selects_pods()).filter(is_lagging);
    let lagging: HashSet<(Str, Str)> =
        lagging.map(|service| (service.namespace().into(), service.name().into())).collect();
    let is_kept = |namespace: &str, name: Option<&str>| {
        name.is_none_or(|name| !lagging.contains(&(namespace.into(), name.into())))
    };
    snapshot.slices.retain(|slice| is_kept(slice.namespace(), slice.service_name()));
    snapshot.endpoints.retain(|endpoints| is_kept(endpoints.namespace(), Some(endpoints.name())));
    rebuilt.unknown.retain(|subject, _| !matches!(&*subject.kind, "EndpointSlice" | "Endpoints"));
    for ((namespace, _), kind) in lagging.iter().cartesian_product(["EndpointSlice", "Endpoints"]) {
        snapshot.coverage.flawed(kind, namespace, "not all were recorded for this time");
    }
}
