//! [`Known`] says which of an object's fields its source shows. A field that is not shown is unknown, not empty.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashSet;

use super::Str;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Truth {
    Yes,
    No,
    Unknown,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

/// Field paths without indexes, each shown or not. The longest path above a field decides. By default all is known.
#[derive(Debug, Default, Clone)]
pub struct Known(Option<Paths>);

type Paths = Arc<Vec<(Str, bool)>>;

impl Known {
    /// Knows these fields and all below them.
    pub fn only<P: Into<Str>>(paths: impl IntoIterator<Item = P>) -> Self {
        Self::default().without([""]).with(paths)
    }

    pub fn with<P: Into<Str>>(self, paths: impl IntoIterator<Item = P>) -> Self {
        self.stating(paths, true)
    }

    pub fn without<P: Into<Str>>(self, paths: impl IntoIterator<Item = P>) -> Self {
        self.stating(paths, false)
    }

    /// Whether the source is a whole object.
    pub fn is_all(&self) -> bool {
        self.0.is_none()
    }

    pub fn has(&self, field: &str) -> bool {
        let stated = self.stated().filter(|(path, _)| is_above(path, field));
        stated.max_by_key(|(path, _)| path.len()).is_none_or(|(_, is_shown)| is_shown)
    }

    /// Whether it knows a field, or anything below it.
    pub fn has_part_of(&self, field: &str) -> bool {
        self.has(field) || self.stated().any(|(path, is_shown)| is_shown && is_above(field, path) && self.has(path))
    }

    /// Whether it lacks a field, or anything below it.
    pub fn lacks_part_of(&self, field: &str) -> bool {
        !self.has(field) || self.stated().any(|(path, is_shown)| !is_shown && is_above(field, path) && !self.has(path))
    }

    /// What either of the two knows.
    pub fn union(&self, other: &Self) -> Self {
        let mut paths: Vec<_> = self.stated().chain(other.stated()).map(|(path, _)| path).collect();
        paths.sort_unstable();
        paths.dedup();
        paths.into_iter().map(|path| (path.into(), self.has(path) || other.has(path))).collect()
    }

    /// Without these fields and all below them.
    pub fn forgetting(&self, fields: &[&str]) -> Self {
        let kept = self.stated().filter(|(path, _)| !fields.iter().any(|field| is_above(field, path)));
        kept.map(|(path, is_shown)| (path.into(), is_shown)).collect::<Self>().without(fields.iter().copied())
    }

    /// What it knows of the field `from`, as that of a field `to` in an object of which nothing else is known.
    pub fn moved(&self, from: &str, to: &str) -> Self {
        let below = self.stated().filter(|(path, _)| is_above(from, path));
        let moved = below.map(|(path, is_shown)| (format!("{to}{}", &path[from.len()..]).into(), is_shown));
        [("".into(), false), (to.into(), self.has(from))].into_iter().chain(moved).collect()
    }

    /// The same, in a copy that it has in common with equal ones. The rows of a table nearly all know the same fields.
    pub fn shared(self) -> Self {
        const MOST_KEPT: usize = 1024;
        thread_local! {
            static RECENT: RefCell<HashSet<Paths>> = RefCell::default();
        }
        let Some(paths) = self.0.as_ref().filter(|paths| Arc::strong_count(paths) == 1) else { return self };
        RECENT.with_borrow_mut(|recent| {
            if recent.len() > MOST_KEPT {
                recent.clear();
            }
            let kept = recent.get(paths).cloned();
            Self(kept.or_else(|| {
                let exact = Arc::new(paths.to_vec());
                recent.insert(exact.clone());
                Some(exact)
            }))
        })
    }

    fn stated(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().flat_map(|paths| paths.iter()).map(|(path, is_shown)| (path.as_str(), *is_shown))
    }

    fn stating<P: Into<Str>>(mut self, paths: impl IntoIterator<Item = P>, is_shown: bool) -> Self {
        Arc::make_mut(self.0.get_or_insert_default()).extend(paths.into_iter().map(|path| (path.into(), is_shown)));
        self
    }
}

impl FromIterator<(Str, bool)> for Known {
    fn from_iter<I: IntoIterator<Item = (Str, bool)>>(paths: I) -> Self {
        Self(Some(Arc::new(paths.into_iter().collect())))
    }
}

/// Whether `field` is `path` or lies below it.
fn is_above(path: &str, field: &str) -> bool {
    path.is_empty() || field.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use super::Known;

    #[test]
    fn the_longest_path_above_a_field_decides() {
        let known = Known::only(["spec", "status.phase"]).without(["spec.affinity"]);
        let fields = ["spec.nodeName", "spec.affinity.nodeAffinity", "status.phase", "status.phases", "status"];
        assert_eq!(fields.map(|field| known.has(field)), [true, false, true, false, false]);
        assert!(Known::default().has("spec.affinity"));
    }
}
