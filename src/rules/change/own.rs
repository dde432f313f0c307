//! Finds the suspect change to a failing workload itself: a revision of its pod template, or its replica count.

use itertools::Itertools;
use jiff::Timestamp;

use super::bearing::{self, SuspectFields};
use super::trouble::FailingWorkload;
use super::way_back;
use crate::changes::revisions::Revision;
use crate::changes::{Author, Edit, Wholes, scalings, spell};
use crate::facts::Facts;
use crate::model::*;

/// A revision that rolled out fully and is older than this is no longer a suspect.
const SUSPECT_FOR: i64 = 24 * 3600;
/// Changes within this many seconds are parts of one deploy.
const ONE_DEPLOY: i64 = 10;
/// The lines of this many edits are cited.
const MOST_CITED: usize = 2;

/// A change that may have caused a fault.
pub struct Suspect {
    /// Such as `revision 7, 4m before the capture, by helm: image changed from a:1 to a:2`.
    pub text: String,
    pub time: Option<Timestamp>,
    pub evidence: Vec<Evidence>,
    pub way_back: Option<Fix>,
    /// The trouble came with it, so putting it back is the first thing to try.
    is_prime: bool,
}

impl Suspect {
    /// Of two changes before the trouble the later is the closer to it, unless one deploy made both.
    pub fn is_before(&self, other: Option<Timestamp>) -> bool {
        self.time.zip(other).is_none_or(|(own, other)| clock::seconds_between(own, other) > ONE_DEPLOY)
    }

    pub fn name_on(self, finding: &mut Finding) {
        let place = if self.is_prime { 0 } else { finding.fix.len() };
        finding.fix.splice(place..place, self.way_back);
        finding.details.push(Detail { label: "change", text: self.text });
        finding.evidence.extend(self.evidence);
    }
}

pub fn suspect(facts: &Facts, wholes: &Wholes, trouble: &FailingWorkload, finding: &Finding) -> Option<Suspect> {
    let suspects = [scaling(facts, trouble, finding), revision(facts, wholes, trouble, finding)];
    suspects.into_iter().flatten().max_by_key(|suspect| (suspect.is_prime, suspect.time))
}

/// Whether the latest revision is young, or has never worked.
pub fn is_worth_reading(facts: &Facts, revisions: &[Revision]) -> bool {
    matches!(revisions, [.., _, latest] if latest.is_down() || is_young(facts, latest))
}

fn is_young(facts: &Facts, revision: &Revision) -> bool {
    facts.age(revision.began.map(|began| began.time)).is_some_and(|age| age < SUSPECT_FOR)
}

/// A revision, with the one before it and what it changed of the fields in question.
pub struct RevisionStep<'r> {
    pub old: &'r Revision,
    pub new: &'r Revision,
    pub edits: Vec<Edit>,
}

impl<'r> RevisionStep<'r> {
    /// Walks back past revisions that changed nothing of interest, such as restarts, and past those that fail too.
    pub fn find(revisions: &'r [Revision], bearing: &SuspectFields, wholes: &Wholes) -> Option<Self> {
        let between = |old: &Revision, new: &Revision| {
            new.edits_since(old, wholes).into_iter().filter(|edit| bearing.admits(edit)).collect_vec()
        };
        let latest = revisions.last()?;
        let mut steps = revisions.iter().rev().tuple_windows();
        let (new, old) = steps.find(|(_, old)| !old.is_down() && !between(old, latest).is_empty())?;
        Some(Self { old, new, edits: between(old, new) }).filter(|step| !step.edits.is_empty())
    }

    pub fn suspect(&self, facts: &Facts, workload: &Found<Workload>) -> Suspect {
        let Self { old, new, edits } = self;
        let author = new.author(facts, workload);
        let name = if new.is_rollback { format!("{} (a rollback)", new.name()) } else { new.name() };
        let mut evidence =
            edits.iter().take(MOST_CITED).flat_map(|edit| edit.cite(&old.record, &new.record)).collect_vec();
        if evidence.is_empty() {
            evidence.push(new.record.cite("metadata.name"));
        }
        let text = format!("{name}{}: {}", circumstances(facts, new.began, author.as_ref()), spell(edits));
        evidence.extend(author.map(|author| author.evidence));
        let way_back = Some(way_back::of_revision(workload, old, new));
        Suspect { text, time: new.began.map(|began| began.time), evidence, way_back, is_prime: true }
    }
}

