//! This module applies a bundle's manifest, which tells which reads failed, and whether the files are as they were
//! written.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::Value;

use super::merge::Dump;
use super::{Error, Input, monitoring_gaps};
use crate::model::*;

/// How a file compares with its manifest entry.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Integrity {
    Intact,
    Missing,
    WrongSize,
    WrongChecksum,
}

pub fn integrity(entry: &ManifestEntry, file: Option<&File>) -> Integrity {
    match file {
        None => Integrity::Missing,
        Some(file) if entry.size.is_some_and(|size| size != file.size) => Integrity::WrongSize,
        Some(file)
            if entry
                .sha256
                .as_ref()
                .zip(file.sha256.as_ref())
                .is_some_and(|(stated, real)| !stated.eq_ignore_ascii_case(real)) =>
        {
            Integrity::WrongChecksum
        }
        Some(_) => Integrity::Intact,
    }
}

pub fn apply(
    value: &Value,
    id: FileId,
    inputs: &[Input],
    dataset: &mut Dataset,
    dumps: &mut Vec<Dump>,
    damage: &mut Vec<(usize, Gap)>,
) -> Result<(), Error> {
    let File { input, path, .. } = dataset.file(id).clone();
    let version = lenient::from_value(&value["format_version"]).unwrap_or(0);
    if version > FORMAT_VERSION {
        return Err(Error::NewerFormat { name: inputs[input].name.clone(), version });
    }
    let manifest: BundleManifest = match lenient::from_value(value) {
        Ok(manifest) => manifest,
        Err(error) => {
            damage.push((input, Gap::damage(path, format!("the manifest cannot be read: {error}"))));
            return Ok(());
        }
    };
    if path == inputs[input].name && inputs.len() > 1 {
        damage
            .push((input, Gap::new(path, "a manifest is used only inside its bundle; give the folder that holds it")));
        return Ok(());
    }
    let root = path.trim_end_matches(|character| character != '/');
    let own_files = dataset.files.iter().zip(0..).filter(|(file, _)| file.input == input);
    let ids: BTreeMap<&str, FileId> =
        own_files.filter_map(|(file, id)| Some((file.path.strip_prefix(root)?, FileId(id)))).collect();
    let files: Vec<_> = manifest.entries.iter().map(|entry| ids.get(entry.file.as_deref()?).copied()).collect();

    for (name, entries) in manifest
        .entries
        .iter()
        .zip(&files)
        .into_group_map_by(|(entry, _)| &entry.snapshot)
        .into_iter()
        .sorted_by_key(|(name, _)| *name)
    {
        let folder = format!("{root}{name}").trim_end_matches('/').to_owned();
        let index = dumps.iter().position(|dump| dump.input == input && dump.folder == folder);
        if index.is_none() && entries.iter().any(|(entry, _)| entry.file.is_some()) {
            damage
                .push((input, Gap::damage(folder, "the manifest lists this snapshot, but none of its files is there")));
            continue;
        }
        let index = index.unwrap_or_else(|| {
            dumps.push(Dump::new(input, folder, clock::from_folder_name(name)));
            dumps.len() - 1
        });
        let dump = &mut dumps[index];
        dump.listings.described.extend(entries.iter().filter_map(|(_, file)| **file));
        let stated = manifest.snapshots.iter().find(|stated| stated.folder == *name);
        describe(
            &mut dump.snapshot,
            stated,
            &manifest,
            entries.iter().map(|(entry, file)| (*entry, file.map(|id| dataset.file(id)))),
        );
    }
    dataset.bundles.push(Bundle { input, manifest, files });
    Ok(())
}

