//! MetalLB's pools are in a ConfigMap, which releases from 0.13 ignore.

use serde::Deserialize;
use serde_json::{Value, json};

use super::no_pool::metallb_object;
use crate::facts::lb::LbService;
use crate::input::{Limits, yaml};
use crate::model::{Code, Effect, Finding, Fix, Found, Other, Reason, lenient};
use crate::rules::lb::findings::{apply, root};
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "lb.legacy-config",
    effect: Effect::NoAddress,
    title: "MetalLB is configured by a ConfigMap that it no longer reads",
    fires: "MetalLB is 0.13 or newer, has no IPAddressPool, and its pools are in a ConfigMap. It says nothing of this. \
            Services that got an address before the upgrade keep it, unannounced.",
    quiet: "MetalLB up to 0.12, where the ConfigMap is right. A leftover ConfigMap beside IPAddressPools.",
    advice: "Apply the same pools as custom resources; the finding has them converted.",
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct LegacyConfig {
    pub address_pools: Vec<LegacyPool>,
    peers: Vec<Value>,
    bgp_communities: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct LegacyPool {
    pub name: String,
    protocol: String,
    pub addresses: Vec<String>,
    pub auto_assign: Option<bool>,
    pub avoid_buggy_ips: bool,
    bgp_advertisements: Vec<Value>,
}

impl LegacyConfig {
    pub fn read(map: &Other) -> Option<Self> {
        let text = map.body["data"]["config"].as_str().filter(|text| text.contains("address-pools"))?;
        lenient::from_value(&yaml::general::parse(text, &Limits::default()).ok()?).ok()
    }

    fn converted(&self, namespace: &str) -> Vec<Value> {
        let mut objects = Vec::new();
        for pool in &self.address_pools {
            let mut spec = json!({"addresses": pool.addresses});
            if pool.auto_assign == Some(false) {
                spec["autoAssign"] = false.into();
            }
            if pool.avoid_buggy_ips {
                spec["avoidBuggyIPs"] = true.into();
            }
            objects.push(metallb_object("IPAddressPool", namespace, &pool.name, spec));
            let kind = if pool.protocol == "bgp" { "BGPAdvertisement" } else { "L2Advertisement" };
            let plain = pool.bgp_advertisements.is_empty().then_some(&Value::Null);
            for (index, old) in pool.bgp_advertisements.iter().chain(plain).enumerate() {
                let mut spec = renamed(old, &ADVERTISEMENT_FIELDS);
                for community in spec.get_mut("communities").and_then(Value::as_array_mut).into_iter().flatten() {
                    *community = community
                        .as_str()
                        .and_then(|alias| self.bgp_communities.get(alias))
                        .unwrap_or(community)
                        .clone();
                }
                spec["ipAddressPools"] = json!([pool.name]);
                let name = if index == 0 { pool.name.clone() } else { format!("{}-{}", pool.name, index + 1) };
                objects.push(metallb_object(kind, namespace, &name, spec));
            }
        }
        for (index, peer) in self.peers.iter().enumerate() {
            let mut spec = renamed(peer, &PEER_FIELDS);
            if peer.get("password").is_some() {
                spec["password"] = "FILL_IN_PASSWORD".into();
            }
            if let Some(selectors) = peer["node-selectors"].as_array() {
                spec["nodeSelectors"] = selectors.iter().map(|selector| renamed(selector, &SELECTOR_FIELDS)).collect();
            }
            objects.push(metallb_object("BGPPeer", namespace, &format!("peer-{}", index + 1), spec));
        }
        objects
    }
}

const ADVERTISEMENT_FIELDS: [(&str, &str); 4] = [
    ("aggregation-length", "aggregationLength"),
    ("aggregation-length-v6", "aggregationLengthV6"),
    ("localpref", "localPref"),
    ("communities", "communities"),
];
const PEER_FIELDS: [(&str, &str); 9] = [
    ("my-asn", "myASN"),
    ("peer-asn", "peerASN"),
    ("peer-address", "peerAddress"),
    ("peer-port", "peerPort"),
    ("source-address", "sourceAddress"),
    ("hold-time", "holdTime"),
    ("keepalive-time", "keepaliveTime"),
    ("router-id", "routerID"),
    ("ebgp-multihop", "ebgpMultiHop"),
];
const SELECTOR_FIELDS: [(&str, &str); 2] = [("match-labels", "matchLabels"), ("match-expressions", "matchExpressions")];

fn renamed(old: &Value, fields: &[(&str, &str)]) -> Value {
    Value::Object(fields.iter().filter_map(|&(from, to)| Some((to.into(), old.get(from)?.clone()))).collect())
}

pub fn finding(lb: &LbService, metallb: &str, namespace: &str, map: &Found<Other>, config: &LegacyConfig) -> Finding {
    let pools = config.address_pools.iter().map(|pool| format!("{} ({})", pool.name, some(&pool.addresses)));
    let has_bfd = config.peers.iter().any(|peer| peer.get("bfd-profile").is_some());
    let root =
        root(&CODE, map.subject(), format!("{} holds the pools, and {metallb} no longer reads it", map.subject()))
            .reason(Reason::PoolMissing)
            .detail("ignored", some(pools))
            .cite(map.cite("data.config").containing("address-pools"))
            .fix(Fix::run("Apply the same configuration as custom resources", apply(&config.converted(namespace))))
            .fixes(has_bfd.then(|| Fix::advice("Its BFD profiles are not converted: add them as BFDProfile objects")));
    lb.stopped_by(&CODE, root, format!("its pools are in {}, which {metallb} no longer reads", map.subject()))
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn configured(version: &str) -> Dump {
        let config = "peers:\n- {peer-address: 10.0.0.254, my-asn: 64500, peer-asn: 64501, password: hunter2}\n\
                      address-pools:\n- {name: lan, protocol: bgp, addresses: [10.0.9.1/32]}\n";
        let data = serde_json::json!({"data": {"config": config}}).to_string();
        bare_metal().metallb(version).with("ConfigMap", "metallb-system/config", &data)
    }

    #[test]
    fn converts_pools_and_peers_without_the_password() {
        let phrases = ["10.0.9.1/32", "kind: BGPAdvertisement", "myASN: 64500", "FILL_IN_PASSWORD"];
        let finding = configured("v0.13.4").pending("").assert_lb("legacy-config", &phrases);
        assert!(!format!("{:?}", finding.fix).contains("hunter2"));
    }

    #[test]
    fn an_address_from_before_the_upgrade_is_no_longer_announced() {
        configured("v0.13.4").served("site", "10.0.9.1").assert_lb("legacy-config", &["cannot be reached"]);
    }

    #[test]
    fn up_to_0_12_the_config_map_is_the_configuration() {
        let dump = configured("v0.12.1").served("a", "10.0.9.1");
        dump.assert_quiet();
        dump.pending("").assert_lb("pool-exhausted", &["edit configmap/config"]);
    }

    #[test]
    fn a_leftover_beside_pools_is_harmless() {
        configured("v0.14.9").pool("lan", "addresses: [10.0.9.0/30]").pending("").assert_lb("pending-unexplained", &[]);
    }
}
