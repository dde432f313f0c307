//! Tests CPU shortage and more traffic.

use super::*;

#[test]
fn cpu_at_its_limit_explains_the_delay() {
    let requests = series("http_requests_total", of("api"), counter(10.0, 10.0));
    let all = [cpu(0.05, 0.48), requests, latency("api", 0.01, 0.2), latency("web", 0.02, 0.3)];
    let dump = measured(shop(), &all);
    assert_says(&root(&dump, "metric.cpu-saturated", "api", Some(Reason::CpuSaturated)), "More traffic");
    assert!(dump.analyze().findings[1..].iter().all(|it| !it.caused_by.is_empty()));
    assert_quiet(&[cpu(0.05, 0.2)]);
}

#[test]
fn more_requests_explain_the_cpu() {
    let requests = series("http_requests_total", of("api"), counter(10.0, 90.0));
    root(&measured(shop(), &[cpu(0.05, 0.48), requests.clone()]), "metric.more-traffic", "api", None);
    assert_quiet(&[cpu(0.02, 0.18), requests]);
}

#[test]
fn a_node_is_busy_when_all_its_cores_are() {
    let core = |number: &str, idle: f64| {
        series("node_cpu_seconds_total", json!({"node": "n1", "cpu": number, "mode": "idle"}), counter(0.8, idle))
    };
    root(
        &measured(shop(), &[core("0", 0.02), core("1", 0.02)]),
        "metric.cpu-saturated",
        "n1",
        Some(Reason::CpuSaturated),
    );
    assert_quiet(&[core("0", 0.02), core("1", 0.8)]);
}

#[test]
fn throttled_periods_count_as_a_share_of_all() {
    let periods = series("container_cpu_cfs_periods_total", of_pod("api"), counter(5.0, 5.0));
    let held =
        |before, after| series("container_cpu_cfs_throttled_periods_total", of_pod("api"), counter(before, after));
    let dump = measured(shop(), &[periods.clone(), held(0.1, 4.0)]);
    assert_says(&root(&dump, "metric.cpu-saturated", "api", Some(Reason::CpuSaturated)), "from 2% to 80%");
    assert_quiet(&[periods, held(1.0, 1.0)]);
}

#[test]
fn more_requests_explain_a_delay_unless_they_follow_it() {
    let requests =
        |from: i64| series("app:requests:rate", of("api"), move |minute| if minute < from { 10.0 } else { 50.0 });
    root(&measured(shop(), &[latency("api", 0.02, 0.5), requests(39)]), "metric.more-traffic", "api", None);
    root(&measured(shop(), &[latency("api", 0.02, 0.5), requests(45)]), "metric.slow", "api", Some(Reason::Latency));
}

#[test]
fn probes_that_time_out_are_shown_with_a_cpu_at_its_limit() {
    let message = r#"Readiness probe failed: Get "http://10.0.0.1/": context deadline exceeded"#;
    let dump = measured(shop(), &[cpu(0.05, 0.48)]).warning("Pod", "shop/api-abc-x", "Unhealthy", message);
    assert_says(&root(&dump, "metric.cpu-saturated", "api", Some(Reason::CpuSaturated)), "they time out");
}

#[test]
fn a_busy_node_names_the_pod_whose_use_rose() {
    let node = series("node:cpu_utilisation:ratio", json!({"node": "n2"}), step(0.2, 0.9));
    assert_says(&measured(shop(), &[node, cpu(0.05, 0.35)]).finding("metric.cpu-saturated"), "Deployment shop/api");
}