fn revision(facts: &Facts, wholes: &Wholes, trouble: &FailingWorkload, finding: &Finding) -> Option<Suspect> {
    let (bearing, all) = (SuspectFields::of(finding), &trouble.revisions[..]);
    if trouble.is_explained && matches!(bearing, SuspectFields::AnyField) || !is_worth_reading(facts, all) {
        return None;
    }
    // Where only pods of an older revision fail, the latest one may be the cure.
    let failing = all.iter().rposition(|revision| revision.ready < revision.pods);
    let up_to = failing.filter(|_| finding.effect == Effect::PodsFail).map_or(all.len(), |index| index + 1);
    let step = RevisionStep::find(&all[..up_to], &bearing, wholes)?;
    let began = step.new.began;
    let progress = condition(&trouble.workload.status.conditions, "Progressing");
    let has_worked = progress.is_some_and(|(_, progress)| progress.reason == "NewReplicaSetAvailable");
    // Only a Deployment says whether its rollout ever finished. Of the others, the old pods that remain tell.
    let is_unfinished = if trouble.workload.kind == "Deployment" { !has_worked } else { step.old.ready > 0 };
    let has_never_worked = is_unfinished && all[up_to - 1].is_down();
    if !has_never_worked && !is_young(facts, step.new) || began.is_some_and(|began| trouble.precedes(began)) {
        return None;
    }
    let came_with_it = has_never_worked || began.is_some_and(|began| trouble.may_follow(facts, began));
    // A rollback replaces the pods, and a server that cannot save would lose what it holds.
    let may_lose_data = finding.reason == Some(Reason::DependencyReadOnly);
    let suspect = step.suspect(facts, trouble.workload);
    Some(Suspect {
        // Somebody has already chosen to leave the revision before a rollback.
        is_prime: came_with_it && !step.new.is_rollback && !may_lose_data,
        way_back: suspect.way_back.filter(|_| up_to == all.len()),
        ..suspect
    })
}

/// More pods can use up what is limited, also at a server that they call. Fewer pods can be too few for the load.
fn scaling(facts: &Facts, trouble: &FailingWorkload, finding: &Finding) -> Option<Suspect> {
    let is_shortage = bearing::is_shortage(finding);
    let may_be_overloaded =
        !trouble.is_explained && matches!(SuspectFields::of(finding), SuspectFields::AnyField | SuspectFields::Memory);
    let is_server = finding.reason == Some(Reason::DependencyConnections);
    let clients = finding.related.iter().filter(|_| is_server).filter_map(|client| facts.workload(client));
    let fitting = |workload| {
        let scaling = scalings::latest(facts, workload)?;
        let fits =
            if scaling.to > scaling.from { is_shortage } else { may_be_overloaded && scaling.to > 0 && !is_server };
        (fits && trouble.may_follow(facts, scaling.when)).then_some((workload, scaling))
    };
    let (workload, scaling) = [trouble.workload].into_iter().chain(clients).find_map(fitting)?;
    let author = scaling.when.earliest().and_then(|time| Author::of(facts, workload, "replicas", time));
    let circumstances = circumstances(facts, Some(scaling.when), author.as_ref());
    Some(Suspect {
        text: format!(
            "{} was scaled{circumstances}: replicas changed from {} to {}",
            workload.subject(),
            scaling.from,
            scaling.to
        ),
        time: Some(scaling.when.time),
        way_back: Some(way_back::of_scaling(workload, &scaling)),
        // Whoever added pods wants them, so making room comes before taking them away.
        is_prime: scaling.to < scaling.from,
        evidence: scaling.evidence.into_iter().chain(author.map(|author| author.evidence)).collect(),
    })
}

/// `, 4m before the capture, by helm`, with as much of that as is known.
fn circumstances(facts: &Facts, when: Option<When>, author: Option<&Author>) -> String {
    let age = when.and_then(|when| {
        let bound = if when.precision == Precision::Exact { "" } else { "at least " };
        let age = facts.age(Some(when.time)).filter(|age| *age > 0)?;
        Some(format!("{bound}{} before the capture", clock::duration(age)))
    });
    age.into_iter().chain(author.and_then(Author::phrase)).map(|part| format!(", {part}")).collect()
}
