//! Lists the rules that an analysis runs: the built-in families, and users' rules that are added at run time.

use super::*;
use crate::catalogue::{self, Catalogue, SubjectCondition};
use crate::facts::Facts;
use crate::model::{Code, Snapshot, Subject};

pub trait Rules: Sync {
    fn check(&self, facts: &Facts, verdict: &mut Verdict);

    /// The known failures to use in place of the built-in ones.
    fn catalogue(&self) -> Option<&'static Catalogue> {
        None
    }

    /// The objects that meet an entry's condition. Only rules that can read the input again can tell.
    fn meeting(&self, _: &SubjectCondition, _: &Snapshot) -> Option<Vec<Subject>> {
        None
    }
}

#[derive(Clone, Copy)]
struct Family(&'static [&'static Code], fn(&Facts, &mut Verdict));

const FAMILIES: &[Family] = &[
    Family(service::CODES, service::check),
    Family(dependency::CODES, dependency::check),
    Family(lb::CODES, |facts, verdict| lb::check(facts, verdict)),
    Family(pod::CODES, pod::check),
    Family(node::CODES, node::check),
    Family(control_plane::CODES, control_plane::check),
    Family(workload::CODES, |facts, verdict| workload::check(facts, verdict)),
    Family(admission::CODES, admission::check),
    Family(route::CODES, |facts, verdict| route::check(facts, verdict)),
    Family(rollout::CODES, |facts, verdict| rollout::check(facts, verdict)),
    Family(autoscaler::CODES, |facts, verdict| autoscaler::check(facts, verdict)),
    Family(object::CODES, |facts, verdict| object::check(facts, verdict)),
    Family(manifest::CODES, |facts, verdict| manifest::check(facts, verdict)),
    Family(gke::CODES, |facts, verdict| gke::check(facts, verdict)),
    Family(cloud::CODES, |facts, verdict| cloud::check(facts, verdict)),
    Family(probe::CODES, |facts, verdict| probe::check(facts, verdict)),
];

impl Rules for Family {
    fn check(&self, facts: &Facts, verdict: &mut Verdict) {
        self.1(facts, verdict)
    }
}

pub struct Registry<'r>(Vec<Box<dyn Rules + 'r>>);

impl<'r> Registry<'r> {
    pub fn built_in() -> Self {
        let mut registry = Self(Vec::new());
        FAMILIES.iter().for_each(|family| registry.add(*family));
        registry
    }

    /// The built-in rules and some more.
    pub fn with(more: impl Rules + 'r) -> Self {
        let mut registry = Self::built_in();
        registry.add(more);
        registry
    }

    pub fn add(&mut self, rules: impl Rules + 'r) {
        self.0.push(Box::new(rules));
    }

    pub fn catalogue(&self) -> &'static Catalogue {
        self.0.iter().find_map(|rules| rules.catalogue()).unwrap_or_else(catalogue::built_in)
    }

    pub fn meeting(&self, condition: &SubjectCondition, snapshot: &Snapshot) -> Vec<Subject> {
        self.0.iter().find_map(|rules| rules.meeting(condition, snapshot)).unwrap_or_default()
    }

    pub fn evaluate(&self, facts: &Facts) -> Verdict {
        facts.dependencies();
        each(&self.0, |rules, verdict| rules.check(facts, verdict))
    }
}

/// The built-in codes.
pub fn codes() -> impl Iterator<Item = &'static Code> {
    FAMILIES
        .iter()
        .flat_map(|family| family.0.iter().copied())
        .chain(metric::CODES.iter().copied())
        .chain(floor::CODES.iter().copied())
        .chain(change::CODES.iter().copied())
}
