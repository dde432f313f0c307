//! This module writes the manual entries of finding codes and reasons, for the terminal and for the docs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use itertools::Itertools;

use super::terminal::{BOLD, DIM, PLAIN, Page, table};
use crate::catalogue::{Entry, EntryText, EntryValues};
use crate::model::{Code, ReasonEntry};

pub fn index(page: &mut Page, codes: &[&Code], reasons: &[&ReasonEntry]) -> io::Result<()> {
    table(page.out, codes.iter().map(|code| vec![code.id.into(), code.title.into()]))?;
    self::reasons(page, reasons, !codes.is_empty())
}

pub fn reasons(page: &mut Page, reasons: &[&ReasonEntry], follows_codes: bool) -> io::Result<()> {
    if follows_codes && !reasons.is_empty() {
        page.blank()?;
        page.line(BOLD, "Reasons")?;
    }
    table(page.out, reasons.iter().map(|reason| vec![reason.id.into(), reason.meaning.into()]))
}

pub fn entry(page: &mut Page, code: &Code) -> io::Result<()> {
    page.line(BOLD, code.id)?;
    page.line(PLAIN, code.title)?;
    page.blank()?;
    [("fires", code.fires), ("not for", code.quiet), ("advice", code.advice)]
        .iter()
        .try_for_each(|(label, text)| page.row((DIM, label), PLAIN, text))
}

pub fn components(page: &mut Page, components: &BTreeMap<&str, usize>) -> io::Result<()> {
    if components.is_empty() {
        return Ok(());
    }
    page.blank()?;
    page.line(BOLD, "Known failures, by component; `inquest explain COMPONENT` lists them")?;
    page.line(PLAIN, components.iter().map(|(name, count)| format!("{name} ({count})")).join(", "))
}

pub fn known_failure(page: &mut Page, entry: &Entry, values: &EntryValues) -> io::Result<()> {
    let prose = |page: &mut Page, label: &str, text: &Option<EntryText>| {
        text.iter().try_for_each(|text| page.row((DIM, label), PLAIN, values.prose(text)))
    };
    let command = |page: &mut Page, label: &str, text: &Option<EntryText>| {
        text.iter().try_for_each(|text| page.command((DIM, label), &values.command(text)))
    };
    page.line(BOLD, entry.code.id)?;
    page.line(PLAIN, values.prose(&entry.summary))?;
    page.blank()?;
    entry.fires.iter().take(1).try_for_each(|example| page.row((DIM, "example"), PLAIN, example))?;
    if entry.is_harmless() {
        page.row((DIM, "harm"), PLAIN, "None. This message needs no action.")?;
    }
    prose(page, "why", &entry.why)?;
    for (number, cause) in (1..).zip(&entry.causes) {
        page.row((DIM, &format!("cause {number}")), PLAIN, values.prose(&cause.cause))?;
        command(page, "  check", &cause.check)?;
        prose(page, "  fix", &cause.fix)?;
    }
    prose(page, "fix", &entry.fix)?;
    command(page, "", &entry.command)?;
    command(page, "verify", &entry.verify)?;
    entry.source.iter().try_for_each(|source| page.row((DIM, "source"), PLAIN, source))
}

pub fn markdown(out: &mut dyn Write, codes: &[&Code], reasons: &[&ReasonEntry]) -> io::Result<()> {
    writeln!(out, "# Finding codes and reasons\n")?;
    writeln!(
        out,
        "A code says what is seen, and a [reason](#reasons) says why. Both are permanent. This page is the output of `inquest explain --format markdown`; to change it, edit the rule. The codes of [known failures](diagnosis.md#known-failures) are not listed here.\n"
    )?;
    writeln!(
        out,
        "Critical means that traffic or an upgrade is failing now; warning, degraded or about to be; info, worth knowing or probably meant."
    )?;
    for family in codes.chunk_by(|a, b| a.id.split('.').next() == b.id.split('.').next()) {
        writeln!(out, "\n## {}", family[0].id.split('.').next().unwrap_or_default())?;
        for code in family {
            writeln!(out, "\n### `{}`\n\n{}.\n", code.id, code.title.trim_end_matches('.'))?;
            writeln!(out, "- **Fires:** {}\n- **Not for:** {}\n- **Advice:** {}", code.fires, code.quiet, code.advice)?;
        }
    }
    if !reasons.is_empty() {
        writeln!(out, "\n## Reasons\n\nA finding has no reason where the evidence does not decide.\n")?;
        writeln!(out, "| Area | Reason | Meaning |\n|---|---|---|")?;
    }
    reasons.iter().try_for_each(|it| writeln!(out, "| {} | `{}` | {} |", it.area, it.id, it.meaning))
}
