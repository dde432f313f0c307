//! These are the columns that kubectl shows for Services and for the objects that route to them.

use itertools::Itertools;

use super::row::{Cells, Object, or, or_none, shortened};

fn balancer_addresses(object: Object) -> impl Iterator<Item = String> {
    let ingress = object.items("/status/loadBalancer/ingress").map(|entry| entry.first(&["/ip", "/hostname"]).text(""));
    ingress.filter(|address| !address.is_empty()).sorted().dedup()
}

pub fn service(object: Object, row: &mut Cells) {
    let kind = object.text_or("/spec/type", "ClusterIP");
    let mut stated = object.items("/spec/externalIPs").map(|address| address.text(""));
    let external = match &*kind {
        "LoadBalancer" => or(balancer_addresses(object).chain(stated).join(","), "<pending>"),
        "ExternalName" => object.text("/spec/externalName"),
        _ => or_none(stated.join(",")),
    };
    let mut ports = object.items("/spec/ports").map(|port| {
        let node_port = if port.number("/nodePort") > 0 { format!(":{}", port.text("/nodePort")) } else { "".into() };
        format!("{}{node_port}/{}", port.text("/port"), port.text_or("/protocol", "TCP"))
    });
    row.name()
        .cell("TYPE", kind)
        .cell("CLUSTER-IP", object.text_or("/spec/clusterIP", "<none>"))
        .cell("EXTERNAL-IP", external)
        .cell("PORT(S)", or_none(ports.join(",")))
        .cell("AGE", object.age())
        .wide("SELECTOR", object.selector("/spec/selector"));
}

pub fn endpoints(object: Object, row: &mut Cells) {
    let listed = object.items("/subsets").flat_map(|subset| {
        let ports = subset.items("/ports").map(|port| Some(port.number("/port"))).pad_using(1, |_| None);
        ports.cartesian_product(subset.items("/addresses")).map(|(port, address)| match (address.text("/ip"), port) {
            (ip, None) => ip,
            (ip, Some(port)) if ip.contains(':') => format!("[{ip}]:{port}"),
            (ip, Some(port)) => format!("{ip}:{port}"),
        })
    });
    // kubectl leaves the cell blank when every address is unready.
    let blank = if object.items("/subsets").next().is_some() { "" } else { "<none>" };
    row.name().cell("ENDPOINTS", or(shortened(listed, 3, ","), blank)).cell("AGE", object.age());
}

pub fn slice(object: Object, row: &mut Cells) {
    let ports = object.items("/ports").map(|port| port.first(&["/port", "/name"]).text_or("", "*"));
    let addresses = object.items("/endpoints").flat_map(|endpoint| endpoint.items("/addresses"));
    row.name()
        .cell("ADDRESSTYPE", object.text("/addressType"))
        .cell("PORTS", or(shortened(ports, 3, ","), "<unset>"))
        .cell("ENDPOINTS", or(shortened(addresses.map(|address| address.text("")), 3, ","), "<unset>"))
        .cell("AGE", object.age());
}

pub fn ingress(object: Object, row: &mut Cells) {
    let hosts = object.items("/spec/rules").map(|rule| rule.text("/host")).filter(|host| !host.is_empty());
    row.name()
        .cell("CLASS", object.text_or("/spec/ingressClassName", "<none>"))
        .cell("HOSTS", or(shortened(hosts, 3, ","), "*"))
        .cell("ADDRESS", balancer_addresses(object).join(","))
        .cell("PORTS", if object.items("/spec/tls").next().is_some() { "80, 443" } else { "80" })
        .cell("AGE", object.age());
}

pub fn ingress_class(object: Object, row: &mut Cells) {
    let parameters = object.at("/spec/parameters");
    let kind =
        ["/kind", "/apiGroup"].iter().map(|part| parameters.text(part)).filter(|part| !part.is_empty()).join(".");
    let target = if parameters.has("") { format!("{kind}/{}", parameters.text("/name")) } else { "<none>".into() };
    row.name().cell("CONTROLLER", object.text("/spec/controller")).cell("PARAMETERS", target).cell("AGE", object.age());
}

// The columns of the Gateway API's own definitions, of which a bundle holds only the names.

pub fn gateway_class(object: Object, row: &mut Cells) {
    row.name()
        .cell("CONTROLLER", object.text("/spec/controllerName"))
        .cell("ACCEPTED", object.condition("Accepted").text("/status"))
        .cell("AGE", object.age());
}

pub fn gateway(object: Object, row: &mut Cells) {
    row.name()
        .cell("CLASS", object.text("/spec/gatewayClassName"))
        .cell("ADDRESS", object.text("/status/addresses/0/value"))
        .cell("PROGRAMMED", object.condition("Programmed").text("/status"))
        .cell("AGE", object.age());
}

pub fn route(object: Object, row: &mut Cells) {
    row.name().cell("HOSTNAMES", object.text("/spec/hostnames")).cell("AGE", object.age());
}

pub fn policy(object: Object, row: &mut Cells) {
    row.name().cell("POD-SELECTOR", object.selector("/spec/podSelector")).cell("AGE", object.age());
}
