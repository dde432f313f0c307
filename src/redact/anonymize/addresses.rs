//! This module gives IP addresses pseudonyms that keep their arithmetic, since rules ask whether an address is in a
//! network. Each bit is flipped, or not, by the key and the bits before it, so two addresses share as long a prefix
//! afterwards as before.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashSet;
use ipnet::IpNet;
use regex::Captures;

use super::key::Key;
use crate::mask::pattern;

/// The same in every network: special addresses, and where the clouds' health checks come from.
const UNCHANGED: &str = "0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 224.0.0.0/3 35.191.0.0/16 130.211.0.0/22 \
    209.85.152.0/22 209.85.204.0/22 35.235.240.0/20 168.63.129.0/24 ::/8 ff00::/8 2600:2d00:1::/48 2600:1901:8001::/48";
/// A private address stays private, and a public one stays public.
const PRIVATE: &str = "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7 fe80::/10";

fn networks(list: &str) -> impl Iterator<Item = IpNet> {
    list.split_whitespace().map(|network| network.parse().expect("valid"))
}

pub struct Addresses {
    key: Key,
    /// Networks inside which no bit is flipped.
    rigid: HashSet<IpNet>,
    moved: Mutex<BTreeMap<IpNet, IpNet>>,
}

/// Every prefix on the way to a network that has to stay where it is.
static PINNED: LazyLock<HashSet<IpNet>> = LazyLock::new(|| {
    let above = |network: IpNet| std::iter::successors(network.supernet(), IpNet::supernet);
    networks(UNCHANGED).chain(networks(PRIVATE)).flat_map(above).collect()
});

/// The smallest network that holds each `first-last` range of a text.
pub fn ranges(text: &str) -> impl Iterator<Item = IpNet> {
    let range = pattern!("([0-9a-fA-F]+[.:][0-9a-fA-F.:]{3,}) *- *([0-9a-fA-F]+[.:][0-9a-fA-F.:]{3,})");
    let found = range.is_match(text).then(|| range.captures_iter(text));
    found.into_iter().flatten().filter_map(|found| spanning(&found[1], &found[2]))
}

/// None for a range that fits in the end of an address, which is kept anyway, or that covers too much to be a pool.
pub fn spanning(first: &str, last: &str) -> Option<IpNet> {
    let (first, last): (IpAddr, IpAddr) = (first.parse().ok()?, last.parse().ok()?);
    let network =
        std::iter::successors(Some(IpNet::from(first)), IpNet::supernet).find(|around| around.contains(&last))?;
    (8..flipped_bits(first)).contains(&network.prefix_len()).then_some(network)
}

/// The last byte of an IPv4 address stays, and the last two of an IPv6 one, so that ranges keep their order.
fn flipped_bits(address: IpAddr) -> u8 {
    if address.is_ipv4() { 24 } else { 112 }
}

fn flipped(address: IpAddr, bits: u128) -> IpAddr {
    match address {
        IpAddr::V4(address) => Ipv4Addr::from(address.to_bits() ^ (bits >> 96) as u32).into(),
        IpAddr::V6(address) => Ipv6Addr::from(address.to_bits() ^ bits).into(),
    }
}

fn prefix(address: IpAddr, length: u8) -> IpNet {
    IpNet::new(address, length).map_or(address.into(), |network| network.trunc())
}

impl Addresses {
    pub fn new(key: Key, ranges: impl Iterator<Item = IpNet>) -> Self {
        Self { key, rigid: networks(UNCHANGED).chain(ranges).collect(), moved: Mutex::default() }
    }

    pub fn networks(&self) -> BTreeMap<String, String> {
        let moved = self.moved.lock().unwrap_or_else(PoisonError::into_inner);
        moved.iter().filter(|(old, new)| old != new).map(|(old, new)| (old.to_string(), new.to_string())).collect()
    }

    pub fn replace<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let candidate = pattern!(
            r"(?<reversed>[0-9]{1,3}(?:\.[0-9]{1,3}){3})\.in-addr\.arpa",
            r"|(?<plain>[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4}){7}",
            r"|[0-9a-fA-F]{4}(?::[0-9a-fA-F]{1,4}){0,6}::(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4}){0,6})?)(?:/(?<length>[0-9]{1,3}))?",
            r"|(?<lead>(?:ip|ec2)-)?(?<dashed>[0-9]{1,3}(?:-[0-9]{1,3}){3})(?<dot>\.[a-z])?"
        );
        // Nearly no text has one, and this test costs far less than setting up the groups.
        if !candidate.is_match(text) {
            return text.into();
        }
        candidate.replace_all(text, |found: &Captures| {
            let whole = found.get_match();
            let (before, after) = (&text[..whole.start()], &text[whole.end()..]);
            let is_digit = |character: char| character.is_ascii_digit();
            let is_version = before.ends_with('v')
                || before.strip_suffix('.').unwrap_or(before).ends_with(is_digit)
                    && !pattern!(r"(?:%[0-9A-F]{2}|\\u00[0-9a-f]{2})$")
                        .is_match(&before[before.floor_char_boundary(before.len().saturating_sub(6))..])
                || after.starts_with(is_digit);
            self.rewritten(found).filter(|_| !is_version).unwrap_or_else(|| whole.as_str().into())
        })
    }

    fn rewritten(&self, found: &Captures) -> Option<String> {
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        if !part("reversed").is_empty() {
            let reverse = |address: &str| address.rsplit('.').collect::<Vec<_>>().join(".");
            let moved = self.address(reverse(part("reversed")).parse().ok()?);
            return Some(reverse(&moved.to_string()) + ".in-addr.arpa");
        }
        if !part("lead").is_empty() || !part("dot").is_empty() {
            let moved = self.address(part("dashed").replace('-', ".").parse().ok()?);
            return Some([part("lead"), &moved.to_string().replace('.', "-"), part("dot")].concat());
        }
        let address: IpAddr = part("plain").parse().ok()?;
        let moved = self.address(address);
        Some(match part("length").parse() {
            Ok(length) if prefix(address, length).addr() == address => {
                format!("{}/{length}", prefix(moved, length).addr())
            }
            Ok(length) => format!("{moved}/{length}"),
            Err(_) => format!("{moved}{}", &found[0][part("plain").len()..]),
        })
    }

    fn address(&self, address: IpAddr) -> IpAddr {
        let network = prefix(address, flipped_bits(address));
        let mut moved = self.moved.lock().unwrap_or_else(PoisonError::into_inner);
        let new = moved.entry(network).or_insert_with(|| {
            let prefixes = (0..network.prefix_len()).map(|length| prefix(address, length));
            let free =
                prefixes.take_while(|prefix| !self.rigid.contains(prefix)).filter(|prefix| !PINNED.contains(prefix));
            let flips = free.filter(|prefix| self.key.derive(prefix.to_string().as_bytes(), u32::MAX)[0] & 1 == 1);
            let bits = flips.map(|prefix| 1 << (127 - prefix.prefix_len())).sum();
            prefix(flipped(address, bits), network.prefix_len())
        });
        flipped(address, left_aligned(network.addr()) ^ left_aligned(new.addr()))
    }
}

fn left_aligned(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => u128::from(address.to_bits()) << 96,
        IpAddr::V6(address) => address.to_bits(),
    }
}
