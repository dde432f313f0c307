//! A hint is what a path suggests of the objects in its file.

use crate::model::kinds::Kind;

#[derive(Default, Clone)]
pub struct Hint {
    pub kind: Option<&'static Kind>,
    pub namespace: Option<String>,
    pub holds: Holds,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Holds {
    /// No known layout tells. The namespace is only the name of the parent folder, which could be anything.
    #[default]
    Unknown,
    /// All of a kind in the namespace.
    Namespace,
    /// The same, from a tool that writes no file where there are none.
    NamespaceIfAny,
    Cluster,
    /// Objects that the tool picked.
    Selection,
}
