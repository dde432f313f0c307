//! The columns of nodes, events, storage and configuration.

use itertools::Itertools;

use super::row::{Object, Row, between, or_none};
use crate::model::{Event, lenient};

pub fn node(object: Object, row: &mut Row) {
    let is_reported = object.items("/status/conditions").any(|condition| condition.text("/type") == "Ready");
    let status = match object.is_true("Ready") {
        true => "Ready",
        false if is_reported => "NotReady",
        false => "Unknown",
    };
    let cordon = if object.text("/spec/unschedulable") == "true" { ",SchedulingDisabled" } else { "" };
    let roles = object.entries("/metadata/labels").filter_map(|(key, value)| match key {
        "kubernetes.io/role" => Some(value),
        _ => key.strip_prefix("node-role.kubernetes.io/").map(Into::into),
    });
    let address = |wanted| {
        let found = object.items("/status/addresses").find(|address| address.text("/type") == wanted);
        or_none(found.map(|found| found.text("/address")).unwrap_or_default())
    };
    let info = object.at("/status/nodeInfo");
    row.name()
        .cell("STATUS", format!("{status}{cordon}"))
        .cell("ROLES", or_none(roles.filter(|role| !role.is_empty()).sorted().dedup().join(",")))
        .cell("AGE", object.age())
        .cell("VERSION", info.text("/kubeletVersion"))
        .wide("INTERNAL-IP", address("InternalIP"))
        .wide("EXTERNAL-IP", address("ExternalIP"))
        .wide("OS-IMAGE", info.text_or("/osImage", "<unknown>"))
        .wide("KERNEL-VERSION", info.text_or("/kernelVersion", "<unknown>"))
        .wide("CONTAINER-RUNTIME", info.text_or("/containerRuntimeVersion", "<unknown>"));
}

pub fn namespace(object: Object, row: &mut Row) {
    row.name().cell("STATUS", object.text("/status/phase")).cell("AGE", object.age());
}

pub fn event(object: Object, row: &mut Row) {
    let event: Event = lenient::from_value(object.value).unwrap_or_default();
    let about = &event.involved_object;
    let target = [&*about.kind.to_lowercase(), &about.name].into_iter().filter(|part| !part.is_empty()).join("/");
    let host = object.first(&["/source/host", "/deprecatedSource/host", "/reportingInstance"]).text("");
    let name = std::mem::take(&mut row.name);
    row.cell("LAST SEEN", between(event.last_seen(), object.now))
        .cell("TYPE", &event.r#type)
        .cell("REASON", &event.reason)
        .cell("OBJECT", target)
        .wide("SUBOBJECT", object.first(&["/involvedObject/fieldPath", "/regarding/fieldPath"]).text(""))
        .wide("SOURCE", [event.reporter(), &host].into_iter().filter(|part| !part.is_empty()).join(", "))
        .cell("MESSAGE", object.first(&["/message", "/note"]).text("").trim())
        .wide("FIRST SEEN", between(event.first_seen(), object.now))
        .wide("COUNT", event.count())
        .wide("NAME", name);
}

pub fn config_map(object: Object, row: &mut Row) {
    let keys = object.entries("/data").count() + object.entries("/binaryData").count();
    row.name().cell("DATA", keys).cell("AGE", object.age());
}

pub fn secret(object: Object, row: &mut Row) {
    row.name()
        .cell("TYPE", object.text("/type"))
        .cell("DATA", object.entries("/data").count())
        .cell("AGE", object.age());
}

pub fn quota(object: Object, row: &mut Row) {
    let usage = |of_limits: bool| {
        let hard = object.entries("/status/hard").filter(|(resource, _)| resource.starts_with("limits.") == of_limits);
        let used = |resource: &str| object.within(&object.at("/status/used").value[resource]).text_or("", "0");
        hard.map(|(resource, hard)| format!("{resource}: {}/{hard}", used(resource))).join(", ")
    };
    row.name().cell("REQUEST", usage(false)).cell("LIMIT", usage(true)).cell("AGE", object.age());
}

pub fn lease(object: Object, row: &mut Row) {
    row.name().cell("HOLDER", object.text("/spec/holderIdentity")).cell("AGE", object.age());
}

fn phase(object: Object) -> String {
    if object.has("/metadata/deletionTimestamp") { "Terminating".into() } else { object.text("/status/phase") }
}

fn access_modes(object: Object, field: &str) -> String {
    let modes =
        [("ReadWriteOnce", "RWO"), ("ReadOnlyMany", "ROX"), ("ReadWriteMany", "RWX"), ("ReadWriteOncePod", "RWOP")];
    let stated = modes.iter().filter(|(long, _)| object.items(field).any(|mode| mode.text("") == *long));
    stated.map(|(_, short)| short).join(",")
}

fn classes<'r>(object: Object, row: &'r mut Row) -> &'r mut Row {
    let class = ["/metadata/annotations/volume.beta.kubernetes.io~1storage-class", "/spec/storageClassName"];
    row.cell("STORAGECLASS", object.first(&class).text(""))
        .cell("VOLUMEATTRIBUTESCLASS", object.text_or("/spec/volumeAttributesClassName", "<unset>"))
}

pub fn claim(object: Object, row: &mut Row) {
    let capacity = object.text_or("/status/capacity/storage", if object.has("/spec/volumeName") { "0" } else { "" });
    row.name()
        .cell("STATUS", phase(object))
        .cell("VOLUME", object.text("/spec/volumeName"))
        .cell("CAPACITY", capacity)
        .cell("ACCESS MODES", access_modes(object, "/status/accessModes"));
    classes(object, row).cell("AGE", object.age()).wide("VOLUMEMODE", object.text_or("/spec/volumeMode", "<unset>"));
}

pub fn volume(object: Object, row: &mut Row) {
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

pub fn storage_class(object: Object, row: &mut Row) {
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

pub fn definition(object: Object, row: &mut Row) {
    row.name().cell("CREATED AT", object.text("/metadata/creationTimestamp"));
}

pub fn webhooks(object: Object, row: &mut Row) {
    row.name().cell("WEBHOOKS", object.items("/webhooks").count()).cell("AGE", object.age());
}
