//! Recognising cloud evidence among a snapshot's records and texts.

mod audit;
mod errors;
mod probe;
mod records;
mod scope;
mod terraform;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::recognise;
use crate::model::cloud::Cloud;
use crate::model::{Evidence, Snapshot, Text};
pub use scope::settle;

/// Fills `snapshot.cloud` for one dump, and marks which GKE cluster the dump is of.
pub fn read(snapshot: &mut Snapshot) {
    let mut cloud = Cloud::default();
    for record in &snapshot.records {
        records::read(record, &mut cloud, &mut snapshot.gaps);
    }
    for text in &snapshot.texts {
        cloud.errors.extend(errors::read(text));
        cloud.plans.extend(terraform::from_text(text));
        cloud.probes.extend(probe::read(text, &mut snapshot.gaps));
    }
    snapshot.cloud = cloud;
    scope::mark(snapshot);
}

/// Whether a file is text, although it may start as YAML does: `google_x.y: Refreshing state...`, `curl: (7) ...`.
pub fn is_plain_text(path: &str, head: &[u8]) -> bool {
    static OPENING: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        let terraform = r"[^\s#{]\S*: (?:Refreshing state|Reading|Modifying|Creating)\.\.\.|\S*(?:Terraform|OpenTofu) (?:will perform|used the selected)";
        regex::bytes::Regex::new(&format!(r"(?m)^(?:{terraform})|\Acurl: \(\d+\)")).expect("valid")
    });
    let is_dump = || memchr::memmem::find(head, b"apiVersion").is_some() && recognise::is_named_as_data(path);
    OPENING.is_match(head) && !is_dump()
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]").expect("valid"));

/// A line without its colour, and without the time that a CI log puts before it.
fn undecorated(line: &str) -> Cow<'_, str> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\[?[0-9-]{10}T[0-9:.]+Z\]? ").expect("valid"));
    COLOUR.replace_all(&line[TIME.find(line).map_or(0, |time| time.end())..], "")
}

/// Cites the longest stretch of a line that no colour code interrupts, so that the quote stands in the file.
fn cite_plain(text: &Text, number: u32, line: &str) -> Evidence {
    text.cite(number, COLOUR.split(line).max_by_key(|piece| piece.trim().len()).unwrap_or(line))
}
