//! This finds the evidence of clouds, Terraform and probes among a snapshot's records and texts, and gives it types.

mod all;
mod audit;
mod errors;
mod managed;
mod probe;
mod records;
mod scope;
mod terraform;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::model::Snapshot;
pub use probe::is_timed_probe_log;
pub use scope::{pick, settle};

/// Fills `snapshot.cloud` for one dump, and marks which GKE cluster the dump is of.
pub fn read(snapshot: &mut Snapshot) {
    let mut gaps = Vec::new();
    snapshot.cloud = all::read(snapshot, &mut gaps);
    snapshot.gaps.append(&mut gaps);
    scope::mark(snapshot);
}

/// Whether a file is text, although it may start as YAML does: `google_x.y: Refreshing state...`, `curl: (7) ...`.
pub fn is_plain_text(is_named_as_data: bool, head: &[u8]) -> bool {
    static OPENING: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        let terraform = r"[^\s#{]\S*: (?:Refreshing state|Reading|Modifying|Creating)\.\.\.|\S*(?:Terraform|OpenTofu) (?:will perform|used the selected)";
        regex::bytes::Regex::new(&format!(r"(?m)^(?:{terraform})|\Acurl: \(\d+\)")).expect("valid")
    });
    let is_dump = || memchr::memmem::find(head, b"apiVersion").is_some() && is_named_as_data;
    OPENING.is_match(head) && !is_dump()
}
