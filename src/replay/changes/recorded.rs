//! This module finds the changes that an audit log or a watch recorded. A write that made a difference between two
//! snapshots gives that difference its time and its actor. Any other write is a change of its own.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::SignedDuration;

use super::seen::ObservedChange;
use crate::model::*;

/// A watch hears of a write no later than this.
const WATCH_DELAY: SignedDuration = SignedDuration::from_secs(10);
/// A request is logged, and stored in `managedFields`, within this time.
pub const SAME_WRITE: SignedDuration = SignedDuration::from_secs(2);

pub fn merge(snapshots: &[Snapshot], compared: Vec<(usize, ObservedChange)>) -> Vec<ObservedChange> {
    let accepted = snapshots.iter().enumerate().flat_map(|(index, snapshot)| {
        let calls = snapshot.journal.calls.iter();
        calls
            .filter(|call| !call.is_refused && !matches!(call.part, Subresource::Status | Subresource::Binding))
            .map(move |call| (index, call))
    });
    let is_of_interest: HashSet<&Subject> = (compared.iter().map(|(_, seen)| &seen.change.subject))
        .chain(accepted.clone().filter(|(_, call)| !call.is_routine()).map(|(_, call)| &*call.subject))
        .collect();
    let mut by_subject: HashMap<&Subject, Vec<(usize, &Call)>> = HashMap::default();
    for (index, call) in accepted.clone().filter(|(_, call)| is_of_interest.contains(&*call.subject)) {
        let own = by_subject.entry(&call.subject).or_default();
        let is_audited =
            |(_, other): &(usize, &Call)| !other.is_watched() && call.time.duration_since(other.time) < WATCH_DELAY;
        if !(call.is_watched() && own.last().is_some_and(is_audited)) {
            own.push((index, call));
        }
    }

    let (mut all, mut attributed) = (Vec::new(), HashSet::default());
    for (compared_with, mut seen) in compared {
        let own = by_subject.get(&seen.change.subject).map_or(&[][..], Vec::as_slice);
        let between = &own[own.partition_point(|(index, _)| *index <= compared_with)
            ..own.partition_point(|(index, _)| *index <= seen.index)];
        let candidates = candidates(&seen.change, between);
        let says_more = |call: &&Call| call.detail.is_some() || seen.change.subject.is_config();
        match candidates[..] {
            // Each write is listed with its details, so their sum is not needed.
            [_, _, ..] if candidates.iter().all(says_more) => continue,
            [only] if seen.change.fields == ["data"] && only.detail.is_some() => continue,
            [.., call] if candidates.len() == 1 || seen.change.when.time.as_second() == call.time.as_second() => {
                attributed.insert(call.origin);
                attribute(&mut seen.change, call);
                seen.call = Some(call.clone());
            }
            _ => {}
        }
        all.push(seen);
    }
    let unattributed =
        by_subject.into_values().flatten().filter(|(_, call)| !call.is_routine() && !attributed.contains(&call.origin));
    let changed = unattributed.filter(|(_, call)| call.detail.as_ref().is_none_or(|detail| !detail.is_idle));
    for (index, call) in changed.sorted_by_key(|(_, call)| (call.time, call.origin)) {
        let change = explained_by(&snapshots[index..], of_call(call), call);
        all.push(ObservedChange { index, change, is_derived: false, call: Some(call.clone()) });
    }
    all
}

/// The writes that can have made a difference, as far as they can be told from the others.
fn candidates<'a>(change: &Change, calls: &[(usize, &'a Call)]) -> Vec<&'a Call> {
    let fits = |call: &&Call| match (change.action, action(call)) {
        (Action::Recreated, action) => action == Action::Created,
        (Action::Changed, Action::Changed) if call.detail.is_some() && !call.is_routine() => call
            .fields()
            .iter()
            .cartesian_product(&change.fields)
            .any(|(written, changed)| fields_overlap(written, changed)),
        (ours, theirs) => ours == theirs,
    };
    // Where the object dates its manager's write and no record is of that moment, the records missed the write.
    let is_then = |(_, call): &(usize, &Call)| call.time.duration_since(change.when.time).abs() <= SAME_WRITE;
    let is_missed = change.action == Action::Changed && change.by.is_some() && !calls.iter().any(is_then);
    let may_be_it = |call: &&Call| !is_missed || call.detail.is_some() || call.is_watched();
    let fitting = calls.iter().map(|(_, call)| *call).filter(fits).filter(may_be_it).collect_vec();
    if change.action == Action::Deleted {
        // A pod is deleted twice: by whoever wants it gone, and then by its kubelet.
        return fitting.into_iter().take(1).collect();
    }
    let by_tool = fitting.iter().copied().filter(|call| change.by.as_deref() == Some(&call.caller.tool)).collect_vec();
    let by_person = fitting.iter().copied().filter(|call| !call.is_routine()).collect_vec();
    let is_detailed =
        !by_person.is_empty() && by_person.iter().all(|call| call.detail.is_some() || call.subject.is_config());
    if is_detailed {
        by_person
    } else {
        [by_tool, by_person, fitting].into_iter().find(|calls| !calls.is_empty()).unwrap_or_default()
    }
}

