//! This module sorts a snapshot's objects, so that they can be looked up, and finds the newest time among them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;

use crate::model::{Found, Resource, Snapshot, each_list, kinds};

/// Sorts every list, and keeps the newest copy of an object that was dumped twice.
pub fn sort(snapshot: &mut Snapshot) {
    rayon::scope(|scope| {
        each_list!(snapshot => |list| scope.spawn(|_| sort_list(list)));
    });
    snapshot.manifests.sort_by_key(|manifest| manifest.origin);
    snapshot.logs.sort_by(|a, b| a.source.cmp(&b.source));
}

fn sort_list<T: Resource>(list: &mut Vec<Found<T>>) {
    let order = kept_in_order(list.iter().map(|object| (key(object), Reverse(newness(object)))).collect());
    let mut unsorted: Vec<_> = std::mem::take(list).into_iter().map(Some).collect();
    list.reserve_exact(order.len());
    list.extend(order.into_iter().filter_map(|index| unsorted[index].take()));
}

type Key<'a> = (&'a str, &'a str, &'a str, &'a str);
type Newness = (bool, Option<u64>);

/// Not generic, because a parallel sort is a great deal of code to compile for each type of object.
fn kept_in_order(keys: Vec<(Key, Reverse<Newness>)>) -> Vec<usize> {
    // Sorted one at a time, a namespace's objects stay in the cache.
    let mut namespaces: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (namespace, run) in &(0..keys.len()).chunk_by(|&index| keys[index].0.0) {
        namespaces.entry(namespace).or_default().extend(run);
    }
    let mut orders = namespaces.into_values().collect_vec();
    orders.par_iter_mut().for_each(|order| {
        order.par_sort_by_key(|&index| {
            let ((_, name, kind, group), newness) = keys[index];
            (name, kind, group, newness)
        });
        order.dedup_by_key(|index| keys[*index].0);
    });
    orders.concat()
}

fn key<T: Resource>(object: &Found<T>) -> Key<'_> {
    // A kind of the table is one kind in whichever group serves it.
    let group = Some(object.stated_group()).filter(|group| !group.is_empty() && kinds::named(&object.kind).is_none());
    (object.namespace(), object.name(), &object.kind, group.unwrap_or_default())
}

fn newness<T: Resource>(object: &Found<T>) -> Newness {
    (object.meta().is_live(), object.meta().resource_version.parse().ok())
}

/// The newest time in the data that is not a deadline.
pub fn newest_time(snapshot: &Snapshot) -> Option<Timestamp> {
    let mut newest = None;
    each_list!(snapshot => |list| for meta in list.iter().map(|object| object.meta()) {
        newest = meta.managed_fields.iter().map(|write| write.time).fold(newest.max(meta.creation_timestamp), Option::max);
    });
    let conditions = snapshot
        .pods
        .iter()
        .flat_map(|pod| &pod.status.conditions)
        .chain(snapshot.nodes.iter().flat_map(|node| &node.status.conditions));
    let conditions = conditions.map(|condition| condition.last_transition_time.max(condition.last_heartbeat_time));
    let states = snapshot
        .pods
        .iter()
        .flat_map(|pod| pod.statuses())
        .flat_map(|(_, _, status)| [&status.state, &status.last_state]);
    let states = states.map(|state| {
        state
            .terminated
            .as_ref()
            .and_then(|end| end.finished_at)
            .max(state.running.as_ref().and_then(|run| run.started_at))
    });
    let events = snapshot.events.iter().map(|event| event.last_seen());
    let leases = snapshot.leases.iter().map(|lease| lease.spec.renew_time);
    conditions.chain(states).chain(events).chain(leases).fold(newest, Option::max)
}
