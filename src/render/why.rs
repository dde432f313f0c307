//! This module prints the answer of `why` on one screen: what is wrong, the cause, what changed and the fix. For a
//! target without a fault it prints the checks.

use std::io;

use itertools::Itertools;

use super::terminal::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use super::{summary, text};
use crate::model::{Detail, Finding, Gap, SOME_NAMESPACES, Severity, State, clock};
use crate::replay::Conclusion;
use crate::replay::trace::Status;
use crate::why::{Answer, Check, Fault, Tie, UNRELATED};
use crate::wording::words::{count, some, some_within};

/// How many lines of each part fit on the screen.
const DETAILS: usize = 5;
const PROOFS: usize = 2;
const FIXES: usize = 2;
const ROWS: usize = 3;
/// How many characters the names of one row may take.
const NAMES_WIDTH: usize = 100;

/// `is_live` tells that the cluster was read for this one question, and so only in part.
pub fn answer(page: &mut Page, answer: &Answer, verbose: bool, is_live: bool) -> io::Result<()> {
    let analysis = &answer.analysis;
    let first = answer.stopped_by().or(answer.faults.first().filter(|fault| fault.is_problem()));
    text::preamble(page, analysis, verbose)?;
    page.blank()?;
    headline(page, answer)?;
    let most = if verbose { usize::MAX } else { ROWS };
    match first {
        _ if verbose => {
            text::findings(page, &analysis.findings, true)?;
            page.blank()?;
            rows(page, "changed", answer.changes.iter().map(|(_, text)| text), most)?;
        }
        Some(first) => {
            page.blank()?;
            let suspect = suspect(answer, first);
            fault(page, answer, first, suspect)?;
            let shown = [first].into_iter().chain(suspect).map(Fault::root).collect_vec();
            let rest = answer.faults.iter().filter(|it| !shown.contains(&it.root()));
            others(page, answer, &rest.collect_vec())?;
        }
        None => others(page, answer, &answer.faults.iter().collect_vec())?,
    }
    if !answer.faults.iter().any(Fault::is_own_problem) && (verbose || answer.stopped_by().is_none()) {
        page.blank()?;
        checks(page, &answer.checks, verbose || analysis.verdict != Conclusion::Faults)?;
    }
    if !verbose && first.is_none() {
        rows(page, "changed", answer.changes.iter().map(|(_, text)| text), most)?;
    }
    footer(page, answer, most, is_live && !verbose)
}

fn headline(page: &mut Page, answer: &Answer) -> io::Result<()> {
    let (title, analysis) = (&answer.title, &answer.analysis);
    let (own, near): (Vec<_>, Vec<_>) =
        answer.faults.iter().filter(|it| it.is_problem()).partition(|it| it.tie == Tie::Own);
    let unsure = (severity_style(Severity::Warning), "unsure");
    let is_filtered = analysis.hidden.iter().any(|hidden| hidden.by != UNRELATED);
    let failed = answer.checks.iter().find(|check| check.status == Status::Failed);
    let faults = if own.len() == 1 { "a fault".into() } else { count(own.len(), "fault") };
    let (label, line) = match (own.iter().map(|fault| fault.severity).max(), near.first()) {
        (Some(worst), _) => ((severity_style(worst), worst.as_str()), format!("{title} has {faults}")),
        (None, Some(fault)) if failed.is_some() => {
            (unsure, format!("{title} fails a check, and there is a fault {}", place(fault.tie)))
        }
        (None, Some(fault)) => {
            (unsure, format!("No fault shows on {title} itself, but there is one {}", place(fault.tie)))
        }
        _ if answer.stopped_by().is_some() => {
            ((unsure.0, "stopped"), format!("{title} is turned off, which may be on purpose"))
        }
        _ if answer.is_scaled_to_zero => {
            ((unsure.0, "stopped"), format!("{title} is scaled to zero, which may be on purpose"))
        }
        _ if is_filtered => (unsure, format!("No fault found on {title} among the findings shown")),
        _ if analysis.verdict == Conclusion::Healthy => {
            ((GOOD.bold(), "healthy"), format!("No fault found on {title}"))
        }
        _ if let Some(doubt) = failed.and_then(|check| check.doubt) => {
            (unsure, format!("{title} fails a check: {doubt}"))
        }
        _ => {
            let other = if analysis.unexplained.is_empty() {
                "a part of the input is damaged"
            } else {
                "it shows warnings that nothing explains"
            };
            (unsure, format!("No cause was found for {title}, but {}", analysis.doubt.unwrap_or(other)))
        }
    };
    page.row(label, BOLD, line)
}

fn place(tie: Tie) -> &'static str {
    match tie {
        Tie::Own => "on it",
        Tie::Names => "that involves it",
        Tie::Calls => "in what it calls",
        Tie::RunsOn => "on a node under it",
        Tie::Platform => "in a part of the cluster that it needs",
        Tie::Guest => "in a pod that runs on it",
        Tie::Unplaced => "in evidence that names no object",
    }
}

fn is_change(detail: &&Detail) -> bool {
    matches!(detail.label, "change" | "changed")
}

