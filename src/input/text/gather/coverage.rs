//! A command that lists a kind proves that the list is complete, and that an object which it no longer shows is gone.
//! This records both.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::namespaces;
use super::objects::{Objects, key_of};
use crate::input::text::listed::{ListOutcome, Listed};
use crate::input::text::paste::Paste;
use crate::input::text::view::{PackedView, SeenAs};
use crate::model::{FileId, Snapshot, kinds};

/// Drops the objects that a later command in the same file no longer finds.
pub fn drop_deleted(paste: &mut Paste) {
    // By file, kind, namespace and name, where the last two may be empty for all.
    let mut last_sought: BTreeMap<(FileId, &str, &str, &str), u64> = BTreeMap::new();
    for listed in &paste.listed {
        let name = match &listed.outcome {
            ListOutcome::Whole => "",
            ListOutcome::NotFound(name) if !name.is_empty() => name,
            _ => continue,
        };
        last_sought.insert((listed.origin.file, &listed.kind, scope(listed), name), listed.origin.offset);
    }
    let is_sought_below = |view: &PackedView| {
        let places = [("", ""), (view.namespace.as_str(), ""), (view.namespace.as_str(), view.name.as_str())];
        let sought = places.map(|(namespace, name)| last_sought.get(&(view.origin.file, &view.kind, namespace, name)));
        sought.into_iter().flatten().any(|offset| *offset > view.origin.offset)
    };
    let identity = |view: &PackedView| (view.origin.file, key_of(view));
    // Events expire, and are still true.
    let objects = paste.views.iter().filter(|view| view.kind != "Event");
    let mut gone: BTreeSet<_> = objects.clone().filter(|view| is_sought_below(view)).map(identity).collect();
    if !gone.is_empty() {
        objects.filter(|view| !is_sought_below(view)).for_each(|view| _ = gone.remove(&identity(view)));
        paste.views.retain(|view| view.seen_as == SeenAs::Whole || !gone.contains(&identity(view)));
    }
}

fn scope(listed: &Listed) -> &str {
    listed.namespace.as_deref().filter(|_| !namespaces::is_global(&listed.kind)).unwrap_or_default()
}

pub fn record(listed: &[Listed], objects: &Objects, snapshot: &mut Snapshot) {
    let coverage = &mut snapshot.coverage;
    for listed in listed {
        match listed.outcome {
            ListOutcome::Whole => coverage.listed(&listed.kind, scope(listed)),
            ListOutcome::Denied => coverage.refused(&listed.kind, scope(listed), "kubectl was denied"),
            ListOutcome::NotFound(_) => {}
        }
    }
    for slice in objects.of_kind("EndpointSlice").iter().filter(|slice| !slice.known.has("metadata.labels")) {
        let reason = "a table does not show which addresses are ready; `kubectl describe endpointslices` does";
        coverage.flawed("EndpointSlice", &slice.namespace, reason);
    }
    let shown = objects.iter().filter(|view| view.seen_as != SeenAs::Mention && view.kind != "Event");
    for (kind, namespace) in shown.map(|view| (&view.kind, &view.namespace)).dedup() {
        if !coverage.is_complete(kind, namespace) {
            let resource = kinds::named(kind).map_or_else(|| kind.to_lowercase().into(), |kind| kind.plural.to_owned());
            let place = if namespace.is_empty() { String::new() } else { format!(" -n {namespace}") };
            coverage.flawed(
                kind,
                namespace,
                &format!("the paste may show only some; `kubectl get {resource}{place}` lists all"),
            );
        }
    }
}
