//! This module finds what the evidence shows to have failed, and from when to when. Nothing here is inferred from a
//! cause.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;

use crate::facts::gke::sources;
use crate::model::cloud::{Outage, ProbeLog};
use crate::model::*;
use crate::replay::availability::{Availability, Stretch};
use crate::replay::history::own_words;
use crate::replay::timeline::Filter;

#[derive(Clone)]
pub struct Impact {
    pub subject: Subject,
    pub harm: Harm,
    /// None for a probe log without times.
    pub start: Option<When>,
    /// None if it was not seen to end.
    pub end: Option<When>,
    pub last_seen: Option<Timestamp>,
    /// Ingresses and routes that lead to it.
    pub affects: Vec<Subject>,
    /// In the order of time, so the last shows the recovery if there was one.
    pub evidence: Vec<Evidence>,
}

#[derive(Clone)]
pub enum Harm {
    NoEndpoints {
        is_recorded: bool,
        /// It was seen with a ready endpoint before.
        had_served: bool,
    },
    FailedRequests(Requests),
    /// The usual share of failed requests in a series, while it was raised.
    ErrorShare {
        series: String,
        share: f64,
    },
    /// A critical finding on a client, or on a Service or a route that still has endpoints.
    Unreachable {
        effect: Effect,
        summary: String,
    },
}

/// The requests from the first failed one to the last.
#[derive(Clone)]
pub struct Requests {
    pub failed: usize,
    pub made: usize,
    /// Such as `HTTP 502, no answer`.
    pub answers: String,
    /// Whose access log shows them. None for a probe log.
    pub logged_by: Option<Subject>,
    /// A probe's URL.
    pub target: Option<String>,
}

impl Impact {
    pub fn lasted(&self) -> Option<String> {
        lasted(self.start?, self.end, self.last_seen)
    }

    pub fn requests(&self) -> Option<&Requests> {
        if let Harm::FailedRequests(requests) = &self.harm { Some(requests) } else { None }
    }

    pub fn is_of_probe(&self) -> bool {
        self.requests().is_some_and(|requests| requests.logged_by.is_none())
    }

    pub fn is_of_endpoints(&self) -> bool {
        matches!(self.harm, Harm::NoEndpoints { .. })
    }

    /// Whether it counts requests, and does not only show that none could be served.
    pub fn is_measured(&self) -> bool {
        matches!(self.harm, Harm::FailedRequests(_) | Harm::ErrorShare { .. })
    }

    pub fn was_seen_to_begin(&self) -> bool {
        !matches!(self.harm, Harm::NoEndpoints { had_served: false, .. })
            && self.start.and_then(When::earliest).is_some()
    }

    pub(super) fn of_outage(subject: Subject, outage: &Outage, logged_by: Option<Subject>) -> Self {
        let answers = crate::wording::cloud::answers(&outage.failed);
        let requests =
            Requests { failed: outage.failed.len(), made: outage.requests, answers, logged_by, target: None };
        Self {
            subject,
            harm: Harm::FailedRequests(requests),
            start: outage.began(),
            end: outage.ended(),
            last_seen: outage.span().map(|(_, last)| last),
            affects: Vec::new(),
            evidence: Vec::new(),
        }
    }
}

/// A Service that lost some of its ready endpoints and kept others.
pub struct Dip {
    pub service: Subject,
    pub from: usize,
    pub to: usize,
    pub when: When,
}

/// A probe log as a whole.
pub struct ProbeSummary {
    pub name: String,
    pub samples: usize,
    pub failed: usize,
    pub span: Option<(Timestamp, Timestamp)>,
}

fn by_subject(findings: &[Finding]) -> HashMap<&Subject, Vec<&Finding>> {
    let mut index: HashMap<_, Vec<_>> = HashMap::default();
    findings.iter().for_each(|finding| index.entry(&finding.subject).or_default().push(finding));
    index
}

/// Those that were seen to begin come first: a Service that was down all along may have been so for years.
/// `measured` has those from access logs and series.
pub fn all(
    cluster: &Cluster,
    availability: &Availability,
    findings: &[Finding],
    measured: Vec<Impact>,
    filter: &Filter,
) -> Vec<Impact> {
    let findings_of = by_subject(findings);
    let faults: HashSet<&String> = findings.iter().filter(|it| it.severity > Severity::Info).map(|it| &it.id).collect();
    let mut impacts = measured;
    for (service, stretches) in availability {
        impacts.extend(outages(service, stretches, findings_of.get(service).map_or(&[], Vec::as_slice), &faults));
    }
    let is_down = |finding: &Finding| {
        finding.effect == Effect::NoEndpoints
            && availability
                .get(&finding.subject)
                .is_some_and(|stretches| stretches.iter().any(|stretch| stretch.ready == 0))
    };
    let serves = |finding: &&Finding| {
        matches!(finding.effect, Effect::NoEndpoints | Effect::NoAddress | Effect::NoRoute | Effect::CallsFail)
    };
    let critical =
        findings.iter().filter(serves).filter(|finding| finding.severity == Severity::Critical && !is_down(finding));
    impacts.extend(critical.flat_map(|finding| unreachable(finding, cluster.at)));
    for log in sources::probes(cluster) {
        impacts.extend(log.outages().into_iter().map(|outage| failed_samples(log, &outage)));
    }
    impacts.retain(|impact| {
        let (start, end) =
            (impact.start.map(|start| start.after.unwrap_or(start.time)), impact.end.map(|end| end.time));
        filter.admits(&impact.subject) && filter.overlaps(start, end)
    });
    impacts.sort_by_key(|impact| {
        (!impact.is_measured(), !impact.was_seen_to_begin(), std::cmp::Reverse(impact.start.map(|start| start.time)))
    });
    impacts
}

