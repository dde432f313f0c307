//! The text and the Markdown of an analysis share these lines, such as the heading and the closing count.

use itertools::Itertools;

use crate::causes::Tree;
use crate::model::{Confidence, Episode, Finding, Gap, Severity, State, clock};
use crate::replay::{Analysis, Conclusion};
use crate::rules::floor::Unexplained;
use crate::wording::words::{count, some};

/// The longest label of an episode's course.
pub const CAUSED_BY_CHANGE: &str = "caused by change";

/// The changes around an episode, and its times, each with its label.
pub fn course(episode: &Episode) -> Vec<(&'static str, String)> {
    let lines = [
        (CAUSED_BY_CHANGE, episode.opened_by.as_ref().map(ToString::to_string)),
        ("took effect", episode.applied_by.as_ref().map(ToString::to_string)),
        ("seen", Some(episode.span(clock::long))),
        ("fixed by", episode.closed_by.as_ref().map(ToString::to_string)),
    ];
    lines.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}

pub fn heading(analysis: &Analysis) -> String {
    let counted = |kind: &str, noun: &str| analysis.objects.get(kind).map(|&number| count(number, noun));
    let objects = [counted("Node", "node"), counted("Pod", "pod"), counted("Service", "service")]
        .into_iter()
        .flatten()
        .join(", ");
    let objects = match analysis.objects.values().sum() {
        0 => "no Kubernetes objects".into(),
        total if objects.is_empty() => count(total, "object"),
        _ => objects,
    };
    let captured = analysis.at.map(|at| format!("captured {}", clock::long(at)));
    [analysis.cluster.clone(), analysis.server_version.clone(), captured, Some(objects)]
        .into_iter()
        .flatten()
        .join(" · ")
}

/// What follows a finding's code: its reason, and any doubt.
pub fn tags(finding: &Finding) -> impl Iterator<Item = String> {
    let doubt = (finding.confidence != Confidence::Confirmed).then(|| finding.confidence.as_str().into());
    finding.reason.map(|reason| format!("reason {}", reason.as_str())).into_iter().chain(doubt)
}

pub fn tally(trees: &[Tree], analysis: &Analysis) -> String {
    let number = |wanted: fn(&Tree) -> bool| trees.iter().filter(|tree| wanted(tree)).count();
    let is_all_checked = analysis.gaps.is_empty() && analysis.unread_kinds.is_empty();
    let had_fault = number(|tree| tree.state == State::Resolved && tree.severity > Severity::Info) > 0;
    let roots = match number(Tree::is_problem) {
        0 if had_fault => "No active root cause found".into(),
        0 if !analysis.unexplained.is_empty() => "No root cause found".into(),
        0 if !analysis.hidden.is_empty() => "No fault found among the findings shown".into(),
        0 if analysis.verdict == Conclusion::Inconclusive => inconclusive(analysis),
        0 if is_all_checked => "No fault found".into(),
        0 => "No fault found in what could be checked".into(),
        roots => count(roots, "root cause"),
    };
    let notes = number(|tree| tree.state == State::Active && tree.severity == Severity::Info);
    let (resolved, signs) = (number(|tree| tree.state == State::Resolved), analysis.unexplained.len());
    let others = [
        (notes, count(notes, "note")),
        (resolved, format!("{resolved} resolved")),
        (signs, count(signs, "unexplained warning")),
    ];
    let others = others.into_iter().filter(|(number, _)| *number > 0).map(|(_, phrase)| phrase);
    match { others }.join(", ") {
        others if others.is_empty() => format!("{roots}."),
        // After a sentence with clauses of its own, a count would read as one more of them.
        others if roots.contains(',') => format!("{roots}. {others}."),
        others => format!("{roots}, {others}."),
    }
}

pub fn inconclusive(analysis: &Analysis) -> String {
    format!("Inconclusive: nothing wrong shows, but {}", analysis.doubt.unwrap_or("a part of the input is damaged"))
}

/// One line for each sign, with the objects that show it and the newest message.
pub fn unexplained(signs: &[Unexplained]) -> Vec<String> {
    let by_sign = signs.iter().into_group_map_by(|it| &it.sign);
    let line = |sign| {
        let alike = &by_sign[sign];
        format!("{}: {sign}: {}", some(alike.iter().map(|it| &it.subject)), alike[0].message)
    };
    signs.iter().map(|it| &it.sign).unique().map(line).collect()
}

/// Each reason, in the order of its first gap, with what it is about.
pub fn by_reason<'a>(gaps: impl Iterator<Item = &'a Gap> + Clone) -> Vec<(&'a str, Vec<&'a str>)> {
    let mut abouts = gaps.clone().map(|gap| (gap.reason.as_str(), gap.about.as_str())).into_group_map();
    gaps.filter_map(|gap| abouts.remove_entry(gap.reason.as_str())).collect()
}

pub fn unread_kinds(kinds: &[String]) -> Option<String> {
    (!kinds.is_empty()).then(|| format!("{}: only conditions and finalizers are read of these kinds", some(kinds)))
}
