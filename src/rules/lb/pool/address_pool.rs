//! Defines a pool of addresses and what a Service asks of it, in one form for all allocators.

use std::net::IpAddr;

use itertools::Itertools;

use super::range::{IpFamily, Range, is_buggy};
use crate::facts::lb::{LbContext, LbService};
use crate::model::{Evidence, Found, Other, Service};
use crate::wording::words::some;

/// Why a pool does not admit a Service, if it does not, and the pool's field that says so.
pub type PoolGate<'a> = Box<dyn Fn(&Found<Service>) -> Option<(String, &'static str)> + Sync + 'a>;

pub struct AddressPool<'a> {
    pub name: String,
    pub source: &'a Found<Other>,
    /// Where its addresses are written.
    pub proof: Evidence,
    pub ranges: Vec<Range>,
    pub auto_assign: bool,
    pub gate: PoolGate<'a>,
    avoids_buggy: bool,
    /// Its addresses that are in use, each with the Services that hold it.
    held: Vec<(IpAddr, &'a [&'a Found<Service>])>,
}

impl<'a> AddressPool<'a> {
    /// A pool that admits every Service.
    pub fn new(
        context: &'a LbContext,
        name: &str,
        source: &'a Found<Other>,
        field: &str,
        ranges: Vec<Range>,
        avoids_buggy: bool,
    ) -> Self {
        let ranges = Range::merged(ranges);
        let held = ranges.iter().flat_map(|range| context.holders.range(range.bounds()));
        let held = held.filter(|(address, _)| !(avoids_buggy && is_buggy(**address)));
        let held = held.map(|(address, services)| (*address, services.as_slice())).collect();
        let (name, proof) = (name.into(), source.cite(field));
        Self { name, source, proof, ranges, auto_assign: true, gate: Box::new(|_| None), avoids_buggy, held }
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        !(self.avoids_buggy && is_buggy(address)) && self.ranges.iter().any(|range| range.bounds().contains(&address))
    }

    pub fn size(&self, family: IpFamily) -> u128 {
        let ranges = self.ranges.iter().filter(|range| range.family() == family);
        ranges.fold(0, |sum, range| sum.saturating_add(range.size(self.avoids_buggy)))
    }

    pub fn held(&self, family: IpFamily) -> &[(IpAddr, &'a [&'a Found<Service>])] {
        let (v4, v6) = self.held.split_at(self.held.partition_point(|(address, _)| address.is_ipv4()));
        if family == IpFamily::V4 { v4 } else { v6 }
    }

    pub fn free(&self, family: IpFamily) -> u128 {
        self.size(family).saturating_sub(self.held(family).len() as u128)
    }

    pub fn span(&self) -> String {
        format!("{} ({})", self.name, some(&self.ranges))
    }
}

/// What differs between allocators.
pub trait Allocator {
    /// Whether a dual-stack Service must get both addresses from one pool.
    fn needs_one_pool(&self) -> bool;

    /// The key under which a Service offers to share its address.
    fn sharing_key<'s>(&self, service: &'s Service) -> Option<&'s str>;

    /// The command that adds a range to a pool.
    fn grow(&self, pool: &AddressPool) -> String;

    /// The command that makes a Service ask for a pool by name.
    fn pin(&self, _: &LbService, _: &AddressPool) -> Option<String> {
        None
    }
}

/// What a Service asks for, each with the field that asks.
#[derive(Default)]
pub struct AddressRequest<'a> {
    pub addresses: Option<(Vec<IpAddr>, String)>,
    pub pool: Option<(&'a str, String)>,
}

impl AddressRequest<'_> {
    /// Reads a comma list from an annotation, or else `spec.loadBalancerIP`. `None` if it is unreadable.
    pub fn for_addresses(service: &Service, annotation: Option<(&str, &str)>) -> Option<Self> {
        let (field, list) = match annotation {
            Some((key, list)) => (format!("metadata.annotations.{key}"), list),
            None if service.spec.load_balancer_ip.is_empty() => return Some(Self::default()),
            None => ("spec.loadBalancerIP".into(), service.spec.load_balancer_ip.as_str()),
        };
        let addresses = list.split(',').map(|address| address.trim().parse().ok()).collect::<Option<_>>()?;
        Some(Self { addresses: Some((addresses, field)), pool: None })
    }
}

pub fn families(service: &Service) -> Vec<IpFamily> {
    let named = service.spec.ip_families.iter().map(|name| if name == "IPv6" { IpFamily::V6 } else { IpFamily::V4 });
    let implied = if service.spec.cluster_ip.contains(':') { IpFamily::V6 } else { IpFamily::V4 };
    Some(named.collect_vec()).filter(|named| !named.is_empty()).unwrap_or_else(|| vec![implied])
}
