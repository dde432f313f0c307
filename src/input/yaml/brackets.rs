//! This module finds the end of a JSON object or array, 64 bytes at a time.

use super::lines;

/// The position after the bracket that closes the one at `start`. None if the text ends first, or may nest deeper
/// than `max_depth`.
#[inline]
pub fn end(text: &[u8], start: usize, max_depth: usize) -> Option<usize> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        // SAFETY: the processor has both features.
        return unsafe { scan_with_avx2(text, start, max_depth) };
    }
    scan(text, start, max_depth, lines::mask)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt")]
fn scan_with_avx2(text: &[u8], start: usize, max_depth: usize) -> Option<usize> {
    scan(text, start, max_depth, |window, byte| lines::mask_with_avx2(window, byte))
}

#[inline(always)]
fn scan(text: &[u8], mut at: usize, max_depth: usize, mask: impl Fn(&[u8; 64], u8) -> u64) -> Option<usize> {
    let (mut depth, mut in_string, mut starts_escaped, mut last) = (0, 0u64, false, [b' '; 64]);
    while let Some(rest) = text.get(at..) {
        let window = rest.first_chunk().unwrap_or_else(|| {
            last[..rest.len()].copy_from_slice(rest);
            &last
        });
        let mut quotes = mask(window, b'"');
        let backslashes = mask(window, b'\\');
        if backslashes != 0 || starts_escaped {
            quotes &= !escaped(backslashes, &mut starts_escaped);
        }
        // Each bit becomes the parity of the quotes up to it.
        let strings = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, shift| bits ^ bits << shift) ^ in_string;
        in_string = (strings >> 63).wrapping_neg();
        // Square and curly brackets differ in one bit.
        let folded = window.map(|byte| byte | 0x20);
        let (opens, mut closes) = (mask(&folded, b'{') & !strings, mask(&folded, b'}') & !strings);
        let (opened, closed) = (opens.count_ones() as usize, closes.count_ones() as usize);
        if depth + opened > max_depth {
            return None;
        }
        for nth in (1..=closed).take_while(|_| closed >= depth) {
            let place = closes.trailing_zeros();
            if depth + (opens & !(u64::MAX << place)).count_ones() as usize <= nth {
                return Some(at + place as usize + 1);
            }
            closes &= closes - 1;
        }
        (depth, at) = (depth + opened - closed, at + 64);
    }
    None
}

/// The places that follow a backslash which is not itself escaped. `carry` is that for the first place of a window.
#[inline]
fn escaped(mut backslashes: u64, carry: &mut bool) -> u64 {
    let mut escaped = u64::from(std::mem::take(carry));
    backslashes &= !escaped;
    while backslashes != 0 {
        let first = 1 << backslashes.trailing_zeros();
        (escaped, backslashes, *carry) = (escaped | first << 1, backslashes & !(first | first << 1), first == 1 << 63);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(400))]

        #[test]
        fn finds_the_end_whatever_the_strings_hold(texts in prop::collection::vec(r#"[a{}\[\]"\\]{0,40}"#, 0..12)) {
            let nested = texts.iter().fold(serde_json::json!([]), |inner, text| serde_json::json!({text: [inner, text]}));
            let json = nested.to_string();
            let followed = format!(" {json}, {{}}]");
            prop_assert_eq!(super::end(followed.as_bytes(), 1, 64), Some(1 + json.len()));
            prop_assert_eq!(super::scan(followed.as_bytes(), 1, 64, super::lines::mask), Some(1 + json.len()));
            prop_assert_eq!(super::end(&json.as_bytes()[..json.len() - 1], 0, 64), None);
        }
    }
}
