//! Evaluates whether VPC firewall rules admit Google's health checks, as Google Cloud does.

use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;

use crate::facts::gke::sources;
use crate::facts::lb::LbService;
use crate::model::cloud::{CloudPath, Firewall, FirewallPorts, GkeCluster, NodeConfig, Sourced, last_segment};
use crate::model::{Confidence, Finding, Fix, Gap, Reason, Severity};
use crate::rules::Verdict;
use crate::rules::lb::health_check_blocked::CODE;
use crate::wording::shell::sh;
use crate::wording::words::some;

const INTERNAL_PROBERS: &[&str] = &["35.191.0.0/16", "130.211.0.0/22"];
const EXTERNAL_PROBERS: &[&str] = &["35.191.0.0/16", "209.85.152.0/22", "209.85.204.0/22"];
const KUBE_PROXY_PORT: u32 = 10256;

/// A health check on its way to a node. It is addressed to the load balancer's own IP.
struct Packet<'a> {
    from: IpNet,
    to: IpAddr,
    port: u32,
    cluster: &'a GkeCluster,
    /// Empty when the pools were not collected.
    pools: Vec<&'a NodeConfig>,
}

pub fn check(lb: &LbService, verdict: &mut Verdict) -> Option<Finding> {
    let all = sources::latest(lb.cluster, "gcloud/firewall-rules", |cloud| &cloud.firewalls);
    let to =
        lb.service.status.load_balancer.ingress.iter().find_map(|own| own.ip.parse().ok().filter(IpAddr::is_ipv4))?;
    let own = sources::description(lb.cluster, &CloudPath::default());
    let rules = all.iter().filter(|rule| own.is_some_and(|own| own.is_on(&rule.network))).collect_vec();
    let Some(own) = own.filter(|own| !rules.is_empty() && !own.id.is_empty()) else {
        let reason = "none is known to be on the cluster's network; add `clusters describe`, and on a Shared VPC the host project's rules";
        if !all.is_empty() {
            verdict.gap(Gap::new("firewall rules", reason));
        }
        return None;
    };
    let port = Some(lb.service.spec.health_check_node_port)
        .filter(|port| lb.is_local() && *port > 0)
        .unwrap_or(KUBE_PROXY_PORT);
    let probers = if is_internal(lb) { INTERNAL_PROBERS } else { EXTERNAL_PROBERS };
    let pools = sources::pools(lb.cluster).iter().map(|pool| &pool.config).collect_vec();
    let blocked = probers.iter().filter_map(|range| {
        let packet = Packet { from: range.parse().ok()?, to, port, cluster: own, pools: pools.clone() };
        let decider = rules
            .iter()
            .filter(|rule| packet.matches(rule))
            .min_by_key(|rule| (priority(rule), rule.denied.is_empty()));
        decider.is_none_or(|rule| !rule.denied.is_empty()).then_some((*range, decider.copied()))
    });
    let (ranges, deciders): (Vec<_>, Vec<_>) = blocked.unzip();
    let denier = deciders.into_iter().flatten().min_by_key(|rule| priority(rule));
    (!ranges.is_empty()).then(|| explain(lb, own, &rules, (&ranges, probers), port, denier))
}

pub fn is_internal(lb: &LbService) -> bool {
    let mut annotations = lb.service.metadata.annotations.iter();
    annotations.any(|(key, value)| key.ends_with("/load-balancer-type") && value.eq_ignore_ascii_case("internal"))
        || lb.class().is_some_and(|class| class.contains("-internal"))
}

fn priority(rule: &Firewall) -> u32 {
    rule.priority.unwrap_or(1000)
}

impl Packet<'_> {
    /// In doubt an allow rule matches and a deny rule does not, so that a finding never rests on a guess.
    fn matches(&self, rule: &Firewall) -> bool {
        let is_deny = !rule.denied.is_empty();
        let nets = |ranges: &[String]| {
            ranges
                .iter()
                .filter_map(|range| range.parse().ok().or_else(|| Some(range.parse::<IpAddr>().ok()?.into())))
                .collect::<Vec<IpNet>>()
        };
        let is_from_anywhere =
            rule.source_ranges.is_empty() && rule.source_tags.is_empty() && rule.source_service_accounts.is_empty();
        let fits_source =
            nets(&rule.source_ranges).iter().any(|net| net.contains(&self.from) || !is_deny && self.from.contains(net));
        let fits_pool = |pool: &&NodeConfig| {
            pool.tags.iter().any(|tag| rule.target_tags.contains(tag))
                || rule.target_service_accounts.iter().any(|account| {
                    *account == pool.service_account
                        || pool.service_account == "default"
                            && account.ends_with("-compute@developer.gserviceaccount.com")
                })
        };
        let fits_nodes = rule.target_tags.is_empty() && rule.target_service_accounts.is_empty()
            || rule.target_tags.iter().any(|tag| self.cluster.has_node_tag(tag))
            || if is_deny {
                !self.pools.is_empty() && self.pools.iter().all(fits_pool)
            } else {
                self.pools.iter().any(fits_pool)
            };
        !rule.disabled
            && rule.direction != "EGRESS"
            && (is_from_anywhere || fits_source)
            && (rule.destination_ranges.is_empty()
                || nets(&rule.destination_ranges).iter().any(|net| net.contains(&self.to)))
            && fits_nodes
            && rule.denied.iter().chain(&rule.allowed).any(|ports| covers(ports, self.port))
    }
}

