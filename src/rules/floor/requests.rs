//! Requests are answered with server errors, as an access log shows: the server's own, a proxy's or a client's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::remainder::Remainder;
use super::words;
use crate::facts::logs::Pattern;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Severity, Subject};
use crate::observe::graph::Graph;
use crate::observe::{Course, Novelty, Observation};
use crate::wording::shell::kubectl;

pub const CODE: Code = Code {
    id: "requests.failing",
    effect: Effect::Unwell,
    title: "Requests are answered with server errors",
    fires: "An access log shows 5xx answers up to the capture: at least three, and a tenth of the requests since the first, \
            or a fiftieth if they are new. It is on whoever fails them, also when an ingress or a client logs them. It is \
            critical from a fifth.",
    quiet: "Answers to probes, errors that have stopped, and a small share that has been there for hours.",
    advice: "Read the server's own log at the time of a failed request, and undo what changed before the first.",
};

/// What one workload's logs say of its requests to one server.
#[derive(Default)]
struct RequestTally<'o, 'a> {
    failures: Vec<&'o Observation<'a>>,
    failed: u64,
    all: u64,
}

impl RequestTally<'_, '_> {
    /// In percent of the requests since the failures began, which are taken to come evenly.
    fn share(&self) -> u64 {
        let logs = self.failures.iter().filter_map(|it| it.logged);
        let part = logs.map(|it| 100 * (it.records - it.records_before_first) / it.records).max().unwrap_or(100);
        (100 * 100 * self.failed / (self.all * part).max(1)).min(100)
    }

    fn is_fault(&self) -> bool {
        let Some(novelty) = self.failures.iter().map(|it| it.novelty).min() else { return false };
        let is_excerpt = self.failures.iter().all(|it| it.course == Course::Untold);
        let least = match novelty {
            Novelty::New => 2,
            Novelty::Unknown => 10,
            Novelty::Usual => 50,
        };
        is_excerpt || self.failed >= 3 && self.share() >= least
    }
}

/// Whether a request comes from a health check or a scraper, and not from a user.
pub fn is_health_check(line: &str) -> bool {
    static PROBE: Pattern = Pattern::new(
        r"kube-probe/|HealthChecker|GoogleHC| /(?:\w+/)?(?:health\w*|ready\w*|live[zn]\w*|metrics|ping)\b",
    );
    PROBE.is_in(line)
}

pub fn check<'a>(Remainder { graph, observations, .. }: &Remainder<'_, 'a>) -> Vec<Finding> {
    let is_failure = |it: &Observation| it.status() >= Some(500) && it.stands() && !it.is_harmless;
    let requests =
        observations.iter().filter(|it| it.status().is_some() && it.course != Course::EndedRun).collect_vec();
    let mut tallies = BTreeMap::<(Subject, &Subject), RequestTally>::new();
    let failing: foldhash::HashSet<_> = requests.iter().filter(|it| is_failure(it)).map(|it| &it.subject).collect();
    for request in requests.iter().filter(|it| failing.contains(&it.subject) && !is_health_check(&it.text)) {
        let tally = tallies.entry((server(graph, request), &request.subject)).or_default();
        tally.all += request.count;
        if is_failure(request) {
            tally.failed += request.count;
            tally.failures.push(request);
        }
    }
    let by_server = tallies.iter().filter(|(_, tally)| tally.is_fault()).chunk_by(|((server, _), _)| server);
    by_server.into_iter().map(|(server, tallies)| finding(server, tallies.map(|(_, tally)| tally).collect())).collect()
}

/// Whoever answered: the workload behind the upstream that the line names, or else the one that logs it.
pub fn server<'a>(graph: &Graph<'_, 'a>, request: &Observation<'a>) -> Subject {
    let Some(callee) = graph.callee(request).and_then(|target| target.subject()) else {
        return request.subject.clone();
    };
    graph.servers(&callee).into_iter().exactly_one().unwrap_or(callee)
}

fn finding(server: &Subject, mut tallies: Vec<&RequestTally>) -> Finding {
    tallies.sort_by_key(|tally| Reverse(tally.failed));
    let (tally, witness) = (tallies[0], tallies[0].failures[0]);
    let statuses = tally.failures.iter().filter_map(|it| it.status()).sorted().dedup().join(" or ");
    let by = if witness.subject == *server { "its own log".into() } else { format!("the log of {}", witness.subject) };
    let predicate = format!("fails requests: {} of the last {} got {statuses}, by {by}", tally.failed, tally.all);
    let mut finding = words::unexplained(&CODE, server, &predicate);
    if tally.failed >= 5 && tally.share() >= 20 && witness.course == Course::GoesOn {
        finding.severity = Severity::Critical;
    }
    let read = match server.kind.as_str() {
        "Log" | "Command" | "Node" => words::look(witness),
        _ => format!("{} --all-containers --tail=500", kubectl("logs", server)),
    };
    finding
        .confidence(Confidence::Confirmed)
        .since(tally.failures.iter().filter_map(|it| it.first).min())
        .value("failed", tally.failed)
        .value("requests", tally.all)
        .related(tallies.iter().map(|it| it.failures[0].subject.clone()).filter(|it| it != server))
        .cite_all(tallies.iter().take(3).map(|it| it.failures[0].evidence[0].clone()))
        .fix(Fix::run("Read what the server logged when a request failed", read))
        .verify(words::verify(witness))
}
