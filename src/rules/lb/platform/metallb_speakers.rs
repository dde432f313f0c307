//! Checks whether MetalLB announces an address that it has given out.

use serde::Deserialize;
use serde_json::json;

use crate::facts::lb::nodes::EXCLUDE_LABEL;
use crate::facts::lb::{Install, LbContext, LbService, Version, addresses};
use crate::model::{Finding, Found, Labels, Node, Other, Selector};
use crate::rules::Verdict;
use crate::rules::lb::pool::AddressPool;
use crate::rules::lb::pool::no_pool::metallb_object;
use crate::rules::lb::{controller_unhealthy, no_eligible_nodes, not_advertised};
use crate::wording::words::some;

const KINDS: [&str; 2] = ["L2Advertisement", "BGPAdvertisement"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AdvertisementSpec {
    ip_address_pools: Vec<String>,
    ip_address_pool_selectors: Vec<Selector>,
    node_selectors: Vec<Selector>,
    service_selectors: Vec<Selector>,
}

struct Advertisement<'a> {
    object: &'a Found<Other>,
    spec: AdvertisementSpec,
    /// Why it announces nothing at all, and the field that shows it.
    defect: Option<(String, &'static str)>,
}

pub struct Speakers<'a> {
    namespace: &'a str,
    install: Option<Install<'a>>,
    /// `None` if one is unreadable.
    advertisements: Option<Vec<Advertisement<'a>>>,
    /// The speakers' nodes, if the exclusion label silences them all.
    silenced: Vec<&'a Found<Node>>,
    knows_advertisements: bool,
}

fn selects(selectors: &[Selector], labels: &Labels) -> bool {
    selectors.iter().any(|selector| selector.matches(labels))
}

impl<'a> Speakers<'a> {
    pub fn new(
        context: &LbContext<'a, '_>,
        namespace: &'a str,
        install: Option<Install<'a>>,
        version: Option<Version>,
    ) -> Self {
        let lacks_peers = context.knows_all("BGPPeer", namespace)
            && !context.objects("BGPPeer").any(|peer| peer.namespace() == namespace);
        let nodes = context.nodes();
        let judge = |(object, spec): (&'a Found<Other>, AdvertisementSpec)| {
            let defect = if object.namespace() != namespace {
                Some((format!("is not in MetalLB's namespace {namespace}"), "metadata.namespace"))
            } else if object.kind == "BGPAdvertisement" && lacks_peers {
                Some(("has no BGPPeer to talk to".into(), "metadata.name"))
            } else {
                let is_narrowed = !spec.node_selectors.is_empty() && !nodes.is_empty();
                (is_narrowed && !nodes.iter().any(|node| selects(&spec.node_selectors, node.labels())))
                    .then(|| (format!("selects no node ({})", some(&spec.node_selectors)), "spec.nodeSelectors"))
            };
            Advertisement { object, spec, defect }
        };
        let specs: Option<Vec<_>> = KINDS.iter().map(|kind| context.specs::<AdvertisementSpec>(kind)).collect();
        let advertisements = specs.map(|specs| specs.into_iter().flatten().map(judge).collect());

        let honouring = install.as_ref().filter(|install| {
            version.is_some_and(|version| version >= (0, 14, 2))
                && install.program.flag("ignore-exclude-lb") != Some("true")
        });
        let mut silenced: Vec<_> = match honouring {
            Some(install) if install.pods.is_empty() => nodes.iter().collect(),
            Some(install) => install.pods.iter().filter_map(|pod| context.cluster.node(&pod.spec.node_name)).collect(),
            None => Vec::new(),
        };
        if !silenced.iter().all(|node| node.labels().has(EXCLUDE_LABEL)) {
            silenced.clear();
        }
        let knows_advertisements = KINDS.iter().all(|kind| context.knows_all(kind, namespace));
        Self { namespace, install, advertisements, silenced, knows_advertisements }
    }

    pub fn check(&self, lb: &LbService, pools: &[AddressPool], verdict: &mut Verdict) -> Option<Finding> {
        let pool = addresses(lb.service).find_map(|address| pools.iter().find(|pool| pool.contains(address)))?;
        let down =
            self.install.as_ref().and_then(|install| controller_unhealthy::check(lb, "MetalLB's speaker", install));
        down.or_else(|| self.unadvertised(lb, pool, verdict))
            .or_else(|| no_eligible_nodes::all_excluded(lb, self.silenced.iter().copied()))
    }