fn covers(ports: &FirewallPorts, port: u32) -> bool {
    let holds = |range: &String| {
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        low.parse().ok().zip(high.parse().ok()).is_some_and(|(low, high): (u32, u32)| (low..=high).contains(&port))
    };
    matches!(ports.protocol.to_lowercase().as_str(), "tcp" | "6" | "all")
        && (ports.ports.is_empty() || ports.ports.iter().any(holds))
}

fn explain(
    lb: &LbService,
    own: &Sourced<GkeCluster>,
    rules: &[&Sourced<Firewall>],
    (blocked, probers): (&[&str], &[&str]),
    port: u32,
    denier: Option<&Sourced<Firewall>>,
) -> Finding {
    let probes = format!("Google's health checks from {} to port {port}", some(blocked));
    let cause = match denier {
        Some(rule) => format!("firewall rule {} (priority {}) denies {probes}", rule.name, priority(rule)),
        None => format!("no firewall rule admits {probes}"),
    };
    let meant = rules.iter().find(|rule| {
        rule.source_ranges.iter().any(|range| range == probers[0])
            && rule.allowed.iter().any(|ports| covers(ports, port))
    });
    let why_not = meant.map(|rule| match rule.disabled {
        true => (format!("{} would admit them, but is disabled", rule.name), rule.cite("disabled")),
        false if denier.is_some_and(|denier| priority(denier) <= priority(rule)) => (
            format!("{} would admit them, but comes later, at priority {}", rule.name, priority(rule)),
            rule.cite("priority"),
        ),
        false => (format!("{} is for other sources, nodes or addresses", rule.name), rule.cite("name")),
    });
    let (why_not, proof) = why_not.unzip();
    let network = &rules[0].network;
    let tag = rules.iter().flat_map(|rule| &rule.target_tags).find(|tag| own.has_node_tag(tag));
    let project = CloudPath::from_link(network).or(&own.place).project;
    let create = sh!(
        "gcloud compute firewall-rules create {} --project={} --network={} --priority={} --allow=tcp:{} --source-ranges={} --target-tags={}",
        format!("allow-health-checks-{}-{port}", own.id.get(..8).unwrap_or_default()),
        project,
        last_segment(network),
        denier.map_or(1000, |rule| priority(rule).saturating_sub(1)),
        port,
        probers.join(","),
        tag.map_or("FILL_IN_NODE_TAG", String::as_str)
    );
    let finding = match blocked.len() == probers.len() {
        true => lb.finding(&CODE, cause),
        false => lb.stating(&CODE, Severity::Warning, format!("gets only some of its health checks: {cause}")),
    };
    finding
        .reason(Reason::HealthCheck)
        .value("port", port)
        .value("rule", denier.map(|rule| &rule.name))
        .confidence(Confidence::Likely)
        .details("allow", why_not)
        .detail("unless", "a firewall policy admits them; policies are not in this list of rules")
        .cite_all(denier.into_iter().flat_map(|rule| [rule.cite("name"), rule.cite("priority")]))
        .cite_all(proof)
        .fix(Fix::run("Admit the health checks, ahead of any rule that denies them", create))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::rules::lb::fixtures::*;

    fn allow(changes: Value) -> Value {
        let mut rule = json!({"kind": "compute#firewall", "name": "hc", "network": "projects/shop/global/networks/vpc", "priority": 999,
            "allowed": [{"IPProtocol": "tcp", "ports": ["10256"]}], "sourceRanges": ["35.191.0.0/16", "130.211.0.0/22"],
            "targetTags": ["gke-prod-286b894a-node"]});
        crate::testing::merge(&mut rule, changes);
        rule
    }

    fn deny(priority: u32) -> Value {
        allow(
            json!({"name": "baseline", "priority": priority, "allowed": [], "denied": [{"IPProtocol": "all"}], "sourceRanges": ["0.0.0.0/0"]}),
        )
    }

    fn internal(rules: Value) -> Dump {
        let cluster =
            json!({"name": "prod", "id": "286b894a0c", "network": "vpc", "currentMasterVersion": "1.34.1-gke.100"});
        (gke().served("site", "10.0.9.1").annotated("site", "networking.gke.io/load-balancer-type: Internal"))
            .file("gcloud/cluster.json", &format!("{cluster:#}"))
            .file("gcloud/firewall-rules.json", &format!("{rules:#}"))
    }

    #[test]
    fn a_deny_rule_wins_at_a_lower_or_equal_priority() {
        let phrases = [
            "baseline (priority 500) denies",
            "hc would admit them, but comes later",
            "--priority=499 --allow=tcp:10256",
        ];
        internal(json!([allow(json!({})), deny(500)])).assert_lb("health-check-blocked", &phrases);
        internal(json!([allow(json!({})), deny(999)])).assert_lb("health-check-blocked", &[]);
        internal(json!([allow(json!({})), deny(1000)])).assert_quiet();
    }

    #[test]
    fn an_allow_rule_that_does_not_apply_leaves_the_implied_deny() {
        for changes in [
            json!({"disabled": true}),
            json!({"targetTags": ["gke-other-11111111-node"]}),
            json!({"destinationRanges": ["10.0.9.2"]}),
            json!({"allowed": [{"IPProtocol": "udp"}]}),
        ] {
            internal(json!([allow(changes)])).assert_lb("health-check-blocked", &["no firewall rule admits"]);
        }
        let local = "spec: {externalTrafficPolicy: Local, healthCheckNodePort: 31000}";
        internal(json!([allow(json!({}))]))
            .with("Service", "web/site", local)
            .assert_lb("health-check-blocked", &["port 31000"]);
    }

    #[test]
    fn rules_of_another_network_decide_nothing() {
        internal(json!([allow(json!({"network": "projects/shop/global/networks/default", "disabled": true}))]))
            .assert_quiet();
    }
}
