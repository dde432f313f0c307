//! Finds what a controller said of a Service: in events, in conditions, or in its log.

use jiff::Timestamp;

use crate::facts::lb::{Install, LbService};
use crate::mask::pattern;
use crate::model::{Event, Evidence, Log, clock};

/// Warnings about a load balancer whose reasons do not say so.
const FAILURES: [&str; 9] = [
    "FailedBuildModel",
    "FailedDeployModel",
    "FailedAddFinalizer",
    "FailedUpdateStatus",
    "SyncInstanceGroupsFailed",
    "ConflictingConfiguration",
    "UnsupportedConfiguration",
    "CreateOrUpdatePublicIPAddress",
    "CreateOrUpdateInterface",
];
/// Warnings after which the controller carries on: the service controller's about nodes, and those of
/// kubernetes/cloud-provider-openstack `pkg/openstack/events.go`.
const REMARKS: [&str; 8] = [
    "UnAvailableLoadBalancer",
    "LoadBalancerForcedInternal",
    "LoadBalancerExternalNetworkSearchFailed",
    "LoadBalancerSourceRangesIgnored",
    "LoadBalancerAvailabilityZonesIgnored",
    "LoadBalancerFloatingIPSkipped",
    "LoadBalancerRename",
    "LoadBalancerLbMethodUnknown",
];
const SUCCESSES: [&str; 6] = [
    "EnsuredLoadBalancer",
    "CreatedLoadBalancer",
    "UpdatedLoadBalancer",
    "SyncLoadBalancerSuccessful",
    "SuccessfullyReconciled",
    "IPAllocated",
];
/// Controllers retry more often than this, so on a Service with an address an older warning is over.
const LONGEST_BACKOFF: i64 = 20 * 60;
/// Warnings this close together come from one attempt.
const ONE_ATTEMPT: i64 = 60;

pub struct ErrorMessage {
    pub text: String,
    pub proof: Evidence,
    at: Option<Timestamp>,
}

impl ErrorMessage {
    fn new(text: &str, proof: Evidence, at: Option<Timestamp>) -> Self {
        let wrapping = pattern!(
            "^.*?(?:[Ff]ailed to ensure load balancer(?: for service [^ :]+)?:|Failed (?:build|deploy) model due to) "
        );
        Self { text: wrapping.replace(text, "").into(), proof, at }
    }

    pub fn when(&self, lb: &LbService) -> Option<String> {
        lb.cluster.age(self.at).map(|age| format!("last {} before the capture", clock::duration(age)))
    }
}

fn is_failure(event: &Event) -> bool {
    let reason = event.reason.as_str();
    event.is_warning() && !REMARKS.contains(&reason) && (reason.contains("LoadBalancer") || FAILURES.contains(&reason))
}

/// The errors that no later success has ended, newest first.
pub fn current(lb: &LbService, install: Option<&Install>) -> Vec<ErrorMessage> {
    let success = lb.last_event(|event| SUCCESSES.contains(&&*event.reason)).and_then(|event| event.last_seen());
    let mut messages = latest_attempt(lb, success);
    if !lb.is_pending() {
        let is_fresh = |message: &ErrorMessage| lb.cluster.age(message.at).is_some_and(|age| age < LONGEST_BACKOFF);
        messages.retain(|message| message.at > success && is_fresh(message));
        return messages;
    }
    messages.extend(conditions(lb));
    if messages.is_empty() {
        let logs = install.iter().flat_map(|install| &install.pods).flat_map(|pod| lb.cluster.logs_of_pod(pod));
        messages.extend(logs.filter(|log| !log.source.previous).filter_map(|log| logged(lb, log)));
    }
    messages
}

/// The warnings of the last failed attempt, unless that was before `since`. Newest first.
pub fn latest_attempt(lb: &LbService, since: Option<Timestamp>) -> Vec<ErrorMessage> {
    let mut failures =
        lb.events.iter().rev().filter(|event| is_failure(event) && event.last_seen() >= since).peekable();
    let newest = failures.peek().and_then(|event| event.last_seen());
    let is_close = |at: Option<Timestamp>| {
        at.zip(newest).is_none_or(|(at, newest)| clock::seconds_between(at, newest) <= ONE_ATTEMPT)
    };
    let attempt = failures.take_while(|event| is_close(event.last_seen()));
    attempt.map(|event| ErrorMessage::new(event.text(), event.cite_text(), event.last_seen())).collect()
}

