//! Works out why kube-vip does not serve a Service. Its cloud provider has to pick an address, and then its agents
//! have to announce it.

use serde_json::json;

use super::diagnose::Diagnose;
use crate::facts::lb::LbService;
use crate::facts::lb::kube_vip::{ADDRESSES, KubeVip, is_chosen};
use crate::model::{Finding, Fix, Reason, Service, find};
use crate::rules::Verdict;
use crate::rules::lb::passed_over::ENABLE_KUBE_VIP;
use crate::rules::lb::pool::range::Range;
use crate::rules::lb::pool::{self, AddressPool, AddressRequest, Allocator, exhausted, no_pool};
use crate::rules::lb::{controller_unhealthy, no_controller};
use crate::wording::shell::{self, sh};

fn recompute(kube_vip: &KubeVip, lb: &LbService, verdict: &mut Verdict) -> Option<Finding> {
    let namespace = lb.service.namespace();
    let keys = [format!("cidr-{namespace}"), "cidr-global".into(), format!("range-{namespace}"), "range-global".into()];
    let none = |create| {
        no_pool::finding(
            lb,
            kube_vip.map_name.clone(),
            &format!("{} has no pool for namespace {namespace}, and no global one", kube_vip.map_name),
            create,
        )
    };
    let Some(map) =
        find(&lb.cluster.snapshot.others, "ConfigMap", kube_vip.map_name.namespace(), &kube_vip.map_name.name)
    else {
        let create = sh!(
            "kubectl -n {} create configmap --from-literal {} {}",
            kube_vip.map_name.namespace(),
            format!("range-global={}", no_pool::RANGE),
            shell::name(&kube_vip.map_name.name, "FILL_IN_NAME")
        );
        return verdict.needs(lb.cluster, "ConfigMap", kube_vip.map_name.namespace()).then(|| none(create));
    };
    let data = verdict.shows(map, "data").then_some(&map.body["data"])?;
    let Some((key, list)) = keys.iter().find_map(|key| Some((key, data[key].as_str()?))) else {
        let add = shell::patch(&kube_vip.map_name, "merge", &json!({"data": {"range-global": no_pool::RANGE}}));
        return Some(none(add).cite(map.cite("metadata.name")));
    };
    let is_true = |key: &str| data[key] == "true";
    // With sharing on, a full pool may still serve it.
    if is_true(&format!("allow-share-{namespace}")) || is_true("allow-share-global") {
        return None;
    }
    let parse = if is_true("skip-end-ips-in-cidr") { Range::parse_inner } else { Range::parse };
    let pool = AddressPool::new(
        lb.context,
        key,
        map,
        &format!("data.{key}"),
        list.split(',').map(parse).collect::<Option<_>>()?,
        true,
    );
    pool::allocate(lb, &[pool], &AddressRequest::default(), kube_vip)
}

fn reported(lb: &LbService) -> Option<Finding> {
    let event = lb.last_event(|event| event.is_warning() && event.reason.contains("LoadBalancer"))?;
    let meanings =
        [("no address pools could be found", &no_pool::CODE), ("no addresses available in", &exhausted::CODE)];
    let (_, code) = meanings.iter().find(|(phrase, _)| event.text().contains(phrase))?;
    Some(pool::reported(lb, code, event.text(), event.cite_text()))
}

impl Diagnose for &KubeVip<'_> {
    fn why_pending(&self, lb: &LbService, verdict: &mut Verdict) -> Option<Finding> {
        let lacking = |cause, fix| {
            lb.context.sees_controllers.then(|| {
                lb.sharing(&no_controller::CODE, lb.owner_of(&self.info), cause, |root| {
                    root.reason(Reason::ControllerMissing).fix(fix)
                })
            })
        };
        match (is_chosen(lb), &self.provider, &self.agent) {
            (true, _, Some(agent)) => controller_unhealthy::check(lb, "kube-vip", agent),
            (true, _, None) => {
                lacking("an address is chosen, but no kube-vip pod serves Services", Fix::advice(ENABLE_KUBE_VIP))
            }
            (false, Some(_), _) => recompute(self, lb, verdict).or_else(|| reported(lb)),
            (false, None, _) => {
                let fix = Fix::run(
                    "Install kube-vip-cloud-provider, or choose an unused address yourself",
                    lb.annotate(&[(ADDRESSES, "FILL_IN_IP")]),
                );
                lacking("kube-vip announces addresses, but nothing here picks one", fix)
            }
        }
    }
}

impl Allocator for KubeVip<'_> {
    fn needs_one_pool(&self) -> bool {
        true
    }

    fn sharing_key<'s>(&self, _: &'s Service) -> Option<&'s str> {
        None
    }

    fn grow(&self, pool: &AddressPool) -> String {
        let now = pool.source.body["data"][&pool.name].as_str().unwrap_or_default();
        let more = if pool.name.starts_with("cidr") { "FILL_IN_CIDR" } else { no_pool::RANGE };
        shell::patch(&self.map_name, "merge", &json!({"data": {&pool.name: format!("{now},{more}")}}))
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    fn agent(dump: Dump, serves: bool) -> Dump {
        dump.running(
            "kube-system/kube-vip",
            "ghcr.io/kube-vip/kube-vip:v0.8.9",
            &format!("env: [{{name: svc_enable, value: '{serves}'}}]"),
        )
    }

    fn configured(data: &str) -> Dump {
        let dump = bare_metal().running("kube-system/provider", "ghcr.io/kube-vip/kube-vip-cloud-provider:v0.0.11", "");
        agent(dump, true).with("ConfigMap", "kube-system/kubevip", &format!("data: {{{data}}}"))
    }

    #[test]
    fn the_api_servers_address_is_not_a_load_balancer() {
        agent(bare_metal(), false).pending("").assert_lb("no-controller", &["svc_enable"]);
        agent(bare_metal(), true).pending("").assert_lb("no-controller", &["nothing here picks one"]);
    }

    #[test]
    fn the_namespaces_pool_comes_before_the_global_one() {
        configured("range-shop: 10.0.9.1-10.0.9.9").pending(SEEN).assert_lb("no-pool", &["namespace web"]);
        let dump = configured("range-web: 10.0.9.1-10.0.9.1, range-global: 10.0.8.1-10.0.8.9").served("a", "10.0.9.1");
        dump.assert_quiet();
        dump.pending(SEEN).assert_lb("pool-exhausted", &["10.0.9.1-10.0.9.1,FILL_IN"]);
    }

    #[test]
    fn its_provider_serves_the_class_only_when_told_to() {
        let dump =
            configured("cidr-global: 10.0.9.0/29").pending("spec: {loadBalancerClass: kube-vip.io/kube-vip-class}");
        dump.assert_lb("class-unclaimed", &["KUBEVIP_ENABLE_LOADBALANCERCLASS=true"]);
        let on = "env: [{name: KUBEVIP_ENABLE_LOADBALANCERCLASS, value: 'true'}]";
        dump.running("kube-system/provider", "kube-vip-cloud-provider:v0.0.11", on)
            .assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn a_chosen_address_waits_for_the_agent() {
        let dump = configured("cidr-global: 10.0.9.0/29")
            .pending("")
            .annotated("site", "kube-vip.io/loadbalancerIPs: 10.0.9.1");
        dump.with("Pod", "kube-system/kube-vip", NOT_READY).assert_lb("controller-unhealthy", &[]);
    }
}
