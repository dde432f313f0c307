//! Joins a container's status to its spec, and judges whether it is failing. A snapshot catches a crash loop at any
//! point of its cycle, so the state alone does not tell.

use crate::model::{
    Cluster, ConfigSource, Container, ContainerStatus, Evidence, Found, PATIENCE, Pod, StateDetail, clock,
};

/// The kubelet forgets a container's crashes once it has run for this many seconds.
const BACK_OFF_RESET: i64 = 600;
/// After this many restarts, their average interval tells when the next is due.
const MANY_RESTARTS: u32 = 10;
/// More pods than a node runs.
const MOST_NEIGHBOURS: usize = 256;

#[derive(Debug, Clone, Copy)]
pub struct PodContainer<'a> {
    pub pod: &'a Found<Pod>,
    pub status: &'a ContainerStatus,
    list: &'static str,
    index: usize,
}

/// A table's row shows the reason, and no exit code.
pub fn is_failure(exit: &StateDetail) -> bool {
    exit.exit_code != 0 || !matches!(exit.reason.as_str(), "Completed" | "")
}

/// The ConfigMaps and Secrets that a container takes variables from.
pub fn variable_sources(container: &Container) -> impl Iterator<Item = &ConfigSource> {
    container.env.iter().filter_map(|variable| variable.value_from.as_deref()).chain(container.env_from.iter())
}

/// Init containers come first.
pub fn containers_of(pod: &Found<Pod>) -> impl Iterator<Item = PodContainer<'_>> {
    pod.statuses().map(move |(list, index, status)| PodContainer { pod, status, list, index })
}

impl<'a> PodContainer<'a> {
    pub fn is_init(&self) -> bool {
        self.list == "status.initContainerStatuses"
    }

    /// `container web` or `init container migrate`
    pub fn title(&self) -> String {
        match self.status.name.as_str() {
            "" => "a container".into(),
            name => format!("{}container {name}", if self.is_init() { "init " } else { "" }),
        }
    }

