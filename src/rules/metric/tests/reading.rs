//! Tests how series are read, and what is no shift.

use super::*;

#[test]
fn a_spike_a_start_up_a_daily_swing_and_holes_are_no_shift() {
    let spike = series(LATENCY, of("web"), |minute| if (30..35).contains(&minute) { 5.0 } else { 0.02 });
    let start_up = series(LATENCY, of("api"), |minute| if minute < 15 { 5.0 } else { 0.02 });
    let holes = series(LATENCY, of("api"), |minute| if minute < 30 { 0.02 } else { f64::NAN });
    let hours = (0..48).map(|hour| json!([NOW - 3600 * (47 - hour), if hour % 24 < 16 { "0.02" } else { "0.2" }]));
    let mut daily = latency("store", 0.0, 0.0);
    daily["values"] = hours.collect();
    assert_quiet(&[spike, start_up, holes, daily, latency("web", 0.001, 0.01), latency("web", 3.0, 3.0)]);
}

#[test]
fn what_cannot_be_used_leaves_a_gap() {
    let instant = json!({"status": "success", "warnings": ["a store is down"], "data": {"resultType": "vector",
        "result": [{"metric": {"__name__": LATENCY, "namespace": "shop", "pod": "x"}, "value": [NOW, "1"]}]}});
    let odd = [series("widgets", of("api"), step(1.0, 9.0)), series("rpc_latency_ms", json!({}), step(1.0, 900.0))];
    let dump = measured(shop(), &odd)
        .file("now.json", &instant.to_string())
        .file("failed.json", r#"{"status":"error","errorType":"timeout","error":"query timed out"}"#);
    let gaps = format!("{:?}", dump.analyze().gaps);
    for phrase in ["widgets", "rpc_latency_ms", "too few samples", "a store is down", "query timed out"] {
        assert!(gaps.contains(phrase), "{phrase} is not in {gaps}");
    }
}

#[test]
fn a_histograms_buckets_give_its_quantiles() {
    let bucket = |le: &str, before, after| {
        let labels = json!({"namespace": "shop", "pod": "api-abc-x", "le": le});
        series("checkout_duration_milliseconds_bucket", labels, counter(before, after))
    };
    let slow = [bucket("10", 10.0, 0.0), bucket("1010", 10.0, 10.0), bucket("+Inf", 10.0, 10.0)];
    assert_says(&root(&measured(shop(), &slow), "metric.slow", "api", Some(Reason::Latency)), "from 9.5 ms to 960 ms");
    assert_quiet(&[bucket("10", 10.0, 30.0), bucket("1010", 10.0, 30.0), bucket("+Inf", 10.0, 30.0)]);
    assert!(format!("{:?}", measured(shop(), &slow[..2]).analyze().gaps).contains("`+Inf` bucket"));
}

#[test]
fn a_series_that_went_stale_is_over_and_a_hole_joins_no_spikes() {
    let early = series(LATENCY, of("api"), |minute| if minute < 15 { 0.02 } else { 2.0 });
    let stale =
        measured(shop(), &[during(early, |minute| minute < 35), latency("web", 0.02, 0.02)]).finding("metric.slow");
    assert!(!stale.is_problem());
    assert_says(&stale, "the series ends at 2026-09-04 11:34:00");

    let spikes = series(LATENCY, of("api"), |minute| if (20..53).contains(&minute) { 2.0 } else { 0.02 });
    let analysis = measured(shop(), &[during(spikes, |minute| !(23..50).contains(&minute))]).analyze();
    assert!(analysis.findings.is_empty());
    assert!(format!("{:?}", analysis.gaps).contains("no samples from 2026-09-04 11:22:00"));
}

#[test]
fn a_legend_names_the_owner_and_the_panel_the_measure() {
    let rows = (0..=60).map(|minute| {
        format!("{},12 ms,{} ms\n", (NOW - 3600 + 60 * minute) * 1000, if minute < 40 { 20 } else { 700 })
    });
    let text = format!("\"Time\",\"store p95\",\"shop/api p95\"\n{}", rows.collect::<String>());
    let api =
        root(&shop().file("Response time-data-2026-09-04.csv", &text), "metric.slow", "api", Some(Reason::Latency));
    assert_cites(&api, "700 ms");
}

#[test]
fn an_hour_of_noise_is_no_finding() {
    let mut state = 1_u64;
    let mut noisy = |name: &str, labels: Value, level: f64| {
        let mut next = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 40) as f64 / f64::from(1 << 24)
        };
        // Within half of the level, with a burst of ten times as much in every twentieth sample.
        let values: Vec<_> =
            (0..=60).map(|_| level * (0.5 + next()) * if next() < 0.05 { 10.0 } else { 1.0 }).collect();
        series(name, labels, move |minute| values[minute as usize])
    };
    let kinds =
        [(LATENCY, 0.2), ("app:cpu_seconds:rate", 0.2), ("app:errors:ratio", 0.01), ("app:requests:rate", 30.0)];
    let all = (0..400).map(|number| noisy(kinds[number % 4].0, of(&format!("app{}", number / 4)), kinds[number % 4].1));
    assert_quiet(&all.collect::<Vec<_>>());
}

#[test]
fn a_verify_asks_for_what_prometheus_has_and_outlives_the_pod() {
    let verify = |all: &[Value]| measured(shop(), all).analyze().findings[0].verify.concat();
    let expected = r#"'rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"api-.*",container="app"}[3m])'"#;
    assert!(verify(&[cpu(0.05, 0.48)]).ends_with(expected));
    assert!(verify(&[series("container:cpu_usage_seconds:rate", of_pod("api"), step(0.05, 0.48))]).ends_with(expected));
    assert!(verify(&[edge("source", "web", "api", 0.01, 0.4)]).contains("istio_request_duration_milliseconds_sum{"));
}
