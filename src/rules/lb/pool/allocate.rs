//! Recomputes the allocation from address pools. Allocators' events expire, and say the same for different faults.

use super::address_pool::{AddressPool, AddressRequest, Allocator, families};
use super::range::IpFamily;
use super::{exhausted, ip_unavailable, no_pool, not_eligible};
use crate::facts::lb::LbService;
use crate::model::{Code, Confidence, Evidence, Finding, Fix, Reason};
use crate::wording::words::brief;

/// Why a Service cannot have an address from these pools; `None` if it can.
pub fn allocate(
    lb: &LbService,
    pools: &[AddressPool],
    request: &AddressRequest,
    allocator: &dyn Allocator,
) -> Option<Finding> {
    if let Some((addresses, field)) = &request.addresses {
        let finding =
            addresses.iter().find_map(|&address| ip_unavailable::check(lb, address, field, pools, request, allocator));
        return Some(finding?.cite(lb.service.cite(field)));
    }
    let wanted = families(lb.service);
    let attempt = |families: &[IpFamily]| pick(lb, pools, request, families, allocator);
    if lb.service.spec.ip_family_policy == "PreferDualStack" {
        wanted
            .chunks(1)
            .map(attempt)
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .min_by_key(|finding| finding.code != exhausted::CODE.id)
    } else if allocator.needs_one_pool() {
        attempt(&wanted)
    } else {
        wanted.chunks(1).find_map(attempt)
    }
}

fn pick(
    lb: &LbService,
    pools: &[AddressPool],
    request: &AddressRequest,
    families: &[IpFamily],
    allocator: &dyn Allocator,
) -> Option<Finding> {
    let asked = request.pool.as_ref().map(|(name, _)| *name);
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    for pool in pools.iter().filter(|pool| asked.is_none_or(|name| name == pool.name)) {
        match not_eligible::closed(lb, pool, families, asked.is_some()) {
            Some(pool) => closed.push(pool),
            None => open.push(pool),
        }
    }
    let can_share = |pool: &AddressPool, family| {
        allocator.sharing_key(lb.service).is_some()
            && pool
                .held(family)
                .iter()
                .any(|(_, holders)| ip_unavailable::obstacle(lb.service, holders, allocator).is_none())
    };
    if open.iter().any(|pool| families.iter().all(|&family| pool.free(family) > 0 || can_share(pool, family))) {
        return None;
    }
    let finding = match (asked, open.is_empty()) {
        (Some(name), true) if closed.is_empty() => not_eligible::unknown(lb, name, pools, allocator),
        (_, true) => not_eligible::finding(lb, closed, allocator),
        (_, false) => exhausted::finding(lb, &open, closed, families, allocator),
    };
    Some(finding.cite_all(request.pool.as_ref().map(|(_, field)| lb.service.cite(field))))
}

/// A finding on the allocator's own word, for when the pools cannot be recomputed.
pub fn reported(lb: &LbService, code: &'static Code, said: &str, proof: Evidence) -> Finding {
    let mut cause = code.title.to_string();
    cause.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    let advice = Fix::advice(code.advice.trim_end_matches('.'));
    let fill = |finding: Finding| {
        finding
            .confidence(Confidence::Likely)
            .value("error", brief(said))
            .detail("said", brief(said))
            .cite(proof)
            .fix(advice)
    };
    let shared = [(&exhausted::CODE, Reason::PoolFull), (&no_pool::CODE, Reason::PoolMissing)];
    match shared.iter().find(|(shared, _)| shared.id == code.id) {
        Some((_, reason)) => lb.sharing(code, lb.cluster.subject(), &cause, |root| fill(root).reason(*reason)),
        None => fill(lb.finding(code, cause)),
    }
}
