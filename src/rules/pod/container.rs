//! One container of a pod: its status beside its spec.

use crate::model::{Cluster, Container, ContainerStatus, Evidence, Found, Pod, StateDetail, clock};

/// The kubelet forgets a container's crashes once it has run for this many seconds.
const BACK_OFF_RESET: i64 = 600;

#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub pod: &'a Found<Pod>,
    pub status: &'a ContainerStatus,
    list: &'static str,
    index: usize,
}

/// Init containers first.
pub fn slots(pod: &Found<Pod>) -> impl Iterator<Item = Slot<'_>> {
    pod.statuses().map(move |(list, index, status)| Slot { pod, status, list, index })
}

impl<'a> Slot<'a> {
    pub fn is_init(&self) -> bool {
        self.list == "status.initContainerStatuses"
    }

    /// `container web` or `init container migrate`
    pub fn title(&self) -> String {
        format!("{}container {}", if self.is_init() { "init " } else { "" }, self.status.name)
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

    /// Whether it keeps ending, at whichever point of the cycle the snapshot caught it.
    pub fn is_looping(&self, cluster: &Cluster) -> bool {
        let restarts = self.status.restart_count;
        if self.is_waiting_for(&["CrashLoopBackOff"]) {
            return restarts != 1 || super::is_older_than(cluster, self.pod, super::PATIENCE);
        }
        let Some(exit) = self.exit().filter(|_| restarts >= 2 && !self.pod.is_finished()) else { return false };
        let last_run = self.last_run().unwrap_or(0);
        let was_brief = last_run < BACK_OFF_RESET && exit.reason != "Unknown";
        match self.uptime(cluster) {
            // It has recovered once it outlives the run before by a margin.
            Some(uptime) if self.status.ready => was_brief && restarts >= 3 && uptime <= last_run * 3 / 2,
            Some(uptime) => was_brief && uptime <= last_run * 2 + super::PATIENCE,
            None => {
                was_brief
                    && exit.exit_code != 0
                    && (self.status.state.terminated.is_some() || self.is_waiting_for(&["RunContainerError"]))
            }
        }
    }
}
