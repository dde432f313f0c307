//! Decides which end of a slow call has the delay.
//!
//! What a caller measures has the network in it, so a caller with a slow network sees all its dependencies as slow.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::measure::Measure;
use super::signal::Signal;
use crate::model::Subject;

/// What the series show of the calls from one workload to another.
struct TimedCalls<'s> {
    callee: &'s Subject,
    is_slow: bool,
    /// The callee, or another caller, sees it slow too.
    is_confirmed: bool,
    /// Another caller finds it as fast as before.
    is_denied: bool,
}

/// Gives a caller the slow calls that only it sees, if all its calls are such.
pub fn move_to_callers(signals: &mut BTreeMap<Subject, Vec<Signal>>) {
    let mut edges = BTreeMap::<&Subject, Vec<TimedCalls>>::new();
    for (callee, signals) in &*signals {
        let timed = signals.iter().filter(|it| it.measure == Measure::Latency && !it.samples.is_empty());
        let views = timed.map(|it| (it.caller.as_ref().filter(|_| it.is_of_client), it.shift.is_some()));
        let views = views.into_grouping_map().max();
        let slow = views.values().filter(|is_slow| **is_slow).count();
        let has_fast_caller = views.iter().any(|(caller, is_slow)| caller.is_some() && !is_slow);
        for (caller, is_slow) in views.into_iter().filter_map(|(caller, is_slow)| Some((caller?, is_slow))) {
            edges.entry(caller).or_default().push(TimedCalls {
                callee,
                is_slow,
                is_confirmed: slow > 1,
                is_denied: has_fast_caller,
            });
        }
    }
    let is_on_its_side = |edges: &[TimedCalls]| {
        edges.iter().all(|it| it.is_slow && !it.is_confirmed) && (edges.len() > 1 || edges[0].is_denied)
    };
    let moved = edges.iter().filter(|(_, edges)| is_on_its_side(edges));
    let moved =
        moved.flat_map(|(caller, edges)| edges.iter().map(|it| ((*caller).clone(), it.callee.clone()))).collect_vec();
    for (caller, callee) in moved {
        let is_moved =
            |it: &mut Signal| it.measure == Measure::Latency && it.is_of_client && it.caller.as_ref() == Some(&caller);
        let taken = signals.entry(callee.clone()).or_default().extract_if(.., is_moved).collect_vec();
        let turned = |signal| Signal { owner: caller.clone(), caller: None, callee: Some(callee.clone()), ..signal };
        signals.entry(caller.clone()).or_default().extend(taken.into_iter().map(turned));
    }
}
