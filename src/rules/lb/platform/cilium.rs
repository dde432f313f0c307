//! Works out why Cilium's LB-IPAM or Node IPAM does not serve a Service that it takes.

use serde::Deserialize;
use serde_json::json;

use super::diagnose::Diagnose;
use crate::facts::lb::cilium::{BGP_KINDS, Cilium, L2_POLICY, POOL, annotation, condition};
use crate::facts::lb::{ControllerInfo, LbContext, LbService, addresses};
use crate::model::json::items;
use crate::model::{Confidence, Finding, Fix, Found, Labels, Other, Selector, Service, Severity};
use crate::rules::Verdict;
use crate::rules::lb::pool::range::Range;
use crate::rules::lb::pool::{
    self, AddressPool, AddressRequest, Allocator, exhausted, ip_unavailable, no_pool, not_eligible,
};
use crate::rules::lb::{no_eligible_nodes, not_advertised};
use crate::wording::shell;
use crate::wording::words::brief;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CiliumPoolSpec {
    blocks: Vec<AddressBlock>,
    cidrs: Vec<AddressBlock>,
    service_selector: Selector,
    disabled: bool,
    #[serde(rename = "allowFirstLastIPs")]
    allow_first_last: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AddressBlock {
    cidr: String,
    start: String,
    stop: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PolicySpec {
    service_selector: Selector,
    #[serde(rename = "loadBalancerIPs")]
    load_balancer_ips: bool,
}

pub struct CiliumRules<'a> {
    cilium: &'a Cilium<'a>,
    /// `None` if they were not collected or are unreadable.
    pools: Option<Vec<AddressPool<'a>>>,
    /// `None` unless they are all known, and BGP is known to be out of use.
    l2_policies: Option<Vec<(&'a Found<Other>, PolicySpec)>>,
}

impl<'a> CiliumRules<'a> {
    pub fn new(context: &'a LbContext<'a, '_>, cilium: &'a Cilium<'a>) -> Self {
        let uses_bgp = BGP_KINDS.iter().any(|kind| context.objects(kind).next().is_some());
        let knows_bgp =
            cilium.is_off("enable-bgp-control-plane") || BGP_KINDS.iter().all(|kind| context.knows_all(kind, ""));
        let l2_policies =
            context.specs(L2_POLICY).filter(|_| !uses_bgp && knows_bgp && context.knows_all(L2_POLICY, ""));
        Self { cilium, pools: pools(context, &cilium.info), l2_policies }
    }
}

fn pools<'a>(context: &'a LbContext<'a, '_>, info: &ControllerInfo) -> Option<Vec<AddressPool<'a>>> {
    let specs =
        context.specs::<CiliumPoolSpec>(POOL).filter(|specs| !specs.is_empty() || context.knows_all(POOL, ""))?;
    let version = info.version();
    let pools = specs.into_iter().map(|(object, spec)| {
        let keeps_ends = spec.allow_first_last == "No"
            || spec.allow_first_last.is_empty() && version.is_some_and(|version| version < (1, 16, 0));
        let ranges = spec.blocks.iter().chain(&spec.cidrs).map(|block| match block.cidr.is_empty() {
            true => Range::parse(&format!(
                "{}-{}",
                block.start,
                if block.stop.is_empty() { &block.start } else { &block.stop }
            )),
            false if keeps_ends => Range::parse_inner(&block.cidr),
            false => Range::parse(&block.cidr),
        });
        let field = if spec.blocks.is_empty() {
            "spec.cidrs[0].cidr"
        } else if spec.blocks[0].cidr.is_empty() {
            "spec.blocks[0].start"
        } else {
            "spec.blocks[0].cidr"
        };
        let mut pool = AddressPool::new(context, object.name(), object, field, ranges.collect::<Option<_>>()?, false);
        let mut conditions = items(&object.body["status"]["conditions"]).iter();
        let conflicts = conditions.any(|condition| {
            condition["status"] == "True"
                && condition["type"].as_str().is_some_and(|name| name.to_lowercase().contains("conflict"))
        });
        pool.gate = Box::new(move |service| match &spec.service_selector {
            _ if spec.disabled => Some(("is disabled".into(), "spec.disabled")),
            _ if conflicts => Some(("overlaps another pool, so Cilium does not use it".into(), "status.conditions")),
            selector => (!selector.matches(&labels(service)))
                .then(|| (format!("is only for Services matching {selector}"), "spec.serviceSelector")),
        });
        Some(pool)
    });
    pools.collect()
}

