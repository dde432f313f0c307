//! The scheduler or the controller manager does not do its work.

use itertools::Itertools;

use super::Verdict;
use super::node::units;

use super::pod::logs;
use crate::facts::Facts;
use crate::facts::control_plane::static_component;
use crate::facts::control_plane::{Component, Stoppage};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Severity, Subject, clock};
use crate::rules::checks;
use crate::wording::shell::kubectl;
use crate::wording::words::{count, some};

pub const CODES: &[&Code] = &[&CODE];

const CODE: Code = Code {
    id: "control-plane.down",
    effect: Effect::ControlPlaneDown,
    title: "The scheduler or the controller manager does not work",
    fires: "Its lease is no longer renewed, or all its units or pods are down, or for two minutes no pod has had a \
            verdict from the scheduler, or a changed Deployment has not been seen by its controller.",
    quiet: "One stopped replica while another leads, and an old lease when work has been done since.",
    advice: "Start it again. Running pods are not harmed, but nothing new starts and nothing that fails is replaced.",
};

pub fn check(facts: &Facts, verdict: &mut Verdict) {
    let components = [Component::Scheduler, Component::ControllerManager].into_iter();
    // If the pods of one workload are all the proof, that workload's finding says as much.
    let is_root = |it: &&Stoppage| {
        it.is_proven()
            || it.component != Component::Scheduler
            || !it.unscheduled.iter().map(|pod| facts.top_owner(pod)).all_equal()
    };
    verdict
        .add(components.filter_map(|component| facts.stoppage(component)).filter(is_root).map(|it| explain(facts, it)));
}

