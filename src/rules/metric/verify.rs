//! Builds the command that shows a series as it is now.

use itertools::Itertools;

use super::collected;
use crate::facts::metrics::{Measure, Method, Signal};
use crate::mask;
use crate::model::series::{LEGEND, NAME, Series, UNIT, Written};
use crate::model::{Subject, is_workload};
use crate::wording::shell::{self, kubectl_in, sh};

pub fn command(signal: &Signal) -> String {
    let is_of_prometheus = matches!(signal.series.written, Written::Answer { .. }) && signal.samples.len() > 1;
    match signal.measure {
        Measure::Cpu | Measure::Memory if !is_of_prometheus && signal.owner.kind == "Node" => {
            sh!("kubectl top node {}", shell::name(&signal.owner.name, "FILL_IN_NODE"))
        }
        Measure::Cpu if !is_of_prometheus => top(&signal.owner, "cpu"),
        Measure::Memory if !is_of_prometheus => top(&signal.owner, "memory"),
        _ => instant(&expression(signal)),
    }
}

/// The command that shows what uses a resource.
pub fn top(subject: &Subject, resource: &str) -> String {
    let scope = if subject.namespace.is_none() { " -A" } else { "" };
    format!("{} top pods{scope} --containers --sort-by={resource}", kubectl_in(subject.namespace()))
}

/// For a series that is no signal.
pub fn of_series(series: &Series) -> String {
    instant(&format!("{}{{{}}}", series.name().unwrap_or("FILL_IN_METRIC"), matchers(series, None)))
}

/// Fails while a target is down, or one of the pods that have replaced it.
pub fn is_up(target: &Series, owner: &Subject) -> String {
    let workload = is_workload(&owner.kind).then_some(owner.name.as_str());
    instant(&format!("min(up{{{}}})", matchers(target, workload))) + " | grep -F '=> 1 '"
}

fn instant(expression: &str) -> String {
    sh!("promtool query instant FILL_IN_PROMETHEUS_URL {}", expression)
}

fn expression(signal: &Signal) -> String {
    let series = signal.series;
    let name = series.name().unwrap_or("FILL_IN_METRIC");
    let labels =
        matchers(series, signal.pod_name.map(|_| signal.owner.name.as_str()).filter(|_| signal.owner.kind != "Pod"));
    if let Some(query) = collected::query(name, &series.labels, &labels) {
        return query;
    }
    let rate = |name: &str| format!("rate({name}{{{labels}}}[3m])");
    match signal.method {
        Some(Method::Mean) => format!("{}/{}", rate(name), rate(&name.replace("_sum", "_count"))),
        Some(Method::Buckets) => {
            format!("histogram_quantile({},{})", signal.quantile.as_deref().unwrap_or("0.95"), rate(name))
        }
        _ if signal.is_of_counter => rate(name),
        _ => format!("{name}{{{labels}}}"),
    }
}

/// A fix may replace the pods, so those of `workload` are matched by the start of their names.
fn matchers(series: &Series, workload: Option<&str>) -> String {
    const OF_ONE_POD: [&str; 7] = ["instance", "node", "id", "uid", "name", "image", "pod_template_hash"];
    let labels = series.labels.as_object().into_iter().flatten();
    let stated = labels.filter(|(key, _)| ![NAME, UNIT, LEGEND, "le"].contains(&key.as_str()));
    let matcher = |(key, value): (&String, &serde_json::Value)| match workload {
        // Commands are not masked later, and a masked value would match nothing.
        _ if mask::text(&format!("{key}={value}")).contains(mask::MARK) => None,
        Some(_) if OF_ONE_POD.contains(&key.as_str()) => None,
        Some(name) if key.contains("pod") && value.as_str()?.starts_with(&format!("{name}-")) => {
            Some(format!("{key}=~{}", serde_json::Value::from(format!("{name}-.*"))))
        }
        _ => Some(format!("{key}={value}")),
    };
    stated.filter_map(matcher).join(",")
}
