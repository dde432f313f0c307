//! Every pool that the Service may use is full.

use itertools::Itertools;

use super::address_pool::{AddressPool, Allocator};
use super::not_eligible::ClosedPool;
use super::range::IpFamily;
use crate::facts::lb::LbService;
use crate::model::{Code, Effect, Finding, Fix, Found, Reason, Service};
use crate::rules::lb::findings::root;
use crate::wording::words::{count, some};

pub const CODE: Code = Code {
    id: "lb.pool-exhausted",
    effect: Effect::NoAddress,
    title: "Every pool that the Service may use is full",
    fires: "MetalLB, Cilium or kube-vip has pools that admit the Service, and other Services hold all their \
            addresses. Shared addresses count once.",
    quiet: "`no available IPs` alone, which MetalLB also says when it has no pool, or none that admits the Service.",
    advice: "Add addresses to the pool, delete a Service that is not needed, or share an address.",
};

/// `full` is never empty.
pub fn finding(
    lb: &LbService,
    full: &[&AddressPool],
    closed: Vec<ClosedPool>,
    families: &[IpFamily],
    allocator: &dyn Allocator,
) -> Finding {
    let names = some(full.iter().map(|pool| &pool.name));
    let cause = if full.len() == 1 { format!("pool {names} is full") } else { format!("pools {names} are full") };
    let mut root = root(&CODE, full[0].source.subject(), format!("Address {cause}"))
        .keyed(&format!("{names} {}", some(families)))
        .reason(Reason::PoolFull)
        .value("pools", full.iter().take(5).map(|pool| &pool.name).collect_vec());
    for pool in full.iter().take(5) {
        for held in families.iter().filter(|&&family| pool.free(family) == 0).map(|&family| pool.held(family)) {
            let name = |service: &&Found<Service>| format!("{}/{}", service.namespace(), service.name());
            // Every pending Service comes here, so the cost must not grow with the pool.
            let shown = held
                .iter()
                .take(5)
                .map(|(address, services)| format!("{address} by {}", some(services.iter().map(name))))
                .join(", ");
            let more = held.get(5..).filter(|rest| !rest.is_empty()).map(|rest| format!(" and {} more", rest.len()));
            let size = count(held.len(), "address");
            root = root
                .detail("pool", format!("{} has {size}, all held: {shown}{}", pool.span(), more.unwrap_or_default()));
        }
        root = root.cite(pool.proof.clone());
    }
    let root = root
        .fix(Fix::run("Add unused addresses, outside the DHCP range", allocator.grow(full[0])))
        .fix(Fix::advice("Or delete a Service that is not needed; its address is given out again at once"));
    let has_room = |closed: &&ClosedPool| families.iter().all(|&family| closed.pool.free(family) > 0);
    let spare = closed.iter().filter(has_room).find_map(|closed| closed.pin(lb, allocator));
    lb.stopped_by(&CODE, root, cause).fixes(spare).rule_out(closed.iter().take(5).map(|closed| closed.why.clone()))
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn full() -> Dump {
        metallb()
            .pool("lan", "addresses: [10.0.9.1-10.0.9.2]")
            .served("a", "10.0.9.1")
            .served("b", "10.0.9.2")
            .pending("")
    }

    #[test]
    fn shows_the_arithmetic_and_the_pool_that_is_not_automatic() {
        let dump = full().pool("spare", "addresses: [10.0.8.0/24], autoAssign: false");
        let sum = "lan (10.0.9.1-10.0.9.2) has 2 addresses, all held: 10.0.9.1 by web/a, 10.0.9.2 by web/b";
        dump.assert_lb("pool-exhausted", &[sum, "metallb.io/address-pool=spare"]);
    }

    #[test]
    fn a_shared_address_counts_once_and_may_be_shared_again() {
        full().served("b", "10.0.9.1").assert_lb("pending-unexplained", &[]);
        let key = "metallb.io/allow-shared-ip: k";
        let willing = full().annotated("a", key).annotated("site", key);
        willing.assert_lb("pool-exhausted", &[]);
        willing.pending("spec: {ports: [{port: 53}]}").assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn avoided_addresses_are_not_free() {
        let pool = |avoid| {
            metallb()
                .pool("lan", &format!("addresses: [10.0.9.0/31], avoidBuggyIPs: {avoid}"))
                .served("a", "10.0.9.1")
                .pending("")
        };
        pool(true).assert_lb("pool-exhausted", &["1 address,"]);
        pool(false).assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn dual_stack_needs_both_families_unless_it_only_prefers_them() {
        let dump = metallb().pool("lan", "addresses: [10.0.9.0/24, 'fd00::1/128']").served("a", "fd00::1");
        let asking =
            |policy| dump.clone().pending(&format!("spec: {{ipFamilies: [IPv4, IPv6], ipFamilyPolicy: {policy}}}"));
        asking("RequireDualStack").assert_lb("pool-exhausted", &["fd00::1 by web/a"]);
        asking("PreferDualStack").assert_lb("pending-unexplained", &[]);
    }
}
