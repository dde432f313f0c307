//! Finds the sightings: the observations in which an entry of the catalogue recognises a failure. A match alone is not
//! enough, since healthy programs print many of these messages too.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::context::EntryContext;
use crate::catalogue::{AtFault, Entry, EntryMatch, EntryValues, Variable};
use crate::facts::Facts;
use crate::model::{Finding, Found, PATIENCE, Pod, Severity, Subject, clock};
use crate::observe::{Course, Level, Novelty, Observation, ObservedIn};
use crate::rules::Registry;

/// A message that came fewer times than this may be a passing error.
const REPEATS: u64 = 3;
/// A pod is still starting for this many seconds after it became ready.
const START_UP: i64 = 30;

pub struct Sighting<'o, 'a> {
    pub entry: &'static Entry,
    pub observation: &'o Observation<'a>,
    /// The matched part of the observation's text.
    pub span: Range<usize>,
    /// The workload that is at fault and one of its pods, if the speaker is only its client.
    pub server: Option<(Subject, &'a Found<Pod>)>,

    /// The errors and warnings right above a fatal line.
    pub preceding: &'o [Observation<'a>],

    pub is_pasted: bool,
    /// Whether it is a fault even though no rule has found anything wrong with its speaker.
    pub stands_alone: bool,
}

/// The failures that still stand, and the indexes of the harmless observations.
pub fn find<'o, 'a>(rules: &Registry, context: &EntryContext<'o, 'a>) -> (Vec<Sighting<'o, 'a>>, Vec<usize>) {
    let (facts, observations) = (context.facts, context.observations);
    if !observations.iter().any(Observation::stands) {
        return Default::default();
    }
    let catalogue = rules.catalogue();
    let standing = observations.par_iter().enumerate().filter(|(_, it)| it.stands());
    let matched = standing.map(|(index, it)| (index, catalogue.matches(&it.text)));
    let matched: Vec<_> = matched.filter(|(_, hits)| !hits.is_empty()).collect();
    let mut meeting = HashMap::<_, HashSet<Subject>>::default();
    let (mut sightings, mut harmless) = (Vec::new(), Vec::new());
    for (index, hits) in matched {
        let observation = &observations[index];
        let mut meets_condition = |entry: &Entry| {
            let Some(condition) = &entry.condition else { return true };
            let all = || rules.meeting(condition, facts.snapshot).into_iter().collect();
            let met = meeting.entry(entry.code.id).or_insert_with(all);
            let around = [
                observation.pod.map(|pod| pod.subject()),
                node_of(observation).map(Subject::node),
                Some(observation.subject.clone()),
            ];
            around.iter().flatten().any(|subject| met.contains(subject))
        };
        let applies =
            |hit: &EntryMatch| hit.entry.needs.as_ref().is_none_or(|it| context.has(it)) && meets_condition(hit.entry);
        let Some(EntryMatch { entry, span }) = hits.into_iter().find(applies) else { continue };
        let is_pasted = facts.pastes.contains(&observation.evidence[0].origin.file);
        if entry.is_harmless() {
            harmless.push(index);
        } else if is_telling(entry, observation, is_pasted, &observations[index + 1..]) {
            // The rules have judged a Service of a dump, and know better whether it is broken.

            let stands_alone = stands_alone(facts, observation, is_pasted)
                && (is_pasted || named_service(facts, entry, observation).is_none());
            let server = entry.server.as_ref().and_then(|image| context.server(image, observation));
            let server = server.map(|pod| (facts.top_owner(pod), pod));

            let preceding = complaints_before(observation, &observations[..index]);

            sightings.push(Sighting { entry, observation, span, server, preceding, is_pasted, stands_alone });
        }
    }
    (sightings, harmless)
}

fn is_telling(entry: &Entry, observation: &Observation, is_pasted: bool, later: &[Observation]) -> bool {
    // The rules have read the general messages everywhere but in the output of commands. A ticket gives them too
    // little to compute from, so there the usual causes are worth adding.
    if entry.sign.is_some() {
        // Those causes are about a client and its server. The kubelet's probe has no Service, name or policy on its way.
        let is_probe = crate::mask::pattern!("(?:Liveness|Readiness|Startup) probe failed").is_match(&observation.text);
        return !is_probe && (is_command_output(observation) || is_pasted && !entry.causes.is_empty());
    }
    let Some(logged) = observation.logged.filter(|_| observation.course == Course::EndedRun) else { return true };
    let mut rest = later.iter().take_while(|it| it.logged.is_some_and(|it| it.log == logged.log));
    let is_mild = entry.severity < Severity::Critical && observation.level < Level::Error;
    observation.novelty != Novelty::Usual && !(is_mild && rest.any(|it| it.level == Level::Fatal))
}

/// The Service of the input that an entry's groups `namespace` and `service` name.
fn named_service(facts: &Facts, entry: &Entry, observation: &Observation) -> Option<Subject> {
    let captures = entry.pattern.has_group("service").then(|| entry.pattern.captures(&observation.text))?;
    Some(facts.service(captures.get("namespace")?, captures.get("service")?)?.subject())
}

pub fn is_command_output(observation: &Observation) -> bool {
    observation.source == ObservedIn::Output && observation.course == Course::Untold
}

