//! Puts an observation into a finding's words, with the commands that show more of it and that show whether it has
//! stopped.

use crate::model::{Code, Confidence, Finding, Severity, Subject, clock, kinds};
use crate::observe::{Course, Observation, ObservedIn};
use crate::rules::checks;
use crate::wording::shell::{kubectl, no_longer_logged, not_logged, sh};
use crate::wording::words::{brief, count};

/// A warning that claims no cause.
pub fn unexplained(code: &'static Code, subject: &Subject, predicate: &str) -> Finding {
    let mut finding = Finding::new(code, Severity::Warning, subject.clone(), format!("{subject} {predicate}"));
    finding.weight.is_unexplained = true;
    finding.confidence(Confidence::Likely)
}

/// Adds its decisive line, how often it was seen, and its proof.
pub fn quoting(finding: Finding, observation: &Observation) -> Finding {
    let label = match observation.source {
        ObservedIn::Log | ObservedIn::Output => "log",
        ObservedIn::Event => "event",
        ObservedIn::Status | ObservedIn::Condition => "status",
    };
    let message = match observation.logged {
        Some(_) => brief(&observation.message),
        None => format!("{}: {}", observation.label, brief(&observation.message)),
    };
    let since = finding.since.or(observation.first);
    finding
        .detail(label, message)
        .details("seen", seen(observation))
        .since(since)
        .cite_all(observation.evidence.clone())
}

fn seen(observation: &Observation) -> Option<String> {
    let times = count(observation.count as usize, "time");
    let span = observation.span();
    let span = span.filter(|span| *span > 0).map(|span| format!(" in {}", clock::duration(span))).unwrap_or_default();
    let is_late = observation.logged.is_some_and(|it| it.began_late);
    let rest = match observation.course {
        Course::Untold if observation.count == 1 => {
            return Some("once; the input does not show whether it goes on".into());
        }
        Course::Untold => "; the input does not show whether it goes on",
        Course::GoesOn if is_late => "; the log had no such line before",
        _ if observation.count == 1 => return None,
        _ => "",
    };
    Some(format!("{times}{span}{rest}"))
}

/// The command that shows more of it.
pub fn look(observation: &Observation) -> String {
    let object = observation.pod.map_or(observation.subject.clone(), |pod| pod.subject());
    let is_previous = observation.logged.is_some_and(|it| it.is_previous_run);
    match lines_of(observation, &object) {
        Some(lines) if observation.source == ObservedIn::Output => format!("{lines} --since=-1h"),
        Some(lines) => format!("{lines} {}", if is_previous { "--previous" } else { "--tail=500" }),
        None if is_object(observation) => kubectl("describe", &object),
        None => "inquest collect -o bundle.tar.zst && inquest analyze bundle.tar.zst".into(),
    }
}

/// The command that shows whether it has stopped. It fails if not.
pub fn verify(observation: &Observation) -> String {
    let since = if observation.source == ObservedIn::Output { "-1min" } else { "1m" };
    let recent = lines_of(observation, &observation.subject).map(|lines| format!("{lines} --since={since}"));
    match (recent, observation.status()) {
        (Some(recent), Some(status @ 500..)) => not_logged(&recent, &format!(r#"-E '[ :=]"?{status}([ ,"}}]|$)'"#)),
        // A record's last line is its deepest cause.
        (Some(recent), _) => no_longer_logged(&recent, &observation.evidence[observation.evidence.len() - 1].quote),
        (None, _) => match (observation.source, observation.label.split_once('=')) {
            (ObservedIn::Condition, Some((name, status))) => checks::condition(
                &observation.subject,
                &format!("{name}={}", if status == "True" { "False" } else { "True" }),
            ),
            (ObservedIn::Event, _) => checks::no_new_event(observation.subject.namespace(), &observation.label),
            (ObservedIn::Status, _) => checks::recovery(&observation.subject),
            _ => "kubectl get events -A --field-selector type=Warning".into(),
        },
    }
}

/// Whether kubectl knows its subject. A pasted command or a file is no object.
fn is_object(observation: &Observation) -> bool {
    kinds::named(&observation.subject.kind).is_some() || observation.logged.is_none()
}

/// The command that prints its log or journal.
fn lines_of(observation: &Observation, writer: &Subject) -> Option<String> {
    let label = &observation.label;
    match observation.source {
        ObservedIn::Log if is_object(observation) && label.is_empty() => Some(checks::logs(writer)),
        ObservedIn::Log if is_object(observation) => Some(format!("{} {}", checks::logs(writer), sh!("-c {}", label))),
        ObservedIn::Output if writer.kind == "Node" && label.is_empty() => Some("journalctl --no-pager".into()),
        ObservedIn::Output if writer.kind == "Node" => Some(sh!("journalctl --no-pager -t {}", label)),
        _ => None,
    }
}
