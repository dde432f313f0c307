//! This reads described Ingresses and their classes.

use itertools::Itertools;
use serde_json::{Value, json};

use super::common;
use super::outline::OutlineEntry;
use crate::input::text::line::word;
use crate::input::text::syntax;
use crate::input::text::view::ObjectView;

pub fn ingress(root: &OutlineEntry, view: &mut ObjectView) {
    common::set_texts(root, view, &[("Ingress Class", "spec.ingressClassName")]);
    let address = root.get("Address").map(|entry| entry.shown_as(syntax::balancer_addresses(entry.value)));
    view.set("status.loadBalancer.ingress", address);
    // Before 1.22 kubectl made up `default-http-backend:80` for an Ingress that has no default.
    let default = root.get("Default backend").filter(|entry| !entry.value.starts_with("default-http-backend:80"));
    let default = default.and_then(|entry| Some(entry.shown_as(backend(word(entry.value).0)?)));
    let has_default = default.is_some();
    view.set("spec.defaultBackend", default);
    for (line, text) in root.get("TLS").into_iter().flat_map(OutlineEntry::items) {
        let (secret, hosts) = text.split_once(" terminates").unwrap_or(("", text.trim_start_matches("SNI routes")));
        view.body.push(
            "spec.tls",
            line.proof().of(json!({"secretName": secret, "hosts": syntax::commas(hosts).collect_vec()})),
        );
    }
    let Some(rules) = root.get("Rules") else { return };
    view.shows(["spec.tls", "spec.defaultBackend", "spec.rules"]);
    view.hides(["spec.rules.http.paths.pathType"]);
    for line in rules.rows() {
        let words = line.text.split_whitespace().take_while(|word| !word.starts_with('(')).collect_vec();
        let (path, target) = match words[..] {
            [host] if !host.contains(':') => {
                view.body
                    .push("spec.rules", line.proof().of(if host == "*" { json!({}) } else { json!({"host": host}) }));
                continue;
            }
            ["*", "*", ..] if has_default || view.body.items("spec.rules").is_empty() => continue,
            [target] => ("", target),
            [path, target] => (path, target),
            _ => continue,
        };
        if let Some((rule, backend)) = view.body.items_mut("spec.rules").last_mut().zip(backend(target)) {
            rule.push("http.paths", line.proof().of(json!({"path": path, "backend": backend})));
        }
    }
}

/// `cart:80` or `cart:http`
fn backend(text: &str) -> Option<Value> {
    let (name, port) = text.split_once(':').filter(|(_, port)| !port.is_empty())?;
    let port = port.parse::<u32>().map_or_else(|_| json!({"name": port}), |number| json!({"number": number}));
    Some(json!({"service": {"name": name, "port": port}}))
}

pub fn class(root: &OutlineEntry, view: &mut ObjectView) {
    common::set_texts(root, view, &[("Controller", "spec.controller")]);
}
