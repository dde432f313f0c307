//! Works out why MetalLB's controller gives a Service no address.

use serde_json::json;

use super::diagnose::Diagnose;
use super::metallb_config::{self, Pools};
use super::metallb_speakers::Speakers;
use crate::facts::lb::metallb::{MetalLb, PREFIXES};
use crate::facts::lb::{LbContext, LbController, LbService};
use crate::model::{Confidence, Event, Finding, Fix, Found, Other, Reason, Service};
use crate::rules::Verdict;
use crate::rules::lb::controller_unhealthy;
use crate::rules::lb::error::invalid_spec;
use crate::rules::lb::findings::apply;
use crate::rules::lb::pool::legacy_config::{self, LegacyConfig};
use crate::rules::lb::pool::no_pool::{self, RANGE, metallb_object, metallb_pool};
use crate::rules::lb::pool::{self, AddressPool, AddressRequest, Allocator, exhausted, ip_unavailable, not_eligible};
use crate::wording::shell::{self, sh};
use crate::wording::words::brief;

pub struct MetalLbRules<'a> {
    metallb: &'a MetalLb<'a>,
    config_map: Option<(&'a Found<Other>, LegacyConfig)>,
    pools: Pools<'a>,
    speakers: Speakers<'a>,
}

impl<'a> MetalLbRules<'a> {
    pub fn new(context: &'a LbContext<'a, '_>, metallb: &'a MetalLb<'a>) -> Self {
        let &MetalLb { namespace, version, legacy_map, .. } = metallb;
        let is_read =
            |map: &&Found<Other>| map.namespace() == namespace && legacy_map.is_none_or(|name| map.name() == name);
        let config_map =
            context.objects("ConfigMap").filter(is_read).find_map(|map| Some((map, LegacyConfig::read(map)?)));
        let pools = match &config_map {
            _ if legacy_map.is_none() => {
                metallb_config::from_resources(context, namespace, version.is_some_and(|version| version < (0, 14, 2)))
            }
            Some((map, config)) => metallb_config::from_config_map(context, map, config),
            None if context.cluster.coverage.is_complete("ConfigMap", namespace)
                && !context.objects("ConfigMap").any(|map| is_read(&map)) =>
            {
                Pools::Known(Vec::new())
            }
            None => Pools::Unknown,
        };
        Self {
            metallb,
            config_map,
            pools,
            speakers: Speakers::new(context, namespace, metallb.speaker.clone(), version),
        }
    }

    fn recompute(&self, lb: &LbService, pools: &[AddressPool]) -> Option<Finding> {
        let listed = self.metallb.annotation(lb.service, "loadBalancerIPs");
        if let Some((key, _)) = listed.filter(|_| !lb.service.spec.load_balancer_ip.is_empty()) {
            let finding =
                lb.finding(&invalid_spec::CODE, format!("MetalLB refuses to have both spec.loadBalancerIP and {key}"));
            let fix = Fix::run("Keep the annotation only", lb.patch(json!({"spec": {"loadBalancerIP": null}})));
            return Some(finding.cite(lb.service.cite("spec.loadBalancerIP")).cite(lb.cite_annotation(key)).fix(fix));
        }
        let pool = self
            .metallb
            .annotation(lb.service, "address-pool")
            .map(|(key, name)| (name, format!("metadata.annotations.{key}")));
        let finding = pool::allocate(
            lb,
            pools,
            &AddressRequest { pool, ..AddressRequest::for_addresses(lb.service, listed)? },
            self,
        )?;
        let unread = lb
            .service
            .metadata
            .annotations
            .iter()
            .filter(|(key, _)| key.starts_with(PREFIXES[0]) && self.metallb.prefixes().len() == 1);
        Some(
            finding.details(
                "ignored",
                unread.map(|(key, _)| format!("{key}: MetalLB reads this prefix only from 0.14.9")),
            ),
        )
    }

