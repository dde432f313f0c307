//! A spec names the files of a troubleshoot bundle, so this module shows any input as such files.
//!
//! Logs, lists of objects and the version appear at troubleshoot's paths, wherever the input has them.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use itertools::Itertools;

use crate::input::layout;
use crate::model::kinds::{self, HeldAs};
use crate::model::*;
use crate::rules::custom::spec::logs::LogsCollector;
use crate::rules::custom::spec::{Item, paths};

pub type Files<'a> = BTreeMap<String, Content<'a>>;
/// The live objects of each kind, by namespace and name.
pub type Objects = BTreeMap<Str, Vec<AnyObject>>;

pub enum Content<'a> {
    Log {
        log: &'a Log,
        drops_times: bool,
    },
    Saved(Origin),
    List(Vec<AnyObject>),
    Version(&'a str),
    /// The cluster had it, and the input does not. The text says what it is.
    NotCollected(String),
}

pub fn of<'a>(snapshot: &'a Snapshot, objects: &Objects, dataset: &Dataset, collectors: &[Item]) -> Files<'a> {
    let mut files = Files::new();
    add_lists(&mut files, snapshot, objects);
    files.extend(snapshot.server_version.as_deref().map(|version| (paths::VERSION.into(), Content::Version(version))));
    let logs = logs(snapshot, collectors);
    let (collected, missing): (Vec<_>, Vec<_>) =
        logs.into_iter().partition(|(_, it)| matches!(it, Content::Log { .. }));
    // A later entry replaces an earlier one.
    files.extend(missing);
    add_saved(&mut files, snapshot, objects, dataset);
    files.extend(collected);
    files
}

fn add_lists(files: &mut Files, snapshot: &Snapshot, objects: &Objects) {
    let of_kind = |kind: &str| objects.get(kind).map_or(&[][..], Vec::as_slice);
    // Of other kinds our bundles keep too little.
    for kind in kinds::all().filter(|kind| kind.held_as != HeldAs::Head && !kind.is_custom()) {
        let mut lists = of_kind(kind.name).iter().cloned().into_group_map_by(|object| Str::from(object.namespace()));
        let scopes = if kind.namespaced { of_kind("Namespace").iter().map(|it| it.name()).collect() } else { vec![""] };
        scopes.into_iter().for_each(|namespace| _ = lists.entry(namespace.into()).or_default());
        let resource = kind.resource();
        for (namespace, list) in lists {
            let content = match snapshot.coverage.is_complete(kind.name, &namespace) {
                true => Content::List(list),
                false => Content::NotCollected(format!("the list of {}", paths::join(&[&namespace, kind.plural]))),
            };
            files.insert(paths::list(&resource, &namespace) + ".json", content);
        }
    }
}

/// The input's own files, by their paths below the root of a bundle.
fn add_saved(files: &mut Files, snapshot: &Snapshot, objects: &Objects, dataset: &Dataset) {
    let origins = objects.values().flatten().map(|it| it.origin).chain(snapshot.logs.iter().map(|log| log.origin));
    let root = |id: FileId| {
        let File { input, path, .. } = dataset.file(id);
        let theirs = path.find("cluster-resources/").map(|end| path[..end].to_owned());
        let ours = || layout::snapshot_folder(path).map(|(folder, _)| format!("{folder}/{}", paths::SPEC_FOLDER));
        Some((*input, theirs.or_else(ours)?))
    };
    let roots: BTreeSet<_> = origins.map(|origin| origin.file).dedup().filter_map(root).collect();
    // An error in place of a log is not the log. A file that holds logs among other things cannot be read twice.
    let in_part = snapshot.logs.iter().filter(|log| log.origin.len != u32::MAX);
    let passed_over: HashSet<FileId> = snapshot.log_errors.iter().chain(in_part).map(|log| log.origin.file).collect();
    let whole = |file| Content::Saved(Origin { file, offset: 0, len: u32::MAX, line: 1 });
    for (file, id) in dataset.files.iter().zip((0..).map(FileId)).filter(|(_, id)| !passed_over.contains(id)) {
        let own_roots = roots.iter().filter(|(input, _)| *input == file.input);
        for path in own_roots.filter_map(|(_, root)| file.path.strip_prefix(root)) {
            files.insert(path.into(), whole(id));
        }
        // What `collect --kubelets` reads is what the `nodeMetrics` collector would.
        if let Some((folder, node)) = file.path.strip_suffix("/summary.json").and_then(|it| it.rsplit_once("kubelet/"))
            && roots.contains(&(file.input, format!("{folder}{}", paths::SPEC_FOLDER)))
        {
            files.insert(format!("{}/{node}.json", paths::NODE_METRICS), whole(id));
        }
    }
}

/// Each log at its own path, and below the folder of each `logs` collector that selects its pod.
fn logs<'a>(snapshot: &'a Snapshot, collectors: &[Item]) -> Vec<(String, Content<'a>)> {
    let collectors = collectors.iter().filter(|it| it.kind == "logs" && !it.is_of_host && !it.is_excluded());
    let selecting = |collector: LogsCollector| Some((collector.pod_selector().ok()?, collector));
    let collectors = collectors.filter_map(|item| selecting(item.parse().ok()?)).collect_vec();
    let mut sources: BTreeMap<LogSource, Option<&Log>> =
        snapshot.pods.iter().flat_map(written).map(|it| (it, None)).collect();
    sources.extend(snapshot.logs.iter().map(|log| (log.source.clone(), Some(log))));
    let mut files = Vec::new();
    for (source, log) in sources {
        let content = |keeps_times: bool| match log {
            Some(log) => Content::Log { log, drops_times: !keeps_times && !log.tail.path.contains(paths::POD_LOGS) },
            None => Content::NotCollected(format!("a log of {}/{}", source.namespace, source.pod)),
        };
        files.push((paths::log(&source), content(false)));
        let Some(pod) = find(&snapshot.pods, "Pod", &source.namespace, &source.pod) else { continue };
        for (selector, collector) in &collectors {
            if collector.covers(&source.namespace, &source.container) && selector.matches(pod.labels()) {
                files.push((paths::linked_log(&collector.name, &source), content(collector.timestamps.0)));
            }
        }
    }
    files
}

/// The logs that the kubelet has of a pod.
fn written(pod: &Found<Pod>) -> Vec<LogSource> {
    let mut sources = Vec::new();
    for (_, _, status) in pod.statuses() {
        let has_run_before = status.last_state.terminated.is_some();
        let has_run = has_run_before || status.state.running.is_some() || status.state.terminated.is_some();
        for (previous, _) in [(false, has_run), (true, has_run_before)].into_iter().filter(|(_, exists)| *exists) {
            let (namespace, container) = (pod.namespace().into(), status.name.clone());
            sources.push(LogSource { namespace, pod: pod.name().into(), container, previous });
        }
    }
    sources
}
