//! This module finds what differs between two snapshots, object by object, for `diff`.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use itertools::{EitherOrBoth, Itertools};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::timeline::Filter;
use super::{changes, versions};
use crate::changes::{Comparison, Difference, FieldSet};
use crate::input::reread::Sources;
use crate::input::{Error, yaml};
use crate::mask;
use crate::model::*;
use crate::wording::words::some;

/// The output of `diff`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Diff {
    pub schema_version: u32,
    /// The capture time of the snapshot that is compared from.
    #[schemars(with = "Option<String>")]
    pub from: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub to: Option<Timestamp>,
    /// What people and tools change comes first, then what controllers made of it.
    pub changes: Vec<ObjectChange>,
    /// What could not be compared.
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ObjectChange {
    pub subject: Subject,
    pub action: Action,
    /// The field manager that created it.
    pub by: Option<String>,
    /// Who created or deleted it, where an audit log tells.
    pub actor: Option<String>,
    /// Empty for an object that was created or deleted.
    pub fields: Vec<FieldChange>,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FieldChange {
    /// Such as `spec.template.spec.containers[name=app].image`.
    pub path: String,
    /// Null when it was not set. Secret values read `<redacted>` on both sides.
    pub before: Value,
    pub after: Value,
    /// The field manager that owns it now.
    pub by: Option<String>,
    /// The user or service account, where an audit log tells.
    pub actor: Option<String>,
    /// With an actor, the time of the write. Without, the manager's last write to the object, which is no earlier.
    #[schemars(with = "Option<String>")]
    pub written: Option<Timestamp>,
    pub evidence: Vec<Evidence>,
    /// The path with list indexes, in the newer version or, if it is gone there, in the older.
    #[serde(skip)]
    pub field: String,
}

impl Diff {
    /// With `filter.all`, events and fields that change by themselves count too.
    pub fn new(sources: Sources, before: &Snapshot, after: &Snapshot, filter: &Filter) -> Result<Self, Error> {
        let mut diff = Self { schema_version: 1, from: before.at, to: after.at, changes: Vec::new(), gaps: Vec::new() };
        let (mut pairs, mut unknown, mut unsure) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        each_list!(before, after => |old, new| {
            for pair in old.iter().merge_join_by(new, |old, new| versions::key(old).cmp(&versions::key(new))) {
                let object = *pair.as_ref().reduce(|_, new| new);
                let is_same = pair.as_ref().both().is_some_and(|(old, new)| old.fingerprint == new.fingerprint);
                if is_same && before.rebuilt.is_none() && after.rebuilt.is_none() || object.kind == "Event" && !filter.all || !filter.admits(&object.subject()) {
                    continue;
                }
                if [before, after].iter().any(|side| side.is_unsure_of(|| object.subject())) {
                    unsure.insert(object.subject());
                    continue;
                }
                let is_known = |other: &Snapshot| other.coverage.is_complete(&object.kind, object.namespace());
                let is_newer = before.at.is_some() && object.meta().creation_timestamp > before.at;
                match pair {
                    EitherOrBoth::Both(..) if is_same => {}
                    EitherOrBoth::Both(old, new) => pairs.push((old.erased(), new.erased())),
                    EitherOrBoth::Left(old) if is_known(after) => diff.changes.push(whole(&old.erased(), Action::Deleted)),
                    EitherOrBoth::Right(new) if is_known(before) || is_newer => diff.changes.push(whole(&new.erased(), Action::Created)),
                    EitherOrBoth::Left(_) => drop(unknown.insert((&object.kind, "second", "deleted"))),
                    EitherOrBoth::Right(_) => drop(unknown.insert((&object.kind, "first", "created"))),
                }
            }
        });
        diff.gaps
            .extend([before, after].into_iter().flat_map(|side| &side.gaps).filter(|gap| gap.damage).unique().cloned());
        diff.gaps.extend(unknown.into_iter().map(|(kind, side, verb)| {
            let about = kinds::named(kind).map_or_else(|| kind.to_string(), kinds::Kind::resource);
            Gap::new(
                about,
                format!("not fully collected in the {side} snapshot, so those that it lacks are not called {verb}"),
            )
        }));
        let reason = "the recorded writes do not show its state at both times; `inquest timeline` lists the writes";
        diff.gaps.extend((!unsure.is_empty()).then(|| Gap::new(some(&unsure), reason)));
        diff.compare(sources, &pairs, scope(filter))?;
        diff.compare_records(before, after, filter);
        let is_derived =
            |kind: &str| matches!(kind, "Pod" | "ReplicaSet" | "EndpointSlice" | "Endpoints" | "Lease" | "Event");
        diff.changes.sort_by_cached_key(|change| (is_derived(&change.subject.kind), change.subject.clone()));
        diff.gaps.iter_mut().for_each(|gap| gap.reason = mask::text(&gap.reason).into());
        Ok(diff)
    }

    /// Names the actor of each difference that one of these snapshots' audit entries accounts for.
    pub fn name_actors(&mut self, snapshots: &[Snapshot]) {
        let calls = snapshots.iter().flat_map(|snapshot| &snapshot.journal.calls);
        let calls =
            calls.filter(|call| !call.is_refused && !call.is_watched()).into_group_map_by(|call| &*call.subject);
        for change in &mut self.changes {
            let Some(calls) = calls.get(&change.subject) else { continue };
            let action = if change.action == Action::Recreated { Action::Created } else { change.action };
            let is_it = |call: &&&Call| action != Action::Changed && changes::action(call) == action;
            change.actor = calls.iter().find(is_it).map(|call| call.caller.actor.to_string());
            for field in &mut change.fields {
                let is_last_write = |call: &Call| {
                    field.by.as_deref() == Some(&call.caller.tool)
                        && field.written.is_some_and(|time| time.as_second().abs_diff(call.time.as_second()) <= 1)
                };
                let set_it = |call: &&&Call| match call.detail {
                    Some(_) => call.fields().iter().any(|set| fields_overlap(set, &field.field)),
                    None => is_last_write(call),
                };
                if let Some(call) = calls.iter().rfind(set_it) {
                    (field.actor, field.written) = (Some(call.caller.actor.to_string()), Some(call.time));
                    field.by = Some(call.caller.tool.to_string()).filter(|tool| !tool.is_empty());
                }
            }
        }
    }

    /// Holds the older versions as compact JSON, and compares each newer one as it is read.
    fn compare(&mut self, sources: Sources, pairs: &[(AnyObject, AnyObject)], scope: FieldSet) -> Result<(), Error> {
        let read = |text: &str| yaml::to_value(text, sources.limits).ok();
        let compact = |_, text: &str| {
            let mut value = read(text)?;
            value.get_mut("metadata")?.as_object_mut()?.shift_remove("managedFields");
            Some(value.to_string())
        };
        let older: HashMap<_, _> = sources.map(pairs.iter().map(|(old, _)| old.origin), compact)?.into_iter().collect();
        let by_newer: HashMap<Origin, _> = pairs.iter().map(|pair| (pair.1.origin, pair)).collect();
        let compared = sources.map(by_newer.keys().copied(), |origin, text| {
            let before: Value = serde_json::from_str(older.get(&by_newer[&origin].0.origin)?.as_deref()?).ok()?;
            Some(Comparison::new(&before, &read(text)?, scope))
        })?;
        for (origin, comparison) in compared {
            let (old, new) = by_newer[&origin];
            let Some(comparison) = comparison else {
                self.gaps
                    .push(Gap::damage(new.subject().to_string(), "it differs, and could not be read again to say how"));
                continue;
            };
            let uids = [old, new].map(|object| &object.meta().uid);
            let is_recreated = uids[0] != uids[1] && uids.iter().all(|uid| !uid.is_empty());
            self.gaps.extend(hidden_by_masking(old, new, &comparison));
            let fields = cited(comparison, |is_gone, field| if is_gone { old } else { new }.cite(field));
            if !fields.is_empty() {
                self.changes.push(ObjectChange {
                    fields,
                    ..whole(new, if is_recreated { Action::Recreated } else { Action::Changed })
                });
            }
        }
        Ok(())
    }

    /// gcloud's named records, such as node pools and operations, from the files that both snapshots hold.
    fn compare_records(&mut self, before: &Snapshot, after: &Snapshot, filter: &Filter) {
        fn named(snapshot: &Snapshot) -> BTreeMap<(&str, &str, &str), &Record> {
            let keyed = snapshot.records.iter().filter_map(|record| {
                let file = record.path.rsplit('/').next()?.split('.').next()?;
                Some((
                    (file, record.value["name"].as_str()?, record.value["selfLink"].as_str().unwrap_or_default()),
                    &**record,
                ))
            });
            keyed.collect()
        }
        let (old, new) = (named(before), named(after));
        let [in_old, in_new]: [BTreeSet<&str>; 2] =
            [&old, &new].map(|records| records.keys().map(|key| key.0).collect());
        for pair in old.iter().merge_join_by(&new, |old, new| old.0.cmp(new.0)) {
            let (&(file, name, _), record) = pair.reduce(|_, new| new);
            let subject = Subject::new(file, "", name);
            let (action, fields) = match pair {
                _ if !in_old.contains(file) || !in_new.contains(file) || !filter.admits(&subject) => continue,
                EitherOrBoth::Left(_) => (Action::Deleted, Vec::new()),
                EitherOrBoth::Right(_) => (Action::Created, Vec::new()),
                EitherOrBoth::Both((_, old), (_, new)) => {
                    let comparison = Comparison::new(&old.value, &new.value, scope(filter));
                    (Action::Changed, cited(comparison, |is_gone, field| if is_gone { old } else { new }.cite(field)))
                }
            };
            if action != Action::Changed || !fields.is_empty() {
                self.changes.push(ObjectChange {
                    subject,
                    action,
                    by: None,
                    actor: None,
                    fields,
                    evidence: vec![record.cite("name")],
                });
            }
        }
    }

    pub fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        self.changes.iter_mut().flat_map(|change| {
            change.evidence.iter_mut().chain(change.fields.iter_mut().flat_map(|field| &mut field.evidence))
        })
    }
}

