//! Judges whether the scheduler and the controller manager do their work. A managed cluster hides their pods, so their
//! leases and the work that is left waiting count too.

use jiff::Timestamp;

use super::binding::waits_for_pod;
use super::node_health::{is_stopped, latest_renewal};
use super::placement::{is_gated, report};
use super::volumes::{Storage, claim_names};
use crate::model::{Cluster, Found, Lease, Pod, Subject, Truth, Unit, Workload, clock, condition, find, in_namespace};

/// Work that has waited this many seconds shows by itself that nobody does it.
const OVERDUE: i64 = 120;

/// With other proof, work that has waited this many seconds counts too.
const LATE: i64 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Component {
    Scheduler,
    ControllerManager,
}

impl Component {
    pub fn name(self) -> &'static str {
        match self {
            Self::Scheduler => "kube-scheduler",
            Self::ControllerManager => "kube-controller-manager",
        }
    }

    pub fn subject(self) -> Subject {
        Subject::new("ControlPlane", "", self.name())
    }
}

pub struct Stoppage<'a> {
    pub component: Component,
    pub units: Vec<&'a Unit>,
    /// Its own pods, none of which is ready.
    pub pods: Vec<&'a Found<Pod>>,
    /// Its lease, and the seconds since that was renewed.
    pub lease: Option<(&'a Found<Lease>, i64)>,
    pub unscheduled: Vec<&'a Found<Pod>>,
    /// Workloads whose latest change no controller has seen.
    pub unobserved: Vec<&'a Found<Workload>>,
    pub since: Option<Timestamp>,
}

impl Stoppage<'_> {
    /// Whether more than waiting work shows it.
    pub fn is_proven(&self) -> bool {
        !self.units.is_empty() || !self.pods.is_empty() || self.lease.is_some()
    }
}

/// Whether a pod waits for a node, and no scheduler has said anything about it.
pub(super) fn lacks_verdict<'a>(cluster: &Cluster<'a>, storage: &Storage, pod: &'a Found<Pod>) -> bool {
    // The scheduler writes nothing while a volume is being made on the node that it chose.
    let is_binding = || {
        let mut claims = claim_names(pod).filter_map(|name| cluster.claim(pod.namespace(), &name));
        claims.any(|claim| claim.status.phase != "Bound" && !waits_for_pod(cluster, storage, claim))
    };
    let is_silence_shown = || pod.knows("status.conditions") || cluster.coverage.is_complete("Event", pod.namespace());
    (pod.status.phase == "Pending" && pod.spec.node_name.is_empty() && pod.knows("spec.nodeName") && pod.is_active())
        && pod.status.conditions.iter().all(|it| pod.metadata.pasted && it.r#type != "PodScheduled")
        && (is_silence_shown() && !is_gated(pod) && report(cluster, pod).is_none() && !is_binding())
}

pub fn has_default_scheduler(pod: &Pod) -> bool {
    matches!(pod.spec.scheduler_name.as_str(), "" | "default-scheduler")
}

