//! This module reads recorded writes from the inputs again, for the bundle's one audit log and one watch's record.
//! Reads and heartbeats are not copied.

use std::io;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::Error;
use crate::input::audit;
use crate::input::reread::Sources;
use crate::mask::Tally;
use crate::model::{Call, Hole};

/// Maps each masked record of a member on rayon. `take` gets each result with its place in the member, in any order.
pub fn each_record<T: Send>(
    calls: &[&Call],
    holes: &[Hole],
    sources: Sources,
    map: impl Fn(Value, Tally) -> T + Sync,
    mut take: impl FnMut(usize, T) -> io::Result<()>,
) -> Result<(), Error> {
    let places: HashMap<_, _> = calls.iter().enumerate().map(|(index, call)| (call.origin, index)).collect();
    let of_call = |origin, text: &str| {
        let mut tally = Tally::default();
        let mut record = audit::masked(text, sources.limits, &mut tally)?;
        // What a watch caught up on was dated when it was read.
        record.get_mut("time").into_iter().for_each(|time| *time = json!(calls[places[&origin]].time));
        Some(map(record, tally))
    };
    super::reread::each(sources, places.keys().copied(), of_call, |origin, mapped| take(places[&origin], mapped))?;
    for (hole, place) in holes.iter().zip(calls.len()..) {
        let record = json!({"time": hole.to, "type": "HOLE", "since": hole.from, "lost": true, "resource": hole.kind});
        take(place, map(record, Tally::default()))?;
    }
    Ok(())
}
