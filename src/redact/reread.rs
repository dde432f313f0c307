//! The bundle's content is read from the inputs a second time. If an input has changed since it was loaded, this module
//! fails, because the bundle would lack something that its manifest vouches for.

use std::collections::BTreeSet;
use std::io;

use super::Error;
use crate::input::reread::Sources;
use crate::model::Origin;

/// Maps the text at each origin on rayon, and hands the results to `take` in the order of the input. `map` gives none
/// for text that no longer parses.
pub fn each<T: Send>(
    sources: Sources,
    origins: impl Iterator<Item = Origin>,
    map: impl Fn(Origin, &str) -> Option<T> + Sync,
    mut take: impl FnMut(Origin, T) -> io::Result<()>,
) -> Result<(), Error> {
    let mut missing: BTreeSet<Origin> = origins.collect();
    let mut outcome = Ok(());
    sources.map_batches(Vec::from_iter(missing.iter().copied()), map, |batch| {
        for (origin, mapped) in batch {
            if let (Ok(()), Some(mapped)) = (&outcome, mapped) {
                missing.remove(&origin);
                outcome = take(origin, mapped);
            }
        }
    })?;
    outcome?;
    missing.first().map_or(Ok(()), |origin| Err(Error::Changed(sources.dataset.file(origin.file).path.clone())))
}
