//! Reads the policies of network plugins, which can admit a connection that NetworkPolicies do not.
//!
//! They are read only far enough to rule them out. Whatever is not understood counts as admitting.

use serde_json::Value;

use super::Direction;
use crate::model::json::items;
use crate::model::{Found, Other, Pod};

const KINDS: [&str; 5] = [
    "CiliumNetworkPolicy",
    "CiliumClusterwideNetworkPolicy",
    "GlobalNetworkPolicy",
    "AdminNetworkPolicy",
    "ClusterNetworkPolicy",
];

pub fn is_policy(object: &Found<Other>) -> bool {
    object.kind.split('.').next().is_some_and(|kind| KINDS.contains(&kind))
}

pub fn may_admit(policy: &Found<Other>, pod: &Found<Pod>, direction: Direction, port: u32) -> bool {
    if !policy.kind.starts_with("Cilium") || policy.body["spec"].is_null() && policy.body["specs"].is_null() {
        return true;
    }
    let mut specs = items(&policy.body["specs"]).iter().chain([&policy.body["spec"]]);
    specs.any(|spec| may_select(spec, pod) && items(&spec[direction.field()]).iter().any(|rule| may_open(rule, port)))
}

/// Cilium adds labels of its own under `io.`, and lets a key name its source first.
fn may_select(spec: &Value, pod: &Found<Pod>) -> bool {
    let mut wanted = spec["endpointSelector"]["matchLabels"].as_object().into_iter().flatten();
    wanted.all(|(key, value)| {
        let key = key.rsplit(':').next().unwrap_or(key);
        key.starts_with("io.") || pod.labels().get(key) == value.as_str()
    })
}

fn may_open(rule: &Value, port: u32) -> bool {
    let mut ports = items(&rule["toPorts"]).iter().flat_map(|it| items(&it["ports"])).peekable();
    ports.peek().is_none()
        || ports.any(|it| match it["port"].as_str().and_then(|text| text.parse::<u64>().ok()) {
            Some(0) | None => true,
            Some(first) => (first..=it["endPort"].as_u64().unwrap_or(first)).contains(&u64::from(port)),
        })
}
