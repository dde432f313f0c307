//! Works out why a claim is not bound. The volume controller does not say, so this repeats its matching
//! (component-helpers, `storage/volume/pv_helpers.go`).

use super::volumes::{BETA_CLASS, Class, PersistentVolume, Storage};
use crate::model::{Claim, Cluster, Event, Found, quantity};

/// The nearest miss is looked for among this many spare volumes, and as many bound ones.
const MOST_COMPARED: usize = 500;

/// One way in which a volume does not suit a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    Capacity,
    AccessMode,
    VolumeMode,
    AttributesClass,
    Selector,
    /// It is bound to, reserved for or released by another claim.
    Taken,
    Deleted,
    Class,
}

pub enum Binding<'f, 'a> {
    Lost,
    /// The claim asks by name for a volume that does not exist.
    NoSuchVolume,
    /// The smallest volume that suits it.
    Fits(&'f PersistentVolume<'a>),
    Nearest(&'f PersistentVolume<'a>, Vec<Mismatch>),
    NoSuchClass,
    /// It has no class, and no volume is meant for it.
    NoClass,
    /// Its class has no provisioner, and no volume.
    NoVolumes(Class<'a>),
    /// Its class is to make a volume, as far as the input tells.
    Provisioning(Option<Class<'a>>),
}

pub fn class_of(claim: &Claim) -> &str {
    claim.metadata.annotations.get(BETA_CLASS).or(claim.spec.storage_class_name.as_deref()).unwrap_or_default()
}

/// The claim's latest warning, or else its latest event.
pub fn latest_event<'a>(cluster: &Cluster<'a>, claim: &Found<Claim>) -> Option<&'a Found<Event>> {
    cluster.events_of(claim).into_iter().max_by_key(|event| (event.is_warning(), event.last_seen()))
}

/// Whether nothing is done for it until the scheduler has chosen a node for its pod.
pub(super) fn waits_for_pod(cluster: &Cluster, storage: &Storage, claim: &Found<Claim>) -> bool {
    let last = cluster.events_of(claim).pop();
    let has_node = claim.metadata.annotations.has("volume.kubernetes.io/selected-node");
    match storage.class(class_of(claim)) {
        Some(class) => class.waits_for_pod() && !has_node && last.is_none_or(|event| !event.is_warning()),
        None => last.is_some_and(|event| event.reason.starts_with("WaitFor")),
    }
}

/// For a claim that is not Bound.
pub(super) fn binding<'f, 'a>(
    cluster: &Cluster<'a>,
    storage: &'f Storage<'a>,
    claim: &Found<Claim>,
) -> Binding<'f, 'a> {
    let name = class_of(claim);
    let has_all = |kind| cluster.coverage.is_complete(kind, "");
    if claim.status.phase == "Lost" {
        return Binding::Lost;
    }
    // A claim that is known only from its events has a class if a provisioner works on it.
    let is_provisioned = || latest_event(cluster, claim).is_some_and(|event| event.reason.contains("Provisioning"));
    if name.is_empty() && !claim.knows("spec.storageClassName") && is_provisioned() {
        return Binding::Provisioning(None);
    }
    let judged = |volume| (volume, misses(claim, volume));
    if !claim.spec.volume_name.is_empty() {
        return match storage.volume(&claim.spec.volume_name).map(judged) {
            Some((volume, misses)) if misses.is_empty() => Binding::Fits(volume),
            Some((volume, misses)) => Binding::Nearest(volume, misses),
            None if has_all("PersistentVolume") => Binding::NoSuchVolume,
            None => Binding::Provisioning(None),
        };
    }
    let spare = || storage.spare.iter().map(|&index| &storage.volumes[index]);
    let fitting = spare().filter(|volume| is_free_for(claim, volume) && misses(claim, volume).is_empty());
    if let Some(volume) = fitting.min_by_key(|volume| (volume.spec.claim_ref.is_none(), size(volume) as u64)) {
        return Binding::Fits(volume);
    }
    let class = storage.class(name);
    let said = latest_event(cluster, claim).map_or("", |event| event.text());
    let is_absent =
        class.is_none() && (has_all("StorageClass") || said.starts_with("storageclass") && said.ends_with("not found"));
    if !name.is_empty() && !is_absent && !class.is_some_and(|class| class.is_manual()) {
        return Binding::Provisioning(class);
    }
    // A claim that leaves its class out was written for a default class, not for the volumes that others use.
    let wants_default = claim.spec.storage_class_name.is_none() && claim.known.is_all() && name.is_empty();
    let wants_default = wants_default && storage.classes.iter().any(|class| class.provisioner().is_some());
    let bound = storage.volumes.iter().take(MOST_COMPARED).filter(|volume| volume.phase == "Bound" && !wants_default);
    let candidates = spare().take(MOST_COMPARED).chain(bound).map(judged);
    // A volume of another class counts only if that is all that is wrong with it, and the claim's own class is valid.
    let is_valid = class.is_some() || name.is_empty() && !wants_default;
    let nearest = candidates
        .filter(|(_, misses)| !misses.contains(&Mismatch::Class) || misses.len() == 1 && is_valid)
        .min_by_key(|(volume, misses)| (misses.len(), volume.phase == "Bound", misses.contains(&Mismatch::Class)));
    match (nearest, class) {
        (Some((volume, misses)), _) if misses.is_empty() => Binding::Fits(volume),
        (Some((volume, misses)), _) => Binding::Nearest(volume, misses),
        (None, Some(class)) => Binding::NoVolumes(class),
        (None, None) if name.is_empty() => Binding::NoClass,
        (None, None) => Binding::NoSuchClass,
    }
}