fn describe<'a>(
    snapshot: &mut Snapshot,
    stated: Option<&ManifestSnapshot>,
    manifest: &BundleManifest,
    entries: impl Iterator<Item = (&'a ManifestEntry, Option<&'a File>)>,
) {
    snapshot.cluster.name = manifest.cluster.context.as_deref().filter(|context| !context.is_empty()).map(Into::into);
    snapshot.cluster.marks.extend(manifest.cluster.uid.as_deref().map(|uid| ("kube-system", uid.into())));
    let mut failures: BTreeMap<(&str, &str), BTreeSet<&str>> = BTreeMap::new();
    let mut of_monitoring = Vec::new();
    for (entry, file) in entries {
        let kind = kinds::lookup(&entry.resource).map_or(entry.resource.as_str(), |kind| kind.name);
        let namespace = entry.namespace.as_deref().unwrap_or_default();
        let failure = match entry.status.as_str() {
            "absent" if discovery_failed(entry) => Some("the collector's read failed"),
            "ok" | "absent" | "partial" => None,
            "denied" => Some("the collector was denied"),
            "timeout" => Some("the collector's read timed out"),
            "skipped" => Some("the spec asks for it, and the collector skipped it"),
            "interrupted" => Some("the collection was interrupted"),
            _ => Some("the collector's read failed"),
        };
        let is_of_monitoring = monitoring_gaps::concerns(entry);
        of_monitoring.extend(is_of_monitoring.then_some((entry, failure)));
        match (failure, entry.file.as_deref().and_then(|path| Some((path, fault(entry, file)?)))) {
            (Some(failure), _) => {
                snapshot.coverage.refused(kind, namespace, entry.reason.as_deref().unwrap_or(failure));
                if !is_of_monitoring {
                    failures.entry((&entry.resource, failure)).or_default().insert(namespace);
                }
            }
            (None, Some((path, fault))) => {
                snapshot.coverage.flawed(kind, namespace, &format!("{path} is damaged"));
                snapshot.gaps.push(Gap::damage(path, fault));
            }
            (None, None) if entry.status == "partial" => {
                entry.reason.iter().for_each(|reason| snapshot.coverage.flawed(kind, namespace, reason));
                if let Some(reason) = entry.reason.as_deref().filter(|_| entry.resource.starts_with("audit/")) {
                    failures.entry((&entry.resource, reason)).or_default().insert(namespace);
                }
            }
            (None, None) => snapshot.coverage.listed(kind, namespace),
        }
    }
    if let Some(stated) = stated {
        snapshot.at = stated.at.as_ref().and_then(|at| at.parse().ok()).or(snapshot.at);
        snapshot.gaps.extend(stated.gaps.iter().cloned());
        return;
    }
    snapshot.gaps.extend(monitoring_gaps::all(&of_monitoring));
    // A cluster has hundreds of custom kinds, and the shipped role grants none of them.
    let (custom, failures): (Vec<_>, Vec<_>) =
        failures.into_iter().partition(|((resource, _), _)| is_outside_table(resource));
    for (failure, resources) in
        custom.into_iter().map(|((resource, failure), _)| (failure, resource)).into_group_map().into_iter().sorted()
    {
        let about = match resources[..] {
            [only] => only.to_owned(),
            _ => format!("{} and {} more custom kinds", resources[0], resources.len() - 1),
        };
        snapshot.gaps.push(Gap::new(about, failure));
    }
    for ((resource, failure), namespaces) in failures {
        let scope =
            if namespaces.contains("") { String::new() } else { format!(" in {}", namespaces.iter().join(", ")) };
        let is_partial =
            kinds::lookup(resource).is_some_and(|kind| snapshot.coverage.extent(kind.name, "") == Extent::Partial);
        let rest = if is_partial && scope.is_empty() { " cluster-wide, and read only some namespaces" } else { "" };
        snapshot.gaps.push(Gap::new(resource, format!("{failure}{scope}{rest}")));
    }
}

fn is_outside_table(resource: &str) -> bool {
    resource.contains('.') && !resource.contains('/') && kinds::lookup(resource).is_none()
}

/// kubectl says that a type does not exist when the discovery of its group has failed, and release 0.1 believed it.
fn discovery_failed(entry: &ManifestEntry) -> bool {
    let group = entry.resource.split_once('.').map_or("", |(_, group)| group);
    kinds::lookup(&entry.resource).is_some_and(|kind| !kind.is_custom())
        || entry.stderr.contains(&format!("resource list for {group}/"))
}

fn fault(entry: &ManifestEntry, file: Option<&File>) -> Option<String> {
    match integrity(entry, file) {
        Integrity::Intact => None,
        Integrity::Missing => Some("the manifest lists it, but it is not there".into()),
        Integrity::WrongSize => {
            Some(format!("its size is {} bytes, and the manifest says {}", file?.size, entry.size?))
        }
        Integrity::WrongChecksum => {
            Some("checksum mismatch: its SHA-256 is not the manifest's, so it was changed after collection".into())
        }
    }
}
