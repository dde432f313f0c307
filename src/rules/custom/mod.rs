//! This module reads and runs users' own rules. Those are YAML files with conditions in CEL, and the analyzers of
//! troubleshoot.sh specs.

mod analyzers;
mod bindings;
mod convert;
mod evaluate;
mod expression;
mod file;
mod finding;
mod functions;
mod kind;
mod meter;
mod screen;
mod slips;
pub mod spec;
#[cfg(test)]
mod tests;
mod value;
mod world;

use std::collections::BTreeMap;

use super::{Rules, Verdict};
use crate::catalogue::{self, Catalogue, SubjectCondition};
use crate::facts::Facts;
use crate::input::{Error, reread::Sources};
use crate::model::{Code, Found, Gap, Manifest, Snapshot, Subject};
use analyzers::Analyzers;
pub use analyzers::{Check, CheckOutcome, Checked};
use file::{OwnRule, Rule};
pub use file::{as_rule, read};
use world::World;

/// The rules of all files. Like the built-in ones, they last as long as the process.
#[derive(Clone, Copy, Default)]
pub struct Pack {
    rules: &'static [Rule],
    /// None while the user has added nothing to the built-in one, and replaced nothing.
    catalogue: Option<&'static Catalogue>,
    /// None without a spec.
    analyzers: Option<&'static Analyzers>,
}

impl Pack {
    pub fn new(all: Vec<OwnRule>) -> Result<Self, String> {
        let mut places = BTreeMap::new();
        for (id, place) in all.iter().filter_map(OwnRule::id_and_place) {
            if let Some(first) = places.insert(id, place.to_owned()) {
                return Err(format!("{place}: the code {id} is already used at {first}"));
            }
        }
        let (mut rules, mut entries, mut specs) = (Vec::new(), Vec::new(), None::<spec::Spec>);
        for own in all {
            match own {
                OwnRule::OnObjects(rule) => rules.push(*rule),
                OwnRule::OnMessages(entry, _) => entries.push(*entry),
                OwnRule::Spec(spec) => specs.get_or_insert_default().absorb(spec),
            }
        }
        let analyzers = specs.map(|specs| &*Box::leak(Box::new(Analyzers::new(specs))));
        let extended = || &*Box::leak(Box::new(catalogue::extended(entries, |code| places.contains_key(code))));
        Ok(Self { rules: rules.leak(), catalogue: (!places.is_empty()).then(extended), analyzers })
    }

    pub fn catalogue(self) -> &'static Catalogue {
        self.catalogue.unwrap_or_else(catalogue::built_in)
    }

    /// The codes of the built-in rules, and then of these. The catalogue has the others.
    pub fn rule_codes(self) -> impl Iterator<Item = &'static Code> {
        let of_specs = self.analyzers.into_iter().flat_map(Analyzers::codes);
        super::codes().chain(self.rules.iter().map(|rule| rule.code)).chain(of_specs)
    }

    /// Every code that a finding can have.
    pub fn ids(self) -> impl Iterator<Item = &'static str> {
        self.rule_codes().map(|code| code.id).chain(self.catalogue().codes())
    }

    /// Rules read whole objects, which only the input has. So all snapshots are judged at once, in two passes over it.
    pub fn judge<'a>(self, snapshots: &'a [Snapshot], sources: Sources<'a>) -> Result<Judged<'a>, Error> {
        let worlds: Vec<_> = snapshots.iter().map(|snapshot| World::of(snapshot, self.rules)).collect();
        let verdicts = evaluate::all(self.rules, &worlds, sources)?;
        Ok(Judged { catalogue: self.catalogue, sources, verdicts: snapshots.iter().zip(verdicts).collect() })
    }

    /// Runs the analyzers of specs, which judge the present and have no history. None without a spec.
    pub fn check(self, snapshot: &Snapshot, sources: Sources) -> Result<Option<Checked>, Error> {
        self.analyzers.map(|analyzers| analyzers.check(snapshot, sources)).transpose()
    }

    /// As [`Self::judge`], with the findings of specs among those of the last snapshot.
    #[cfg_attr(not(feature = "tables"), expect(dead_code))]
    pub fn judge_with_specs<'a>(self, snapshots: &'a [Snapshot], sources: Sources<'a>) -> Result<Judged<'a>, Error> {
        let mut judged = self.judge(snapshots, sources)?;
        if let Some(last) = snapshots.last()
            && let Some(checked) = self.check(last, sources)?
        {
            judged.verdicts.push((last, Verdict { gaps: checked.gaps(), findings: checked.findings }));
        }
        Ok(judged)
    }

    /// Judges manifests, as they would stand among the objects of a cluster if there is one.
    pub fn review(self, manifests: &[Found<Manifest>], live: &Snapshot, sources: Sources) -> Result<Verdict, Error> {
        let worlds = [World::after(manifests, live, self.rules)];
        let mut verdict = evaluate::all(self.rules, &worlds, sources)?.pop().unwrap_or_default();
        let reason = "they judge a cluster and not manifests; give the spec to `inquest analyze`";
        verdict.gaps.extend(self.analyzers.map(|_| Gap::new("the analyzers of the spec", reason)));
        Ok(verdict)
    }
}

/// What a pack found in each of some snapshots.
pub struct Judged<'a> {
    catalogue: Option<&'static Catalogue>,
    sources: Sources<'a>,
    verdicts: Vec<(&'a Snapshot, Verdict)>,
}

impl Rules for Judged<'_> {
    fn catalogue(&self) -> Option<&'static Catalogue> {
        self.catalogue
    }

    fn meeting(&self, condition: &SubjectCondition, snapshot: &Snapshot) -> Option<Vec<Subject>> {
        let rules = [as_rule(condition).ok()?];
        let verdict = evaluate::all(&rules, &[World::of(snapshot, &rules)], self.sources).ok()?.pop()?;
        Some(verdict.findings.into_iter().map(|finding| finding.subject).collect())
    }

    fn check(&self, facts: &Facts, verdict: &mut Verdict) {
        for (_, own) in self.verdicts.iter().filter(|(snapshot, _)| std::ptr::eq(*snapshot, facts.snapshot)) {
            verdict.add(own.findings.iter().cloned());
            verdict.gaps.extend(own.gaps.iter().cloned());
        }
    }
}
