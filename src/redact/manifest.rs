//! This module makes the new bundle's manifest. It states the coverage that the inputs had, which the new files alone
//! would not show.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Scrubber;
use super::anonymize::Survey;
use super::plan::{Folder, Member, MemberContent, Plan};
use super::spool::Spooled;
use crate::mask::Tally;
use crate::model::*;

pub const NAME: &str = "manifest.json";

/// The manifest, and the path of each of the plan's members.
pub fn describe(
    plan: &Plan,
    dataset: &Dataset,
    scrubber: Scrubber,
    contents: &[Spooled],
    tally: &Tally,
) -> (BundleManifest, Vec<String>) {
    let paths = paths(plan, scrubber);
    let mut entries: Vec<Vec<_>> = plan.folders.iter().map(coverage_entries).collect();
    for ((member, path), content) in plan.members.iter().zip(&paths).zip(contents) {
        let entry = file_entry(member, &plan.folders[member.folder], &mut entries[member.folder]);
        (entry.file, entry.size, entry.sha256) = (Some(path.clone()), Some(content.size), Some(content.sha256()));
    }
    let originals = || dataset.bundles.iter().map(|bundle| &bundle.manifest);
    let calls: HashMap<_, _> =
        originals().flat_map(|manifest| &manifest.entries).map(|call| (subject(call), call)).collect();
    let entries = entries.into_iter().flatten().map(|entry| {
        let call = calls.get(&subject(&entry)).copied().filter(|_| !matches!(&*entry.resource, "logs" | "attachment"));
        scrubbed(entry, call, scrubber)
    });

    let mut masked: BTreeMap<String, u64> =
        tally.counts.iter().map(|(category, count)| (category.to_string(), *count)).collect();
    for (category, count) in originals().flat_map(|manifest| &manifest.masked) {
        let total = masked.entry(scrubber.name(category)).or_default();
        *total = total.saturating_add(*count);
    }
    let mut cluster = ClusterId::default();
    plan.folders.iter().for_each(|folder| cluster.absorb(&folder.snapshot.cluster));
    let manifest = BundleManifest {
        format: FORMAT_NAME.into(),
        format_version: FORMAT_VERSION,
        collector: Collector { name: "inquest redact".into(), version: env!("CARGO_PKG_VERSION").into() },
        cluster: ManifestCluster {
            context: cluster.name.map(|name| scrubber.name(&name)),
            uid: cluster.marks.get("kube-system").map(|uid| scrubber.name(uid)),
        },
        started: originals().filter_map(|manifest| time(&manifest.started)).min(),
        finished: originals().filter_map(|manifest| time(&manifest.finished)).max(),
        interrupted: originals().any(|manifest| manifest.interrupted),
        anonymized: scrubber.anonymizer.is_some() || originals().any(|manifest| manifest.anonymized),
        masked,
        snapshots: plan.folders.iter().map(|folder| stated(folder, plan, scrubber)).collect(),
        entries: entries.collect(),
    };
    (manifest, paths)
}

/// Names that only the manifest will hold: the context, denied namespaces, users in errors, and files left out.
pub fn survey(plan: &Plan, dataset: &Dataset, masking: Scrubber, survey: &mut Survey) {
    for Folder { snapshot, .. } in &plan.folders {
        for name in snapshot.cluster.name.iter().map(|name| masking.name(name)) {
            survey.name(&name);
            survey.log(&name);
        }
        for (kind, namespace, _) in snapshot.coverage.stated() {
            survey.name(&masking.name(&format!("{kind} {namespace}")));
        }
    }
    for gap in plan.folders.iter().flat_map(|folder| &folder.snapshot.gaps).chain(&plan.left_out) {
        survey.name(&masking.name(&gap.about));
        survey.prose(&masking.prose(&gap.reason));
    }
    for call in dataset.bundles.iter().flat_map(|bundle| &bundle.manifest.entries) {
        survey.prose(&masking.prose(&call.stderr));
        survey.document(&command(call, masking).into());
    }
}

/// An archive's paths are a stranger's, and a pattern can make two of them equal.
fn paths(plan: &Plan, scrubber: Scrubber) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::from_iter([(NAME.into(), 1)]);
    let mut taken = HashSet::default();
    let path_of = |member: &Member| {
        let path =
            scrubber.name(&member.path).replace(|character: char| character.is_control() || character == '\\', "_");
        let path = path.split('/').filter(|part| !["", ".", ".."].contains(part)).join("/");
        let in_folder =
            |path: &str| format!("{}/{path}", plan.folders[member.folder].name).trim_start_matches('/').to_owned();
        let count = uses.entry(in_folder(&path)).or_default();
        loop {
            *count += 1;
            let free = if *count == 1 { in_folder(&path) } else { in_folder(&format!("attachments/{count}/{path}")) };
            if taken.insert(free.clone()) {
                return free;
            }
        }
    };
    plan.members.iter().map(path_of).collect()
}

