//! Tests where a delay arises.

use super::*;

#[test]
fn a_slow_caller_is_a_symptom_of_its_slow_dependency() {
    let dump =
        measured(shop(), &[latency("web", 0.01, 3.0), latency("api", 0.02, 0.5), latency("store", 0.005, 0.005)]);
    let api = root(&dump, "metric.slow", "api", Some(Reason::Latency));
    assert_says(&api, "from 20 ms to 500 ms");
    assert_says(&api, "▁▁▁");
    assert_cites(&api, LATENCY);
    assert_cites(&api, "0.5");
    assert_eq!(dump.analyze().findings[1].caused_by, [api.id]);
}

#[test]
fn without_known_calls_the_origin_is_what_slowed_the_most() {
    let dump = cluster(&[("a", "n1", ""), ("b", "n2", "")]);
    let dump = measured(dump, &[latency("a", 0.2, 2.4), latency("b", 0.01, 2.0)]);
    assert_says(&root(&dump, "metric.slow", "b", Some(Reason::Latency)), "No call between them shows");
}

#[test]
fn a_delay_that_only_callers_see_is_their_shared_dependencys() {
    let dump = cluster(&[("a", "n1", "store"), ("b", "n2", "store"), ("c", "n1", "store"), ("store", "n3", "")]);
    let mut all = vec![latency("a", 0.02, 0.4), latency("b", 0.03, 0.4), latency("store", 0.002, 0.002)];
    root(&measured(dump.clone(), &all), "metric.slow", "store", Some(Reason::Latency));
    all.push(latency("c", 0.02, 0.02));
    root(&measured(dump, &all), "metric.slow", "a", Some(Reason::Latency));
}

#[test]
fn a_delay_that_gathers_on_one_node_is_the_nodes() {
    let dump = cluster(&[("a", "n1", ""), ("b", "n1", ""), ("c", "n2", "")]);
    let all = [latency("a", 0.02, 0.4), latency("b", 0.03, 0.4), latency("c", 0.02, 0.02)];
    root(&measured(dump, &all), "metric.slow", "n1", Some(Reason::Latency));
}

#[test]
fn a_mesh_gives_the_edges_and_its_counters_the_mean() {
    let edge = |from: &str, to: &str, before: f64, after: f64| {
        let labels = json!({"source_workload": from, "source_workload_namespace": "shop",
            "destination_workload": to, "destination_workload_namespace": "shop"});
        [
            series("istio_request_duration_milliseconds_sum", labels.clone(), counter(before * 10.0, after * 10.0)),
            series("istio_request_duration_milliseconds_count", labels, counter(10.0, 10.0)),
        ]
    };
    let all = [edge("gate", "web", 10.0, 900.0), edge("web", "api", 8.0, 300.0)].concat();
    assert_says(
        &root(&measured(Dump::new(), &all), "metric.slow", "api", Some(Reason::Latency)),
        "from 8.0 ms to 300 ms",
    );
}

#[test]
fn a_delay_on_the_way_to_a_dependency_shows_only_at_its_caller() {
    let all = [
        edge("source", "api", "store", 0.01, 0.4),
        edge("destination", "api", "store", 0.005, 0.005),
        edge("destination", "web", "api", 0.02, 0.41),
    ];
    assert_says(&root(&measured(shop(), &all), "metric.slow", "store", Some(Reason::Latency)), "in calls from api");
}

#[test]
fn a_caller_that_alone_finds_its_dependencies_slow_has_the_delay() {
    let all = [
        edge("source", "api", "store", 0.01, 0.4),
        edge("source", "api", "cache", 0.01, 0.4),
        edge("source", "jobs", "store", 0.01, 0.01),
        edge("source", "web", "api", 0.02, 0.9),
    ];
    let dump = measured(Dump::new(), &all);
    assert_says(&root(&dump, "metric.slow", "api", Some(Reason::Latency)), "only the calls from api are slow");
    assert_eq!(dump.codes("metric."), ["metric.slow"]);
}

#[test]
fn a_client_library_names_the_host_that_is_slow() {
    let labels =
        json!({"k8s_namespace_name": "shop", "k8s_deployment_name": "api", "server_address": "pay.example.com"});
    let all = [
        series("http_client_request_duration_seconds_sum", labels.clone(), counter(1.0, 20.0)),
        series("http_client_request_duration_seconds_count", labels, counter(10.0, 10.0)),
        latency("api", 0.2, 2.2),
    ];
    root(&measured(shop(), &all), "metric.slow", "pay.example.com", Some(Reason::Latency));
}

