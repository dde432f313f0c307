//! This module tells clients the server's version, its API groups and their resources. kubectl asks for these before
//! anything else.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Store, access};

pub fn version(store: &Store) -> Value {
    let snapshot = store.snapshot();
    let minor = snapshot.minor_version();
    let guessed = minor.map_or("v0.0.0-unknown".into(), |minor| format!("v1.{minor}.0-unknown"));
    json!({
        "major": if minor.is_some() { "1" } else { "0" },
        "minor": minor.unwrap_or(0).to_string(),
        "gitVersion": snapshot.server_version.as_deref().unwrap_or(&guessed),
    })
}

pub fn core_versions() -> Value {
    json!({"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []})
}

/// Where two groups have a resource of one name, clients take the earlier.
pub fn groups(store: &Store) -> Value {
    let names = store.resources.iter().map(|resource| &*resource.of.group).filter(|group| !group.is_empty());
    let groups = names.chain([access::GROUP]).unique().filter_map(|name| group(store, name)).collect_vec();
    json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": groups})
}

pub fn group(store: &Store, name: &str) -> Option<Value> {
    let own = store.resources.iter().filter(|resource| resource.of.group == name).map(|resource| &*resource.version);
    let versions = own.chain((name == access::GROUP).then_some("v1")).unique();
    let versions = versions.map(|version| json!({"groupVersion": format!("{name}/{version}"), "version": version}));
    let versions = versions.collect_vec();
    let preferred = versions.first()?;
    Some(
        json!({"kind": "APIGroup", "apiVersion": "v1", "name": name, "versions": versions, "preferredVersion": preferred}),
    )
}

pub fn resources(store: &Store, group: &str, version: &str) -> Option<Value> {
    let own = store.resources.iter().filter(|resource| resource.of.group == group && resource.version == version);
    let listed = own.map(|resource| {
        json!({
            "name": resource.of.plural,
            "singularName": resource.of.kind.to_lowercase(),
            "kind": resource.of.kind,
            "namespaced": resource.of.is_namespaced,
            "verbs": access::VERBS,
            "shortNames": resource.short_names,
            "categories": Vec::from_iter(resource.is_in_all().then_some("all")),
        })
    });
    let review = (group == access::GROUP && version == "v1").then(|| {
        json!({
            "name": "selfsubjectaccessreviews", "singularName": "selfsubjectaccessreview",
            "kind": "SelfSubjectAccessReview", "namespaced": false, "verbs": ["create"],
        })
    });
    let listed = listed.chain(review).collect_vec();
    let name = if group.is_empty() { version.into() } else { format!("{group}/{version}") };
    (!listed.is_empty())
        .then(|| json!({"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": name, "resources": listed}))
}
