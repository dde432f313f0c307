//! This reads the entries of Cloud Audit Logs, whose fields move with the method that was called.

use serde_json::Value;

use crate::model::cloud::{AuditEntry, CloudPath, last_segment};
use crate::model::{clock, lenient};

/// `None` for an entry of another service.
pub fn read(entry: &Value) -> Result<Option<AuditEntry>, String> {
    let payload = &entry["protoPayload"];
    let (request, response, labels) = (&payload["request"], &payload["response"], &entry["resource"]["labels"]);
    let Some(method) = payload["methodName"].as_str().filter(|method| method.starts_with("google.container.")) else {
        return Ok(None);
    };
    let method = method.rsplit('.').next().unwrap_or_default().to_string();
    let time = clock::parse(&first(&[&entry["timestamp"]]), None).map_err(|error| format!("timestamp: {error}"))?;
    let labelled = CloudPath {
        project: first(&[&labels["project_id"]]),
        location: first(&[&labels["location"]]),
        cluster: first(&[&labels["cluster_name"]]),
        pool: first(&[&labels["nodepool_name"], &request["update"]["desiredNodePoolId"], &request["nodePoolId"]]),
    };
    let links = [&payload["resourceName"], &request["name"], &response["targetLink"]];
    let place =
        links.iter().filter_map(|link| link.as_str()).fold(labelled, |all, link| all.or(&CloudPath::from_link(link)));
    let operation = match method.as_str() {
        "CancelOperation" => first(&[&request["name"], &request["operationId"], &payload["resourceName"]]),
        _ => first(&[&entry["operation"]["id"], &response["name"]]),
    };
    Ok(Some(AuditEntry {
        time,
        method,
        place,
        caller: first(&[&payload["authenticationInfo"]["principalEmail"]]),
        operation: last_segment(&operation).into(),
        operation_type: first(&[&payload["metadata"]["operationType"], &response["operationType"]]),
        is_first: entry["operation"]["first"] == true,
        is_last: entry["operation"]["last"] == true && entry["operation"]["first"] != true,
        status: lenient::from_value(&payload["status"]).map_err(|error| format!("protoPayload.status: {error}"))?,
        node_version: first(&[&request["update"]["desiredNodeVersion"], &request["nodeVersion"]]),
        has_request: request.is_object(),
        respect_pdb: request["respectPdb"] == true,
    }))
}

fn first(candidates: &[&Value]) -> String {
    candidates.iter().filter_map(|value| value.as_str()).find(|text| !text.is_empty()).unwrap_or_default().into()
}
