//! Parses ranges of addresses, and counts the addresses in them.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IpFamily {
    V4,
    V6,
}

impl IpFamily {
    pub fn of(address: IpAddr) -> Self {
        if address.is_ipv4() { Self::V4 } else { Self::V6 }
    }
}

impl fmt::Display for IpFamily {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::V4 { "IPv4" } else { "IPv6" })
    }
}

/// Inclusive, of one family, and never reversed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    first: IpAddr,
    last: IpAddr,
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

/// Whether an IPv4 address ends in .0 or .255, which some allocators avoid.
pub fn is_buggy(address: IpAddr) -> bool {
    matches!(address, IpAddr::V4(address) if matches!(address.octets()[3], 0 | 255))
}

impl Range {
    /// A CIDR with its first and last address, or `FIRST-LAST`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.split_once('-') {
            Some((first, last)) => Self::new(first.trim().parse().ok()?, last.trim().parse().ok()?),
            None => text.trim().parse().ok().and_then(|net: IpNet| Self::new(net.network(), net.broadcast())),
        }
    }

    /// A CIDR without its first and last address, unless it has no others.
    pub fn parse_inner(text: &str) -> Option<Self> {
        let whole = Self::parse(text)?;
        let like = |number: u128| match whole.family() {
            IpFamily::V4 => IpAddr::V4((number as u32).into()),
            IpFamily::V6 => IpAddr::V6(number.into()),
        };
        match text.contains('/') && whole.size(false) > 2 {
            true => Self::new(like(number(whole.first) + 1), like(number(whole.last) - 1)),
            false => Some(whole),
        }
    }

    fn new(first: IpAddr, last: IpAddr) -> Option<Self> {
        (IpFamily::of(first) == IpFamily::of(last) && first <= last).then_some(Self { first, last })
    }

    /// The same addresses, each in one range.
    pub fn merged(mut ranges: Vec<Self>) -> Vec<Self> {
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let overlaps = next.overlaps(kept);
            kept.last = if overlaps { kept.last.max(next.last) } else { kept.last };
            overlaps
        });
        ranges
    }

    pub fn family(&self) -> IpFamily {
        IpFamily::of(self.first)
    }

    pub fn bounds(&self) -> std::ops::RangeInclusive<IpAddr> {
        self.first..=self.last
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    pub fn size(&self, avoids_buggy: bool) -> u128 {
        let (first, last) = (number(self.first), number(self.last));
        let buggy_below = |end: u128| end.div_ceil(256) + end / 256;
        let buggy = if avoids_buggy && self.first.is_ipv4() { buggy_below(last + 1) - buggy_below(first) } else { 0 };
        (last - first).saturating_add(1) - buggy
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last { self.first.fmt(f) } else { write!(f, "{}-{}", self.first, self.last) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_cidrs_and_ranges_of_both_families() {
        let size = |text| Range::parse(text).map(|range| range.size(false));
        assert_eq!(
            ["10.0.0.7/30", "10.0.0.1 - 10.0.0.5", "fd00::/126", "::/0"].map(size),
            [4, 5, 4, u128::MAX].map(Some)
        );
        assert_eq!(["10.0.0.1", "10.0.0.5-10.0.0.1", "10.0.0.1-fd00::1"].map(size), [None; 3]);
        assert_eq!(["10.0.0.0/30", "10.0.0.0/31"].map(|text| Range::parse_inner(text).unwrap().size(false)), [2, 2]);
    }

    #[test]
    fn overlapping_ranges_count_once() {
        let ranges = ["10.0.0.4-10.0.0.9", "fd00::/127", "10.0.0.0/29"].map(|text| Range::parse(text).unwrap());
        assert_eq!(Range::merged(ranges.into()).iter().map(|range| range.size(false)).collect::<Vec<_>>(), [10, 2]);
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn avoiding_buggy_addresses_agrees_with_walking_the_range(first in 0u32..1024, length in 0u32..700) {
            let address = |number: u32| IpAddr::V4(number.into());
            let walked = (first..=first + length).filter(|&number| !is_buggy(address(number))).count();
            assert_eq!(Range::new(address(first), address(first + length)).unwrap().size(true), walked as u128);
        }
    }
}