    fn without_pools(&self, lb: &LbService) -> Finding {
        let MetalLb { info, namespace, legacy_map, .. } = self.metallb;
        if let Some(map_name) = legacy_map {
            let config = format!("address-pools:\n- name: default\n  protocol: layer2\n  addresses:\n  - {RANGE}\n");
            let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": map_name, "namespace": namespace}, "data": {"config": config}});
            let cause = format!("{} reads pools only from ConfigMap {namespace}/{map_name}, and finds none", info.name);
            return no_pool::finding(lb, lb.owner_of(info), &cause, apply(&[map]));
        }
        if let Some((map, config)) = &self.config_map {
            return legacy_config::finding(lb, &info.name, namespace, map, config);
        }
        let Some(stray) = lb.context.objects("IPAddressPool").next() else {
            let cause = format!("MetalLB has no IPAddressPool in {namespace}");
            return no_pool::finding(lb, lb.owner_of(info), &cause, metallb_pool(namespace));
        };
        let moved = [
            metallb_object("IPAddressPool", namespace, stray.name(), stray.body["spec"].clone()),
            metallb_object("L2Advertisement", namespace, stray.name(), json!({"ipAddressPools": [stray.name()]})),
        ];
        let cause = format!("MetalLB reads pools only in {namespace}, so it does not see {}", stray.subject());
        let fix = Fix::run("Create the pool and its advertisement in MetalLB's namespace", apply(&moved));
        lb.sharing(&no_pool::CODE, stray.subject(), &cause, |root| {
            root.reason(Reason::PoolNamespace).cite(stray.cite("metadata.namespace")).fix(fix)
        })
    }

    /// What an event proves without the pools. `no available IPs` alone proves nothing.
    fn reported(lb: &LbService, event: &Found<Event>) -> Option<Finding> {
        let meanings = [
            ("no available IPs in pool", &exhausted::CODE),
            ("unknown pool", &not_eligible::CODE),
            ("not compatible for ip assignment", &not_eligible::CODE),
            ("is not allowed in config", &ip_unavailable::CODE),
            ("address also in use by", &ip_unavailable::CODE),
            ("is already in use on", &ip_unavailable::CODE),
            ("does not match the ipFamily", &invalid_spec::CODE),
            ("is not compatible with requested address pool", &invalid_spec::CODE),
            ("can not have both", &invalid_spec::CODE),
            ("invalid", &invalid_spec::CODE),
        ];
        let (_, code) = meanings.iter().find(|(phrase, _)| event.text().contains(phrase))?;
        Some(pool::reported(lb, code, event.text(), event.cite_text()))
    }
}

impl Diagnose for MetalLbRules<'_> {
    fn why_pending(&self, lb: &LbService, verdict: &mut Verdict) -> Option<Finding> {
        if self.metallb.info.install.is_none() && lb.context.sees_controllers {
            let fix = Fix::advice("Apply MetalLB's manifest or chart again, in the version that its speakers run");
            let cause = "MetalLB has speakers, but no controller";
            return Some(lb.sharing(&controller_unhealthy::CODE, lb.cluster.subject(), cause, |root| {
                root.reason(Reason::ControllerMissing).fix(fix)
            }));
        }
        let failure =
            lb.last_event(|event| matches!(&*event.reason, "AllocationFailed" | "LoadBalancerFailed" | "IPAllocated"));
        let failure = failure.filter(|event| event.is_warning());
        let recomputed = match &self.pools {
            Pools::Known(pools) if pools.is_empty() => Some(self.without_pools(lb)),
            Pools::Known(pools) => self.recompute(lb, pools),
            Pools::Rejected(source, why) => {
                let proof =
                    source.cite(if self.metallb.legacy_map.is_some() { "data.config" } else { "spec.addresses[0]" });
                let edit = shell::kubectl("edit", &source.subject());
                let fix = Fix::run("Correct the addresses; a single one is written with /32", edit);
                let cause = format!("MetalLB rejects its configuration: {why}");
                Some(lb.sharing(&no_pool::CODE, source.subject(), &cause, |root| {
                    root.reason(Reason::PoolInvalid).cite(proof).fix(fix)
                }))
            }
            Pools::Unknown => {
                let is_listed = verdict.needs(
                    lb.cluster,
                    if self.metallb.legacy_map.is_some() { "ConfigMap" } else { "IPAddressPool" },
                    self.metallb.namespace,
                );
                let is_ignored = self.config_map.is_some()
                    && self.metallb.legacy_map.is_none()
                    && !is_listed
                    && lb.context.holders.is_empty();
                is_ignored.then(|| self.without_pools(lb).confidence(Confidence::Possible))
            }
        };
        match recomputed {
            Some(finding) => Some(
                finding
                    .details("said", failure.map(|event| brief(event.text())))
                    .cite_all(failure.map(Found::cite_text)),
            ),
            None => Self::reported(lb, failure?),
        }
    }

    fn why_unreachable(&self, lb: &LbService, verdict: &mut Verdict) -> Option<Finding> {
        match &self.pools {
            Pools::Known(pools) if pools.is_empty() => (self.config_map.is_some() || self.metallb.mark(lb).is_some())
                .then(|| self.without_pools(lb).confidence(Confidence::Likely)),
            Pools::Known(pools) => self.speakers.check(lb, pools, verdict),
            Pools::Unknown | Pools::Rejected(..) => None,
        }
    }

    fn step_aside(&self) -> Option<Fix> {
        Some(Fix::advice(
            "To keep the other one, start MetalLB's controller and speakers with --lb-class, and set that class on the Services meant for MetalLB",
        ))
    }

    fn next_step(&self) -> Option<Fix> {
        let kinds = if self.metallb.legacy_map.is_some() { "configmaps" } else { "ipaddresspools.metallb.io" };
        Some(Fix::run(
            "Check that a pool admits the Service and has a free address",
            sh!("kubectl -n {} get {} -o yaml", self.metallb.namespace, kinds),
        ))
    }
}

