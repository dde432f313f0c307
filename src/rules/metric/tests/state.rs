//! Tests what kube-state-metrics and the series `up` report.

use super::*;

#[test]
fn kube_state_metrics_stands_in_for_objects_that_the_input_lacks() {
    let pod = r#"namespace="shop",pod="api-5d8f9c7b6d-x2x4z",container="app""#;
    let text = format!(
        "kube_pod_container_resource_limits{{{pod},resource=\"memory\"}} 1e9\ncontainer_memory_working_set_bytes{{{pod}}} 9.9e8\n"
    );
    root(&Dump::new().file("metrics.txt", &text), "metric.memory-full", "api", None);
    let waiting =
        |value| format!("kube_pod_container_status_waiting_reason{{{pod},reason=\"CrashLoopBackOff\"}} {value}\n");
    assert_says(&root(&Dump::new().file("metrics.txt", &waiting(1)), "metric.state", "api", None), "CrashLoopBackOff");
    assert_eq!(Dump::new().file("metrics.txt", &waiting(0)).codes("metric."), [""; 0]);
    assert_eq!(shop().file("metrics.txt", &waiting(1)).codes("metric."), [""; 0]);
}

fn up(name: &str, is_up: impl Fn(i64) -> bool) -> Value {
    series("up", of_pod(name), |minute| f64::from(u8::from(is_up(minute))))
}

#[test]
fn a_target_that_went_down_is_a_fault_and_one_that_came_back_or_is_gone_is_not() {
    let finding = root(&measured(shop(), &[up("api", |minute| minute < 50)]), "metric.target-down", "api", None);
    assert!(finding.is_problem());
    assert_says(&finding, "it was up, and has been down for 10m");
    assert_quiet(&[up("api", |minute| !(40..50).contains(&minute))]);
    assert_quiet(&[during(up("api", |minute| minute < 20), |minute| minute < 30), up("web", |_| true)]);
    assert_quiet(&[up("retired", |minute| minute < 50)]);
}

#[test]
fn a_target_that_was_never_up_or_has_just_gone_down_is_a_note_and_leaves_the_verdict_open() {
    for target in [up("api", |_| false), up("api", |minute| minute < 60)] {
        let analysis = measured(shop(), &[target]).analyze();
        assert!(matches!(&analysis.findings[..], [note] if !note.is_problem()));
        assert_eq!(analysis.doubt, Some("Prometheus cannot scrape a target"));
    }
}
