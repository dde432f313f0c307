//! This reads CloudTrail's events, which say who called EKS, and who changed something that a node group needs.

use serde_json::Value;

use super::command::eks_call;
use super::field::CloudField;
use super::update;
use crate::model::cloud::managed::{Managed, ManagedOperation, Target, TrailCall};
use crate::model::cloud::{CloudError, CloudOperation, CloudPath, Status};

pub fn is_event(it: &CloudField) -> bool {
    it.has("CloudTrailEvent") || it.has("eventName") && it.text("eventSource").ends_with(".amazonaws.com")
}

pub fn read(it: &CloudField, found: &mut Managed) {
    // `lookup-events` prints each event as a string beside a summary of it.
    match serde_json::from_str::<Value>(it.text("CloudTrailEvent")) {
        Ok(event) => {
            let cited = it.get(if it.has("EventName") { "EventName" } else { "CloudTrailEvent" });
            read_event(&cited.holding(&event), it, found)
        }
        Err(_) if it.value["CloudTrailEvent"].is_object() => read_event(&it.get("CloudTrailEvent"), it, found),
        Err(_) => read_event(it, it, found),
    }
}

fn read_event(event: &CloudField, summary: &CloudField, found: &mut Managed) {
    let name = Some(event.text("eventName")).filter(|name| !name.is_empty()).unwrap_or(summary.text("EventName"));
    let is_read = event.value["readOnly"] == true || ["Describe", "List", "Get"].iter().any(|it| name.starts_with(it));
    let Some(time) = event.time("eventTime").or(summary.time("EventTime")).filter(|_| !is_read) else { return };
    let (identity, request) = (event.get("userIdentity"), event.get("requestParameters"));
    let callers = [identity.first(&["arn", "userName", "invokedBy"]), summary.first(&["Username"])];
    let (by, evidence) = (callers.into_iter().find(|it| !it.is_empty()), event.cite("eventName"));
    let is_of_eks = [event.text("eventSource"), summary.text("EventSource")].contains(&"eks.amazonaws.com");
    let target = is_of_eks.then(|| target_of(event, &request));
    let error = event.has("errorCode").then(|| {
        let message = [event.text("errorMessage"), event.get("responseElements").text("message")];
        let cited = event.cite(if message[0].is_empty() { "errorCode" } else { "errorMessage" });
        CloudError::new(event.text("errorCode"), message.into_iter().find(|it| !it.is_empty()).unwrap_or(""), cited)
    });
    // What AWS does on its own behalf is a result, and nobody's change.
    if error.is_none()
        && (is_of_eks || !identity.has("invokedBy") || identity.text("invokedBy").starts_with("cloudformation"))
    {
        let (mut resources, target, by, evidence) = (Vec::new(), target.clone(), by.clone(), evidence.clone());
        names_in(request.value, &mut resources);
        found.calls.push(TrailCall { time, name: name.into(), by, target, resources, evidence });
    }
    let (Some(target), (_, Some(action))) = (target, eks_call(name)) else { return };
    let update = event.get("responseElements").get("update");
    let mut operation = match update.has("type") {
        true => update::update(&update, Some(&target)),
        false => ManagedOperation::new(target, action, CloudOperation::default()),
    };
    if operation.version.is_empty() {
        operation.version = request.first(&["version", "addonVersion"]);
    }
    // The answer to an accepted call always says InProgress, which tells nothing of how it went on.
    operation.is_refused = error.is_some();
    operation.run = CloudOperation {
        id: update.text("id").into(),
        status: if error.is_some() { Status::Failed } else { Status::Unknown },
        start: Some(time),
        by,
        errors: error.into_iter().collect(),
        start_evidence: vec![evidence],
        ..CloudOperation::default()
    };
    found.operations.push(operation);
}

fn target_of(event: &CloudField, request: &CloudField) -> Target {
    let target = update::named(request);
    let (project, location) = (event.text("recipientAccountId").into(), event.text("awsRegion").into());
    Target { path: target.path.or(&CloudPath { project, location, ..CloudPath::default() }), ..target }
}

fn names_in(value: &Value, names: &mut Vec<String>) {
    for (key, value) in value.as_object().into_iter().flatten() {
        match value.as_str() {
            Some(name) if ["Id", "Name", "Arn"].iter().any(|it| key.ends_with(it)) => names.push(name.into()),
            _ => names_in(value, names),
        }
    }
}
