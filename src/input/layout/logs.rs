//! This table says where each tool keeps a container's log.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern::pattern;
use super::sosreport;
use crate::model::LogSource;

/// The kubelet's own file, which sosreport and `kind export logs` copy. Its number counts the container's runs.
const KUBELET: &str = "pods/NAMESPACE_POD_[0-9a-f-]{32,36}/CONTAINER/(?<run>[0-9]+).log";

const PLACES: [&str; 10] = [
    // must-gather. oc: pkg/cli/admin/inspect/pod.go
    "namespaces/NAMESPACE/pods/POD/CONTAINER/*/logs/(current|(?<previous>previous))(.insecure)?.log",
    // OpenShift Insights. insights-operator: pkg/gatherers
    "namespaces/NAMESPACE/pods/POD/containers/CONTAINER/logs(?<previous>-previous)?/last-[0-9]+-lines.log",
    "namespaces/NAMESPACE/pods/POD/CONTAINER/(current|(?<previous>previous)).log",
    "config/pod/NAMESPACE/logs/POD/CONTAINER_(current|(?<previous>previous)).log",
    "config/pod/NAMESPACE/logs/POD/(errors|messages).log",
    // Sonobuoy: pkg/discovery
    "podlogs/NAMESPACE/POD/logs/CONTAINER.txt",
    // Cilium: sysdump/constants.go. The name is the pod's, a hyphen and the container's.
    "logs-POD-TIME(?<previous>-prev)?.log",
    KUBELET,
    "watch/first-failure/NAMESPACE/POD/CONTAINER(?<previous>.previous)?.log",
    // The collector, and troubleshoot: pkg/collect/logs.go
    "logs/NAMESPACE/POD/CONTAINER(?<previous>[.-]previous)?.log",
];

/// The namespace or the container is empty where the path does not tell it.
pub fn log_source(path: &str) -> Option<LogSource> {
    static PATTERNS: LazyLock<[Regex; PLACES.len()]> = LazyLock::new(|| PLACES.map(pattern));
    if let Some(command) = sosreport::SavedCommand::at(path) {
        return command.log_source();
    }
    let may_be_log = path.ends_with(".log") || path.ends_with(".txt") && path.contains("podlogs/");
    let parts = may_be_log.then(|| PATTERNS.iter().find_map(|place| place.captures(path)))??;
    let [namespace, pod, container] =
        ["namespace", "pod", "container"].map(|part| parts.name(part).map_or("", |part| part.as_str()).into());
    Some(LogSource { namespace, pod, container, previous: parts.name("previous").is_some() })
}

/// Which run of its container one of the kubelet's own log files is from.
pub fn kubelet_run(path: &str) -> Option<u32> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(KUBELET));
    PATTERN.captures(path)?["run"].parse().ok()
}
