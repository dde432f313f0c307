//! Decides whether two values differ when either may be masked. A masked value is unknown, and is never called
//! changed.

use serde_json::Value;

use crate::mask::{self, MARK};
use crate::model::Truth;

/// One value as the input has it, and as it may be shown.
#[derive(Clone, Copy)]
pub struct MaskedValue<'a> {
    pub raw: &'a Value,
    pub shown: &'a Value,
}

/// With `is_masked_alike` the same masker saw both, so a value that it kept is not one that it hid.
pub fn differs(old: MaskedValue, new: MaskedValue, is_masked_alike: bool) -> Truth {
    if let (Some(ours), Some(theirs)) = (old.raw.as_array(), new.raw.as_array())
        && ours.len() == theirs.len()
    {
        let each = (0..ours.len()).map(|index| differs(old.element(index), new.element(index), is_masked_alike));
        let each: Vec<_> = each.collect();
        return [Truth::Yes, Truth::Unknown].into_iter().find(|truth| each.contains(truth)).unwrap_or(Truth::No);
    }
    let is_masked = |side: MaskedValue| side.raw.as_str().is_some_and(|text| text.contains(MARK));
    if old.raw == new.raw || old.raw.is_null() || new.raw.is_null() || !is_masked(old) && !is_masked(new) {
        return (old.raw != new.raw).into();
    }
    let (Some(one), Some(other)) = (old.raw.as_str(), new.raw.as_str()) else { return Truth::Unknown };
    let (bare_one, bare_other) = (mask::untagged(one), mask::untagged(other));
    if bare_one == bare_other {
        return mask::differs(one, other).map_or(Truth::Unknown, Truth::from);
    }
    let may_be_same =
        old.shown == new.shown || could_stand_for(bare_one, bare_other) || could_stand_for(bare_other, bare_one);
    if may_be_same && !is_masked_alike { Truth::Unknown } else { Truth::Yes }
}

impl MaskedValue<'_> {
    fn element(self, index: usize) -> Self {
        Self { raw: &self.raw[index], shown: self.shown.get(index).unwrap_or(self.shown) }
    }
}

/// Whether all that a masked text still shows stands in the other, in the same order.
fn could_stand_for(masked: &str, other: &str) -> bool {
    let Some((start, rest)) = masked.split_once(MARK) else { return false };
    let (middle, end) = rest.rsplit_once(MARK).unwrap_or(("", rest));
    let Some(between) = other.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) else { return false };
    middle.split(MARK).try_fold(between, |rest, kept| Some(rest.split_once(kept)?.1)).is_some()
}
