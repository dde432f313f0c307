//! One type reads events from both the core API and `events.k8s.io`, which name their fields differently.

use jiff::Timestamp;
use serde::Deserialize;

use super::{Evidence, Found, Meta, Reference, Str, Subject, Word, resource};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    pub metadata: Meta,
    #[serde(alias = "regarding")]
    pub involved_object: Reference,
    pub r#type: Word,
    pub reason: Word,
    message: Str,
    note: Str,
    #[serde(alias = "deprecatedCount")]
    count: u32,
    #[serde(alias = "deprecatedFirstTimestamp")]
    first_timestamp: Option<Timestamp>,
    #[serde(alias = "deprecatedLastTimestamp")]
    last_timestamp: Option<Timestamp>,
    event_time: Option<Timestamp>,
    series: Option<Series>,
    #[serde(alias = "deprecatedSource")]
    source: Source,
    #[serde(alias = "reportingController")]
    reporting_component: Word,
}
resource!(Event);

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Series {
    count: u32,
    last_observed_time: Option<Timestamp>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
struct Source {
    component: Str,
}

impl Event {
    pub fn text(&self) -> &str {
        let text = if self.message.is_empty() { &self.note } else { &self.message };
        text.strip_prefix("(combined from similar events): ").unwrap_or(text)
    }

    pub fn is_warning(&self) -> bool {
        self.r#type == "Warning"
    }

    pub fn first_seen(&self) -> Option<Timestamp> {
        self.first_timestamp.or(self.event_time).or(self.metadata.creation_timestamp)
    }

    pub fn last_seen(&self) -> Option<Timestamp> {
        let repeated = self.series.as_ref().and_then(|series| series.last_observed_time);
        repeated.or(self.last_timestamp).or_else(|| self.first_seen())
    }

    pub fn count(&self) -> u32 {
        self.series.as_ref().map_or(self.count, |series| series.count).max(1)
    }

    pub fn reporter(&self) -> &str {
        if self.source.component.is_empty() { &self.reporting_component } else { &self.source.component }
    }

    pub fn about(&self) -> Subject {
        let object = &self.involved_object;
        Subject::new(&object.kind, &object.namespace, &object.name)
    }
}

impl Found<Event> {
    pub fn cite_text(&self) -> Evidence {
        self.cite(if self.note.is_empty() { "message" } else { "note" })
    }
}
