//! This module makes a bundle that is safe to send. It is written anew from what the readers understood, so nothing
//! that they could not parse is copied.
//!
//! A plan says which members the bundle gets. Their content is read from the inputs again and scrubbed into a spool.
//! The manifest is made from the spool's sizes and hashes, and the archive from both. Anonymizing needs every name
//! beforehand, so it reads the content once more.

mod anonymize;
mod archive;
mod error;
mod fields;
mod fill;
mod journal;
mod lines;
mod manifest;
mod names;
mod objects;
mod pastes;
mod plan;
mod recipients;
mod reread;
mod scrub;
mod spool;
mod unquoted;

use std::collections::BTreeMap;

use regex::Regex;

use crate::input::reread::Sources;
use crate::mask::Known;
use crate::model::{BundleManifest, Gap};
pub use anonymize::{Anonymizer, Map};
pub use archive::Compression;
pub use error::Error;
pub use manifest::NAME as MANIFEST;
pub use plan::Logs;
use plan::Plan;
pub use recipients::Recipient;
pub use scrub::Scrubber;
use spool::{Spool, Spooled};

/// A scrubbed bundle, ready to be written.
pub struct Redacted {
    manifest: BundleManifest,
    /// Each member's path and content.
    members: Vec<(String, Spooled)>,
    spool: Spool,
    pub anonymizer: Option<Anonymizer>,
    /// How many values this run masked, by category.
    pub masked: BTreeMap<&'static str, u64>,
    /// What the inputs hold and the bundle does not, by its real name.
    pub left_out: Vec<Gap>,
}

/// Scrubs the dataset's snapshots, which are of one cluster. With a map, it anonymizes them too.
pub fn redact(sources: Sources, patterns: &[Regex], map: Option<Map>, logs: Logs) -> Result<Redacted, Error> {
    let mut plan = Plan::new(sources, logs)?;
    plan.left_out.extend(of_specs(sources));
    lines::learn_from_logs(&plan, sources)?;
    let masking = Scrubber { patterns, anonymizer: None };
    let anonymizer = match map {
        Some(map) => Some(Anonymizer::new(map, &names::survey(&plan, sources, masking)?)),
        None => None,
    };
    let scrubber = Scrubber { anonymizer: anonymizer.as_ref(), ..masking };
    let fill = || -> Result<_, Error> {
        let mut spool = Spool::new()?;
        Ok((fill::spool(&plan, sources, scrubber, &mut spool)?, spool))
    };
    let ((mut contents, mut tally), mut spool) = fill()?;
    // A secret that was found late may stand bare in what was written before.
    if Known::of(&tally).remember() {
        ((contents, tally), spool) = fill()?;
    }
    let (manifest, paths) = manifest::describe(&plan, sources.dataset, scrubber, &contents, &tally);
    let members = paths.into_iter().zip(contents).collect();
    Ok(Redacted { manifest, members, spool, anonymizer, masked: tally.counts, left_out: plan.left_out })
}

/// No reader opens what `collect --spec` added, so none of it is copied.
fn of_specs(sources: Sources) -> Vec<Gap> {
    let entries = sources.dataset.bundles.iter().flat_map(|bundle| &bundle.manifest.entries);
    let files = entries.filter(|entry| entry.resource.starts_with("spec/")).filter_map(|entry| entry.file.as_ref());
    files
        .map(|file| Gap::new(file, "only a spec's analyzers read it, and it cannot be masked field by field"))
        .collect()
}

impl Redacted {
    pub fn files(&self) -> usize {
        self.members.len()
    }
}
