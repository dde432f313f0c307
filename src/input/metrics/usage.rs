//! The metrics API and the kubelet's summary tell what pods, nodes and volumes use at one moment. They become series of
//! one sample, with the names that Prometheus would give them.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::model::json::items;
use crate::model::series::{self, NAME, Sample, Series, Written};
use crate::model::{Record, quantity};

pub const CONTAINER_CPU: &str = "container_cpu_usage_cores";
pub const CONTAINER_MEMORY: &str = "container_memory_working_set_bytes";
const NODE_CPU: &str = "node_cpu_usage_cores";
const NODE_MEMORY: &str = "node_memory_working_set_bytes";

/// The fields of the summary that are read, with the name that each has as a series.
type Fields = &'static [(&'static str, &'static str)];
const OF_CONTAINER: Fields = &[("cpu.usageNanoCores", CONTAINER_CPU), ("memory.workingSetBytes", CONTAINER_MEMORY)];
const OF_NODE: Fields = &[("cpu.usageNanoCores", NODE_CPU), ("memory.workingSetBytes", NODE_MEMORY)];
const OF_DISK: Fields = &[
    ("availableBytes", "node_filesystem_avail_bytes"),
    ("capacityBytes", "node_filesystem_size_bytes"),
    ("inodesFree", "node_filesystem_files_free"),
    ("inodes", "node_filesystem_files"),
];
const OF_VOLUME: Fields = &[
    ("availableBytes", "kubelet_volume_stats_available_bytes"),
    ("usedBytes", "kubelet_volume_stats_used_bytes"),
    ("capacityBytes", "kubelet_volume_stats_capacity_bytes"),
    ("inodesUsed", "kubelet_volume_stats_inodes_used"),
    ("inodes", "kubelet_volume_stats_inodes"),
];

/// The kinds of the metrics API. They are samples, so they are kept as records and not as objects.
pub fn is_kind(kind: &str) -> bool {
    matches!(kind, "PodMetrics" | "NodeMetrics")
}

/// None for a record of any other kind.
pub fn of_record(record: &Record) -> Option<Vec<Series>> {
    let value = &record.value;
    let is_of_api = value["window"].is_string() && value["metadata"]["name"].is_string();
    let is_summary = value["node"]["nodeName"].is_string();
    if !is_of_api && !is_summary {
        return None;
    }
    let mut found = UsageReader { record, path: record.path.as_str().into(), series: Vec::new() };
    if is_summary {
        found.summary(value)
    } else {
        found.api_object(value)
    }
    Some(found.series)
}

struct UsageReader<'a> {
    record: &'a Record,
    path: Arc<str>,
    series: Vec<Series>,
}

impl UsageReader<'_> {
    fn api_object(&mut self, object: &Value) {
        let (meta, time) = (&object["metadata"], &object["timestamp"]);
        let mut usage = |prefix: &str, usage: &Value, labels: Value, names: [&str; 2]| {
            for (resource, name) in ["cpu", "memory"].into_iter().zip(names) {
                let amount = usage[resource].as_str().map_or(usage[resource].as_f64(), quantity::parse);
                self.add(name, &labels, format!("{prefix}usage.{resource}"), time, amount);
            }
        };
        usage("", &object["usage"], json!({"node": meta["name"]}), [NODE_CPU, NODE_MEMORY]);
        for (index, container) in items(&object["containers"]).iter().enumerate() {
            let labels = json!({"namespace": meta["namespace"], "pod": meta["name"], "container": container["name"]});
            usage(&format!("containers[{index}]."), &container["usage"], labels, [CONTAINER_CPU, CONTAINER_MEMORY]);
        }
    }

    fn summary(&mut self, summary: &Value) {
        let (node, name) = (&summary["node"], &summary["node"]["nodeName"]);
        self.fields("node", node, &json!({"node": name}), OF_NODE);
        self.fields("node.fs", &node["fs"], &json!({"node": name, "mountpoint": "nodefs"}), OF_DISK);
        let images = json!({"node": name, "mountpoint": "imagefs"});
        self.fields("node.runtime.imageFs", &node["runtime"]["imageFs"], &images, OF_DISK);
        for (place, pod) in items(&summary["pods"]).iter().enumerate() {
            let (namespace, pod_name) = (&pod["podRef"]["namespace"], &pod["podRef"]["name"]);
            for (index, container) in items(&pod["containers"]).iter().enumerate() {
                let labels =
                    json!({"namespace": namespace, "pod": pod_name, "container": container["name"], "node": name});
                self.fields(&format!("pods[{place}].containers[{index}]"), container, &labels, OF_CONTAINER);
            }
            for (index, volume) in
                items(&pod["volume"]).iter().enumerate().filter(|(_, volume)| volume["pvcRef"].is_object())
            {
                let labels = json!({"namespace": namespace, "persistentvolumeclaim": volume["pvcRef"]["name"]});
                self.fields(&format!("pods[{place}].volume[{index}]"), volume, &labels, OF_VOLUME);
            }
        }
    }

    fn fields(&mut self, prefix: &str, body: &Value, labels: &Value, fields: Fields) {
        for (field, name) in fields {
            let (stats, key) = field.split_once('.').map_or((body, *field), |(part, key)| (&body[part], key));
            let amount = stats[key].as_f64().map(|it| if key.ends_with("NanoCores") { it / 1e9 } else { it });
            self.add(name, labels, format!("{prefix}.{field}"), &stats["time"], amount);
        }
    }

    fn add(&mut self, name: &str, labels: &Value, field: String, time: &Value, amount: Option<f64>) {
        let Some(value) = amount else { return };
        let time = time.as_str().and_then(|time| time.parse().ok()).map_or(0.0, series::seconds);
        let stated = labels.as_object().into_iter().flatten().filter(|(_, value)| value.is_string());
        let labels =
            [(NAME, Value::from(name))].into_iter().chain(stated.map(|(key, value)| (key.as_str(), value.clone())));
        let (points, written) = (vec![Sample { time, value }], Written::Field { origin: self.record.origin, field });
        self.series.push(Series { labels: labels.collect(), path: self.path.clone(), points, written });
    }
}
