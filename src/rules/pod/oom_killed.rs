//! A container is killed for using too much memory.

use serde_json::json;

use super::affected::Affected;
use super::commands::node_title;
use super::revision::LimitCut;
use super::{PodRule, logs};
use crate::facts::container::{PodContainer, containers_of};
use crate::model::RECENT;
use crate::model::{Cluster, Code, Effect, Finding, Fix, Found, Pod, Reason, clock, quantity};
use crate::rules::workload::job_failed;

pub const CODE: Code = Code {
    id: "pod.oom-killed",
    effect: Effect::PodsFail,
    title: "A container is killed for using too much memory",
    fires: "A container's last run ended with the reason OOMKilled, and it is still down, or that was in the last 15 \
            minutes, or it has restarted three times and has not yet outlived its last run.",
    quiet: "Exit code 137 with another reason, which any SIGKILL gives. An old kill that has not come back. A Job that \
            succeeded afterwards.",
    advice: "Undo the revision that lowered the limit, or raise the limit. If the container runs for long before each \
             kill, look for a leak: a higher limit only delays it.",
};

pub(super) const RULE: PodRule = PodRule { applies: |cluster, pod| killed(cluster, pod).is_some(), explain };

fn killed<'a>(cluster: &Cluster, pod: &'a Found<Pod>) -> Option<PodContainer<'a>> {
    let is_current = |container: &PodContainer| match container.uptime(cluster) {
        Some(uptime) => {
            uptime < RECENT
                || container.status.restart_count >= 3
                    && container.last_run().is_some_and(|run| uptime < run.min(86_400))
        }
        // A part of a description may have no time in it. So many kills are why it was pasted.
        None if pod.metadata.pasted && container.status.restart_count >= 3 => true,
        None => container.status.state.running.is_none() && !job_failed::is_failure_outdated(cluster, pod),
    };
    containers_of(pod)
        .find(|container| container.exit().is_some_and(|exit| exit.reason == "OOMKilled") && is_current(container))
}

