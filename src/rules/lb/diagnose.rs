//! Asks the questions about a Service in order: who should serve it, is that controller there and well, what did it
//! say, and what would it do.

use itertools::Itertools;

use super::findings::name_controller;
use super::passed_over::PassedOver;
use super::platform::Diagnose;
use super::{
    class_unclaimed, controller_unhealthy, controllers_conflict, error, local_cluster, no_controller,
    no_eligible_nodes, pending_unexplained, provisioning, unshown,
};
use crate::facts::lb::{self, Controller, Decision, LbService};
use crate::model::{Finding, Severity, clock};
use crate::rules::Verdict;
use crate::wording::shell::sh;

/// `rules` are those of each controller, in the same order.
pub fn diagnose(
    lb: &LbService,
    controllers: &[Controller],
    rules: &[Box<dyn Diagnose + '_>],
    verdict: &mut Verdict,
) -> Option<Finding> {
    if !verdict.shows(lb.service, "status.loadBalancer.ingress") {
        return None;
    }
    let all = controllers.iter().zip(rules).map(|(controller, rules)| (controller, &**rules as _)).collect_vec();
    let takers = lb::takers(lb, controllers).into_iter().map(|index| all[index]).collect_vec();
    let finding = match controllers_conflict::check(lb, &takers) {
        Some(conflict) => conflict,
        None if !lb.is_pending() => unreachable(lb, &takers, verdict)?,
        None if takers.is_empty() => unserved(lb, &all, verdict),
        None => pending(lb, &takers, verdict),
    };
    let is_marked = takers.iter().any(|(controller, _)| controller.mark(lb).is_some());
    Some(complete(lb, unshown::allow_for(lb, finding, is_marked, verdict)?))
}

fn unreachable(lb: &LbService, takers: &[(&Controller, &dyn Diagnose)], verdict: &mut Verdict) -> Option<Finding> {
    let by_controller = match takers {
        [(controller, rules)] => rules.why_unreachable(lb, verdict).map(|it| name_controller(controller.info(), it)),
        _ => None,
    };
    let is_unseen = takers.iter().all(|(controller, _)| controller.is_guess());
    by_controller.or_else(|| is_unseen.then(|| no_eligible_nodes::under_unseen_controller(lb)).flatten())
}

fn pending(lb: &LbService, takers: &[(&Controller, &dyn Diagnose)], verdict: &mut Verdict) -> Finding {
    let explained = takers.iter().find_map(|(controller, rules)| {
        let info = controller.info();
        let down = info.install.as_ref().and_then(|install| controller_unhealthy::check(lb, &info.name, install));
        Some(name_controller(info, down.or_else(|| rules.why_pending(lb, verdict))?))
    });
    explained.unwrap_or_else(|| {
        let open = error::check(lb, None)
            .or_else(|| provisioning::check(lb))
            .or_else(|| error::before_empty_success(lb))
            .unwrap_or_else(|| pending_unexplained::finding(lb, takers, verdict));
        takers.iter().rev().fold(open, |finding, (controller, _)| name_controller(controller.info(), finding))
    })
}

fn unserved(lb: &LbService, all: &[(&Controller, &dyn Diagnose)], verdict: &mut Verdict) -> Finding {
    let (mut other_class, mut off, mut missing) = (Vec::new(), Vec::new(), None);
    for (controller, rules) in all {
        match controller.decide(lb) {
            Decision::PassesOver(why) => other_class.push(PassedOver::new(lb, controller.info(), why)),
            Decision::Off(why) => off.push(PassedOver::new(lb, controller.info(), why)),
            Decision::Missing if missing.is_none() => missing = rules.why_missing(lb),
            Decision::Missing | Decision::Takes | Decision::Unrelated => {}
        }
    }
    missing
        .or_else(|| class_unclaimed::check(lb, other_class))
        .or_else(|| error::check(lb, None))
        .or_else(|| no_controller::check(lb, off))
        .or_else(|| provisioning::check(lb))
        .unwrap_or_else(|| pending_unexplained::finding(lb, &[], verdict))
}

/// Adds what every finding of the family says: the Service's state, for how long, and how to check.
fn complete(lb: &LbService, mut finding: Finding) -> Finding {
    let service = lb.service;
    let (proof, verify) = match service.status.load_balancer.ingress.first() {
        Some(ingress) => {
            let port = lb.main_port(|port| port.protocol.0 == "TCP");
            let knock = port.map(|port| sh!("nc -vz -w 5 -- {} {}", ingress.address(), port.port));
            let field = if ingress.ip.is_empty() { "hostname" } else { "ip" };
            let proof = service.cite(format!("status.loadBalancer.ingress[0].{field}"));
            (proof, finding.verify.pop().or(knock).unwrap_or_else(|| lb.kubectl("describe")))
        }
        None => (service.cite_absent("status.loadBalancer"), format!("{} --watch", lb.kubectl("get"))),
    };
    let root = finding.shared_cause.take();
    let root = root.map(|root| root.confidence(finding.confidence).cite(proof.clone()).verify(verify.clone()));
    let finding = finding.shares_cause(root).cite(proof).verify(verify).value("class", lb.class());
    if !lb.is_pending() {
        return finding.value("address", service.status.load_balancer.ingress[0].address());
    }
    // On a local cluster the nodes are containers or a virtual machine, and their addresses are seldom reachable.
    let needs_stopgap = finding.severity > Severity::Info && finding.code != local_cluster::CODE.id;
    finding
        .details("pending", lb.waited().map(|waited| format!("for {}", clock::duration(waited))))
        .since(lb.pending_since())
        .fixes(needs_stopgap.then(|| lb.stopgap()).flatten())
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn only_live_load_balancers_are_examined() {
        bare_metal().pending("spec: {type: NodePort}").assert_quiet();
        bare_metal().pending("metadata: {deletionTimestamp: '2026-09-04T11:59:00Z'}").assert_quiet();
        let manifest = "apiVersion: v1\nkind: Service\nmetadata: {name: site}\nspec: {type: LoadBalancer}\n";
        bare_metal().file("site.yaml", manifest).assert_quiet();
    }

    #[test]
    fn a_trace_learns_who_serves_a_service_and_how_long_it_has_waited() {
        let serving = |dump: Dump| {
            let written = dump.load();
            let cluster = crate::model::Cluster::new(&written.dataset.snapshots[0], &[]);
            let serving = crate::facts::lb::serving(&cluster, cluster.service("web", "site").unwrap());
            (serving.controllers.concat(), serving.pending_for)
        };
        let served = serving(metallb().served("site", "10.0.9.1"));
        assert_eq!(served, ("MetalLB v0.14.9 (Pod metallb-system/controller runs it)".into(), None));
        assert_eq!(serving(bare_metal().pending("")), (String::new(), Some(86400)));
    }

    #[test]
    fn a_cause_that_stops_two_services_is_one_root() {
        let pending = |dump: Dump| dump.pending("").with("Service", "web/two", "spec: {type: LoadBalancer}");
        let lan = || bare_metal().metallb("v0.14.9").pool("lan", "addresses: [10.0.9.1-10.0.9.2]");
        let held = lan().served("a", "10.0.9.1").served("b", "10.0.9.2");
        let stopped = "spec: {replicas: 0, template: {spec: {containers: [{image: 'metallb/controller:v0.14.9'}]}}}";
        let quota = "Quota 'FORWARDING_RULES' exceeded";
        for (dump, code, subject) in [
            (held.clone(), "not-advertised", "IPAddressPool metallb-system/lan"),
            (
                pending(held.with("L2Advertisement", "metallb-system/all", "spec: {}")),
                "pool-exhausted",
                "IPAddressPool metallb-system/lan",
            ),
            (pending(metallb()), "no-pool", "Pod metallb-system/controller"),
            (pending(bare_metal()), "no-controller", "Cluster cluster"),
            (pending(gke().node(EXCLUDED)), "no-eligible-nodes", "Cluster cluster"),
            (
                pending(bare_metal().with("Deployment", "lb/controller", stopped)),
                "controller-unhealthy",
                "Deployment lb/controller",
            ),
            (
                pending(gke()).failing(quota).warning("Service", "web/two", "SyncLoadBalancerFailed", quota),
                "quota",
                "Cluster cluster",
            ),
        ] {
            let mut findings = dump.analyze().findings;
            findings.retain(|finding| finding.code == format!("lb.{code}"));
            let [root, one, two] = &findings[..] else { panic!("{findings:#?}") };
            assert_eq!(root.subject.to_string(), subject);
            assert_eq!([&one.caused_by[0], &two.caused_by[0]], [&root.id; 2]);
        }
    }

    #[test]
    fn a_service_that_lost_its_address_has_waited_since_the_snapshot_that_showed_one() {
        let before = Dump::new().at("20260904T113000Z").served("site", "10.0.9.1");
        let finding = before.at(crate::testing::NOW).node("").collected(&["Pod"]).pending("").lb();
        assert_says(&finding, "for 30m00s");
    }
}
