//! This module reads a plan's Kubernetes objects from the inputs again, and scrubs them.
//!
//! Objects are most of a bundle, and they repeat one another: pods of one workload differ in a few lines, and all pods
//! share probes, tolerations and conditions. So an object is not built, masked and printed as a whole. It is walked
//! field by field, and a field whose text was seen before gets the result that it had then. Nothing is copied from the
//! input: all output is printed from values that were parsed and scrubbed.

mod kind;
mod memo;
mod output;
mod parts;
#[cfg(test)]
mod tests;
mod walk;

use std::io;

use foldhash::HashMap;

use super::plan::{MemberContent, Plan};
use super::{Error, Scrubber, reread};
use crate::input::per_thread::PerThread;
use crate::input::reread::Sources;
use crate::mask::Tally;
use crate::model::Origin;
pub use kind::with_kind;
pub use output::{Output, Yaml};
use walk::Walker;

/// Scrubs every object into an output, on rayon. `take` gets the text of each, with the index of its member and
/// whether it is that member's last. They come in the order of the input. Gives each thread's output and tally.
pub fn scrub<O: Output>(
    plan: &Plan,
    sources: Sources,
    scrubber: Scrubber,
    mut take: impl FnMut(usize, &str, bool) -> io::Result<()>,
) -> Result<Vec<(O, Tally)>, Error> {
    let mut places: HashMap<Origin, (usize, &str)> = HashMap::default();
    for (index, member) in plan.members.iter().enumerate() {
        if let MemberContent::Objects { kind, origins } = &member.content {
            places.extend(origins.iter().map(|origin| (*origin, (index, kind.as_str()))));
        }
    }
    let mut left = vec![0usize; plan.members.len()];
    places.values().for_each(|(member, _)| left[*member] += 1);

    let walkers = PerThread::new(|| Walker::<O>::new(scrubber, sources.limits));
    let scrub = |origin, text: &str| walkers.own().object(text, places[&origin].1);
    reread::each(sources, places.keys().copied(), scrub, |origin, text| {
        let (member, _) = places[&origin];
        left[member] -= 1;
        take(member, &text, left[member] == 0)
    })?;
    Ok(walkers.into_values().map(Walker::finish).collect())
}
