//! This module prints what a selector matches and nearly matches, for `match`.

use std::io;

use itertools::Itertools;

use super::terminal::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use crate::browse::matching::{Candidate, LabelsOf, Matches};
use crate::model::Severity;
use crate::wording::words::count;

pub fn text(page: &mut Page, matches: &Matches) -> io::Result<()> {
    let scope = matches.namespace.as_ref().map_or("any namespace".into(), |name| format!("namespace {name}"));
    page.line(DIM, format!("{} in {scope}", matches.selector))?;
    // Replicas have the same labels, and one entry does for them all.
    let alike = |a: &Candidate, b: &Candidate| {
        a.part == LabelsOf::Pod
            && (a.part, &a.labels, &a.subject.namespace) == (b.part, &b.labels, &b.subject.namespace)
    };
    for rows in matches.rows.chunk_by(alike) {
        page.blank()?;
        entry(page, &rows[0], rows.len() - 1, matches)?;
    }
    page.blank()?;
    let number = |part| matches.rows.iter().filter(|row| row.matches && row.part == part).count();
    let (pods, templates) = (count(number(LabelsOf::Pod), "pod"), count(number(LabelsOf::Template), "pod template"));
    page.line(BOLD, format!("It selects {pods} and {templates}."))?;
    if matches.unrelated > 0 {
        page.row(
            (DIM, "hidden"),
            PLAIN,
            format!("{} that no clause comes near; --all lists this namespace's", count(matches.unrelated, "object")),
        )?;
    }
    page.gaps("unchecked", &matches.gaps)
}

fn entry(page: &mut Page, row: &Candidate, twins: usize, matches: &Matches) -> io::Result<()> {
    let bad = severity_style(Severity::Critical);
    let whose = match (row.part, twins) {
        (LabelsOf::Pod, 0) => String::new(),
        (LabelsOf::Pod, twins) => format!(" and {twins} more with the same labels"),
        (LabelsOf::Template, _) => ", its pod template".into(),
        (LabelsOf::Workload, _) => ", its own labels (no Service looks at these)".into(),
    };
    page.row(
        if row.matches { (GOOD.bold(), "match") } else { (bad, "no match") },
        BOLD,
        format!("{}{whose}", row.subject),
    )?;
    if row.matches {
        return page.row((PLAIN, ""), DIM, row.clauses.iter().map(|clause| &clause.clause).join(", "));
    }
    if let Some(wanted) = matches.namespace.as_ref().filter(|_| !row.in_namespace) {
        page.row((bad, "  fails"), PLAIN, format!("namespace {wanted}: is in {}", row.subject.namespace()))?;
    }
    row.clauses.iter().try_for_each(|clause| match &clause.failure {
        Some(failure) => page.row((bad, "  fails"), PLAIN, format!("{}: {failure}", clause.clause)),
        None => page.row((GOOD, "  holds"), PLAIN, &clause.clause),
    })
}
