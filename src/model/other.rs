//! [`Other`] holds an object of any kind that has no type of its own.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Condition, List, Meta, Resource, Str, lenient};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Other {
    pub api_version: Str,
    pub metadata: Meta,
    #[serde(deserialize_with = "status_of_any_shape")]
    pub status: OtherStatus,
    /// The whole object if the table of kinds says so, and otherwise null.
    #[serde(skip)]
    pub body: Value,
}

#[derive(Debug, Default, Clone)]
pub struct OtherStatus {
    pub conditions: List<Condition>,
    pub observed_generation: u64,
}

impl Resource for Other {
    fn meta(&self) -> &Meta {
        &self.metadata
    }

    fn conditions(&self) -> &[Condition] {
        &self.status.conditions
    }

    fn stated_group(&self) -> &str {
        self.api_version.rsplit_once('/').map_or("", |(group, _)| group)
    }
}

/// A custom resource's status can be anything, and an unusual one must not make the object unreadable.
fn status_of_any_shape<'de, D: Deserializer<'de>>(deserializer: D) -> Result<OtherStatus, D::Error> {
    let status = Value::deserialize(deserializer)?;
    let conditions = status["conditions"].as_array().into_iter().flatten();
    Ok(OtherStatus {
        conditions: conditions.map(|condition| lenient::from_value(condition).unwrap_or_default()).collect(),
        observed_generation: lenient::from_value(&status["observedGeneration"]).unwrap_or_default(),
    })
}
