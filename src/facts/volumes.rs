//! Indexes the PersistentVolumes and StorageClasses, and finds the workloads of their drivers.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Deserialize;

use crate::model::{
    Cluster, Found, Labels, List, Node, NodeSelector, Other, Pod, Reference, Str, Subject, in_namespace, lenient,
};

const ZONE_LABELS: [&str; 2] = ["topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"];

pub struct PersistentVolume<'a> {
    pub object: &'a Found<Other>,
    pub spec: VolumeSpec,
    pub phase: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeSpec {
    pub capacity: Labels,
    pub access_modes: List<Str>,
    pub storage_class_name: Str,
    pub volume_mode: Str,
    pub volume_attributes_class_name: Str,
    pub claim_ref: Option<Reference>,
    pub node_affinity: VolumeAffinity,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct VolumeAffinity {
    pub required: Option<NodeSelector>,
}

impl PersistentVolume<'_> {
    pub fn class(&self) -> &str {
        self.object.metadata.annotations.get(BETA_CLASS).unwrap_or(&self.spec.storage_class_name)
    }

    /// The zones that an older volume states in a label, joined by `__`.
    pub fn zones(&self) -> Option<&str> {
        ZONE_LABELS.iter().find_map(|key| self.object.labels().get(key))
    }

    pub fn reaches(&self, node: &Found<Node>) -> bool {
        let zone = ZONE_LABELS.iter().find_map(|key| node.labels().get(key));
        self.spec.node_affinity.required.as_ref().is_none_or(|affinity| affinity.admits(node))
            && self.zones().zip(zone).is_none_or(|(zones, zone)| zones.split("__").any(|own| own == zone))
    }
}

/// Older than `storageClassName`, and still stronger.
pub(super) const BETA_CLASS: &str = "volume.beta.kubernetes.io/storage-class";

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub object: &'a Found<Other>,
}

impl<'a> Class<'a> {
    /// None if its volumes are made by hand.
    pub fn provisioner(&self) -> Option<&'a str> {
        self.object.body["provisioner"].as_str().filter(|name| *name != "kubernetes.io/no-provisioner")
    }

    pub fn is_manual(&self) -> bool {
        self.object.body["provisioner"].is_string() && self.provisioner().is_none()
    }

    pub fn waits_for_pod(&self) -> bool {
        self.object.body["volumeBindingMode"] == "WaitForFirstConsumer"
    }

    pub fn is_default(&self) -> bool {
        self.object
            .metadata
            .annotations
            .iter()
            .any(|(key, value)| key.ends_with("/is-default-class") && value == "true")
    }
}

pub struct Storage<'a> {
    /// Sorted by name.
    pub volumes: Vec<PersistentVolume<'a>>,
    /// The indexes of those that are not Bound.
    pub(super) spare: Vec<usize>,
    pub classes: Vec<Class<'a>>,
    drivers: Vec<Subject>,
    attachments: HashMap<&'a str, Vec<&'a Found<Other>>>,
}

impl<'a> Storage<'a> {
    pub(super) fn new(cluster: &Cluster<'a>) -> Self {
        let of_kind = |kind| in_namespace(&cluster.snapshot.others, "").iter().filter(move |other| other.kind == kind);
        let read = |object: &'a Found<Other>| PersistentVolume {
            object,
            spec: lenient::from_value(&object.body["spec"]).unwrap_or_default(),
            phase: object.body["status"]["phase"].as_str().unwrap_or_default(),
        };
        let volumes: Vec<_> = of_kind("PersistentVolume").map(read).collect();
        let drivers = cluster.workloads.iter().filter(|workload| {
            workload.kind != "ReplicaSet" && ["csi", "provisioner"].iter().any(|word| workload.name().contains(word))
        });
        let mut attachments = HashMap::<_, Vec<_>>::default();
        for attachment in of_kind("VolumeAttachment") {
            let volume = attachment.body["spec"]["source"]["persistentVolumeName"].as_str();
            attachments.entry(volume.unwrap_or_default()).or_default().push(attachment);
        }
        Self {
            attachments,
            spare: (0..volumes.len()).filter(|&index| volumes[index].phase != "Bound").collect(),
            volumes,
            classes: of_kind("StorageClass").map(|object| Class { object }).collect(),
            drivers: drivers.map(|workload| workload.subject()).collect(),
        }
    }

    pub fn volume(&self, name: &str) -> Option<&PersistentVolume<'a>> {
        self.volumes.binary_search_by_key(&name, |volume| volume.object.name()).ok().map(|index| &self.volumes[index])
    }

    pub fn attachments(&self, volume: &str) -> &[&'a Found<Other>] {
        self.attachments.get(volume).map_or(&[], Vec::as_slice)
    }

    pub fn class(&self, name: &str) -> Option<Class<'a>> {
        self.classes.iter().find(|class| class.object.name() == name).copied()
    }

    /// The workloads that are named after a driver, as `ebs-csi-controller` is after `ebs.csi.aws.com`.
    pub fn workloads_of(&self, driver: &str) -> impl Iterator<Item = &Subject> {
        const COMMON: [&str; 10] =
            ["csi", "com", "io", "org", "k8s", "sigs", "kubernetes", "storage", "driver", "provisioner"];
        self.drivers.iter().filter(move |workload| {
            let mut words = driver.split(['.', '/', '-']).filter(|word| !COMMON.contains(word));
            words.any(|word| workload.name.split('-').any(|own| own == word))
        })
    }
}

/// A generic ephemeral volume's claim is named after the pod and the volume.
pub fn claim_names(pod: &Found<Pod>) -> impl Iterator<Item = Cow<'_, str>> {
    pod.spec.volumes.iter().filter_map(|volume| match &volume.persistent_volume_claim {
        Some(claim) => Some(claim.name.as_str().into()),
        None => volume.ephemeral.as_ref().map(|_| format!("{}-{}", pod.name(), volume.name).into()),
    })
}
