//! Working out coverage from the lists themselves, for files that no manifest describes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::layout::{self, Hint};
use crate::model::*;

/// Every cluster has these in several namespaces, so a list of them from one namespace was asked for with `-n`.
const IN_EVERY_CLUSTER: [&str; 4] = ["Pod", "Service", "EndpointSlice", "Endpoints"];

/// What one list, or one stream of documents, held.
#[derive(Default)]
pub struct Listing {
    namespaces_by_kind: BTreeMap<Str, BTreeSet<Str>>,
    /// The kind that the list states for its items.
    stated: Option<Str>,
    has_records: bool,
    /// Objects that were lost: kind and namespace where known, and why.
    lost: BTreeMap<(Str, Str), String>,
}

impl Listing {
    pub fn saw(&mut self, kind: &Str, namespace: &Str) {
        if !self.namespaces_by_kind.get(kind).is_some_and(|namespaces| namespaces.last() == Some(namespace)) {
            self.namespaces_by_kind.entry(kind.clone()).or_default().insert(namespace.clone());
        }
    }

    pub fn saw_record(&mut self) {
        self.has_records = true;
    }

    pub fn lose(&mut self, subject: &Subject, reason: String) {
        self.lost.entry((subject.kind.clone(), subject.namespace().into())).or_insert(reason);
    }

    pub fn ended(self, stated: Option<Str>) -> Self {
        Self { stated, ..self }
    }

    pub fn is_blank(&self) -> bool {
        self.namespaces_by_kind.is_empty() && self.lost.is_empty()
    }

    fn namespaces(&self) -> BTreeSet<&Str> {
        self.namespaces_by_kind.values().flatten().filter(|namespace| !namespace.is_empty()).collect()
    }
}

struct FileListings {
    id: FileId,
    hint: Hint,
    lists: Vec<Listing>,
}

/// The lists of one dump.
#[derive(Default)]
pub struct Listings {
    files: Vec<FileListings>,
    /// Kinds and namespaces that saved error output shows to have been denied.
    denied: BTreeSet<(&'static str, Str)>,
    /// Files whose coverage a manifest states.
    pub described: BTreeSet<FileId>,
}

impl Listings {
    pub fn add_file(&mut self, id: FileId, path: &str, lists: impl Iterator<Item = Listing>, strays: &[Text]) {
        static DENIED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"cannot list resource \\?"([a-z]+)\\?" in API group \S+ (?:at the cluster scope|in the namespace \\?"([^"\\]+))"#).expect("valid")
        });
        let refusals = strays
            .iter()
            .flat_map(|text| text.body.lines())
            .filter(|line| line.starts_with("Error from server (Forbidden)"));
        for denial in refusals.filter_map(|line| DENIED.captures(line)) {
            let namespace = denial.get(2).map_or("", |namespace| namespace.as_str());
            self.denied.extend(kinds::lookup(&denial[1]).map(|kind| (kind.name, namespace.into())));
        }
        let lists: Vec<_> = lists.collect();
        if !lists.is_empty() {
            self.files.push(FileListings { id, hint: layout::hint(path), lists });
        }
    }

    /// Records the coverage in a snapshot whose lists are sorted.
    pub fn apply(&self, snapshot: &mut Snapshot, is_dated: bool) {
        let mut files_by_kind: BTreeMap<&str, usize> = BTreeMap::new();
        for kind in self.files.iter().filter_map(|file| file.hint.kind) {
            *files_by_kind.entry(kind.name).or_default() += 1;
        }
        for file in &self.files {
            let is_only_file = file.hint.kind.is_some_and(|kind| files_by_kind[kind.name] == 1);
            let mut previous = BTreeSet::new();
            for list in &file.lists {
                if !self.described.contains(&file.id) {
                    self.claim(list, &file.hint, &previous, Scope { is_dated, is_only_file }, &mut snapshot.coverage);
                }
                mark_lost(list, file, &mut snapshot.coverage);
                previous = Some(list.namespaces()).filter(|namespaces| !namespaces.is_empty()).unwrap_or(previous);
            }
        }
        for (kind, namespace) in &self.denied {
            snapshot.coverage.refused(kind, namespace, "kubectl was denied");
        }
        if self.described.is_empty() {
            mark_contradictions(snapshot);
        }
    }

