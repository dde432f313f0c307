//! This module makes the comparisons in an outcome's `when`. Each gives None for a condition that it cannot read.

use std::cmp::Ordering;

use crate::mask::pattern;
use crate::model::quantity;

/// `NAME OPERATOR VALUE`, where the name or both of the first two may be missing.
pub struct Comparison<'a> {
    pub name: &'a str,
    operator: &'a str,
    pub value: &'a str,
}

impl<'a> Comparison<'a> {
    pub fn of(when: &'a str) -> Self {
        match pattern!(r"(?s)^(.*?)\s*([<>]=?|={1,3}|!={0,2})\s*(.*)$").captures(when.trim()) {
            Some(parts) => {
                let (_, [name, operator, value]) = parts.extract();
                Self { name, operator, value }
            }
            None => Self { name: "", operator: "==", value: when.trim() },
        }
    }

    /// `order` is that of the actual value to the wanted one.
    pub fn admits(&self, order: Ordering) -> bool {
        match self.operator {
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            operator => order.is_eq() != operator.starts_with('!'),
        }
    }

    /// For what has no order.
    pub fn admits_equal(&self, is_equal: bool) -> Option<bool> {
        (!self.operator.starts_with(['<', '>'])).then(|| is_equal != self.operator.starts_with('!'))
    }

    pub fn admits_amount(&self, actual: f64) -> Option<bool> {
        Some(self.admits(order_of_amounts(actual, quantity::parse(self.value)?)))
    }

    /// `actual` is as a database prints it, such as `15.4 (Debian)`. Parts that are missing or `x` count as 0.
    pub fn admits_loose_version(&self, actual: &str) -> Option<bool> {
        let numbers = |text: &str| {
            let digits = pattern!(r"\d+(?:\.\d+)*").find(text)?.as_str().split('.').map(|part| part.parse().ok());
            digits.chain(std::iter::repeat(Some(0))).take(4).collect::<Option<Vec<u64>>>()
        };
        Some(self.admits(numbers(actual)?.cmp(&numbers(self.value)?)))
    }
}

/// Amounts are floating-point, so ten times `100m` is not quite 1.
pub fn order_of_amounts(a: f64, b: f64) -> Ordering {
    if (a - b).abs() <= b.abs() * 1e-14 { Ordering::Equal } else { a.total_cmp(&b) }
}

/// A semantic version. One in a range may stop early or end in `x`, and then stands for all that start so.
pub struct Version {
    numbers: Vec<u64>,
    /// Each part is a number or a word, and numbers come first.
    prerelease: Vec<Result<u64, String>>,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let form = pattern!(r"^v?(\d+(?:\.\d+){0,2})(?:\.[xX*]){0,2}(?:-([\w.-]+))?(?:\+.*)?$");
        let parts = form.captures(text)?;
        let prerelease = parts.get(2).into_iter().flat_map(|found| found.as_str().split('.'));
        Some(Self {
            numbers: parts[1].split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?,
            prerelease: prerelease.map(|part| part.parse().map_err(|_| part.into())).collect(),
        })
    }

    fn order(&self, wanted: &Self) -> Ordering {
        let by_numbers = self.numbers.iter().take(wanted.numbers.len()).cmp(&wanted.numbers);
        if wanted.numbers.len() < 3 {
            return by_numbers;
        }
        let by_release = self.prerelease.is_empty().cmp(&wanted.prerelease.is_empty());
        by_numbers.then(by_release).then_with(|| self.prerelease.cmp(&wanted.prerelease))
    }

    /// A range such as `>= 1.27.0 < 1.30.0 || 1.31.x`.
    pub fn is_in(&self, range: &str) -> Option<bool> {
        let mut holds = false;
        for alternative in range.split("||") {
            let bounds = pattern!(r"[<>=!]*\s*[^\s<>=!]+").find_iter(alternative).map(|bound| {
                let bound = Comparison::of(bound.as_str());
                Some(bound.admits(self.order(&Self::parse(bound.value)?)))
            });
            let bounds = bounds.collect::<Option<Vec<_>>>().filter(|bounds| !bounds.is_empty())?;
            holds |= !bounds.contains(&false);
        }
        Some(holds)
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn ranges_follow_semantic_versions() {
        for (version, range, expected) in [
            ("v1.26.15", "< 1.27.0", Some(true)),
            ("v1.9.0", "<1.10.0", Some(true)),
            ("v1.27.0+k3s1", ">= 1.27.0", Some(true)),
            ("v1.27.0-gke.100", ">= 1.27.0", Some(false)),
            ("v1.27.0-gke.100", ">= 1.27.0-0", Some(true)),
            ("v1.28.3", ">= 1.27.0 < 1.28.0", Some(false)),
            ("v1.28.3", "< 1.27.0 || 1.28.x", Some(true)),
            ("v1.28.3", "> 1.28.x", Some(false)),
            ("v1.28.3", "<= 1.28", Some(true)),
            ("v1.28.3", "!= 1.28.3", Some(false)),
            ("v1.28.3", "~1.28", None),
            ("v1.28.3", "<", None),
        ] {
            assert_eq!(Version::parse(version).unwrap().is_in(range), expected, "{version} {range}");
        }
    }
}
