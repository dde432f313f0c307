//! Links each of the floor's findings to whatever it depends on and is failing, so that a victim is not shown as a
//! root cause.

use foldhash::HashMap;
use itertools::Itertools;

use super::{requests, states};
use crate::facts::Facts;
use crate::facts::logs::{Pattern, Product};
use crate::model::{Effect, Finding, RECENT, Subject, clock};
use crate::observe::graph::Graph;

/// What keeps a workload or a Service from answering.
pub const FAILURES: &[Effect] =
    &[Effect::Blocks, Effect::PodsMissing, Effect::CallsFail, Effect::PodsFail, Effect::NoEndpoints, Effect::Unwell];
/// The codes of pods that have never started, and so have answered no request.
const NEVER_STARTED: &[&str] =
    &["pod.image-pull", "pod.missing-config", "pod.unschedulable", "pod.volume-pending", "pod.stuck-starting"];
/// Two messages that share this many words in a row tell of one error.
const SHARED_WORDS: usize = 4;

/// The findings from `first_own` on are the floor's.
pub fn add<'a>(facts: &Facts<'a>, graph: &Graph<'_, 'a>, findings: &mut Vec<Finding>, first_own: usize) {
    if findings.len() == first_own {
        return;
    }
    let failing = findings
        .iter()
        .filter(|it| FAILURES.contains(&it.effect) && (it.is_problem() || it.effect == Effect::CallsFail));
    let failing: HashMap<&Subject, Vec<&Finding>> = failing.into_group_map_by(|it| &it.subject).into_iter().collect();
    let stores = findings[first_own..].iter().map(|it| &it.subject).filter(|it| is_store(graph, it));
    let stores = stores.into_group_map_by(|subject| subject.namespace());
    let diagnosed = findings[..first_own].iter().filter(|it| it.is_problem()).map(|it| &it.subject);
    let by_name = diagnosed.into_group_map_by(|subject| subject.name.as_str());
    let links = findings[first_own..].iter().map(|finding| Links {
        objects: named_objects(finding, &by_name),
        ..Links::of(facts, graph, &failing, &stores, finding)
    });
    let links = links.collect_vec();
    let own = findings.split_off(first_own);
    findings.extend(own.into_iter().zip(links).map(|(finding, links)| {
        finding
            .because_of(links.own, if links.blames_calls { &[Effect::CallsFail] } else { FAILURES })
            .perhaps_because_of(links.callees, FAILURES)
            .perhaps_because_of(
                links.objects,
                &[Effect::Blocks, Effect::NoEndpoints, Effect::NoAddress, Effect::NoRoute],
            )
            .perhaps_because_of(links.nodes, &[Effect::NodeDown, Effect::NodePressure])
            .explains(links.echoes, &[Effect::PodsFail, Effect::Unwell])
    }));
}

#[derive(Default)]
struct Links {
    /// The server of failed requests, and its Services.
    own: Vec<Subject>,
    /// Whether the server's failing calls explain its failed requests, and its pods that cannot start do not.
    blames_calls: bool,
    /// The nearest of what it calls that fails too.
    callees: Vec<Subject>,
    /// The objects that a controller complains of.
    objects: Vec<Subject>,
    nodes: Vec<Subject>,
    /// Databases that only log the statements of this client that they refuse.
    echoes: Vec<Subject>,
}

