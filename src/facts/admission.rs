//! Finds the workloads whose pods the API server refuses, and what refuses them. Such a pod never exists, so the proof
//! is in its controller's conditions and events, or is worked out from the template.

use itertools::Itertools;
use jiff::Timestamp;

use super::quota::{self, NamespaceLimits, Overrun};
use super::resources::exceeds;
use crate::mask::pattern;
use crate::model::{Cluster, Event, Evidence, Found, Subject, Workload, condition, in_namespace};

/// A controller has made its first try well within this many seconds.
const FIRST_TRY: i64 = 60;

pub enum DeniedBy<'a> {
    Quota(&'a str, Vec<Overrun>),
    /// A quota, and the requests or limits that it wants every container to set.
    QuotaWants(&'a str, &'a str),
    /// A level, and what violates it.
    PodSecurity(&'a str, &'a str),
    NoServiceAccount(&'a str),
    /// A webhook that cannot be called, and the Service in its address.
    WebhookDown(&'a str, Option<Subject>),
    /// A webhook or an admission policy.
    Check(&'a str),
    LimitRange,
    Other,
}

pub struct Denial<'a> {
    /// The controller that creates the pods: for a Deployment, its ReplicaSet if that is in the input.
    pub workload: &'a Found<Workload>,
    pub wanted: u32,
    pub present: u32,
    pub denied_by: DeniedBy<'a>,
    /// None if no message is left, and the refusal was worked out from the template.
    pub message: Option<&'a str>,
    pub evidence: Evidence,
    pub since: Option<Timestamp>,
}

pub fn denial<'a>(
    cluster: &Cluster<'a>,
    limits: &NamespaceLimits<'a>,
    workload: &'a Found<Workload>,
) -> Option<Denial<'a>> {
    let (wanted, present) = shortfall(cluster, workload)?;
    let failure = workload.status.conditions.iter().enumerate().find(|(_, it)| {
        it.r#type == "ReplicaFailure" && it.is_true() && it.reason != "FailedDelete"
            || it.reason == "ReplicaSetCreateError"
    });
    let stated = failure.filter(|(_, failure)| !failure.message.is_empty()).map(|(index, failure)| {
        (failure.message.as_str(), workload.cite(format!("status.conditions[{index}].message")))
    });
    // The condition keeps the first error for as long as any goes on, so the latest event says more.
    let event = last_failure(cluster, workload);
    let since = failure.and_then(|(_, it)| it.last_transition_time).or_else(|| event?.first_seen());
    let is_newer = |event: &&Found<Event>| stated.as_ref().is_none_or(|(text, _)| !same_refusal(text, event.text()));
    let said = event.filter(is_newer).map(|event| (event.text(), event.cite_text())).or(stated);
    let denial =
        |denied_by, message, evidence| Denial { workload, wanted, present, denied_by, message, evidence, since };
    let computed =
        || recompute(cluster, limits, workload, failure.is_some()).map(|(it, evidence)| denial(it, None, evidence));
    match said.map(|(message, evidence)| denial(denied_by(message), Some(message), evidence)) {
        Some(told) if is_cured(cluster, &told) => computed().or(Some(told)),
        Some(told) => Some(told),
        None => computed().or_else(|| {
            failure.map(|(index, _)| {
                denial(DeniedBy::Other, None, workload.cite(format!("status.conditions[{index}].type")))
            })
        }),
    }
}

/// Whether what the message names is there now, and the controller has not tried again yet.
pub fn is_cured(cluster: &Cluster, denial: &Denial) -> bool {
    let namespace = denial.workload.namespace();
    matches!(denial.denied_by, DeniedBy::NoServiceAccount(name) if cluster.other("ServiceAccount", namespace, name).is_some())
}

/// Two messages differ in the generated name of the pod, which comes before the refusal.
fn same_refusal(a: &str, b: &str) -> bool {
    a.split("forbidden: ").last() == b.split("forbidden: ").last() || b.ends_with(a)
}

/// The pods that it wants and has, when it has too few. A Deployment counts only if the input lacks its ReplicaSets.
fn shortfall(cluster: &Cluster, workload: &Found<Workload>) -> Option<(u32, u32)> {
    let status = &workload.status;
    let replicas = (workload.spec.replicas.unwrap_or(1), status.replicas.max(status.ready_replicas));
    let (wanted, present) = match workload.kind.as_str() {
        _ if !workload.metadata.is_live() || workload.metadata.deletion_timestamp.is_some() => return None,
        "CronJob" => return None,
        "Deployment" if status.conditions.iter().any(|it| it.reason == "ReplicaSetCreateError") => {
            return Some(replicas);
        }
        "Deployment" => {
            let is_failing = replicas.1 < replicas.0 || condition(&status.conditions, "ReplicaFailure").is_some();
            return (is_failing && cluster.children_of(workload).is_empty()).then_some(replicas);
        }
        "Job" if status.conditions.iter().any(|state| state.is_true()) => return None,
        "Job" => (1, status.active.0.saturating_add(status.succeeded)),
        "DaemonSet" => (status.desired_number_scheduled, status.current_number_scheduled),
        _ => replicas,
    };
    // A DaemonSet whose every pod is refused may never write its status.
    (present < wanted || workload.kind == "DaemonSet" && present == 0).then_some((wanted.max(1), present))
}

