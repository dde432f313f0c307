//! A container keeps ending and being restarted.

use super::affected::Affected;
use super::cause::ContainerCause;
use super::{PodRule, logs, probe_text, stays_up};
use crate::facts::container::{PodContainer, containers_of, is_failure};
use crate::facts::probes::ProbeKill;
use crate::facts::{self, Facts};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Found, Pod, Severity, StateDetail, clock};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "pod.crash-loop",
    effect: Effect::PodsFail,
    title: "A container keeps ending and being restarted",
    fires: "A container or an init container is in CrashLoopBackOff, or was caught between two short runs. That includes \
            one that the kubelet kills because its liveness or startup probe fails, even if it is ready between kills.",
    quiet: "Old restarts, a container that has outlived its last run, a first restart in a pod's first two minutes, and \
            restarts from a node's reboot. OOMKilled has its own code.",
    advice: "Read the last lines of the previous log, and undo the revision that came with the crashes. If a probe kills \
             it, correct the probe or give the container time to start.",
};

pub(super) const RULE: PodRule = PodRule { applies: |cluster, pod| looping(cluster, pod).is_some(), explain };

fn looping<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<PodContainer<'a>> {
    let is_killed =
        |container: &PodContainer<'a>| ProbeKill::of(facts, container).is_some_and(|kill| kill.goes_on(facts));
    containers_of(pod).find(|container| container.is_looping(facts) || is_killed(container))
}

fn explain(affected: &Affected) -> Option<Finding> {
    let (facts, pod) = (affected.facts, affected.pod);
    let container = looping(facts, pod)?;
    let (name, title) = (&container.status.name, container.title());
    let kill = ProbeKill::of(facts, &container);
    let check = kill.as_ref().map(|kill| &kill.check);
    let cause = ContainerCause::find(affected, &container, check);
    let end = match (check, container.exit()) {
        (Some(check), _) => {
            format!("is killed because its {} probe of {} fails", check.kind.name(), probe_text::target(&check.probe))
        }
        (None, Some(exit)) => ending(exit),
        (None, None) => "keeps ending".into(),
    };
    let predicate = cause.predicate();
    let event = kill.as_ref().and_then(|kill| kill.check.failure.or(kill.event));
    let run =
        container.last_run().map(|run| format!("; the last run took {}", clock::duration(run))).unwrap_or_default();
    let message = container.last_message().and_then(|(message, cited)| facts::logs::gist(facts, message, &cited));
    let message =
        message.filter(|line| !matches!(&cause, ContainerCause::Process(_, own) if own.line.evidence == line.evidence));
    let read_log = |text: String| Fix::run(text, logs::command(pod, name, true));
    let otherwise = match (check, facts::logs::log_of(facts, &container, true)) {
        (Some(check), _) => {
            read_log(format!("Read why {} stops passing its {} probe", container.name_in_text(), check.kind.name()))
        }
        _ if container.exit().is_some_and(|exit| exit.reason == "StartError") && message.is_some() => Fix::advice(
            "If the runtime's message names a path or a setting, change it in the container's command, mounts or \
                 securityContext. If not, read the runtime's journal on the node. The container has never run, so it \
                 has no log",
        ),
        (None, None) if message.is_none() => read_log("Read why it ends; the input has no log of that run".into()),
        _ => read_log(logs::advice(logs::excerpt(facts, pod, name, true).error.as_deref())),
    };
    let is_sigkill = container.exit().is_some_and(|exit| exit.exit_code == 137);
    let mut finding = affected
        .finding(&CODE, format!("is crash-looping: {title} {}{}", predicate.as_ref().unwrap_or(&end), cause.clause()))
        .confidence(if container.status.ready && kill.is_none() { Confidence::Likely } else { Confidence::Confirmed })
        .detail("restarts", format!("{}{run}", container.status.restart_count))
        .details("end", predicate.map(|_| format!("it {end}")))
        .details("probe", event.map(|event| brief(event.text())))
        .details("message", message.as_ref().map(|line| brief(&line.message)))
        .cite_all(container.waiting().map(|_| container.cite("state.waiting.reason")))
        .cite_all(container.exit().map(|_| {
            container.cite_exit(if container.exit().is_some_and(|exit| exit.exit_code == 0 && is_failure(exit)) {
                "reason"
            } else {
                "exitCode"
            })
        }))
        .cite_all((container.waiting().is_none() && container.exit().is_none()).then(|| container.cite("restartCount")))
        .cite_all(event.map(|event| event.cite_text()))
        .cite_all(message.map(|line| line.evidence))
        .rule_out(
            is_sigkill.then_some("the memory limit: the reason is not OOMKilled, and any SIGKILL gives exit code 137"),
        );
    // A pod without a readiness probe is ready during each run, so its condition dates only the last crash.
    let events = affected.pods.iter().take(5).flat_map(|pod| facts.events_of(pod));
    let back_offs =
        events.filter(|event| event.reason == "BackOff" && event.text().contains("restarting failed container"));
    finding.since = back_offs.filter_map(|event| event.first_seen()).chain(finding.since).min();
    // Pods whose probe can never pass are ready only until the next kill.
    let is_doomed = matches!(&cause, ContainerCause::Probe(_, fault) if fault.is_certain())
        && affected.pods.len() >= affected.siblings.len();
    if is_doomed && !facts.services_of(pod).is_empty() {
        finding.severity = Severity::Critical;
    }
    let finding = stays_up::verify(affected, Some(&container), check.map_or(0, |check| check.allowance()), finding);
    Some(cause.explain(affected, &container, finding, otherwise))
}

