//! A dataset is all that was read from the inputs: the files, and the snapshots that were made of them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FileId, Gap, Origin, Snapshot, Str};

#[derive(Debug, Default)]
pub struct Dataset {
    pub files: Vec<File>,
    /// Oldest first. They may be of several clusters.
    pub snapshots: Vec<Snapshot>,
    pub bundles: Vec<Bundle>,
    /// List items that use another item's YAML anchor, and so cannot be parsed by themselves.
    pub expanded: BTreeMap<Origin, Expanded>,
    /// The objects that were worked out from recorded writes, as JSON, by the origin of the write.
    pub rebuilt: foldhash::HashMap<Origin, String>,
}

#[derive(Debug, Clone)]
pub struct Expanded {
    pub written: String,
    /// With each alias replaced by its value.
    pub json: String,
}

#[derive(Debug)]
pub struct Bundle {
    pub input: usize,
    pub manifest: BundleManifest,
    /// For each of the manifest's entries, the file that was found for it.
    pub files: Vec<Option<FileId>>,
}

impl Dataset {
    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }
}

#[derive(Debug, Clone)]
pub struct File {
    /// The index of the input that holds it.
    pub input: usize,
    /// The path inside the archive or folder; for a single file, as it was given.
    pub path: String,
    pub size: u64,
    /// Set when hashes were asked for.
    pub sha256: Option<String>,
    /// False if nothing in it is a known kind of evidence.
    pub is_read: bool,
}

/// What tells one cluster from another.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct ClusterId {
    /// The kubectl context or the GKE cluster's name.
    pub name: Option<Str>,
    /// Identifiers that last as long as the cluster, by where they come from.
    pub marks: BTreeMap<&'static str, Str>,
    /// Set only where its nodes and objects, and no mark, tell it from another cluster of the input.
    pub first_node: Option<Str>,
}

impl ClusterId {
    /// Whether the two are known to be different clusters.
    pub fn conflicts_with(&self, other: &ClusterId) -> bool {
        let mut shared =
            self.marks.iter().filter_map(|(source, ours)| Some(ours == other.marks.get(source)?)).peekable();
        match shared.peek() {
            Some(_) => !shared.any(|equal| equal),
            None => [(&self.name, &other.name), (&self.first_node, &other.first_node)]
                .iter()
                .any(|(ours, theirs)| ours.is_some() && theirs.is_some() && ours != theirs),
        }
    }

    pub fn absorb(&mut self, other: &ClusterId) {
        self.name = self.name.take().or_else(|| other.name.clone());
        self.first_node = self.first_node.take().or_else(|| other.first_node.clone());
        self.marks.extend(other.marks.clone());
    }

    pub fn label(&self) -> &str {
        self.name.as_ref().or(self.marks.values().next()).or(self.first_node.as_ref()).map_or("unknown", Str::as_str)
    }
}

/// The newest bundle format that this release reads and writes.
pub const FORMAT_VERSION: u64 = 1;
pub const FORMAT_NAME: &str = "inquest-bundle";

/// `manifest.json`, the first member of a bundle.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BundleManifest {
    /// Always `inquest-bundle`.
    pub format: String,
    pub format_version: u64,
    pub collector: Collector,
    pub cluster: ManifestCluster,
    pub started: Option<String>,
    pub finished: Option<String>,
    /// The collection was stopped early.
    pub interrupted: bool,
    /// Names and addresses are pseudonyms.
    pub anonymized: bool,
    /// How many values were masked, by category.
    pub masked: BTreeMap<String, u64>,
    /// Written by `inquest redact`.
    pub snapshots: Vec<ManifestSnapshot>,
    pub entries: Vec<ManifestEntry>,
}

/// What was known of a snapshot before its files were rewritten.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManifestSnapshot {
    pub folder: String,
    /// The capture time, with the fraction of a second that the folder's name lacks.
    pub at: Option<String>,
    /// They take the place of those that the entries imply.
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Collector {
    pub name: String,
    pub version: String,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManifestCluster {
    /// The kubectl context.
    pub context: Option<String>,
    /// The UID of the namespace `kube-system`.
    pub uid: Option<String>,
}

/// One read that the collector tried.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManifestEntry {
    /// The snapshot's folder.
    pub snapshot: String,
    /// The path in the bundle; null when nothing was kept.
    pub file: Option<String>,
    /// kubectl's name with its group, or `version`, `logs`, `attachment`, `gcloud/NAME` or `aws/NAME`.
    pub resource: String,
    /// Null for a read of all namespaces.
    pub namespace: Option<String>,
    pub command: Vec<String>,
    pub started: Option<String>,
    pub finished: Option<String>,
    pub exit: Option<i32>,
    /// `ok`, `denied`, `absent` (the server has no such resource type), `timeout`, `failed`, `interrupted`, `partial`
    /// or `skipped` (a part of a spec that was not run).
    pub status: String,
    /// Why objects are missing, as `inquest redact` found it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub stderr: String,
    pub size: Option<u64>,
    pub sha256: Option<String>,
}
