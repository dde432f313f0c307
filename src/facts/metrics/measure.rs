//! Tells what a series measures. Exporters and recording rules name series freely, so this goes by the conventional
//! words in the name, the unit and the labels.

use serde_json::Value;

use crate::model::Str;
use crate::model::series::{Series, UNIT, label};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Measure {
    /// Seconds for a request.
    Latency,
    /// Cores.
    Cpu,
    /// Seconds held back in each second, or the share of periods.
    Throttling,
    /// Segments a second.
    Retransmissions,
    /// Packets a second that an interface dropped or found faulty.
    Drops,
    /// Requests a second.
    Requests,
    /// Failed requests a second.
    Errors,
    /// The share of requests that fail.
    ErrorShare,
    /// Bytes in use.
    Memory,
    /// Bytes in use, on a claim's volume or a node's disk.
    Disk,
    Inodes,
}

/// How a series stands to its measure. Most of these need another series to give it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SeriesRole {
    Amount,
    /// Of the limit, or of all there is.
    Share,
    /// The share that is idle, free or successful.
    OtherShare,
    Free,
    /// The limit or the capacity.
    Size,
    /// Of a histogram or a summary.
    Sum,
    Count,
    Bucket,
    /// The scheduler's periods in which a container was held back, and all those in which it ran.
    HeldPeriods,
    Periods,
}

/// How a series' values become those of its measure.
#[derive(Debug, Clone, PartialEq)]
pub struct Conversion {
    pub measure: Measure,
    pub part: SeriesRole,
    pub scale: f64,
    /// Its name is that of a counter. A query may have made it a rate all the same.
    pub is_named_as_counter: bool,
    pub is_of_node: bool,
    /// It was measured by the one who calls.
    pub is_of_client: bool,
    pub quantile: Option<Str>,
}

pub enum Meaning {
    Read(Conversion),
    /// It is understood, and is no measure that a rule compares over time.
    Unused,
    Unknown,
}

const DURATION: &[&str] = &["latency", "latencies", "duration", "rtt"];
const CALL: &[&str] =
    &["request", "requests", "response", "responses", "http", "grpc", "rpc", "calls", "query", "req", "reqs"];
/// Work that no request waits for.
const BACKGROUND: &[&str] = &[
    "gc",
    "scrape",
    "job",
    "sync",
    "reconcile",
    "backup",
    "compaction",
    "evaluation",
    "workqueue",
    "startup",
    "batch",
    "cron",
    "session",
    "connection",
    "watch",
];
const FAILURE: &[&str] = &["error", "errors", "failed", "failure", "failures", "5xx"];
const SHARE: &[&str] = &["ratio", "percent", "percentage", "pct", "fraction"];
const PERCENT: &[&str] = &["percent", "percentage", "pct"];
const SETTING: &[&str] = &["limit", "limits", "quota", "spec", "info", "created", "allocatable", "alerts", "resource"];
const UNUSED: &[&str] = &["network", "memory", "cpu", "fs", "filesystem", "disk", "inodes", "size", "bytes"];
/// The first words of exporters and runtimes that we know. Their other series need no mention.
const EXPORTERS: &[&str] = &[
    "container",
    "node",
    "kube",
    "kubelet",
    "machine",
    "k8s",
    "go",
    "process",
    "scrape",
    "promhttp",
    "python",
    "jvm",
    "nodejs",
    "cadvisor",
    "istio",
    "envoy",
    "nginx",
    "otelcol",
    "tcp",
];
const STATUS: &[&str] =
    &["response_code", "status_code", "code", "status", "http_response_status_code", "http_status_code"];
const GRPC_STATUS: &[&str] = &["grpc_code", "grpc_status", "grpc_response_status", "rpc_grpc_status_code"];
const GRPC_FAILURES: &[&str] = &["2", "4", "13", "14", "Unknown", "DeadlineExceeded", "Internal", "Unavailable"];