/// A Service's labels as Cilium's selectors see them.
fn labels(service: &Found<Service>) -> Labels {
    let implied =
        [("io.kubernetes.service.namespace", service.namespace()), ("io.kubernetes.service.name", service.name())];
    service.labels().iter().chain(implied).collect()
}

impl Diagnose for CiliumRules<'_> {
    fn why_pending(&self, lb: &LbService, verdict: &mut Verdict) -> Option<Finding> {
        if self.cilium.uses_nodes(lb) {
            return no_eligible_nodes::check(lb, lb.context.excludes_all(true));
        }
        let recomputed = match &self.pools {
            Some(pools) if pools.is_empty() => {
                let (cilium, cause) = (&self.cilium.info, format!("Cilium has no {POOL}"));
                Some(no_pool::finding(lb, lb.owner_of(cilium), &cause, no_pool::cilium_pool(cilium)))
            }
            Some(pools) => AddressRequest::for_addresses(lb.service, annotation(lb.service, "ips"))
                .and_then(|request| pool::allocate(lb, pools, &request, self)),
            None => {
                verdict.needs(lb.cluster, POOL, "");
                None
            }
        };
        let Some((index, said)) = condition(lb.service).filter(|(_, condition)| !condition.is_true()) else {
            return recomputed;
        };
        let proof = lb.service.cite(format!("status.conditions[{index}].reason"));
        if let Some(finding) = recomputed {
            return Some(finding.detail("said", brief(&said.message)).cite(proof));
        }
        let code = match said.reason.as_str() {
            "out_of_ips" => &exhausted::CODE,
            "pool_selector_mismatch" => &not_eligible::CODE,
            "no_pool" if said.message.contains("CIDR containing") => &ip_unavailable::CODE,
            "no_pool" => &no_pool::CODE,
            reason if reason.starts_with("already_allocated") => &ip_unavailable::CODE,
            _ => return None,
        };
        Some(pool::reported(lb, code, &said.message, proof))
    }

    fn why_unreachable(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        let pools = self.pools.as_ref()?;
        let pool = addresses(lb.service).find_map(|address| pools.iter().find(|pool| pool.contains(address)))?;
        let misses = self.l2_policies.as_ref()?.iter().map(|(policy, spec)| {
            let (why, field) = match &spec.service_selector {
                _ if !spec.load_balancer_ips => ("does not set loadBalancerIPs".into(), "spec"),
                selector if !selector.matches(&labels(lb.service)) => {
                    (format!("covers only Services matching {selector}"), "spec.serviceSelector")
                }
                _ => return None,
            };
            Some((format!("{} {why}", policy.subject()), policy.cite(field)))
        });
        let policy = json!({"apiVersion": "cilium.io/v2alpha1", "kind": L2_POLICY, "metadata": {"name": "load-balancers"}, "spec": {"loadBalancerIPs": true}});
        let enable = (self.cilium.setting("enable-l2-announcements") != Some("true"))
            .then(|| Fix::advice("The policy needs Cilium's Helm value l2announcements.enabled=true"));
        let root = not_advertised::root(pool, "policy", misses.collect::<Option<_>>()?, policy)
            .confidence(Confidence::Likely)
            .detail("unless", "your routers have a static route to the pool")
            .fixes(enable);
        let root = Finding { severity: Severity::Warning, ..root };
        Some(lb.stopped_by(&not_advertised::CODE, root, "no L2 or BGP policy announces it"))
    }

    fn step_aside(&self) -> Option<Fix> {
        Some(Fix::advice("To keep the other one, set Cilium's Helm value defaultLBServiceIPAM=none"))
    }
}

impl Allocator for CiliumRules<'_> {
    fn needs_one_pool(&self) -> bool {
        false
    }

    fn sharing_key<'s>(&self, service: &'s Service) -> Option<&'s str> {
        annotation(service, "sharing-key").map(|(_, key)| key)
    }

    fn grow(&self, pool: &AddressPool) -> String {
        let list = if pool.source.body["spec"]["blocks"].is_array() { "blocks" } else { "cidrs" };
        let addition = json!([{"op": "add", "path": format!("/spec/{list}/-"), "value": {"cidr": "FILL_IN_CIDR"}}]);
        shell::patch(&pool.source.subject(), "json", &addition)
    }
}

