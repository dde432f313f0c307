//! This module prints an analysis as text. The root causes come in rank, each with its symptoms under it.

use std::cmp::Reverse;
use std::io;

use foldhash::HashMap;
use itertools::Itertools;

use super::summary::{self, CAUSED_BY_CHANGE};
use super::terminal::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use crate::causes::{Forest, Tree};
use crate::model::{Evidence, Finding, Fix, Gap, Severity, State, clock};
use crate::replay::Analysis;
use crate::rules::custom::{Check, CheckOutcome};
use crate::wording::words::{count, some, some_within};

/// How many symptoms, citations and gaps are listed without `--verbose`.
const SHOWN: usize = 6;
/// How many roots that are alike are shown in full, and how many the index lists.
const MOST_ALIKE: usize = 3;
const INDEXED: usize = 10;
/// How many characters the names of one line of gaps may take.
const GAP_WIDTH: usize = 160;
/// The roots get this many lines, which keeps the whole text within 300.
const ROOT_LINES: usize = 240;

pub fn analysis(page: &mut Page, analysis: &Analysis, verbose: bool) -> io::Result<()> {
    preamble(page, analysis, verbose)?;
    let trees = findings(page, &analysis.findings, verbose)?;
    page.blank()?;
    page.line(BOLD, summary::tally(&trees, analysis))?;
    analysis.ranking.iter().try_for_each(|why| page.row((DIM, "order"), PLAIN, why))?;
    if verbose || !trees.iter().any(Tree::is_problem) {
        let recent = &analysis.recent_changes;
        recent.iter().take(shown(verbose)).try_for_each(|change| page.row((DIM, "changed"), PLAIN, change))?;
        page.remainder(recent.len(), shown(verbose))?;
    }
    let signs = summary::unexplained(&analysis.unexplained);
    signs.iter().take(shown(verbose)).try_for_each(|sign| page.row((DIM, "also seen"), PLAIN, sign))?;
    page.remainder(signs.len(), shown(verbose))?;
    for hidden in &analysis.hidden {
        page.row((DIM, "hidden"), PLAIN, format!("{} {}", count(hidden.count, "finding"), hidden.reason))?;
    }
    for (label, line) in checks(&analysis.checks, verbose) {
        page.row((if label == "passed" { GOOD } else { DIM }, label), PLAIN, line)?;
    }
    // One reason for each missing thing is enough, where it has one for each namespace.
    let unchecked =
        analysis.gaps.iter().filter(|gap| !gap.damage).unique_by(|gap| (&gap.about, verbose.then_some(&gap.reason)));
    gaps(page, (DIM, "unchecked"), &unchecked.collect_vec(), verbose)?;
    summary::unread_kinds(&analysis.unread_kinds)
        .iter()
        .try_for_each(|kinds| page.row((DIM, "unchecked"), PLAIN, kinds))
}

/// How the analyzers of a spec came out, as labelled lines. The gaps say why one did not run.
pub fn checks(checks: &[Check], verbose: bool) -> Vec<(&'static str, String)> {
    let outcomes = [
        (CheckOutcome::Fail, "failed"),
        (CheckOutcome::Warn, "warned"),
        (CheckOutcome::Pass, "passed"),
        (CheckOutcome::NoOutcome, "silent"),
        (CheckOutcome::NotRun, "not run"),
        (CheckOutcome::Excluded, "excluded"),
    ];
    let (mut tally, mut lines) = (Vec::new(), Vec::new());
    for (outcome, label) in outcomes {
        let own = checks.iter().filter(|check| check.outcome == outcome).collect_vec();
        if own.is_empty() {
            continue;
        }
        tally.push(format!("{} {label}", own.len()));
        let in_full = |check: &&Check| {
            let link = check.uri.as_ref().map(|uri| format!(" ({uri})")).unwrap_or_default();
            (label, [&check.title].into_iter().chain(&check.message).join(": ") + &link)
        };
        match outcome {
            CheckOutcome::NotRun => {}
            _ if verbose || own.len() <= SHOWN && outcome <= CheckOutcome::Pass => {
                lines.extend(own.iter().map(in_full))
            }
            _ if outcome <= CheckOutcome::Pass => lines.push((label, some(own.iter().map(|check| &check.title)))),
            _ => {}
        }
    }
    let specs = some(checks.iter().map(|check| &check.spec).unique());
    let head = (!checks.is_empty()).then(|| ("checks", format!("{specs}: {}", tally.join(", "))));
    head.into_iter().chain(lines).collect()
}

/// What was read, and any damage to it, which the reader must know first.
pub fn preamble(page: &mut Page, analysis: &Analysis, verbose: bool) -> io::Result<()> {
    page.line(DIM, summary::heading(analysis))?;
    let damage = analysis.gaps.iter().filter(|gap| gap.damage).collect_vec();
    gaps(page, (severity_style(Severity::Warning), "damaged"), &damage, verbose)
}

