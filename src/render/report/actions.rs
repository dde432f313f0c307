//! This module lists what is left to do: the fixes of open findings, and what would keep a resolved one from coming
//! back.

use itertools::Itertools;

use super::lessons;
use super::phrases::Clock;
use crate::model::{Finding, Fix, State};
use crate::replay::postmortem::Postmortem;

pub struct FollowUp<'a> {
    /// The id of the finding that it is for.
    pub finding: Option<&'a str>,
    pub title: String,
    /// The finding's severity, or `prevent`.
    pub label: &'static str,
    pub fixes: Vec<Fix>,
    pub verify: &'a [String],
}

pub fn all<'a>(facts: &'a Postmortem, clock: &Clock) -> Vec<FollowUp<'a>> {
    let roots = facts.stories.shown.iter().map(|story| (&story.root, story.severity));
    let asides = facts.asides.shown.iter().filter(|aside| aside.is_of_cloud()).map(|aside| (aside, aside.severity));
    let of_findings = roots.chain(asides).filter_map(|(finding, severity)| of_finding(finding, severity.as_str()));
    let of_findings = of_findings
        .unique_by(|action| action.fixes.iter().map(|fix| (fix.text.clone(), fix.command.clone())).collect_vec());
    let fixes = lessons::all(facts, clock).into_iter().map(Fix::advice).collect_vec();
    let prevent =
        FollowUp { finding: None, title: "Keep it from happening again".into(), label: "prevent", fixes, verify: &[] };
    of_findings.chain([prevent]).filter(|action| !action.fixes.is_empty()).collect()
}

/// The commands of a finding that is over would now do harm or nothing.
fn of_finding<'a>(finding: &'a Finding, label: &'static str) -> Option<FollowUp<'a>> {
    let (title, id) = (finding.summary.clone(), Some(finding.id.as_str()));
    match finding.state {
        State::Active => {
            Some(FollowUp { finding: id, title, label, fixes: finding.fix.clone(), verify: &finding.verify })
        }
        State::Resolved if finding.is_of_cloud() && finding.history.is_empty() => {
            let fixes = finding.fix.iter().filter(|fix| fix.command.is_none()).cloned().collect();
            Some(FollowUp { finding: id, title, label: "prevent", fixes, verify: &[] })
        }
        State::Resolved => None,
    }
}
