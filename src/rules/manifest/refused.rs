//! Builds the parts that findings about refused manifests have in common.

use crate::model::{Code, Finding, Severity, Subject};
use crate::wording::shell::kubectl_in;

/// Stands for the manifest's path in commands. `check` fills it in where there is one.
pub const FILE: &str = "FILL_IN_FILE";

/// The kinds whose selector is required, may not be empty, and cannot change.
pub const SELECTING: [&str; 4] = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"];

/// A finding about an object that the API server would refuse.
pub fn refused(code: &'static Code, subject: Subject, cause: impl std::fmt::Display) -> Finding {
    let (summary, verify) = (format!("{subject} would be refused: {cause}"), dry_run(&subject));
    Finding::new(code, Severity::Critical, subject, summary).verify(verify)
}

pub fn dry_run(subject: &Subject) -> String {
    format!("{} apply --dry-run=server -f {FILE}", kubectl_in(subject.namespace()))
}