    /// Its name in a sentence. A part of a description may not show it.
    pub fn name_in_text(&self) -> &'a str {
        if self.status.name.is_empty() { "the container" } else { &self.status.name }
    }

    pub fn spec(&self) -> Option<&'a Container> {
        self.declared().map(|(_, _, container)| container)
    }

    fn declared(&self) -> Option<(&'static str, usize, &'a Container)> {
        self.pod.spec.all_containers().find(|(_, _, container)| container.name == self.status.name)
    }

    pub fn cite(&self, field: &str) -> Evidence {
        self.pod.cite(format!("{}[{}].{field}", self.list, self.index))
    }

    pub fn cite_spec(&self, field: &str) -> Option<Evidence> {
        self.declared().map(|(list, index, _)| self.pod.cite(format!("spec.{list}[{index}].{field}")))
    }

    pub fn waiting(&self) -> Option<&'a StateDetail> {
        self.status.state.waiting.as_deref()
    }

    pub fn is_waiting_for(&self, reasons: &[&str]) -> bool {
        self.waiting().is_some_and(|waiting| reasons.contains(&waiting.reason.as_str()))
    }

    /// Whether its state is a failure now, however new.
    pub fn is_failing(&self) -> bool {
        let is_held_up =
            self.waiting().is_some() && !self.is_waiting_for(&["", "ContainerCreating", "PodInitializing"]);
        is_held_up || self.status.state.terminated.as_deref().is_some_and(is_failure)
    }

    /// How it last ended.
    pub fn exit(&self) -> Option<&'a StateDetail> {
        self.status.state.terminated.as_deref().or(self.status.last_state.terminated.as_deref())
    }

    pub fn cite_exit(&self, field: &str) -> Evidence {
        let state = if self.status.state.terminated.is_some() { "state" } else { "lastState" };
        self.cite(&format!("{state}.terminated.{field}"))
    }

    /// Seconds that its last finished run took.
    pub fn last_run(&self) -> Option<i64> {
        let exit = self.exit()?;
        // A container that could not start has 1970 for its start.
        Some(clock::seconds_between(exit.started_at.filter(|start| start.as_second() > 0)?, exit.finished_at?))
    }

    /// Seconds that it has been running; None if it is not.
    pub fn uptime(&self, cluster: &Cluster) -> Option<i64> {
        cluster.age(self.status.state.running.as_ref()?.started_at)
    }

    /// What the runtime or the container itself said of its last end.
    pub fn last_message(&self) -> Option<(&'a str, Evidence)> {
        let of_exit = self.exit().filter(|exit| !exit.message.is_empty());
        let of_start =
            self.waiting().filter(|waiting| waiting.reason == "RunContainerError" && !waiting.message.is_empty());
        let of_start = || Some((of_start?.message.as_str(), self.cite("state.waiting.message")));
        of_exit.map(|exit| (exit.message.as_str(), self.cite_exit("message"))).or_else(of_start)
    }

    /// Whether it is meant to end: an init container that is no sidecar.
    pub fn is_step(&self) -> bool {
        self.is_init() && !self.spec().is_some_and(Container::is_sidecar)
    }

    /// Whether its last run failed, and it has not worked since.
    pub fn has_crashed(&self, cluster: &Cluster) -> bool {
        let has_failed = self.exit().is_some_and(is_failure) && !self.status.ready;
        // One early crash does not explain why a container that has run for long since is not ready.
        let is_still_the_cause = self.uptime(cluster).is_none_or(|uptime| {
            let was_ready = cluster.age(self.pod.readiness_changed()).is_some_and(|unready| unready + 5 < uptime);
            !was_ready && (self.status.restart_count >= 2 || uptime <= self.last_run().unwrap_or(0) * 2 + PATIENCE)
        });
        has_failed && is_still_the_cause || self.is_looping(cluster)
    }

    /// Whether it keeps ending, at whichever point of the cycle the snapshot caught it.
    pub fn is_looping(&self, cluster: &Cluster) -> bool {
        let (restarts, age) = (self.status.restart_count, cluster.age(self.pod.metadata.creation_timestamp));
        // A container that cannot be started will not do better on the next try.
        if self.is_waiting_for(&["CrashLoopBackOff", "RunContainerError"])
            && self.exit().is_some_and(|exit| exit.reason == "StartError")
        {
            return true;
        }
        if self.is_waiting_for(&["CrashLoopBackOff"]) {
            return restarts != 1 || age.is_some_and(|age| age >= PATIENCE);
        }
        if self.exit().is_none() {
            return self.has_restarted_without_trace(cluster);
        }
        let Some(exit) = self.exit().filter(|_| restarts >= 2 && !self.pod.is_finished()) else { return false };
        let last_run = self.last_run().unwrap_or(0);
        let was_brief = last_run < BACK_OFF_RESET;
        let is_looping = match self.uptime(cluster) {
            // It has recovered once it outlives the run before by a margin.
            Some(uptime) if self.status.ready => {
                let interval = age.map(|age| age / i64::from(restarts));
                let is_regular = restarts >= MANY_RESTARTS
                    && interval.is_some_and(|interval| interval < 3600 && uptime <= (2 * interval).min(3600));
                was_brief && restarts >= 3 && uptime <= last_run * 3 / 2 || is_regular
            }
            Some(uptime) => was_brief && uptime <= last_run * 2 + PATIENCE,
            None => {
                was_brief
                    && (is_failure(exit) || !self.is_step() && self.status.last_state.terminated.is_some())
                    && (self.status.state.terminated.is_some() || self.is_waiting_for(&["RunContainerError"]))
            }
        };
        is_looping && !self.ended_with_its_node(cluster)
    }

    /// A kubelet reports no last state once it has removed the dead container, and then only the count tells.
    fn has_restarted_without_trace(&self, cluster: &Cluster) -> bool {
        let restarts = i64::from(self.status.restart_count);
        let (age, unready) =
            (cluster.age(self.pod.metadata.creation_timestamp), cluster.age(self.pod.readiness_changed()));
        let Some(((age, unready), uptime)) = age.zip(unready).zip(self.uptime(cluster)) else { return false };
        let is_frequent = restarts >= 2 && age / restarts < BACK_OFF_RESET;
        is_frequent && !self.status.ready && unready > uptime && uptime <= PATIENCE
    }

    /// A runtime gives code 255 to each container that it finds gone after a reboot.
    fn ended_with_its_node(&self, cluster: &Cluster) -> bool {
        let end = |container: &PodContainer| container.exit().filter(|exit| exit.exit_code == 255)?.finished_at;
        let ended_too = |other: PodContainer| {
            !std::ptr::eq(other.status, self.status)
                && end(self).zip(end(&other)).is_some_and(|(own, other)| clock::seconds_between(own, other).abs() <= 5)
        };
        let has_new_sandbox = || cluster.events_of(self.pod).iter().any(|event| event.reason == "SandboxChanged");
        let neighbours =
            || cluster.pods_on(&self.pod.spec.node_name).into_iter().take(MOST_NEIGHBOURS).flat_map(containers_of);
        self.exit().is_some_and(|exit| exit.reason == "Unknown")
            || end(self).is_some()
                && self.status.state.running.is_some()
                && (has_new_sandbox() || neighbours().any(ended_too))
    }
}

/// The label value that the pods of one revision of a workload share.
pub fn revision_hash(pod: &Found<Pod>) -> Option<&str> {
    ["pod-template-hash", "controller-revision-hash"].iter().find_map(|label| pod.labels().get(label))
}
