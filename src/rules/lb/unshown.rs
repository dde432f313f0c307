//! Judges a Service that was pasted as `describe` output or as a table. These leave out fields that decide who serves
//! it.

use super::{pending_unexplained, provisioning};
use crate::facts::lb::LbService;
use crate::model::{Confidence, Finding, Fix, Reason};
use crate::rules::Verdict;

/// What a Service asks of its controller, besides the class.
const REQUESTS: [&str; 2] = ["metadata.annotations", "spec.loadBalancerIP"];

/// Leaves a finding as it is only if no hidden field could change it. `is_marked`: a controller has acted on the
/// Service, so its class is that controller's.
pub fn allow_for(lb: &LbService, finding: Finding, is_marked: bool, verdict: &mut Verdict) -> Option<Finding> {
    let is_quoted = finding.values.contains_key("error");
    let class = (!is_marked).then_some("spec.loadBalancerClass");
    let whatever_it_asks = [Reason::HostPort, Reason::ControllerDown, Reason::NodesExcluded, Reason::NodeUninitialized];
    let requests =
        REQUESTS.into_iter().filter(|_| !finding.reason.is_some_and(|reason| whatever_it_asks.contains(&reason)));
    let deciding = class.into_iter().chain(requests).filter(|_| !is_quoted);
    // One gap is enough, since the same command shows them all.
    let Some(hidden) = deciding.into_iter().find(|field| !verdict.shows(lb.service, field)) else {
        return Some(finding);
    };
    let claims_no_controller =
        finding.reason == Some(Reason::NodesExcluded) && finding.confidence == Confidence::Possible;
    if claims_no_controller || [pending_unexplained::CODE.id, provisioning::CODE.id].contains(&finding.code) {
        return Some(finding);
    }
    if !lb.is_pending() {
        return None;
    }
    let open = lb.stating(&pending_unexplained::CODE, finding.severity, "");
    let show = Fix::run("Confirm it: analyse the whole Service", format!("{} -o yaml", lb.kubectl("get")));
    let Finding { summary, details, evidence, fix, code, edges, .. } = finding;
    let summary = format!("{summary}, unless its {hidden} sends it elsewhere");
    let open = Finding { summary, details, evidence, edges, ..open }.confidence(Confidence::Possible);
    Some(
        open.value("probable_code", code)
            .detail("unknown", format!("The input does not show {hidden}."))
            .fix(show)
            .fixes(fix),
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    const TABLE: &str = "$ kubectl -n web get svc\n\
                         NAME   TYPE           CLUSTER-IP   EXTERNAL-IP   PORT(S)        AGE\n\
                         site   LoadBalancer   10.96.0.9    <pending>     80:30080/TCP   3h\n";

    fn described(event: Option<(&str, &str, &str)>) -> String {
        let events = event.map_or("  <none>".into(), |(reason, from, message)| {
            format!("\n  Type     Reason  Age  From  Message\n  ----     ------  ---  ----  -------\n  Warning  {reason}  1m  {from}  {message}")
        });
        format!(
            "$ kubectl -n web describe svc site\nName:              site\nNamespace:         web\nLabels:            <none>\n\
             Annotations:       <none>\nSelector:          <none>\nType:              LoadBalancer\nIP:                10.96.0.9\n\
             Port:              <unset>  80/TCP\nTargetPort:        80/TCP\nNodePort:          <unset>  30080/TCP\n\
             Session Affinity:  None\nExternal Traffic Policy:  Cluster\nEvents:{events}\n"
        )
    }

    #[test]
    fn a_cause_that_a_hidden_class_could_change_is_only_probable() {
        for paste in [TABLE.to_string(), described(None)] {
            let dump = bare_metal().file("paste.txt", &paste);
            dump.assert_lb(
                "pending-unexplained",
                &["nothing in this cluster implements", "unless its spec.loadBalancerClass"],
            );
            assert!(dump.analyze().gaps.iter().any(|gap| gap.about == "spec.loadBalancerClass of Service web/site"));
        }
    }

    #[test]
    fn the_controllers_event_gives_the_diagnosis_of_the_yaml() {
        let quota =
            ("SyncLoadBalancerFailed", "service-controller", "googleapi: Error 403: Quota 'FORWARDING_RULES' exceeded");
        Dump::new().file("paste.txt", &described(Some(quota))).assert_lb("quota", &["FORWARDING_RULES"]);
        let subnet = ("FailedBuildModel", "service", "unable to resolve at least one subnet");
        let installed = Dump::new().running("kube-system/lbc", "eks/aws-load-balancer-controller:v2.9.0", "");
        installed.file("paste.txt", &described(Some(subnet))).assert_lb("subnet", &["AWS Load Balancer Controller"]);
        let full = ("AllocationFailed", "metallb-controller", "Failed to allocate IP: no available IPs");
        let lan = Dump::new().metallb("v0.14.9").pool("lan", "addresses: [10.0.9.1/32]");
        let holder = "a      LoadBalancer   10.96.0.8    10.0.9.1      80:30081/TCP   3h\n";
        lan.file("paste.txt", &format!("{TABLE}{holder}{}", described(Some(full)))).assert_lb("pool-exhausted", &[]);
    }

    #[test]
    fn tables_of_nodes_and_pods_do_not_prove_that_there_is_no_controller() {
        let rest = "$ kubectl get nodes\nNAME   STATUS   ROLES    AGE   VERSION\na      Ready    <none>   3d    v1.34.1\n\
                    $ kubectl get pods -A\nNAMESPACE   NAME   READY   STATUS    RESTARTS   AGE\nlb          lb-1   1/1     Running   0          3d\n";
        Dump::new()
            .file("paste.txt", &format!("{TABLE}{rest}"))
            .assert_lb("pending-unexplained", &["does not say why"]);
    }
}
