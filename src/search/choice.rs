//! This module chooses the logs that a search reads.

use foldhash::HashSet;
use itertools::Itertools;

use crate::facts::logs::is_a_log;
use crate::model::{Cluster, Found, Log, Pod, Selector, Snapshot, Subject, find, kinds, similar};
use crate::wording::words::some;

/// Every part that is given must fit.
#[derive(Default, Clone)]
pub struct Choice {
    pub namespace: Option<String>,
    /// A pod's name, or KIND/NAME of a pod, a workload or a Service.
    pub pod: Option<String>,
    pub selector: Option<Selector>,
    pub container: Option<String>,
    /// Only the runs before the last restart. Otherwise both runs are read.
    pub previous: bool,
}

pub struct Chosen<'a> {
    pub log: &'a Log,
    /// The index of the last snapshot that has this file.
    pub snapshot: usize,
    /// Its pod's workload, or the pod.
    pub owner: Subject,
    /// Whether a later snapshot has the same container's log, which may repeat its lines.
    pub is_repeated: bool,
}

impl Choice {
    /// From every snapshot, since a pod that is gone has its log in an earlier one. The error says why there is none.
    pub fn logs<'a>(&self, snapshots: &'a [Snapshot]) -> Result<Vec<Chosen<'a>>, String> {
        let (mut chosen, mut files, mut containers) = (Vec::new(), HashSet::default(), HashSet::default());
        for (index, snapshot) in snapshots.iter().enumerate().rev() {
            let (cluster, first) = (Cluster::new(snapshot, &[]), chosen.len());
            let container = |log: &'a Log| (&log.source.namespace, &log.source.pod, &log.source.container);
            for log in snapshot.logs.iter().filter(|log| is_a_log(log) && self.takes(&cluster, log)) {
                let source = &log.source;
                let pod = find(&snapshot.pods, "Pod", &source.namespace, &source.pod);
                let owner =
                    pod.map_or_else(|| Subject::new("Pod", &source.namespace, &source.pod), |it| cluster.top_owner(it));
                let is_repeated = containers.contains(&container(log));
                chosen.extend(files.insert(log.origin).then_some(Chosen { log, snapshot: index, owner, is_repeated }));
            }
            containers.extend(chosen[first..].iter().map(|it| container(it.log)));
        }
        // Where times are equal or missing, the run before a restart comes first.
        chosen.sort_by_key(|it| {
            let source = &it.log.source;
            (&source.namespace, &source.pod, &source.container, it.snapshot, !source.previous)
        });
        match chosen.is_empty() {
            true => Err(self.why_none(snapshots)),
            false => Ok(chosen),
        }
    }

    /// The pods that fit and have no log in the input. A search says nothing about them.
    pub fn unheard(&self, snapshot: &Snapshot, chosen: &[Chosen]) -> Vec<Subject> {
        let cluster = Cluster::new(snapshot, &[]);
        let heard: HashSet<_> = chosen.iter().map(|it| (&*it.log.source.namespace, &*it.log.source.pod)).collect();
        let pods = snapshot.pods.iter().filter(|pod| !heard.contains(&(pod.namespace(), pod.name())));
        let pods = pods.filter(|pod| self.takes_pod(&cluster, pod.namespace(), pod.name()));
        let has_container = |pod: &&Found<Pod>| {
            self.container.as_ref().is_none_or(|name| pod.spec.all_containers().any(|(_, _, it)| it.name == name))
        };
        pods.filter(has_container).filter(|_| !self.previous).map(Found::subject).collect()
    }

    fn takes(&self, cluster: &Cluster, log: &Log) -> bool {
        let source = &log.source;
        (source.previous || !self.previous)
            && self.container.as_ref().is_none_or(|name| source.container == name)
            && self.takes_pod(cluster, &source.namespace, &source.pod)
    }

    pub fn takes_pod(&self, cluster: &Cluster, namespace: &str, name: &str) -> bool {
        let pod = || find(&cluster.snapshot.pods, "Pod", namespace, name);
        let is_named = |typed: &String| {
            let (kind, wanted) = typed.split_once('/').unwrap_or(("pod", typed));
            match kinds::lookup(kind).map(|kind| kind.name) {
                None => false,
                Some("Pod") => name == wanted,
                Some("Service") => {
                    pod().is_some_and(|pod| cluster.services_of(pod).iter().any(|it| it.name() == wanted))
                }
                Some(kind) => pod().is_some_and(|pod| {
                    let top = cluster.top_owner(pod);
                    top.kind == kind && top.name == wanted
                        || pod.metadata.owner().is_some_and(|owner| owner.kind == kind && owner.name == wanted)
                }),
            }
        };
        self.namespace.as_ref().is_none_or(|wanted| wanted == namespace)
            && self.pod.as_ref().is_none_or(is_named)
            && self.selector.as_ref().is_none_or(|selector| pod().is_some_and(|pod| selector.matches(pod.labels())))
    }

    fn why_none(&self, snapshots: &[Snapshot]) -> String {
        let logs = snapshots.iter().flat_map(|snapshot| &snapshot.logs).filter(|log| is_a_log(log));
        let pods = logs.map(|log| (&log.source.namespace, &log.source.pod)).unique().collect_vec();
        let unheard = snapshots.last().map(|latest| self.unheard(latest, &[])).unwrap_or_default();
        let wanted = self.pod.as_deref().and_then(|typed| typed.rsplit('/').next());
        let is_alike = |pod: &str| wanted.is_some_and(|it| pod.starts_with(it) || similar::is_near_miss(pod, it));
        let is_near = |namespace: &str| self.namespace.as_deref() == Some(namespace);
        let nearest = pods.iter().sorted_by_key(|(namespace, pod)| (!is_alike(pod), !is_near(namespace)));
        let there = some(nearest.map(|(namespace, pod)| format!("{namespace}/{pod}")));
        match () {
            () if pods.is_empty() => "the input holds no logs".into(),
            () if !unheard.is_empty() => format!("the input holds no log of {}; it has logs of {there}", some(unheard)),
            () if let Some(typed) = &self.pod => {
                let hint =
                    if typed.parse::<u32>().is_ok() { "; for lines after a match, use --after-context" } else { "" };
                format!("the input holds no log of a pod {typed:?} that fits the options{hint}; it has logs of {there}")
            }
            () => format!("no log in the input fits those options; it has logs of {there}"),
        }
    }
}