/// A program often logs the reasons, and then gives up in other words.
fn complaints_before<'o, 'a>(fatal: &Observation, earlier: &'o [Observation<'a>]) -> &'o [Observation<'a>] {
    const MOST: u64 = 3;
    let Some(own) = fatal.logged.filter(|_| fatal.level == Level::Fatal) else { return &[] };
    let is_complaint = |(distance, it): &(u64, &Observation)| {
        let is_next =
            it.logged.is_some_and(|it| it.log == own.log && it.records_after_last == own.records_after_last + distance);
        is_next && it.level >= Level::Warning
    };
    &earlier[earlier.len() - (1..=MOST).zip(earlier.iter().rev()).take_while(is_complaint).count()..]
}

fn stands_alone(facts: &Facts, observation: &Observation, is_pasted: bool) -> bool {
    let is_repeated = observation.count >= REPEATS;
    let has_lasted = facts.age(observation.first).is_some_and(|age| age >= PATIENCE);
    match (observation.pod.map(|pod| pod.is_ready()), observation.source) {
        _ if observation.course == Course::Untold => true,
        (Some(true), _) => is_repeated || is_pasted && observation.level >= Level::Error,
        // The rules have judged a pod that is not ready, and found it too young or too long gone.
        (Some(false), _) => is_pasted,
        (None, ObservedIn::Condition) => is_pasted || has_lasted,
        (None, ObservedIn::Event) => is_pasted || is_repeated && has_lasted,
        (None, _) => is_repeated || observation.level == Level::Fatal,
    }
}

fn node_of<'o>(observation: &'o Observation) -> Option<&'o str> {
    let own = (observation.subject.kind == "Node").then_some(&*observation.subject.name);
    own.or(observation.pod.map(|pod| &*pod.spec.node_name)).filter(|name| !name.is_empty())
}

impl<'o, 'a> Sighting<'o, 'a> {
    /// Who is at fault. If that is a node which the input does not name, the speaker stands for it.
    pub fn culprit(&self) -> Subject {
        if let Some((server, _)) = &self.server {
            return server.clone();
        }
        let blamed = node_of(self.observation).filter(|_| self.entry.blame == AtFault::Node);
        blamed.map_or_else(|| self.observation.subject.clone(), Subject::node)
    }

    /// The most decisive comes first. A message with one meaning says more than one with several causes.
    pub fn rank(&self) -> impl Ord + use<> {
        let (entry, observation) = (self.entry, self.observation);
        let (is_specific, is_definite) = (entry.sign.is_none(), entry.causes.is_empty());
        let is_fatal = is_definite && entry.severity == Severity::Critical;
        let ended_run = observation.course == Course::EndedRun;
        let is_fresh = observation.novelty != Novelty::Usual;
        Reverse((is_specific, is_fatal, ended_run, is_fresh, entry.severity, is_definite, observation.level))
    }

    /// Whether it has been there all along: it is hours old, or a ready add-on has printed it since it started.
    pub fn is_background(&self) -> bool {
        let observation = self.observation;
        let add_on = observation.pod.filter(|pod| pod.is_ready() && pod.namespace() == "kube-system");
        let delay = add_on.and_then(|pod| Some(clock::seconds_between(pod.readiness_changed()?, observation.first?)));
        let is_old = observation.novelty == Novelty::Usual || delay.is_some_and(|delay| delay < START_UP);
        is_old && !self.is_pasted && self.entry.severity < Severity::Critical
    }

    /// Equal for the sightings of one fault: the entry, and the values that its summary names.
    pub fn fault(&self) -> (&'static str, Vec<String>) {
        let captures = self.entry.pattern.captures(&self.observation.text);
        let named = self.entry.summary.values().filter_map(|variable| match variable {
            Variable::Capture(group) if self.entry.blame == AtFault::Speaker => captures.get(group).cloned(),
            _ => None,
        });
        // A general message may mean something else from each speaker, and each server has a fault of its own.
        let is_of_one = self.entry.sign.is_some() || self.entry.server.is_some();
        (self.entry.code.id, named.chain(is_of_one.then(|| self.culprit().to_string())).collect())
    }

    /// The workloads behind the Service that a proxy complains of, and the Service that the entry's groups name.
    pub fn upstream(&self, context: &EntryContext<'o, 'a>) -> Vec<Subject> {
        let (graph, observation) = (&context.graph, self.observation);
        let called = observation.message.contains("upstream").then(|| graph.callee(observation)?.subject()).flatten();
        let servers = called.iter().flat_map(|called| graph.servers(called));
        servers.chain(named_service(context.facts, self.entry, observation)).collect()
    }

    pub fn matched(&self) -> &str {
        &self.observation.text[self.span.clone()]
    }

    /// Whether a finding shows the same words, perhaps from another pod.
    pub fn is_quoted_by(&self, finding: &Finding) -> bool {
        let words = self.matched().split_whitespace().join(" ");
        finding.details.iter().any(|detail| detail.text.contains(&words))
    }

    pub fn values(&self) -> EntryValues<'_> {
        let observation = self.observation;
        let (subject, pod) = match &self.server {
            Some((server, pod)) => (server, Some(*pod)),
            None => (&observation.subject, observation.pod),
        };
        let pod = pod.map(|pod| pod.name()).or((subject.kind == "Pod").then_some(&*subject.name));
        let subject = Some(subject).filter(|it| it.kind != "Cluster" && !it.name.is_empty());
        EntryValues { subject, pod, node: node_of(observation), ..EntryValues::captured(self.entry, &observation.text) }
    }
}