#[cfg(test)]
mod tests {
    use super::{BGP_KINDS, L2_POLICY, POOL};
    use crate::rules::lb::fixtures::*;

    fn cilium() -> Dump {
        bare_metal().running("kube-system/cilium-operator", "quay.io/cilium/operator-generic:v1.17.2", "")
    }

    fn with_pool(spec: &str) -> Dump {
        cilium().with(POOL, "lan", &format!("spec: {{{spec}}}"))
    }

    #[test]
    fn as_a_cni_alone_it_is_no_controller() {
        let dump = cilium().collected(&[POOL]);
        dump.clone().pending("").assert_lb("no-controller", &["kind: CiliumLoadBalancerIPPool"]);
        dump.pending("spec: {loadBalancerClass: io.cilium/l2-announcer}").assert_lb("no-pool", &["cilium.io/v2alpha1"]);
    }

    #[test]
    fn a_class_is_served_only_while_its_feature_is_on() {
        let set = |data: &str| {
            with_pool("blocks: [{cidr: 10.0.9.0/24}]").with(
                "ConfigMap",
                "kube-system/cilium-config",
                &format!("data: {{{data}}}"),
            )
        };
        let bgp = r#""loadBalancerClass":"io.cilium/bgp-control-plane""#;
        set("enable-bgp-control-plane: 'true', default-lb-service-ipam: none")
            .pending("")
            .assert_lb("class-unclaimed", &[bgp]);
        let l2 = "spec: {loadBalancerClass: io.cilium/l2-announcer}";
        set("enable-bgp-control-plane: 'true'")
            .pending(l2)
            .assert_lb("class-unclaimed", &[bgp, "l2announcements.enabled=true"]);
        set("enable-l2-announcements: 'true'").pending(l2).assert_lb("pending-unexplained", &[]);
        set("enable-lb-ipam: 'false'").pending("").assert_lb("no-controller", &["enableLBIPAM=true"]);
    }

    #[test]
    fn recomputes_blocks_and_selectors() {
        let two_held = |spec| with_pool(spec).served("a", "10.0.9.1").served("b", "10.0.9.2").pending("");
        two_held("blocks: [{cidr: 10.0.9.0/30}], allowFirstLastIPs: 'No'")
            .assert_lb("pool-exhausted", &["2 addresses"]);
        two_held("blocks: [{cidr: 10.0.9.0/30}]").assert_lb("pending-unexplained", &[]);
        let selecting = |namespace| {
            format!(
                "blocks: [{{start: 10.0.9.1}}], serviceSelector: {{matchLabels: {{io.kubernetes.service.namespace: {namespace}}}}}"
            )
        };
        with_pool(&selecting("shop")).pending("").assert_lb("pool-not-eligible", &["namespace=shop"]);
        with_pool(&selecting("web")).pending("").assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn the_newest_condition_speaks_when_pools_were_not_collected() {
        let old = "{type: io.cilium/lb-ipam-request-satisfied, status: 'False', reason: no_pool, lastTransitionTime: '2026-01-01T00:00:00Z'}";
        let new = "{type: cilium.io/IPAMRequestSatisfied, status: 'False', reason: out_of_ips, message: ran out, lastTransitionTime: '2026-09-04T00:00:00Z'}";
        Dump::new()
            .pending(&format!("status: {{conditions: [{new}, {old}]}}"))
            .assert_lb("pool-exhausted", &["ran out"]);
    }

    #[test]
    fn an_address_needs_a_policy_where_all_policies_are_known() {
        let dump = with_pool("blocks: [{cidr: 10.0.9.0/24}]").served("site", "10.0.9.1");
        dump.assert_quiet();
        let dump = dump.collected(&BGP_KINDS).collected(&[L2_POLICY]);
        dump.assert_lb("not-advertised", &["static route"]);
        dump.with(L2_POLICY, "all", "spec: {loadBalancerIPs: true}").assert_quiet();
    }
}
