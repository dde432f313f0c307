//! This makes a snapshot's objects, logs and coverage from the views of all its pastes. The order of the steps matters,
//! since each uses what the earlier ones settled.

mod anchor;
mod coverage;
mod endpoints;
mod hints;
mod inherit;
mod logs;
mod merge;
mod namespaces;
mod objects;
mod outputs;
mod settings;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use self::objects::key_of;
use super::paste::Paste;
use super::view::{LAST_RESTART, NEW_REPLICA_SET, PackedView, SeenAs};
use crate::input::item::AnyFound;
use crate::input::order;
use crate::model::{Gap, Origin, Snapshot, Str, each_list, find, kinds};

/// How many views are read into their types at a time, so that few objects are held in both forms.
const BATCH: usize = 4096;

/// The snapshot's lists must be sorted, and have to be sorted again afterwards.
pub fn add_to(snapshot: &mut Snapshot, mut paste: Paste) {
    snapshot.series.extend(paste.series.drain(..).map(Arc::new));
    if paste.is_empty() && paste.listed.is_empty() && paste.outputs.is_empty() {
        return;
    }
    snapshot.server_version = snapshot.server_version.take().or(paste.server_version.take());
    hints::name_the_unnamed(&mut paste.views);
    let dumped = dumped_kinds(snapshot);
    namespaces::settle(&mut paste, snapshot, &dumped);
    paste.views.retain(|view| view.seen_as == SeenAs::Whole || !is_in_dump(view, snapshot, &dumped));
    if !paste.is_empty() || !paste.dates.is_empty() {
        anchor::settle(&mut paste, snapshot);
    }
    snapshot.gaps.append(&mut paste.gaps);
    if paste.contexts.len() > 1 {
        // What one cluster lacks was not deleted from another.
        let reason =
            "its commands use several contexts and are read as one cluster; analyze each cluster's output by itself";
        snapshot.gaps.push(Gap::new("the paste", reason));
    } else {
        coverage::drop_deleted(&mut paste);
    }

    let mut objects = merge::by_object(std::mem::take(&mut paste.views));
    let manifests = merge::manifests(snapshot, &objects);
    for manifest in manifests.iter() {
        if let Some(view) = objects.get_mut(&key_of(manifest)).filter(|view| view.seen_as != SeenAs::Whole) {
            view.edit(|view| view.fill_from(&manifest.open()));
        }
    }
    hints::drop_bare_replica_sets(&mut objects);
    inherit::owners(&mut objects, &manifests, snapshot);
    inherit::templates(&mut objects, &manifests);
    let pod_lists: BTreeSet<_> =
        paste.listed.iter().filter(|listed| listed.kind == "Pod").map(|listed| listed.namespace.as_deref()).collect();
    let lists_pods_in =
        |namespace: &str| dumped.contains("Pod") || pod_lists.contains(&None) || pod_lists.contains(&Some(namespace));
    hints::from_events(&mut objects, lists_pods_in);
    settings::add_to_failing_pods(&mut objects, &paste.containers);
    endpoints::name_targets(&mut objects);
    endpoints::name_ports(&mut objects);
    coverage::record(&paste.listed, &objects, snapshot);

    if objects.iter().any(|view| view.seen_as != SeenAs::Whole) {
        // A manifest never proves that an object exists.
        let written: Vec<Origin> = snapshot.manifests.iter().map(|manifest| manifest.origin).collect();
        each_list!(&mut *snapshot => |list| list.retain(|object| written.binary_search(&object.origin).is_err()));
    }
    objects.by_kind.into_values().for_each(|views| add_objects(snapshot, views));
    order::sort(snapshot);
    logs::add_to(snapshot, paste.logs, paste.units);
    outputs::add_to(snapshot, paste.outputs);
    snapshot.logs.sort_by(|a, b| a.source.cmp(&b.source));
}

fn add_objects(snapshot: &mut Snapshot, mut views: Vec<PackedView>) {
    views.retain(|view| view.seen_as != SeenAs::Whole);
    let mut views = views.into_iter();
    while views.len() > 0 {
        let batch: Vec<_> = views.by_ref().take(BATCH).collect();
        for (view, object) in batch.into_par_iter().map(typed).collect::<Vec<_>>() {
            match object {
                Ok(object) => {
                    object.add_to(snapshot);
                    snapshot.pasted.insert(view.origin, view.body);
                }
                Err(reason) => {
                    let about = format!("{} {} at line {}", view.kind, view.name, view.origin.line);
                    snapshot.gaps.push(Gap::damage(about, reason));
                }
            }
        }
    }
}

/// The kinds of which files other than pastes hold live objects.
fn dumped_kinds(snapshot: &Snapshot) -> BTreeSet<Str> {
    let mut kinds = BTreeSet::new();
    each_list!(snapshot => |list| {
        let dumped = list.iter().filter(|object| !snapshot.pastes.contains(&object.origin.file) && !snapshot.is_manifest(object));
        kinds.extend(dumped.map(|object| object.kind.into()));
    });
    kinds
}

/// Whether YAML or JSON holds the object, or the whole list that it would be in.
fn is_in_dump(view: &PackedView, snapshot: &Snapshot, dumped: &BTreeSet<Str>) -> bool {
    let mut is_held = snapshot.coverage.is_complete(&view.kind, &view.namespace) && dumped.contains(&view.kind);
    each_list!(snapshot => |list| {
        is_held |= find(list, &view.kind, &view.namespace, &view.name).is_some_and(|object| !snapshot.is_manifest(object));
    });
    is_held
}

/// Gives the body what every API object has, and reads it into its type.
fn typed(view: PackedView) -> (PackedView, Result<AnyFound, String>) {
    let mut view = view.open();
    let proof = view.proof();
    view.body.remove(NEW_REPLICA_SET);
    view.body.remove(LAST_RESTART);
    if let Some(kind) = kinds::named(&view.kind).filter(|_| view.body.child("apiVersion").is_none()) {
        let version = if kind.name == "HorizontalPodAutoscaler" { "v2" } else { "v1" };
        view.body.set(
            "apiVersion",
            proof.of(if kind.group.is_empty() { version.into() } else { format!("{}/{version}", kind.group) }),
        );
    }
    view.body.set("kind", proof.of(view.kind.split('.').next()));
    view.body.set("metadata.name", proof.of(view.name.as_str()));
    if !view.namespace.is_empty() {
        view.body.set("metadata.namespace", proof.of(view.namespace.as_str()));
        if view.kind == "Event" && !namespaces::is_global(view.body.text("involvedObject.kind")) {
            view.body.set("involvedObject.namespace", proof.of(view.namespace.as_str()));
        }
    }
    let (body, view) = (view.body.to_value(true), view.pack());
    let object = AnyFound::pasted(&view.kind, body, view.origin, view.known.clone());
    (view, object)
}
