//! This module reads Helm's revisions from `helm history`, and from the labels of the Secrets or ConfigMaps in which
//! Helm keeps them. The contents of those records hold a release's values, and are never read.

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::release::Release;
use crate::input::recognise::{HISTORY_OF, is_helm_revision, release_of_chart};
use crate::input::text::helm_rows;
use crate::model::*;

const KIND: &str = "Release";
/// Labels, by name.
type Label<'a> = &'a dyn Fn(&str) -> Option<String>;

fn revision(subject: Subject, number: &str, time: Timestamp, [status, chart, description]: [&str; 3]) -> Release {
    let outcome = if description.is_empty() { status } else { description };
    let summary = format!("Helm revision {number}, chart {chart} ({outcome})");
    let (deployed_to, has_failed) = (subject.namespace.clone(), status == "failed");
    Release { deployed_to, has_failed, ..Release::new(subject, number, When::exact(time), summary) }
}

pub fn of_history(snapshots: &[&Snapshot]) -> Vec<Release> {
    let records = snapshots.iter().flat_map(|snapshot| &snapshot.records).filter(|record| is_helm_revision(record));
    let release = |record: &Record| {
        let text = |key| record.value[key].as_str().unwrap_or_default();
        let (number, time) = (record.value["revision"].to_string(), text("updated").parse().ok()?);
        let release =
            revision(release_of_chart(text("chart")), &number, time, ["status", "chart", "description"].map(text));
        Some(Release { evidence: vec![record.cite("chart"), record.cite("updated")], ..release })
    };
    records.filter_map(|record| release(record)).collect()
}

/// The table's times have no zone, which a gap says.
pub fn of_tables(snapshots: &[&Snapshot]) -> (Vec<Release>, Vec<Gap>) {
    let outputs = snapshots.iter().flat_map(|snapshot| &snapshot.outputs);
    let outputs = outputs.map(|output| (&output.text, Some(&output.subject).filter(|it| it.kind == KIND)));
    let texts = snapshots.iter().flat_map(|snapshot| &snapshot.texts).map(|text| (&**text, None));
    let (mut releases, mut gaps) = (Vec::new(), Vec::new());
    for (text, subject) in outputs.chain(texts) {
        for row in helm_rows(text, subject) {
            let Ok(time) = clock::parse(&row.updated, Some(&TimeZone::UTC)) else { continue };
            let release = revision(
                row.release,
                &row.revision,
                time,
                [&row.status, &row.chart, &row.description].map(String::as_str),
            );
            releases.push(Release { evidence: vec![row.evidence], ..release });
            let reason = "the table of `helm history` names no time zone, so it is read as UTC; `-o json` names one";
            gaps.push(Gap::new(&text.path, reason));
        }
    }
    (releases, gaps.into_iter().unique().collect())
}

/// What the labels of one release record say.
struct Labelled {
    subject: Subject,
    number: u64,
    status: String,
    created: Option<Timestamp>,
    modified: Option<Timestamp>,
    evidence: Evidence,
}

impl Labelled {
    fn new(namespace: &str, label: Label, created: Option<Timestamp>, evidence: Evidence) -> Option<Self> {
        let time = |name| Timestamp::from_second(label(name)?.parse().ok()?).ok();
        Some(Self {
            subject: Subject::new(KIND, namespace, &label("name")?),
            number: label("version")?.parse().ok()?,
            status: label("status")?,
            created: created.or_else(|| time("createdAt")),
            modified: time("modifiedAt"),
            evidence,
        })
    }
}

pub fn of_labels(snapshots: &[&Snapshot]) -> Vec<Release> {
    let objects = snapshots.iter().flat_map(|snapshot| &snapshot.others);
    let objects = objects.filter(|it| it.labels().get("owner") == Some("helm") && it.subject().is_config());
    let of_objects = objects.filter_map(|object| {
        let label = |name: &str| object.labels().get(name).map(Into::into);
        let (created, evidence) = (object.metadata.creation_timestamp, object.cite("metadata.labels.version"));
        Labelled::new(object.namespace(), &label, created, evidence)
    });
    let records = snapshots.iter().flat_map(|snapshot| &snapshot.records);
    let of_records = records.filter(|record| record.value[HISTORY_OF]["kind"] == KIND).filter_map(|record| {
        let label = |name: &str| record.value["labels"][name].as_str().map(Into::into);
        Labelled::new(record.value[HISTORY_OF]["namespace"].as_str()?, &label, None, record.cite("labels.version"))
    });
    let all = of_objects.chain(of_records).unique_by(|it| (it.subject.clone(), it.number));
    // A record is modified once more as the next good revision takes its place, which dates that one.
    let mut superseded: HashMap<Subject, Timestamp> = HashMap::default();
    let release = |record: Labelled| {
        let (number, has_failed) = (record.number, record.status == "failed");
        let finished = match (record.status.as_str(), record.modified) {
            ("superseded", Some(modified)) => superseded.insert(record.subject.clone(), modified),
            (_, modified) => modified,
        };
        let (time, summary) = match record.created {
            Some(created) => (created, format!("Helm revision {number} began (now {})", record.status)),
            None if has_failed => (finished?, format!("Helm revision {number} failed")),
            None => (finished?, format!("Helm revision {number} was recorded (now {})", record.status)),
        };
        let (deployed_to, evidence) = (record.subject.namespace.clone(), vec![record.evidence]);
        Some(Release {
            deployed_to,
            has_failed,
            evidence,
            ..Release::new(record.subject, number, When::exact(time), summary)
        })
    };
    all.sorted_by_key(|record| record.number).filter_map(release).collect()
}
