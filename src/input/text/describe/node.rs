//! This reads a described node, and the lease that is printed inside it.

use serde_json::json;

use super::outline::OutlineEntry;
use super::{common, conditions};
use crate::input::text::line::word;
use crate::input::text::syntax;
use crate::input::text::view::{ObjectView, SeenAs};

pub fn read(root: &OutlineEntry, view: &mut ObjectView) {
    if let Some(taints) = root.get("Taints") {
        let all = taints.items().filter_map(|(line, text)| {
            let (pair, effect) = text.rsplit_once(':')?;
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            Some(line.proof().of(json!({"key": key, "value": value, "effect": effect})))
        });
        view.set("spec.taints", taints.proof().list(all));
        view.hides(["spec.taints.timeAdded"]);
    }
    view.set("spec.unschedulable", root.get("Unschedulable").map(OutlineEntry::flag));
    conditions::read(root, view);
    common::set_texts(root, view, &[("PodCIDR", "spec.podCIDR"), ("ProviderID", "spec.providerID")]);
    if root.has("Allocated resources") {
        view.shows(["spec.podCIDR", "spec.providerID"]);
    }
    if let Some(addresses) = root.get("Addresses") {
        let all =
            addresses.children.iter().map(|entry| entry.shown_as(json!({"type": entry.key, "address": entry.value})));
        view.set("status.addresses", addresses.proof().list(all));
    }
    view.set("status.capacity", root.get("Capacity").map(common::quantities));
    view.set("status.allocatable", root.get("Allocatable").map(common::quantities));
    let info = [
        ("Boot ID", "status.nodeInfo.bootID"),
        ("Kernel Version", "status.nodeInfo.kernelVersion"),
        ("OS Image", "status.nodeInfo.osImage"),
        ("Operating System", "status.nodeInfo.operatingSystem"),
        ("Architecture", "status.nodeInfo.architecture"),
        ("Container Runtime Version", "status.nodeInfo.containerRuntimeVersion"),
        ("Kubelet Version", "status.nodeInfo.kubeletVersion"),
    ];
    root.get("System Info").into_iter().for_each(|entry| common::set_texts(entry, view, &info));
    requested(root, view);
}

/// What all its pods request, in whichever namespace. The API has no such field.
fn requested(root: &OutlineEntry, view: &mut ObjectView) {
    let Some(allocated) = root.get("Allocated resources") else { return };
    let mut requested = allocated.proof().map();
    for line in allocated.rows() {
        let (resource, rest) = word(&line.text);
        let amount = word(rest).0;
        if resource.starts_with(char::is_lowercase) && amount.starts_with(|first: char| first.is_ascii_digit()) {
            requested.insert(resource, line.proof().of(amount));
        }
    }
    if let Some(pods) = root.get("Non-terminated Pods") {
        syntax::numbers(pods.value).iter().for_each(|count| requested.insert("pods", pods.shown_as(count.to_string())));
    }
    view.set("status.requested", requested.child("cpu").is_some().then_some(requested));
}

pub fn lease(root: &OutlineEntry, node: &ObjectView) -> Option<ObjectView> {
    let lease = root.get("Lease")?;
    let renewed = lease.get("RenewTime")?;
    let mut view = ObjectView::new(SeenAs::Mention, "Lease", "kube-node-lease", &node.name, lease.line);
    view.set("spec.renewTime", renewed.time()?);
    common::set_texts(lease, &mut view, &[("HolderIdentity", "spec.holderIdentity")]);
    Some(view)
}
