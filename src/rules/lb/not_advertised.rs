//! The Service has an address, and nothing announces it to the network.

use serde_json::Value;

use super::findings::{self, apply};
use super::pool::AddressPool;
use crate::model::{Code, Effect, Evidence, Finding, Fix, Reason};

pub const CODE: Code = Code {
    id: "lb.not-advertised",
    effect: Effect::NoAddress,
    title: "Nothing announces the Service's address",
    fires: "MetalLB or Cilium gave it an address, and no L2 or BGP advertisement covers its pool, the Service or any \
            node. A BGP advertisement without a peer counts as none. On Cilium it is a warning, since static routes \
            may do the job.",
    quiet: "An advertisement that names no pool covers them all. MetalLB up to 0.12, where each pool has a protocol. \
            Dumps without the advertisements.",
    advice: "Add an advertisement. Allocation does not need one, so the Service looks healthy without it.",
};

/// `misses` are the advertisements that exist, each with why it does not apply.
pub fn root(pool: &AddressPool, by: &str, misses: Vec<(String, Evidence)>, advertisement: Value) -> Finding {
    let (reasons, proof): (Vec<_>, Vec<_>) = misses.into_iter().take(5).unzip();
    let text = "Announce it on the nodes' own network. If clients are routed to you by BGP, set up a peer and a BGP \
                advertisement instead";
    let subject = pool.source.subject();
    findings::root(&CODE, subject.clone(), format!("{subject} is announced by no L2 or BGP {by}"))
        .reason(Reason::AdvertisementMissing)
        .value("pool", &pool.name)
        .rule_out(reasons)
        .cite_all(proof)
        .cite(pool.proof.clone())
        .fix(Fix::run(text, apply(&[advertisement])))
}
