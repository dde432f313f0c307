//! This module counts each Service's ready endpoints over time, and finds the outages that those counts prove.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;

use crate::facts::backends::{Backends, Source};
use crate::model::*;

/// Consecutive snapshots that showed the same number of ready endpoints.
#[derive(Debug, Clone)]
pub struct Stretch {
    pub ready: usize,
    /// False when the number was computed from pods, for want of slices or Endpoints.
    pub is_recorded: bool,
    pub began: When,
    /// All writes since the previous stretch were recorded, so that one lasted until this one began.
    pub follows_on: bool,
    pub last_seen: Timestamp,
    /// Times between its snapshots in which the number may have been another.
    pub unobserved: Vec<Unobserved>,
    /// From the first of its snapshots.
    pub evidence: Evidence,
}

#[derive(Debug, Clone)]
pub struct Unobserved {
    pub from: Timestamp,
    pub to: Timestamp,
    /// From the snapshot after it.
    pub evidence: Evidence,
}

impl Stretch {
    /// What shows its last part.
    pub fn last_evidence(&self) -> &Evidence {
        self.unobserved.last().map_or(&self.evidence, |hole| &hole.evidence)
    }
}

pub type Availability = BTreeMap<Subject, Vec<Stretch>>;

pub fn of(snapshots: &[Snapshot], findings: &[Finding]) -> Availability {
    let mut availability = Availability::new();
    let Some(known) = snapshots.iter().rfind(|snapshot| !snapshot.services.is_empty()) else { return availability };
    for (index, snapshot) in snapshots.iter().enumerate() {
        let cluster = Cluster::new(snapshot, &[]);
        let is_borrowed = snapshot.services.is_empty() && !snapshot.coverage.is_complete("Service", "");
        let services = if is_borrowed { &known.services } else { &snapshot.services };
        let groups = alike(snapshot, services);
        let readings: Vec<_> = groups.par_iter().flat_map_iter(|alike| read(&cluster, alike, is_borrowed)).collect();
        let previous = snapshots[..index].last().and_then(|previous| previous.at);
        let burst = snapshot.rebuilt.as_ref().and_then(|rebuilt| rebuilt.began);
        for (service, stretch) in readings {
            let stretches = availability.entry(service).or_default();
            match stretches.last_mut() {
                Some(last) if last.ready == stretch.ready => {
                    let is_recorded = burst.is_some() && Some(last.last_seen) == previous;
                    if stretch.began.time > last.last_seen && !is_recorded {
                        let (from, to) = (last.last_seen, stretch.began.time);
                        last.unobserved.push(Unobserved { from, to, evidence: stretch.evidence });
                    }
                    last.last_seen = stretch.last_seen;
                }
                Some(last) => {
                    // Pods that were as they are all along do not date a change of the selector.
                    let is_dated = stretch.is_recorded || stretch.began.time > last.last_seen;
                    let latest = if is_dated { stretch.began.time.max(last.last_seen) } else { stretch.last_seen };
                    let bounded = When::bounded(Some(last.last_seen), latest);
                    let burst = burst.filter(|_| Some(last.last_seen) == previous);
                    stretches.push(Stretch { began: burst.unwrap_or(bounded), follows_on: burst.is_some(), ..stretch });
                }
                None => stretches.push(stretch),
            }
        }
    }
    refine_dates(&mut availability, findings);
    availability
}

/// Services that are sure to have the same endpoints, because those are computed from the same pods in the same way.
fn alike<'a>(snapshot: &Snapshot, services: &'a [Found<Service>]) -> Vec<Vec<&'a Found<Service>>> {
    let services = services.iter().filter(|service| !snapshot.is_unsure_of(|| service.subject()));
    if !snapshot.slices.is_empty() || !snapshot.endpoints.is_empty() {
        return services.map(|service| vec![service]).collect();
    }
    let groups = services.into_group_map_by(|service| {
        let ServiceSpec { selector, ip_families, publish_not_ready_addresses, .. } = &service.spec;
        (service.namespace(), service.selects_pods(), selector, ip_families, publish_not_ready_addresses)
    });
    groups.into_values().collect()
}

