//! This module puts the logs that other tools saved in order, once the pods are known.

use foldhash::HashMap;
use itertools::Itertools;

use super::layout;
use crate::mask::pattern;
use crate::model::{Found, Log, LogSource, Pod, Snapshot, find};

/// The snapshot's pods must be sorted. Afterwards its logs are.
pub fn settle(snapshot: &mut Snapshot) {
    let mut logs = std::mem::take(&mut snapshot.logs);
    if logs.iter().any(|log| log.source.namespace.is_empty()) {
        let by_name = snapshot.pods.iter().map(|pod| (pod.name(), pod)).into_group_map().into_iter().collect();
        let unplaced = logs.iter_mut().filter(|log| log.source.namespace.is_empty());
        unplaced.for_each(|log| find_pod(&mut log.source, &by_name));
    }
    logs.iter_mut().filter(|log| log.source.container.is_empty()).for_each(|log| find_container(log, snapshot));
    let (errors, mut logs): (Vec<_>, Vec<_>) = logs.into_iter().partition(is_fetch_error);
    snapshot.log_errors.extend(errors);
    keep_last_two_runs(&mut logs);
    logs.sort_by(|a, b| (&a.source, a.tail.body.is_empty()).cmp(&(&b.source, b.tail.body.is_empty())));
    // must-gather leaves an empty file beside the one from its second try.
    logs.dedup_by(|later, earlier| later.source == earlier.source && later.tail.body.is_empty());
    snapshot.logs = logs;
}

/// Cilium's sysdump gives no namespace, and joins the names of pod and container with a hyphen.
fn find_pod(source: &mut LogSource, by_name: &HashMap<&str, Vec<&Found<Pod>>>) {
    let joined = source.pod.clone();
    let splits = joined.rmatch_indices('-').map(|(at, _)| (&joined[..at], &joined[at + 1..]));
    let owners = splits.flat_map(|(name, container)| {
        let pods = by_name.get(name).into_iter().flatten();
        pods.filter(move |pod| pod.spec.all_containers().any(|(_, _, own)| own.name == container))
            .map(move |pod| (pod, container))
    });
    if let Ok((pod, container)) = owners.exactly_one() {
        (source.namespace, source.pod, source.container) =
            (pod.namespace().into(), pod.name().into(), container.into());
    }
}

/// A log that was asked for without `-c` is that of the container which kubectl chose.
fn find_container(log: &mut Log, snapshot: &Snapshot) {
    let pod = find(&snapshot.pods, "Pod", &log.source.namespace, &log.source.pod);
    log.source.container = pod.and_then(|pod| pod.default_container()).unwrap_or_default().into();
}

/// Whether a tool saved its own failure to fetch a log in the log's place.
fn is_fetch_error(log: &Log) -> bool {
    let of_any_tool = pattern!(
        // kubectl: pkg/cmd/clusterinfo/clusterinfo_dump.go
        "^(?:Request log error: |Create log request error: ",
        // The kubelet answers with these, and the status 200.
        "|unable to retrieve container logs for |failed to try resolving symlinks in path ",
        r#"|Error from server \(BadRequest\): (?:previous terminated )?container ")"#,
    );
    let mut lines = log.tail.body.lines().filter(|line| !line.starts_with("Defaulted container "));
    let only_line = lines.next().filter(|_| lines.next().is_none() && log.tail.first_line == log.origin.line);
    // A container can print kubectl's errors too, so they count only from a tool that saves kubectl's stderr.
    let is_kubectls = |line: &str| {
        ["error: ", "Error from server", "Unable to connect to the server"].iter().any(|start| line.starts_with(start))
            && layout::command(&log.tail.path).is_some()
    };
    // troubleshoot: pkg/collect/cluster_resources.go
    log.tail.path.ends_with("-logs-errors.log")
        || only_line.is_some_and(|line| of_any_tool.is_match(line) || is_kubectls(line))
}

/// The kubelet numbers its files by run, and `kubectl logs` knows only the current run and the one before.
fn keep_last_two_runs(logs: &mut Vec<Log>) {
    let run_of = |log: &Log| layout::kubelet_run(&log.tail.path);
    let runs = logs.iter().filter_map(|log| Some((log.source.clone(), run_of(log)?)));
    let latest: std::collections::BTreeMap<_, _> = runs.sorted().collect();
    logs.retain_mut(|log| {
        let Some((run, latest)) = latest.get(&log.source).and_then(|latest| Some((run_of(log)?, *latest))) else {
            return true;
        };
        log.source.previous = run < latest;
        latest - run <= 1
    });
}
