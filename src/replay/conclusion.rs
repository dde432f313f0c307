//! This module decides whether an input without findings is healthy. That is a claim, so it takes input in which a
//! fault would have shown.

use schemars::JsonSchema;
use serde::Serialize;

use crate::facts::logs::is_a_log;
use crate::model::{Snapshot, Truth};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    /// There is an active finding above info.
    Faults,
    Healthy,
    /// The input shows nothing wrong, and too little to call it healthy.
    Inconclusive,
}

/// What keeps a snapshot without findings from being called healthy, to follow "but".
pub fn doubt(snapshot: &Snapshot) -> Option<&'static str> {
    let mut pods = snapshot.pods.iter().filter(|pod| pod.is_active() && !snapshot.is_manifest(pod)).peekable();
    match () {
        () if snapshot.is_empty() && snapshot.logs.is_empty() => Some("the input shows no object of a cluster"),
        () if pods.peek().is_none() => Some("the input shows no running pod"),
        () if pods
            .any(|pod| pod.readiness() == Truth::No && pod.metadata.owner().is_none_or(|it| it.kind != "Job")) =>
        {
            Some("some pods are not ready yet")
        }
        () if !snapshot.logs.iter().any(is_a_log) => Some("no log was read, so errors in ready pods would not show"),
        () => None,
    }
}
