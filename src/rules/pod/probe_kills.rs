//! Events show that a probe keeps killing a container, and the input does not show the probe.

use super::affected::Affected;
use super::crash_loop::CODE;
use super::{PodRule, last_warning, logs};
use crate::facts::Facts;
use crate::facts::logs::Harm;
use crate::facts::probes::{ProbeAnswer, ProbeKind};
use crate::model::{Event, Finding, Fix, Found, Pod, RECENT, Reason};
use crate::wording::shell::kubectl;
use crate::wording::words::{brief, count};

pub(super) const RULE: PodRule = PodRule { applies: |facts, pod| kills(facts, pod).is_some(), explain };

/// The kubelet's event, and the container and the probe that it names.
fn kills<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<(&'a Found<Event>, &'a str, ProbeKind)> {
    if pod.known.is_all() || pod.is_finished() {
        return None;
    }
    let (event, name, kind) = facts.events_of(pod).into_iter().rev().find_map(|event| {
        let (name, rest) = event.text().split_once("ontainer ")?.1.split_once(" failed ")?;
        let kind = ProbeKind::ALL.into_iter().find(|kind| rest.starts_with(kind.name()))?;
        Some((event, name, kind))
    })?;
    let goes_on = event.count() >= 2 && facts.age(event.last_seen()).is_none_or(|age| age < RECENT);
    let is_shown =
        pod.spec.long_running().any(|it| it.name == name && it.probes().any(|(field, _)| field == kind.field()));
    let has_other_cause = || facts.troubles(pod).iter().any(|trouble| trouble.harm > Harm::Logged);
    (goes_on && !is_shown && !has_other_cause()).then_some((event, name, kind))
}

fn explain(affected: &Affected) -> Option<Finding> {
    let (facts, pod) = (affected.facts, affected.pod);
    let (event, name, kind) = kills(facts, pod)?;
    let failure = last_warning(facts, pod, |event| kind.fails_in(event));
    let (reason, advice) = match failure.map(|event| ProbeAnswer::of(event.text())) {
        Some(ProbeAnswer::Status(401 | 403..=405)) => {
            (Some(Reason::LivenessPath), "Point the probe at a path that is served without a login")
        }
        Some(ProbeAnswer::NotHttp | ProbeAnswer::NotTls | ProbeAnswer::NotGrpc) => {
            (Some(Reason::LivenessProtocol), "Make the probe speak the server's protocol")
        }
        Some(ProbeAnswer::Refused | ProbeAnswer::Timeout) => {
            (None, "Check the probe's port, and that it gives the container time to start and to answer")
        }
        _ => (None, "Check that the probe tests the right thing"),
    };
    let finding = affected
        .finding(&CODE, format!("is crash-looping: container {name} is killed because its {} probe fails", kind.name()))
        .reason(reason)
        .detail("killed", count(event.count() as usize, "time"))
        .details("probe", failure.map(|event| brief(event.text())))
        .detail("unknown", "the probe's settings, which the input does not show")
        .cite(event.cite_text())
        .cite_all(failure.map(|event| event.cite_text()))
        .fix(Fix::run(format!("{advice}. To see it"), kubectl("describe", &pod.subject())))
        .fix(Fix::run("If the probe is right, read why the container fails it", logs::command(pod, name, true)));
    Some(super::stays_up::verify(affected, None, 0, finding))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::testing::{Dump, assert_says};

    fn killed(when: &str) -> Dump {
        let text = format!(
            "$ kubectl -n shop describe pod web\nEvents:\n  \
Warning  Unhealthy  {when}  kubelet  Liveness probe failed: HTTP probe failed with statuscode: 404\n  \
Normal   Killing    {when}  kubelet  Container app failed liveness probe, will be restarted\n  \
Normal   Started    {when}  kubelet  Started container app\n"
        );
        Dump::new().file("terminal.txt", &text)
    }

    #[test]
    fn the_lines_of_one_container_show_its_probe() {
        let text = "    State:          Waiting\n      Reason:       CrashLoopBackOff\n    Last State:     Terminated\n      \
Reason:       Error\n      Exit Code:    143\n    Ready:          False\n    Restart Count:  9\n    \
Liveness:   http-get http://:8080/health delay=10s timeout=1s period=10s #success=1 #failure=3\nEvents:\n  \
Warning  Unhealthy  1m (x27 over 30m)  kubelet  Liveness probe failed: HTTP probe failed with statuscode: 404\n  \
Normal   Killing    1m (x9 over 30m)  kubelet  Container app failed liveness probe, will be restarted\n";
        let finding = Dump::new().file("ticket.txt", text).finding("pod.crash-loop");
        assert_says(&finding, "container app");
        assert_says(&finding, "/health");
        assert!(finding.details.iter().all(|detail| !detail.text.contains("probe's settings")), "{finding:#?}");
    }

    #[test]
    fn repeated_recent_kills_are_a_crash_loop() {
        assert_eq!(killed("10s (x3 over 2m)").finding("pod.crash-loop").reason, Some(Reason::LivenessPath));
        for when in ["10s", "40m (x3 over 42m)"] {
            assert_eq!(killed(when).diagnoses("pod."), [""; 0], "{when}");
        }
    }
}
