//! Tests failing requests.

use super::*;

#[test]
fn failed_requests_are_told_and_refused_ones_are_not() {
    let answers = |status: &str| {
        let labels =
            json!({"exported_namespace": "shop", "exported_service": "web", "namespace": "ingress", "status": status});
        series("nginx_ingress_controller_request_duration_seconds_count", labels, counter(0.01, 4.0))
    };
    root(&measured(shop(), &[answers("503")]), "metric.errors", "web", None);
    assert_quiet(&[answers("404")]);
}

#[test]
fn failures_count_as_a_share_though_their_series_begins_with_them() {
    let answers = |code: &str, before, after| {
        series(
            "http_requests_total",
            json!({"namespace": "shop", "service": "api", "code": code}),
            counter(before, after),
        )
    };
    let all = [answers("200", 10.0, 6.0), during(answers("500", 0.0, 4.0), |minute| minute >= 40)];
    assert_says(&root(&measured(shop(), &all), "metric.errors", "api", None), "from 0% to 40%");
    let only_failures = [all[1].clone(), latency("api", 0.02, 0.02)];
    assert_says(&root(&measured(shop(), &only_failures), "metric.errors", "api", None), "from 0.0 a second");
    assert_quiet(&[answers("200", 100.0, 400.0), answers("500", 0.5, 2.0)]);
}

#[test]
fn a_large_share_of_failures_needs_no_rise() {
    let codes =
        |share| measured(shop(), &[series("app:request_errors:ratio", of("api"), step(share, share))]).codes("");
    assert_eq!(codes(0.8), ["metric.errors"]);
    assert_eq!(codes(0.05), [""; 0]);
}
