//! Events show a readiness probe that waiting will not cure, and the input does not show the probe.

use super::affected::Affected;
use super::readiness_probe::CODE;
use super::{PodRule, last_warning};
use crate::facts::Facts;
use crate::facts::probes::{ProbeAnswer, ProbeKind};
use crate::model::{Confidence, Event, Finding, Fix, Found, Pod, RECENT, Reason};
use crate::wording::shell::kubectl;
use crate::wording::words::brief;

pub(super) const RULE: PodRule = PodRule { applies: |facts, pod| failure(facts, pod).is_some(), explain };

/// A reason, what is wrong with the probe, and the advice.
type ProbeDiagnosis = (Option<Reason>, &'static str, &'static str);

fn fault(message: &str) -> Option<ProbeDiagnosis> {
    Some(match ProbeAnswer::of(message) {
        ProbeAnswer::Status(401 | 403..=405) => (
            Some(Reason::ReadinessPath),
            "asks for a path that the server refuses",
            "Point the probe at a path that is served without a login",
        ),
        ProbeAnswer::NotHttp | ProbeAnswer::NotTls | ProbeAnswer::NotGrpc => (
            Some(Reason::ReadinessProtocol),
            "speaks another protocol than the server",
            "Make the probe speak the server's protocol",
        ),
        _ if message.contains("executable file not found") => (
            None,
            "runs a program that the image does not have",
            "Probe by HTTP or TCP, or add the program to the image",
        ),
        _ => return None,
    })
}

fn failure<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> Option<(&'a Found<Event>, ProbeDiagnosis)> {
    let is_shown = || pod.spec.long_running().any(|container| container.readiness_probe.is_some());
    if pod.known.is_all() || pod.is_ready() || pod.is_finished() || is_shown() {
        return None;
    }
    let event = last_warning(facts, pod, |event| ProbeKind::Readiness.fails_in(event))?;
    let goes_on = event.count() >= 3 && facts.age(event.last_seen()).is_none_or(|age| age < RECENT);
    Some((event, fault(event.text()).filter(|_| goes_on)?))
}

fn explain(affected: &Affected) -> Option<Finding> {
    let (event, (reason, predicate, advice)) = failure(affected.facts, affected.pod)?;
    let finding = affected
        .finding(&CODE, format!("is not ready: its readiness probe {predicate}"))
        .reason(reason)
        .confidence(Confidence::Likely)
        .detail("answer", brief(event.text()))
        .detail("unknown", "the probe's settings, which the input does not show")
        .cite(event.cite_text())
        .fix(Fix::run(format!("{advice}. To see it"), kubectl("describe", &affected.pod.subject())));
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::CODE;
    use crate::model::Reason;
    use crate::testing::{Dump, assert_says};

    const NOT_FOUND: &str = "HTTP probe failed with statuscode: 404";

    fn failing(when: &str, answer: &str) -> Dump {
        let text = format!("Events:\n  Warning  Unhealthy  {when}  kubelet  Readiness probe failed: {answer}\n");
        Dump::new().file("ticket.txt", &text)
    }

    #[test]
    fn a_repeated_answer_that_cannot_pass_is_the_probes_fault() {
        assert_eq!(failing("5s (x9 over 2m)", NOT_FOUND).finding(CODE.id).reason, Some(Reason::ReadinessPath));
        let no_program = failing("5s (x9 over 2m)", r#"exec: "wget": executable file not found in $PATH"#);
        assert_says(&no_program.finding(CODE.id), "a program that the image does not have");
    }

    #[test]
    fn a_slow_start_a_single_failure_and_an_old_one_stay_quiet() {
        for (when, answer) in
            [("5s (x9 over 2m)", "connection refused"), ("5s", NOT_FOUND), ("40m (x9 over 42m)", NOT_FOUND)]
        {
            assert_eq!(failing(when, answer).diagnoses("pod."), [""; 0], "{when} {answer}");
        }
    }
}
