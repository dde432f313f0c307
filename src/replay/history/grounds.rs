//! This module records the objects that a finding rests on. A later snapshot without the finding shows that it is over
//! only if that snapshot holds those objects.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;

use crate::model::*;

/// Rules reach the same verdict without these, unless they are all the proof there is.
const CORROBORATING: [&str; 4] = ["Event", "EndpointSlice", "Endpoints", "Lease"];

pub struct Grounds {
    /// The subject first, then each cited object with the cited field, and the workload of each cited pod.
    objects: Vec<(Subject, String)>,
    /// The subject's; empty if it is not an object of the snapshot.
    uid: Str,
    /// The objects whose kinds must be collected.
    needed: Vec<Subject>,
    needs_pods: bool,
    /// The names of the cited files that hold no Kubernetes objects.
    files: Vec<String>,
    pub cites_log: bool,
    /// A log is its first proof, so a snapshot without logs could not have shown it.
    pub rests_on_log: bool,
    /// The subject is no object of the snapshot, such as a Secret that is missing.
    pub lacks_subject: bool,
    /// When the subject was created.
    pub created: Option<Timestamp>,
}

/// The namespaces and names of the objects that a snapshot's writes touched, and of those that they are named after.
pub struct WrittenNames<'a>(HashSet<(&'a str, &'a str)>);

impl<'a> WrittenNames<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let names = snapshot.journal.calls.iter().flat_map(|call| {
            let stems = std::iter::successors(Some(call.subject.name.as_str()), |name| Some(name.rsplit_once('-')?.0));
            stems.take(3).map(|name| (call.subject.namespace(), name))
        });
        Self(names.collect())
    }
}

impl Grounds {
    pub fn of_each(cluster: &Cluster, findings: &[Finding]) -> Vec<Self> {
        let cited = findings.iter().flat_map(|finding| &finding.evidence);
        let mut at_origin: HashMap<Origin, Option<Subject>> = cited.map(|cited| (cited.origin, None)).collect();
        each_list!(cluster.snapshot => |list| for object in list {
            if let Some(slot) = at_origin.get_mut(&object.origin) {
                *slot = Some(object.subject());
            }
        });
        let files: HashMap<FileId, &str> = loose_files(cluster).collect();
        let logs: HashSet<FileId> = cluster.logs.iter().map(|log| log.tail.file).collect();
        let of = |finding: &Finding| {
            let is_logged = |cited: &Evidence| cited.field.is_empty() && logs.contains(&cited.origin.file);
            let (cites_log, rests_on_log) =
                (finding.evidence.iter().any(is_logged), finding.evidence.first().is_some_and(is_logged));
            Self { cites_log, rests_on_log, ..Self::of(cluster, finding, &at_origin, &files) }
        };
        findings.iter().map(of).collect()
    }

    fn of(
        cluster: &Cluster,
        finding: &Finding,
        at_origin: &HashMap<Origin, Option<Subject>>,
        files: &HashMap<FileId, &str>,
    ) -> Self {
        let subject = &finding.subject;
        let cited = finding.evidence.iter();
        let cited = cited.filter_map(|cited| Some((at_origin.get(&cited.origin)?.clone()?, cited.field.clone())));
        let mut objects = [(subject.clone(), String::new())].into_iter().chain(cited).collect_vec();

        let others = objects.iter().map(|(other, _)| other).filter(|other| *other != subject).cloned();
        let (weak, strong): (Vec<_>, Vec<_>) = others.partition(|other| CORROBORATING.contains(&other.kind.as_str()));
        let meta = meta_of(cluster, subject);
        let (uid, created) = (meta.map(|meta| meta.uid.clone()), meta.and_then(|meta| meta.creation_timestamp));
        let needs_pods = uid.is_some() && cluster.coverage.is_complete("Pod", subject.namespace());
        let own = uid.is_some().then(|| subject.clone());
        let needed = own.into_iter().chain(if strong.is_empty() { weak } else { strong }).unique().collect();

        let pods = objects.iter().filter_map(|(pod, _)| find(&cluster.pods, &pod.kind, pod.namespace(), &pod.name));
        let owners = pods.map(|pod| (cluster.top_owner(pod), String::new())).unique().collect_vec();
        objects.extend(owners);
        let files = finding.evidence.iter().filter_map(|cited| files.get(&cited.origin.file)).unique();
        let files = files.map(|name| name.to_string()).collect();
        Self {
            objects,
            uid: uid.unwrap_or_default(),
            needed,
            needs_pods,
            files,
            cites_log: false,
            rests_on_log: false,
            lacks_subject: meta.is_none(),
            created,
        }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.objects.iter().map(|(subject, _)| subject)
    }

