//! These are the fields of `metadata` that rules read, with who wrote which field and when.

use std::fmt;

use jiff::Timestamp;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Labels, List, Present, Str, Word, shared};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: Str,
    /// Empty for cluster-scoped objects.
    pub namespace: Word,
    pub uid: Str,
    pub resource_version: Str,
    pub generation: u64,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
    pub labels: Labels,
    pub annotations: Labels,
    #[serde(deserialize_with = "shared::part")]
    pub owner_references: List<Reference>,
    pub finalizers: List<Str>,
    pub managed_fields: List<Write>,
    /// kubectl printed it as a row or a description, which has no UID.
    pub pasted: bool,
}

impl Meta {
    /// The managing owner, or the first one when none is marked as the controller.
    pub fn owner(&self) -> Option<&Reference> {
        let owners = &self.owner_references;
        owners.iter().find(|owner| owner.controller).or(owners.first())
    }

    /// False for a manifest: only an API server sets these fields.
    pub fn is_live(&self) -> bool {
        self.pasted || !self.uid.is_empty() || !self.resource_version.is_empty() || self.creation_timestamp.is_some()
    }

    /// The latest write that owns `spec.<field>`, with its index in `managedFields`.
    pub fn writer_of(&self, field: &str) -> Option<(usize, &Write)> {
        let writes = self.managed_fields.iter().enumerate();
        writes.filter(|(_, write)| write.fields.spec.contains(field)).max_by_key(|(_, write)| write.time)
    }
}

/// An owner reference, an event's object, or an endpoint's target.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reference {
    pub kind: Word,
    pub namespace: Word,
    pub name: Str,
    pub uid: Str,
    pub controller: bool,
    /// In an event about a pod, the container: `spec.containers{NAME}`.
    pub field_path: Word,
}

/// One `managedFields` entry. Its time is that of the manager's last write to any of its fields.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct Write {
    pub manager: Word,
    pub subresource: Word,
    pub time: Option<Timestamp>,
    #[serde(rename = "fieldsV1")]
    pub fields: OwnedFields,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct OwnedFields {
    #[serde(rename = "f:metadata")]
    pub metadata: FieldNames,
    #[serde(rename = "f:spec")]
    pub spec: FieldNames,
    /// Of a ConfigMap or a Secret.
    #[serde(rename = "f:data")]
    pub data: Option<Present>,
}

impl Write {
    /// Who wrote one of its fields and when, claiming no more than the entry proves.
    pub fn describe(&self) -> String {
        let bound = if self.owns_one_field() { "at" } else { "at or before" };
        let when = self.time.map(|time| format!(" {bound} {}", super::clock::long(time)));
        format!("written by {}{}", self.manager, when.unwrap_or_default())
    }

    /// Whether the entry's time is exactly that of one field's write.
    pub fn owns_one_field(&self) -> bool {
        self.fields.metadata.iter().chain(self.fields.spec.iter()).count() == 1
    }
}

/// The direct children of a `fieldsV1` node, without their `f:` prefix, joined by spaces.
#[derive(Debug, Default, Clone)]
pub struct FieldNames(Word);

impl FieldNames {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator(' ')
    }

    pub fn contains(&self, field: &str) -> bool {
        self.iter().any(|name| name == field)
    }
}

impl<'de> Deserialize<'de> for FieldNames {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Names;
        impl<'de> Visitor<'de> for Names {
            type Value = FieldNames;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map of managed fields")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<FieldNames, A::Error> {
                let mut names = String::with_capacity(256);
                while let Some((key, IgnoredAny)) = map.next_entry::<Str, _>()? {
                    names.extend(key.strip_prefix("f:").into_iter().flat_map(|name| [name, " "]));
                }
                Ok(FieldNames(names.as_str().into()))
            }
        }
        deserializer.deserialize_map(Names)
    }
}
