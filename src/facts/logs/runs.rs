//! Finds the log of a container's run, and tells a real log from the error that kubectl printed in its place.

use super::reading::LogLines;
use crate::facts::container::PodContainer;
use crate::model::{Cluster, Evidence, Log};

/// What stands in a log's place when it could not be fetched: from the kubelet, and from `kubectl cluster-info dump`.
const NOT_A_LOG: [&str; 3] = ["unable to retrieve container logs", "Request log error: ", "Error from server"];

pub fn is_a_log(log: &Log) -> bool {
    !NOT_A_LOG.iter().any(|start| log.tail.body.starts_with(start))
}

/// A container's log: of the run that ended, or of the one that goes on.
pub fn log_of<'a>(cluster: &Cluster<'a>, container: &PodContainer, of_crash: bool) -> Option<&'a Log> {
    let (pod, name) = (container.pod, &container.status.name);
    let is_default = pod.default_container().is_none_or(|it| it == name);
    // Until the next run starts, the current log is that of the run that ended.
    let is_running = container.status.state.running.is_some();
    let logs = cluster.logs_of_pod(pod).iter().filter(|log| {
        (log.source.container == name || name.is_empty() || log.source.container.is_empty() && is_default)
            && (log.source.previous == of_crash || of_crash && !is_running)
            && !log.tail.body.trim().is_empty()
            && is_a_log(log)
    });
    logs.max_by_key(|log| log.source.previous)
}

pub(super) fn lines<'t>(cluster: &Cluster, log: &'t Log) -> LogLines<'t, impl Fn(usize, &str) -> Evidence + use<'t>> {
    let (numbers, lines): (Vec<_>, _) = log.lines().filter(|_| is_a_log(log)).unzip();
    LogLines::new(lines, cluster.at, move |index, line| log.tail.cite(numbers[index], line))
}