    /// Whether the subject has been deleted and created again.
    pub fn is_recreated_in(&self, later: &Self) -> bool {
        self.uid != later.uid && !self.uid.is_empty() && !later.uid.is_empty()
    }

    /// Whether a change touched a cited field.
    pub fn cites_field_of(&self, change: &Change) -> bool {
        let cited = self.objects.iter().filter(|(subject, field)| *subject == change.subject && !field.is_empty());
        cited.cartesian_product(&change.fields).any(|((_, cited), changed)| fields_overlap(cited, changed))
    }

    /// Whether a rebuilt snapshot knows enough of what the finding cites: every cited field, or one that a recorded
    /// write set.
    pub fn holds_in(&self, rebuilt: &Rebuilt) -> bool {
        let cited = || self.objects.iter().filter(|(_, field)| !field.is_empty());
        let is_known = |(object, field): &(Subject, String)| {
            rebuilt.unknown.get(object).is_none_or(|known| known.iter().any(|known| fields_overlap(known, field)))
        };
        let (subject, _) = &self.objects[0];
        let is_subject_known =
            !rebuilt.unknown.contains_key(subject) || cited().any(|own| own.0 == *subject && is_known(own));
        is_subject_known
            && (cited().all(is_known) || cited().any(|own| rebuilt.written.contains(&own.0) && is_known(own)))
    }

    /// Whether any of its objects, or of their pods, was written to.
    pub fn is_among(&self, written: &WrittenNames) -> bool {
        self.subjects().any(|subject| written.0.contains(&(subject.namespace(), subject.name.as_str())))
    }

    /// What a snapshot would need in order to show the finding, if it lacks anything.
    pub fn missing_from(&self, snapshot: &Snapshot) -> Option<String> {
        if let Some(unsure) = self.subjects().find(|subject| snapshot.is_unsure_of(|| (*subject).clone())) {
            return Some(format!("the state of {unsure}"));
        }
        let is_unknown = |object: &&Subject| {
            !snapshot.coverage.is_complete(&object.kind, object.namespace()) && meta_of(snapshot, object).is_none()
        };
        let namespace = self.subjects().next().map_or("", Subject::namespace);
        let pods = (self.needs_pods && !snapshot.coverage.is_complete("Pod", namespace)).then_some("Pod");
        let kind = self.needed.iter().find(is_unknown).map(|object| object.kind.as_str()).or(pods);
        let file = || self.files.iter().find(|name| !loose_files(snapshot).any(|(_, held)| held == *name)).cloned();
        kind.map(|kind| kinds::named(kind).map_or_else(|| kind.into(), kinds::Kind::resource)).or_else(file)
    }
}

fn meta_of<'a>(snapshot: &'a Snapshot, subject: &Subject) -> Option<&'a Meta> {
    let mut meta = None;
    each_list!(snapshot => |list| {
        meta = meta.or_else(|| find(list, &subject.kind, subject.namespace(), &subject.name).map(|found| found.meta()))
    });
    meta
}

fn loose_files(snapshot: &Snapshot) -> impl Iterator<Item = (FileId, &str)> {
    let records =
        snapshot.records.iter().map(|record| (record.origin.file, record.path.rsplit('/').next().unwrap_or_default()));
    records.chain(snapshot.texts.iter().map(|text| (text.file, text.file_name())))
}
