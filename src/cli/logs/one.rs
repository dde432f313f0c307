//! `inquest logs INPUT POD`: one container's log, as `kubectl logs` gave it.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use anyhow::{Context, bail, ensure};
use itertools::Itertools;

use crate::browse::log_lines;
use crate::cli::loaded::Loaded;
use crate::cli::output;
use crate::model::log::without_kubelet_time;
use crate::model::{Cluster, Log, SOME_NAMESPACES, Snapshot, clock, find, similar};
use crate::search::Choice;
use crate::wording::shell::sh;
use crate::wording::words::some;

pub struct OneLog {
    /// A pod's name, or a workload for the first of its pods that has a log.
    pub pod: String,
    pub choice: Choice,
    pub tail: Option<usize>,
    pub is_masked: bool,
}

impl OneLog {
    pub fn print(&self, loaded: &Loaded) -> anyhow::Result<()> {
        let latest = loaded.latest()?;
        // A series of snapshots does not hold each log in every one.
        let mut tried = loaded.snapshots().iter().rev().filter_map(|snapshot| Some((snapshot, self.choose(snapshot)?)));
        let newest = tried.next().with_context(|| self.why_no_log(latest))?;
        let (snapshot, log) =
            if newest.1.is_ok() { newest } else { tried.find(|(_, log)| log.is_ok()).unwrap_or(newest) };
        let log = log?;
        if let Some(at) = snapshot.at.filter(|_| snapshot.at != latest.at) {
            output::note(format_args!("This log is from the snapshot of {}, the last that has it.", clock::long(at)));
        }
        if self.pod.contains('/') || self.choice.container.is_none() && self.has_other_containers(snapshot, log) {
            output::note(format_args!("Showing container {} of pod {}.", log.source.container, log.source.pod));
        }
        let path = &loaded.dataset.file(log.origin.file).path;
        output::note_damage(snapshot.gaps.iter().filter(|gap| gap.about == *path));
        output::to_stdout(|out| {
            let mut outcome = Ok(());
            let copy = |_, reader: &mut dyn Read| outcome = self.copy(reader, out, loaded.limits.object_size);
            loaded.sources().stream(&[log.origin], copy).map_err(io::Error::other).and(outcome)
        })
    }

    /// None if the snapshot has no log of the pod at all.
    fn choose<'a>(&self, snapshot: &'a Snapshot) -> Option<anyhow::Result<&'a Log>> {
        let cluster = Cluster::new(snapshot, &[]);
        let is_meant = |log: &&Log| self.choice.takes_pod(&cluster, &log.source.namespace, &log.source.pod);
        let logs = snapshot.logs.iter().filter(is_meant).collect_vec();
        (!logs.is_empty()).then(|| self.choose_among(&logs, snapshot))
    }

    fn choose_among<'a>(&self, logs: &[&'a Log], snapshot: &Snapshot) -> anyhow::Result<&'a Log> {
        let namespaces = logs.iter().map(|log| &log.source.namespace).dedup().collect_vec();
        ensure!(
            namespaces.len() == 1,
            "{:?} is in several namespaces; choose one with -n: {}",
            self.pod,
            some(namespaces)
        );
        let is_wanted = |log: &&Log| {
            log.source.previous == self.choice.previous
                && self.choice.container.as_ref().is_none_or(|name| log.source.container == name)
        };
        let rank = |log: &&'a Log| {
            let pod = find(&snapshot.pods, "Pod", &log.source.namespace, &log.source.pod);
            let preferred = pod.into_iter().flat_map(|pod| {
                let containers = pod.spec.containers.iter().map(|container| &*container.name);
                pod.default_container().into_iter().chain(containers)
            });
            (&log.source.pod, preferred.into_iter().position(|name| name == log.source.container).unwrap_or(usize::MAX))
        };
        if let Some(log) = logs.iter().copied().filter(is_wanted).min_by_key(rank) {
            return Ok(log);
        }
        let flags = logs
            .iter()
            .map(|log| sh!("-c {}", log.source.container) + if log.source.previous { " --previous" } else { "" });
        bail!(
            "the input has no such log of {:?}; it has {}",
            self.pod,
            some(flags.unique().map(|flags| format!("`{flags}`")))
        )
    }

    fn has_other_containers(&self, snapshot: &Snapshot, log: &Log) -> bool {
        let (namespace, pod) = (&log.source.namespace, &log.source.pod);
        snapshot.logs_of(namespace, pod).iter().any(|other| other.source.container != log.source.container)
            || find(&snapshot.pods, "Pod", namespace, pod).is_some_and(|pod| pod.spec.containers.len() > 1)
    }

    fn why_no_log(&self, snapshot: &Snapshot) -> String {
        let (cluster, wanted) = (Cluster::new(snapshot, &[]), &self.pod);
        let is_meant = |log: &&Log| self.choice.takes_pod(&cluster, &log.source.namespace, &log.source.pod);
        if let Some(error) = snapshot.log_errors.iter().find(is_meant) {
            let message = error.tail.body.lines().next_back().unwrap_or_default();
            return format!("the log of {wanted:?} could not be fetched: {}", crate::mask::text(message));
        }
        if let Some(pod) = snapshot.pods.iter().find(|pod| self.choice.takes_pod(&cluster, pod.namespace(), pod.name()))
        {
            let reason = match &*snapshot.coverage.shortfall("logs", pod.namespace()) {
                "not collected" | SOME_NAMESPACES => {
                    "the collector takes those of a few replicas of each workload, within a budget".into()
                }
                failure => failure.to_string(),
            };
            let command = sh!("kubectl -n {} logs {}", pod.namespace(), pod.name());
            return format!("no log of {wanted:?} was collected ({reason}); on the cluster, run `{command}`");
        }
        let pods = snapshot.logs.iter().map(|log| (&log.source.pod, &log.source.namespace)).dedup();
        let is_alike = |pod: &str| pod.starts_with(wanted.as_str()) || similar::is_near_miss(pod, wanted);
        let pods =
            pods.sorted_by_key(|(pod, _)| !is_alike(pod)).map(|(pod, namespace)| sh!("`{} -n {}`", pod, namespace));
        let place =
            self.choice.namespace.as_ref().map(|namespace| format!(" in namespace {namespace}")).unwrap_or_default();
        match some(pods) {
            none if none.is_empty() => format!("the input has no pod {wanted:?}{place}, and no logs at all"),
            pods => format!("the input has no pod {wanted:?}{place}; it has logs of {pods}"),
        }
    }

    /// Every line goes through the masker, since a key can begin before the tail does.
    fn copy(&self, reader: &mut dyn Read, out: &mut dyn Write, longest_line: u64) -> io::Result<()> {
        let mut kept = VecDeque::new();
        for line in log_lines(reader, longest_line, self.is_masked) {
            match self.tail {
                None => writeln!(out, "{}", without_kubelet_time(&line))?,
                Some(tail) => {
                    kept.push_back(line);
                    kept.drain(..kept.len().saturating_sub(tail));
                }
            }
        }
        kept.iter().try_for_each(|line| writeln!(out, "{}", without_kubelet_time(line)))
    }
}
