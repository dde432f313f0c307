//! The collector gives its rates names that no Prometheus has. This gives the query behind each, for a `verify`.
//! `collectors/src/queries.bash` has the originals.

use itertools::Itertools;
use serde_json::Value;

/// A program that counts requests.
struct RequestCounter {
    /// A label that only its series have. The histograms of applications cannot be told apart.
    mark: Option<&'static str>,
    histogram: &'static str,
    counter: &'static str,
    failure: &'static str,
}

#[rustfmt::skip]
const SOURCES: [RequestCounter; 7] = [
    source(Some("reporter"), "istio_request_duration_milliseconds", "istio_requests_total", r#"response_code=~"5..""#),
    source(Some("direction"), "response_latency_ms", "response_total", r#"classification="failure""#),
    source(Some("ingress"), "nginx_ingress_controller_request_duration_seconds", "nginx_ingress_controller_requests", r#"status=~"5..""#),
    source(None, "http_server_request_duration_seconds", "http_server_request_duration_seconds_count", r#"http_response_status_code=~"5..""#),
    source(None, "http_server_duration_milliseconds", "http_server_duration_milliseconds_count", r#"http_status_code=~"5..""#),
    source(None, "http_server_requests_seconds", "http_server_requests_seconds_count", r#"status=~"5..""#),
    source(None, "http_request_duration_seconds", "http_request_duration_seconds_count", r#"code=~"5..""#),
];

const fn source(
    mark: Option<&'static str>,
    histogram: &'static str,
    counter: &'static str,
    failure: &'static str,
) -> RequestCounter {
    RequestCounter { mark, histogram, counter, failure }
}

/// None for a name that is not the collector's. `matchers` are the series' labels, as PromQL.
pub fn query(name: &str, labels: &Value, matchers: &str) -> Option<String> {
    let rate_of = |metric: &str, more: &str| {
        format!("rate({metric}{{{}}}[3m])", [more, matchers].iter().filter(|it| !it.is_empty()).join(","))
    };
    let sum = |metric: &str| format!("sum({})", rate_of(metric, ""));
    let mark = SOURCES.iter().filter_map(|source| source.mark).find(|mark| labels[*mark].is_string());
    let sources = SOURCES.iter().filter(|source| source.mark == mark);
    let latency = |RequestCounter { histogram, .. }: &RequestCounter| {
        let to_seconds = if histogram.ends_with("_seconds") { "" } else { "/1000" };
        format!("{}/{}{to_seconds}", sum(&format!("{histogram}_sum")), sum(&format!("{histogram}_count")))
    };
    let errors =
        |it: &RequestCounter| format!("(sum({}) or vector(0))/{}", rate_of(it.counter, it.failure), sum(it.counter));
    Some(match name {
        "container:cpu_usage_seconds:rate" => rate_of("container_cpu_usage_seconds_total", ""),
        "container:cpu_cfs_throttled:ratio" => {
            ["throttled_periods", "periods"].map(|it| rate_of(&format!("container_cpu_cfs_{it}_total"), "")).join("/")
        }
        "node:cpu_utilisation:ratio" => format!("1-avg({})", rate_of("node_cpu_seconds_total", r#"mode="idle""#)),
        "node:tcp_retransmitted_segments:rate" => rate_of("node_netstat_Tcp_RetransSegs", ""),
        "request:latency_seconds:mean" => sources.map(latency).join(" or "),
        "request:requests:rate" => sources.map(|source| sum(source.counter)).join(" or "),
        "request:errors:ratio" => sources.map(errors).join(" or "),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const QUERIES: &str = include_str!("../../../collectors/src/queries.bash");

    #[test]
    fn every_name_that_the_collector_makes_up_has_a_query() {
        let table = QUERIES.split("QUERIES='").nth(1).and_then(|rest| rest.split('\'').next()).unwrap();
        for name in table.split_whitespace().skip(1).step_by(2) {
            assert_eq!(query(name, &json!({}), "").is_some(), name.contains(':'), "{name}");
        }
        assert!(SOURCES.iter().all(|source| QUERIES.contains(&format!("\n{} ", source.histogram))));
    }

    #[test]
    fn a_label_tells_who_counted_the_requests() {
        assert_eq!(
            query("request:latency_seconds:mean", &json!({"direction": "inbound"}), "a=\"b\"").unwrap(),
            r#"sum(rate(response_latency_ms_sum{a="b"}[3m]))/sum(rate(response_latency_ms_count{a="b"}[3m]))/1000"#
        );
    }
}
