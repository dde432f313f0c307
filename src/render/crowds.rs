//! In a mass outage, thousands of objects say the same. This module picks the first few of each such group for text
//! output, and counts the rest.

use std::hash::Hash;

use foldhash::HashMap;

/// A list that is no longer than this is shown whole.
const READABLE: usize = 150;
const SHOWN: usize = 3;
/// Fewer than this many alike are no crowd.
const CROWD: usize = 8;

/// The indexes of the items to show, each with the number of those like it that are left out after it.
pub fn thin<K: Hash + Eq>(likenesses: impl IntoIterator<Item = K>) -> Vec<(usize, usize)> {
    let mut crowds: HashMap<K, Vec<usize>> = HashMap::default();
    likenesses.into_iter().enumerate().for_each(|(index, likeness)| crowds.entry(likeness).or_default().push(index));
    let is_long = crowds.values().map(Vec::len).sum::<usize>() > READABLE;
    let mut shown = Vec::new();
    for members in crowds.into_values() {
        let kept = if is_long && members.len() >= CROWD { SHOWN } else { members.len() };
        let left_out = |position: usize| if position + 1 == kept { members.len() - kept } else { 0 };
        shown.extend(members[..kept].iter().enumerate().map(|(position, index)| (*index, left_out(position))));
    }
    shown.sort_unstable();
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_crowd_in_a_long_list_is_thinned() {
        let list = |alike: usize| thin((0..alike).map(|_| "same").chain(["odd"]));
        assert_eq!(list(20).len(), 21);
        assert_eq!(list(500), [(0, 0), (1, 0), (2, 497), (500, 0)]);
    }
}
