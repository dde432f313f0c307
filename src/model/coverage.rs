//! Coverage records what was collected. An object that was not collected may still exist, so rules ask here before they
//! conclude anything from its absence.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Str;

pub const SOME_NAMESPACES: &str = "only some namespaces were collected";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    Complete,
    Partial,
    NotCollected,
}

/// Something that the evidence cannot tell.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    /// What is missing or unreadable.
    pub about: String,
    pub reason: String,
    /// The input itself is damaged here, as against merely not holding something.
    pub damage: bool,
}

impl Gap {
    pub fn new(about: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { about: about.into(), reason: reason.into(), damage: false }
    }

    pub fn damage(about: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { damage: true, ..Self::new(about, reason) }
    }
}

/// What is known of one kind in one scope.
#[derive(Debug, Default, Clone)]
pub struct ListStatus {
    pub listed: bool,
    /// Why the list cannot be trusted to be whole.
    pub flaw: Option<String>,
    /// Why the collector could not read it.
    pub refusal: Option<String>,
}

/// Per kind, the scope of all namespaces (keyed by the empty name) and those of single namespaces.
/// Sources other than Kubernetes go by their manifest name, such as `gcloud/operations`.
#[derive(Debug, Default, Clone)]
pub struct Coverage(BTreeMap<Str, HashMap<Str, ListStatus>>);

impl Coverage {
    /// Records a whole list. An empty namespace means all of them, here and below.
    pub fn listed(&mut self, kind: &str, namespace: &str) {
        self.scope(kind, namespace).listed = true;
    }

    /// Records that some objects are missing or unreadable.
    pub fn flawed(&mut self, kind: &str, namespace: &str, reason: &str) {
        self.scope(kind, namespace).flaw.get_or_insert_with(|| reason.into());
    }

    /// Records that a read was tried and failed.
    pub fn refused(&mut self, kind: &str, namespace: &str, reason: &str) {
        self.scope(kind, namespace).refusal = Some(reason.into());
    }

    /// Stops trusting a list of all namespaces for any namespace that was not listed by itself.
    pub fn narrow(&mut self, kind: &str) {
        self.scope(kind, "").listed = false;
    }

    pub fn merge(&mut self, other: Coverage) {
        for (kind, scopes) in other.0 {
            for (namespace, theirs) in scopes {
                let ours = self.scope(&kind, &namespace);
                ours.listed |= theirs.listed;
                ours.flaw = ours.flaw.take().or(theirs.flaw);
                ours.refusal = ours.refusal.take().or(theirs.refusal);
            }
        }
    }

    pub fn extent(&self, kind: &str, namespace: &str) -> Extent {
        let mut scopes = self.scopes(kind, namespace);
        if scopes.clone().any(|scope| scope.flaw.is_some()) {
            Extent::Partial
        } else if scopes.any(|scope| scope.listed) {
            Extent::Complete
        } else if namespace.is_empty()
            && self.0.get(kind).is_some_and(|scopes| scopes.values().any(|scope| scope.listed))
        {
            Extent::Partial
        } else {
            Extent::NotCollected
        }
    }

    /// Whether an object that is not in the snapshot does not exist.
    pub fn is_complete(&self, kind: &str, namespace: &str) -> bool {
        self.extent(kind, namespace) == Extent::Complete
    }

    /// Why a kind is not complete, as the end of a sentence.
    pub fn shortfall(&self, kind: &str, namespace: &str) -> String {
        let stated =
            self.scopes(kind, namespace).find_map(|scope| scope.flaw.clone().or_else(|| scope.refusal.clone()));
        stated.unwrap_or_else(|| match self.extent(kind, "") {
            Extent::Partial => SOME_NAMESPACES.into(),
            _ => "not collected".into(),
        })
    }

    /// Every kind that anything is known of.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Str::as_str)
    }

    /// The namespaces that were recorded by name for a kind, sorted.
    pub fn namespaces(&self, kind: &str) -> Vec<&str> {
        let names = self.0.get(kind).into_iter().flat_map(HashMap::keys);
        names.map(Str::as_str).filter(|name| !name.is_empty()).sorted().collect()
    }

    /// Everything that was recorded: the kind, the namespace, and what is known there.
    pub fn stated(&self) -> impl Iterator<Item = (&str, &str, &ListStatus)> {
        self.0
            .iter()
            .flat_map(|(kind, scopes)| scopes.keys().sorted().map(|name| (kind.as_str(), name.as_str(), &scopes[name])))
    }

    fn scope(&mut self, kind: &str, namespace: &str) -> &mut ListStatus {
        self.0.entry(kind.into()).or_default().entry(namespace.into()).or_default()
    }

    fn scopes(&self, kind: &str, namespace: &str) -> impl Iterator<Item = &ListStatus> + Clone {
        let scopes = self.0.get(kind);
        [namespace, ""].map(|name| scopes?.get(name)).into_iter().flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denied_list_is_complete_only_where_the_fallback_read_it() {
        let mut coverage = Coverage::default();
        coverage.refused("Pod", "", "the collector was denied");
        coverage.listed("Pod", "shop");
        let extents = ["shop", "bank", ""].map(|namespace| coverage.extent("Pod", namespace));
        assert_eq!(extents, [Extent::Complete, Extent::NotCollected, Extent::Partial]);
        assert_eq!(coverage.shortfall("Pod", "bank"), "the collector was denied");
    }

    #[test]
    fn a_flaw_outweighs_a_list() {
        let mut coverage = Coverage::default();
        coverage.listed("Pod", "");
        coverage.flawed("Pod", "shop", "one is unreadable");
        assert_eq!(
            ["shop", "bank"].map(|namespace| coverage.extent("Pod", namespace)),
            [Extent::Partial, Extent::Complete]
        );
    }
}
