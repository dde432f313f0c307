//! This module applies field selectors, such as `spec.nodeName=a,status.phase!=Failed`. `kubectl describe` finds an
//! object's events with them.

use rayon::prelude::*;
use serde_json::Value;

use super::Store;
use super::failure::Failure;
use super::resources::ServedType;
use crate::browse::plain;
use crate::input::yaml::refill::Wanted;

/// The fields that the API server can select a kind by, besides the name and the namespace.
#[rustfmt::skip]
fn selectable(kind: &str) -> &'static [&'static str] {
    match kind {
        "Pod" => &[
            "spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName", "spec.hostNetwork",
            "status.phase", "status.podIP", "status.nominatedNodeName",
        ],
        "Event" => &[
            "involvedObject.kind", "involvedObject.namespace", "involvedObject.name", "involvedObject.uid",
            "involvedObject.apiVersion", "involvedObject.resourceVersion", "involvedObject.fieldPath",
            "reason", "reportingComponent", "source", "type",
        ],
        "Service" => &["spec.clusterIP", "spec.type"],
        "Secret" => &["type"],
        "Namespace" => &["status.phase"],
        "Node" => &["spec.unschedulable"],
        "ReplicaSet" | "ReplicationController" => &["status.replicas"],
        "Job" => &["status.successful"],
        "CertificateSigningRequest" => &["spec.signerName"],
        _ => &[],
    }
}

fn value_of(field: &str, body: &Value) -> String {
    let (path, default) = match field {
        "source" if body["source"]["component"].as_str().is_none_or(str::is_empty) => ("reportingComponent", ""),
        "source" => ("source.component", ""),
        "status.successful" => ("status.succeeded", "0"),
        "status.replicas" => (field, "0"),
        "spec.hostNetwork" | "spec.unschedulable" => (field, "false"),
        _ => (field, ""),
    };
    match path.split('.').fold(body, |value, key| &value[key]) {
        Value::Null => default.into(),
        value => plain(value),
    }
}

/// Whether the object with an index passes. The first such request for a type reads all its objects.
pub fn selector<'a>(
    store: &Store,
    resource: &'a ServedType,
    text: &'a str,
) -> Result<impl Fn(usize) -> bool + use<'a>, Failure> {
    let (objects, fields) = (&resource.of.objects, selectable(&resource.of.coverage_key));
    let read = |object| {
        let values = |body: &Value| fields.iter().map(|field| value_of(field, body)).collect();
        let read = store.with_unmasked(resource, object, Wanted::Unmanaged, |body| values(body));
        read.unwrap_or_else(|_| values(&Value::Null))
    };
    let mut terms: Vec<Box<dyn Fn(usize) -> bool + 'a>> = Vec::new();
    for term in text.split(',').filter(|term| !term.is_empty()) {
        let invalid =
            || Failure::BadRequest(format!("invalid field selector {term:?}; write FIELD=VALUE or FIELD!=VALUE"));
        let (field, wanted) = term.split_once('=').ok_or_else(invalid)?;
        let (is_equal, field, wanted) =
            (!field.ends_with('!'), field.trim_end_matches('!'), wanted.trim_start_matches('='));
        terms.push(match (field, fields.iter().position(|known| *known == field)) {
            ("metadata.name", _) => Box::new(move |index| (objects[index].name() == wanted) == is_equal),
            ("metadata.namespace", _) => Box::new(move |index| (objects[index].namespace() == wanted) == is_equal),
            (_, None) => return Err(Failure::BadRequest(format!("field label not supported: {field}"))),
            (_, Some(column)) => {
                let values = resource.selectable.get().unwrap_or_else(|| {
                    let values = objects.par_iter().map(read).collect();
                    resource.selectable.get_or_init(|| values)
                });
                // An event from a paste does not state the UID, and would be missing from `kubectl describe`.
                let is_unstated = move |value: &str| field == "involvedObject.uid" && value.is_empty();
                Box::new(move |index| {
                    (values[index][column] == wanted) == is_equal || is_unstated(&values[index][column])
                })
            }
        });
    }
    Ok(move |index| terms.iter().all(|term| term(index)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn an_events_source_falls_back_on_its_reporting_component() {
        let source = |source| super::value_of("source", &json!({"source": source, "reportingComponent": "scheduler"}));
        assert_eq!([source(json!({})), source(json!({"component": "kubelet"}))], ["scheduler", "kubelet"]);
    }
}