/// The words for parts of a second or of a core.
const UNITS: [(&[&str], f64); 3] = [
    (&["milliseconds", "ms", "millis", "millicores"], 1e-3),
    (&["microseconds", "us"], 1e-6),
    (&["nanoseconds", "ns", "nanocores"], 1e-9),
];
/// Limits and capacities: the name, the value of the label `resource` if it has one, and the measure.
const SIZES: &[(&str, &str, Measure)] = &[
    ("kube_pod_container_resource_limits", "cpu", Measure::Cpu),
    ("kube_pod_container_resource_limits", "memory", Measure::Memory),
    ("kube_node_status_allocatable", "cpu", Measure::Cpu),
    ("kube_node_status_allocatable", "memory", Measure::Memory),
    ("container_spec_memory_limit_bytes", "", Measure::Memory),
    ("k8s_container_cpu_limit", "", Measure::Cpu),
    ("k8s_container_memory_limit_bytes", "", Measure::Memory),
    ("node_memory_MemTotal_bytes", "", Measure::Memory),
    ("node_filesystem_size_bytes", "", Measure::Disk),
    ("node_filesystem_files", "", Measure::Inodes),
    ("kubelet_volume_stats_inodes", "", Measure::Inodes),
    ("k8s_volume_inodes", "", Measure::Inodes),
];

struct Words(Vec<String>);

impl Words {
    fn of(text: &str) -> Self {
        let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.map(str::to_ascii_lowercase).collect())
    }

    fn has(&self, any: &[&str]) -> bool {
        self.0.iter().any(|word| any.contains(&word.as_str()))
    }

    fn has_start(&self, start: &str) -> bool {
        self.0.iter().any(|word| word.starts_with(start))
    }

    fn starts_with(&self, any: &[&str]) -> bool {
        self.0.first().is_some_and(|word| any.contains(&word.as_str()))
    }

    fn ends_in(&self, any: &[&str]) -> bool {
        self.0.last().is_some_and(|word| any.contains(&word.as_str()))
    }

    fn quantile(&self) -> Option<Str> {
        let of_word = |word: &String| match word.trim_start_matches('p').trim_end_matches("th") {
            "50" | "median" => Some("0.5".into()),
            "90" => Some("0.9".into()),
            digits @ ("75" | "95" | "99" | "999") => Some(format!("0.{digits}").into()),
            _ => None,
        };
        self.0.iter().find_map(of_word)
    }
}

/// A series with the words that describe it.
struct SeriesWords<'a> {
    words: Words,
    labels: &'a Value,
    /// It has the name that its exporter gave it. A recording rule has colons, and ends in an operation, such as `sum`.
    is_raw: bool,
    unit: Option<&'a str>,
    is_of_node: bool,
}

/// `legend` is what a column's heading says beside the name of its owner.
pub fn meaning(series: &Series, legend: &str, is_owned_by_node: bool) -> Meaning {
    let (title, labels) = (series.title(), &series.labels);
    let words = Words::of(&format!("{legend} {title}"));
    let names_node = words.has(&["node", "nodes", "instance", "system", "host"]);
    let is_of_node = is_owned_by_node || names_node && !words.has(&["container", "pod", "process"]);
    let is_raw = series.name().is_some() && !title.contains(':');
    let described = SeriesWords { words, labels, is_raw, unit: label(labels, &[UNIT]), is_of_node };
    let resource = label(labels, &["resource"]).unwrap_or_default();
    let size = SIZES.iter().find(|(name, of, _)| *name == title && *of == resource).map(|it| (it.2, SeriesRole::Size));
    let SeriesWords { words, .. } = &described;
    let is_setting = words.has(SETTING) && !described.is_share() || is_raw && words.starts_with(&["kube"]);
    if size.is_none() && is_setting || title == "up" || is_of_no_interest(labels) {
        return Meaning::Unused;
    }
    let Some((measure, part)) = size.or_else(|| described.resource()).or_else(|| described.calls()) else {
        let is_known = words.has(UNUSED) || is_raw && words.starts_with(EXPORTERS);
        return if is_known { Meaning::Unused } else { Meaning::Unknown };
    };
    let is_named_as_counter = !title.contains(':')
        && (words.ends_in(&["total", "sum", "count", "bucket"])
            || title.starts_with("node_netstat")
            || title == "nginx_ingress_controller_requests"
            || title.ends_with("_cpu_time"));
    Meaning::Read(Conversion {
        measure,
        part,
        scale: described.scale(measure, part),
        is_named_as_counter: is_named_as_counter
            && !matches!(measure, Measure::Memory | Measure::Disk | Measure::Inodes),
        is_of_node,
        is_of_client: words.has(&["client"]) || labels["reporter"] == "source" || labels["direction"] == "outbound",
        quantile: label(labels, &["quantile"]).map(Into::into).or_else(|| words.quantile()),
    })
}