pub fn findings(page: &mut Page, findings: &[Finding], verbose: bool) -> io::Result<Vec<Tree>> {
    let trees = Forest::new(findings).trees;
    let (passed, listed): (Vec<_>, Vec<_>) = trees.iter().partition(|tree| !verbose && tree.has_passed(findings));
    index(page, findings, &trees)?;
    let left_out = roots(page, findings, &listed, verbose)?;
    if !left_out.is_empty() {
        let by_code = left_out.iter().map(|tree| findings[tree.root].code).counts();
        let codes = by_code.into_iter().sorted_by_key(|&(code, number)| (Reverse(number), code));
        let codes = some(codes.map(|(code, number)| format!("{number} {code}")));
        page.blank()?;
        page.row(
            (DIM, "left out"),
            PLAIN,
            format!("{} more: {codes}. --verbose shows all, and -n NS one namespace", left_out.len()),
        )?;
    }
    if !passed.is_empty() {
        page.blank()?;
    }
    for finding in passed.iter().take(SHOWN).map(|tree| &findings[tree.root]) {
        let seen = finding.history.last().map(|episode| format!(", seen {}", episode.span(clock::long)));
        page.row((DIM, "earlier"), DIM, format!("{}: {}{}", finding.subject, finding.code, seen.unwrap_or_default()))?;
    }
    page.remainder(passed.len(), SHOWN)?;
    Ok(trees)
}

/// A line for each of the first root causes, when there are several.
fn index(page: &mut Page, findings: &[Finding], trees: &[Tree]) -> io::Result<()> {
    let problems = trees.iter().filter(|tree| tree.is_problem()).collect_vec();
    if problems.len() < 2 {
        return Ok(());
    }
    page.blank()?;
    for (rank, tree) in problems.iter().take(INDEXED).enumerate() {
        let root = &findings[tree.root];
        let reach = (!tree.symptoms.is_empty()).then(|| format!(", with {}", count(tree.symptoms.len(), "symptom")));
        let why = root.reason.map_or(root.code, |reason| reason.as_str());
        let line = format!("{}: {why} ({}{})", root.subject, tree.severity.as_str(), reach.unwrap_or_default());
        page.row((severity_style(tree.severity), &format!("{:>8}", format!("{}.", rank + 1))), PLAIN, line)?;
    }
    match problems.len().saturating_sub(INDEXED) {
        0 => Ok(()),
        more => page.row((PLAIN, ""), DIM, format!("and {more} more")),
    }
}

/// Prints roots in rank until the lines run out, and gives back the rest. Many of one sort fold under their first.
fn roots<'t>(page: &mut Page, findings: &[Finding], trees: &[&'t Tree], verbose: bool) -> io::Result<Vec<&'t Tree>> {
    let sort = |tree: &Tree| {
        (findings[tree.root].code, findings[tree.root].reason, tree.severity.as_str(), tree.state.as_str())
    };
    let sorts = trees.iter().into_group_map_by(|tree| sort(tree));
    let (mut lines, mut left_out, mut seen) = (0, Vec::new(), HashMap::default());
    for &tree in trees {
        let alike = &sorts[&sort(tree)];
        let in_full = match tree.severity {
            _ if verbose || alike.len() <= MOST_ALIKE + 1 => alike.len(),
            Severity::Critical => MOST_ALIKE,
            _ => 1,
        };
        let number = seen.entry(sort(tree)).and_modify(|number| *number += 1).or_insert(1);
        if *number > in_full {
            continue;
        }
        let folded = if *number == in_full { &alike[in_full..] } else { &[] };
        if lines > ROOT_LINES && !verbose {
            left_out.extend([tree].into_iter().chain(folded.iter().map(|it| **it)));
            continue;
        }
        let mut text = Vec::new();
        let mut part = Page { out: &mut text, width: page.width };
        part.blank()?;
        root(&mut part, findings, tree, shown(verbose))?;
        if !folded.is_empty() {
            let note = format!("{} more; --verbose gives the proof and the fix of each", folded.len());
            part.row((DIM, "  similar"), DIM, note)?;
            folded
                .iter()
                .take(SHOWN)
                .try_for_each(|other| part.row((PLAIN, ""), PLAIN, &findings[other.root].summary))?;
        }
        let is_first = lines == 0;
        lines += memchr::memchr_iter(b'\n', &text).count();
        match lines <= ROOT_LINES || is_first || verbose {
            true => page.out.write_all(&text)?,
            false => left_out.extend([tree].into_iter().chain(folded.iter().map(|it| **it))),
        }
    }
    Ok(left_out)
}

fn shown(verbose: bool) -> usize {
    if verbose { usize::MAX } else { SHOWN }
}

pub fn citation(cited: &Evidence) -> String {
    format!("{}:{}  {}", cited.file, cited.line, cited.quote)
}