impl Links {
    fn of<'a>(
        facts: &Facts<'a>,
        graph: &Graph<'_, 'a>,
        failing: &HashMap<&Subject, Vec<&Finding>>,
        stores: &std::collections::HashMap<&str, Vec<&Subject>>,
        finding: &Finding,
    ) -> Self {
        let subject = &finding.subject;
        let of = |other: &Subject| failing.get(other).map_or(&[][..], Vec::as_slice);
        let mut links = Self { nodes: graph.nodes(subject), ..Self::default() };
        let is_of_requests = finding.code == requests::CODE.id;
        if is_of_requests {
            links.own = [subject.clone()].into_iter().chain(graph.services(subject)).collect();
            let others = of(subject).iter().filter(|it| it.id != finding.id);
            let (calls, rest): (Vec<&Finding>, Vec<&Finding>) = others.partition(|it| it.effect == Effect::CallsFail);
            links.blames_calls =
                !calls.is_empty() && !rest.is_empty() && rest.iter().all(|it| NEVER_STARTED.contains(&it.code));
        } else if finding.code == states::POD.id {
            return links;
        }
        let repeats = |other: &&Finding| {
            error_of(finding).zip(error_of(other)).is_some_and(|(own, other)| share_words(own, other))
        };
        let (echoes, relayed): (Vec<_>, Vec<_>) = graph
            .callees(subject)
            .into_iter()
            .filter(|callee| of(callee).iter().any(repeats))
            .partition(|callee| is_store(graph, callee));
        links.echoes = echoes;
        if !is_store(graph, subject) {
            let beside = stores.get(subject.namespace()).into_iter().flatten().copied();
            links.echoes.extend(beside.filter(|store| of(store).iter().any(repeats)).cloned());
        }
        // An error that names what it called is about that, and a proxy calls much else.
        let named = finding
            .related
            .iter()
            .filter(|_| !is_of_requests)
            .flat_map(|it| graph.servers(it).into_iter().chain([it.clone()]));
        let named = named.collect_vec();
        let can_explain = |other: &Subject| {
            !links.echoes.contains(other) && of(other).iter().any(|cause| is_in_time(facts, cause, finding))
        };
        links.callees = if !relayed.is_empty() {
            relayed
        } else if !named.is_empty() {
            named.into_iter().filter(can_explain).collect()
        } else if is_of_requests || error_of(finding).is_some_and(is_about_a_call) {
            let mut levels = graph.reach(subject).map(|level| level.into_iter().filter(can_explain).collect_vec());
            levels.find(|level| !level.is_empty()).unwrap_or_default()
        } else {
            Vec::new()
        };
        links
    }
}

/// Those whose kind, namespace and name all stand in the finding's error.
fn named_objects(finding: &Finding, by_name: &std::collections::HashMap<&str, Vec<&Subject>>) -> Vec<Subject> {
    let error = error_of(finding).unwrap_or_default().to_lowercase();
    let words = error.split(|it: char| !it.is_alphanumeric() && it != '-').unique().collect_vec();
    let named = words.iter().filter_map(|word| by_name.get(word)).flatten();
    let is_meant = |it: &&&Subject| words.contains(&it.namespace()) && words.contains(&it.kind.to_lowercase().as_str());
    named.filter(is_meant).map(|it| (*it).clone()).collect()
}

/// The logged message that a finding rests on, as the input has it.
fn error_of(finding: &Finding) -> Option<&str> {
    finding.values.get("error")?.as_str()
}

fn is_about_a_call(error: &str) -> bool {
    static WORDS: Pattern = Pattern::new(
        r"(?i)connect|upstream|\bdial|timed? ?out|deadline|unavailable|unreachable|refused|reset by|broken pipe|\bg?rpc\b|request|respon[sd]|\bhttp|\b50[0234]\b|socket|resolve|lookup|\bEOF\b|gateway|database|query|fetch|\bcall|transport|\bhost",
    );
    // Go's server puts this before a panic of its own handler.
    WORDS.is_in(&error.replace("http: panic serving", ""))
}

fn share_words(one: &str, other: &str) -> bool {
    fn words(text: &str) -> Vec<&str> {
        text.split(|it: char| !it.is_alphabetic() && it != '_').filter(|word| word.len() > 1).collect()
    }
    let (one, other) = (words(one), words(other));
    one.windows(SHARED_WORDS).any(|run| other.windows(SHARED_WORDS).contains(&run))
}

fn is_store(graph: &Graph, subject: &Subject) -> bool {
    let containers = graph.pods(subject).into_iter().take(1).flat_map(|pod| pod.spec.containers.iter());
    containers.into_iter().any(|container| Product::named_in(&container.image).is_some_and(|it| it.runs_in(container)))
}

/// Time makes no link, but it can veto one: a cause does not begin long after its symptom.
fn is_in_time(facts: &Facts, cause: &Finding, symptom: &Finding) -> bool {
    let Some((began, seen)) = cause.since.zip(symptom.since).filter(|_| facts.at.is_some()) else { return true };
    // A short log dates only its own start, so a symptom may be older than it seems, but not younger.
    clock::seconds_between(seen, began) < RECENT
}
