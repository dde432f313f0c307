//! Finds the revision that cut a container's memory limit.

use itertools::Itertools;

use super::affected::Affected;
use crate::changes::revisions::{self, Revision};
use crate::model::quantity;

pub struct LimitCut {
    /// `revision 7`
    pub name: String,
    /// None if the container had no limit.
    pub before: Option<String>,
}

impl LimitCut {
    /// The last revision that changed the limit to what it is now, if that lowered it.
    pub fn find(affected: &Affected, container: &str, limit: &str) -> Option<Self> {
        let limit_in = |revision: &Revision| {
            let (_, _, container) = revision.spec.all_containers().find(|(_, _, other)| other.name == container)?;
            Some(container.resources.limits.get("memory").map(String::from))
        };
        let bytes = quantity::parse(limit);
        let has_it =
            |revision: &Revision| limit_in(revision).flatten().and_then(|limit| quantity::parse(&limit)) == bytes;
        let all = revisions::of(affected.facts, affected.workload?);
        let (new, old) = all.iter().rev().tuple_windows().find(|(new, old)| has_it(new) && !has_it(old))?;
        let before = limit_in(old)?;
        let was_higher = before.as_ref().is_none_or(|before| quantity::parse(before) > bytes);
        was_higher.then(|| Self { name: new.name(), before })
    }
}
