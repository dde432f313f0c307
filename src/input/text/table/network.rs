//! This reads the rows of Services, endpoints, Ingresses and network policies.

use itertools::Itertools;
use serde_json::json;

use super::cells::TableRow;
use super::fields::set_texts;
use crate::input::text::syntax;
use crate::input::text::view::ObjectView;

pub fn service(row: &TableRow, view: &mut ObjectView) {
    set_texts(row, view, &[("TYPE", "spec.type"), ("CLUSTER-IP", "spec.clusterIP")]);
    view.set(
        "spec.selector",
        row.get("SELECTOR").map(|selector| row.line.proof_of(selector, "").of(syntax::labels(selector))),
    );
    let outside = row.text("EXTERNAL-IP");
    match row.text("TYPE") {
        "LoadBalancer" => view.set("status.loadBalancer.ingress", row.of(syntax::balancer_addresses(outside))),
        "ExternalName" => view.set("spec.externalName", row.of(outside)),
        _ => view.set("spec.externalIPs", row.of(syntax::commas(outside).collect_vec())),
    }
    // `80:31234/TCP`
    let ports = syntax::commas(row.text("PORT(S)")).filter_map(|port| {
        let (numbers, protocol) = port.split_once('/')?;
        let numbers = syntax::numbers(numbers);
        Some(json!({"port": numbers.first()?, "nodePort": numbers.get(1).unwrap_or(&0), "protocol": protocol}))
    });
    view.set("spec.ports", row.of(ports.collect_vec()));
    view.hides(["spec.ports.name", "spec.ports.targetPort", "spec.ports.appProtocol"]);
}

/// The ready addresses. `<none>` stands for no address at all, and a blank for only those that are not ready.
pub fn endpoints(row: &TableRow, view: &mut ObjectView) {
    let Some(cell) = row.get("ENDPOINTS") else { return };
    let found = syntax::addresses(cell);
    let addresses = found.ips.iter().map(|ip| json!({"ip": ip})).collect_vec();
    let ports = found.ports.iter().map(|port| json!({"port": port})).collect_vec();
    let subset = (cell != "<none>").then(|| json!({"addresses": addresses, "ports": ports}));
    view.set("subsets", row.of(Vec::from_iter(subset)));
    if cell != "<none>" {
        view.hides(["subsets.notReadyAddresses", "subsets.ports.name"]);
    }
    if !found.is_whole {
        view.hides(["subsets.addresses", "subsets.ports"]);
    }
}

/// The row does not say which addresses are ready. Its labels are dropped, so that no rule counts them for a Service.
pub fn slice(row: &TableRow, view: &mut ObjectView) {
    set_texts(row, view, &[("ADDRESSTYPE", "addressType")]);
    if row.given("ENDPOINTS").is_none() {
        view.set("endpoints", row.proof.list([]));
    } else {
        view.body.remove("metadata.labels");
        view.hides(["metadata.labels"]);
    }
    let ports = syntax::commas(row.text("PORTS")).filter_map(|port| port.parse::<u32>().ok());
    view.body.set("ports", row.of(ports.map(|port| json!({"port": port})).collect_vec()));
}

pub fn ingress(row: &TableRow, view: &mut ObjectView) {
    set_texts(row, view, &[("CLASS", "spec.ingressClassName")]);
    view.set("status.loadBalancer.ingress", row.get("ADDRESS").map(|cell| row.of(syntax::balancer_addresses(cell))));
    let hosts = syntax::commas(row.text("HOSTS").split(" + ").next().unwrap_or_default()).filter(|host| *host != "*");
    view.body.set("spec.rules", row.of(hosts.map(|host| json!({"host": host})).collect_vec()));
}

pub fn ingress_class(row: &TableRow, view: &mut ObjectView) {
    set_texts(row, view, &[("CONTROLLER", "spec.controller")]);
}

pub fn policy(row: &TableRow, view: &mut ObjectView) {
    view.set("spec.podSelector", row.get("POD-SELECTOR").and_then(syntax::selector).map(|selector| row.of(selector)));
}
