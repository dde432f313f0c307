//! Recognising evidence that is not a Kubernetes object, and output that cannot be used.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::layout;
use crate::model::{Snapshot, Str, refusal};

/// Whether there is anything to analyse. An input without it must never pass as healthy.
pub fn holds_evidence(snapshot: &Snapshot) -> bool {
    !snapshot.is_empty()
        || !snapshot.manifests.is_empty()
        || !snapshot.cloud.is_empty()
        || snapshot.texts.iter().any(|text| !refusal::read(text).is_empty())
}

/// The API server's version, from `kubectl version`, a troubleshoot bundle, or `/version`.
pub fn server_version(value: &Value) -> Option<Str> {
    [&value["serverVersion"], &value["info"], value]
        .iter()
        .find_map(|version| version["gitVersion"].as_str())
        .map(Into::into)
}

pub fn is_named_as_data(path: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|ending| path.ends_with(ending))
}

/// Why a text that was probably meant as a dump is none.
pub fn why_unusable(path: &str, text: &str) -> Option<String> {
    static DESCRIBE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*Name: +\S+\r?\n(?:.*\n){0,12}?\s*Labels: ").expect("valid"));
    static TABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\s*(?:NAMESPACE +)?(?:NAME|LAST SEEN) {2,}[A-Z][A-Z()/ -]+\r?$").expect("valid")
    });
    const INSTEAD: &str = "run `kubectl get pods,services,endpointslices,deployments,replicasets,nodes,events -A -o yaml --show-managed-fields` instead";
    let head = &text[..text.floor_char_boundary(8 << 10)];
    if DESCRIBE.is_match(head) {
        Some(format!("it is `kubectl describe` output, which leaves out fields that the rules need; {INSTEAD}"))
    } else if TABLE.is_match(head) {
        Some(format!("it is kubectl's table output, which leaves out fields that the rules need; {INSTEAD}"))
    } else if head.trim().is_empty() {
        // gcloud prints an empty YAML list as no bytes at all, so only a Kubernetes name makes this a fault.
        layout::hint(path).kind.map(|_| "the file is empty".into())
    } else {
        let is_comment = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
        (is_named_as_data(path) && !head.lines().all(is_comment) && !head.starts_with('['))
            .then(|| "it holds no YAML or JSON objects".into())
    }
}
