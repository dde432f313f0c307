//! This runs every reader of cloud evidence over a snapshot's files.

use super::{errors, managed, probe, records, terraform};
use crate::model::cloud::Cloud;
use crate::model::{Gap, Snapshot};

pub fn read(snapshot: &Snapshot, gaps: &mut Vec<Gap>) -> Cloud {
    let mut cloud = Cloud { managed: managed::read(snapshot), ..Cloud::default() };
    for record in &snapshot.records {
        records::read(record, &mut cloud, gaps);
    }
    for text in &snapshot.texts {
        cloud.errors.extend(errors::read(text));
        cloud.plans.extend(terraform::from_text(text));
        // A paste is no damaged probe log, whatever its folder is called.
        let is_pasted = snapshot.pastes.contains(&text.file);
        let mut faults = Vec::new();
        let probes = probe::read(text, &mut faults);
        gaps.extend(faults.into_iter().filter(|_| !is_pasted || !probes.is_empty()));
        cloud.probes.extend(probes);
    }
    cloud
}
