//! This module recognises evidence that is not a Kubernetes object, and output that cannot be used.

use std::sync::Arc;

use serde_json::Value;

use super::layout;
use crate::mask::pattern;
use crate::model::{Gap, Record, Snapshot, Str, Subject, Text, alert, refusal};

/// Whether there is anything to analyse. An input without it must never pass as healthy.
pub fn holds_evidence(snapshot: &Snapshot) -> bool {
    !snapshot.is_empty()
        || !snapshot.manifests.is_empty()
        || !snapshot.logs.is_empty()
        || !snapshot.outputs.is_empty()
        || !snapshot.units.is_empty()
        || !snapshot.cloud.is_empty()
        || !snapshot.journal.calls.is_empty()
        || !snapshot.series.is_empty()
        || snapshot.records.iter().any(|record| alert::lists_alerts(record))
        || snapshot.records.iter().any(|record| is_of_releases(record))
        || snapshot.texts.iter().any(|text| refusal::is_in(text) || has_helm_table(text))
}

/// Whether rules read a text: a saved error, a Terraform plan or a probe log.
pub fn is_evidence(text: &Arc<Text>) -> bool {
    let mut alone = Snapshot { texts: vec![text.clone()], ..Snapshot::default() };
    super::cloud::read(&mut alone);
    holds_evidence(&alone) || text.body.lines().any(|line| line.starts_with("Error from server"))
}

/// The key under which the collector names the object that a record's history belongs to.
pub const HISTORY_OF: &str = "historyOf";

/// One revision, from `helm history -o json` or `-o yaml`.
pub fn is_helm_revision(record: &Record) -> bool {
    let value = &record.value;
    value["revision"].is_u64() && ["updated", "status", "chart"].iter().all(|key| value[key].is_string())
}

/// A row of Helm's history names its chart, and not its release.
pub fn release_of_chart(chart: &str) -> Subject {
    let name = pattern!(r"^(.+?)-v?\d+\.\d").captures(chart).map_or(chart, |found| found.extract::<1>().1[0]);
    Subject::new("Release", "", name)
}

/// From `helm history`, or what the collector keeps of Helm, Argo CD and Flux.
pub fn is_of_releases(record: &Record) -> bool {
    is_helm_revision(record) || record.value[HISTORY_OF]["kind"].is_string()
}

fn has_helm_table(text: &Text) -> bool {
    text.body.contains("REVISION") && text.body.lines().any(is_helm_header)
}

/// The first line of the table that `helm history` prints.
pub fn is_helm_header(line: &str) -> bool {
    line.contains("REVISION")
        && anstream::adapter::strip_str(line)
            .to_string()
            .split_whitespace()
            .take(4)
            .eq(["REVISION", "UPDATED", "STATUS", "CHART"])
}

/// The API server's version, from `kubectl version`, a troubleshoot bundle, or `/version`.
pub fn server_version(value: &Value) -> Option<Str> {
    [&value["serverVersion"], &value["info"], value]
        .iter()
        .find_map(|version| version["gitVersion"].as_str())
        .map(Into::into)
}

/// Why a text that was probably meant as a dump is none.
pub fn why_unusable(path: &str, text: &str) -> Option<Gap> {
    let head = &text[..text.floor_char_boundary(32 << 10)];
    if head.trim().is_empty() {
        // gcloud prints an empty YAML list as no bytes at all, so only a Kubernetes name makes this a fault.
        layout::hint(path).kind.map(|_| Gap::damage(path, "the file is empty"))
    } else {
        let is_comment = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
        // A troubleshoot bundle saves a failed read as `null` or as a list of messages.
        let is_saved_error = head.starts_with('[') || head.trim() == "null";
        (layout::is_named_as_data(path) && !head.lines().all(is_comment) && !is_saved_error)
            .then(|| Gap::damage(path, "it holds no YAML or JSON objects"))
    }
}
