//! Reads the pools that a MetalLB controller sees, in either generation of its configuration.

use itertools::Itertools;
use serde::Deserialize;

use crate::facts::lb::LbContext;
use crate::model::{Found, Other, Selector, Service, find};
use crate::rules::lb::pool::AddressPool;
use crate::rules::lb::pool::legacy_config::LegacyConfig;
use crate::rules::lb::pool::range::Range;
use crate::wording::words::some;

pub enum Pools<'a> {
    /// Not collected, or redacted.
    Unknown,
    /// MetalLB refuses its whole configuration because of this object.
    Rejected(&'a Found<Other>, String),
    Known(Vec<AddressPool<'a>>),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PoolSpec {
    addresses: Vec<String>,
    auto_assign: Option<bool>,
    #[serde(rename = "avoidBuggyIPs")]
    avoid_buggy_ips: bool,
    service_allocation: Allocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Allocation {
    namespaces: Vec<String>,
    namespace_selectors: Vec<Selector>,
    service_selectors: Vec<Selector>,
}

impl Allocation {
    fn why_closed(&self, context: &LbContext, service: &Found<Service>) -> Option<(String, &'static str)> {
        let namespace = || find(&context.cluster.others, "Namespace", "", service.namespace());
        // A namespace that was not collected may match.
        let is_selected =
            |selector: &Selector| namespace().is_none_or(|namespace| selector.matches(namespace.labels()));
        let is_open = self.namespaces.is_empty() && self.namespace_selectors.is_empty();
        if !is_open
            && !self.namespaces.iter().any(|name| name == service.namespace())
            && !self.namespace_selectors.iter().any(is_selected)
        {
            let labelled = self.namespace_selectors.iter().map(|selector| format!("labelled {selector}"));
            let field = if self.namespaces.is_empty() {
                "spec.serviceAllocation.namespaceSelectors"
            } else {
                "spec.serviceAllocation.namespaces[0]"
            };
            return Some((
                format!("is only for namespaces {}", some(self.namespaces.iter().cloned().chain(labelled))),
                field,
            ));
        }
        let selectors = &self.service_selectors;
        (!selectors.is_empty() && !selectors.iter().any(|selector| selector.matches(service.labels()))).then(|| {
            (
                format!("is only for Services labelled {}", selectors.iter().join(" or ")),
                "spec.serviceAllocation.serviceSelectors",
            )
        })
    }
}

/// From `IPAddressPool` objects and, where they are still read, `AddressPool` objects.
pub fn from_resources<'a>(context: &'a LbContext<'a, '_>, namespace: &str, reads_address_pools: bool) -> Pools<'a> {
    let older = if reads_address_pools { context.specs("AddressPool") } else { Some(Vec::new()) };
    let Some((newer, older)) = context.specs::<PoolSpec>("IPAddressPool").zip(older) else { return Pools::Unknown };
    let ours = newer.into_iter().chain(older).filter(|(object, _)| object.namespace() == namespace);
    let ours = ours.map(|(object, spec)| (object.name().to_string(), object, spec)).collect_vec();
    if ours.is_empty() && !context.knows_all("IPAddressPool", namespace) {
        Pools::Unknown
    } else {
        build(context, ours, "spec.addresses[0]")
    }
}

pub fn from_config_map<'a>(context: &'a LbContext<'a, '_>, map: &'a Found<Other>, config: &LegacyConfig) -> Pools<'a> {
    let pools = config.address_pools.iter().map(|pool| {
        let (addresses, auto_assign) = (pool.addresses.clone(), pool.auto_assign);
        (
            pool.name.clone(),
            map,
            PoolSpec { addresses, auto_assign, avoid_buggy_ips: pool.avoid_buggy_ips, ..PoolSpec::default() },
        )
    });
    build(context, pools.collect(), "data.config")
}

fn build<'a>(
    context: &'a LbContext<'a, '_>,
    specs: Vec<(String, &'a Found<Other>, PoolSpec)>,
    field: &str,
) -> Pools<'a> {
    let mut pools = Vec::new();
    for (name, source, spec) in specs {
        let ranges = spec.addresses.iter().map(|text| Range::parse(text).ok_or(text)).collect();
        let ranges = match ranges {
            Ok(ranges) => ranges,
            Err(text) if text.chars().all(|c| c.is_ascii_hexdigit() || ".:/- ,".contains(c)) => {
                return Pools::Rejected(
                    source,
                    format!("in pool {name}, {text} is neither a CIDR nor a rising range FIRST-LAST"),
                );
            }
            Err(_) => return Pools::Unknown,
        };
        let mut pool = AddressPool::new(context, &name, source, field, ranges, spec.avoid_buggy_ips);
        pool.auto_assign = spec.auto_assign.unwrap_or(true);
        pool.gate = Box::new(move |service| spec.service_allocation.why_closed(context, service));
        pools.push(pool);
    }
    let ranges = pools
        .iter()
        .flat_map(|pool| pool.ranges.iter().map(move |range| (range, pool)))
        .sorted_by_key(|(range, _)| **range);
    let overlap = ranges.tuple_windows().find(|((one, _), (next, _))| one.overlaps(next));
    match overlap {
        Some(((_, one), (_, next))) => {
            Pools::Rejected(next.source, format!("pools {} and {} overlap", one.name, next.name))
        }
        None => Pools::Known(pools),
    }
}
