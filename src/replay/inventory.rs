//! This module lists what the inputs hold: bundles and their checksums, snapshots, and how much of each kind was
//! collected.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::input::{Input, Integrity, integrity};
use crate::model::{Bundle, Dataset, Extent, Gap, Snapshot};

/// The output of `inspect`.
#[derive(Serialize, JsonSchema)]
pub struct Inventory {
    pub schema_version: u32,
    pub bundles: Vec<BundleFacts>,
    pub snapshots: Vec<SnapshotFacts>,
    pub files: Vec<FileFacts>,
}

#[derive(Serialize, JsonSchema)]
pub struct BundleFacts {
    pub input: String,
    pub format_version: u64,
    /// The program that wrote it, and its version.
    pub collector: String,
    pub interrupted: bool,
    /// How many values were masked, by category.
    pub masked: BTreeMap<String, u64>,
    /// Each file that the manifest lists.
    pub checksums: BTreeMap<String, Integrity>,
    /// The reads that gave nothing.
    pub failed_reads: Vec<FailedRead>,
}

#[derive(Serialize, JsonSchema)]
pub struct FailedRead {
    pub snapshot: String,
    pub command: Vec<String>,
    pub status: String,
    pub stderr: String,
}

#[derive(Serialize, JsonSchema)]
pub struct SnapshotFacts {
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub cluster: Option<String>,
    pub server_version: Option<String>,
    pub kinds: Vec<KindFacts>,
    pub logs: usize,
    pub gaps: Vec<Gap>,
}

#[derive(Serialize, JsonSchema)]
pub struct KindFacts {
    pub kind: String,
    pub objects: usize,
    /// Over all namespaces.
    pub coverage: Extent,
    /// Why it is not complete.
    pub reason: Option<String>,
    /// For a partial kind, the namespaces in which it is complete.
    pub complete_in: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct FileFacts {
    pub path: String,
    pub size: u64,
    pub sha256: Option<String>,
    /// False if nothing in it is a known kind of evidence.
    pub read: bool,
}

/// Listed even when absent, because most rules need them.
const CORE_KINDS: [&str; 6] = ["Pod", "Service", "EndpointSlice", "Deployment", "Node", "Event"];

pub fn inventory(dataset: &Dataset, inputs: &[Input]) -> Inventory {
    Inventory {
        schema_version: 1,
        bundles: dataset
            .bundles
            .iter()
            .map(|bundle| bundle_facts(bundle, dataset, &inputs[bundle.input].name))
            .collect(),
        snapshots: dataset.snapshots.iter().map(snapshot_facts).collect(),
        files: dataset
            .files
            .iter()
            .map(|file| FileFacts {
                path: file.path.clone(),
                size: file.size,
                sha256: file.sha256.clone(),
                read: file.is_read,
            })
            .collect(),
    }
}

fn bundle_facts(bundle: &Bundle, dataset: &Dataset, input: &str) -> BundleFacts {
    let manifest = &bundle.manifest;
    let checksums = manifest
        .entries
        .iter()
        .zip(&bundle.files)
        .filter_map(|(entry, id)| Some((entry.file.clone()?, integrity(entry, id.map(|id| dataset.file(id))))));
    let failed = manifest
        .entries
        .iter()
        .filter(|entry| entry.file.is_none() && !matches!(entry.status.as_str(), "ok" | "absent"));
    BundleFacts {
        input: input.into(),
        format_version: manifest.format_version,
        collector: format!("{} {}", manifest.collector.name, manifest.collector.version),
        interrupted: manifest.interrupted,
        masked: manifest.masked.clone(),
        checksums: checksums.collect(),
        failed_reads: failed
            .map(|entry| FailedRead {
                snapshot: entry.snapshot.clone(),
                command: entry.command.clone(),
                status: entry.status.clone(),
                stderr: crate::mask::text(&entry.stderr).into(),
            })
            .collect(),
    }
}

fn snapshot_facts(snapshot: &Snapshot) -> SnapshotFacts {
    let (counts, coverage) = (snapshot.counts(), &snapshot.coverage);
    let kinds: BTreeSet<&str> = counts.keys().copied().chain(coverage.kinds()).chain(CORE_KINDS).collect();
    let facts = |kind: &str| {
        let named = coverage.namespaces(kind);
        let flawed = named.iter().find(|namespace| !coverage.is_complete(kind, namespace));
        let extent = match coverage.extent(kind, "") {
            Extent::Complete if flawed.is_some() => Extent::Partial,
            Extent::NotCollected if counts.contains_key(kind) => Extent::Partial,
            extent => extent,
        };
        let reason = match coverage.shortfall(kind, flawed.unwrap_or(&"")) {
            reason if extent == Extent::Partial && reason == "not collected" => "no list of them was saved".into(),
            reason => reason,
        };
        KindFacts {
            kind: kind.into(),
            objects: counts.get(kind).copied().unwrap_or(0),
            coverage: extent,
            reason: (extent != Extent::Complete).then_some(reason),
            complete_in: named
                .iter()
                .filter(|namespace| extent == Extent::Partial && coverage.is_complete(kind, namespace))
                .map(|namespace| namespace.to_string())
                .collect(),
        }
    };
    SnapshotFacts {
        at: snapshot.at,
        cluster: snapshot.cluster.name.as_deref().map(Into::into),
        server_version: snapshot.server_version.as_deref().map(Into::into),
        kinds: kinds
            .into_iter()
            .filter(|kind| !matches!(*kind, "logs" | "version" | "attachment"))
            .map(facts)
            .collect(),
        logs: snapshot.logs.len(),
        gaps: snapshot.gaps.clone(),
    }
}
