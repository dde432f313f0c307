//! A report cuts long lists short. A shortlist remembers how many were cut, so that the report can say so.

/// The first few of a list, and how many were left out.
pub struct Shortlist<T> {
    pub shown: Vec<T>,
    pub more: usize,
}

impl<T> Shortlist<T> {
    pub fn new(items: impl IntoIterator<Item = T>, most: usize) -> Self {
        let mut items = items.into_iter();
        Self { shown: items.by_ref().take(most).collect(), more: items.count() }
    }
}
