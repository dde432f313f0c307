//! Pairs the elements of two versions of a list, so that one inserted element does not look like a change to all those
//! after it.

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::Value;

/// The lists that the API server merges, by the `patchMergeKey` tags in k8s.io/api/core/v1/types.go.
const MERGE_KEYS: [(&str, &str); 15] = [
    ("containers", "name"),
    ("initContainers", "name"),
    ("ephemeralContainers", "name"),
    ("env", "name"),
    ("volumes", "name"),
    ("imagePullSecrets", "name"),
    ("volumeMounts", "mountPath"),
    ("volumeDevices", "devicePath"),
    ("hostAliases", "ip"),
    ("ports", "containerPort"),
    ("conditions", "type"),
    ("ownerReferences", "uid"),
    ("podIPs", "ip"),
    ("hostIPs", "ip"),
    ("topologySpreadConstraints", "topologyKey"),
];

/// What tells apart the elements of lists that have no merge key, such as a custom resource's.
const USUAL_KEYS: [&str; 6] = ["type", "ip", "key", "port", "address", "addresses"];

pub fn merge_key(list: &str) -> Option<&'static str> {
    MERGE_KEYS.iter().find(|(name, _)| *name == list).map(|(_, key)| *key)
}

/// One element, with its index in each version.
pub struct Pair {
    /// `name=app`, or its position.
    pub label: String,
    pub old: Option<usize>,
    pub new: Option<usize>,
}

/// Pairs the elements by a key, so that order does not count, or else by position. A name comes before the merge key,
/// so that a mount that moved is one change with both paths.
pub fn pair_up(list: &str, old: &[Value], new: &[Value]) -> Vec<Pair> {
    let mut keys = ["name"].into_iter().chain(merge_key(list)).chain(USUAL_KEYS);
    keys.find_map(|key| by_key(key, old, new)).unwrap_or_else(|| {
        (0..old.len().max(new.len())).map(|at| Pair { label: at.to_string(), old: Some(at), new: Some(at) }).collect()
    })
}

fn by_key(key: &str, old: &[Value], new: &[Value]) -> Option<Vec<Pair>> {
    let label = |item: &Value| match item.get(key)? {
        Value::String(text) => Some(format!("{key}={text}")),
        Value::Array(items) => Some(items.first()?.as_str()?.to_string()),
        other => Some(format!("{key}={other}")),
    };
    let labels =
        |items: &[Value]| items.iter().map(label).collect::<Option<Vec<_>>>().filter(|all| all.iter().all_unique());
    let (old, new) = (labels(old)?, labels(new)?);
    let [in_old, in_new]: [HashMap<&String, usize>; 2] = [&old, &new].map(|labels| labels.iter().zip(0..).collect());
    let pair = |label: &String| Pair {
        label: label.clone(),
        old: in_old.get(label).copied(),
        new: in_new.get(label).copied(),
    };
    Some(old.iter().chain(&new).unique().map(pair).collect())
}