fn new_entry(folder: &Folder, kind: &str, namespace: &str, status: &str) -> ManifestEntry {
    ManifestEntry {
        snapshot: folder.name.clone(),
        resource: kinds::named(kind).map_or(kind.into(), kinds::Kind::resource),
        namespace: (!namespace.is_empty()).then(|| namespace.into()),
        status: status.into(),
        ..ManifestEntry::default()
    }
}

fn coverage_entries(folder: &Folder) -> Vec<ManifestEntry> {
    let mut entries = Vec::new();
    for (kind, namespace, scope) in folder.snapshot.coverage.stated() {
        let entry = |status, reason: &Option<String>| ManifestEntry {
            reason: reason.clone(),
            ..new_entry(folder, kind, namespace, status)
        };
        // Each log and attachment gets an entry with its file.
        entries.extend((scope.listed && !matches!(kind, "logs" | "attachment")).then(|| entry("ok", &None)));
        entries.extend(scope.flaw.as_ref().map(|_| entry("partial", &scope.flaw)));
        entries.extend(scope.refusal.as_ref().map(|refusal| {
            let signs = [("denied", "denied"), ("timed out", "timeout"), ("interrupted", "interrupted")];
            entry(
                signs.iter().find(|(sign, _)| refusal.contains(sign)).map_or("failed", |(_, status)| status),
                &scope.refusal,
            )
        }));
    }
    entries
}

/// The entry that a file belongs to: that of its whole list if there is one, and else a new one.
fn file_entry<'a>(member: &Member, folder: &Folder, entries: &'a mut Vec<ManifestEntry>) -> &'a mut ManifestEntry {
    let stem = member.path.trim_start_matches('/').trim_end_matches(".json");
    let (listed_as, otherwise) = match &member.content {
        MemberContent::Objects { kind, .. } => (Some(kind.as_str()), new_entry(folder, kind, "", "partial")),
        MemberContent::Log(log) => (None, new_entry(folder, "logs", &log.source.namespace, "ok")),
        _ => (Some(stem), new_entry(folder, "attachment", "", "ok")),
    };
    let whole =
        listed_as.filter(|name| folder.snapshot.coverage.extent(name, "") != Extent::NotCollected).and_then(|name| {
            let wanted = new_entry(folder, name, "", "ok");
            entries
                .iter()
                .position(|entry| subject(entry) == subject(&wanted) && entry.status == "ok" && entry.file.is_none())
        });
    let index = whole.unwrap_or_else(|| {
        entries.push(otherwise);
        entries.len() - 1
    });
    &mut entries[index]
}

fn subject(entry: &ManifestEntry) -> (String, String, Option<String>) {
    (entry.snapshot.clone(), entry.resource.clone(), entry.namespace.clone())
}

/// Adds how the collector's own call went, where there was one.
fn scrubbed(mut entry: ManifestEntry, call: Option<&ManifestEntry>, scrubber: Scrubber) -> ManifestEntry {
    let is_same_outcome = |call: &&ManifestEntry| {
        call.status == entry.status || call.status == "absent" && entry.status == "ok" && entry.file.is_none()
    };
    if let Some(call) = call.filter(is_same_outcome) {
        (entry.started, entry.finished, entry.exit) = (time(&call.started), time(&call.finished), call.exit);
        (entry.command, entry.stderr) = (command(call, scrubber), scrubber.prose(&call.stderr));
        entry.status.clone_from(&call.status);
    }
    if kinds::lookup(&entry.resource).is_none() {
        entry.resource = scrubber.name(&entry.resource);
    }
    entry.namespace = entry.namespace.map(|namespace| scrubber.name(&namespace));
    entry.reason = entry.reason.map(|reason| scrubber.prose(&reason));
    entry
}

fn command(call: &ManifestEntry, scrubber: Scrubber) -> Vec<String> {
    let mut arguments = call.command.clone().into();
    scrubber.document(&mut arguments, &mut Tally::default());
    serde_json::from_value(arguments).unwrap_or_default()
}

fn time(stated: &Option<String>) -> Option<String> {
    stated.as_ref()?.parse().ok().map(|time: jiff::Timestamp| time.to_string())
}

/// What was left out is told with the last snapshot, which is the one that `analyze` shows.
fn stated(folder: &Folder, plan: &Plan, scrubber: Scrubber) -> ManifestSnapshot {
    let own = &folder.snapshot.gaps;
    let is_last = plan.folders.last().is_some_and(|last| std::ptr::eq(last, folder));
    let left_out = plan.left_out.iter().filter(|gap| is_last && !gap.damage && !own.contains(gap));
    let left_out = left_out.map(|gap| Gap::new(&gap.about, format!("it was left out of this bundle: {}", gap.reason)));
    let scrubbed = |gap: Gap| Gap { about: scrubber.name(&gap.about), reason: scrubber.prose(&gap.reason), ..gap };
    ManifestSnapshot {
        folder: folder.name.clone(),
        at: folder.at.map(|at| at.to_string()),
        gaps: own.iter().cloned().chain(left_out).map(scrubbed).collect(),
    }
}
