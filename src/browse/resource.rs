//! This module finds the objects that a word such as `svc`, `deployments.apps` or `widgets` stands for.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::custom::{self, Definition, Version};
use crate::input::reread::Sources;
use crate::input::{Error, yaml};
use crate::mask::pattern;
use crate::model::kinds::{self, Kind, plural_of};
use crate::model::{AnyObject, Found, Snapshot, each_list};

/// Short names of built-in kinds that no rule reads.
const SHORT_NAMES: [(&str, &str); 2] = [("pc", "PriorityClass"), ("csr", "CertificateSigningRequest")];

/// One kind of one API group, with all of its objects in a snapshot.
#[derive(Default)]
pub struct ResourceType {
    pub kind: String,
    pub group: String,
    pub plural: String,
    pub is_namespaced: bool,
    /// The name under which its coverage is recorded.
    pub coverage_key: String,
    /// From its CustomResourceDefinition, if that is in the input.
    pub versions: Vec<Version>,
    /// By namespace and name.
    pub objects: Vec<AnyObject>,
}

impl ResourceType {
    /// `deployment.apps/cart`, as kubectl prints it.
    pub fn qualify(&self, name: &str) -> String {
        format!("{}/{name}", with_group(&self.kind.to_lowercase(), &self.group))
    }

    /// `deployments.apps`
    pub fn resource(&self) -> String {
        with_group(&self.plural, &self.group)
    }

    /// For an item of a typed list, which states none.
    pub fn api_version(&self) -> String {
        if self.group.is_empty() { "v1".into() } else { format!("{}/v1", self.group) }
    }

    fn known(kind: &Kind, snapshot: &Snapshot) -> Self {
        let mut objects = Vec::new();
        each_list!(snapshot => |list| {
            objects.extend(list.iter().filter(|object| object.kind == kind.name).map(Found::erased));
        });
        Self {
            kind: kind.name.into(),
            group: kind.group.into(),
            plural: kind.plural.into(),
            is_namespaced: kind.namespaced,
            coverage_key: kind.name.into(),
            versions: Vec::new(),
            objects,
        }
    }
}

/// A word can name several types, since two groups can have a kind of the same name. An unknown word names none.
pub fn resolve(word: &str, snapshot: &Snapshot, sources: Sources) -> Result<Vec<ResourceType>, Error> {
    let word = word.to_lowercase();
    let word = pattern!(r"\.v\d+(?:(?:alpha|beta)\d+)?(\.|$)").replace(&word, "$1");
    let word = word.trim_end_matches('.');
    let known = kinds::lookup(word);
    let mut types = Vec::from_iter(known.map(|kind| ResourceType::known(kind, snapshot)));
    // As in kubectl, `nodes` are the cluster's, whatever other groups have.
    if known.is_some_and(|kind| !kind.is_custom()) {
        return Ok(types);
    }
    let definitions = custom::definitions(snapshot, sources)?;
    let (name, group) = word.split_once('.').unwrap_or((word, ""));
    let namesakes = others(name, &definitions, snapshot, sources)?;
    types.extend(namesakes.into_iter().filter(|found| known.is_none_or(|kind| kind.group != found.group)));
    types.extend(without_objects(name, &types, &definitions, snapshot));
    types.retain(|found| group.is_empty() || format!("{}.", found.group).starts_with(&format!("{group}.")));
    if types.iter().any(|found| !found.objects.is_empty()) {
        types.retain(|found| !found.objects.is_empty());
    }
    for found in &mut types {
        let defines = |definition: &&Definition| definition.names.kind == found.kind && definition.group == found.group;
        found.versions = definitions.iter().find(defines).map(|own| own.versions.clone()).unwrap_or_default();
    }
    Ok(types)
}

/// The types that go by a name, among those that have objects and are not built in.
fn others(
    name: &str,
    definitions: &[Definition],
    snapshot: &Snapshot,
    sources: Sources,
) -> Result<Vec<ResourceType>, Error> {
    let defined = definitions.iter().filter(|definition| goes_by(definition, name)).collect_vec();
    let is_named = |kind: &&str| {
        let kind = bare(kind);
        kind.eq_ignore_ascii_case(name)
            || plural_of(kind) == name
            || SHORT_NAMES.contains(&(name, kind))
            || defined.iter().any(|definition| definition.names.kind == kind)
    };
    let named: BTreeSet<_> = snapshot.counts().into_keys().filter(is_named).collect();
    let mut objects = Vec::new();
    each_list!(snapshot => |list| {
        objects.extend(list.iter().filter(|object| named.contains(&*object.kind)).map(Found::erased));
    });
    let groups = sources.map(objects.iter().map(|object| object.origin), |_, text| {
        let value = yaml::to_value(text, sources.limits).ok()?;
        Some(value["apiVersion"].as_str()?.rsplit_once('/')?.0.to_string())
    })?;
    let groups: BTreeMap<_, _> = groups.into_iter().collect();
    let by_type = objects
        .into_iter()
        .into_group_map_by(|object| (groups.get(&object.origin).cloned().flatten().unwrap_or_default(), object.kind));
    let types = by_type.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(|((group, key), objects)| {
        let kind = bare(&key).to_string();
        let own = definitions.iter().find(|definition| definition.names.kind == kind && definition.group == group);
        let plural = own.map_or_else(|| plural_of(&kind), |own| own.names.plural.clone());
        // A manifest names it as kubectl does; without one, coverage goes by the kind.
        let listed_as = with_group(&plural, &group);
        let is_in_manifest = snapshot.coverage.kinds().any(|recorded| recorded == listed_as);
        ResourceType {
            is_namespaced: objects.iter().any(|object| !object.namespace().is_empty()),
            coverage_key: if is_in_manifest { listed_as } else { key.to_string() },
            versions: Vec::new(),
            kind,
            group,
            plural,
            objects,
        }
    });
    Ok(types.collect())
}

/// Types that only the manifest or a definition tells of: there are none, or they were not collected.
fn without_objects(
    name: &str,
    found: &[ResourceType],
    definitions: &[Definition],
    snapshot: &Snapshot,
) -> Vec<ResourceType> {
    let short = SHORT_NAMES.iter().find(|(short, _)| *short == name).map(|(_, kind)| *kind);
    let plural = plural_of(short.unwrap_or(name));
    let recorded = snapshot.coverage.kinds().filter_map(|resource| resource.split_once('.'));
    let defined = definitions.iter().filter(|definition| goes_by(definition, name));
    recorded
        .filter(|(own, _)| *own == name || *own == plural)
        .chain(defined.map(|definition| (&*definition.names.plural, &*definition.group)))
        .unique()
        .filter(|(_, group)| !found.iter().any(|found| found.group == *group))
        .map(|(plural, group)| ResourceType {
            group: group.into(),
            plural: plural.into(),
            is_namespaced: true,
            coverage_key: with_group(plural, group),
            ..ResourceType::default()
        })
        .collect()
}

fn goes_by(definition: &Definition, name: &str) -> bool {
    let names = &definition.names;
    [name, &plural_of(name)].contains(&&*names.plural)
        || names.kind.eq_ignore_ascii_case(name)
        || names.short_names.iter().any(|short| short == name)
}

/// Without the group that a namesake of a built-in kind carries.
fn bare(kind: &str) -> &str {
    kind.split_once('.').map_or(kind, |(kind, _)| kind)
}

fn with_group(name: &str, group: &str) -> String {
    if group.is_empty() { name.into() } else { format!("{name}.{group}") }
}
