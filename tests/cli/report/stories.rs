//! The postmortems of the incidents that were staged on real nodes. Each folder's `happened.md` says what was done.

use std::path::PathBuf;

use crate::dumps::*;
use crate::support::*;

fn story(name: &str, file: &str) -> PathBuf {
    in_project("tests/lab/stories").join(name).join(file)
}

fn report(name: &str, files: &[&str], options: &[&str]) -> String {
    let paths: Vec<_> = files.iter().map(|file| story(name, file).to_string_lossy().into_owned()).collect();
    let args: Vec<_> =
        ["report"].into_iter().chain(paths.iter().map(String::as_str)).chain(options.iter().copied()).collect();
    printed(&args)
}

fn whole(name: &str) -> String {
    report(name, &["before.tar.zst", "during.tar.zst", "after.tar.zst", "audit.log.zst", "probe.log"], &[])
}

fn first_screen(report: &str) -> &str {
    report.split("## Impact").next().unwrap()
}

/// The time of day in the row of `happened.md` that has these words.
fn happened(name: &str, words: &str) -> String {
    let truth = std::fs::read_to_string(story(name, "happened.md")).unwrap();
    truth.lines().find(|line| line.starts_with('|') && line.contains(words)).unwrap()[13..21].into()
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "{phrase:?} is not in\n{text}"));
}

#[test]
fn each_is_one_resolved_incident_with_the_start_and_the_failed_requests_that_were_staged() {
    for name in ["partial-outage", "chain", "node-fails"] {
        let (report, truth) = (whole(name), std::fs::read_to_string(story(name, "happened.md")).unwrap());
        let tally = truth.split("the last, ").nth(1).unwrap().split(" requests").next().unwrap();
        let (first, last) = (happened(name, "first request that fails"), happened(name, "last request that fails"));
        let facts = ["**Resolved**", &format!("| Began | {first} |"), &format!("| {tally} probe requests |")];
        assert_has(first_screen(&report), &facts);
        assert_has(&report, &[&format!("| {first} | **Probe probe.log: "), &format!("(until {last})")]);
        assert!(!report.contains("Incident 2") && !report.contains("Other faults"), "{report}");
        assert!(!report.contains("probe.outage"), "{report}");
    }
}

#[test]
fn a_deploy_that_fails_some_requests_is_the_trigger_and_its_rollback_the_fix() {
    let (name, report) = ("partial-outage", whole("partial-outage"));
    let trigger = format!("api:1.5.0, by deploy-bot with kubectl-set, at {}", happened(name, "The fault"));
    let fix = format!("api:1.4.0, by on-call with kubectl, at {}", happened(name, "The recovery"));
    assert_has(first_screen(&report), &["% of requests failed for ", &trigger, "order_discounts", &fix]);
    assert_has(&report, &["The readiness probe of Deployment store/checkout (GET /healthz) did not notice"]);
}

#[test]
fn a_chain_is_told_from_its_deepest_workload() {
    let report = whole("chain");
    let facts = ["after a change to Deployment basket/redis", "allkeys-lur", "because of it: basket/api", "basket/web"];
    assert_has(first_screen(&report), &facts);
    assert_has(
        &report,
        &["*Link: it calls Deployment basket/redis.*", r#""args":["--maxmemory-policy","allkeys-lur"]"#],
    );
    assert!(!report.contains("did not notice"), "{report}");
}

#[test]
fn a_node_that_fails_has_no_trigger_and_no_fix() {
    let report = whole("node-fails");
    let facts = ["when Node worker-2 failed", "no change that set it off", "Node worker-2 came back"];
    assert_has(first_screen(&report), &facts);
    assert!(!first_screen(&report).contains("taints") && !report.contains("Time to mitigate"), "{report}");
}

#[test]
fn without_a_capture_during_the_outage_the_deploy_is_still_named() {
    let report = report("partial-outage", &["after.tar.zst", "audit.log.zst", "probe.log"], &[]);
    assert_has(first_screen(&report), &["api:1.5.0, by deploy-bot", "api:1.4.0, by on-call"]);
}

#[test]
fn one_capture_afterwards_names_the_rollout_that_was_undone_and_no_old_change() {
    let chain = report("chain", &["after.tar.zst", "probe.log"], &[]);
    assert_has(first_screen(&chain), &["Not proven. The last change before it was to Deployment basket/redis"]);
    let node = report("node-fails", &["after.tar.zst", "audit.log.zst", "probe.log"], &[]);
    assert_has(first_screen(&node), &["no change that set it off"]);
}

#[test]
fn at_a_time_in_the_outage_the_probe_log_so_far_is_kept() {
    let at = format!("2027-01-02T{}Z", happened("chain", "The recovery"));
    let report = report("chain", &[""], &["--at", &at]);
    assert_has(first_screen(&report), &["**Ongoing**", "All requests were failing", "probe requests"]);
    assert!(!report.contains("succeed again"), "{report}");
}

#[test]
fn a_recovery_is_proved_by_what_works_and_not_by_the_failure() {
    let timeline = parsed(&["timeline", &story("chain", "").to_string_lossy(), "--format", "json"]);
    let recoveries = timeline["entries"].as_array().unwrap().iter().filter(|entry| entry["level"] == "recovery");
    let quotes: Vec<_> = recoveries.filter_map(|entry| entry["evidence"][0]["quote"].as_str()).collect();
    assert!(quotes.len() > 3, "{quotes:?}");
    assert!(
        quotes.iter().all(|quote| quote.to_lowercase().contains("true")
            || quote.contains(" 200 ")
            || quote.starts_with("lastTransitionTime")),
        "{quotes:?}"
    );
}

#[test]
fn a_late_alert_and_the_chat_tell_how_it_was_noticed() {
    let began: jiff::Timestamp =
        format!("2027-01-02T{}Z", happened("partial-outage", "first request")).parse().unwrap();
    let after = |seconds: i64| jiff::Timestamp::from_second(began.as_second() + seconds).unwrap();
    let labels = serde_json::json!({"alertname": "CheckoutErrors", "namespace": "store", "service": "checkout"});
    let alerts = serde_json::json!([{"labels": labels, "startsAt": after(75), "endsAt": after(150), "status": {"state": "active"}}]);
    let chat = serde_json::json!([{"user_profile": {"real_name": "Sam"}, "user": "U1", "text": "looking", "ts": after(80).as_second().to_string()}]);
    let folder = Folder::with(vec![file("alerts.json", alerts.to_string()), file("chat.json", chat.to_string())]);
    let input = story("partial-outage", "");
    let report = folder.stdout(&["report", &input.to_string_lossy(), "alerts.json", "--notes", "chat.json"]);
    assert_has(first_screen(&report), &["| Time to detect | 1m15s | alert CheckoutErrors", "Sam: looking"]);
    assert_has(&report, &["The alert CheckoutErrors fired 1m15s after the failures began"]);
}

#[test]
fn an_incident_that_was_rolled_back_is_over_though_its_log_stops_before_the_recovery() {
    let after = report("partial-outage", &["before.tar.zst", "during.tar.zst", "after.tar.zst"], &[]);
    assert_has(first_screen(&after), &["by its own log", " failed for at least ", "It was over between "]);
    assert!(!after.contains("**Ongoing**") && !after.contains("Requests succeeded again"), "{after}");
    let during = report("partial-outage", &["before.tar.zst", "during.tar.zst"], &[]);
    assert_has(first_screen(&during), &["**Ongoing**"]);
}
