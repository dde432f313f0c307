//! This module works out coverage from the lists themselves, for files that no manifest describes.

mod all_namespaces;
pub mod contradictions;

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{self, Hint, Holds};
use super::saved_logs;
use super::source::Breakage;
use crate::mask::pattern;
use crate::model::*;

/// Every cluster has these in several namespaces, so a list of them from one namespace was asked for with `-n`.
const IN_EVERY_CLUSTER: [&str; 4] = ["Pod", "Service", "EndpointSlice", "Endpoints"];

/// What one list, or one stream of documents, held.
#[derive(Default)]
pub struct Listing {
    namespaces_by_kind: BTreeMap<Str, BTreeSet<Str>>,
    last_seen: Option<(Word, Word)>,
    /// The kind that the list states for its items.
    stated: Option<Str>,
    /// It is a list that ended, as against a stream of documents.
    is_list: bool,
    objects: usize,
    has_records: bool,
    /// Objects that were lost: kind and namespace where known, and why.
    lost: BTreeMap<(Str, Str), String>,
}

impl Listing {
    pub fn saw(&mut self, kind: Word, namespace: Word) {
        self.objects += 1;
        if self.last_seen.replace((kind, namespace)) != Some((kind, namespace)) {
            self.namespaces_by_kind.entry(kind.into()).or_default().insert(namespace.into());
        }
    }

    pub fn saw_record(&mut self) {
        self.has_records = true;
    }

    /// The kind of all its objects so far, if they have one.
    pub fn only_kind(&self) -> Option<Str> {
        self.namespaces_by_kind.keys().next().filter(|_| self.namespaces_by_kind.len() == 1).cloned()
    }

    pub fn lose(&mut self, subject: &Subject, reason: impl std::fmt::Display) {
        self.lost.entry((subject.kind.clone(), subject.namespace().into())).or_insert_with(|| reason.to_string());
    }

    pub fn ended(self, stated: Option<Str>) -> Self {
        Self { stated, is_list: true, ..self }
    }

    pub fn has_records(&self) -> bool {
        self.has_records
    }

    pub fn has_objects(&self) -> bool {
        self.objects > 0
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
    path: String,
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
    /// Of the archive that the files came from.
    pub breakage: Option<Breakage>,
}

impl Listings {
    pub fn add_file(&mut self, id: FileId, path: &str, lists: impl Iterator<Item = Listing>, strays: &[Text]) {
        let denied = pattern!(
            r#"cannot list resource \\?"([a-z]+)\\?" in API group \S+ "#,
            r#"(?:at the cluster scope|in the namespace \\?"([^"\\]+))"#
        );
        let refusals = strays
            .iter()
            .flat_map(|text| text.body.lines())
            .filter(|line| line.starts_with("Error from server (Forbidden)"));
        for denial in refusals.filter_map(|line| denied.captures(line)) {
            let namespace = denial.get(2).map_or("", |namespace| namespace.as_str());
            self.denied.extend(kinds::lookup(&denial[1]).map(|kind| (kind.name, namespace.into())));
        }
        let lists: Vec<_> = lists.collect();
        if !lists.is_empty() {
            self.files.push(FileListings { id, path: path.into(), hint: layout::hint(path), lists });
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
                    self.claim(
                        list,
                        &file.hint,
                        &previous,
                        FileContext { is_dated, is_only_file },
                        &mut snapshot.coverage,
                    );
                }
                mark_lost(list, &file.hint, &mut snapshot.coverage);
                if let Some(reason) = self.doubt_about(list, file) {
                    list.namespaces_by_kind.keys().for_each(|kind| snapshot.coverage.flawed(kind, "", reason));
                }
                previous = Some(list.namespaces()).filter(|namespaces| !namespaces.is_empty()).unwrap_or(previous);
            }
        }
        for (kind, namespace) in &self.denied {
            snapshot.coverage.refused(kind, namespace, "kubectl was denied");
        }
        if self.described.is_empty() {
            let files: Vec<_> = self.files.iter().map(|file| (&*file.path, &file.hint)).collect();
            let mut lists = self.files.iter().flat_map(|file| &file.lists);
            all_namespaces::mark(snapshot, &files, lists.any(|list| list.stated.as_deref() == Some("Namespace")));
            contradictions::mark(snapshot);
        }
        saved_logs::settle(snapshot);
    }

    fn doubt_about(&self, list: &Listing, file: &FileListings) -> Option<&'static str> {
        match self.breakage? {
            Breakage::Corrupt => Some("the archive is corrupt"),
            // Where each object has a file of its own, no list shows that some are missing.
            Breakage::CutOff => (list.objects == 1 && !list.is_list && !self.described.contains(&file.id))
                .then_some("the archive is cut off"),
        }
    }

    fn claim(
        &self,
        list: &Listing,
        hint: &Hint,
        previous: &BTreeSet<&Str>,
        context: FileContext,
        coverage: &mut Coverage,
    ) {
        if hint.holds == Holds::Selection {
            return list
                .namespaces_by_kind
                .keys()
                .for_each(|kind| coverage.refused(kind, "", "the dump holds only some of them"));
        }
        let namespaces = list.namespaces();
        let named = hint.kind.map(|kind| kind.name);
        let implied = list.stated.as_deref().or(named).filter(|_| list.is_blank() && !list.has_records);
        let implied = implied.filter(|kind| !self.denied.iter().any(|(denied, _)| denied == kind));
        for kind in list.namespaces_by_kind.keys().map(Str::as_str).chain(implied) {
            let own = list.namespaces_by_kind.get(kind);
            let is_global = kinds::named(kind).map_or(own.is_some_and(|own| own.contains("")), |kind| !kind.namespaced);
            let folder = hint.namespace.as_deref().filter(|folder| match namespaces.len() {
                0 => {
                    hint.holds != Holds::Unknown || named.is_some() && (list.stated.is_some() || !context.is_only_file)
                }
                count => count == 1 && namespaces.iter().all(|namespace| namespace == folder),
            });
            let is_whole_file =
                named == Some(kind) && (context.is_dated || namespaces.is_empty() || !IN_EVERY_CLUSTER.contains(&kind));
            if is_global
                || hint.holds == Holds::Cluster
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
struct FileContext {
    /// In a timestamp-named folder, which by convention holds all namespaces.
    is_dated: bool,
    /// No other file is named after the same kind.
    is_only_file: bool,
}

fn mark_lost(list: &Listing, hint: &Hint, coverage: &mut Coverage) {
    let folder = hint
        .namespace
        .as_deref()
        .filter(|folder| hint.holds != Holds::Unknown || list.namespaces().into_iter().eq([folder]));
    let mut places = BTreeMap::new();
    for ((kind, namespace), reason) in &list.lost {
        let place = if namespace.is_empty() { folder.unwrap_or("") } else { namespace };
        if let Some(known) = kinds::named(kind) {
            coverage.flawed(known.name, place, reason);
        }
        // What is made out of a damaged object may be wrong, and a cut may have taken objects of any kind.
        if !list.namespaces_by_kind.contains_key(kind) || namespace.is_empty() && list.namespaces_by_kind.len() > 1 {
            places.entry(place).or_insert(reason);
        }
    }
    let kinds = list.namespaces_by_kind.keys().chain(&list.stated).map(Str::as_str);
    for kind in kinds.chain(hint.kind.map(|kind| kind.name)).filter(|kind| kinds::named(kind).is_some()) {
        places.iter().for_each(|(place, reason)| coverage.flawed(kind, place, reason));
    }
}
