//! This module prints the result of `trace`: a Service's chain, a workload's calls, or a node pool's history.

use std::io;

use super::terminal::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use super::zone::Zone;
use super::{text, timeline};
use crate::model::{Severity, clock};
use crate::replay::pool_trace::PoolTrace;
use crate::replay::trace::{Link, Status, Trace};
use crate::replay::workload_trace::WorkloadTrace;
use crate::wording::cloud::old_and_new;
use crate::wording::words::some;

const NAME_WIDTH: usize = 10;
/// How many pods are listed without `--verbose`.
const SHOWN: usize = 10;

pub fn service(page: &mut Page, trace: &Trace, verbose: bool) -> io::Result<()> {
    page.blank()?;
    page.line(BOLD, &trace.subject)?;
    links(page, &trace.links, verbose)?;
    text::findings(page, &trace.findings, verbose).map(drop)
}

pub fn workload(page: &mut Page, trace: &WorkloadTrace, verbose: bool) -> io::Result<()> {
    page.blank()?;
    page.line(BOLD, &trace.subject)?;
    for (label, objects) in [("behind", &trace.services), ("called by", &trace.clients)] {
        if !objects.is_empty() {
            page.field((PLAIN, ""), (label, NAME_WIDTH), some(objects))?;
        }
    }
    if trace.calls.is_empty() {
        page.field((PLAIN, ""), ("calls", NAME_WIDTH), "neither its settings nor its logs show an address")?;
    }
    for call in &trace.calls {
        let target = call.target.as_ref().map(ToString::to_string);
        let setting = call.setting.as_ref().map(|setting| format!("from {setting}"));
        page.blank()?;
        let parts = [call.address.clone(), target, setting].into_iter().flatten().collect::<Vec<_>>();
        page.line(
            BOLD,
            format!(
                "calls {}",
                if parts.is_empty() { "a server that its log does not name".into() } else { parts.join(" · ") }
            ),
        )?;
        links(page, &call.links, verbose)?;
    }
    text::findings(page, &trace.findings, verbose).map(drop)
}

fn links(page: &mut Page, links: &[Link], verbose: bool) -> io::Result<()> {
    for link in links {
        let mark = match link.status {
            Status::Passed => (GOOD, "passed"),
            Status::Failed => (severity_style(Severity::Critical), "failed"),
            Status::Unknown => (DIM, "unknown"),
        };
        page.field(mark, (link.name, NAME_WIDTH), &link.summary)?;
        let most = if verbose { usize::MAX } else { SHOWN };
        let more = (link.details.len() > most)
            .then(|| format!("and {} more; --verbose lists them", link.details.len() - most));
        let proof = link.evidence.iter().map(text::citation);
        for line in link.details.iter().take(most).cloned().chain(more).chain(proof) {
            page.field((PLAIN, ""), ("", NAME_WIDTH), line)?;
        }
    }
    Ok(())
}

pub fn pool(page: &mut Page, trace: &PoolTrace, verbose: bool) -> io::Result<()> {
    page.blank()?;
    page.line(BOLD, &trace.subject)?;
    for upgrade in &trace.upgrades {
        let stage = upgrade.stage().filter(|_| upgrade.is_running()).map(|stage| format!(", in {}", stage.name));
        let outcome = format!("{}{}", upgrade.outcome.as_str(), stage.unwrap_or_default());
        page.row((DIM, "  upgrade"), PLAIN, format!("{}{}: {outcome}", upgrade.noun(), upgrade.versions()))?;
        for (label, names) in old_and_new(upgrade.is_blue_green(), &upgrade.blue, &upgrade.green) {
            page.row((DIM, &format!("  {label}")), PLAIN, names)?;
        }
        if let Some(deadline) = upgrade.deadline.filter(|_| upgrade.is_running()) {
            page.row((DIM, "  deadline"), PLAIN, format!("the blue nodes go at {}", clock::long(deadline)))?;
        }
        upgrade.unknown.iter().try_for_each(|unknown| page.row((DIM, "  unknown"), PLAIN, unknown))?;
    }
    if trace.upgrades.is_empty() && trace.entries.is_empty() && trace.findings.is_empty() {
        page.row((DIM, "  upgrade"), PLAIN, "the evidence shows none")?;
    }
    if !trace.entries.is_empty() {
        page.blank()?;
        timeline::entries(page, &trace.entries, &Zone::new(None), verbose)?;
    }
    text::findings(page, &trace.findings, verbose).map(drop)
}