/// `faults` has the ids of all findings above info.
fn outages(service: &Subject, stretches: &[Stretch], findings: &[&Finding], faults: &HashSet<&String>) -> Vec<Impact> {
    let own = || findings.iter().filter(|finding| matches!(finding.effect, Effect::NoEndpoints | Effect::Leftover));
    let is_fault =
        |finding: &Finding| [&finding.id].into_iter().chain(&finding.caused_by).any(|id| faults.contains(id));
    let is_faulty = own().any(|finding| is_fault(finding) && finding.effect != Effect::Leftover);
    // An empty Service is no outage if it was never seen to serve, or if rules take it to be meant.
    let is_outage = |&(index, stretch): &(usize, &Stretch)| match index {
        _ if stretch.ready > 0 => false,
        // A new Service is empty until its first pod is ready.
        0 if stretches.len() > 1 => {
            is_faulty && own().any(|it| it.history.first().is_some_and(|first| first.first_seen <= stretch.last_seen))
        }
        0 => is_faulty,
        _ => is_faulty || own().next().is_none(),
    };
    let down = stretches.iter().enumerate().filter(is_outage);
    let impact = |(index, stretch): (usize, &Stretch)| {
        let (before, after) = (stretches[..index].last(), stretches.get(index + 1));
        Impact {
            subject: service.clone(),
            harm: Harm::NoEndpoints { is_recorded: stretch.is_recorded, had_served: index > 0 },
            start: Some(stretch.began),
            end: after.map(|after| after.began),
            last_seen: Some(stretch.last_seen),
            affects: own().flat_map(|finding| &finding.affects).unique().cloned().collect(),
            evidence: [before.map(Stretch::last_evidence), Some(&stretch.evidence), after.map(|it| &it.evidence)]
                .into_iter()
                .flatten()
                .cloned()
                .collect(),
        }
    };
    down.map(impact).collect()
}

fn unreachable(finding: &Finding, at: Option<Timestamp>) -> Vec<Impact> {
    let impact = |start, end, last_seen| Impact {
        subject: finding.subject.clone(),
        harm: Harm::Unreachable { effect: finding.effect, summary: own_words(finding).into() },
        start,
        end,
        last_seen,
        affects: finding.affects.clone(),
        evidence: finding.evidence.iter().take(3).cloned().collect(),
    };
    if finding.history.is_empty() {
        return vec![impact(finding.since.or(at).map(|since| When::bounded(None, since)), None, at)];
    }
    let of_episode = |episode: &Episode| impact(Some(episode.began), episode.ended, Some(episode.last_seen));
    finding.history.iter().map(of_episode).collect()
}

fn failed_samples(log: &ProbeLog, outage: &Outage) -> Impact {
    let samples = [outage.before, outage.failed.first().copied(), outage.failed.last().copied(), outage.after];
    let mut impact = Impact::of_outage(log.subject(), outage, None);
    impact.evidence = samples.into_iter().flatten().map(|sample| log.cite(sample)).dedup().collect();
    if let Harm::FailedRequests(requests) = &mut impact.harm {
        requests.target = log.target.as_deref().map(crate::wording::words::brief);
    }
    impact
}

/// Each touched Service's deepest fall that left it an endpoint.
pub fn dips(availability: &Availability, services: &[Subject]) -> Vec<Dip> {
    let deepest = |service: &Subject| {
        let falls =
            availability.get(service)?.iter().tuple_windows().filter(|(from, to)| (1..from.ready).contains(&to.ready));
        let (_, to) = falls.min_by_key(|(_, to)| to.ready)?;
        let usual = availability[service].first()?.ready;
        (to.ready < usual).then(|| Dip { service: service.clone(), from: usual, to: to.ready, when: to.began })
    };
    services.iter().filter_map(deepest).collect()
}

pub fn probes(cluster: &Cluster) -> Vec<ProbeSummary> {
    let probed = |log: &ProbeLog| ProbeSummary {
        name: log.name().into(),
        samples: log.samples.len(),
        failed: log.samples.iter().filter(|sample| sample.failed).count(),
        span: log.span(),
    };
    sources::probes(cluster).into_iter().map(probed).collect()
}
