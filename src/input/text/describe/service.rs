//! This reads described Services, Endpoints and EndpointSlices.

use itertools::Itertools;
use serde_json::json;

use super::common;
use super::outline::OutlineEntry;
use crate::input::text::line::word;
use crate::input::text::syntax::{self, number_or_text};
use crate::input::text::view::{ObjectView, SeenAs};
use crate::model::Shown;

pub fn service(root: &OutlineEntry, view: &mut ObjectView) {
    view.set("spec.selector", root.get("Selector").map(common::labels));
    let texts = [
        ("Type", "spec.type"),
        ("IP Family Policy", "spec.ipFamilyPolicy"),
        ("IP", "spec.clusterIP"),
        ("Desired LoadBalancer IP", "spec.loadBalancerIP"),
        ("External Name", "spec.externalName"),
        ("Session Affinity", "spec.sessionAffinity"),
        ("External Traffic Policy", "spec.externalTrafficPolicy"),
        ("Internal Traffic Policy", "spec.internalTrafficPolicy"),
        ("Traffic Distribution", "spec.trafficDistribution"),
    ];
    common::set_texts(root, view, &texts);
    // Before 1.30 the address that was asked for is a second `IP:`.
    let asked = root.children.iter().filter(|entry| entry.key == "IP").nth(1);
    view.set("spec.loadBalancerIP", asked.map(OutlineEntry::shown));
    common::set_numbers(root, view, &[("HealthCheck NodePort", "spec.healthCheckNodePort")]);
    let lists = [
        ("IP Families", "spec.ipFamilies"),
        ("IPs", "spec.clusterIPs"),
        ("External IPs", "spec.externalIPs"),
        ("LoadBalancer Source Ranges", "spec.loadBalancerSourceRanges"),
    ];
    for (key, path) in lists {
        view.set(path, root.get(key).map(|entry| entry.shown_as(syntax::commas(entry.value).collect_vec())));
    }
    let addresses =
        root.get("LoadBalancer Ingress").map(|entry| entry.shown_as(syntax::balancer_addresses(entry.value)));
    view.set("status.loadBalancer.ingress", addresses);
    root.children.iter().for_each(|entry| port_line(entry, view));
    if root.has("Port") || root.has("Session Affinity") {
        view.shows([
            "spec.ports",
            "spec.externalIPs",
            "spec.loadBalancerIP",
            "spec.externalName",
            "status.loadBalancer",
        ]);
        view.hides(["spec.ports.appProtocol"]);
        view.hides((root.has("Port") && !root.has("TargetPort")).then_some("spec.ports.targetPort"));
    }
}

fn port_line(entry: &OutlineEntry, view: &mut ObjectView) {
    let (name, port) = entry.value.rsplit_once([' ', '\t']).unwrap_or(("", entry.value));
    let (port, protocol) = port.split_once('/').unwrap_or((port, "TCP"));
    let field = match entry.key {
        "Port" => {
            let Ok(number) = port.parse::<u32>() else { return };
            let name = Some(name.trim()).filter(|name| !syntax::is_none(name)).unwrap_or_default();
            return view
                .body
                .push("spec.ports", entry.shown_as(json!({"name": name, "port": number, "protocol": protocol})));
        }
        "TargetPort" => "targetPort",
        "NodePort" => "nodePort",
        "AppProtocol" => "appProtocol",
        _ => return,
    };
    if let Some(last) = view.body.items_mut("spec.ports").last_mut() {
        last.set(field, entry.shown_as(number_or_text(port)));
    }
}

/// The ready addresses that a Service's description prints for each of its ports.
pub fn mentioned_endpoints(root: &OutlineEntry, service: &ObjectView) -> Option<ObjectView> {
    let entries = root.children.iter().filter(|entry| entry.key == "Endpoints").collect_vec();
    let first = entries.first().filter(|_| service.body.text("spec.type") != "ExternalName")?;
    let mut view = ObjectView::new(SeenAs::Mention, "Endpoints", &service.namespace, &service.name, first.line);
    view.set("subsets", first.proof().list([]));
    view.hides(["subsets.notReadyAddresses"]);
    for (entry, port) in entries.iter().zip(service.body.items("spec.ports")) {
        let found = syntax::addresses(entry.value);
        if !found.ips.is_empty() {
            let addresses = found.ips.iter().map(|ip| json!({"ip": ip})).collect_vec();
            let named = |number| json!({"name": port.text("name"), "port": number, "protocol": port.text("protocol")});
            let ports = found.ports.iter().map(named).collect_vec();
            view.body.push("subsets", entry.shown_as(json!({"addresses": addresses, "ports": ports})));
        }
        view.hides((!found.is_whole).then_some("subsets.addresses"));
    }
    Some(view)
}

pub fn endpoints(root: &OutlineEntry, view: &mut ObjectView) {
    let Some(subsets) = root.get("Subsets") else { return };
    view.set("subsets", subsets.proof().list([]));
    for entry in &subsets.children {
        let addresses = || entry.shown_as(syntax::commas(entry.value).map(|ip| json!({"ip": ip})).collect_vec());
        let (field, value) = match entry.key {
            "Addresses" => {
                view.body.push("subsets", entry.proof().map());
                ("addresses", addresses())
            }
            "NotReadyAddresses" => ("notReadyAddresses", addresses()),
            "Ports" => ("ports", ports(entry)),
            _ => continue,
        };
        if let Some(subset) = view.body.items_mut("subsets").last_mut() {
            subset.set(field, value);
        }
    }
}

fn ports(entry: &OutlineEntry) -> Shown {
    let ports = entry.rows().into_iter().filter_map(|line| {
        let (name, port, protocol) = line.text.split_whitespace().collect_tuple()?;
        let name = if syntax::is_none(name) { "" } else { name };
        Some(line.proof().of(json!({"name": name, "port": port.parse::<u32>().ok(), "protocol": protocol})))
    });
    entry.proof().list(ports)
}

pub fn slice(root: &OutlineEntry, view: &mut ObjectView) {
    common::set_texts(root, view, &[("AddressType", "addressType")]);
    view.set("ports", root.get("Ports").map(ports));
    let Some(endpoints) = root.get("Endpoints") else { return };
    view.set("endpoints", endpoints.proof().list([]));
    view.hides(["endpoints.conditions.serving", "endpoints.conditions.terminating"]);
    for entry in endpoints.below().into_iter().filter(|entry| !syntax::is_none(entry.value)) {
        let (path, value) = match entry.key {
            "- Addresses" => {
                view.body.push("endpoints", entry.proof().map());
                ("addresses", entry.shown_as(syntax::commas(entry.value).collect_vec()))
            }
            "Ready" => ("conditions.ready", entry.flag()),
            "NodeName" => ("nodeName", entry.shown()),
            "Zone" => ("zone", entry.shown()),
            "TargetRef" => {
                let (kind, name) = word(entry.value).0.split_once('/').unwrap_or_default();
                ("targetRef", entry.shown_as(json!({"kind": kind, "namespace": view.namespace, "name": name})))
            }
            _ => continue,
        };
        if let Some(endpoint) = view.body.items_mut("endpoints").last_mut() {
            endpoint.set(path, value);
        }
    }
}
