//! This reads the rows of nodes, namespaces, quotas and Secrets, and the conditions in the rows of any other kind.

use serde_json::json;

use super::cells::TableRow;
use super::fields::{add_condition, set_phase, set_texts};
use crate::input::text::line::word;
use crate::input::text::syntax;
use crate::input::text::view::ObjectView;

pub fn node(row: &TableRow, view: &mut ObjectView) {
    // NotReady stands for False and for Unknown alike.
    match syntax::commas(row.text("STATUS")).next() {
        Some("Ready") => add_condition(row, view, "Ready", "True"),
        Some("NotReady") => add_condition(row, view, "Ready", "False"),
        _ => {}
    }
    view.set("spec.unschedulable", row.of(row.text("STATUS").contains("SchedulingDisabled")));
    let texts = [
        ("VERSION", "status.nodeInfo.kubeletVersion"),
        ("OS-IMAGE", "status.nodeInfo.osImage"),
        ("KERNEL-VERSION", "status.nodeInfo.kernelVersion"),
        ("CONTAINER-RUNTIME", "status.nodeInfo.containerRuntimeVersion"),
    ];
    set_texts(row, view, &texts);
    for (column, r#type) in [("INTERNAL-IP", "InternalIP"), ("EXTERNAL-IP", "ExternalIP")] {
        if let Some(address) = row.given(column) {
            view.body.push("status.addresses", row.of(json!({"type": r#type, "address": address})));
        }
    }
    if row.get("LABELS").is_none() && row.given("ROLES").is_some() {
        let roles = syntax::commas(row.text("ROLES")).map(|role| (format!("node-role.kubernetes.io/{role}"), ""));
        view.body.set("metadata.labels", row.of(roles.collect::<serde_json::Value>()));
    }
}

pub fn namespace(row: &TableRow, view: &mut ObjectView) {
    set_phase(row, view);
    set_texts(row, view, &[("STATUS", "status.phase")]);
}

/// `pods: 3/10, requests.cpu: 2/4`
pub fn quota(row: &TableRow, view: &mut ObjectView) {
    let (mut used, mut hard) = (row.proof.map(), row.proof.map());
    for item in ["REQUEST", "LIMIT"].into_iter().flat_map(|column| syntax::commas(row.text(column))) {
        if let Some((resource, (in_use, limit))) =
            item.split_once(": ").and_then(|(name, usage)| Some((name, usage.split_once('/')?)))
        {
            let proof = row.line.proof_of(item, "");
            used.insert(resource, proof.of(in_use));
            hard.insert(resource, proof.of(limit));
        }
    }
    if row.get("REQUEST").is_some() {
        view.set("spec.hard", hard.clone());
        view.set("status.hard", hard);
        view.set("status.used", used);
    }
}

pub fn secret(row: &TableRow, view: &mut ObjectView) {
    set_texts(row, view, &[("TYPE", "type")]);
}

/// A column of True or False under a condition's name is that condition, as in `False (MissingEndpoints)`.
pub fn conditions(row: &TableRow, view: &mut ObjectView) {
    for r#type in ["Ready", "Available", "Synced", "Degraded", "Programmed", "Accepted"] {
        let (status @ ("True" | "False" | "Unknown"), reason) = word(row.text(&r#type.to_uppercase())) else {
            continue;
        };
        add_condition(row, view, r#type, status);
        if let Some(condition) = view.body.items_mut("status.conditions").last_mut().filter(|_| !reason.is_empty()) {
            condition.set("reason", row.of(reason.trim_matches(['(', ')'])));
        }
    }
    // Flux and cert-manager print the message of the Ready condition beside it.
    let message =
        ["MESSAGE", "STATUS"].into_iter().find_map(|column| row.given(column)).filter(|text| text.contains(' '));
    if let Some((condition, message)) = view.body.items_mut("status.conditions").first_mut().zip(message) {
        condition.set("message", row.line.proof_of(message, "").of(message));
        view.shows(["status.conditions.message"]);
    }
    let service = row.text("SERVICE").split_once('/').filter(|_| view.kind == "APIService");
    view.set("spec.service", service.map(|(namespace, name)| row.of(json!({"namespace": namespace, "name": name}))));
}
