//! Rules write in the present tense. This module gives a finding that is over a summary in the past tense, and keeps
//! the rule's own words as a quotation.

use crate::model::*;

/// The label of the detail that holds what the rule said.
pub const AT_THE_TIME: &str = "at the time";

pub fn put_in_the_past(finding: &mut Finding) {
    if finding.state != State::Resolved || finding.history.is_empty() || finding.is_of_cloud() {
        return;
    }
    let length = match &finding.history[..] {
        [only] => only.lasted().map(|length| format!(" for {length}")).unwrap_or_default(),
        several => format!(" {} times", several.len()),
    };
    let past = format!("{} {}{length}", finding.subject, what_it_did(finding));
    let text = format!("“{}”", std::mem::replace(&mut finding.summary, past));
    // What its own snapshot could not tell, a later one may.
    finding.details.retain(|detail| detail.label != "unknown");
    finding.details.insert(0, Detail { label: AT_THE_TIME, text });
}

/// What the rule said of a finding while it held.
pub fn own_words(finding: &Finding) -> &str {
    let quoted = finding.details.iter().find(|detail| detail.label == AT_THE_TIME);
    quoted.and_then(|detail| detail.text.strip_prefix('“')?.strip_suffix('”')).unwrap_or(&finding.summary)
}

fn what_it_did(finding: &Finding) -> &'static str {
    match (finding.effect, finding.severity) {
        (Effect::NodeCordoned, _) => "was cordoned",
        (_, Severity::Info) => "was worth a note",
        (Effect::ControlPlaneDown, _) => "was not working",
        (Effect::NodeDown, _) => "could not serve its pods",
        (Effect::NodePressure, _) => "was short of resources",
        (Effect::DrainBlocked, _) => "held up a drain",
        (Effect::Blocks, _) => "held up what needed it",
        (Effect::PodsMissing, _) => "lacked pods",
        (Effect::PodsFail, _) if finding.subject.kind == "Pod" => "was failing",
        (Effect::PodsFail, _) => "had failing pods",
        (Effect::CallsFail, _) => "could not use a dependency",
        (Effect::Unwell, _) if finding.code == "requests.failing" => "failed requests",
        (Effect::Stalled, _) => "was stalled",
        (Effect::NoEndpoints | Effect::NoAddress | Effect::NoRoute, Severity::Critical) => "could not serve traffic",
        _ => "had a fault",
    }
}
