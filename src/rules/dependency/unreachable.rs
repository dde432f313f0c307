//! A workload suffers from something that it calls.

use super::{Blame, text};
use crate::facts::Facts;
use crate::facts::dependencies::Call;
use crate::facts::logs::Sign;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Severity};

pub const CODE: Code = Code {
    id: "dependency.unreachable",
    effect: Effect::CallsFail,
    title: "A workload cannot use something that it calls",
    fires: "Its log shows calls to something in the cluster failing up to the capture. It is info, and a symptom of whatever \
            is wrong there, or a warning where nothing is. A workload that crashes or is not ready for it has that finding instead.",
    quiet: "An address in its settings without an error in its log, errors that have stopped, and a few errors against \
            a Service that is well.",
    advice: "Mend what it calls. If both ends are well, look at the nodes and the network between them.",
};

/// Fewer lines than this against a Service that is well may be a passing error.
const SUSTAINED: usize = 5;

pub fn check<'a>(facts: &Facts<'a>, call: &Call<'a>, blame: &Blame) -> Option<Finding> {
    let complaint = &call.failure.as_ref().filter(|_| !text::has_pod_finding(call))?.complaint;
    let target = text::target(call);
    let (confidence, advice) = match blame {
        Blame::Unknown => {
            let ready_since = call.servers(facts).iter().filter_map(|pod| pod.readiness_changed()).max();
            let is_sustained =
                complaint.count >= SUSTAINED && complaint.line.time > ready_since && call.guesses.is_empty();
            if !is_sustained || call.obstacle.is_some() || call.servers(facts).is_empty() {
                return None;
            }
            let node = &call.pod.spec.node_name;
            match complaint.sign {
                Sign::Slow => (Confidence::Likely, unexplained(call)),
                _ => (
                    Confidence::Possible,
                    format!("{target} looks well, so check kube-proxy and the network plugin on {node}"),
                ),
            }
        }
        _ => (Confidence::Confirmed, advice(call)),
    };
    // The harm is counted on the cause.
    let severity = if *blame == Blame::Unknown { Severity::Warning } else { Severity::Info };
    let finding = text::on_client(&CODE, severity, call, text::predicate(call)).keyed(&target.replace(' ', "/"));
    Some(blame.link(facts, call, finding.confidence(confidence).fix(Fix::advice(advice))))
}

/// The advice for a call whose failure nothing in the input explains.
pub fn unexplained(call: &Call) -> String {
    let target = text::target(call);
    match call.sign() {
        Some(Sign::Slow) => format!(
            "Find what makes {target} slow: its load, its CPU limit, a slow query, or something that it waits for. \
             If the request needs that long, raise the client's timeout"
        ),
        _ => format!("Check that {target} is up, and that the pod's network reaches it"),
    }
}

pub fn advice(call: &Call) -> String {
    format!("Leave {} as it is until it can use {}", call.client, text::target(call))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::*;

    const REFUSED: &str = "ERROR dial tcp 10.96.0.2:5432: connect: connection refused";
    const DISK_FULL: &str = "PANIC:  could not write to file \"pg_wal/1\": No space left on device\nLOG:  shut down";

    #[test]
    fn ready_and_crashing_victims_fold_under_what_they_call() {
        let dump =
            shop().server("api", 80, 3).crashed("store", DISK_FULL).crashed("web", REFUSED).logging("api", REFUSED);
        let root = dump.only_root();
        assert_eq!((root.subject.name.as_str(), root.reason), ("store", Some(Reason::DiskFull)));
        assert_eq!(dump.finding(super::CODE.id).subject.name, "api");
    }

    #[test]
    fn a_setting_alone_makes_no_victim() {
        let dump = shop().calling("web", "store:5432").crashed("store", DISK_FULL).crashed("web", "panic: nil map");
        assert_eq!(dump.roots().len(), 2);
    }

    #[test]
    fn lookups_that_fail_fold_under_cluster_dns() {
        let dns =
            shop().app("kube-system/dns", "k8s-app: kube-dns").service("kube-system/kube-dns", "k8s-app: kube-dns");
        let dump =
            dns.crashed("kube-system/dns", "[FATAL] plugin/loop: Loop (127.0.0.1:1 -> :53) detected for zone \".\"");
        let root = dump.crashed("web", "Error: getaddrinfo EAI_AGAIN store").only_root();
        assert_eq!(root.reason, Some(Reason::DnsLoop));
    }

    #[test]
    fn a_service_that_is_well_takes_many_dated_errors() {
        let errors = |lines| format!("2026-09-04T11:59:00Z {REFUSED}\n").repeat(lines);
        assert_eq!(shop().file("logs/shop/web-0/app.log", &errors(2)).codes(""), [""; 0]);
        assert_eq!(shop().file("logs/shop/web-0/app.log", &errors(9)).codes(""), [super::CODE.id]);
    }

    #[test]
    fn a_late_answer_is_no_fault_of_the_network() {
        let line = "2026-09-04T11:59:00Z upstream timed out (110: Connection timed out) while reading response \
                    header from upstream, upstream: \"http://10.96.0.2:5432/\"\n";
        let root = shop().file("logs/shop/web-0/app.log", &line.repeat(9)).only_root();
        assert!(root.fix[0].text.starts_with("Find what makes Service shop/store slow"), "{root:#?}");
    }
}
