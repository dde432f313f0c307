//! Builds the command that shows whether a container has stopped being restarted.
//!
//! A rollout's status is not enough, because such a pod is often ready between two kills.

use super::affected::Affected;
use crate::facts::container::PodContainer;
use crate::model::Finding;
use crate::model::kinds::rolls_out;
use crate::wording::shell::{kubectl, kubectl_in, sh};

/// Nobody waits longer than this many seconds for a command.
const LONGEST_WAIT: i64 = 3600;
/// For when the input does not show how long a run takes.
const USUAL_RUN: i64 = 120;

/// Replaces the finding's verify with one that fails if a pod is restarted within well over one run's time.
/// `allowance` is the seconds that a probe gives the container, if one kills it.
pub fn verify(affected: &Affected, container: Option<&PodContainer>, allowance: i64, finding: Finding) -> Finding {
    let is_over = affected.pod.is_finished() && affected.workload.is_none();
    // A pod that is ready has got past its init containers, and a Job's pods are meant to end.
    if affected.is_batch() || is_over || container.is_some_and(PodContainer::is_step) {
        return finding;
    }
    let run = container.and_then(PodContainer::last_run).unwrap_or(USUAL_RUN).max(allowance);
    // The fix may double the time to the next kill without ending the kills.
    let wait = (run * 2 + 60) / 60 * 60 + if allowance > 0 { 60 } else { 0 };
    let (here, subject) = (kubectl_in(affected.pod.namespace()), &affected.subject);
    let selector = affected.workload.and_then(|it| it.spec.selector.as_ref()).filter(|it| !it.is_empty());
    let pods = match (selector, subject.kind.as_str()) {
        (Some(selector), _) => sh!("pods -l {}", selector),
        (None, "Pod") => sh!("pods --field-selector {}", format!("metadata.name={}", subject.name)),
        (None, _) => "pods -l FILL_IN_SELECTOR".into(),
    };
    if wait > LONGEST_WAIT {
        return finding.verify(format!("{here} get {pods}"));
    }
    let ready = match subject.kind.as_str() {
        kind if rolls_out(kind) => kubectl("rollout status", subject),
        _ => format!("{here} wait --for=condition=Ready {pods}"),
    };
    let list = if container.is_some_and(PodContainer::is_init) { "initContainerStatuses" } else { "containerStatuses" };
    let counts = format!(r#"{{range .items[*]}}{{.metadata.name}} {{.status.{list}[*].restartCount}}{{"\n"}}{{end}}"#);
    // Only a new line counts, since the old pods of a rollout go away meanwhile.
    let command = format!(
        "restarts() {{ {here} get {pods} -o jsonpath='{counts}'; }}; {ready} --timeout=5m && before=$(restarts) \
         && sleep {wait} && ! restarts | grep -vxF \"$before\" && {ready} --timeout=10s"
    );
    finding.verify_instead(command)
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;

    /// Runs the verify in a shell whose `kubectl` lists these restart counts before and after the wait.
    fn passes(before: &str, after: &str) -> bool {
        let verify = web(&crashing("OOMKilled", 137)).finding("pod.oom-killed").verify.remove(0);
        assert!(verify.contains("-l app=web") && verify.contains("sleep 180"), "{verify}");
        let stand_ins = r#"now=$1; later=$2; sleep() { now=$later; }; kubectl() { [ "$3" != get ] || echo "$now"; }"#;
        let script = format!("{stand_ins}; {verify}");
        std::process::Command::new("sh").args(["-c", &script, "sh", before, after]).output().unwrap().status.success()
    }

    #[test]
    fn it_fails_while_restarts_go_on() {
        assert!(!passes("web-a 3\nweb-b 0", "web-a 4\nweb-b 0"));
        assert!(passes("web-a 3\nweb-b 0", "web-a 3\nweb-b 0"));
        assert!(passes("web-old 8\nweb-new 0", "web-new 0"));
    }
}