fn root(page: &mut Page, findings: &[Finding], tree: &Tree, most: usize) -> io::Result<()> {
    let finding = &findings[tree.root];
    let label = match tree.state {
        State::Active => (severity_style(tree.severity), tree.severity.as_str()),
        State::Resolved => (GOOD.bold(), tree.state.as_str()),
    };
    page.row(label, BOLD, &finding.summary)?;
    code_line(page, finding)?;
    details(page, finding, most)?;
    history(page, finding, most)?;

    let mut label = "  breaks";
    for &(index, depth) in tree.symptoms.iter().take(most) {
        let symptom = &findings[index];
        let takes_down = if symptom.affects.is_empty() {
            String::new()
        } else {
            format!(", and with it {}", some(&symptom.affects))
        };
        let branch = if depth > 1 { format!("{}└ ", "  ".repeat((depth - 2).min(8))) } else { String::new() };
        let line = format!("{branch}{}{takes_down}  [{}]", symptom.summary, symptom.code);
        page.row((DIM, std::mem::take(&mut label)), PLAIN, line)?;
    }
    page.remainder(tree.symptoms.len(), most)?;
    if !finding.affects.is_empty() {
        page.row((DIM, label), PLAIN, some(&finding.affects))?;
    }
    if tree.state == State::Active { advice(page, finding) } else { Ok(()) }
}

/// The line under a finding's sentence: its code, its reason, any doubt, and when it began.
pub fn code_line(page: &mut Page, finding: &Finding) -> io::Result<()> {
    let since = finding.since.map(|since| format!("since {}", clock::long(since)));
    let words = [finding.code.into()].into_iter().chain(summary::tags(finding)).chain(since);
    page.row((PLAIN, ""), DIM, { words }.join(" · "))
}

/// What a finding rests on: its details, its evidence, and what was ruled out.
fn details(page: &mut Page, finding: &Finding, most: usize) -> io::Result<()> {
    let width = finding.details.iter().map(|detail| detail.label.len()).max().unwrap_or(0);
    let most_details = most.saturating_mul(3);
    for detail in finding.details.iter().take(most_details) {
        page.field((PLAIN, ""), (detail.label, width), &detail.text)?;
    }
    page.remainder(finding.details.len(), most_details)?;
    let proof = finding
        .evidence
        .iter()
        .dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line) && overlap(&a.quote, &b.quote))
        .collect_vec();
    for (index, cited) in proof.iter().take(most).enumerate() {
        page.row((DIM, if index == 0 { "  proof" } else { "" }), PLAIN, citation(cited))?;
    }
    page.remainder(proof.len(), most)?;
    for (index, suspect) in finding.ruled_out.iter().enumerate() {
        page.row((DIM, if index == 0 { "  not" } else { "" }), DIM, suspect)?;
    }
    Ok(())
}

/// Two fields of one row of a table quote much the same text. Two of one line of JSON do not.
fn overlap(a: &str, b: &str) -> bool {
    let holds = |one: &str, other: &str| one.contains(&other.chars().take(40).collect::<String>());
    holds(a, b) || holds(b, a)
}

fn history(page: &mut Page, finding: &Finding, most: usize) -> io::Result<()> {
    for episode in finding.history.iter().take(most) {
        for (label, text) in summary::course(episode) {
            page.field((PLAIN, ""), (label, CAUSED_BY_CHANGE.len()), text)?;
        }
    }
    page.remainder(finding.history.len(), most)
}

fn advice(page: &mut Page, finding: &Finding) -> io::Result<()> {
    finding.fix.iter().try_for_each(|it| fix(page, "  fix", it))?;
    finding.verify.iter().try_for_each(|command| page.command((GOOD, "  verify"), command))
}

pub fn fix(page: &mut Page, label: &str, fix: &Fix) -> io::Result<()> {
    page.row((GOOD, label), PLAIN, &fix.text)?;
    fix.command.iter().try_for_each(|command| page.command((PLAIN, ""), command))?;
    fix.outcome.iter().try_for_each(|outcome| page.row((PLAIN, ""), DIM, format!("expected result: {outcome}")))
}

fn gaps(page: &mut Page, label: (anstyle::Style, &str), gaps: &[&Gap], verbose: bool) -> io::Result<()> {
    let by_reason = summary::by_reason(gaps.iter().copied());
    for (reason, abouts) in by_reason.iter().take(shown(verbose)) {
        let abouts = if verbose { abouts.join(", ") } else { some_within(abouts, GAP_WIDTH) };
        page.row(label, PLAIN, format!("{abouts}: {reason}"))?;
    }
    page.remainder(by_reason.len(), shown(verbose))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_row_is_quoted_once_and_two_fields_of_a_line_of_json_are_both_kept() {
        assert!(overlap("no route to host", "Warning  Failed  2m  kubelet  no route to host"));
        assert!(!overlap(r#""reason":"Error""#, r#""exitCode":1"#));
    }
}
