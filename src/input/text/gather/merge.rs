//! An object may be shown by several rows, descriptions and manifests. This merges them into one view.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::hints::is_failing;
use super::namespaces;
use super::objects::{Objects, place};
use crate::input::text::view::{ObjectView, PackedView, SeenAs};
use crate::model::{Known, Proof, Snapshot, Str};

pub fn by_object(views: Vec<PackedView>) -> Objects {
    let mut objects = Objects::default();
    for (kind, count) in views.iter().counts_by(|view| &view.kind) {
        objects.by_kind.insert(kind.clone(), Vec::with_capacity(count));
    }
    views.into_iter().for_each(|view| objects.by_kind.entry(view.kind.clone()).or_default().push(view));
    for views in objects.by_kind.values_mut() {
        views.par_sort_unstable_by(|a, b| (place(a), a.origin).cmp(&(place(b), b.origin)));
        let repeated = views.par_chunk_by_mut(|a, b| place(a) == place(b)).filter(|same| same.len() > 1);
        repeated.for_each(|same| same[0] = merged(same));
        views.dedup_by(|later, earlier| place(later) == place(earlier));
    }
    objects
}

/// The view that shows most is kept, and the others fill it in.
fn merged(views: &mut [PackedView]) -> PackedView {
    // Nothing tells which of two undated files is the later, so the one that ends in a failure counts as that.
    let endings = views.chunk_by(|a, b| a.origin.file == b.origin.file).filter_map(<[_]>::last);
    let fails: BTreeMap<_, _> = endings.map(|view| (view.origin.file, is_failing(&view.open()))).collect();
    views.sort_by_key(|view| (view.date, fails[&view.origin.file], view.origin));
    drop_outdated_status(views);
    views.sort_by_key(|view| view.seen_as);
    let (best, others) = views.split_last().expect("an object has a view");
    let mut best = best.open();
    if best.seen_as != SeenAs::Whole {
        others.iter().rev().for_each(|other| best.fill_from(&other.open()));
    }
    best.pack()
}

/// A description says more than a row, but not once a later row shows that things have changed.
fn drop_outdated_status(views: &mut [PackedView]) {
    let Some((last, earlier)) = views.split_last_mut().filter(|(last, _)| last.seen_as == SeenAs::Row) else { return };
    let last = last.open();
    let is_earlier =
        |view: &PackedView| view.origin.file == last.origin.file || view.date < last.date || is_failing(&last);
    for view in earlier.iter_mut().filter(|view| view.seen_as == SeenAs::Described && is_earlier(view)) {
        let mut figures = health(&view.open()).into_iter().zip(health(&last));
        if figures.any(|(then, now)| then.zip(now).is_some_and(|(then, now)| then != now)) {
            view.edit(|view| {
                view.body.remove("status");
                view.body.remove("spec.replicas");
                view.known = view.known.forgetting(&["status", "spec.replicas"]);
            });
        }
    }
}

/// Whether it is ready, and how many replicas are wanted and available, as far as it shows.
fn health(view: &ObjectView) -> [Option<u64>; 3] {
    let ready = view.body.items("status.conditions").iter().find(|condition| condition.text("type") == "Ready");
    let [wanted, available] = ["spec.replicas", "status.availableReplicas"].map(|path| view.body.value(path).as_u64());
    [ready.map(|ready| u64::from(ready.text("status") == "True")), wanted, available]
}

/// The snapshot's manifests as views. One without a namespace is taken for the only object with its name.
/// Of two manifests of one object, the later counts.
pub fn manifests(snapshot: &Snapshot, objects: &Objects) -> Objects {
    if snapshot.manifests.is_empty() {
        return Objects::default();
    }
    let only_namespace = namespaces::only(objects.iter());
    let namesakes = objects.iter().into_group_map_by(|view| (&view.kind, &view.name));
    let views = snapshot.manifests.iter().rev().filter(|manifest| manifest.unreadable.is_none()).map(|manifest| {
        let (kind, name) = (manifest.subject.kind.clone(), manifest.subject.name.clone());
        let namesake = namesakes.get(&(&manifest.subject.kind, &manifest.subject.name)).filter(|all| all.len() == 1);
        let namespace = (manifest.subject.namespace.as_ref())
            .or(namesake.map(|only| &only[0].namespace))
            .or(only_namespace.as_ref())
            .filter(|_| !namespaces::is_global(&kind))
            .cloned()
            .unwrap_or_default();
        let mut body = Proof::Field(manifest.origin, Str::default()).of(manifest.body.clone());
        let secret = if kind == "Secret" { &["data", "stringData"][..] } else { &[] };
        ["status", "metadata.creationTimestamp", "metadata.ownerReferences"]
            .iter()
            .chain(secret)
            .for_each(|path| drop(body.remove(path)));
        let (origin, known) = (manifest.origin, Known::default());
        ObjectView { kind, namespace, name, seen_as: SeenAs::Manifest, origin, body, known, date: None }.pack()
    });
    let mut manifests = Objects::default();
    manifests.extend(views.collect());
    manifests
}