fn explain(facts: &Facts, stoppage: &Stoppage) -> Finding {
    let Stoppage { component, units: stopped, pods, lease, unscheduled, unobserved, since } = stoppage;
    let name = component.name();
    let (reason, harm) = match component {
        Component::Scheduler => (Reason::SchedulerDown, "no new pod gets a node"),
        Component::ControllerManager => {
            (Reason::ControllerManagerDown, "pods are not replaced and endpoints are not updated")
        }
    };
    let sign = match (stopped.first(), pods.first(), lease) {
        (Some(unit), ..) => format!("its unit on {} is {}", units::host(unit), unit.active),
        (_, Some(pod), _) => format!("its pod {} is not ready", pod.name()),
        (.., Some((_, age))) => format!("its lease has not been renewed for {}", clock::duration(*age)),
        _ if *component == Component::Scheduler => "it has given no verdict on waiting pods".into(),
        _ => "it has not seen changes to Deployments".into(),
    };
    let fix = match (stopped.first(), pods.first()) {
        (Some(unit), _) => units::start(unit),
        (_, Some(pod)) => Fix::run(
            match static_component(pod) {
                Some(_) => format!(
                    "Read why it stops, and correct /etc/kubernetes/manifests/{name}.yaml on {}",
                    pod.spec.node_name
                ),
                None => "Read why it stops, and correct that".into(),
            },
            format!("{} --tail=50", kubectl("logs", &pod.subject())),
        ),
        _ => Fix::run(
            format!("Start {name} on the control-plane nodes; in a managed cluster, ask the provider. To see its pods"),
            format!("kubectl -n kube-system get pods -o wide -l component={name}"),
        ),
    };
    let log = pods
        .first()
        .and_then(|pod| Some(logs::excerpt(facts, pod, &pod.spec.containers.first()?.name, true)))
        .unwrap_or_default();
    let is_idle = unscheduled.is_empty() && unobserved.is_empty();
    let waiting = match component {
        Component::Scheduler => format!(
            "{} of {}",
            count(unscheduled.len(), "pod"),
            some(unscheduled.iter().map(|pod| facts.top_owner(pod)).unique())
        ),
        Component::ControllerManager => some(unobserved.iter().map(|workload| workload.subject())),
    };
    let hosts =
        pods.iter().map(|pod| &pod.spec.node_name).filter(|name| facts.node(name).is_some_and(|it| it.is_down()));
    let severity = if stoppage.is_proven() { Severity::Critical } else { Severity::Warning };
    let mut finding = Finding::new(&CODE, severity, component.subject(), format!("{name} is down, so {harm}: {sign}"))
        .reason(reason)
        .confidence(if stoppage.is_proven() { Confidence::Confirmed } else { Confidence::Likely })
        .since(*since)
        .details("waiting", (!is_idle).then_some(waiting))
        .details("log", log.error)
        .cite_all(stopped.iter().map(|unit| unit.state_line.clone()))
        .cite_all(pods.iter().map(|pod| pod.cite_absent("status.conditions")))
        .cite_all(lease.map(|(lease, _)| lease.cite("spec.renewTime")))
        .cite_all(unscheduled.first().map(|pod| pod.cite("status.phase")))
        .cite_all(unobserved.first().map(|workload| workload.cite("metadata.generation")))
        .cite_all(log.lines)
        .fix(fix)
        .verify(checks::renews_lease(name))
        .because_of(hosts.map(|name| Subject::node(name)), &[Effect::NodeDown])
        .explains(pods.iter().map(|pod| facts.top_owner(pod)), &[Effect::PodsFail])
        .explains(unobserved.iter().map(|workload| workload.subject()), &[Effect::PodsMissing, Effect::Stalled]);
    finding.affects.extend(unobserved.iter().map(|workload| workload.subject()));
    finding
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    fn with_lease(dump: Dump, name: &str, renewed: &str) -> Dump {
        let spec = format!("spec: {{leaseDurationSeconds: 15, renewTime: '2026-09-04T{renewed}Z'}}");
        dump.with("Lease", &format!("kube-system/{name}"), &spec)
    }

    fn unseen(created: &str) -> Dump {
        let pod = "{spec: {nodeName: ''}, status: {phase: Pending, conditions: [], containerStatuses: []}}";
        web("").with("Pod", POD, pod).with(
            "Pod",
            POD,
            &format!("metadata: {{creationTimestamp: '2026-09-04T{created}Z'}}"),
        )
    }

    #[test]
    fn a_stale_lease_explains_even_a_young_pod() {
        let dump = with_lease(unseen("11:59:30"), "kube-scheduler", "11:50:00");
        assert_eq!(dump.finding("control-plane.down").reason, Some(Reason::SchedulerDown));
        assert_eq!(dump.finding("pod.unschedulable").caused_by, ["control-plane.down:ControlPlane//kube-scheduler"]);
        assert_eq!(with_lease(unseen("11:59:30"), "kube-scheduler", "11:59:58").codes(""), [""; 0]);
    }

    #[test]
    fn pods_without_a_verdict_show_it_unless_a_later_one_has_a_node() {
        let two = unseen("11:50:00").with("Pod", "etl/load", "status: {phase: Pending}");
        assert_says(&two.finding("control-plane.down"), "it has given no verdict");
        let later = "{metadata: {creationTimestamp: '2026-09-04T11:55:00Z'}, status: {conditions: \
                     [{type: PodScheduled, status: 'True'}, {type: Ready, status: 'True'}]}}";
        let dump = with_pod(unseen("11:50:00"), "web-2-b", "").with("Pod", "shop/web-2-b", later);
        assert_eq!(dump.finding("pod.unschedulable").reason, None);
    }

    #[test]
    fn a_lease_is_stale_only_beside_a_fresher_one() {
        let manager = with_lease(Dump::new(), "kube-controller-manager", "11:50:00");
        let finding = with_lease(manager.clone(), "kube-scheduler", "11:59:58").finding("control-plane.down");
        assert_eq!(finding.reason, Some(Reason::ControllerManagerDown));
        assert_eq!(with_lease(manager, "kube-scheduler", "11:50:01").codes("control-plane."), [""; 0]);
    }
}
