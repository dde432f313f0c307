//! These are the columns that kubectl shows for nodes, events, configuration and access control.

use itertools::Itertools;

use super::row::{Cells, Object, between, or_none};
use crate::model::{Event, lenient};

pub fn node(object: Object, row: &mut Cells) {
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

pub fn namespace(object: Object, row: &mut Cells) {
    row.name().cell("STATUS", object.text("/status/phase")).cell("AGE", object.age());
}

pub fn event(object: Object, row: &mut Cells) {
    let event: Event = lenient::from_value(object.value).unwrap_or_default();
    let about = &event.involved_object;
    let target = [&*about.kind.to_lowercase(), &about.name].into_iter().filter(|part| !part.is_empty()).join("/");
    let host = object.first(&["/source/host", "/deprecatedSource/host", "/reportingInstance"]).text("");
    let name = std::mem::take(&mut row.name);
    row.cell("LAST SEEN", between(event.last_seen(), object.now))
        .cell("TYPE", event.r#type)
        .cell("REASON", event.reason)
        .cell("OBJECT", target)
        .wide("SUBOBJECT", object.first(&["/involvedObject/fieldPath", "/regarding/fieldPath"]).text(""))
        .wide("SOURCE", [event.reporter(), &host].into_iter().filter(|part| !part.is_empty()).join(", "))
        .cell("MESSAGE", object.first(&["/message", "/note"]).text("").trim())
        .wide("FIRST SEEN", between(event.first_seen(), object.now))
        .wide("COUNT", event.count())
        .wide("NAME", name);
}

pub fn config_map(object: Object, row: &mut Cells) {
    let keys = object.entries("/data").count() + object.entries("/binaryData").count();
    row.name().cell("DATA", keys).cell("AGE", object.age());
}

pub fn secret(object: Object, row: &mut Cells) {
    row.name()
        .cell("TYPE", object.text("/type"))
        .cell("DATA", object.entries("/data").count())
        .cell("AGE", object.age());
}

pub fn quota(object: Object, row: &mut Cells) {
    let usage = |of_limits: bool| {
        let hard = object.entries("/status/hard").filter(|(resource, _)| resource.starts_with("limits.") == of_limits);
        let used = |resource: &str| object.within(&object.at("/status/used").value[resource]).text_or("", "0");
        hard.map(|(resource, hard)| format!("{resource}: {}/{hard}", used(resource))).join(", ")
    };
    row.name().cell("REQUEST", usage(false)).cell("LIMIT", usage(true)).cell("AGE", object.age());
}

pub fn lease(object: Object, row: &mut Cells) {
    row.name().cell("HOLDER", object.text("/spec/holderIdentity")).cell("AGE", object.age());
}

pub fn service_account(object: Object, row: &mut Cells) {
    row.name().cell("SECRETS", object.items("/secrets").count()).cell("AGE", object.age());
}

pub fn role_binding(object: Object, row: &mut Cells) {
    let subjects = |kind| object.items("/subjects").filter(move |subject| subject.text("/kind") == kind);
    let names = |kind| subjects(kind).map(|subject| subject.text("/name")).join(", ");
    let account = |subject: Object| format!("{}/{}", subject.text("/namespace"), subject.text("/name"));
    row.name()
        .cell("ROLE", format!("{}/{}", object.text("/roleRef/kind"), object.text("/roleRef/name")))
        .cell("AGE", object.age())
        .wide("USERS", names("User"))
        .wide("GROUPS", names("Group"))
        .wide("SERVICEACCOUNTS", subjects("ServiceAccount").map(account).join(", "));
}

pub fn api_service(object: Object, row: &mut Cells) {
    let (service, available) = (object.at("/spec/service"), object.condition("Available"));
    let service = service.has("").then(|| format!("{}/{}", service.text("/namespace"), service.text("/name")));
    let status = match available.text_or("/status", "Unknown") {
        status if status == "True" || !available.has("/reason") => status,
        status => format!("{status} ({})", available.text("/reason")),
    };
    row.name()
        .cell("SERVICE", service.as_deref().unwrap_or("Local"))
        .cell("AVAILABLE", status)
        .cell("AGE", object.age());
}

pub fn created_at(object: Object, row: &mut Cells) {
    row.name().cell("CREATED AT", object.text("/metadata/creationTimestamp"));
}

pub fn webhooks(object: Object, row: &mut Cells) {
    row.name().cell("WEBHOOKS", object.items("/webhooks").count()).cell("AGE", object.age());
}