    fn unadvertised(&self, lb: &LbService, pool: &AddressPool, verdict: &mut Verdict) -> Option<Finding> {
        // The older kinds of pool carry their own protocol.
        if pool.source.kind != "IPAddressPool" {
            return None;
        }
        let misses = self.advertisements.as_ref()?.iter().map(|advertisement| {
            let (why, field) = advertisement.miss(lb, pool)?;
            Some((format!("{} {why}", advertisement.object.subject()), advertisement.object.cite(field)))
        });
        let misses = misses.collect::<Option<Vec<_>>>()?;
        if !self.knows_advertisements {
            for kind in KINDS {
                verdict.needs(lb.cluster, kind, self.namespace);
            }
            return None;
        }
        let spec = json!({"ipAddressPools": [pool.name]});
        let advertisement = metallb_object("L2Advertisement", self.namespace, &format!("{}-l2", pool.name), spec);
        let cause = format!("no L2 or BGP advertisement announces pool {}", pool.name);
        Some(lb.stopped_by(
            &not_advertised::CODE,
            not_advertised::root(pool, "advertisement", misses, advertisement),
            cause,
        ))
    }
}

impl Advertisement<'_> {
    fn miss(&self, lb: &LbService, pool: &AddressPool) -> Option<(String, &'static str)> {
        let AdvertisementSpec {
            ip_address_pools: names, ip_address_pool_selectors: selectors, service_selectors, ..
        } = &self.spec;
        let is_for_all = names.is_empty() && selectors.is_empty();
        if !is_for_all && !names.contains(&pool.name) && !selects(selectors, pool.source.labels()) {
            let covered = names.iter().cloned().chain(selectors.iter().map(|selector| format!("labelled {selector}")));
            let field = if names.is_empty() { "spec.ipAddressPoolSelectors" } else { "spec.ipAddressPools[0]" };
            return Some((format!("covers only pools {}", some(covered)), field));
        }
        if !service_selectors.is_empty() && !selects(service_selectors, lb.service.labels()) {
            return Some((
                format!("covers only Services labelled {}", some(service_selectors)),
                "spec.serviceSelectors",
            ));
        }
        self.defect.clone()
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn served(version: &str) -> Dump {
        bare_metal().metallb(version).pool("lan", "addresses: [10.0.9.0/30]").served("site", "10.0.9.1")
    }

    fn advertised(spec: &str) -> Dump {
        served("v0.14.9").with("L2Advertisement", "metallb-system/l2", &format!("spec: {{{spec}}}"))
    }

    #[test]
    fn an_advertisement_must_cover_the_pool_and_a_node() {
        served("v0.14.9").assert_lb("not-advertised", &["kind: L2Advertisement"]);
        advertised("ipAddressPools: [dmz]").assert_lb("not-advertised", &["covers only pools dmz"]);
        advertised("nodeSelectors: [{matchLabels: {edge: 'yes'}}]").assert_lb("not-advertised", &["selects no node"]);
        advertised("").assert_quiet();
        advertised("ipAddressPools: [dmz], ipAddressPoolSelectors: [{}]").assert_quiet();
    }

    #[test]
    fn bgp_needs_a_peer() {
        let dump = served("v0.14.9").with("BGPAdvertisement", "metallb-system/bgp", "spec: {}");
        dump.assert_quiet();
        dump.collected(&["BGPPeer"]).assert_lb("not-advertised", &["no BGPPeer"]);
    }

    #[test]
    fn advertisements_that_were_not_collected_may_exist() {
        let dump = bare_metal().running("metallb-system/c", "metallb/controller:v0.14.9", "");
        dump.pool("lan", "addresses: [10.0.9.0/30]").served("site", "10.0.9.1").assert_quiet();
    }

    #[test]
    fn speakers_honour_the_exclusion_label_from_0_14_2() {
        let dump = advertised("").node(EXCLUDED);
        dump.assert_lb("no-eligible-nodes", &[]);
        dump.clone().metallb("v0.13.12").assert_quiet();
        dump.running("metallb-system/speaker", "metallb/speaker:v0.14.9", "args: [--ignore-exclude-lb]").assert_quiet();
    }

    #[test]
    fn no_ready_speaker_means_no_announcement() {
        advertised("")
            .with("Pod", "metallb-system/speaker", NOT_READY)
            .assert_lb("controller-unhealthy", &["speaker is down"]);
    }
}