/// Whether the labels of a count of requests say that they failed on the server's side.
pub fn counts_failures(labels: &Value) -> bool {
    let is_failure = |status: &str| status.len() == 3 && status.starts_with('5') || status == "STATUS_CODE_ERROR";
    label(labels, STATUS).is_some_and(is_failure)
        || label(labels, GRPC_STATUS).is_some_and(|status| GRPC_FAILURES.contains(&status))
        || matches!(
            label(labels, &["classification", "outcome", "result", "status"]),
            Some("failure" | "error" | "SERVER_ERROR")
        )
}

/// A pod's sandbox, a cgroup that is no pod's, a request that stays open, or a file system that is full by design.
fn is_of_no_interest(labels: &Value) -> bool {
    const HOLDS_DATA: [&str; 4] = ["/var", "/mnt", "/data", "/local"];
    let holds_no_data = |mount: &str| {
        mount.starts_with('/') && mount != "/" && !HOLDS_DATA.iter().any(|start| mount.starts_with(start))
    };
    labels["container"] == "POD" && labels["interface"].is_null()
        || labels["id"].as_str().is_some_and(|id| id.starts_with('/')) && label(labels, &["pod", "pod_name"]).is_none()
        || matches!(labels["verb"].as_str(), Some("WATCH" | "CONNECT"))
        || matches!(labels["fstype"].as_str(), Some("tmpfs" | "squashfs" | "erofs" | "iso9660" | "overlay" | "ramfs"))
        || labels["device"] == "/dev/root" && labels["fstype"] == "ext2"
        || labels["mountpoint"].as_str().is_some_and(holds_no_data)
}

