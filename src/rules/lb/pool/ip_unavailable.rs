//! The Service asks for an address that it cannot have.

use std::net::IpAddr;

use serde_json::json;

use super::address_pool::{AddressPool, AddressRequest, Allocator, families};
use super::not_eligible;
use super::range::IpFamily;
use crate::facts::lb::LbService;
use crate::model::{Code, Effect, Finding, Fix, Found, Reason, Service, ServicePort};
use crate::rules::lb::error::invalid_spec;
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "lb.ip-unavailable",
    effect: Effect::NoAddress,
    title: "The requested address is outside every pool, or taken",
    fires: "The Service asks for an address that no pool holds, or that another Service has and cannot share.",
    quiet: "Services that may share: equal sharing keys, no port in common, and policy Cluster or equal selectors.",
    advice: "Ask for a free address in a pool, drop the request, or add the address to a pool.",
};

pub fn check(
    lb: &LbService,
    address: IpAddr,
    field: &str,
    pools: &[AddressPool],
    request: &AddressRequest,
    allocator: &dyn Allocator,
) -> Option<Finding> {
    let withdrawal = match field.strip_prefix("metadata.annotations.") {
        Some(key) => json!({"metadata": {"annotations": {key: null}}}),
        None => json!({"spec": {"loadBalancerIP": null}}),
    };
    let withdraw = Fix::run("Drop the request, so that it gets any free address", lb.patch(withdrawal));
    let contradiction = |cause: String| Some(lb.finding(&invalid_spec::CODE, cause).fix(withdraw.clone()));
    if !families(lb.service).contains(&IpFamily::of(address)) {
        return contradiction(format!("it asks for {address}, but is not an {} Service", IpFamily::of(address)));
    }
    let Some(pool) = pools.iter().find(|pool| pool.contains(address)) else {
        let finding = lb
            .finding(&CODE, format!("it asks for {address}, which is in no pool"))
            .reason(Reason::AddressOutsidePools)
            .value("requested", address)
            .detail("pools", some(pools.iter().map(AddressPool::span)))
            .cite_all(pools.iter().take(3).map(|pool| pool.proof.clone()))
            .fix(withdraw);
        let grow = |pool| Fix::run(format!("Or, if {address} is yours to use, add it to a pool"), allocator.grow(pool));
        return Some(finding.fixes(pools.first().map(grow)));
    };
    if let Some((name, _)) = request.pool.as_ref().filter(|(name, _)| *name != pool.name) {
        return contradiction(format!("it asks for pool {name}, and for {address}, which is in pool {}", pool.name));
    }
    if let Some(closed) = not_eligible::closed(lb, pool, &[], true) {
        return Some(not_eligible::finding(lb, vec![closed], allocator));
    }
    let (holder, why) = obstacle(lb.service, lb.context.holders.get(&address)?, allocator)?;
    let finding = lb
        .finding(&CODE, format!("it asks for {address}, which {} holds", holder.subject()))
        .reason(Reason::AddressTaken)
        .value("requested", address)
        .related([holder.subject()])
        .detail("no sharing", why)
        .cite(holder.cite("status.loadBalancer.ingress[0].ip"))
        .fix(withdraw);
    Some(finding.fix(Fix::advice(
        "Or share it: both need the same sharing key, different ports, and policy Cluster or equal selectors",
    )))
}

/// The first holder that a Service cannot share an address with, and why.
pub fn obstacle<'h>(
    ours: &Service,
    holders: &[&'h Found<Service>],
    allocator: &dyn Allocator,
) -> Option<(&'h Found<Service>, String)> {
    let is_local = |service: &Service| service.spec.external_traffic_policy == "Local";
    holders.iter().find_map(|&theirs| {
        let is_theirs = |port: &&ServicePort| theirs.spec.ports.iter().any(|other| other.clashes_with(port));
        let why = match (
            allocator.sharing_key(ours),
            allocator.sharing_key(theirs),
            ours.spec.ports.iter().find(is_theirs),
        ) {
            (None, ..) | (_, None, _) => "they do not both have a sharing key".into(),
            (Some(one), Some(other), _) if one != other => format!("their sharing keys differ: {one} and {other}"),
            (.., Some(port)) => format!("both use port {}/{}", port.port, port.protocol),
            _ if is_local(ours) != is_local(theirs) => "their externalTrafficPolicy differs".into(),
            _ if is_local(ours) && ours.spec.selector != theirs.spec.selector => {
                "with policy Local their selectors must be equal".into()
            }
            _ => return None,
        };
        Some((theirs, why))
    })
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn asking(address: &str) -> Dump {
        let dump = metallb().pool("lan", "addresses: [10.0.9.0/30], autoAssign: false").served("a", "10.0.9.1");
        dump.pending(&format!("spec: {{loadBalancerIP: '{address}'}}"))
    }

    #[test]
    fn outside_or_taken() {
        asking("10.0.8.1").assert_lb("ip-unavailable", &["10.0.8.1, which is in no pool", r#""loadBalancerIP":null"#]);
        asking("10.0.9.1").assert_lb("ip-unavailable", &["Service web/a holds"]);
        asking("10.0.9.2").assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn sharing_needs_more_than_equal_keys() {
        let key = "metallb.universe.tf/allow-shared-ip: k";
        let dump = asking("10.0.9.1").annotated("a", key).annotated("site", key);
        dump.assert_lb("ip-unavailable", &["both use port 80/TCP"]);
        let dump = dump.pending("spec: {ports: [{port: 80, protocol: UDP}]}");
        dump.assert_lb("pending-unexplained", &[]);
        dump.with("Service", "web/a", "spec: {externalTrafficPolicy: Local}")
            .assert_lb("ip-unavailable", &["externalTrafficPolicy differs"]);
    }

    #[test]
    fn contradictory_requests_are_an_invalid_spec() {
        asking("fd00::1").assert_lb("invalid-spec", &["not an IPv6 Service"]);
        asking("10.0.9.2").annotated("site", "metallb.io/address-pool: dmz").assert_lb("invalid-spec", &["pool dmz"]);
        asking("10.0.9.2")
            .annotated("site", "metallb.io/loadBalancerIPs: 10.0.9.2")
            .assert_lb("invalid-spec", &["both"]);
    }
}
