//! This module tells a typing mistake from a name that is meant to be different.

/// Lower case, without separators: `Check-Out` and `checkout` fold to the same text.
pub fn folded(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether two different texts were probably meant to be the same. `redis-0` and `redis-1` were not.
pub fn is_near_miss(a: &str, b: &str) -> bool {
    // No label is longer, and the distance costs the product of the lengths.
    if a == b || a.len().max(b.len()) > 320 || Sketch::of(a).is_far_from(Sketch::of(b)) {
        return false;
    }
    let (left, right) = (folded(a), folded(b));
    let allowed = match left.len().max(right.len()) {
        _ if left == right => return !left.is_empty(),
        ..=2 => return false,
        3 => usize::from(itertools::sorted(left.chars()).eq(itertools::sorted(right.chars()))),
        4..=7 => 1,
        // `importer` and `exporter`
        _ if left.chars().next() != right.chars().next() => 1,
        // `db_host` and `db_port`
        _ if differ_in_one_short_word(a, b) => 1,
        _ => 2,
    };
    left.len().abs_diff(right.len()) <= allowed && !are_siblings(a, b) && strsim::osa_distance(&left, &right) <= allowed
}

/// How many letters a text has, and which. It tells most texts apart without reading them again.
#[derive(Clone, Copy, PartialEq)]
pub struct Sketch(Option<(usize, u64)>);

impl Sketch {
    pub fn of(text: &str) -> Self {
        let letters = text.bytes().filter(u8::is_ascii_alphanumeric);
        let add = |(count, set), letter: u8| (count + 1, set | 1_u64 << (letter.to_ascii_lowercase() % 64));
        Self(text.is_ascii().then(|| letters.fold((0, 0), add)))
    }

    /// Two edits change the length by two, and four letters, at most.
    pub fn is_far_from(self, other: Self) -> bool {
        self.0.zip(other.0).is_some_and(|(a, b)| a.0.abs_diff(b.0) > 2 || (a.1 ^ b.1).count_ones() > 4)
    }
}

fn differ_in_one_short_word(a: &str, b: &str) -> bool {
    let (a, b) = (a.split(['-', '_', '.']), b.split(['-', '_', '.']));
    let different: Vec<_> = a.clone().zip(b.clone()).filter(|(a, b)| !a.eq_ignore_ascii_case(b)).collect();
    a.count() == b.count() && matches!(different[..], [(a, b)] if a.len().max(b.len()) <= 4)
}

/// Members of a series: equal but for their numbers, or for a last part such as `-a` and `-b`.
fn are_siblings(a: &str, b: &str) -> bool {
    let unnumbered = |text: &str| folded(text).replace(|character: char| character.is_ascii_digit(), "");
    let stem = |text: &'_ str| {
        text.rsplit_once(['-', '_', '.']).filter(|(_, last)| last.len() <= 2).map_or(text, |(stem, _)| stem).to_string()
    };
    unnumbered(a) == unnumbered(b) || stem(a) == stem(b)
}

#[cfg(test)]
mod tests {
    use super::is_near_miss;

    #[test]
    fn slips_are_near_misses() {
        for (a, b) in [
            ("checkout", "Checkout"),
            ("checkout", "check-out"),
            ("checkout", "chekout"),
            ("web", "wbe"),
            ("order", "orders"),
            ("payments", "paymnet"),
        ] {
            assert!(is_near_miss(a, b), "{a} {b}");
        }
    }

    #[test]
    fn other_names_and_siblings_are_not() {
        for (a, b) in [
            ("web", "web"),
            ("api", "app"),
            ("v1", "v2"),
            ("redis-0", "redis-1"),
            ("worker-a", "worker-b"),
            ("frontend", "backend"),
            ("importer", "exporter"),
            ("checkout", "checkout-db"),
        ] {
            assert!(!is_near_miss(a, b), "{a} {b}");
        }
    }

    #[test]
    fn another_short_word_is_no_slip() {
        assert!(!is_near_miss("smtp_host", "smtp_port") && is_near_miss("smtp_host", "smtp_hots"));
    }
}
