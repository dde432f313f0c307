//! Links a failing call to the nodes and the network between its two ends.

use itertools::Itertools;

use crate::facts::Facts;
use crate::facts::dependencies::Call;
use crate::model::{Effect, Finding, Subject};

/// For a connection that fails though both ends look well.
pub fn suspect<'a>(facts: &Facts<'a>, call: &Call<'a>, finding: Finding) -> Finding {
    let servers = call.servers(facts);
    if servers.is_empty() && call.target.service().is_none() && !call.sign().is_some_and(|sign| sign.is_lookup()) {
        return finding;
    }
    let nodes = servers.iter().chain([&call.pod]).map(|pod| Subject::node(&pod.spec.node_name)).unique();
    let owners = servers.iter().map(|pod| facts.top_owner(pod)).unique().filter(|owner| *owner != call.client);
    finding
        .perhaps_because_of(nodes, &[Effect::NodeDown])
        .perhaps_because_of(owners, &[Effect::PodsFail, Effect::Blocks])
}
