//! This module works out one object's state after each of its writes, as far as their bodies tell.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::patch;
use crate::model::*;

/// Working backwards compares each patch with all later ones.
const MOST_PATCHES_UNDONE: usize = 64;

/// What a write did.
pub enum WriteResult {
    Whole(Value),
    Patch(Value),
    Removed,
    Unknown,
}

#[derive(Clone)]
pub enum ObjectState {
    Absent,
    /// As compact JSON.
    Known(String),
    /// A later version, in which only the listed fields are as they were.
    Partly(String, Vec<String>),
    Unknown,
}

impl ObjectState {
    pub fn json(&self) -> Option<&str> {
        match self {
            Self::Known(json) | Self::Partly(json, _) => Some(json),
            Self::Absent | Self::Unknown => None,
        }
    }
}

impl WriteResult {
    /// `is_removed` says that nothing is heard of the object afterwards; otherwise a deletion only began.
    pub fn new(call: &Call, mut request: Value, mut response: Value, is_removed: bool) -> Self {
        let is_deletion = call.verb == Verb::Delete || call.part == Subresource::Eviction;
        match (call.part, call.body, call.verb) {
            _ if is_deletion && is_removed => Self::Removed,
            (Subresource::Object | Subresource::Status, Body::Response, _) => Self::Whole(response),
            _ if is_deletion => Self::Patch(json!({"metadata": {"deletionTimestamp": whole_seconds(call.time)}})),
            // Rules go by the status of pods and nodes. That of the rest only sums those up.
            (Subresource::Status, Body::None, _) if !matches!(&*call.subject.kind, "Pod" | "Node") => {
                Self::Patch(json!({}))
            }
            (_, Body::None, _) => Self::Unknown,
            // A Scale leaves out a count of zero.
            (Subresource::Scale, Body::Response, _) => Self::Patch(replicas(response["spec"]["replicas"].take())),
            (Subresource::Scale, _, Verb::Update) => Self::Patch(replicas(request["spec"]["replicas"].take())),
            (Subresource::Binding, ..) => Self::Patch(json!({"spec": {"nodeName": request["target"]["name"]}})),
            (.., Verb::Patch) => Self::Patch(request),
            (Subresource::Status, ..) => {
                Self::Patch(json!([{"op": "add", "path": "/status", "value": request["status"]}]))
            }
            _ if request["metadata"].is_object() => Self::Whole(as_stored(request, call)),
            _ => Self::Unknown,
        }
    }
}

fn replicas(count: Value) -> Value {
    json!({"spec": {"replicas": count.as_u64().unwrap_or(0)}})
}

fn whole_seconds(time: Timestamp) -> String {
    time.strftime("%FT%TZ").to_string()
}

/// What the API server adds to the object in a request.
fn as_stored(mut object: Value, call: &Call) -> Value {
    let metadata = &mut object["metadata"];
    metadata["name"] = call.subject.name.as_str().into();
    metadata["namespace"] = call.subject.namespace().into();
    if metadata["creationTimestamp"].is_null() {
        metadata["creationTimestamp"] = whole_seconds(call.time).into();
    }
    object
}

/// Works out the states that no earlier version leads up to, from the next whole version, or else from `last`.
/// `patches` has the patch of each step that is one.
pub fn work_backwards(states: &mut [ObjectState], patches: &[Option<Value>], last: Option<Value>, kind: &str) {
    let mut end = 0;
    while let Some(start) = (end..states.len()).find(|&index| matches!(states[index], ObjectState::Unknown)) {
        end =
            (start..states.len()).find(|&index| !matches!(states[index], ObjectState::Unknown)).unwrap_or(states.len());
        let later = match states.get(end) {
            Some(state) => state.json().and_then(|json| serde_json::from_str(json).ok()),
            None => last.clone(),
        };
        let Some(later) = later.filter(|_| end - start <= MOST_PATCHES_UNDONE) else { continue };
        let (mut object, mut set) = (later.clone(), Vec::new());
        for index in start..end {
            let Some(patch) = &patches[index] else {
                (object, set) = (later.clone(), Vec::new());
                continue;
            };
            patch::apply(&mut object, patch, kind);
            set.extend(patch::settings(patch, kind));
            let was_set = |path: &str| {
                set.iter().any(|own| {
                    path.strip_prefix(&own.path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
                })
            };
            let is_undone = |patch: &Option<Value>| {
                patch
                    .as_ref()
                    .is_some_and(|patch| patch::settings(patch, kind).iter().all(|later| was_set(&later.path)))
            };
            states[index] = match patches[index + 1..patches.len().min(end + 1)].iter().all(is_undone) {
                true => ObjectState::Known(object.to_string()),
                false => ObjectState::Partly(object.to_string(), set.iter().map(|own| own.field.clone()).collect()),
            };
        }
    }
}
