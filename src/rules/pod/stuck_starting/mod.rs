//! A pod has a node, and its containers do not start.

mod codes;
mod sandbox;

pub use self::codes::CODE;
pub use self::sandbox::{fault_group, link_to_network_plugin, sandbox_message};

use serde_json::json;

use super::affected::Affected;
use super::commands::node_title;
use super::{PodRule, SETTLED, is_older_than, is_on_down_node, last_warning, logs};
use crate::facts::container::{PodContainer, containers_of};
use crate::facts::startup::{self, SandboxFault, awaits_sandbox, time_on_node};
use crate::model::{Cluster, Confidence, Effect, Event, Finding, Fix, Found, Pod, Reason, clock};
use crate::wording::shell::kubectl;
use crate::wording::words::brief;

pub(super) const RULE: PodRule = PodRule { applies: |cluster, pod| stage(cluster, pod).is_some(), explain };

/// Large images and migrations take this long without anything being wrong.
const LONG: i64 = 15 * 60;

enum StartStage<'p, 'a> {
    Refused(PodContainer<'p>),
    Sandbox(SandboxFault, &'a Found<Event>),
    Init(PodContainer<'p>),
    Unexplained,
}

fn stage<'p, 'a>(cluster: &Cluster<'a>, pod: &'p Found<Pod>) -> Option<StartStage<'p, 'a>> {
    if pod.is_finished() || pod.spec.node_name.is_empty() && pod.knows("spec.nodeName") || is_on_down_node(cluster, pod)
    {
        return None;
    }
    let refusals = ["CreateContainerConfigError", "CreateContainerError", "RunContainerError", "PostStartHookError"];
    if let Some(container) =
        containers_of(pod).find(|container| container.is_waiting_for(&refusals)).filter(|container| {
            is_older_than(cluster, pod, SETTLED) || container.waiting().is_some_and(|it| is_about_root(&it.message))
        })
    {
        return Some(StartStage::Refused(container));
    }
    let waited = time_on_node(cluster, pod);
    if let Some((fault, event)) = startup::sandbox_failure(cluster, pod) {
        return Some(StartStage::Sandbox(fault, event));
    }
    if pod.status.phase != "Pending" || waited < LONG {
        return None;
    }
    match containers_of(pod)
        .filter(|container| !container.status.ready)
        .find(|container| container.status.state.running.is_some())
    {
        Some(container) => (container.uptime(cluster)? >= LONG).then_some(StartStage::Init(container)),
        None => awaits_sandbox(pod).then_some(StartStage::Unexplained),
    }
}

/// Waiting does not cure this refusal.
fn is_about_root(message: &str) -> bool {
    message.contains("runAsNonRoot")
}

fn explain(affected: &Affected) -> Option<Finding> {
    let (cluster, pod) = (affected.facts, affected.pod);
    let describe = |text: &str| Fix::run(text, kubectl("describe", &pod.subject()));
    let finding = |cause: String| affected.finding(&CODE, format!("cannot start: {cause}"));
    Some(match stage(cluster, pod)? {
        StartStage::Refused(container) => {
            // `kubectl describe` leaves the message out, and an event has it.
            let own = &container.waiting()?.message;
            let event = last_warning(cluster, pod, |event| own.is_empty() && event.reason == "Failed");
            let message = event.map_or(own.as_str(), |event| event.text());
            let evidence = event.map_or_else(
                || container.cite(if own.is_empty() { "state.waiting.reason" } else { "state.waiting.message" }),
                |event| event.cite_text(),
            );
            if startup::classify(pod, message) == SandboxFault::Memory {
                return Some(sandbox::too_low_for_sandbox(affected, brief(message)).cite(evidence));
            }
            let lacks_command =
                ["executable file not found", "no command specified", "exec: \""].iter().any(|it| message.contains(it));
            let fix = match is_about_root(message) {
                true => {
                    let user = json!({"securityContext": {"runAsUser": 65532}});
                    affected.edit_container(
                        "Run it as a numeric user other than root that the image supports, such as 65532".into(),
                        &container,
                        user,
                    )
                }
                false if message.is_empty() => {
                    describe("Read the kubelet's message in its events, which the input lacks")
                }
                false => describe("Correct the command, mount or security setting that the message names"),
            };
            let cause = match is_about_root(message) {
                true => format!("{} has runAsNonRoot, and its user is root or not a number", container.title()),
                false => format!("the kubelet cannot create or run {}", container.title()),
            };
            finding(cause)
                .reason(lacks_command.then_some(Reason::Command))
                .detail("message", brief(message))
                .cite(evidence)
                .fix(fix)
        }
        StartStage::Sandbox(fault, event) => sandbox::explain(affected, fault, event),
        StartStage::Init(container) => {
            let log = logs::excerpt(cluster, pod, &container.status.name, false);
            finding(format!(
                "{} has not finished after {}",
                container.title(),
                clock::duration(container.uptime(cluster)?)
            ))
            .confidence(Confidence::Likely)
            .details("log", log.error)
            .cite(container.cite("state.running.startedAt"))
            .cite_all(log.lines)
            .fix(Fix::run("Read what it waits for", logs::command(pod, &container.status.name, false)))
        }
        StartStage::Unexplained => {
            let event = last_warning(cluster, pod, |event| event.reason != "FailedScheduling");
            let waited = clock::duration(time_on_node(cluster, pod));
            finding(format!("no container has been created after {waited} on {}", node_title(pod)))
                .confidence(Confidence::Likely)
                .details("message", event.map(|event| brief(event.text())))
                .cite(pod.cite("status.phase"))
                .cite_all(event.map(|event| event.cite_text()))
                .fix(describe("Read its events, and then the kubelet's journal on that node"))
                .because_of(affected.nodes(), &[Effect::NodeDown])
        }
    })
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::assert_says;

    #[test]
    fn a_sandbox_without_an_address_counts_after_two_minutes() {
        let message = "failed to setup network for sandbox: no IP addresses available in range set";
        let dump = web(&waiting("ContainerCreating", "")).warning("Pod", POD, "FailedCreatePodSandBox", message);
        assert_says(&dump.finding("pod.stuck-starting"), "no IP address left on a");
        assert_eq!(dump.with("Pod", POD, JUST_CREATED).codes("pod."), [""; 0]);
    }

    #[test]
    fn a_sandbox_that_is_killed_for_memory_counts_at_once() {
        let killed = |message: &str, limit: &str| {
            let spec = format!("spec: {{containers: [{{name: web, resources: {{limits: {{memory: {limit}}}}}}}]}}");
            let dump = web(&waiting("ContainerCreating", "")).warning("Pod", POD, "FailedCreatePodSandBox", message);
            dump.with("Pod", POD, JUST_CREATED).with("Pod", POD, &spec)
        };
        let finding =
            killed("container init was OOM-killed (memory limit too low?)", "512m").finding("pod.stuck-starting");
        assert_eq!(finding.reason, Some(crate::model::Reason::MemoryLimit));
        assert_says(&finding, r#""memory":"512Mi""#);
        assert_eq!(killed("read init-p: connection reset by peer", "2Mi").codes("pod."), ["pod.stuck-starting"]);
        assert_eq!(killed("read init-p: connection reset by peer", "2Gi").codes("pod."), [""; 0]);
    }

    #[test]
    fn a_root_image_is_not_missing_config() {
        let dump = web(&waiting("CreateContainerConfigError", "container has runAsNonRoot and image will run as root"));
        assert_says(&dump.finding("pod.stuck-starting"), "runAsUser");
    }

    #[test]
    fn a_pasted_event_about_an_images_user_is_no_failed_pull() {
        let event = |message| pasted(&format!("  Warning  Failed  5s (x2 over 9s)  kubelet  Error: {message}\n"));
        let refused = event("container has runAsNonRoot and image will run as root");
        assert_says(&refused.finding("pod.stuck-starting"), "its user is root");
        assert!(refused.analyze().findings.iter().all(|finding| finding.code != "pod.image-pull"));
    }

    fn pasted(text: &str) -> crate::testing::Dump {
        crate::testing::Dump::new().file("terminal.txt", text)
    }

    #[test]
    fn a_pause_image_that_cannot_be_pulled_is_no_fault_of_the_runtime() {
        let message = "failed to get sandbox image \"r.example/pause:3.9\": dial tcp 192.0.2.1:443: i/o timeout";
        let dump = web(&waiting("ContainerCreating", "")).warning("Pod", POD, "FailedCreatePodSandBox", message);
        assert_eq!(dump.only_root().reason, Some(crate::model::Reason::RegistryUnreachable));
        assert_says(&dump.only_root(), "node a cannot pull r.example/pause:3.9");
    }

    #[test]
    fn a_pasted_sandbox_error_counts_unless_it_is_the_first_of_a_new_pod() {
        let event = |above, when| {
            pasted(&format!(
                "Events:\n{above}  Warning  FailedCreatePodSandBox  {when}  kubelet  failed to setup network\n"
            ))
        };
        let new = "  Normal  Scheduled  9s  default-scheduler  Successfully assigned shop/web-0 to a\n";
        assert_says(&event("", "1s").finding("pod.stuck-starting"), "spec.nodeName=FILL_IN_NODE");
        assert_eq!(event(new, "1s (x4 over 9s)").codes("pod."), ["pod.stuck-starting"]);
        assert_eq!(event(new, "1s").codes("pod."), [""; 0]);
    }

    #[test]
    fn rows_of_a_crashing_plugin_are_one_root_for_the_pods_without_a_sandbox() {
        let rows = |agent: &str| {
            pasted(&format!(
                "NAME READY STATUS RESTARTS AGE\nweb 0/1 ContainerCreating 0 50m\n\
{agent}-b2x9k 0/1 CrashLoopBackOff 9 50m\n{agent}-zt4lm 0/1 CrashLoopBackOff 9 50m\n"
            ))
        };
        assert_eq!(rows("calico-node").only_root().code, "pod.crash-loop");
        let waiting = rows("log-shipper").finding("pod.stuck-starting");
        assert!(waiting.caused_by.is_empty() && waiting.summary.ends_with("on its node"), "{waiting:#?}");
    }

    #[test]
    fn one_pods_own_fault_does_not_condemn_its_node() {
        let failing = |error: &str| {
            let message = format!("failed to setup network for sandbox: {error}");
            with_node(web(&waiting("ContainerCreating", "")), "a", "{}").warning(
                "Pod",
                POD,
                "FailedCreatePodSandBox",
                &message,
            )
        };
        let branch = "spec: {containers: [{name: web, resources: {limits: {vpc.amazonaws.com/pod-eni: '1'}}}]}";
        let newer = "{spec: {nodeName: a}, status: {podIP: 10.0.0.9}}";
        let beside_newer =
            |dump: crate::testing::Dump| dump.with("Pod", "shop/new", newer).with("Pod", "shop/new", JUST_CREATED);
        let cases = [
            (failing("error parsing pool blue"), "its own settings"),
            (failing("failed to find runtime handler kata"), "its own settings"),
            (failing("failed to assign an IP address").with("Pod", POD, branch), "no branch interface"),
            (beside_newer(failing("no")), "has connected newer pods"),
        ];
        for (dump, phrase) in cases {
            assert_says(&dump.finding("pod.stuck-starting"), phrase);
            assert_eq!(dump.codes("node."), [""; 0], "{phrase}");
        }
        assert_eq!(failing("no").codes("node."), ["node.failing"]);
    }
}
