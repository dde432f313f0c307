//! This module resolves a kind as a rule names it: `Deployment`, `deploy`, `Certificate` or
//! `certificates.cert-manager.io`.

use crate::model::{Coverage, kinds};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindName(pub String);

impl KindName {
    /// The kind is as a snapshot has it, so a namesake of a built-in one carries its group.
    pub fn names(&self, kind: &str, group: &str) -> bool {
        if let Some(known) = kinds::lookup(&self.0) {
            return kind == known.name;
        }
        let (name, wanted_group) = self.0.split_once('.').unwrap_or((&self.0, group));
        let bare = kind.split('.').next().unwrap_or(kind);
        kinds::named(kind).is_none() && wanted_group == group && is_same(name, bare)
    }

    /// The built-in kind of which this may be a misspelling.
    pub fn near_miss(&self) -> Option<&'static str> {
        let is_near = |name: &&str| strsim::osa_distance(&name.to_lowercase(), &self.0.to_lowercase()) == 1;
        kinds::all().map(|kind| kind.name).find(is_near).filter(|_| kinds::lookup(&self.0).is_none())
    }

    /// Why the cluster may have had more in a namespace than the snapshot does, if it may.
    pub fn shortfall(&self, coverage: &Coverage, namespace: &str) -> Option<String> {
        // Coverage goes by the kind, or by kubectl's name for it.
        let is_own = |key: &&str| match key.split_once('.') {
            Some((_, group)) => self.names(key, group),
            None => self.names(key, self.0.split_once('.').map_or("", |(_, group)| group)),
        };
        let keys: Vec<_> = coverage.kinds().filter(is_own).collect();
        let is_complete = keys.iter().any(|key| coverage.is_complete(key, namespace));
        (!is_complete).then(|| coverage.shortfall(keys.first().unwrap_or(&""), namespace))
    }
}

/// Whether two words are one kind's name or plural.
fn is_same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
        || kinds::plural_of(a).eq_ignore_ascii_case(b)
        || kinds::plural_of(b).eq_ignore_ascii_case(a)
}
