//! A world holds the objects of one snapshot that rules judge, and those that they can look up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use itertools::Itertools;
use serde_json::Value;

use super::file::Rule;
use super::functions;
use super::kind::KindName;
use crate::input::yaml::refill::Wanted;
use crate::mask;
use crate::model::*;

pub struct Object<'a> {
    pub subject: Subject,
    /// Where it came from, and which of its fields are known.
    pub found: Found<()>,
    /// A manifest's. Others have to be read again.
    pub written: Option<&'a Value>,
}

pub struct World<'a> {
    pub cluster: Cluster<'a>,
    /// For each kind that a rule names, its objects by namespace and name.
    objects: BTreeMap<&'a KindName, Vec<Object<'a>>>,
    /// The capture time, as CEL has it.
    pub now: Option<cel::Value>,
    /// Only the manifests are judged.
    pub is_review: bool,
}

impl<'a> World<'a> {
    pub fn of(snapshot: &'a Snapshot, rules: &'a [Rule]) -> Self {
        let looked_up = rules.iter().flat_map(Rule::expressions).flat_map(|expression| &expression.kinds);
        let kinds = rules.iter().map(|rule| &rule.kind).chain(looked_up);
        let mut objects: BTreeMap<_, _> = kinds.map(|kind| (kind, Vec::new())).collect();
        for (kind, own) in &mut objects {
            each_list!(snapshot => |list| for run in list.chunk_by(|a, b| a.kind == b.kind && a.group() == b.group()) {
                if kind.names(&run[0].kind, run[0].group()) {
                    own.extend(run.iter().map(|found| Object::new(found.subject(), found, None)));
                }
            });
        }
        let now = snapshot.at.and_then(functions::timestamp);
        Self { cluster: Cluster::new(snapshot, &[]), objects, now, is_review: false }
    }

    /// Each manifest takes the place of the live object of its name.
    pub fn after(manifests: &'a [Found<Manifest>], live: &'a Snapshot, rules: &'a [Rule]) -> Self {
        let mut world = Self { is_review: true, ..Self::of(live, rules) };
        let replaced: BTreeSet<_> = manifests.iter().map(|manifest| &manifest.subject).collect();
        for (kind, own) in &mut world.objects {
            own.retain(|object| !replaced.contains(&object.subject));
            for manifest in manifests {
                let version = manifest.body["apiVersion"].as_str().unwrap_or_default();
                if kind.names(&manifest.kind, version.rsplit_once('/').map_or("", |(group, _)| group)) {
                    own.push(Object::new(manifest.subject.clone(), manifest, Some(&manifest.body)));
                }
            }
            own.sort_by(|a, b| a.key().cmp(&b.key()));
        }
        world
    }

    pub fn objects(&self, kind: &KindName) -> &[Object<'a>] {
        self.objects.get(kind).map_or(&[], Vec::as_slice)
    }

    /// Manifests that are checked without a cluster are all there is.
    pub fn shortfall(&self, kind: &KindName, namespace: &str) -> Option<String> {
        kind.shortfall(&self.cluster.coverage, namespace).filter(|_| !(self.is_review && self.cluster.is_empty()))
    }

    /// The logs of a pod, or of a workload's pods.
    pub fn logs(&self, subject: &Subject) -> Vec<&'a Log> {
        let (snapshot, namespace) = (self.cluster.snapshot, subject.namespace());
        match self.cluster.workload(subject) {
            _ if self.is_review => Vec::new(),
            _ if subject.kind == "Pod" => snapshot.logs_of(namespace, &subject.name).iter().collect(),
            Some(workload) => {
                let pods = self.cluster.pods_of_workload(workload);
                pods.iter().flat_map(|pod| snapshot.logs_of(namespace, pod.name())).collect_vec()
            }
            None => Vec::new(),
        }
    }
}

impl<'a> Object<'a> {
    fn new<T>(subject: Subject, found: &Found<T>, written: Option<&'a Value>) -> Self {
        Self { subject, found: found.holding(Default::default()), written }
    }

    pub fn key(&self) -> (&str, &str) {
        (self.subject.namespace(), &self.subject.name)
    }
}

/// A whole object. Conditions read it as it is, and text that is printed reads it masked.
pub struct WholeObject {
    whole: Value,
    masked: OnceLock<Value>,
}

impl WholeObject {
    pub fn new(mut whole: Value, kind: &str) -> Self {
        // An item of a typed list states no kind, and masking goes by it.
        if let Some(fields) = whole.as_object_mut() {
            fields.entry("kind").or_insert(kind.into());
        }
        Wanted::Unmanaged.prune(&mut whole);
        Self { whole, masked: OnceLock::new() }
    }

    pub fn into_value(self) -> Value {
        self.whole
    }

    pub fn value(&self, is_masked: bool) -> &Value {
        let masked = || {
            let mut copy = self.whole.clone();
            mask::value(&mut copy);
            copy
        };
        if is_masked { self.masked.get_or_init(masked) } else { &self.whole }
    }
}