#[test]
fn linkerd_names_both_ends_of_a_call() {
    let labels = json!({"direction": "outbound", "namespace": "shop", "deployment": "web", "pod": "web-abc-x",
        "dst_namespace": "shop", "dst_deployment": "store"});
    let all = [
        series("response_latency_ms_sum", labels.clone(), counter(100.0, 4000.0)),
        series("response_latency_ms_count", labels, counter(10.0, 10.0)),
        latency("web", 0.02, 0.45),
    ];
    assert_says(&root(&measured(shop(), &all), "metric.slow", "store", Some(Reason::Latency)), "from 10 ms to 400 ms");
}

#[test]
fn a_dependency_that_gets_few_requests_does_not_explain_a_slow_median() {
    let calls = |name: &str, callees: &[&str]| {
        let env: Vec<_> = callees
            .iter()
            .map(|it| json!({"name": format!("{}_ADDR", it.to_uppercase()), "value": format!("{it}:80")}))
            .collect();
        (format!("shop/{name}"), json!([{"name": "app", "env": env}]))
    };
    let names = ["web", "order", "rates", "mail"].map(|name| (name, name, ""));
    let dump = [calls("web", &["order", "rates", "mail"]), calls("order", &["rates", "mail"])].iter().fold(
        cluster(&names),
        |dump, (id, containers)| {
            dump.with(
                "Deployment",
                id,
                &json!({"spec": {"template": {"spec": {"containers": containers}}}}).to_string(),
            )
            .with("Pod", &format!("{id}-abc-x"), &json!({"spec": {"containers": containers}}).to_string())
        },
    );
    let median = |name, before, after| series("app:latency_seconds:p50", of(name), step(before, after));
    let rate = |name, rate| series("app:requests:rate", of(name), step(rate, rate));
    let with_orders = |orders| {
        let latencies = [median("web", 0.02, 0.9), median("order", 0.03, 0.6), median("rates", 0.001, 0.001)];
        let rates = [rate("web", 50.0), rate("order", orders), rate("rates", 90.0), rate("mail", 1.0)];
        measured(dump.clone(), &[&latencies[..], &rates].concat())
    };
    root(&with_orders(1.0), "metric.slow", "rates", Some(Reason::Latency));
    assert_says(&root(&with_orders(40.0), "metric.slow", "order", Some(Reason::Latency)), "would look the same");
}

#[test]
fn replicas_that_suffer_on_one_node_only_point_to_it() {
    let all = |name: &str, bad: &[&str], level: f64| {
        let of_replica = |(app, node): (&str, &str)| {
            let labels = json!({"namespace": "shop", "deployment": app, "pod": format!("{app}-{node}"), "node": node});
            series(name, labels, step(0.01, if bad.contains(&&*format!("{app}-{node}")) { level } else { 0.01 }))
        };
        measured(Dump::new(), &[("a", "n1"), ("a", "n2"), ("b", "n1"), ("b", "n2")].map(of_replica))
    };
    root(&all(LATENCY, &["a-n1", "b-n1"], 0.5), "metric.slow", "n1", Some(Reason::Latency));
    root(&all("request:errors:ratio", &["a-n2", "b-n2"], 0.4), "metric.errors", "n2", None);
    assert_says(&root(&all(LATENCY, &["a-n1"], 0.5), "metric.slow", "a", Some(Reason::Latency)), "in pod a-n1");
}

#[test]
fn a_new_pod_is_compared_with_the_one_it_replaced() {
    let pod = |name: &str, level: f64| series(LATENCY, json!({"namespace": "shop", "pod": name}), step(level, level));
    let old = during(pod("api-old-y", 0.02), |minute| minute < 35);
    let new = |level| during(pod("api-abc-x", level), |minute| minute >= 35);
    root(&measured(shop(), &[old.clone(), new(0.6)]), "metric.slow", "api", Some(Reason::Latency));
    assert_quiet(&[old, new(0.025)]);
}

#[test]
fn a_dependency_whose_tail_follows_its_callers_delay_is_not_its_cause() {
    let quantile = |name: &str, quantile: &str, from: i64, level: f64| {
        series(
            &format!("app:latency_seconds:{quantile}"),
            of(name),
            move |minute| if minute < from { 0.01 } else { level },
        )
    };
    let with_tail_from = |from| {
        let store = [quantile("store", "p50", 40, 0.01), quantile("store", "p95", from, 0.4)];
        measured(shop(), &[&store[..], &[quantile("api", "p50", 40, 2.0), quantile("api", "p95", 40, 3.0)]].concat())
    };
    root(&with_tail_from(45), "metric.slow", "api", Some(Reason::Latency));
    root(&with_tail_from(40), "metric.slow", "store", Some(Reason::Latency));
}
