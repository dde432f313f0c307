//! A condition is one entry of an object's `status.conditions`. All kinds share this type.

use jiff::Timestamp;
use serde::Deserialize;

use super::{Meta, Str, Word};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: Word,
    pub status: Word,
    pub reason: Word,
    pub message: Str,
    pub last_transition_time: Option<Timestamp>,
    pub last_heartbeat_time: Option<Timestamp>,
    pub last_update_time: Option<Timestamp>,
    pub observed_generation: u64,
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    /// False if it states that it speaks of an earlier generation of the object.
    pub fn is_current(&self, object: &Meta) -> bool {
        self.observed_generation == 0 || self.observed_generation >= object.generation
    }

    /// Whether its reason says that not being ready is meant.
    pub fn is_on_purpose(&self) -> bool {
        const WORDS: [&str; 9] = [
            "suspend",
            "disabled",
            "paused",
            "stopped",
            "hibernat",
            "scaledtozero",
            "notraffic",
            "completed",
            "vminotexists",
        ];
        let reason = self.reason.to_lowercase();
        WORDS.iter().any(|word| reason.contains(word))
    }

    /// Its message or, without one, its reason.
    pub fn words(&self) -> &str {
        if self.message.is_empty() { &self.reason } else { &self.message }
    }
}

/// The condition of a type, with its index for citing it.
pub fn condition<'a>(conditions: &'a [Condition], wanted: &str) -> Option<(usize, &'a Condition)> {
    conditions.iter().enumerate().find(|(_, condition)| condition.r#type == wanted)
}