    fn claim(&self, list: &Listing, hint: &Hint, previous: &BTreeSet<&Str>, scope: Scope, coverage: &mut Coverage) {
        let namespaces = list.namespaces();
        let named = hint.kind.map(|kind| kind.name);
        let implied = list.stated.as_deref().or(named).filter(|_| list.is_blank() && !list.has_records);
        let implied = implied.filter(|kind| !self.denied.iter().any(|(denied, _)| denied == kind));
        for kind in list.namespaces_by_kind.keys().map(Str::as_str).chain(implied) {
            let own = list.namespaces_by_kind.get(kind);
            let is_global = kinds::named(kind).map_or(own.is_some_and(|own| own.contains("")), |kind| !kind.namespaced);
            let folder = hint.namespace.as_deref().filter(|folder| match namespaces.len() {
                0 => !hint.is_guess || named.is_some() && (list.stated.is_some() || !scope.is_only_file),
                count => count == 1 && namespaces.iter().all(|namespace| namespace == folder),
            });
            let is_whole_file =
                named == Some(kind) && (scope.is_dated || namespaces.is_empty() || !IN_EVERY_CLUSTER.contains(&kind));
            if is_global
                || own.is_some_and(|own| own.len() > 1 || own.contains(""))
                || folder.is_none() && is_whole_file
            {
                coverage.listed(kind, "");
            }
            // In `kubectl cluster-info dump`, an empty list belongs to the namespace of the list before it.
            let listed = if namespaces.is_empty() && list.stated.is_some() { previous } else { &namespaces };
            if !is_global {
                listed
                    .iter()
                    .map(|namespace| namespace.as_str())
                    .chain(folder)
                    .for_each(|namespace| coverage.listed(kind, namespace));
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Scope {
    /// In a timestamp-named folder, which by convention holds all namespaces.
    is_dated: bool,
    /// No other file is named after the same kind.
    is_only_file: bool,
}

fn mark_lost(list: &Listing, file: &FileListings, coverage: &mut Coverage) {
    let folder = file
        .hint
        .namespace
        .as_deref()
        .filter(|folder| !file.hint.is_guess || list.namespaces().iter().any(|namespace| namespace == folder));
    for ((kind, namespace), reason) in &list.lost {
        // Without a namespace, the loss could be anywhere that the file reaches, and of any kind in it.
        let is_placed = !namespace.is_empty() && kinds::named(kind).is_some();
        let neighbours =
            file.lists.iter().flat_map(|list| list.namespaces_by_kind.keys().chain(&list.stated)).map(Str::as_str);
        let neighbours =
            neighbours.chain(file.hint.kind.map(|kind| kind.name)).filter(|_| !is_placed && !file.is_foreign(kind));
        for kind in neighbours.chain(kinds::named(kind).filter(|_| !file.is_foreign(kind)).map(|kind| kind.name)) {
            coverage.flawed(kind, if is_placed { namespace } else { folder.unwrap_or("") }, reason);
        }
    }
}

impl FileListings {
    /// Whether a lost object is of a kind that no rule reads.
    fn is_foreign(&self, kind: &str) -> bool {
        !kind.is_empty()
            && kinds::named(kind).is_none()
            && self.hint.kind.is_none()
            && self.lists.iter().all(|list| list.namespaces_by_kind.keys().all(|seen| seen == kind))
    }
}

/// Endpoints, and workloads that count pods, prove pods that the dump lacks.
fn mark_contradictions(snapshot: &mut Snapshot) {
    let cluster = Cluster::new(snapshot, &[]);
    let has_no_pods = |namespace: &str| in_namespace(&snapshot.pods, namespace).is_empty();
    let is_short = |workload: &&Found<Workload>| {
        workload.counted_pods() > 0
            && workload.spec.selector.is_some()
            && workload.kind != "Job"
            && !cluster.has_pods(workload)
    };
    let by_workloads = snapshot
        .workloads
        .iter()
        .filter(|workload| workload.metadata.owner().is_none() || cluster.parent_of(&workload.metadata).is_none())
        .filter(is_short)
        .map(Found::subject);
    let by_slices = snapshot.slices.iter().filter(|slice| {
        slice.endpoints.iter().any(|endpoint| endpoint.target_ref.kind == "Pod") && has_no_pods(slice.namespace())
    });
    let names_pods = |subset: &EndpointSubset| {
        subset.addresses.iter().chain(&subset.not_ready_addresses).any(|address| address.target_ref.kind == "Pod")
    };
    let by_endpoints = snapshot
        .endpoints
        .iter()
        .filter(|endpoints| endpoints.subsets.iter().any(names_pods) && has_no_pods(endpoints.namespace()));
    let witnesses: Vec<Subject> =
        by_workloads.chain(by_slices.map(Found::subject)).chain(by_endpoints.map(Found::subject)).collect();

    let coverage = &mut snapshot.coverage;
    let contradicted: Vec<_> =
        witnesses.iter().filter(|witness| coverage.is_complete("Pod", witness.namespace())).collect();
    for witness in contradicted {
        coverage.flawed("Pod", witness.namespace(), &format!("{witness} shows pods that are not in the dump"));
        coverage.narrow("Pod");
    }
}