impl Allocator for MetalLbRules<'_> {
    fn needs_one_pool(&self) -> bool {
        true
    }

    fn sharing_key<'s>(&self, service: &'s Service) -> Option<&'s str> {
        self.metallb.annotation(service, "allow-shared-ip").map(|(_, key)| key).filter(|key| !key.is_empty())
    }

    fn grow(&self, pool: &AddressPool) -> String {
        match self.metallb.legacy_map.is_some() {
            true => shell::kubectl("edit", &pool.source.subject()),
            false => shell::patch(
                &pool.source.subject(),
                "json",
                &json!([{"op": "add", "path": "/spec/addresses/-", "value": RANGE}]),
            ),
        }
    }

    fn pin(&self, lb: &LbService, pool: &AddressPool) -> Option<String> {
        // Every release reads the older prefix.
        let prefix = if self.metallb.version.is_some() { self.metallb.prefixes()[0] } else { PREFIXES[1] };
        let key = self
            .metallb
            .annotation(lb.service, "address-pool")
            .map_or_else(|| format!("{prefix}address-pool"), |(key, _)| key.into());
        Some(lb.annotate(&[(&key, &pool.name)]))
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn is_recognised_under_another_image_name() {
        let pod = "{metadata: {labels: {app: metallb}}, spec: {containers: [{name: controller, image: 'corp/lb-7@sha256:ab'}]}}";
        let dump =
            bare_metal().running("net/x", "corp/lb-7", "").with("Pod", "net/x", pod).collected(&["IPAddressPool"]);
        dump.pending("").assert_lb("no-pool", &["no IPAddressPool in net"]);
    }

    #[test]
    fn frr_k8s_is_not_its_controller() {
        let frr = "spec: {containers: [{name: controller, image: 'quay.io/metallb/frr-k8s:v0.0.25'}]}";
        let beside =
            |pod| metallb().running(pod, "x", "").with("Pod", pod, frr).pool("lan", "addresses: [10.0.9.1/32]");
        let own_namespace = beside("frr-k8s-system/frr")
            .served("a", "10.0.9.1")
            .annotated("a", "metallb.io/ip-allocated-from-pool: lan");
        own_namespace.assert_quiet();
        own_namespace.pending("").assert_lb("pool-exhausted", &[]);
        let down = beside("metallb-system/a-frr").with("Pod", "metallb-system/controller", NOT_READY);
        down.pending("").assert_lb("controller-unhealthy", &["MetalLB v0.14.9 is down"]);
    }

    #[test]
    fn an_event_speaks_for_a_controller_outside_the_dump() {
        let said = r#"Failed to allocate IP for "web/site": ["10.0.8.1"] is not allowed in config"#;
        Dump::new()
            .pending("")
            .warning("Service", "web/site", "AllocationFailed", said)
            .assert_lb("ip-unavailable", &["10.0.8.1"]);
    }

    #[test]
    fn speakers_alone_allocate_nothing_and_leftover_pools_are_no_controller() {
        let speaker = bare_metal().running("lb/speaker", "quay.io/metallb/speaker:v0.14.9", "");
        speaker.pending("").assert_lb("controller-unhealthy", &["no controller"]);
        bare_metal().pool("lan", "addresses: [10.0.9.0/30]").pending("").assert_lb("no-controller", &[]);
    }

    #[test]
    fn an_old_release_without_its_config_map_has_no_pool() {
        let dump = bare_metal().metallb("v0.12.1").pool("lan", "addresses: [10.0.9.0/30]").pending("");
        dump.assert_lb("no-pool", &["only from ConfigMap metallb-system/config", "address-pools:"]);
    }
}