/// Where nothing explains the target's failure, a diagnosed fault in what it leans on is the best lead.
fn suspect<'a>(answer: &'a Answer, first: &Fault) -> Option<&'a Fault> {
    let is_explained = |fault: &Fault| !answer.analysis.findings[fault.root()].weight.is_unexplained;
    let is_under = |fault: &Fault| matches!(fault.tie, Tie::Calls | Tie::RunsOn | Tie::Platform);
    let mut leads = answer.faults.iter().filter(|fault| fault.is_problem() && is_under(fault) && is_explained(fault));
    leads.next().filter(|_| first.tie == Tie::Own && !is_explained(first))
}

fn fault(page: &mut Page, answer: &Answer, fault: &Fault, suspect: Option<&Fault>) -> io::Result<()> {
    let findings = &answer.analysis.findings;
    let root = &findings[fault.root()];
    let last = fault.chain.len() - 1;
    // A logged error can tell its own cause, as a refused password does.
    let is_cause = !root.weight.is_unexplained || root.reason.is_some() && suspect.is_none();
    for (step, &index) in fault.chain.iter().enumerate() {
        let label = match step {
            0 if fault.tie != Tie::Own => "nearby",
            _ if step == last && is_cause => "cause",
            0 => "wrong",
            _ => "because",
        };
        page.row((BOLD, label), if step == last { BOLD } else { PLAIN }, &findings[index].summary)?;
    }
    grounds(page, root)?;
    let mut changes = tied_changes(answer, fault);
    let mut blamed = root;
    if let Some(suspect) = suspect {
        blamed = &findings[suspect.root()];
        page.row((BOLD, "cause"), PLAIN, format!("not proven, but there is a fault {}", place(suspect.tie)))?;
        page.row((BOLD, "suspect"), BOLD, &blamed.summary)?;
        grounds(page, blamed)?;
        changes.extend(tied_changes(answer, suspect));
    } else if !is_cause {
        let known = if changes.is_empty() {
            "not found: the evidence shows the failure, but not why it happens"
        } else {
            "not proven, but it began after this change"
        };
        page.row((BOLD, "cause"), PLAIN, known)?;
    }
    if changes.is_empty() {
        changes = recent_changes(answer, blamed);
    }
    rows(page, "changed", changes.iter().unique(), ROWS)?;
    let broken = fault.breaks.iter().map(|&index| &findings[index].subject);
    let affected = fault.chain.iter().chain(&fault.breaks).flat_map(|&index| &findings[index].affects);
    let is_told = |subject: &&_| fault.chain.iter().any(|&index| findings[index].subject == **subject);
    let broken = some_within(broken.chain(affected).filter(|it| !is_told(it)).unique(), NAMES_WIDTH);
    if !broken.is_empty() {
        page.row((DIM, "breaks"), PLAIN, broken)?;
    }
    // A manifest to apply fills the screen by itself.
    let is_long = blamed.fix.iter().take(FIXES).any(|fix| fix.command.as_ref().is_some_and(|it| it.contains('\n')));
    let most = if is_long { 1 } else { FIXES };
    blamed.fix.iter().take(most).try_for_each(|fix| text::fix(page, "fix", fix))?;
    page.remainder(blamed.fix.len(), most)?;
    blamed.verify.iter().try_for_each(|command| page.command((GOOD, "verify"), command))
}

fn grounds(page: &mut Page, root: &Finding) -> io::Result<()> {
    text::code_line(page, root)?;
    let details = root.details.iter().filter(|it| !is_change(it) && it.label != "source").collect_vec();
    // What the program itself said is never the line that is left out.
    let shown = details.iter().enumerate().sorted_by_key(|(_, it)| !matches!(it.label, "log" | "why")).take(DETAILS);
    let shown = shown.sorted_by_key(|(index, _)| *index).map(|(_, detail)| detail).collect_vec();
    let width = shown.iter().map(|detail| detail.label.len()).max().unwrap_or(0);
    shown.iter().try_for_each(|it| page.field((PLAIN, ""), (it.label, width), &it.text))?;
    page.remainder(details.len(), DETAILS)?;
    let proofs = root.evidence.iter().unique_by(|cited| (&cited.file, cited.line)).take(PROOFS);
    rows(page, "proof", proofs.map(text::citation), PROOFS)
}

/// The changes that the engine ties to a fault.
fn tied_changes(answer: &Answer, fault: &Fault) -> Vec<String> {
    let mut tied = Vec::new();
    for finding in fault.chain.iter().rev().map(|&index| &answer.analysis.findings[index]) {
        let told = finding.details.iter().filter(is_change).map(|it| match it.text.starts_with(char::is_uppercase) {
            true => it.text.clone(),
            false => format!("{}: {}", finding.subject, it.text),
        });
        let told = told.collect_vec();
        let opening = finding.history.last().and_then(|episode| episode.opened_by.as_ref());
        tied.extend(opening.map_or(told, |change| vec![change.to_string()]));
    }
    tied
}

