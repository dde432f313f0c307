//! This module turns the dumps of the inputs into snapshots: sorted, without duplicates, dated, and told apart by
//! cluster.

mod clusters;

use std::any::Any;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;

use super::listing::{Listings, contradictions};
use super::text::{self, Paste};
use super::{Error, order, recognise};
use crate::model::*;

/// The files of one timestamp-named folder, or those of one input that are in none.
pub struct Dump {
    pub input: usize,
    pub folder: String,
    pub snapshot: Snapshot,
    pub listings: Listings,
    pub paste: Paste,
}

impl Dump {
    pub fn new(input: usize, folder: String, at: Option<Timestamp>) -> Self {
        Self {
            input,
            folder,
            snapshot: Snapshot { at, ..Snapshot::default() },
            listings: Listings::default(),
            paste: Paste::default(),
        }
    }
}

/// Objects by fingerprint, so that one that did not change between snapshots is held once.
#[derive(Default)]
pub struct Pool(HashMap<u64, Arc<dyn Any + Send + Sync>>);

impl Pool {
    pub fn share(&mut self, snapshot: &mut Snapshot) {
        each_list!(&mut *snapshot => |list| list.iter_mut().for_each(|object| self.share_one(object)));
    }

    fn share_one<T: Any + Send + Sync>(&mut self, object: &mut Found<T>) {
        let shared = self.0.entry(object.fingerprint).or_insert_with(|| object.data.clone());
        if let Ok(data) = shared.clone().downcast() {
            object.data = data;
        }
    }
}

/// The dumps that make one snapshot. Pastes become objects last, when all that they can be laid over is known.
#[derive(Default)]
struct Gathered {
    inputs: Vec<usize>,
    snapshot: Snapshot,
    paste: Paste,
}

pub fn into_snapshots(
    mut dumps: Vec<Dump>,
    damage: Vec<(usize, Gap)>,
    files: &[File],
    keep_inputs_apart: bool,
) -> Result<Vec<Snapshot>, Error> {
    for Dump { snapshot, .. } in &mut dumps {
        snapshot.cluster.absorb(&identity(snapshot, files)?);
    }
    clusters::tell_apart(&mut dumps.iter_mut().map(|dump| &mut dump.snapshot).collect::<Vec<_>>(), files);
    let mut parts = Vec::new();
    for Dump { input, mut snapshot, listings, paste, .. } in dumps {
        order::sort(&mut snapshot);
        super::audit::take_from_records(&mut snapshot);
        super::metrics::take_from_records(&mut snapshot);
        super::cloud::read(&mut snapshot);
        let is_dated = snapshot.at.is_some();
        listings.apply(&mut snapshot, is_dated);
        parts.push((input, snapshot, paste));
    }
    // Dated dumps go first, so that loose files find the snapshot that they belong to.
    parts.sort_by_key(|(_, snapshot, _)| (snapshot.at.is_none(), snapshot.at, snapshot.is_empty()));

    let mut snapshots: Vec<Gathered> = Vec::new();
    for (input, part, pasted) in parts {
        let may_join = |Gathered { inputs, snapshot, .. }: &&mut Gathered| {
            (!keep_inputs_apart || inputs.contains(&input))
                && !snapshot.cluster.conflicts_with(&part.cluster)
                && belongs(&part, snapshot)
        };
        // Dated parts come in order, so only the last snapshots can be of the same time.
        let first = part.at.map_or(0, |at| snapshots.partition_point(|it| it.snapshot.at < Some(at)));
        match snapshots[first..]
            .iter_mut()
            .filter(may_join)
            .max_by_key(|it| (it.inputs.contains(&input), it.snapshot.at))
        {
            Some(Gathered { inputs, snapshot, paste }) => {
                inputs.push(input);
                paste.append(pasted);
                absorb(snapshot, part);
            }
            None => snapshots.push(Gathered { inputs: vec![input], snapshot: part, paste: pasted }),
        }
    }
    for (input, gap) in damage.into_iter().rev() {
        if !snapshots.iter().any(|it| it.inputs.contains(&input)) {
            snapshots.push(Gathered { inputs: vec![input], ..Gathered::default() });
        }
        snapshots
            .iter_mut()
            .filter(|it| it.inputs.contains(&input))
            .for_each(|it| it.snapshot.gaps.insert(0, gap.clone()));
    }
    for Gathered { snapshot, paste, .. } in &mut snapshots {
        snapshot.server_version = snapshot.records.iter().find_map(|record| recognise::server_version(&record.value));
        super::cloud::settle(snapshot);
        text::add_to(snapshot, std::mem::take(paste));
        contradictions::mark_pasted(snapshot);
        text::adopt_loose_logs(snapshot);
        let newest = || order::newest_time(snapshot).max(snapshot.cloud.newest_time());
        let last_sample = || snapshot.series.iter().filter_map(|series| series.points.last()?.timestamp()).max();
        snapshot.at = snapshot.at.or_else(newest).or_else(last_sample).filter(|at| !clock::is_undated(*at));
    }
    snapshots.sort_by_key(|it| (it.snapshot.at, it.inputs[0]));
    Ok(snapshots.into_iter().map(|it| it.snapshot).collect())
}

