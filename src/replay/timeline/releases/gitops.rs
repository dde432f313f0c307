//! This module reads the histories that Argo CD and Flux keep in the status of their objects, each with its commit or
//! chart.

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::Value;

use super::release::Release;
use crate::changes::Wholes;
use crate::input::recognise::HISTORY_OF;
use crate::mask::pattern;
use crate::model::*;

/// An object's status, whole or as the collector cut it down.
struct Status<'a> {
    subject: Subject,
    value: &'a Value,
    origin: Origin,
}

pub fn all(wholes: &Wholes, snapshots: &[&Snapshot]) -> Vec<Release> {
    let has_history = |object: &&Found<Other>| {
        let group = object.stated_group();
        object.kind == "Application" && group == "argoproj.io" || group.ends_with(".toolkit.fluxcd.io")
    };
    let objects = snapshots.iter().flat_map(|snapshot| &snapshot.others).filter(has_history);
    let objects = objects.unique_by(|object| object.subject()).collect_vec();
    objects.iter().for_each(|object| wholes.want(object));
    let mut releases = Vec::new();
    for record in snapshots.iter().flat_map(|snapshot| &snapshot.records) {
        let text = |key| record.value[HISTORY_OF][key].as_str();
        let Some((kind, name)) = text("kind").zip(text("name")) else { continue };
        let subject = Subject::new(kind, text("namespace").unwrap_or_default(), name);
        releases.extend(Status { subject, value: &record.value["status"], origin: record.origin }.releases());
    }
    for object in objects {
        let whole = wholes.get(object).unwrap_or_default();
        releases
            .extend(Status { subject: object.subject(), value: &whole["status"], origin: object.origin }.releases());
    }
    releases
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// `commit 4f2a9c1 of main`, or `revision 1.4.2` for a chart or an image's digest.
fn source(revision: &str) -> String {
    let commit = pattern!(r"^(?:(.+?)(?:@sha1:|/)|sha1:)?([0-9a-f]{7})[0-9a-f]*$").captures(revision);
    match commit.map(|found| (found.get(1), found[2].to_string())) {
        Some((Some(branch), commit)) => format!("commit {commit} of {}", branch.as_str()),
        Some((None, commit)) => format!("commit {commit}"),
        None => format!("revision {}", pattern!(r"(sha256:[0-9a-f]{12})[0-9a-f]+").replace(revision, "$1")),
    }
}

impl Status<'_> {
    fn releases(&self) -> Vec<Release> {
        let items = self.value["history"].as_array().into_iter().flatten().enumerate();
        let items = items.map(|(index, item)| (format!("history[{index}]"), item));
        match self.subject.kind.as_str() {
            "Application" => {
                items.filter_map(|(path, item)| self.sync(&path, item)).chain(self.failed_sync()).collect()
            }
            "HelmRelease" => items.filter_map(|(path, item)| self.chart(&path, item)).collect(),
            "Kustomization" if self.value["history"][0].is_null() => Vec::from_iter(self.last_applied()),
            "Kustomization" => items.filter_map(|(path, item)| self.reconciliation(&path, item)).collect(),
            "GitRepository" | "OCIRepository" => Vec::from_iter(self.fetched()),
            _ => Vec::new(),
        }
    }

    fn release(&self, number: impl ToString, when: When, summary: String, cited: &[String]) -> Release {
        let evidence = cited.iter().map(|field| Evidence::field(self.origin, format!("status.{field}"))).collect();
        Release { evidence, ..Release::new(self.subject.clone(), number, when, summary) }
    }

    /// What an Application with one source or with several synced to, and the field that says so.
    fn synced_to(item: &Value) -> Option<(String, &'static str)> {
        let several = item["revisions"].as_array().filter(|revisions| !revisions.is_empty());
        match several {
            Some(all) => Some((all.iter().filter_map(Value::as_str).map(source).join(" and "), "revisions[0]")),
            None => Some((source(item["revision"].as_str()?), "revision")),
        }
    }

    fn of_argo(&self, release: Release, initiator: &Value) -> Release {
        let deployed_to = self.value["sync"]["comparedTo"]["destination"]["namespace"].as_str().map(Into::into);
        let how = if initiator["automated"] == true { ", automatically" } else { "" };
        let by = initiator["username"].as_str().map(Into::into);
        Release { deployed_to, by, summary: format!("{}{how}", release.summary), ..release }
    }

    fn sync(&self, path: &str, item: &Value) -> Option<Release> {
        let ((source, field), finished) = (Self::synced_to(item)?, time(&item["deployedAt"])?);
        let started = time(&item["deployStartedAt"]).unwrap_or(finished);
        let cited = [format!("{path}.{field}"), format!("{path}.deployedAt")];
        let release = self.release(finished, When::exact(started), format!("Argo CD synced {source}"), &cited);
        Some(self.of_argo(Release { until: Some(finished), ..release }, &item["initiatedBy"]))
    }

    /// The history has only the syncs that succeeded.
    fn failed_sync(&self) -> Option<Release> {
        let state = &self.value["operationState"];
        state["phase"].as_str().filter(|phase| matches!(*phase, "Failed" | "Error"))?;
        let source = Self::synced_to(&state["syncResult"]).map(|(source, _)| format!(" {source}")).unwrap_or_default();
        let (started, summary) = (time(&state["startedAt"])?, format!("Argo CD failed to sync{source}"));
        let release = self.release("failed", When::exact(started), summary, &["operationState.phase".into()]);
        let release = Release { has_failed: true, until: time(&state["finishedAt"]), ..release };
        Some(self.of_argo(release, &state["operation"]["initiatedBy"]))
    }

    fn chart(&self, path: &str, item: &Value) -> Option<Release> {
        let (chart, version) = (item["chartName"].as_str()?, item["chartVersion"].as_str()?);
        let (number, has_failed) = (item["version"].as_u64()?, item["status"] == "failed");
        let verb = if has_failed { "failed to deploy" } else { "deployed" };
        let summary = format!("Flux {verb} chart {chart}-{version}, as Helm revision {number}");
        let cited = [format!("{path}.chartVersion"), format!("{path}.lastDeployed")];
        let release = self.release(number, When::exact(time(&item["lastDeployed"])?), summary, &cited);
        Some(Release { deployed_to: item["namespace"].as_str().map(Into::into), has_failed, ..release })
    }

    fn reconciliation(&self, path: &str, item: &Value) -> Option<Release> {
        let (first, revision) = (time(&item["firstReconciled"])?, item["metadata"]["revision"].as_str()?);
        let has_failed = item["lastReconciledStatus"] != "ReconciliationSucceeded";
        let summary =
            format!("Flux {} {}", if has_failed { "failed to reconcile" } else { "applied" }, source(revision));
        let cited = [format!("{path}.metadata.revision"), format!("{path}.firstReconciled")];
        Some(Release { has_failed, ..self.release(first, When::exact(first), summary, &cited) })
    }

    /// Older releases of Flux keep no history, and write the condition again at each reconciliation.
    fn last_applied(&self) -> Option<Release> {
        let revision = self.value["lastAppliedRevision"].as_str()?;
        let ready = self.value["conditions"].as_array()?.iter().find(|condition| condition["type"] == "Ready")?;
        let (when, summary) =
            (When::bounded(None, time(&ready["lastTransitionTime"])?), format!("Flux applied {}", source(revision)));
        Some(self.release(source(revision), when, summary, &["lastAppliedRevision".into()]))
    }

    fn fetched(&self) -> Option<Release> {
        let artifact = &self.value["artifact"];
        let (source, when) = (source(artifact["revision"].as_str()?), When::exact(time(&artifact["lastUpdateTime"])?));
        Some(self.release(&source, when, format!("Flux fetched {source}"), &["artifact.revision".into()]))
    }
}