fn last_failure<'a>(cluster: &Cluster<'a>, workload: &Found<Workload>) -> Option<&'a Found<Event>> {
    const PASSING: [&str; 3] = ["already exists", "is being terminated", "the object has been modified"];
    let events = match workload.kind.as_str() {
        // An event's name starts with that of its object, and a ReplicaSet's with that of its Deployment.
        "Deployment" => {
            let (all, prefix) =
                (in_namespace(&cluster.snapshot.events, workload.namespace()), format!("{}-", workload.name()));
            let near = all[all.partition_point(|event| event.name() < prefix.as_str())..].iter();
            let is_own = |event: &&Found<Event>| {
                let about = &event.involved_object;
                about.kind == "ReplicaSet" && about.name.strip_prefix(&prefix).is_some_and(|hash| !hash.contains('-'))
            };
            near.take_while(|event| event.name().starts_with(&prefix)).filter(is_own).collect_vec()
        }
        _ => cluster.events_of(workload),
    };
    let tries = events.into_iter().filter(|event| event.reason.ends_with("Create"));
    let last = tries.max_by_key(|event| (event.last_seen(), event.is_warning(), event.first_seen()))?;
    (last.reason == "FailedCreate" && !PASSING.iter().any(|phrase| last.text().contains(phrase))).then_some(last)
}

pub fn denied_by(message: &str) -> DeniedBy<'_> {
    let url_pattern = pattern!(r"https://([a-z0-9-]+)\.([a-z0-9-]+)\.svc\b");
    let after = |phrase: &str, end: char| message.split_once(phrase).and_then(|(_, rest)| rest.split(end).next());
    // The last is the validation of a request against a limit that a LimitRange has put in.
    let ranges = [" usage per ", "limit to request ratio", "must be less than or equal to"];
    if let Some(name) = after("exceeded quota: ", ',') {
        DeniedBy::Quota(name, quota::stated_overruns(message))
    } else if let Some(name) = after("failed quota: ", ':') {
        DeniedBy::QuotaWants(name, after("must specify ", '\n').unwrap_or_default())
    } else if let Some(name) =
        after("failed calling webhook \"", '"').or(after("failed calling admission webhook \"", '"'))
    {
        DeniedBy::WebhookDown(
            name,
            url_pattern.captures(message).map(|parts| Subject::new("Service", &parts[2], &parts[1])),
        )
    } else if let Some(name) = after("admission webhook \"", '"').or(after("ValidatingAdmissionPolicy '", '\'')) {
        DeniedBy::Check(name)
    } else if let Some((level, violations)) =
        after("violates PodSecurity \"", '\n').and_then(|rest| rest.split_once('"'))
    {
        DeniedBy::PodSecurity(level, violations.trim_start_matches([':', ' ']))
    } else if message.contains("unable to validate against any security context constraint") {
        DeniedBy::PodSecurity("", "")
    } else if let Some(name) = after("serviceaccount \"", '"').filter(|_| message.contains("not found")) {
        DeniedBy::NoServiceAccount(name)
    } else if ranges.iter().any(|phrase| message.contains(phrase)) {
        DeniedBy::LimitRange
    } else {
        DeniedBy::Other
    }
}

/// Events expire, and only a ReplicaSet keeps the refusal in a condition.
fn recompute<'a>(
    cluster: &Cluster<'a>,
    limits: &NamespaceLimits<'a>,
    workload: &'a Found<Workload>,
    is_failing: bool,
) -> Option<(DeniedBy<'a>, Evidence)> {
    let (spec, namespace, status) = (&workload.template().spec, workload.namespace(), &workload.status);
    let has_tried = cluster.age(workload.metadata.creation_timestamp).is_some_and(|age| age >= FIRST_TRY);
    let is_due = match workload.kind.as_str() {
        "DaemonSet" => status.desired_number_scheduled > 0,
        // It makes the next pod only when the others are ready.
        "StatefulSet" => status.ready_replicas == status.replicas,
        "Job" => true,
        _ => !workload.knows("status.conditions"),
    };
    let has_enough = || cluster.pods_of_workload(workload).len() >= workload.spec.replicas.unwrap_or(1) as usize;
    if !is_failing && (!has_tried || !is_due || !workload.knows("status.replicas") || has_enough()) {
        return None;
    }
    let account = spec.service_account_name.as_str();
    let is_absent = |name| {
        cluster.coverage.is_complete("ServiceAccount", namespace)
            && cluster.other("ServiceAccount", namespace, name).is_none()
    };
    if !account.is_empty() && is_absent(account) {
        let field = format!("{}.spec.serviceAccountName", workload.template_field());
        return Some((DeniedBy::NoServiceAccount(account), workload.cite(field)));
    }
    let demand = quota::pod_demand(spec);
    limits.quotas(namespace).filter(|quota| !quota.is_scoped()).find_map(|quota| {
        let overruns = quota.overruns(&demand);
        // A table's row shows no scopes. One that allows nothing, or does not count the pods that exist, has some.
        let counts_these = |it: &Overrun| it.hard > 0.0 && !exceeds(it.asked * f64::from(status.replicas), it.used);
        if !quota.object.knows("spec.scopes") && !overruns.iter().any(counts_these) {
            return None;
        }
        let evidence = quota.cite(&overruns.first()?.resource).pop()?;
        Some((DeniedBy::Quota(quota.object.name(), overruns), evidence))
    })
}
