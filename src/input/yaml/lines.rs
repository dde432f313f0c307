//! This module finds lines by their indentation, 64 bytes at a time. Most of a dump is passed over this way.

use wide::u8x16;

/// The start of the first line after the one holding `from` that has content within its first
/// `indent + 1` columns, or is shorter than that.
#[inline]
pub fn next_shallow(text: &[u8], from: usize, indent: usize) -> Option<usize> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
        // SAFETY: the processor has both features.
        return unsafe { scan_with_avx2(text, from, indent) };
    }
    scan(text, from, indent, mask)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi2")]
fn scan_with_avx2(text: &[u8], from: usize, indent: usize) -> Option<usize> {
    scan(text, from, indent, |window, byte| mask_with_avx2(window, byte))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
pub fn mask_with_avx2(window: &[u8; 64], byte: u8) -> u64 {
    use std::arch::x86_64::{__m256i, _mm256_cmpeq_epi8, _mm256_movemask_epi8, _mm256_set1_epi8};
    let [low, high]: [__m256i; 2] = wide::bytemuck::cast(*window);
    let bits = |half| u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte as i8))) as u32);
    bits(low) | bits(high) << 32
}

/// `mask` gives a bit for each place of a byte in a window.
#[inline(always)]
fn scan(text: &[u8], mut from: usize, indent: usize, mask: impl Fn(&[u8; 64], u8) -> u64) -> Option<usize> {
    let reach = indent + 1;
    // A newline counts only if the `reach` bytes after it are in the same window.
    let stride = 64usize.saturating_sub(reach);
    // Each shift at most doubles the columns that a bit stands for.
    let shifts = [1, 2, 4, 8, 16].map(|covered| reach.saturating_sub(covered).min(covered));
    while let Some(window) = text.get(from..).and_then(<[u8]>::first_chunk::<64>).filter(|_| reach <= 32) {
        let content = shifts.iter().fold(!mask(window, b' ') >> 1, |content, shift| content | content >> shift);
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
pub fn mask(window: &[u8; 64], byte: u8) -> u64 {
    let (lanes, _) = window.as_chunks::<16>();
    let bits =
        |lane: usize| u64::from(u8x16::from_array(lanes[lane]).simd_eq(u8x16::splat(byte)).to_bitmask()) << (16 * lane);
    bits(0) | bits(1) | bits(2) | bits(3)
}

/// The number of spaces at `start`.
#[inline(always)]
pub fn indent_at(text: &[u8], start: usize) -> usize {
    first_where(text, start, |lane| !lane.simd_eq(u8x16::splat(b' ')), |byte| byte != b' ') - start
}

/// The first byte from `start` that can end a plain scalar or needs a closer look:
/// a colon, a hash, a control character, or anything beyond ASCII.
#[inline(always)]
pub fn next_special(text: &[u8], start: usize) -> usize {
    let in_lane = |lane: u8x16| lane.simd_eq(u8x16::splat(b':')) | lane.simd_eq(u8x16::splat(b'#')) | unprintable(lane);
    first_where(text, start, in_lane, |byte| matches!(byte, b':' | b'#' | ..0x20 | 0x7f..))
}

/// The first byte from `start` that does not stand for itself between double quotes.
#[inline(always)]
pub fn next_in_quotes(text: &[u8], start: usize) -> usize {
    let in_lane =
        |lane: u8x16| lane.simd_eq(u8x16::splat(b'"')) | lane.simd_eq(u8x16::splat(b'\\')) | unprintable(lane);
    first_where(text, start, in_lane, |byte| matches!(byte, b'"' | b'\\' | ..0x20 | 0x7f..))
}

#[inline(always)]
fn unprintable(lane: u8x16) -> u8x16 {
    !lane.max(u8x16::splat(0x20)).min(u8x16::splat(0x7e)).simd_eq(lane)
}

#[inline(always)]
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
        fn agrees_with_reading_line_by_line(lines in prop::collection::vec((0..44usize, "[a ]{0,9}"), 0..30), indent in 0..36usize) {
            let text: String = lines.iter().map(|(spaces, rest)| format!("{}{rest}\n", " ".repeat(*spaces))).collect();
            let mut starts = text.match_indices('\n').map(|(at, _)| at + 1);
            let expected = starts.find(|&start| text[start..].bytes().take(indent + 1).any(|byte| byte != b' '));
            prop_assert_eq!(super::next_shallow(text.as_bytes(), 0, indent), expected);
            prop_assert_eq!(super::scan(text.as_bytes(), 0, indent, super::mask), expected);
        }
    }
}