pub(super) fn stoppage<'a>(cluster: &Cluster<'a>, storage: &Storage, component: Component) -> Option<Stoppage<'a>> {
    let snapshot = cluster.snapshot;
    let units: Vec<_> = snapshot.units.iter().filter(|unit| unit.name == component.name()).collect();
    let own = in_namespace(&snapshot.pods, "kube-system").iter();
    let pods: Vec<_> = own.filter(|pod| pod.name().starts_with(component.name()) && !pod.is_terminating()).collect();
    let has_ready_pod = pods.iter().any(|pod| pod.readiness() != Truth::No);
    let is_running = has_ready_pod || units.iter().any(|unit| !is_stopped(unit));
    let is_old = |time, seconds| cluster.age(time).is_some_and(|age| age >= seconds);
    let mut found = Stoppage {
        component,
        units: units.into_iter().filter(|unit| !is_running && unit.since.is_some()).collect(),
        pods: pods.into_iter().filter(|pod| !is_running && is_old(pod.readiness_changed(), 60)).collect(),
        lease: None,
        unscheduled: Vec::new(),
        unobserved: Vec::new(),
        since: None,
    };
    let waiting_since: Vec<_> = match component {
        Component::Scheduler => {
            let waits = |pod: &&'a Found<Pod>| has_default_scheduler(pod) && lacks_verdict(cluster, storage, pod);
            let late = snapshot.pods.iter().filter(waits).filter(|pod| is_old(pod.metadata.creation_timestamp, LATE));
            found.unscheduled = late.collect();
            found.unscheduled.iter().map(|pod| pod.metadata.creation_timestamp).collect()
        }
        Component::ControllerManager => {
            let late = snapshot.workloads.iter().filter(|it| is_unobserved(cluster, it) && is_old(changed(it), LATE));
            found.unobserved = late.collect();
            found.unobserved.iter().map(|workload| changed(workload)).collect()
        }
    };
    let first_wait = waiting_since.into_iter().flatten().min();
    if let Some(lease) = find(&snapshot.leases, "Lease", "kube-system", component.name()) {
        // Work that arrived after the last renewal dates the snapshot as well as another lease does.
        let lag = lease.spec.renew_time.zip(latest_renewal(cluster, "kube-system").max(first_wait));
        let lag = lag.map_or(0, |(renewed, latest)| clock::seconds_between(renewed, latest));
        let age = cluster.age(lease.spec.renew_time).unwrap_or(lag);
        let term = i64::from(lease.spec.lease_duration_seconds).max(30);
        if lag > term || age > term && first_wait.is_some_and(|first| Some(first) >= lease.spec.renew_time) {
            found.lease = Some((lease, age.max(lag)));
        } else if age <= term || found.units.is_empty() && found.pods.is_empty() {
            return None;
        }
    }
    let stopped = found.units.iter().map(|unit| unit.since).chain(found.pods.iter().map(|pod| pod.readiness_changed()));
    found.since = found.lease.and_then(|(lease, _)| lease.spec.renew_time).or(stopped.max().flatten()).or(first_wait);
    let is_shown = found.is_proven() || is_old(first_wait, OVERDUE) && !is_running;
    (is_shown && !has_worked_since(cluster, component, found.since)).then_some(found)
}

/// The other kinds' controllers write no status while their pods are refused.
fn is_unobserved(cluster: &Cluster, workload: &Found<Workload>) -> bool {
    let status = &workload.status;
    let has_worked = || status.replicas > 0 || !status.conditions.is_empty() || cluster.has_pods(workload);
    let is_trimmed = || {
        status.observed_generation == 0 && (has_worked() || !cluster.coverage.is_complete("Pod", workload.namespace()))
    };
    workload.kind == "Deployment" && workload.metadata.generation > status.observed_generation && !is_trimmed()
}

/// When its spec was last written, if that can be told.
fn changed(workload: &Workload) -> Option<Timestamp> {
    let meta = &workload.metadata;
    let writes =
        meta.managed_fields.iter().filter(|write| write.subresource != "status").filter_map(|write| write.time);
    if meta.generation == 1 { meta.creation_timestamp } else { writes.max() }
}

/// Another replica may lead, or leader election may be off.
fn has_worked_since(cluster: &Cluster, component: Component, since: Option<Timestamp>) -> bool {
    let is_later = |time: Option<Timestamp>| since.zip(time).is_some_and(|(a, b)| clock::seconds_between(a, b) > 30);
    let kinds = ["ReplicaSet", "StatefulSet", "DaemonSet", "Job"];
    let mut made = cluster.pods.iter().filter(|pod| pod.metadata.owner().is_some_and(|it| kinds.contains(&&*it.kind)));
    made.any(|pod| {
        let is_judged = condition(&pod.status.conditions, "PodScheduled").is_some() && !is_gated(pod);
        is_later(pod.metadata.creation_timestamp)
            && (component != Component::Scheduler || is_judged && has_default_scheduler(pod))
    })
}

/// The component that a static pod runs: its name without the node's.
pub fn static_component(pod: &Pod) -> Option<&str> {
    let meta = &pod.metadata;
    let is_static =
        meta.owner().is_some_and(|owner| owner.kind == "Node") || meta.annotations.has("kubernetes.io/config.mirror");
    let stem = || meta.name.strip_suffix(pod.spec.node_name.as_str())?.strip_suffix('-');
    is_static.then(|| stem().unwrap_or(&meta.name))
}