fn whole(object: &AnyObject, action: Action) -> ObjectChange {
    let by = changes::creator(object.meta()).filter(|_| matches!(action, Action::Created | Action::Recreated));
    let evidence = vec![object.cite("metadata.name")];
    ObjectChange {
        subject: object.subject(),
        action,
        by: by.map(Into::into),
        actor: None,
        fields: Vec::new(),
        evidence,
    }
}

fn scope(filter: &Filter) -> FieldSet {
    if filter.all { FieldSet::Everything } else { FieldSet::State }
}

fn cited(comparison: Comparison, cite: impl Fn(bool, &str) -> Evidence) -> Vec<FieldChange> {
    let change = |Difference { path, before, after, field, cited: [old, new], manager, written }| {
        let is_gone = Value::is_null(&after);
        let evidence = if is_gone { old } else { new }.map(|field: String| cite(is_gone, &field)).into_iter().collect();
        FieldChange { path, before, after, by: manager, actor: None, written, evidence, field }
    };
    comparison.changed.into_iter().map(change).collect()
}

/// Says so where an object was written and masking hides whether a value changed.
fn hidden_by_masking(old: &AnyObject, new: &AnyObject, comparison: &Comparison) -> Option<Gap> {
    let (before, after) = (old.meta(), new.meta());
    if !before.resource_version.is_empty() && before.resource_version == after.resource_version {
        return None;
    }
    // The API server counts the changes to a spec, and a pod's variables and arguments never change.
    let has_same_spec = before.uid == after.uid
        && (new.kind == "Pod" || before.generation > 0 && before.generation == after.generation);
    let is_fixed = |path: &&String| {
        path.starts_with("spec") && has_same_spec || new.kind == "ReplicaSet" && after.owner().is_some()
    };
    let paths = comparison
        .unknown
        .iter()
        .filter(|path| !is_fixed(path))
        .map(|path| path.trim_start_matches("spec.template.spec."));
    let paths = paths.collect_vec();
    let reason = match paths[..] {
        [] if new.subject().is_config() && comparison.changed.is_empty() => {
            "it was written between the two, and the input does not hold its values".into()
        }
        [] => return None,
        _ => format!("it was written between the two, and masking hides whether these changed: {}", paths.join(", ")),
    };
    Some(Gap::new(new.subject().to_string(), reason))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Dump, NOW};

    /// How many objects changed, and the gaps, between two collections of a ConfigMap.
    fn compared(version: &str, tag: &str) -> (usize, Vec<Gap>) {
        let flags = |version: &str, tag: &str| {
            format!("{{metadata: {{resourceVersion: '{version}'}}, data: {{mode: '<redacted>#{tag}'}}}}")
        };
        let dump = Dump::new().at("20260904T110000Z").with("ConfigMap", "shop/flags", &flags("1", "ab12-00000001"));
        let written = dump.at(NOW).with("ConfigMap", "shop/flags", &flags(version, tag)).load();
        let snapshots = &written.dataset.snapshots;
        let diff = Diff::new(written.sources(), &snapshots[0], &snapshots[1], &Filter::default()).unwrap();
        (diff.changes.len(), diff.gaps)
    }

    #[test]
    fn a_write_that_masking_hides_is_reported_as_unknown() {
        let (changed, gaps) = compared("2", "cd34-00000002");
        assert!(changed == 0 && gaps[0].reason.ends_with("data.mode"), "{gaps:?}");
        assert_eq!(compared("1", "cd34-00000002"), (0, Vec::new()));
        assert_eq!(compared("2", "ab12-00000002"), (1, Vec::new()));
    }
}
