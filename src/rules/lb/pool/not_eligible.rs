//! There are pools, and none is for this Service.

use super::address_pool::{AddressPool, Allocator};
use super::range::IpFamily;
use crate::facts::lb::LbService;
use crate::model::{Code, Effect, Evidence, Finding, Fix, Reason};
use crate::wording::shell;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "lb.pool-not-eligible",
    effect: Effect::NoAddress,
    title: "No pool admits the Service",
    fires: "Each pool is closed to it: autoAssign is off, its selectors or namespaces leave the Service out, it is \
            disabled, or it lacks the address family. Also a requested pool that does not exist.",
    quiet: "A pool with autoAssign off that the Service asks for by name or by address.",
    advice: "Ask for a pool by name, label the Service to match one, or widen the pool.",
};

pub struct ClosedPool<'p> {
    pub pool: &'p AddressPool<'p>,
    pub why: String,
    proof: Evidence,
    way_in: WayIn,
}

enum WayIn {
    Ask,
    Grow,
    Edit,
}

pub fn closed<'p>(
    lb: &LbService,
    pool: &'p AddressPool<'p>,
    families: &[IpFamily],
    is_asked_for: bool,
) -> Option<ClosedPool<'p>> {
    let (why, proof, way_in) = if let Some((why, field)) = (pool.gate)(lb.service) {
        (why, pool.source.cite(field), WayIn::Edit)
    } else if let Some(family) = families.iter().find(|&&family| pool.size(family) == 0) {
        (format!("has no {family} addresses"), pool.proof.clone(), WayIn::Grow)
    } else if !pool.auto_assign && !is_asked_for {
        ("has autoAssign off".into(), pool.source.cite("spec.autoAssign"), WayIn::Ask)
    } else {
        return None;
    };
    Some(ClosedPool { pool, why: format!("pool {} {why}", pool.name), proof, way_in })
}

impl ClosedPool<'_> {
    pub fn pin(&self, lb: &LbService, allocator: &dyn Allocator) -> Option<Fix> {
        let command = allocator.pin(lb, self.pool).filter(|_| matches!(self.way_in, WayIn::Ask))?;
        Some(Fix::run(format!("Ask for pool {} by name, if it is meant for this Service", self.pool.name), command))
    }

    fn fix(&self, lb: &LbService, allocator: &dyn Allocator) -> Fix {
        self.pin(lb, allocator).unwrap_or_else(|| match self.way_in {
            WayIn::Grow => Fix::run("Add addresses of the Service's family", allocator.grow(self.pool)),
            _ => Fix::run(
                format!("Make the Service match pool {}, or open the pool to it", self.pool.name),
                shell::kubectl("edit", &self.pool.source.subject()),
            ),
        })
    }
}

pub fn finding(lb: &LbService, pools: Vec<ClosedPool>, allocator: &dyn Allocator) -> Finding {
    let finding = match pools.as_slice() {
        [only] => lb.finding(&CODE, &only.why),
        several => lb
            .finding(&CODE, "no pool admits it")
            .details("closed", several.iter().take(5).map(|closed| closed.why.clone())),
    };
    finding
        .reason(Reason::PoolClosed)
        .related(pools.iter().take(5).map(|closed| closed.pool.source.subject()))
        .cite_all(pools.iter().take(5).map(|closed| closed.proof.clone()))
        .fixes(pools.iter().take(2).map(|closed| closed.fix(lb, allocator)))
}

pub fn unknown(lb: &LbService, name: &str, pools: &[AddressPool], allocator: &dyn Allocator) -> Finding {
    let nearest = pools.iter().min_by_key(|pool| strsim::levenshtein(&pool.name, name));
    let fix = nearest
        .and_then(|pool| Some(Fix::run(format!("Ask for pool {} instead", pool.name), allocator.pin(lb, pool)?)));
    lb.finding(&CODE, format!("it asks for pool {name}, which does not exist"))
        .reason(Reason::PoolMissing)
        .value("pool", name)
        .detail("pools", some(pools.iter().map(AddressPool::span)))
        .fixes(fix)
        .fix(Fix::advice(format!("Or create pool {name}")))
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn with_pool(fields: &str) -> Dump {
        metallb().pool("lan", &format!("addresses: [10.0.9.0/30], {fields}")).pending("")
    }

    #[test]
    fn a_manual_pool_serves_only_those_who_ask() {
        let dump = with_pool("autoAssign: false");
        dump.assert_lb("pool-not-eligible", &["autoAssign off", "metallb.io/address-pool=lan"]);
        dump.clone().annotated("site", "metallb.universe.tf/address-pool: lan").assert_lb("pending-unexplained", &[]);
        dump.annotated("site", "metallb.io/address-pool: lna")
            .assert_lb("pool-not-eligible", &["pool lna, which does not exist"]);
    }

    #[test]
    fn an_older_release_ignores_the_newer_annotation() {
        let dump = with_pool("autoAssign: false").metallb("v0.14.5").annotated("site", "metallb.io/address-pool: lan");
        dump.assert_lb("pool-not-eligible", &["metallb.universe.tf/address-pool=lan", "only from 0.14.9"]);
    }

    #[test]
    fn service_allocation_needs_the_namespace_and_the_labels() {
        with_pool("serviceAllocation: {namespaces: [shop]}").assert_lb("pool-not-eligible", &["namespaces shop"]);
        let selective =
            with_pool("serviceAllocation: {namespaces: [web], serviceSelectors: [{matchLabels: {tier: edge}}]}");
        selective.assert_lb("pool-not-eligible", &["tier=edge"]);
        selective.pending("metadata: {labels: {tier: edge}}").assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn a_namespace_selector_is_judged_only_with_the_namespace() {
        let dump = with_pool("serviceAllocation: {namespaceSelectors: [{matchLabels: {team: a}}]}");
        dump.assert_lb("pending-unexplained", &[]);
        dump.with("Namespace", "web", "metadata: {labels: {team: b}}").assert_lb("pool-not-eligible", &["team=a"]);
    }

    #[test]
    fn the_family_must_match() {
        with_pool("").pending("spec: {ipFamilies: [IPv6]}").assert_lb("pool-not-eligible", &["no IPv6 addresses"]);
    }
}
