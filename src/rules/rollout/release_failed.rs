//! The last revision in a saved `helm history` failed, or has not finished.

use itertools::Itertools;

use crate::input::recognise::{is_helm_revision, release_of_chart};
use crate::input::text::helm_rows;
use crate::model::{Cluster, Code, Effect, Finding, Fix, RECENT, Record, Severity, Subject};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "rollout.release-failed",
    effect: Effect::Stalled,
    title: "A Helm release's last revision failed, or is stuck",
    fires: "The last revision of a saved history has the status failed, or has been pending for 15 minutes.",
    quiet: "A failed revision that a later one has replaced, and an upgrade that has just begun.",
    advice: "Remove the cause that its description names, and upgrade again. A pending revision blocks upgrades until you \
             roll back, so first see that no helm command still runs.",
};

pub fn check(cluster: &Cluster) -> Vec<Finding> {
    let revisions = cluster.snapshot.records.iter().filter(|record| is_helm_revision(record));
    let histories = revisions.chunk_by(|record| record.origin.file);
    let last = histories.into_iter().filter_map(|(_, all)| all.max_by_key(|it| it.value["revision"].as_u64()));
    let mut findings = last.filter_map(|record| of_record(cluster, record)).collect_vec();
    let rows = cluster.snapshot.texts.iter().flat_map(|text| helm_rows(text, None));
    let tables = rows.chunk_by(|row| row.release.clone());
    let last_rows = tables.into_iter().filter_map(|(_, rows)| rows.last());
    // The table names no time zone, so it cannot tell for how long a revision has been pending.
    for row in last_rows.filter(|row| row.status == "failed") {
        if findings.iter().all(|it| it.subject.name != row.release.name) {
            findings.push(explain(row.release, &row.revision, &row.status, &row.description).cite(row.evidence));
        }
    }
    findings
}

fn of_record(cluster: &Cluster, record: &Record) -> Option<Finding> {
    let text = |key| record.value[key].as_str().unwrap_or_default();
    let (status, since) = (text("status"), text("updated").parse().ok());
    let is_stuck = status.starts_with("pending") && cluster.age(since).is_none_or(|age| age >= RECENT);
    if status != "failed" && !is_stuck {
        return None;
    }
    let revision = record.value["revision"].to_string();
    let finding = explain(release_of_chart(text("chart")), &revision, status, text("description"));
    Some(finding.since(since).cite(record.cite("status")))
}

fn explain(release: Subject, revision: &str, status: &str, description: &str) -> Finding {
    let summary = format!("{release}: revision {revision} is {}", brief(status));
    Finding::new(&CODE, Severity::Warning, release, summary)
        .detail("said", brief(description))
        .fix(Fix::advice(CODE.advice))
        .verify("helm status FILL_IN_RELEASE | grep 'STATUS: deployed'".to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::Dump;

    #[test]
    fn the_last_row_of_a_table_counts() {
        let table = |statuses: [&str; 2]| {
            let row =
                |at: usize| format!("{at}\tFri Sep  4 11:00:00 2026\t{}\tshop-1.0.0\tUpgrade\n", statuses[at - 1]);
            let heading = "$ helm history web\n\u{1b}[1mREVISION\u{1b}[0m\tUPDATED\tSTATUS\tCHART\tDESCRIPTION\n";
            Dump::new().file("ticket.txt", &[heading, &row(1), &row(2)].concat())
        };
        assert_eq!(table(["deployed", "failed"]).finding("rollout.release-failed").subject.name, "web");
        assert_eq!(table(["failed", "deployed"]).codes("rollout."), [""; 0]);
    }

    #[test]
    fn only_the_last_revision_counts_and_a_pending_one_only_after_a_while() {
        let codes = |statuses: [&str; 2], time: &str| {
            let revision = |index: usize| {
                let updated = format!("2026-09-04T{time}Z");
                json!({"revision": index + 1, "updated": updated, "status": statuses[index], "chart": "shop-1.0.0"})
            };
            let dump = Dump::new().with("Namespace", "shop", "{}");
            dump.file("history.json", &json!([revision(0), revision(1)]).to_string()).codes("rollout.")
        };
        assert_eq!(codes(["deployed", "failed"], "11:59:00"), [super::CODE.id]);
        assert_eq!(codes(["deployed", "pending-upgrade"], "11:00:00"), [super::CODE.id]);
        assert_eq!(codes(["deployed", "pending-upgrade"], "11:59:00"), [""; 0]);
        assert_eq!(codes(["failed", "deployed"], "11:00:00"), [""; 0]);
    }
}