impl SeriesWords<'_> {
    fn is_share(&self) -> bool {
        self.words.has(SHARE) || self.words.has_start("utili") || self.unit == Some("ratio")
    }

    /// As an amount or a share, of what is used or what is left.
    fn part(&self, is_rest: bool) -> SeriesRole {
        match (self.is_share(), is_rest) {
            (true, true) => SeriesRole::OtherShare,
            (true, false) => SeriesRole::Share,
            (false, true) => SeriesRole::Free,
            (false, false) => SeriesRole::Amount,
        }
    }

    fn resource(&self) -> Option<(Measure, SeriesRole)> {
        let words = &self.words;
        let is_of_packets = words.has(&["network", "packets", "packet"]);
        if words.has(&["cfs"]) && words.has(&["periods"]) && !self.is_share() {
            return Some((
                Measure::Throttling,
                if words.has_start("throttl") { SeriesRole::HeldPeriods } else { SeriesRole::Periods },
            ));
        }
        if words.has_start("throttl") && words.has(&["cpu", "cfs"]) && !self.is_of_node {
            return Some((Measure::Throttling, self.part(false)));
        }
        if words.has_start("retrans") && !self.is_share() {
            return Some((Measure::Retransmissions, SeriesRole::Amount));
        }
        if is_of_packets && words.has(&["drop", "drops", "dropped", "errs", "errors"]) && !self.is_share() {
            return Some((Measure::Drops, SeriesRole::Amount));
        }
        if words.has(&["cpu"]) {
            return self.cpu().map(|part| (Measure::Cpu, part));
        }
        if words.has(&["memory", "mem"]) {
            return self.memory().map(|part| (Measure::Memory, part));
        }
        if words.has(&["volume", "pvc"]) || self.is_of_node && words.has(&["filesystem", "disk"]) {
            return self.disk();
        }
        None
    }

    fn cpu(&self) -> Option<SeriesRole> {
        let words = &self.words;
        let others =
            ["load", "user", "requests", "request", "guest", "pressure", "shares", "count", "num", "frequency"];
        if words.has(&others) || words.ends_in(&["info"]) || !self.is_of_node && words.has(&["system", "machine"]) {
            return None;
        }
        if let Some(mode) = label(self.labels, &["mode", "state"]).filter(|_| self.is_of_node) {
            return (mode == "idle").then_some(SeriesRole::OtherShare);
        }
        // OpenTelemetry's "utilization" is in cores, and so is a pod's percentage, unless they name the limit.
        let is_in_cores = !words.has(&["limit", "limits"]) && (!self.is_of_node || words.starts_with(&["k8s"]));
        if words.has(&["idle"]) {
            return self.is_of_node.then_some(SeriesRole::OtherShare);
        }
        if self.is_share() && !is_in_cores {
            return Some(SeriesRole::Share);
        }
        if self.is_raw && self.is_of_node && !words.has(&["usage", "time", "utilization"]) {
            return None;
        }
        Some(SeriesRole::Amount)
    }

    fn memory(&self) -> Option<SeriesRole> {
        let words = &self.words;
        let is_left = words.has(&["available", "memavailable"]);
        let others =
            ["cache", "swap", "max", "virtual", "mapped", "jvm", "requests", "request", "file", "kernel", "heap"];
        let is_held = words.has(&["working", "rss", "resident", "used"]);
        if words.has(&others) || is_left && !self.is_of_node {
            return None;
        }
        if self.is_share() {
            return (self.is_of_node || words.has(&["limit", "limits"])).then(|| self.part(is_left));
        }
        // An exporter's "usage" counts the page cache, which grows to any limit without harm.
        if is_left || is_held || !self.is_raw && !words.has(&["memtotal", "memfree", "total"]) {
            return Some(self.part(is_left));
        }
        None
    }

    fn disk(&self) -> Option<(Measure, SeriesRole)> {
        let words = &self.words;
        let measure = if words.has(&["inodes", "files"]) { Measure::Inodes } else { Measure::Disk };
        // node-exporter's "free" bytes count those that are kept for root.
        let is_left =
            words.has(&["available", "avail"]) || words.has(&["free"]) && (measure == Measure::Inodes || !self.is_raw);
        if words.has(&["io", "read", "write", "written"]) {
            return None;
        }
        if words.has(&["capacity"]) && !self.is_share() {
            return Some((measure, SeriesRole::Size));
        }
        if is_left || words.has(&["used", "usage", "full"]) {
            return Some((measure, self.part(is_left)));
        }
        None
    }

    fn calls(&self) -> Option<(Measure, SeriesRole)> {
        let words = &self.words;
        let has_bucket = label(self.labels, &["le"]).is_some();
        let is_recorded = !self.is_raw && words.has(&["rate", "irate", "quantile", "mean", "avg"]);
        let is_count =
            words.has(&["count"]) && (self.is_raw || !words.has(&["sum", "mean", "avg"]) || words.ends_in(&["count"]));
        let is_sum = words.ends_in(&["sum"]) && !is_recorded;
        let has_time = words.has(&["seconds", "milliseconds", "ms", "time"]) || self.unit == Some("seconds");
        let is_timed = words.has(DURATION) || words.has(CALL) && has_time;
        let is_spread =
            has_bucket || is_sum || is_count || self.labels["quantile"].is_string() || words.quantile().is_some();
        let is_of_calls = words.has(CALL)
            || words.has(&["latency", "rps", "qps", "throughput"])
            || is_timed && is_spread && !(self.is_raw && words.starts_with(EXPORTERS));
        let is_of_errors = words.has(FAILURE);
        let others = ["bytes", "size", "active", "flight", "inflight", "cpu", "memory", "timestamp", "msg", "messages"];
        if words.has(&others) || words.has(BACKGROUND) && !words.has(CALL) {
            return None;
        }
        let tells_success = words.has_start("succe") || words.has(&["availability"]);
        let is_total = is_sum || self.is_raw && words.ends_in(&["total"]);
        // The first row that applies decides.
        let rows = [
            (is_timed && !is_of_calls, None),
            (is_timed && has_bucket, Some((Measure::Latency, SeriesRole::Bucket))),
            (is_timed && is_count, Some((Measure::Requests, SeriesRole::Count))),
            (is_timed && is_total, Some((Measure::Latency, SeriesRole::Sum))),
            (is_timed, Some((Measure::Latency, SeriesRole::Amount))),
            (has_bucket, None),
            (self.is_share() && is_of_errors, Some((Measure::ErrorShare, SeriesRole::Share))),
            (self.is_share() && tells_success, Some((Measure::ErrorShare, SeriesRole::OtherShare))),
            (is_of_errors && (is_of_calls || words.has(&["5xx", "rate"])), Some((Measure::Errors, SeriesRole::Amount))),
            (is_of_calls && !self.is_share(), Some((Measure::Requests, SeriesRole::Amount))),
        ];
        rows.into_iter().find(|(applies, _)| *applies)?.1
    }

    fn scale(&self, measure: Measure, part: SeriesRole) -> f64 {
        let words = &self.words;
        if self.unit.is_some_and(|unit| matches!(unit, "seconds" | "bytes" | "ratio")) {
            return 1.0;
        }
        if words.has(PERCENT) && measure != Measure::Latency {
            return 0.01;
        }
        if part == SeriesRole::Size || !matches!(measure, Measure::Latency | Measure::Cpu) {
            return 1.0;
        }
        UNITS.iter().find(|(names, _)| words.has(names)).map_or(1.0, |(_, scale)| *scale)
    }
}
