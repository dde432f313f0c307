//! The controller is installed, and is not running.

use itertools::Itertools;

use crate::facts::lb::{Install, LbService};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Lease, Pod, Reason, clock, condition};
use crate::wording::shell;
use crate::wording::words::{brief, count};

pub const CODE: Code = Code {
    id: "lb.controller-unhealthy",
    effect: Effect::NoAddress,
    title: "The load-balancer controller is down",
    fires: "The controller that takes a pending Service has no ready pod, or has stopped renewing its lease. Also a \
            Service with an address when no MetalLB speaker is ready to announce it.",
    quiet: "One ready replica is enough. Services that already have an address keep it while an allocator is down.",
    advice: "Repair the controller: its own pod finding and its log say how. The Service needs no change.",
};

pub fn check(lb: &LbService, name: &str, install: &Install) -> Option<Finding> {
    if !install.is_down() {
        return None;
    }
    let owner = &install.owner;
    let Some(pod) = install.pods.first() else {
        let workload = install.workloads.first()?;
        let (state, field, fix) = match workload.spec.replicas {
            Some(0) => (
                "is scaled to zero",
                "spec.replicas",
                Fix::run("Start it", format!("{} --replicas=1", shell::kubectl("scale", owner))),
            ),
            _ => {
                ("has no ready pod", "status", Fix::run("Find out why it has none", shell::kubectl("describe", owner)))
            }
        };
        return Some(lb.sharing(&CODE, owner.clone(), &format!("{name} {state}"), |root| {
            root.reason(Reason::ControllerDown)
                .cite(workload.cite(field))
                .fix(fix)
                .because_of([owner.clone()], Effect::NO_PODS)
        }));
    };
    let (state, field) = state_of(pod);
    let logs = lb.cluster.logs_of_pod(pod);
    let last_words = logs.iter().sorted_by_key(|log| !log.source.previous).find_map(|log| {
        let (number, line) = log.tail.lines().filter(|(_, line)| !line.trim().is_empty()).last()?;
        Some((brief(line), log.tail.cite(number, line)))
    });
    let fix = match pod.statuses().any(|(_, _, status)| status.restart_count > 0) {
        true => Fix::run(
            "Repair the controller; its last run says why it stops",
            format!("{} --all-containers --previous", shell::kubectl("logs", &pod.subject())),
        ),
        false => {
            Fix::run("Repair the controller; its events say what holds it", shell::kubectl("describe", &pod.subject()))
        }
    };
    let (said, quoted) = last_words.unzip();
    Some(lb.sharing(&CODE, owner.clone(), &format!("{name} is down ({state})"), |root| {
        root.reason(Reason::ControllerDown)
            .detail("pods", format!("{} of {owner}, none ready", count(install.pods.len(), "pod")))
            .details("last log", said)
            .cite(pod.cite(field))
            .cite_all(quoted)
            .because_of(install.pods.iter().map(|pod| lb.cluster.top_owner(pod)).unique(), Effect::NO_PODS)
            .because_of(lb.cluster.node(&pod.spec.node_name).map(Found::subject), &[Effect::NodeDown])
            .fix(fix)
    }))
}

fn state_of(pod: &Pod) -> (String, String) {
    let waiting = pod.statuses().find_map(|(list, index, status)| {
        Some((status.state.waiting.as_ref()?.reason.to_string(), format!("{list}[{index}].state.waiting.reason")))
    });
    waiting.unwrap_or_else(|| match condition(&pod.status.conditions, "Ready") {
        Some((index, _)) => ("not ready".into(), format!("status.conditions[{index}].status")),
        None => ("not started".into(), "status.phase".into()),
    })
}

/// For a controller that may run out of sight. It is judged against the other leases, not the capture time.
pub fn lease_expired(lb: &LbService, name: &str, lease: &Found<Lease>, newest: jiff::Timestamp) -> Option<Finding> {
    let behind = Some(clock::seconds_between(lease.spec.renew_time?, newest)).filter(|&seconds| seconds > 5 * 60)?;
    let cause = format!("{name} stopped renewing its lease {} ago", clock::duration(behind));
    let fix =
        Fix::advice("Restart the cloud-controller-manager. On a managed control plane, ask the provider's support");
    Some(lb.sharing(&CODE, lease.subject(), &cause, |root| {
        root.reason(Reason::ControllerDown).confidence(Confidence::Likely).cite(lease.cite("spec.renewTime")).fix(fix)
    }))
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    const CRASHING: &str =
        "status: {containerStatuses: [{name: main, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}}]}";

    fn crashing() -> Dump {
        let dump = metallb().pool("lan", "addresses: [10.0.9.0/30]");
        dump.with("Pod", "metallb-system/controller", NOT_READY).with("Pod", "metallb-system/controller", CRASHING)
    }

    #[test]
    fn a_crashing_controller_is_the_cause_and_its_log_is_quoted() {
        let dump = crashing()
            .file("logs/metallb-system/controller/main.previous.log", "starting\nfailed to create k8s client\n");
        dump.pending("")
            .assert_lb("controller-unhealthy", &["CrashLoopBackOff", "failed to create k8s client", "--previous"]);
    }

    #[test]
    fn a_controller_scaled_to_zero_is_down() {
        let spec = "spec: {replicas: 0, template: {spec: {containers: [{image: 'metallb/controller:v0.14.9'}]}}}";
        bare_metal()
            .with("Deployment", "lb/controller", spec)
            .pending("")
            .assert_lb("controller-unhealthy", &["--replicas=1"]);
    }

    #[test]
    fn one_ready_replica_is_enough_and_an_address_outlives_its_allocator() {
        let spare = crashing().running("metallb-system/spare", "quay.io/metallb/controller:v0.14.9", "");
        spare.pending("").assert_lb("pending-unexplained", &[]);
        crashing().served("site", "10.0.9.1").assert_quiet();
    }

    #[test]
    fn a_hidden_controller_is_judged_by_its_lease() {
        let renewed = |time: &str| {
            let lease = format!("spec: {{renewTime: '2026-09-04T{time}Z'}}");
            let dump = eks().with("Lease", "kube-node-lease/a", "spec: {renewTime: '2026-09-04T11:59:58Z'}");
            dump.with("Lease", "kube-system/cloud-controller-manager", &lease).pending("")
        };
        renewed("11:20:00").assert_lb("controller-unhealthy", &["39m58s ago"]);
        renewed("11:59:50").assert_lb("pending-unexplained", &[]);
    }
}
