//! This module tells an item's kind: from what it states, from its list, from its shape, and last from its file's name.

use compact_str::format_compact;
use regex::Captures;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::form::{Form, KindHints};
use super::yaml::fast;
use crate::mask::pattern;
use crate::model::{Str, Subject, kinds};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Head {
    api_version: Str,
    kind: Str,
}

impl Head {
    /// The head of an item that starts as printed ones do, which saves a pass over the rest of it.
    pub fn at_start(text: &str, hints: KindHints) -> Option<Self> {
        let mut head = Self::default();
        for (index, (key, value)) in fast::first_fields(text).take(2).enumerate() {
            match &*key {
                "apiVersion" => head.api_version = value?.into(),
                "kind" => head.kind = value?.into(),
                // The API server leaves both out of the items of a built-in kind's list.
                "metadata" if index == 0 => {
                    let kind = kinds::named(hints.list?)?;
                    return Some(Self { api_version: format_compact!("{}/", kind.group), kind: kind.name.into() });
                }
                _ => return None,
            }
        }
        (!head.api_version.is_empty() && !head.kind.is_empty()).then_some(head)
    }
}

/// None for a document that is not a Kubernetes object.
pub fn kind(head: &Head, form: Form, hints: KindHints) -> Option<Str> {
    if head.kind.is_empty() {
        let shape: Shape = form.read().ok().filter(|shape: &Shape| shape.metadata.name.is_some())?;
        return hints.list.or_else(|| shape.kind()).or(hints.file).map(Into::into);
    }
    let group = head.api_version.rsplit_once('/').map_or("", |(group, _)| group);
    head.kind.starts_with(|first: char| first.is_ascii_uppercase()).then(|| qualified(&head.kind, group))
}

/// A kind that has the name of a known one and another group carries that group: `Service.serving.knative.dev`.
pub fn qualified(kind: &str, group: &str) -> Str {
    let is_namesake = match kinds::named(kind) {
        // A manifest with the wrong core or apps version still means the built-in kind.
        Some(known) => group.contains('.') && !known.served_by(group),
        None => kind == "Rollout" && group != "argoproj.io",
    };
    if is_namesake { format_compact!("{kind}.{group}") } else { kind.into() }
}

type Present = Option<IgnoredAny>;

/// The fields that tell kinds apart. `kubectl cluster-info dump` states the kind only after all the items.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Shape {
    metadata: Named,
    #[serde(alias = "regarding")]
    involved_object: Present,
    address_type: Present,
    subsets: Present,
    spec: SpecShape,
    status: StatusShape,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: Present,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SpecShape {
    containers: Present,
    session_affinity: Present,
    #[serde(rename = "clusterIP")]
    cluster_ip: Present,
    template: Present,
    strategy: Present,
    update_strategy: Present,
    pod_management_policy: Present,
    backoff_limit: Present,
    job_template: Present,
    selector: SelectorShape,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SelectorShape {
    match_labels: Present,
    match_expressions: Present,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StatusShape {
    node_info: Present,
}

impl Shape {
    fn kind(&self) -> Option<&'static str> {
        let spec = &self.spec;
        let signs = [
            (self.involved_object, "Event"),
            (self.address_type, "EndpointSlice"),
            (self.subsets, "Endpoints"),
            (self.status.node_info, "Node"),
            (spec.containers, "Pod"),
            (spec.session_affinity.or(spec.cluster_ip), "Service"),
            (spec.job_template, "CronJob"),
            (spec.backoff_limit, "Job"),
            (spec.template.and(spec.strategy), "Deployment"),
            (spec.template.and(spec.pod_management_policy), "StatefulSet"),
            (spec.template.and(spec.update_strategy), "DaemonSet"),
            (spec.template.and(spec.selector.match_labels.or(spec.selector.match_expressions)), "ReplicaSet"),
            (spec.template, "ReplicationController"),
        ];
        signs.into_iter().find_map(|(sign, kind)| sign.map(|_| kind))
    }
}

/// What can be made out of an item that does not parse. Its own fields are the least indented of their name.
pub fn salvage(text: &str) -> Subject {
    let field = pattern!(r#"(?m)(?:^([ -]*)|[{,] ?)"?(kind|name|namespace)"?: ?"?([\w.:-]+)["\r\n]"#);
    let fields: Vec<_> = field.captures_iter(&text[..text.floor_char_boundary(64 << 10)]).collect();
    let margin = |field: &Captures| field.get(1).map_or(0, |margin| margin.len());
    let own = |key: &str| fields.iter().filter(|field| &field[2] == key).min_by_key(|field| margin(field));
    let name = own("name");
    // An item of a typed list states no kind, but its owner does.
    let kind = own("kind").filter(|kind| name.is_none_or(|name| margin(kind) < margin(name).max(1)));
    let [kind, namespace, name] = [kind, own("namespace"), name].map(|field| field.map_or("", |field| &field[3]));
    Subject::new(kind, namespace, name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_owners_kind_is_not_the_objects() {
        let item =
            "metadata:\n  name: cart-1\n  namespace: shop\n  ownerReferences:\n  - kind: ReplicaSet\n    name: cart\n";
        assert_eq!(super::salvage(item).to_string(), " shop/cart-1");
        assert_eq!(super::salvage(&format!("kind: Pod\n{item}")).to_string(), "Pod shop/cart-1");
    }
}