/// How a container ended, as the end of a sentence.
pub fn ending(exit: &StateDetail) -> String {
    let meaning = match exit.exit_code {
        _ if matches!(exit.reason.as_str(), "StartError" | "ContainerCannotRun") => return "cannot be started".into(),
        0 if is_failure(exit) => return "exits with an error".into(),
        0 => " (its command finishes, and has to keep running)",
        126 => " (its command is not executable)",
        127 => " (a command or a library was not found)",
        132 => " (SIGILL)",
        134 => " (SIGABRT)",
        137 => " (SIGKILL)",
        139 => " (SIGSEGV)",
        143 => " (SIGTERM)",
        _ => "",
    };
    format!("exits with code {}{meaning}", exit.exit_code)
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::assert_says;

    #[test]
    fn a_loop_whose_last_state_is_gone_shows_in_its_count() {
        let young = "{metadata: {creationTimestamp: '2026-09-04T11:56:00Z'}, \
                     status: {conditions: [{type: Ready, status: 'False', lastTransitionTime: '2026-09-04T11:56:00Z'}]}}";
        let restarted = |count: u32| web(&format!("ready: false, restartCount: {count}, {}", running("11:59:30")));
        assert_eq!(restarted(3).with("Pod", POD, young).diagnoses("pod."), ["pod.crash-loop"]);
        assert_eq!(restarted(1).with("Pod", POD, young).diagnoses("pod."), [""; 0]);
        assert_eq!(restarted(3).diagnoses("pod.crash"), [""; 0]);
    }

    #[test]
    fn quotes_the_panic_above_its_stack_trace() {
        let log = format!("starting\npanic: no such table: carts\n{}", "\t/src/errors.go:12 error\n".repeat(20));
        let finding = web(&crashing("Error", 2)).file("logs/shop/web-2-a/web.log", &log).finding("pod.crash-loop");
        assert_says(&finding, "container web exits with code 2");
        assert!(finding.evidence.iter().any(|cited| cited.line == 2 && cited.quote == "panic: no such table: carts"));
    }

    #[test]
    fn tells_a_liveness_kill_from_a_crash_that_also_fails_the_probe() {
        let probed = |exit_code| {
            web(&crashing("Error", exit_code))
                .with(
                    "Pod",
                    POD,
                    "spec: {containers: [{name: web, livenessProbe: {httpGet: {path: /live, port: 80}}}]}",
                )
                .warning("Pod", POD, "Unhealthy", "Liveness probe failed: connection refused")
                .finding("pod.crash-loop")
        };
        assert_says(&probed(137), "its liveness probe of /live on port 80 fails");
        assert_says(&probed(1), "exits with code 1");
    }

    #[test]
    fn finds_an_init_container_and_one_caught_running() {
        let init =
            format!("status: {{phase: Pending, initContainerStatuses: [{{name: migrate, {}}}]}}", crashing("Error", 1));
        assert_says(
            &web(&waiting("PodInitializing", "")).with("Pod", POD, &init).finding("pod.crash-loop"),
            "init container migrate",
        );
        let between = web(&format!("{}, {}", running("11:59:50"), restarted("Error", 1, "11:5")));
        assert_eq!(between.codes("pod."), ["pod.crash-loop"]);
    }

    #[test]
    fn a_container_that_outlived_its_last_run_has_recovered() {
        let dump = web(&format!("ready: true, {}, {}", running("11:58:05"), restarted("Error", 1, "11:5")));
        assert_eq!(dump.with("Pod", POD, READY).codes("pod."), [""; 0]);
    }

    fn ready_after(restarts: u32, exit: &str) -> crate::testing::Dump {
        let ended = format!("{{{exit}, startedAt: '2026-09-04T11:40:00Z', finishedAt: '2026-09-04T11:55:00Z'}}");
        let status = format!(
            "ready: true, restartCount: {restarts}, {}, lastState: {{terminated: {ended}}}",
            running("11:55:00")
        );
        web(&status).with("Pod", POD, READY)
    }

    #[test]
    fn a_ready_pod_with_hundreds_of_restarts_minutes_apart_is_looping() {
        assert_eq!(ready_after(200, "exitCode: 137").codes("pod."), ["pod.crash-loop"]);
        assert_eq!(ready_after(4, "exitCode: 137").codes("pod."), [""; 0]);
    }

    #[test]
    fn a_reboot_is_no_crash() {
        let rebooted = ready_after(200, "exitCode: 255, reason: Error").warning(
            "Pod",
            POD,
            "SandboxChanged",
            "Pod sandbox changed",
        );
        assert_eq!(rebooted.codes("pod."), [""; 0]);
    }

    #[test]
    fn a_command_that_finishes_at_once_is_looping() {
        let done = "{terminated: {exitCode: 0, reason: Completed}}";
        let finding = web(&format!("restartCount: 2, state: {done}, lastState: {done}")).finding("pod.crash-loop");
        assert_says(&finding, "stays in the foreground");
    }

    #[test]
    fn a_sidecar_that_exits_cleanly_when_its_probe_kills_it() {
        let spec = "{initContainers: [{name: proxy, restartPolicy: Always, livenessProbe: {exec: {command: [x]}}}]}";
        let status = format!("{{initContainerStatuses: [{{name: proxy, {}}}]}}", crashing("Completed", 0));
        let dump = web(&running("11:00:00")).with("Pod", POD, &format!("{{spec: {spec}, status: {status}}}"));
        let dump = dump.warning("Pod", POD, "Killing", "Init container proxy failed liveness probe");
        assert_says(&dump.finding("pod.crash-loop"), "init container proxy is killed because its liveness probe");
    }

    #[test]
    fn a_termination_message_gives_its_fatal_line_and_not_its_banner() {
        let message = format!("{}\\nFATAL licence ran out\\nbye", "welcome ".repeat(80));
        let status = crashing("Error", 1).replace("exitCode", &format!("message: \"{message}\", exitCode"));
        assert_says(&web(&status).finding("pod.crash-loop"), "FATAL licence ran out");
    }

    #[test]
    fn a_failure_to_fetch_the_log_is_not_the_containers_error() {
        let dump = web(&crashing("Error", 1)).file("logs/shop/web-2-a/web.log", "Request log error: not found");
        assert_says(&dump.finding("pod.crash-loop"), "the input has no log");
    }
}
