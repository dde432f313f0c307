//! Answers an entry's questions about the rest of the input. One message often has several meanings, and an entry's
//! `needs`, `server` and `seen` choose among them by what else is there.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use crate::catalogue::EntryPattern;
use crate::facts::Facts;
use crate::facts::logs::is_companion;
use crate::facts::pulls::base_name;
use crate::model::{Found, Packed, Pod, Str, Subject, in_namespace};
use crate::observe::Observation;
use crate::observe::graph::Graph;

pub struct EntryContext<'o, 'a> {
    pub facts: &'o Facts<'a>,
    pub graph: Graph<'o, 'a>,
    pub observations: &'o [Observation<'a>],
    /// The answers of `has` so far, by pattern. Each takes a pass over the whole input.
    answers: RefCell<HashMap<String, bool>>,
    by_subject: OnceCell<HashMap<&'o Subject, Vec<&'o Observation<'a>>>>,
    pasted_kinds: OnceCell<Vec<Str>>,
}

impl<'o, 'a> EntryContext<'o, 'a> {
    pub fn new(facts: &'o Facts<'a>, observations: &'o [Observation<'a>]) -> Self {
        let graph = Graph::new(facts, observations);
        Self {
            facts,
            graph,
            observations,
            answers: RefCell::default(),
            by_subject: OnceCell::new(),
            pasted_kinds: OnceCell::new(),
        }
    }

    /// A pod of the one other workload with such an image that the message can be about: among what it names, else
    /// among what its speaker calls, else in its namespace.
    pub fn server(&self, image: &EntryPattern, observation: &Observation<'a>) -> Option<&'a Found<Pod>> {
        let (graph, client) = (&self.graph, observation.pod?);
        let runs_it = |pod: &&Found<Pod>| {
            let mut images = pod.spec.containers.iter().map(|container| base_name(&container.image));
            pod.is_active() && images.any(|name| image.is_in(name) && !is_companion(name))
        };
        // A client may run the server's image for its tools, so the name has to agree too.
        let is_own_message =
            runs_it(&client) && (image.is_in(&observation.subject.name) || observation.subject.kind == "StatefulSet");
        if is_own_message {
            return None;
        }
        let is_other = |pod: &&Found<Pod>| self.facts.top_owner(pod) != observation.subject;
        let only = |pods: Vec<&'a Found<Pod>>| {
            let servers = pods.into_iter().filter(runs_it).filter(is_other);
            let served = servers.filter(|pod| !self.facts.services_of(pod).is_empty());
            served.unique_by(|pod| self.facts.top_owner(pod)).exactly_one().ok()
        };
        let pods_of = |subjects: Vec<Subject>| subjects.iter().flat_map(|subject| graph.pods(subject)).collect();
        let named = graph.callee(observation).and_then(|target| target.subject());
        only(pods_of(named.into_iter().collect()))
            .or_else(|| only(pods_of(graph.callees(&observation.subject))))
            .or_else(|| only(in_namespace(&self.facts.snapshot.pods, client.namespace()).iter().collect()))
    }

    /// Whether any message matches, or the name of any speaker, pod or image.
    pub fn has(&self, pattern: &EntryPattern) -> bool {
        let search = || {
            let mut containers = self.facts.snapshot.pods.iter().flat_map(|pod| pod.spec.all_containers());
            self.observations
                .par_iter()
                .any(|it| [&*it.text, &*it.label, &*it.subject.name].iter().any(|text| pattern.is_in(text)))
                || self.facts.snapshot.pods.iter().any(|pod| pattern.is_in(pod.name()))
                || containers.any(|(.., container)| pattern.is_in(&container.image))
                || self.is_hinted(pattern)
        };
        *self.answers.borrow_mut().entry(pattern.as_str().into()).or_insert_with(search)
    }

    /// Whether a ticket's prose, its settings, its rows or the kinds of its objects match. They prove nothing, but they
    /// tell the setting, such as the distribution.
    pub fn is_hinted(&self, pattern: &EntryPattern) -> bool {
        let snapshot = self.facts.snapshot;
        if snapshot.pastes.is_empty() {
            return false;
        }
        let prose = snapshot.texts.iter().filter(|it| snapshot.pastes.contains(&it.file)).map(|it| it.body.as_str());
        let rows = snapshot.pasted.values().filter_map(Packed::first_line);
        let kinds = self.pasted_kinds.get_or_init(|| {
            let pasted = snapshot.objects().into_iter().filter(|it| snapshot.pastes.contains(&it.origin.file));
            pasted.map(|it| it.kind.as_str().into()).unique().collect()
        });
        prose.chain(rows).any(|text| pattern.is_in(text)) || kinds.iter().any(|kind| pattern.is_in(kind))
    }

    /// A message that matches, of one subject or of any.
    pub fn find(&self, pattern: &EntryPattern, subject: Option<&Subject>) -> Option<&'o Observation<'a>> {
        let Some(subject) = subject else { return self.observations.iter().find(|it| pattern.is_in(&it.text)) };
        let by_subject = self.by_subject.get_or_init(|| self.observations.iter().into_group_map_by(|it| &it.subject));
        by_subject.get(subject)?.iter().copied().find(|it| pattern.is_in(&it.text))
    }
}
