//! This module finds out whether a dump with one list for each namespace covers the whole cluster.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::input::layout::{Hint, Holds};
use crate::model::{Snapshot, Str, kinds};

/// Every cluster has these. Nobody asks for `kube-public` by name, so a dump that has it went through all namespaces.
const ALWAYS_THERE: [&str; 3] = ["default", "kube-system", "kube-public"];

/// `files` are the paths of the dump's files that hold lists, with what each suggests.
/// `has_namespace_list` says that one of them is the API server's own list of namespaces.
pub fn mark(snapshot: &mut Snapshot, files: &[(&str, &Hint)], has_namespace_list: bool) {
    mark_unwritten(snapshot, files);
    let required = if has_namespace_list { &ALWAYS_THERE[..2] } else { &ALWAYS_THERE };
    let mut namespaces: BTreeSet<Str> = required.iter().copied().map(Into::into).collect();
    namespaces.extend(snapshot.others("Namespace").map(|namespace| namespace.name().into()));
    namespaces.extend(snapshot.coverage.kinds().flat_map(|kind| snapshot.coverage.namespaces(kind)).map(Into::into));
    let is_covered = |kind: &&str| namespaces.iter().all(|namespace| snapshot.coverage.is_complete(kind, namespace));
    let covered = snapshot.coverage.kinds().filter(is_covered).map(Str::from).collect_vec();
    covered.iter().for_each(|kind| snapshot.coverage.listed(kind, ""));
    if files.iter().any(|(path, _)| path.ends_with("cluster-resources/custom-resource-definitions.json")) {
        mark_custom_kinds(snapshot);
    }
}

/// Where the tool writes no empty list, a kind that it has in one namespace was asked for in all that it visited.
fn mark_unwritten(snapshot: &mut Snapshot, files: &[(&str, &Hint)]) {
    let hints = files.iter().map(|(_, hint)| hint).filter(|hint| hint.holds == Holds::NamespaceIfAny);
    let visited: BTreeSet<_> = hints.clone().filter_map(|hint| hint.namespace.as_deref()).collect();
    for kind in hints.filter_map(|hint| hint.kind).map(|kind| kind.name).unique() {
        visited.iter().for_each(|namespace| snapshot.coverage.listed(kind, namespace));
    }
}

/// troubleshoot lists the objects of every definition, and writes those in the namespaces that it collects.
/// A failure goes into one file, under the definition's name. troubleshoot: `crsV1` in pkg/collect/cluster_resources.go
fn mark_custom_kinds(snapshot: &mut Snapshot) {
    let defined: BTreeSet<Str> = snapshot.others("CustomResourceDefinition").map(|found| found.name().into()).collect();
    let Snapshot { coverage, records, .. } = snapshot;
    let failures = records.iter().filter(|record| record.path.ends_with("/custom-resources-errors.json")).collect_vec();
    let has_failed = |key: &str| failures.iter().any(|record| record.value.get(key).is_some());
    if has_failed("crdList") || !coverage.is_complete("CustomResourceDefinition", "") {
        return;
    }
    let collected = coverage.stated().filter(|(kind, _, scope)| *kind == "Service" && scope.listed);
    let collected = collected.map(|(_, namespace, _)| Str::from(namespace)).collect_vec();
    for kind in kinds::all().filter(|kind| kind.is_custom()) {
        if has_failed(&kind.resource()) {
            coverage.refused(kind.name, "", "troubleshoot could not list them");
        } else if kind.namespaced && defined.contains(&*kind.resource()) {
            collected.iter().for_each(|namespace| coverage.listed(kind.name, namespace));
        } else {
            coverage.listed(kind.name, "");
        }
    }
}
