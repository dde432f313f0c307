//! A subject is the kind, namespace and name of an object. Findings use it to say what they are about.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::Str;

/// What a finding or a timeline entry is about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
pub struct Subject {
    #[schemars(with = "String")]
    pub kind: Str,
    /// Null for cluster-scoped and cloud objects.
    #[schemars(with = "Option<String>")]
    pub namespace: Option<Str>,
    #[schemars(with = "String")]
    pub name: Str,
}

impl Subject {
    /// An empty namespace means none.
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        let namespace = (!namespace.is_empty()).then(|| namespace.into());
        Self { kind: kind.into(), namespace, name: name.into() }
    }

    pub fn node(name: &str) -> Self {
        Self::new("Node", "", name)
    }

    pub fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }

    /// A ConfigMap or a Secret, whose data is never shown.
    pub fn is_config(&self) -> bool {
        matches!(&*self.kind, "ConfigMap" | "Secret")
    }

    /// The object as kubectl takes it: `deployment/checkout`.
    pub fn kubectl_name(&self) -> String {
        format!("{}/{}", self.kind.to_lowercase(), self.name)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}
