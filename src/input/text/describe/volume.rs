//! This reads the source of a volume, which pods and PersistentVolumes print in the same way.

use serde_json::json;

use super::outline::OutlineEntry;
use crate::input::text::line::word;
use crate::model::Shown;

type Fields = &'static [(&'static str, &'static str)];

/// By the first word of `Type:`, the source's field, and the fields of the keys below it.
#[rustfmt::skip]
const SOURCES: &[(&str, &str, Fields)] = &[
    ("Secret", "secret", &[("SecretName", "secretName"), ("Optional", "optional")]),
    ("ConfigMap", "configMap", &[("Name", "name"), ("Optional", "optional")]),
    ("PersistentVolumeClaim", "persistentVolumeClaim", &[("ClaimName", "claimName"), ("ReadOnly", "readOnly")]),
    ("HostPath", "hostPath", &[("Path", "path"), ("HostPathType", "type")]),
    ("EmptyDir", "emptyDir", &[("Medium", "medium"), ("SizeLimit", "sizeLimit")]),
    ("LocalVolume", "local", &[("Path", "path")]),
    ("NFS", "nfs", &[("Server", "server"), ("Path", "path"), ("ReadOnly", "readOnly")]),
    ("CSI", "csi", &[("Driver", "driver"), ("VolumeHandle", "volumeHandle"), ("FSType", "fsType"), ("ReadOnly", "readOnly")]),
    ("GCEPersistentDisk", "gcePersistentDisk", &[("PDName", "pdName"), ("FSType", "fsType")]),
    ("AWSElasticBlockStore", "awsElasticBlockStore", &[("VolumeID", "volumeID"), ("FSType", "fsType")]),
    ("AzureDisk", "azureDisk", &[("DiskName", "diskName"), ("DiskURI", "diskURI")]),
    ("AzureFile", "azureFile", &[("SecretName", "secretName"), ("ShareName", "shareName")]),
    ("DownwardAPI", "downwardAPI", &[]),
    ("EphemeralVolume", "ephemeral", &[]),
    ("Projected", "projected", &[]),
];

/// The source's field name and its value.
pub fn source(entry: &OutlineEntry) -> Option<(&'static str, Shown)> {
    let r#type = entry.get("Type")?;
    let (_, field, keys) = SOURCES.iter().find(|(name, ..)| *name == word(r#type.value).0)?;
    let mut source = r#type.proof().map();
    for (key, path) in *keys {
        if let Some(given) = entry.given(key) {
            source.set(path, if matches!(*key, "Optional" | "ReadOnly") { given.flag() } else { given.shown() });
        }
    }
    if *field == "projected" {
        source.set("sources", projected(entry));
    }
    Some((field, source))
}

fn projected(entry: &OutlineEntry) -> Shown {
    let below = entry.below();
    let sources = below.iter().enumerate().filter_map(|(index, child)| {
        // Older releases print a pointer for a value that is set, which is nearly always true.
        let is_optional = below.get(index + 1).is_some_and(|next| {
            next.key.ends_with("Optional") && (next.value == "true" || next.value.starts_with("0x"))
        });
        Some(child.shown_as(match child.key {
            "SecretName" => json!({"secret": {"name": child.value, "optional": is_optional}}),
            "ConfigMapName" => json!({"configMap": {"name": child.value, "optional": is_optional}}),
            "TokenExpirationSeconds" => {
                json!({"serviceAccountToken": {"expirationSeconds": child.value.parse::<u64>().ok()}})
            }
            "DownwardAPI" => json!({"downwardAPI": {}}),
            _ => return None,
        }))
    });
    entry.proof().list(sources)
}

pub fn volumes(entry: &OutlineEntry) -> Shown {
    let volume = |child: &OutlineEntry| {
        let mut volume = child.shown_as(json!({"name": child.key}));
        source(child).into_iter().for_each(|(field, source)| volume.set(field, source));
        volume
    };
    entry.proof().list(entry.children.iter().filter(|child| !child.key.is_empty()).map(volume))
}