fn size(volume: &PersistentVolume) -> f64 {
    volume.spec.capacity.get("storage").and_then(quantity::parse).unwrap_or(f64::INFINITY)
}

fn is_free_for(claim: &Found<Claim>, volume: &PersistentVolume) -> bool {
    match &volume.spec.claim_ref {
        // A paste shows no UIDs, but a Released volume's claim is always an earlier one.
        Some(holder) => {
            (holder.name == claim.name() && holder.namespace == claim.namespace() && volume.phase != "Released")
                && (holder.uid.is_empty() || claim.metadata.uid.is_empty() || holder.uid == claim.metadata.uid)
        }
        None => !matches!(volume.phase, "Bound" | "Released" | "Failed"),
    }
}

/// The ways in which a volume does not suit a claim. A field that the input does not show counts as suiting.
pub fn misses(claim: &Found<Claim>, volume: &PersistentVolume) -> Vec<Mismatch> {
    let (wanted, offered) = (&claim.spec, &volume.spec);
    let is_free = is_free_for(claim, volume);
    // A volume that names the claim is not asked for its labels or class. One that the claim names is asked for its class.
    let is_reserved = is_free && offered.claim_ref.is_some();
    let is_named = !wanted.volume_name.is_empty();
    let is_checked = !(is_reserved && is_named);
    let both_show = |field| claim.knows(field) && volume.object.knows(field);
    let asked = wanted.resources.requests.get("storage").and_then(quantity::parse).unwrap_or(0.0);
    let lacks_mode = wanted.access_modes.iter().any(|mode| !offered.access_modes.contains(mode));
    let is_unselected = wanted.selector.as_ref().is_some_and(|selector| !selector.matches(volume.object.labels()));
    let is_block = |mode: &str| mode == "Block";
    let found = [
        (Mismatch::Capacity, size(volume) < asked),
        (Mismatch::AccessMode, lacks_mode && both_show("spec.accessModes")),
        (
            Mismatch::VolumeMode,
            is_block(&wanted.volume_mode) != is_block(&offered.volume_mode) && both_show("spec.volumeMode"),
        ),
        (
            Mismatch::AttributesClass,
            wanted.volume_attributes_class_name != offered.volume_attributes_class_name
                && both_show("spec.volumeAttributesClassName"),
        ),
        (Mismatch::Selector, is_unselected && !is_reserved && !is_named && volume.object.knows("metadata.labels")),
        (Mismatch::Taken, !is_free),
        (Mismatch::Deleted, volume.object.metadata.deletion_timestamp.is_some()),
        (Mismatch::Class, !is_reserved && volume.class() != class_of(claim)),
    ];
    found.into_iter().filter(|(_, holds)| *holds && is_checked).map(|(miss, _)| miss).collect()
}
