//! These are the columns that kubectl shows for claims, volumes and their drivers.

use itertools::Itertools;

use super::row::{Cells, Object, or, or_none};

fn phase(object: Object) -> String {
    if object.has("/metadata/deletionTimestamp") { "Terminating".into() } else { object.text("/status/phase") }
}

fn access_modes(object: Object, field: &str) -> String {
    let modes =
        [("ReadWriteOnce", "RWO"), ("ReadOnlyMany", "ROX"), ("ReadWriteMany", "RWX"), ("ReadWriteOncePod", "RWOP")];
    let stated = modes.iter().filter(|(long, _)| object.items(field).any(|mode| mode.text("") == *long));
    stated.map(|(_, short)| short).join(",")
}

fn classes<'r>(object: Object, row: &'r mut Cells) -> &'r mut Cells {
    let class = ["/metadata/annotations/volume.beta.kubernetes.io~1storage-class", "/spec/storageClassName"];
    row.cell("STORAGECLASS", object.first(&class).text(""))
        .cell("VOLUMEATTRIBUTESCLASS", object.text_or("/spec/volumeAttributesClassName", "<unset>"))
}

pub fn claim(object: Object, row: &mut Cells) {
    let capacity = object.text_or("/status/capacity/storage", if object.has("/spec/volumeName") { "0" } else { "" });
    row.name()
        .cell("STATUS", phase(object))
        .cell("VOLUME", object.text("/spec/volumeName"))
        .cell("CAPACITY", capacity)
        .cell("ACCESS MODES", access_modes(object, "/status/accessModes"));
    classes(object, row).cell("AGE", object.age()).wide("VOLUMEMODE", object.text_or("/spec/volumeMode", "<unset>"));
}

pub fn volume(object: Object, row: &mut Cells) {
    let claim = object.at("/spec/claimRef");
    let claim = claim.has("").then(|| format!("{}/{}", claim.text("/namespace"), claim.text("/name")));
    row.name()
        .cell("CAPACITY", object.text_or("/spec/capacity/storage", "0"))
        .cell("ACCESS MODES", access_modes(object, "/spec/accessModes"))
        .cell("RECLAIM POLICY", object.text("/spec/persistentVolumeReclaimPolicy"))
        .cell("STATUS", phase(object))
        .cell("CLAIM", claim.unwrap_or_default());
    classes(object, row)
        .cell("REASON", object.text("/status/reason"))
        .cell("AGE", object.age())
        .wide("VOLUMEMODE", object.text_or("/spec/volumeMode", "<unset>"));
}

pub fn class(object: Object, row: &mut Cells) {
    if object.text("/metadata/annotations/storageclass.kubernetes.io~1is-default-class") == "true" {
        row.name.push_str(" (default)");
    }
    row.name()
        .cell("PROVISIONER", object.text("/provisioner"))
        .cell("RECLAIMPOLICY", object.text_or("/reclaimPolicy", "Delete"))
        .cell("VOLUMEBINDINGMODE", object.text_or("/volumeBindingMode", "Immediate"))
        .cell("ALLOWVOLUMEEXPANSION", object.text_or("/allowVolumeExpansion", "false"))
        .cell("AGE", object.age());
}

pub fn attachment(object: Object, row: &mut Cells) {
    row.name()
        .cell("ATTACHER", object.text("/spec/attacher"))
        .cell("PV", object.text("/spec/source/persistentVolumeName"))
        .cell("NODE", object.text("/spec/nodeName"))
        .cell("ATTACHED", object.text_or("/status/attached", "false"))
        .cell("AGE", object.age());
}

pub fn driver(object: Object, row: &mut Cells) {
    let spec = object.at("/spec");
    row.name()
        .cell("ATTACHREQUIRED", spec.text_or("/attachRequired", "true"))
        .cell("PODINFOONMOUNT", spec.text_or("/podInfoOnMount", "false"))
        .cell("STORAGECAPACITY", spec.text_or("/storageCapacity", "false"))
        .cell("TOKENREQUESTS", or(spec.joined("/tokenRequests", "/audience"), "<unset>"))
        .cell("REQUIRESREPUBLISH", spec.text_or("/requiresRepublish", "false"))
        .cell("MODES", or_none(spec.joined("/volumeLifecycleModes", "")))
        .cell("AGE", object.age());
}

pub fn node(object: Object, row: &mut Cells) {
    row.name().cell("DRIVERS", object.items("/spec/drivers").count()).cell("AGE", object.age());
}
