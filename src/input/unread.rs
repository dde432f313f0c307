//! This module finds the files of an input in which nothing was recognised, so that none is passed over in silence.

use itertools::Itertools;

use super::recognise;
use crate::model::{Dataset, FileId, Gap, Record, Snapshot, alert};
use crate::wording::words::count;

/// This many of a file's records tell whether it holds any that rules read.
const SAMPLE: usize = 50;
/// What the rules for AWS look for in `aws ec2` output.
const AWS_FIELDS: [&str; 4] = ["Subnets", "SubnetId", "SecurityGroups", "GroupId"];

/// Objects, logs and pastes mark their files as they are read. Records and texts are held whatever they are, so their
/// files are judged here. A file that a gap or a bundle's manifest names needs no second mention.
pub fn mark_rest(dataset: &mut Dataset) {
    let is_open = |file: FileId| !dataset.file(file).is_read;
    let mut read = Vec::new();
    for snapshot in &dataset.snapshots {
        read.extend(snapshot.logs.iter().map(|log| log.origin.file).filter(|file| is_open(*file)));
        read.extend(snapshot.outputs.iter().map(|output| output.text.file).filter(|file| is_open(*file)));
        read.extend(snapshot.series.iter().map(|series| series.file()).filter(|file| is_open(*file)));
        let records = snapshot.records.chunk_by(|a, b| a.origin.file == b.origin.file);
        let records = records.filter(|records| is_open(records[0].origin.file) && are_evidence(records));
        read.extend(records.map(|records| records[0].origin.file));
        // A probe log can be long, so it is not parsed a second time.
        let probed: foldhash::HashSet<_> = snapshot.cloud.probes.iter().map(|probe| probe.text.file).collect();
        let texts = snapshot.texts.iter().filter(|text| is_open(text.file));
        read.extend(texts.filter(|text| probed.contains(&text.file) || recognise::is_evidence(text)).map(|it| it.file));
    }
    for bundle in &dataset.bundles {
        let entries = bundle.manifest.entries.iter().zip(&bundle.files);
        read.extend(entries.filter(|(entry, _)| entry.resource != "attachment").filter_map(|(_, file)| *file));
    }
    read.into_iter().for_each(|file| dataset.files[file.0 as usize].is_read = true);
    let gaps = dataset.snapshots.iter().flat_map(|snapshot| &snapshot.gaps);
    let named: foldhash::HashSet<&str> = gaps.map(|gap| &*gap.about).collect();
    dataset.files.iter_mut().for_each(|file| file.is_read |= file.size == 0 || named.contains(&*file.path));
}

fn are_evidence(records: &[std::sync::Arc<Record>]) -> bool {
    let mut alone = Snapshot { records: records.iter().take(SAMPLE).cloned().collect(), ..Snapshot::default() };
    super::cloud::read(&mut alone);
    let is_known = |record: &Record| {
        recognise::server_version(&record.value).is_some()
            || alert::lists_alerts(record)
            || recognise::is_of_releases(record)
            || AWS_FIELDS.iter().any(|field| record.value.get(field).is_some())
    };
    !alone.cloud.is_empty() || !alone.gaps.is_empty() || alone.records.iter().any(|record| is_known(record))
}

/// One short gap for all of them.
pub fn gap(dataset: &Dataset) -> Option<Gap> {
    let paths = dataset.files.iter().filter(|file| !file.is_read).map(|file| &*file.path).collect_vec();
    let shortest = paths.iter().min_by_key(|path| path.len())?;
    Some(match paths.len() - 1 {
        0 => Gap::new(*shortest, "not read, as nothing in it is a known kind of evidence"),
        more => Gap::new(
            format!("{shortest} and {}", count(more, "other file")),
            "not read, as nothing in them is a known kind of evidence; `inquest inspect` lists them",
        ),
    })
}
