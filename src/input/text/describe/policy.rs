//! This reads a described NetworkPolicy. Its lines say by themselves where they belong, so their indent is not needed.

use itertools::Itertools;
use serde_json::json;

use super::outline::OutlineEntry;
use crate::input::text::syntax::{self, number_or_text};
use crate::input::text::view::ObjectView;
use crate::model::Shown;

pub fn read(root: &OutlineEntry, view: &mut ObjectView) {
    let Some(spec) = root.get("Spec") else { return };
    let (mut rules, mut peers) = ("", "");
    for entry in spec.below() {
        let selector = || syntax::selector(entry.value).map(|selector| entry.shown_as(selector));
        match entry.key {
            "PodSelector" | "Pod Selector" if rules.is_empty() => view.set("spec.podSelector", selector()),
            "Allowing ingress traffic" => (rules, peers) = ("spec.ingress", "from"),
            "Allowing egress traffic" => (rules, peers) = ("spec.egress", "to"),
            "Policy Types" => {
                view.set("spec.policyTypes", entry.shown_as(syntax::commas(entry.value).collect_vec()));
                view.shows(["spec.ingress", "spec.egress"]);
            }
            _ if rules.is_empty() => {}
            _ => rule_line(entry, &mut view.body, rules, peers),
        }
        if entry.key.starts_with("Allowing ") {
            view.body.set(rules, entry.proof().list([]));
        }
    }
}

fn rule_line(entry: &OutlineEntry, body: &mut Shown, rules: &str, peers: &str) {
    let is_divider = entry.value.starts_with("-----");
    if is_divider || entry.key.starts_with("To Port") && body.items(rules).is_empty() {
        body.push(rules, entry.proof().map());
    }
    let Some(rule) = body.items_mut(rules).last_mut() else { return };
    let is_any = entry.value.starts_with("<any>");
    let (path, value) = match entry.key {
        "To Port" | "To Port Range" if !is_any => {
            let (ports, protocol) = entry.value.rsplit_once('/').unwrap_or((entry.value, "TCP"));
            let mut port = json!({"protocol": protocol});
            match ports.split_once('-').filter(|_| entry.key == "To Port Range") {
                Some((first, last)) => (port["port"], port["endPort"]) = (number_or_text(first), number_or_text(last)),
                None if syntax::is_none(ports) => {}
                None => port["port"] = number_or_text(ports),
            }
            return rule.push("ports", entry.shown_as(port));
        }
        "From" | "To" if !is_any => return rule.push(peers, entry.proof().map()),
        "PodSelector" => ("podSelector", syntax::selector(entry.value)),
        "NamespaceSelector" => ("namespaceSelector", syntax::selector(entry.value)),
        "CIDR" => ("ipBlock.cidr", Some(entry.value.into())),
        "Except" => ("ipBlock.except", Some(syntax::commas(entry.value).collect())),
        _ => return,
    };
    if let Some((peer, value)) = rule.items_mut(peers).last_mut().zip(value) {
        peer.set(path, entry.shown_as(value));
    }
}
