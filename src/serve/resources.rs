//! This module lists the resource types that are served. Types without objects are among them, so that a client hears
//! that there are none, or that they were not collected.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::browse::{Definition, ResourceType};
use crate::model::{Snapshot, kinds};

/// Every cluster has these, so asking for one that was not collected must not look like a spelling mistake.
/// Each is a group, its version, and its kinds. A kind of the kind table takes its scope and short names from there;
/// for the others a `*` marks one outside namespaces, and a short name follows a `=`.
const BUILT_IN: &[(&str, &str, &str)] = &[
    ("", "v1", "Pod ReplicationController Service Endpoints Event Node Namespace ConfigMap Secret ServiceAccount"),
    ("", "v1", "ResourceQuota LimitRange PersistentVolume PersistentVolumeClaim PodTemplate *ComponentStatus=cs"),
    ("apps", "v1", "DaemonSet Deployment ReplicaSet StatefulSet ControllerRevision"),
    ("autoscaling", "v2", "HorizontalPodAutoscaler"),
    ("batch", "v1", "CronJob Job"),
    ("apiregistration.k8s.io", "v1", "APIService"),
    ("certificates.k8s.io", "v1", "*CertificateSigningRequest=csr"),
    ("networking.k8s.io", "v1", "Ingress IngressClass NetworkPolicy"),
    ("policy", "v1", "PodDisruptionBudget"),
    ("rbac.authorization.k8s.io", "v1", "Role RoleBinding *ClusterRole *ClusterRoleBinding"),
    ("storage.k8s.io", "v1", "StorageClass VolumeAttachment CSIDriver CSINode CSIStorageCapacity"),
    ("admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration MutatingWebhookConfiguration"),
    ("admissionregistration.k8s.io", "v1", "*ValidatingAdmissionPolicy *ValidatingAdmissionPolicyBinding"),
    ("apiextensions.k8s.io", "v1", "CustomResourceDefinition"),
    ("scheduling.k8s.io", "v1", "*PriorityClass=pc"),
    ("coordination.k8s.io", "v1", "Lease"),
    ("node.k8s.io", "v1", "*RuntimeClass"),
    ("discovery.k8s.io", "v1", "EndpointSlice"),
];

pub struct ServedType {
    pub of: ResourceType,
    pub version: String,
    pub short_names: Vec<String>,
    /// For each object, the values that a field selector can ask for.
    pub selectable: OnceLock<Vec<Vec<String>>>,
}

impl ServedType {
    fn new(group: &str, kind: &str, is_namespaced: bool, version: &str) -> Self {
        let known = kinds::named(kind).filter(|known| known.group == group);
        let of = ResourceType {
            kind: kind.into(),
            group: group.into(),
            plural: known.map_or_else(|| kinds::plural_of(kind), |known| known.plural.into()),
            is_namespaced: known.map_or(is_namespaced, |known| known.namespaced),
            coverage_key: kind.into(),
            ..ResourceType::default()
        };
        let short_names = known.iter().flat_map(|known| known.aliases).map(|&alias| alias.into()).collect();
        Self { of, version: version.into(), short_names, selectable: OnceLock::new() }
    }

    pub fn api_version(&self) -> String {
        if self.of.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.of.group, self.version) }
    }

    /// Whether `kubectl get all` lists it.
    pub fn is_in_all(&self) -> bool {
        let kind = &*self.of.coverage_key;
        kinds::WORKLOADS.contains(&kind) || matches!(kind, "Pod" | "Service" | "HorizontalPodAutoscaler")
    }

    fn define(&mut self, definition: &Definition) {
        self.of.plural.clone_from(&definition.names.plural);
        self.of.versions.clone_from(&definition.versions);
        if !definition.names.short_names.is_empty() {
            self.short_names.clone_from(&definition.names.short_names);
        }
    }
}

/// The built-in types come first.
pub fn all(snapshot: &Snapshot, definitions: &[Definition]) -> Vec<ServedType> {
    let mut resources: Vec<_> = built_in().collect();
    add_objects(&mut resources, snapshot);
    for definition in definitions {
        let (group, names) = (&definition.group, &definition.names);
        let is_defined = |own: &&mut ServedType| {
            own.of.group == *group && (own.of.kind == names.kind || own.of.plural == names.plural)
        };
        match resources.iter_mut().find(is_defined) {
            Some(resource) => resource.define(definition),
            None => resources.push(without_objects(definition)),
        }
    }
    for recorded in snapshot.coverage.kinds() {
        // A manifest names a type as kubectl does, unless the kind table has it.
        if let Some(resource) = resources.iter_mut().find(|own| own.of.resource() == recorded) {
            resource.of.coverage_key = recorded.into();
        }
    }
    resources
}

fn built_in() -> impl Iterator<Item = ServedType> {
    BUILT_IN.iter().flat_map(|(group, version, kinds)| {
        kinds.split(' ').map(|entry| {
            let (kind, short) = entry.split_once('=').map_or((entry, None), |(kind, short)| (kind, Some(short)));
            let mut resource = ServedType::new(group, kind.trim_start_matches('*'), !kind.starts_with('*'), version);
            if resource.short_names.is_empty() {
                resource.short_names.extend(short.map(String::from));
            }
            resource
        })
    })
}

fn add_objects(resources: &mut Vec<ServedType>, snapshot: &Snapshot) {
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for object in snapshot.objects() {
        by_type.entry((object.group().to_owned(), object.kind)).or_default().push(object);
    }
    for ((group, key), objects) in by_type {
        // A namesake of a built-in kind carries its group.
        let kind = key.split('.').next().unwrap_or(&key);
        let index =
            resources.iter().position(|own| own.of.group == group && own.of.kind == kind).unwrap_or_else(|| {
                let is_namespaced = objects.iter().any(|object| !object.namespace().is_empty());
                resources.push(ServedType::new(&group, kind, is_namespaced, "v1"));
                resources.len() - 1
            });
        (resources[index].of.coverage_key, resources[index].of.objects) = (key.to_string(), objects);
    }
}

/// The collector keeps only a definition's name, which does not tell the kind.
fn without_objects(definition: &Definition) -> ServedType {
    let (names, name) = (&definition.names, format!("{}.{}", definition.names.plural, definition.group));
    let known = kinds::lookup(&name).map(|known| known.name);
    let kind = known.unwrap_or(if names.kind.is_empty() { &names.plural } else { &names.kind });
    let version = definition.versions.first().map_or("v1", |version| &version.name);
    let mut resource = ServedType::new(&definition.group, kind, true, version);
    resource.define(definition);
    resource.of.coverage_key = known.map_or(name, String::from);
    resource
}