/// A Service that is borrowed from another snapshot may have had another selector, so it counts only if it matches.
fn read(cluster: &Cluster, alike: &[&Found<Service>], is_borrowed: bool) -> Vec<(Subject, Stretch)> {
    let (first, backends) = (alike[0], Backends::of(cluster, alike[0]));
    let is_in_doubt = !backends.are_known() || is_borrowed && backends.list.is_empty();
    let Some(at) = cluster.at.filter(|_| !is_in_doubt) else { return Vec::new() };
    // The endpoints have been as they are at least since their controller last wrote them.
    let slices = cluster.slices_of(first);
    let written = slices.iter().map(|slice| last_write(&slice.metadata)).collect::<Option<Vec<_>>>();
    let written = written.into_iter().flatten().max().filter(|_| backends.source == Source::Slices);
    let pods = || backends.list.iter().map(|backend| find(&cluster.pods, "Pod", first.namespace(), backend.pod));
    let ready = backends.ready();
    // Without the controller's time, its pods have at least been as they are since they last changed.
    let settled = || pods().map(|pod| pod?.readiness_changed()).collect::<Option<Vec<_>>>()?.into_iter().max();
    let settled = (written.is_none() && ready > 0).then(settled).flatten();
    let by_pod = || {
        let pod = pods().flatten().find(|pod| pod.is_ready() == (ready > 0))?;
        Some(pod.cite(format!("status.conditions[{}].status", condition(&pod.status.conditions, "Ready")?.0)))
    };
    let of_ready = slices.iter().find_map(|slice| {
        let index = slice.endpoints.iter().position(|endpoint| endpoint.conditions.ready == Some(true))?;
        Some(slice.cite(format!("endpoints[{index}].conditions.ready")))
    });
    let evidence = of_ready.or_else(|| backends.cite(cluster, first)).or_else(by_pod);
    let existing = alike.iter().filter(|service| !is_borrowed || service.metadata.creation_timestamp <= Some(at));
    let stretches = existing.map(|service| {
        let since = written.or_else(|| settled.and(settled.max(last_write(&service.metadata))));
        let stretch = Stretch {
            ready,
            is_recorded: backends.are_recorded(),
            began: When::bounded(None, since.map_or(at, |since| since.min(at))),
            follows_on: false,
            last_seen: at,
            unobserved: Vec::new(),
            evidence: evidence.clone().unwrap_or_else(|| service.cite("spec.selector")),
        };
        (service.subject(), stretch)
    });
    stretches.collect()
}

fn last_write(meta: &Meta) -> Option<Timestamp> {
    meta.managed_fields.iter().filter_map(|write| write.time).max()
}

/// A finding knows the change or the pod that began and ended an outage, which dates it more closely.
fn refine_dates(availability: &mut Availability, findings: &[Finding]) {
    for finding in findings.iter().filter(|finding| finding.effect == Effect::NoEndpoints) {
        let Some(stretches) = availability.get_mut(&finding.subject) else { continue };
        for down in 0..stretches.len() {
            let ([.., stretch], later) = stretches.split_at_mut(down + 1) else { continue };
            let is_of_stretch = |episode: &&Episode| {
                stretch.ready == 0 && episode.first_seen <= stretch.last_seen && stretch.began.time <= episode.last_seen
            };
            if let Some(episode) = finding.history.iter().find(is_of_stretch) {
                stretch.began = closer(stretch.began, episode.began);
                if let Some((next, ended)) = later.first_mut().zip(episode.ended) {
                    next.began = closer(next.began, ended);
                }
            } else if let Some(since) = finding
                .since
                .filter(|_| stretch.ready == 0 && stretch.began.after.is_none() && finding.history.is_empty())
            {
                stretch.began = When::bounded(None, since.min(stretch.began.time));
            }
        }
    }
}

/// Gives the episodes of a Service without endpoints the times of its outages, so that each moment has one time.
pub fn align(availability: &Availability, findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| finding.effect == Effect::NoEndpoints) {
        let stretches = availability.get(&finding.subject).map_or(&[][..], Vec::as_slice);
        for episode in &mut finding.history {
            let is_within = |stretch: &Stretch| {
                stretch.ready == 0 && episode.first_seen <= stretch.last_seen && stretch.began.time <= episode.last_seen
            };
            let Some((first, last)) = stretches.iter().positions(is_within).minmax().into_option() else { continue };
            episode.began = stretches[first].began;
            episode.ended = episode.ended.map(|ended| stretches.get(last + 1).map_or(ended, |next| next.began));
        }
    }
}

/// The overlap of two time ranges for one moment, or the first range if they do not overlap.
fn closer(ours: When, theirs: When) -> When {
    let (earliest, latest) = (ours.earliest().max(theirs.earliest()), ours.time.min(theirs.time));
    match earliest {
        Some(earliest) if earliest.as_second() > latest.as_second() => ours,
        _ if theirs.precision == Precision::Exact => theirs,
        Some(earliest) if earliest >= latest => When::exact(earliest),
        _ => When::bounded(earliest, latest),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use crate::rules::service::testing::web;

    #[test]
    fn services_with_one_selector_count_alike_unless_they_take_other_addresses() {
        let dump =
            web().service("shop/twin", "app: web").service("bank/web", "app: web").service("shop/six", "app: web");
        let written = dump.with("Service", "shop/six", "spec: {ipFamilies: [IPv6]}").load();
        let availability = super::of(&written.dataset.snapshots, &[]);
        let mut counts = availability.iter().map(|(service, stretches)| format!("{service} {}", stretches[0].ready));
        assert_eq!(
            counts.join(", "),
            "Service bank/web 0, Service shop/six 0, Service shop/twin 1, Service shop/web 1"
        );
    }
}