fn conditions<'c>(lb: &'c LbService) -> impl Iterator<Item = ErrorMessage> + 'c {
    lb.service.status.conditions.iter().enumerate().filter_map(|(index, condition)| {
        let failing =
            if condition.r#type.contains("Error") || condition.r#type.contains("Fail") { "True" } else { "False" };
        // Cilium's conditions are about pools, and its own rule reads them.
        let counts =
            condition.status == failing && !condition.r#type.contains("cilium") && !condition.message.is_empty();
        counts.then(|| {
            ErrorMessage::new(&condition.message, lb.service.cite(format!("status.conditions[{index}].message")), None)
        })
    })
}

/// The log's last outcome for the Service, if that is an error.
fn logged(lb: &LbService, log: &Log) -> Option<ErrorMessage> {
    // The group captures a failure; the rest are successes.
    let outcome = pattern!(
        r#"(^(?:\S+Z )?E\d{4} |"level":"error"|level=error|\tERROR\t|SyncLoadBalancerFailed)"#,
        "|Ensured load balancer|successfully deployed model"
    );
    let message_field = pattern!(r#"(?:"error": ?|\berr=)"((?:[^"\\]|\\.)*)""#);
    let (namespace, name) = (lb.service.namespace(), lb.service.name());
    let (key, fields) =
        (format!("{namespace}/{name}"), [format!(r#""name":"{name}""#), format!(r#""namespace":"{namespace}""#)]);
    let is_name_part = |c: char| c.is_alphanumeric() || c == '-';
    let is_ours = |line: &str| {
        line.match_indices(&key)
            .any(|(at, _)| !line[..at].ends_with(is_name_part) && !line[at + key.len()..].starts_with(is_name_part))
            || fields.iter().all(|field| line.contains(field)) && !line.contains(r#""controller":"ingress""#)
    };
    let ours = log.lines().filter(|(_, line)| is_ours(line));
    let (number, line, outcome) =
        ours.filter_map(|(number, line)| Some((number, line, outcome.captures(line)?))).last()?;
    outcome.get(1)?;
    let message = message_field.captures(line).and_then(|found| found.get(1)).map_or(line, |found| found.as_str());
    Some(ErrorMessage::new(
        &message.replace("\\\"", "\"").replace("\\n", " ").replace("\\t", " "),
        log.tail.cite(number, message),
        None,
    ))
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    const QUOTA: &str = "googleapi: Error 403: Quota 'FORWARDING_RULES' exceeded";

    #[test]
    fn a_warning_older_than_a_success_is_over() {
        let dump = gke().served("site", "203.0.113.9").failing(QUOTA);
        assert_eq!(dump.assert_lb("quota", &["cannot be updated"]).severity, Severity::Warning);
        dump.noted("EnsuredLoadBalancer", "Ensured", "11:59:30").assert_quiet();
    }

    #[test]
    fn a_success_that_left_no_address_keeps_the_warning_as_a_lead() {
        let dump = gke().pending("").failing(QUOTA).noted("EnsuredLoadBalancer", "Ensured", "11:59:30");
        assert_eq!(dump.assert_lb("quota", &["reported success afterwards"]).confidence, Confidence::Possible);
    }

    #[test]
    fn warnings_of_others_and_of_an_earlier_namesake_do_not_count() {
        let dump = gke().pending("").failing(QUOTA).with("Event", "web/site.0", "involvedObject: {uid: earlier}");
        dump.warning("Service", "web/site", "FailedToUpdateEndpoint", "forbidden")
            .assert_lb("pending-unexplained", &[]);
    }

    #[test]
    fn the_newer_of_two_errors_stands() {
        let dump =
            gke().pending("").failing(QUOTA).with("Event", "web/site.0", "lastTimestamp: '2026-09-04T11:30:00Z'");
        dump.failing("backendError").assert_lb("provider-error", &[]);
    }

    #[test]
    fn a_condition_speaks_when_events_are_gone() {
        let status = "status: {conditions: [{type: LoadBalancerPortsError, status: 'True', message: mixed protocol is not supported}]}";
        gke().pending(status).assert_lb("invalid-spec", &[]);
    }

    #[test]
    fn the_log_speaks_of_this_service_only() {
        let logging = |log: &str| {
            let dump = cloud("openstack:///1", "v1.34.1").running(
                "kube-system/ccm",
                "openstack-cloud-controller-manager:v1.34.0",
                "",
            );
            dump.file("logs/kube-system/ccm/main.log", log).pending("")
        };
        let line = "E0904 11:00:00.1 1 controller.go:1] error processing service web/site (will retry): Quota exceeded for resources: ['floatingip']\n";
        logging(line).assert_lb("quota", &["quota floatingip"]);
        logging(&line.replace("web/site", "web/site-2")).assert_lb("pending-unexplained", &[]);
        logging(&format!("{line}I0904 11:01:00.1 1 event.go:1] web/site Ensured load balancer\n"))
            .assert_lb("pending-unexplained", &[]);
    }
}
