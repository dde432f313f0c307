//! This module decides which files the bundle gets, and what goes into each. What cannot be masked with certainty is
//! left out and named.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::sync::Arc;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::Error;
use super::pastes::{self, MaskedPaste};
use crate::input::reread::Sources;
use crate::input::{layout, recognise};
use crate::model::series::Series;
use crate::model::*;

pub struct Plan<'a> {
    pub folders: Vec<Folder<'a>>,
    pub members: Vec<Member<'a>>,
    pub left_out: Vec<Gap>,
    pub logs: Logs,
}

/// What happens to the text of containers' logs. Patterns and pseudonyms apply either way.
#[derive(Clone, Copy, PartialEq)]
pub enum Logs {
    Masked,
    Unmasked,
}

pub struct Folder<'a> {
    /// Empty for a snapshot with no time.
    pub name: String,
    pub at: Option<Timestamp>,
    pub snapshot: &'a Snapshot,
}

pub struct Member<'a> {
    pub folder: usize,
    /// Inside the folder, before it is scrubbed.
    pub path: String,
    pub content: MemberContent<'a>,
}

pub enum MemberContent<'a> {
    Objects { kind: Str, origins: Vec<Origin> },
    Manifests(Vec<&'a Found<Manifest>>),
    Records(Vec<&'a Record>),
    Series(Vec<&'a Series>),
    Texts(Vec<&'a Text>),
    Log(&'a Log),
    Paste(Box<MaskedPaste>),
    Calls(Vec<&'a Call>, &'a [Hole]),
}

impl<'a> Plan<'a> {
    pub fn new(sources: Sources<'a>, logs: Logs) -> Result<Self, Error> {
        let mut plan = Self { folders: Vec::new(), members: Vec::new(), left_out: Vec::new(), logs };
        let mut used = BTreeSet::new();
        for snapshot in &sources.dataset.snapshots {
            used.extend(plan.add_snapshot(snapshot, sources)?);
        }
        plan.name_unread(sources, &used)?;
        plan.left_out = plan.left_out.into_iter().unique_by(|gap| gap.about.clone()).collect();
        Ok(plan)
    }

    /// Gives the files of which something was used.
    fn add_snapshot(&mut self, snapshot: &'a Snapshot, sources: Sources) -> Result<BTreeSet<FileId>, Error> {
        self.add_folder(snapshot);
        self.left_out.extend(snapshot.gaps.iter().filter(|gap| gap.damage).cloned());
        self.add_pastes(snapshot, sources)?;
        let with_objects = self.add_objects(snapshot);
        self.add_texts(snapshot, sources, &with_objects);
        self.add_records(snapshot, sources);
        self.add_series(snapshot, sources);
        self.add_logs(snapshot);
        self.add_outputs(snapshot, sources);
        self.add_journal(&snapshot.journal);

        let mut used = with_objects;
        used.extend(&snapshot.pastes);
        used.extend(snapshot.outputs.iter().map(|output| output.text.file));
        used.extend(snapshot.texts.iter().map(|text| text.file));
        used.extend(snapshot.records.iter().map(|record| record.origin.file));
        used.extend(snapshot.series.iter().map(|series| series.file()));
        used.extend(snapshot.logs.iter().map(|log| log.origin.file));
        Ok(used)
    }

    fn add(&mut self, path: String, content: MemberContent<'a>) {
        self.members.push(Member { folder: self.folders.len() - 1, path, content });
    }

    /// Two dumps of the same second would share a folder and be read as one, so the later one moves on by a second.
    fn add_folder(&mut self, snapshot: &'a Snapshot) {
        let previous = self.folders.last().and_then(|folder| folder.at);
        let at = match previous.filter(|previous| Some(previous.as_second()) >= snapshot.at.map(|at| at.as_second())) {
            Some(previous) => previous.checked_add(SignedDuration::from_secs(1)).ok(),
            None => snapshot.at,
        };
        self.folders.push(Folder { name: at.map(clock::folder_name).unwrap_or_default(), at, snapshot });
    }

    fn add_pastes(&mut self, snapshot: &Snapshot, sources: Sources) -> Result<(), Error> {
        for paste in pastes::read(snapshot, sources)? {
            if paste.masked.left_out > 0 {
                let reason = "its prose and the output of other commands cannot be masked field by field";
                self.left_out.push(Gap::new(&sources.dataset.file(paste.file).path, reason));
            }
            self.add(path_of(paste.file, sources), MemberContent::Paste(Box::new(paste)));
        }
        Ok(())
    }

    fn add_records(&mut self, snapshot: &'a Snapshot, sources: Sources) {
        let records = snapshot.records.iter().map(|record| &**record);
        for (file, records) in by_file(snapshot, records, |record| record.origin.file) {
            self.add(path_of(file, sources), MemberContent::Records(records));
        }
    }

    /// In whichever format they came, they are written as an answer of Prometheus.
    fn add_series(&mut self, snapshot: &'a Snapshot, sources: Sources) {
        for (file, series) in by_file(snapshot, snapshot.series.iter().map(|series| &**series), Series::file) {
            let (original, path) = (&sources.dataset.file(file).path, path_of(file, sources));
            self.left_out.extend(snapshot.gaps.iter().filter(|gap| gap.about == *original).cloned());
            let shares_file = snapshot.records.iter().any(|record| record.origin.file == file);
            let ending = if path.ends_with(".json") && !shares_file { "" } else { ".json" };
            self.add(path + ending, MemberContent::Series(series));
        }
    }

    fn add_logs(&mut self, snapshot: &'a Snapshot) {
        let is_saved = |log: &&Log| !snapshot.pastes.contains(&log.origin.file);
        for log in snapshot.logs.iter().filter(is_saved) {
            let LogSource { namespace, pod, container, previous } = &log.source;
            let ending = if *previous { "previous.log" } else { "log" };
            let folder = if log.tail.path.contains(FIRST_FAILURES) { FIRST_FAILURES } else { "logs/" };
            self.add(format!("{folder}{namespace}/{pod}/{container}.{ending}"), MemberContent::Log(log));
        }
        // In a bundle, such an error would pass for what the container printed.
        for Log { source, .. } in snapshot.log_errors.iter().filter(is_saved) {
            let about = format!("a log of {}/{}", source.namespace, source.pod);
            self.left_out.push(Gap::new(about, "the input has only a tool's error in its place"));
        }
    }

    /// The journals of nodes, and logs of unknown origin.
    fn add_outputs(&mut self, snapshot: &'a Snapshot, sources: Sources) {
        for (file, texts) in by_file(snapshot, snapshot.outputs.iter().map(|output| &output.text), |text| text.file) {
            self.add(path_of(file, sources), MemberContent::Texts(texts));
        }
    }

    fn add_journal(&mut self, journal: &'a Journal) {
        let (watched, audited): (Vec<_>, Vec<_>) = journal.calls.iter().partition(|call| call.is_watched());
        for (path, calls, holes) in
            [("audit/writes.jsonl", audited, &[][..]), ("watch/changes.jsonl", watched, &journal.holes)]
        {
            if !calls.is_empty() || !holes.is_empty() {
                self.add(path.into(), MemberContent::Calls(calls, holes));
            }
        }
    }

    /// Gives the files that the objects came from.
    fn add_objects(&mut self, snapshot: &'a Snapshot) -> BTreeSet<FileId> {
        let mut by_kind: BTreeMap<Str, Vec<Origin>> = BTreeMap::new();
        each_list!(snapshot => |list| for object in list.iter().filter(|object| !snapshot.is_manifest(object) && !snapshot.pastes.contains(&object.origin.file)) {
            by_kind.entry(object.kind.into()).or_default().push(object.origin);
        });
        let origins = by_kind.values().flatten().chain(snapshot.manifests.iter().map(|manifest| &manifest.origin));
        let files = origins.map(|origin| origin.file).collect();
        for (kind, origins) in by_kind {
            let name = kinds::named(&kind).map_or(kind.replace('/', "_"), kinds::Kind::resource);
            self.add(format!("{name}.yaml"), MemberContent::Objects { kind, origins });
        }
        let manifests = snapshot.manifests.iter().filter(|it| !snapshot.pastes.contains(&it.origin.file)).collect_vec();
        if !manifests.is_empty() {
            self.add("manifests.yaml".into(), MemberContent::Manifests(manifests));
        }
        files
    }

    fn add_texts(&mut self, snapshot: &'a Snapshot, sources: Sources, with_objects: &BTreeSet<FileId>) {
        for (file, texts) in by_file(snapshot, snapshot.texts.iter(), |text| text.file) {
            let (original, path) = (&sources.dataset.file(file).path, path_of(file, sources));
            let is_data = layout::is_named_as_data(original);
            // Text among objects may be a piece of one, whose secrets only its structure would show.
            let is_wanted = !with_objects.contains(&file)
                && !is_data
                && (path.ends_with(".log") || path.split('/').any(|folder| folder == "attachments"));
            let (kept, unparsed): (Vec<_>, Vec<_>) = texts.into_iter().partition(|text| {
                // Reading a probe log again would double the memory that its samples take.
                snapshot.cloud.probes.iter().any(|probe| Arc::ptr_eq(&probe.text, text))
                    || recognise::is_evidence(text)
                    || is_wanted && recognise::why_unusable(original, &text.body).is_none()
            });
            if unparsed.iter().any(|text| !text.body.trim().is_empty()) {
                let reason = match with_objects.contains(&file) {
                    true => "its lines outside any object cannot be masked field by field",
                    false => "it is text of an unknown kind, which cannot be masked field by field",
                };
                self.left_out.push(Gap::new(original, reason));
            }
            if !kept.is_empty() {
                self.add(
                    path + if is_data { ".txt" } else { "" },
                    MemberContent::Texts(kept.into_iter().map(Arc::as_ref).collect()),
                );
            }
        }
    }

    /// Names the files of which nothing was used. Empty lists and second copies need no mention.
    fn name_unread(&mut self, sources: Sources, used: &BTreeSet<FileId>) -> Result<(), Error> {
        let files = &sources.dataset.files;
        let gaps: BTreeMap<&str, &Gap> = sources
            .dataset
            .snapshots
            .iter()
            .flat_map(|snapshot| &snapshot.gaps)
            .map(|gap| (&*gap.about, gap))
            .collect();
        let unused = (0..).take(files.len()).map(FileId).filter(|file| !used.contains(file));
        let heads = unused.map(|file| Origin { file, offset: 0, len: 512, line: 1 }).collect_vec();
        Ok(sources.stream(&heads, |origin, reader| {
            let (path, mut head) = (&sources.dataset.file(origin.file).path, Vec::new());
            // A file that breaks off is already named as damage.
            let _ = reader.take(origin.len.into()).read_to_end(&mut head);
            let binary = head.contains(&0).then(|| Gap::new(path, "it is binary"));
            self.left_out.extend(gaps.get(path.as_str()).copied().cloned().or(binary));
        })?)
    }
}

/// Groups things by their file. Those of a paste are left out, since it goes into the bundle as a whole.
fn by_file<'a, T>(
    snapshot: &Snapshot,
    things: impl Iterator<Item = &'a T>,
    file_of: impl Fn(&T) -> FileId,
) -> BTreeMap<FileId, Vec<&'a T>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for thing in things.filter(|thing| !snapshot.pastes.contains(&file_of(thing))) {
        groups.entry(file_of(thing)).or_default().push(thing);
    }
    groups
}

/// A file's path below its snapshot. A file that was given by itself loses its folders, which are the user's own.
fn path_of(file: FileId, sources: Sources) -> String {
    let File { input, path, .. } = sources.dataset.file(file);
    match layout::snapshot_folder(path) {
        Some((folder, _)) => path[folder.len()..].into(),
        None if *path == sources.inputs[*input].name => {
            let mut parts = path.rsplit(['/', '\\']);
            let name = parts.next().filter(|name| *name != "-").unwrap_or("stdin");
            let folder = parts.next().filter(|folder| ["gcloud", "aws", "terraform", "probes"].contains(folder));
            format!("{}/{name}", folder.unwrap_or("attachments"))
        }
        None => path.clone(),
    }
}
