//! Each provider exports audit logs in its own form. This turns them, and a watch's records, into the API server's own
//! audit Event.

use serde_json::{Map, Value, json};

use crate::model::kinds;

pub const REQUEST: &str = "requestObject";
pub const RESPONSE: &str = "responseObject";
pub const TIME: &str = "requestReceivedTimestamp";
/// Before Kubernetes 1.9, an Event had only `timestamp`.
pub const TIMES: [&str; 3] = [TIME, "timestamp", "stageTimestamp"];

/// Where a wrapper keeps the Event, as text or as an object: CloudWatch and its Logs Insights, Azure's
/// AzureDiagnostics table and storage accounts, and log shippers.
const WRAPPED: [&str; 8] = ["message", "@message", "value", "log_s", "properties", "log", "jsonPayload", "textPayload"];

/// The columns of Azure's AKSAudit and AKSAuditAdmin tables.
const AKS_COLUMNS: [(&str, &str); 10] = [
    ("AuditId", "auditID"),
    ("Stage", "stage"),
    ("RequestUri", "requestURI"),
    ("Verb", "verb"),
    ("User", "user"),
    ("UserAgent", "userAgent"),
    ("ObjectRef", "objectRef"),
    ("ResponseStatus", "responseStatus"),
    ("RequestObject", REQUEST),
    ("ResponseObject", RESPONSE),
];

/// The HTTP status for each of Google's `google.rpc.Code`s.
const HTTP_STATUS: [u16; 17] = [200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401];

/// None for anything that is no audit entry. A body that was too large to log is left out.
pub fn to_event(value: Value) -> Option<Value> {
    let mut event = match value {
        value if is_watched(&value) => from_watch(value),
        value if is_from_gke(&value) => from_gke(value),
        Value::Object(row) if row.contains_key("AuditId") => from_aks(row),
        value if value["verb"].is_string() && value["user"].is_object() => value,
        Value::Object(mut wrapper) => {
            return WRAPPED
                .iter()
                .filter_map(|key| wrapper.swap_remove(*key))
                .find_map(|inner| to_event(parsed(inner)));
        }
        _ => return None,
    };
    event
        .as_object_mut()?
        .retain(|key, value| ![REQUEST, RESPONSE].contains(&key.as_str()) || value.is_object() || value.is_array());
    Some(event)
}

/// Whether a wrapper's text is the start of an Event, which CloudWatch and Azure cut at a size limit.
pub fn is_cut_short(value: &Value) -> bool {
    WRAPPED.iter().any(|key| match &value[key] {
        Value::String(text) => text.starts_with('{') && text.contains("\"auditID\""),
        inner => inner.is_object() && is_cut_short(inner),
    })
}

pub fn is_watched(value: &Value) -> bool {
    value["time"].is_string() && matches!(value["type"].as_str(), Some("ADDED" | "MODIFIED" | "DELETED"))
}

pub fn is_from_gke(value: &Value) -> bool {
    value["protoPayload"]["methodName"].as_str().is_some_and(|method| method.starts_with("io.k8s."))
        || value["protoPayload"]["serviceName"] == "k8s.io"
}

fn parsed(value: Value) -> Value {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value)
}

fn from_aks(mut row: Map<String, Value>) -> Value {
    let mut take = |column: &str| row.swap_remove(column).map(parsed);
    let time = take("RequestReceivedTime").or_else(|| take("TimeGenerated"));
    let columns = AKS_COLUMNS.iter().filter_map(|(column, field)| Some((*field, take(column)?)));
    columns.chain(time.map(|time| (TIME, time))).collect()
}

fn from_gke(mut entry: Value) -> Value {
    let mut payload = entry["protoPayload"].take();
    let [request, response] = ["request", "response"].map(|key| {
        let mut body = payload[key].take();
        body.as_object_mut().and_then(|fields| fields.shift_remove("@type"));
        // Of a JSON patch, only the type is left.
        if body.as_object().is_some_and(Map::is_empty) { Value::Null } else { body }
    });
    let (identity, status) = (&payload["authenticationInfo"], &payload["status"]);
    let is_dry_run = entry["labels"].get("command.gke.io/dryRun").is_some();
    json!({
        "auditID": entry["operation"]["id"].as_str().or(entry["insertId"].as_str()),
        "requestURI": if is_dry_run { "?dryRun=All" } else { "" },
        "verb": payload["methodName"].as_str().and_then(|method| method.rsplit('.').next()),
        "user": {"username": identity["principalEmail"]},
        "impersonatedUser": {"username": identity["authoritySelector"]},
        "userAgent": payload["requestMetadata"]["callerSuppliedUserAgent"],
        "objectRef": gke_reference(payload["resourceName"].as_str().unwrap_or_default()),
        "responseStatus": {
            "code": HTTP_STATUS.get(status["code"].as_u64().unwrap_or(0) as usize).unwrap_or(&500),
            "message": status["message"],
        },
        REQUEST: request,
        RESPONSE: response,
        TIME: entry["timestamp"],
    })
}

/// From `apps/v1/namespaces/shop/deployments/web/scale`.
fn gke_reference(name: &str) -> Value {
    let steps: Vec<&str> = name.split('/').collect();
    let (namespace, rest) = match steps.get(2..).unwrap_or_default() {
        rest @ ["namespaces", _, "status" | "finalize"] => ("", rest),
        ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
        rest => ("", rest),
    };
    json!({
        "apiGroup": steps.first().filter(|group| **group != "core"),
        "namespace": namespace,
        "resource": rest.first(),
        "name": rest.get(1),
        "subresource": rest.get(2),
    })
}

/// A watch names no user. The newest entry of `managedFields` tells the tool, and whether only the status changed.
fn from_watch(mut record: Value) -> Value {
    let object = record["object"].take();
    let verb = match record["type"].as_str() {
        Some("ADDED") => "create",
        Some("DELETED") => "delete",
        _ => "update",
    };
    let kind = object["kind"].as_str().unwrap_or_default();
    let group =
        object["apiVersion"].as_str().and_then(|version| version.split_once('/')).map_or("", |(group, _)| group);
    json!({
        "verb": verb,
        "user": {},
        "objectRef": {"apiGroup": group, "resource": kinds::named(kind).map_or(kind, |kind| kind.plural)},
        RESPONSE: object,
        TIME: record["time"],
    })
}
