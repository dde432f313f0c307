//! A Service's chain as text.

use std::io;

use super::terminal::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use super::text;
use crate::model::Severity;
use crate::replay::trace::{Status, Trace};

const NAME_WIDTH: usize = 10;
/// How many pods are listed without `--verbose`.
const SHOWN: usize = 10;

pub fn service(page: &mut Page, trace: &Trace, verbose: bool) -> io::Result<()> {
    page.line(BOLD, &trace.subject)?;
    for link in &trace.links {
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
    text::findings(page, &trace.findings, verbose).map(drop)
}
