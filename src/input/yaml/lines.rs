//! Finding lines by their indentation, 64 bytes at a time. Most of a dump is passed over this way.

use wide::u8x16;

/// The start of the first line after the one holding `from` that has content within its first
/// `indent + 1` columns, or is shorter than that.
#[inline]
pub fn next_shallow(text: &[u8], mut from: usize, indent: usize) -> Option<usize> {
    let reach = indent + 1;
    // A newline counts only if the `reach` bytes after it are in the same window.
    let stride = 64usize.saturating_sub(reach);
    while let Some(window) = text.get(from..).and_then(<[u8]>::first_chunk::<64>).filter(|_| stride >= 16) {
        let mut content = !mask(window, b' ') >> 1;
        let mut covered = 1;
        while covered < reach {
            let shift = covered.min(reach - covered);
            content |= content >> shift;
            covered += shift;
        }
        let hits = mask(window, b'\n') & content & (u64::MAX >> reach);
        if hits != 0 {
            return Some(from + hits.trailing_zeros() as usize + 1);
        }
        from += stride;
    }
    let starts = memchr::memchr_iter(b'\n', text.get(from..)?).map(|newline| from + newline + 1);
    starts.into_iter().find(|&start| text[start..].iter().take(reach).any(|&byte| byte != b' '))
}

#[inline]
fn mask(window: &[u8; 64], byte: u8) -> u64 {
    let (lanes, _) = window.as_chunks::<16>();
    let bits =
        |lane: usize| u64::from(u8x16::from_array(lanes[lane]).simd_eq(u8x16::splat(byte)).to_bitmask()) << (16 * lane);
    bits(0) | bits(1) | bits(2) | bits(3)
}

/// The number of spaces at `start`.
#[inline]
pub fn indent_at(text: &[u8], start: usize) -> usize {
    first_where(text, start, |lane| !lane.simd_eq(u8x16::splat(b' ')), |byte| byte != b' ') - start
}

/// The first byte from `start` that can end a plain scalar or needs a closer look:
/// a colon, a hash, a control character, or anything beyond ASCII.
#[inline]
pub fn next_special(text: &[u8], start: usize) -> usize {
    let in_lane = |lane: u8x16| {
        let printable = lane.max(u8x16::splat(0x20)).min(u8x16::splat(0x7e)).simd_eq(lane);
        lane.simd_eq(u8x16::splat(b':')) | lane.simd_eq(u8x16::splat(b'#')) | !printable
    };
    first_where(text, start, in_lane, |byte| matches!(byte, b':' | b'#' | ..0x20 | 0x7f..))
}

#[inline]
fn first_where(text: &[u8], mut at: usize, in_lane: impl Fn(u8x16) -> u8x16, in_byte: impl Fn(u8) -> bool) -> usize {
    while let Some(lane) = text.get(at..).and_then(<[u8]>::first_chunk::<16>) {
        let hits = in_lane(u8x16::from_array(*lane)).to_bitmask();
        if hits != 0 {
            return at + hits.trailing_zeros() as usize;
        }
        at += 16;
    }
    at + text.iter().skip(at).take_while(|&&byte| !in_byte(byte)).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(400))]

        #[test]
        fn agrees_with_reading_line_by_line(lines in prop::collection::vec((0..60usize, "[a ]{0,9}"), 0..30), indent in 0..56usize) {
            let text: String = lines.iter().map(|(spaces, rest)| format!("{}{rest}\n", " ".repeat(*spaces))).collect();
            let mut starts = text.match_indices('\n').map(|(at, _)| at + 1);
            let expected = starts.find(|&start| text[start..].bytes().take(indent + 1).any(|byte| byte != b' '));
            prop_assert_eq!(super::next_shallow(text.as_bytes(), 0, indent), expected);
        }
    }
}