/// These are only worth a look, unless they are to the object at fault.
fn recent_changes(answer: &Answer, root: &Finding) -> Vec<String> {
    let recent = answer.changes.iter().sorted_by_key(|(subject, _)| *subject != root.subject);
    let recent = recent.map(|(subject, text)| match *subject == root.subject {
        true => text.clone(),
        false => format!("{text} (not shown to be the cause)"),
    });
    recent.pad_using(1, |_| "no related change was found".into()).collect()
}

/// A line for each further root cause, and the first fix of the target's own.
fn others(page: &mut Page, answer: &Answer, faults: &[&Fault]) -> io::Result<()> {
    if !faults.is_empty() {
        page.blank()?;
    }
    for fault in faults.iter().take(ROWS) {
        let root = &answer.analysis.findings[fault.root()];
        let style = severity_style(fault.severity);
        match (fault.state, fault.severity, fault.tie) {
            (State::Resolved, ..) => {
                let seen = root.history.last().map(|episode| format!(" ({})", episode.span(clock::long)));
                page.row((DIM, "resolved"), PLAIN, format!("{}{}", root.summary, seen.unwrap_or_default()))?;
            }
            (_, Severity::Info, _) => page.row((style, "note"), PLAIN, &root.summary)?,
            (.., Tie::Own) => {
                page.row((style, "also"), BOLD, &root.summary)?;
                root.fix.first().map_or(Ok(()), |fix| text::fix(page, "fix", fix))?;
            }
            (.., tie) => page.row((style, "nearby"), PLAIN, format!("{}: {}", place(tie), root.summary))?,
        }
    }
    // Under a fix, a line without a label would read as more of that fix.
    match faults.len().saturating_sub(ROWS) {
        0 => Ok(()),
        more => page.row((DIM, "left out"), DIM, format!("{}; --verbose lists them", count(more, "more finding"))),
    }
}

/// Beside a fault there is room only for the names of the checks that passed.
fn checks(page: &mut Page, checks: &[Check], in_full: bool) -> io::Result<()> {
    let width = checks.iter().map(|check| check.name.len()).max().unwrap_or(0);
    let marks = [
        (Status::Failed, (severity_style(Severity::Critical), "failed")),
        (Status::Passed, (GOOD, "passed")),
        (Status::Unknown, (DIM, "unknown")),
    ];
    for (status, mark) in marks {
        let mut alike = checks.iter().filter(|check| check.status == status).peekable();
        if status == Status::Passed && !in_full && alike.peek().is_some() {
            page.row(mark, PLAIN, alike.by_ref().map(|check| check.name).unique().join(", "))?;
        }
        alike.try_for_each(|check| page.field(mark, (check.name, width), &check.text))?;
    }
    Ok(())
}

/// Whether nobody tried to read it, as against a read that was denied or failed.
fn was_not_asked_for(gap: &Gap) -> bool {
    matches!(gap.reason.as_str(), "not collected" | SOME_NAMESPACES)
}

/// With `is_read_in_part`, what the question did not need is not listed, since one note says so of all of it.
fn footer(page: &mut Page, answer: &Answer, most: usize, is_read_in_part: bool) -> io::Result<()> {
    let analysis = &answer.analysis;
    let mut text = Vec::new();
    let part = &mut Page { out: &mut text, width: page.width };
    rows(part, "also seen", summary::unexplained(&analysis.unexplained), most)?;
    let is_left_out = |gap: &Gap| gap.damage || is_read_in_part && was_not_asked_for(gap);
    let gaps = analysis.gaps.iter().filter(|gap| !is_left_out(gap)).unique_by(|gap| &gap.about).collect_vec();
    let gaps = summary::by_reason(gaps.iter().copied());
    rows(part, "unchecked", gaps.iter().map(|(reason, abouts)| format!("{}: {reason}", some(abouts))), most)?;
    let hidden = analysis.hidden.iter().filter(|hidden| hidden.by != UNRELATED);
    rows(part, "hidden", hidden.map(|it| format!("{} {}", count(it.count, "finding"), it.reason)), most)?;
    if answer.elsewhere.count > 0 {
        let roots = count(answer.elsewhere.count, "root cause");
        let line = match is_read_in_part {
            true => format!("at least {roots} with no known link to it"),
            false => format!("{roots} with no known link to it; see `inquest analyze`"),
        };
        part.row((DIM, "elsewhere"), DIM, line)?;
    }
    // Beside a fault of its own it would only distract.
    if let Some(neighbour) = answer.elsewhere.neighbour.as_ref().filter(|_| analysis.verdict != Conclusion::Faults) {
        part.row((PLAIN, ""), DIM, format!("in its namespace: {neighbour}"))?;
    }
    if !text.is_empty() {
        page.blank()?;
    }
    page.out.write_all(&text)
}

/// The first few of some lines under one label.
fn rows(page: &mut Page, label: &str, lines: impl IntoIterator<Item = impl ToString>, most: usize) -> io::Result<()> {
    let lines = lines.into_iter().collect_vec();
    for (index, line) in lines.iter().take(most).enumerate() {
        page.row((DIM, if index == 0 { label } else { "" }), PLAIN, line.to_string())?;
    }
    page.remainder(lines.len(), most)
}
