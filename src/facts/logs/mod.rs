//! Reads logs for the rules that compute: what each container complains of, and whether that is why it fails.
//!
//! These rules need a few kinds of error in typed form, with the address and the order of the lines around them.
//! `observe/` covers all other lines, by pattern.

mod address;
mod decisive;
mod line;
mod pattern;
mod product;
mod reading;
mod recurrence;
mod runs;
mod signatures;
#[cfg(test)]
mod tests;
mod trouble;
mod writer;

use std::sync::OnceLock;

pub use address::{Address, dialled, resolver, usual_port};
pub use decisive::{Ending, complaint_in, ending, gist, informativeness};
pub use line::{Level, LogLine, Statement, suggested_level, without_prefix};
pub use pattern::Pattern;
pub use product::{Product, is_companion};
pub use reading::{Complaint, LogComplaints, tells_of_recovery};
pub use recurrence::Recurrence;
use runs::lines;
pub use runs::{is_a_log, log_of};
pub use signatures::{Sign, classify};
pub use trouble::{ContainerTrouble, Harm};
pub use writer::writer;

use super::Facts;
use super::container::{PodContainer, containers_of};
use crate::model::{Found, Log, Pod, RECENT};

impl<'a> Facts<'a> {
    fn reading(&self, log: &Log) -> &LogComplaints {
        let logs = &self.snapshot.logs;
        let readings = self.readings.get_or_init(|| logs.iter().map(|_| OnceLock::new()).collect());
        let start = logs.partition_point(|other| other.source < log.source);
        let index = logs[start..].iter().position(|other| std::ptr::eq(other, log)).unwrap_or(0);
        readings[start + index].get_or_init(|| lines(self, log).read())
    }

    /// The complaint with which a log ends.
    pub fn last_complaint(&self, log: &Log) -> Option<&Complaint> {
        let reading = self.reading(log);
        reading.complaints.get(reading.fatal?)
    }

    /// The complaints of a log that have neither stopped nor grown old, the latest first.
    pub fn ongoing(&self, log: &Log) -> impl Iterator<Item = &Complaint> {
        let is_recent =
            |complaint: &Complaint| self.at.and(self.age(complaint.line.time)).is_none_or(|age| age <= RECENT);
        self.reading(log)
            .complaints
            .iter()
            .rev()
            .filter(move |complaint| !complaint.has_stopped && is_recent(complaint))
    }

    /// Where a container has said that it listens, in this run or the last.
    pub fn listening(&self, container: &PodContainer) -> Vec<&(Address, LogLine)> {
        let logs = [false, true].into_iter().filter_map(|of_crash| log_of(self, container, of_crash));
        // Before the tail, one line stands for all that differ only in their port.
        let is_in_tail = |log: &Log, line: &LogLine| line.evidence.line >= log.tail.first_line;
        logs.flat_map(|log| self.reading(log).listening.iter().filter(move |(_, line)| is_in_tail(log, line))).collect()
    }

    /// What a pod's containers complain of now, the most harmful first.
    pub fn troubles(&self, pod: &'a Found<Pod>) -> Vec<ContainerTrouble<'a>> {
        let mut troubles = Vec::new();
        let logs = self.logs_of_pod(pod);
        if logs.is_empty() && pod.is_ready() {
            return troubles;
        }
        for container in containers_of(pod) {
            let mut add = |complaint: Complaint, harm| {
                troubles.push(ContainerTrouble { container: Some(container), complaint, harm })
            };
            if container.has_crashed(self) {
                let logged = log_of(self, &container, true).and_then(|log| self.last_complaint(log).cloned());
                let stated = container.last_message().and_then(|(message, cited)| complaint_in(self, message, &cited));
                stated.or(logged).into_iter().for_each(|complaint| add(complaint, Harm::Fatal));
            }
            if container.status.state.running.is_some() || container.status.ready && container.exit().is_none() {
                let harm = if container.status.ready { Harm::Logged } else { Harm::Unready };
                let ongoing = log_of(self, &container, false).into_iter().flat_map(|log| self.ongoing(log));
                ongoing.for_each(|complaint| add(complaint.clone(), harm));
            }
        }
        if containers_of(pod).next().is_none() && pod.is_active() {
            let ongoing = logs.iter().filter(|log| !log.source.previous).flat_map(|log| self.ongoing(log));
            troubles.extend(ongoing.map(|complaint| ContainerTrouble {
                container: None,
                complaint: complaint.clone(),
                harm: Harm::Logged,
            }));
        }
        troubles.sort_by_key(|trouble| std::cmp::Reverse(trouble.harm));
        troubles
    }
}