/// An eviction is a `create` call, and deletes its pod.
pub fn action(call: &Call) -> Action {
    match (call.verb, call.part) {
        (Verb::Delete, _) | (_, Subresource::Eviction) => Action::Deleted,
        (Verb::Create, Subresource::Object) => Action::Created,
        _ => Action::Changed,
    }
}

fn attribute(change: &mut Change, call: &Call) {
    let stated = |text: &Str| (!text.is_empty()).then(|| text.to_string());
    let Caller { actor, impersonator, tool, .. } = &*call.caller;
    change.when = call.when();
    (change.actor, change.impersonator) = (stated(actor), stated(impersonator));
    change.by = change.by.take().filter(|_| call.is_watched()).or(stated(tool));
    change.evidence.retain(|cited| call.is_watched() || !cited.field.starts_with("metadata.managedFields"));
    change.evidence.push(call.cite(if call.is_watched() { Call::VERB } else { Call::USER }));
}

/// A write by itself, in the words of its bodies if it has any.
pub fn of_call(call: &Call) -> Change {
    let mut change = Change::new(Subject::clone(&call.subject), action(call), call.when());
    let stated = call
        .detail
        .as_ref()
        .map(|detail| detail.summary.as_str())
        .filter(|summary| !summary.is_empty() && !call.is_refused);
    let plain = match (call.part, call.verb) {
        (Subresource::Status, _) => "status written",
        (Subresource::Scale, _) => "scaled",
        (Subresource::Binding, _) => "bound to a node",
        (Subresource::Eviction, _) => "evicted",
        (Subresource::Object, Verb::Delete) if call.subject.name.is_empty() => "deleted, as a whole collection",
        (Subresource::Object, _) => change.action.as_str(),
    };
    change.summary = stated.unwrap_or(plain).into();
    change.fields = if call.part == Subresource::Scale { vec!["spec.replicas".into()] } else { call.fields().to_vec() };
    change.evidence = call.detail.iter().flat_map(|detail| detail.proof.iter().cloned()).collect();
    change.evidence.extend((change.evidence.is_empty() && !call.is_watched()).then(|| call.cite(Call::VERB)));
    attribute(&mut change, call);
    change
}

/// A write without a body may still be the last one that its object remembers, and then the object tells its fields.
fn explained_by(later: &[Snapshot], mut change: Change, call: &Call) -> Change {
    let Some(snapshot) = later.iter().find(|snapshot| snapshot.rebuilt.is_none()) else { return change };
    if change.action != Action::Changed || !change.fields.is_empty() {
        return change;
    }
    let is_then =
        |time: Option<jiff::Timestamp>| time.is_some_and(|time| time.as_second().abs_diff(call.time.as_second()) <= 1);
    let (kind, namespace, name) = (&call.subject.kind, call.subject.namespace(), &call.subject.name);
    let template = find(&snapshot.workloads, kind, namespace, name).map(|workload| (workload, workload.template()));
    if let Some((workload, template)) = template
        && call.caller.tool == "kubectl-rollout"
        && is_then(template.metadata.annotations.get(RESTARTED_AT).and_then(|time| time.parse().ok()))
    {
        let field = format!("{}.metadata.annotations.{RESTARTED_AT}", workload.template_field());
        change.evidence.push(workload.cite(&field));
        return Change { summary: "restarted".into(), fields: vec![field], ..change };
    }
    each_list!(snapshot => |list| if let Some(object) = find(list, kind, namespace, name) {
        let writes = object.meta().managed_fields.iter().filter(|write| write.manager == call.caller.tool && is_then(write.time));
        change.fields.extend(writes.flat_map(|write| write.fields.spec.iter()).map(|field| format!("spec.{field}")));
    });
    if let [field] = &change.fields[..] {
        change.summary = format!("{field} written");
    }
    change
}