fn explain(affected: &Affected) -> Option<Finding> {
    let container = killed(affected.facts, affected.pod)?;
    let (name, title) = (&container.status.name, container.title());
    let limit = super::start_memory::own_limit(&container);
    let shared = affected.pod.spec.resources.limits.get("memory").filter(|_| limit.is_none());
    let is_unlimited = limit.or(shared).is_none() && affected.pod.knows("spec.containers.resources");
    let bytes = limit.and_then(quantity::parse);
    let lowered = limit.and_then(|limit| LimitCut::find(affected, name, limit));
    let before = lowered.as_ref().and_then(|cut| cut.before.clone());
    let cause = match (limit, &lowered, &before) {
        (Some(limit), Some(cut), Some(before)) => {
            format!("{} cut the memory limit of {title} from {before} to {limit}", cut.name)
        }
        (Some(limit), Some(cut), None) => format!("{} gave {title} a memory limit of {limit}", cut.name),
        (Some(limit), ..) => format!("{title} exceeds its memory limit of {limit}"),
        (None, ..) if is_unlimited => {
            format!("{title} has no memory limit, so {} ran out", node_title(affected.pod))
        }
        (None, ..) => match shared {
            Some(shared) => format!("{title} exceeds its pod's memory limit of {shared}"),
            None => format!("{title} runs out of memory"),
        },
    };
    let fix = match before.or(bytes.map(|bytes| quantity::format("memory", bytes * 2.0))) {
        Some(higher) => {
            let basis =
                if lowered.is_some() { "" } else { " (double, as a first try; the dump does not show what it needs)" };
            let text = format!("Raise the memory limit of {} to {higher}{basis}", container.name_in_text());
            affected.edit_container(text, &container, json!({"resources": {"limits": {"memory": higher}}}))
        }
        None if !is_unlimited => {
            match shared.and_then(quantity::parse).map(|bytes| quantity::format("memory", bytes * 2.0)) {
                Some(higher) => {
                    let text = format!("Raise the pod's memory limit to {higher} (double, as a first try)");
                    affected.edit(text, json!({"resources": {"limits": {"memory": higher}}}))
                }
                None => Fix::advice("Raise its memory limit, which the input does not show"),
            }
        }
        None => {
            let text =
                format!("Request the memory that {} needs, so that it gets a node with room", container.name_in_text());
            affected.edit_container(text, &container, json!({"resources": {"requests": {"memory": "FILL_IN_MEMORY"}}}))
        }
    };
    let runs = container.last_run().map(|run| {
        let hint = if run > 3600 { ", which suggests a leak or a peak of load" } else { "" };
        let restarts = container.status.restart_count;
        format!("{restarts}; the last run was killed after {}{hint}", clock::duration(run))
    });
    let finding = affected
        .finding(&CODE, format!("is OOM-killed: {cause}"))
        .reason((!is_unlimited).then_some(Reason::MemoryLimit))
        .value("limit", limit.or(shared))
        .detail("end", "the kernel killed it, and its state reads OOMKilled")
        .details("restarts", runs)
        .cite(container.cite_exit("reason"))
        .cite_all(limit.and_then(|_| container.cite_spec("resources.limits.memory")))
        .cite_all(shared.map(|_| affected.pod.cite("spec.resources.limits.memory")))
        .fix(fix)
        .because_of(affected.nodes().into_iter().filter(|_| is_unlimited), &[Effect::NodePressure]);
    let finding = super::stays_up::verify(affected, Some(&container), 0, finding);
    Some(finding.cite_all(logs::excerpt(affected.facts, affected.pod, name, true).lines))
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::assert_says;

    #[test]
    fn a_container_whose_name_was_not_pasted_gets_no_patch() {
        let text = "$ kubectl -n shop describe pod web-5f6d7c9b48-m4n8p\n    State: Waiting\n      Reason: CrashLoopBackOff\n    \
Last State: Terminated\n      Reason: OOMKilled\n      Exit Code: 137\n    Ready: False\n    Restart Count: 9\n    \
Limits:\n      memory: 64Mi\n";
        let finding = crate::testing::Dump::new().file("ticket.txt", text).finding("pod.oom-killed");
        assert_says(&finding, "Raise the memory limit of the container to 128Mi");
        assert_eq!(finding.fix[0].command, None);
    }

    #[test]
    fn names_the_revision_that_cut_the_limit() {
        let dump = with_revision(web(&crashing("OOMKilled", 137)), "web-1", 1, &CONTAINER.replace("96Mi", "512Mi"));
        let finding = dump.finding("pod.oom-killed");
        assert_says(&finding, "revision 2 cut the memory limit of container web from 512Mi to 96Mi");
        assert_eq!(
            finding.fix[0].command.as_deref(),
            Some("kubectl -n shop rollout undo deployment/web --to-revision=1")
        );
    }

    #[test]
    fn a_revision_that_raised_the_limit_is_not_undone() {
        let dump = with_revision(web(&crashing("OOMKilled", 137)), "web-1", 1, &CONTAINER.replace("96Mi", "64Mi"));
        assert!(dump.finding("pod.oom-killed").fix[0].text.contains("to 192Mi"));
    }

    #[test]
    fn exit_137_alone_and_an_old_kill_are_not_it() {
        assert_eq!(web(&crashing("Error", 137)).diagnoses("pod."), ["pod.crash-loop"]);
        let recovered = web(&format!("ready: true, {}, {}", running("09:08:00"), restarted("OOMKilled", 137, "09:0")));
        assert_eq!(recovered.diagnoses("pod."), [""; 0]);
    }

    #[test]
    fn a_limit_on_the_whole_pod_is_a_limit() {
        let unlimited = web(&crashing("OOMKilled", 137)).with("Pod", POD, "spec: {containers: [{name: web}]}");
        assert_eq!(unlimited.finding("pod.oom-killed").reason, None);
        let finding =
            unlimited.with("Pod", POD, "spec: {resources: {limits: {memory: 1Gi}}}").finding("pod.oom-killed");
        assert_eq!(finding.reason, Some(crate::model::Reason::MemoryLimit));
        assert_says(&finding, "Raise the pod's memory limit to 2Gi");
    }

    #[test]
    fn a_limit_can_be_too_low_to_start() {
        let tiny = "spec: {containers: [{name: web, resources: {limits: {memory: 4Mi}}}]}";
        let dump = web(&crashing("StartError", 128));
        assert_eq!(dump.finding("pod.crash-loop").reason, None);
        assert_says(&dump.with("Pod", POD, tiny).finding("pod.crash-loop"), "too low a memory limit to start");
    }

    #[test]
    fn a_large_limit_is_never_cut_for_a_kill_at_the_start() {
        let status =
            crashing("StartError", 128).replace("exitCode", "message: container init was OOM-killed, exitCode");
        let limited = |limit: &str| {
            let spec = format!("spec: {{containers: [{{name: web, resources: {{limits: {{memory: {limit}}}}}}}]}}");
            web(&status).with("Pod", POD, &spec).finding("pod.crash-loop").fix.remove(0)
        };
        assert!(limited("16Mi").text.contains("to 128Mi"));
        assert_eq!(limited("2Gi").command, None);
    }

    #[test]
    fn a_described_pods_own_limit_is_read() {
        let text = "$ kubectl -n shop describe pod web\nName: web\nNamespace: shop\nNode: a/192.0.2.1\nStatus: Running\nResources:\n  Limits:\n    memory: 256Mi\n\
Containers:\n  app:\n    State: Waiting\n      Reason: CrashLoopBackOff\n    Last State: Terminated\n      Reason: OOMKilled\n      \
Exit Code: 137\n    Ready: False\n    Restart Count: 9\n";
        let finding = crate::testing::Dump::new().file("ticket.txt", text).finding("pod.oom-killed");
        assert_says(&finding, "its pod's memory limit of 256Mi");
    }

    #[test]
    fn many_kills_count_in_a_description_without_times() {
        let codes = |restarts: u32| {
            let container = format!(
                "  web:\n    State: Running\n    Last State: Terminated\n      Reason: OOMKilled\n      Exit Code: 137\n    Ready: True\n    Restart Count: {restarts}\n"
            );
            crate::testing::Dump::new()
                .file("ticket.txt", &format!("Name: web\nNamespace: shop\nContainers:\n{container}"))
                .codes("")
        };
        assert_eq!((codes(31), codes(1)), (vec![super::CODE.id], vec![]));
    }
}
