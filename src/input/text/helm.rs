//! This reads the table that `helm history` prints, for the timeline and for the rule on failed releases.

use anstream::adapter::strip_str;

use crate::input::recognise::{is_helm_header, release_of_chart};
use crate::mask::pattern;
use crate::model::{Evidence, Subject, Text};

/// One revision of a release.
pub struct HelmRow {
    pub release: Subject,
    pub revision: String,
    /// In the zone of the machine that printed it, which the table does not name.
    pub updated: String,
    pub status: String,
    pub chart: String,
    pub description: String,
    pub evidence: Evidence,
}

/// The rows of all tables in a text. `release` is whose they are, if that is known from outside the text.
pub fn helm_rows(text: &Text, release: Option<&Subject>) -> Vec<HelmRow> {
    let (mut rows, mut release, mut is_in_table) = (Vec::new(), release.cloned(), false);
    if !text.body.contains("REVISION") {
        return rows;
    }
    for (number, written) in text.lines() {
        let line = strip_str(written).to_string();
        release = named_by_command(&line).or(release);
        is_in_table |= is_helm_header(&line);
        let row = pattern!(r"^\s*(\d+)\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s+(\S+)\s+(\S+)\s*(.*)$");
        let Some(cells) = is_in_table.then(|| row.captures(&line)).flatten() else { continue };
        let [revision, updated, status, chart, rest] = cells.extract().1;
        // The application's version may be blank. It has a digit, and a description starts with a word.
        let versioned = rest.split_once(char::is_whitespace).filter(|(first, _)| first.contains(char::is_numeric));
        rows.push(HelmRow {
            release: release.clone().unwrap_or_else(|| release_of_chart(chart)),
            revision: revision.into(),
            updated: updated.into(),
            status: status.into(),
            chart: chart.into(),
            description: versioned.map_or(rest, |(_, description)| description).trim().into(),
            evidence: text.cite(number, written),
        });
    }
    rows
}

/// From the command above a pasted table.
fn named_by_command(line: &str) -> Option<Subject> {
    let typed = pattern!(r"\bhelm .*?\bhist(?:ory)? +(?:(?:-n|--namespace) +\S+ +)?([a-z0-9][a-z0-9.-]*)");
    let [name] = typed.captures(line)?.extract().1;
    let namespace = pattern!(r" (?:-n|--namespace)[ =]+([a-z0-9-]+)").captures(line);
    Some(Subject::new("Release", namespace.map_or("", |found| found.extract::<1>().1[0]), name))
}