/// Dated dumps of one time are one snapshot. An undated one joins another unless it repeats its objects.
fn belongs(part: &Snapshot, snapshot: &Snapshot) -> bool {
    let mut overlaps = false;
    each_list!(part, snapshot => |ours, theirs| {
        let live = ours.iter().filter(|object| object.meta().is_live());
        overlaps |= part.at.is_none() && live.into_iter().any(|object| find(theirs, &object.kind, object.namespace(), object.name()).is_some());
    });
    if part.at.is_some() { part.at == snapshot.at } else { !overlaps }
}

fn absorb(snapshot: &mut Snapshot, mut part: Snapshot) {
    each_list!(&mut *snapshot, &mut part => |ours, theirs| ours.append(theirs));
    snapshot.manifests.append(&mut part.manifests);
    snapshot.logs.append(&mut part.logs);
    snapshot.log_errors.append(&mut part.log_errors);
    snapshot.pastes.append(&mut part.pastes);
    snapshot.units.append(&mut part.units);
    snapshot.outputs.append(&mut part.outputs);
    snapshot.records.append(&mut part.records);
    snapshot.series.append(&mut part.series);
    snapshot.texts.append(&mut part.texts);
    snapshot.cloud.append(part.cloud);
    snapshot.journal.append(&mut part.journal);
    snapshot.gaps.append(&mut part.gaps);
    snapshot.cluster.absorb(&part.cluster);
    snapshot.coverage.merge(part.coverage);
    order::sort(snapshot);
}

/// The UIDs of two objects that every cluster has, and keeps for life.
fn identity(snapshot: &Snapshot, files: &[File]) -> Result<ClusterId, Error> {
    let namespaces = snapshot.others("Namespace").filter(|namespace| namespace.name() == "kube-system");
    let services =
        snapshot.services.iter().filter(|service| service.name() == "kubernetes" && service.namespace() == "default");
    let lasting = namespaces
        .map(|found| ("kube-system", found.erased()))
        .chain(services.map(|found| ("kubernetes", found.erased())));
    let (mut id, mut seen_in) = (ClusterId::default(), HashMap::default());
    for (mark, object) in lasting.filter(|(_, object)| !object.meta().uid.is_empty()) {
        let path = &files[object.origin.file.0 as usize].path;
        let first: &String = seen_in.entry(mark).or_insert(path);
        if *id.marks.entry(mark).or_insert_with(|| object.meta().uid.clone()) != object.meta().uid {
            return Err(Error::MixedClusters { first: first.clone(), second: path.clone() });
        }
    }
    Ok(id)
}
