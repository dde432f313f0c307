//! This module takes every object of an input as a manifest, as `kubectl apply` would.

use super::reread::Sources;
use super::yaml::refill::{Trees, Wanted};
use super::{Error, item};
use crate::model::{Found, Manifest};

/// In file order. That includes objects that were exported from a cluster, and still have a UID or a status.
pub fn manifests(sources: Sources) -> Result<Vec<Found<Manifest>>, Error> {
    let snapshots = &sources.dataset.snapshots;
    let objects = snapshots.iter().flat_map(|snapshot| snapshot.objects());
    let mut places: foldhash::HashMap<_, _> = objects.map(|it| (it.origin, (it.subject(), None))).collect();
    for manifest in snapshots.iter().flat_map(|snapshot| &snapshot.manifests) {
        places.insert(manifest.origin, (manifest.subject.clone(), manifest.unreadable.clone()));
    }
    let trees = Trees::default();
    let read = sources.map(places.keys().copied(), |origin, text| {
        let (subject, unreadable) = places[&origin].clone();
        let kind = subject.kind.as_str().into();
        let body = trees.parse(text, sources.limits, Wanted::Unmanaged).unwrap_or_default();
        let mut manifest = Manifest { subject, body, non_strings: item::non_strings(text), unreadable };
        if let Some(metadata) = manifest.body.get_mut("metadata").and_then(|it| it.as_object_mut()) {
            metadata.entry("name").or_insert(manifest.subject.name.as_str().into());
        }
        Found { kind, origin, fingerprint: 0, known: Default::default(), data: manifest.into() }
    })?;
    Ok(read.into_iter().map(|(_, manifest)| manifest).collect())
}
