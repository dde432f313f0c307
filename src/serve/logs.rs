//! This module serves a container's log, with the options of `kubectl logs`.

use std::collections::VecDeque;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::failure::Failure;
use super::reply::Reply;
use super::request::Request;
use super::{Store, objects};
use crate::browse::log_lines;
use crate::model::{Log, Snapshot, clock};
use crate::wording::shell::sh;
use crate::wording::words::some;

/// Clients that ask for times take the first word of each line for one. This is Go's "no time".
const NO_TIME: &str = "0001-01-01T00:00:00.000000000Z";

pub fn get(store: &Store, namespace: &str, pod: &str, request: &Request) -> Result<Reply, Failure> {
    let (snapshot, log) = choose(store, namespace, pod, request)?;
    let ago =
        request.parsed("sinceSeconds")?.and_then(|ago| snapshot.at?.checked_sub(SignedDuration::from_secs(ago)).ok());
    let since: Option<Timestamp> = request.parsed("sinceTime")?.or(ago);
    let (tail, shows_times) = (request.parsed("tailLines")?.unwrap_or(usize::MAX), request.flag("timestamps"));
    let (mut kept, mut lacks_times) = (VecDeque::new(), false);
    for line in log_lines(store.log(log.origin)?, store.sources.limits.object_size, store.is_masked) {
        let (first, rest) = line.split_once(' ').unwrap_or((&line, ""));
        // The kubelet writes nine digits of the second. Any other time is the program's own.
        let time = first.parse::<Timestamp>().ok().filter(|_| first.len() >= NO_TIME.len());
        lacks_times |= time.is_none();
        if time.zip(since).is_none_or(|(time, since)| time >= since) {
            kept.push_back(match (time, shows_times) {
                (Some(_), false) => format!("{rest}\n"),
                (None, true) => format!("{NO_TIME} {line}\n"),
                _ => line + "\n",
            });
            kept.drain(..kept.len().saturating_sub(tail));
        }
    }
    let mut text = kept.into_iter().collect::<String>().into_bytes();
    text.truncate(request.parsed("limitBytes")?.unwrap_or(usize::MAX));
    let older = snapshot.at.filter(|_| snapshot.at != store.snapshot().at);
    let older = older.map(|at| format!("this log is from the snapshot of {}, the last that has it", clock::long(at)));
    let untimed =
        (lacks_times && (shows_times || since.is_some())).then(|| "this log was collected without times".into());
    Ok(Reply::text(text).warn(older.into_iter().chain(untimed)))
}

fn choose(
    store: &Store,
    namespace: &str,
    pod: &str,
    request: &Request,
) -> Result<(&'static Snapshot, &'static Log), Failure> {
    let (logs, container, previous) =
        (store.logs_of(namespace, pod), request.text("container"), request.flag("previous"));
    let is_wanted = |log: &Log| {
        let is_named = container.is_empty() || [container, ""].contains(&&*log.source.container);
        is_named && log.source.previous == previous
    };
    if let Some(found) = logs.iter().find(|(_, log)| is_wanted(log)) {
        return Ok(*found);
    }
    if let Some(pods) = store.resource("", "pods").filter(|_| logs.is_empty()) {
        objects::find(store, pods, namespace, pod)?;
    }
    let flags = |log: &Log| sh!("-c {}", log.source.container) + if log.source.previous { " --previous" } else { "" };
    Err(Failure::NotCollected(match some(logs.iter().map(|(_, log)| format!("`{}`", flags(log))).unique()) {
        none if none.is_empty() => format!("no log of pod {pod:?} was collected"),
        others => format!("this log of pod {pod:?} was not collected; the input has {others}"),
    }))
}
