//! This module adds entries for key rotations, and for the disks that were made around them.

use itertools::Itertools;

use super::{Entry, Level, Sink, Source};
use crate::model::cloud::last_segment;
use crate::model::*;

pub fn map(snapshots: &[Snapshot], sink: &mut Sink) {
    let clouds = || snapshots.iter().rev().map(|snapshot| &snapshot.cloud);
    for version in clouds().flat_map(|cloud| &cloud.key_versions).unique_by(|version| &version.name) {
        let Some((time, (key, number))) = version.create_time.zip(version.parts()) else { continue };
        sink.add(
            Entry::new(Source::Key, Level::Info, When::exact(time), Subject::new("Key", "", last_segment(key))),
            |entry| entry.say(format!("version {number} created")).cite(version.cite("createTime")),
        );
    }
    for disk in clouds().flat_map(|cloud| &cloud.disks).unique_by(|disk| (&disk.name, disk.creation_timestamp)) {
        let Some(time) = disk.creation_timestamp else { continue };
        let level = if disk.key_version().is_some() { Level::Info } else { Level::Routine };
        sink.add(Entry::new(Source::Disk, level, When::exact(time), Subject::new("Disk", "", &disk.name)), |entry| {
            let entry = entry.cite(disk.cite("creationTimestamp"));
            match disk.key_version() {
                Some((key, number)) => entry
                    .say(format!("created on version {number} of key {}", last_segment(key)))
                    .cite(disk.cite("diskEncryptionKey.kmsKeyName")),
                None => entry.say("created"),
            }
        });
    }
}
