//! This decides whether an audit Event is a write that is worth keeping, and reads it if so.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::forms::{self, REQUEST, RESPONSE};
use crate::mask;
use crate::model::json::text;
use crate::model::*;

/// The user names, by their start, of controllers that Kubernetes and the managed control planes run.
const CONTROLLERS: [&str; 13] = [
    "system:kube-",
    "system:node:",
    "system:apiserver",
    "system:serviceaccount:kube-system:",
    "system:addon-manager",
    "system:cloud-controller-manager",
    "system:gke-",
    "system:gcp-controller-manager",
    "system:cluster-autoscaler",
    "system:k3s-",
    "eks:",
    "aksService",
    "hcpService",
];
/// Where they share one user, or where a watch names none, their programs still tell.
const PROGRAMS: [&str; 6] =
    ["kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubelet", "k3s", "cloud-controller-manager"];

pub enum AuditItem {
    Call(Call),
    /// With the time that the object gives for its last write.
    Watched(Call, Option<Timestamp>),
    Downtime(Downtime),
    /// An entry of one of Google's own services.
    Record(Value),
    /// A read, a heartbeat, a dry run, or an early stage of a request.
    Noise,
    /// A part of the export that is no entry, such as a page token.
    Wrapping,
    Unreadable,
}

/// A time in which a watch had not begun, or was down.
pub struct Downtime {
    pub from: Timestamp,
    pub to: Timestamp,
    /// None if the file is named after the resource.
    pub resource: Option<String>,
    pub is_start: bool,
    pub is_lost: bool,
}

pub fn entry(value: Value, origin: Origin) -> AuditItem {
    if value["type"] == "START" || value["type"] == "HOLE" {
        return downtime(&value).map_or(AuditItem::Unreadable, AuditItem::Downtime);
    }
    if value["protoPayload"].is_object() && !forms::is_from_gke(&value) {
        return if value["protoPayload"]["serviceName"] == "container.googleapis.com" {
            AuditItem::Record(value)
        } else {
            AuditItem::Noise
        };
    }
    let (is_watched, may_be_cut) = (forms::is_watched(&value), forms::is_cut_short(&value));
    let Some(event) = forms::to_event(value) else {
        return if may_be_cut { AuditItem::Unreadable } else { AuditItem::Wrapping };
    };
    let Some(at) = forms::TIMES.iter().find_map(|key| time(&event[key])) else { return AuditItem::Unreadable };
    match call(&event, at, is_watched, origin) {
        Some(call) if is_watched => {
            let write = newest_write(&event[RESPONSE]).filter(|_| call.verb != Verb::Delete);
            AuditItem::Watched(call, write.and_then(|write| time(&write["time"])))
        }
        call => call.map_or(AuditItem::Noise, AuditItem::Call),
    }
}

fn time(value: &Value) -> Option<Timestamp> {
    let text = value.as_str()?;
    text.parse().ok().or_else(|| clock::parse(text, None).ok())
}

fn downtime(record: &Value) -> Option<Downtime> {
    let (from, to) = (time(&record["since"])?, time(&record["time"])?);
    let resource = record["resource"].as_str().map(Into::into);
    Some(Downtime { from, to, resource, is_start: record["type"] == "START", is_lost: record["lost"] == true })
}

fn call(event: &Value, time: Timestamp, is_watched: bool, origin: Origin) -> Option<Call> {
    let (reference, request, response) = (&event["objectRef"], &event[REQUEST], &event[RESPONSE]);
    let code = event["responseStatus"]["code"].as_u64().unwrap_or(200);
    let verb = match text(&event["verb"]) {
        // A server-side apply creates what is not there.
        "patch" if code == 201 => Verb::Create,
        "create" => Verb::Create,
        "update" => Verb::Update,
        "patch" => Verb::Patch,
        "delete" | "deletecollection" => Verb::Delete,
        _ => return None,
    };
    let newest = newest_write(response).filter(|_| is_watched && verb != Verb::Delete);
    let part = match text(&reference["subresource"]) {
        "" | "finalize" | "resize" | "ephemeralcontainers" => Subresource::Object,
        "status" => Subresource::Status,
        "scale" => Subresource::Scale,
        "binding" => Subresource::Binding,
        "eviction" => Subresource::Eviction,
        _ => return None,
    };
    let subject = subject(event);
    let caller = if is_watched { watched_caller(&subject, response, newest) } else { caller(event) };
    let is_refused = code >= 400;
    let is_final = matches!(text(&event["stage"]), "" | "ResponseComplete");
    // A conflict is retried, and what is not found needs no deleting.
    let is_idle = is_refused && (caller.is_controller || matches!(code, 404 | 409)) || is_dry_run(event);
    if !is_final || is_idle || !is_watched && is_heartbeat(event, &subject, part, &caller) {
        return None;
    }
    let is_object = |body: &Value| body["metadata"]["name"].is_string() && body["kind"] != "Status";
    let body = match (is_object(response), request.is_null()) {
        _ if is_refused => Body::None,
        (true, _) => Body::Response,
        (false, false) if verb != Verb::Delete => Body::Request,
        (false, _) => Body::None,
    };
    let detail = is_refused.then(|| Box::new(CallDetail { summary: refusal(event, code), ..CallDetail::default() }));
    Some(Call {
        time,
        verb,
        part,
        body,
        is_refused,
        subject: Arc::new(subject),
        caller: Arc::new(caller),
        origin,
        detail,
    })
}

/// The API server's answer may repeat a value of the request.
pub fn refusal(event: &Value, code: u64) -> String {
    let message = text(&event["responseStatus"]["message"]);
    match text(&event["objectRef"]["resource"]) {
        resource if message.is_empty() || code != 403 && matches!(resource, "secrets" | "configmaps") => {
            format!("HTTP {code}")
        }
        // An invalid value can be a whole pod spec, with its environment.
        _ => mask::text(message.split_once('{').map_or(message, |(start, _)| start)).into(),
    }
}

fn subject(event: &Value) -> Subject {
    let reference = &event["objectRef"];
    let objects = || [&event[RESPONSE], &event[REQUEST]].into_iter().filter(|body| body["kind"] != "Status");
    let stated = |key: &str| {
        let candidates = [&reference[key]].into_iter().chain(objects().map(|body| &body["metadata"][key]));
        candidates.map(text).find(|text| !text.is_empty()).unwrap_or_default()
    };
    let (resource, group) = (text(&reference["resource"]), text(&reference["apiGroup"]));
    let qualified = if group.is_empty() { resource.into() } else { format!("{resource}.{group}") };
    let is_of_object = text(&reference["subresource"]).is_empty() && event["verb"] != "delete";
    let stated_kind = event[RESPONSE]["kind"].as_str().filter(|kind| !matches!(*kind, "Status" | "Scale"));
    let kind =
        match (kinds::lookup(&qualified), stated_kind.or(event[REQUEST]["kind"].as_str().filter(|_| is_of_object))) {
            (Some(kind), _) => kind.name.into(),
            (None, Some(kind)) if kinds::named(kind).is_some() => format!("{kind}.{group}"),
            (None, Some(kind)) => kind.into(),
            (None, None) => qualified,
        };
    Subject::new(&kind, if kind == "Namespace" { "" } else { stated("namespace") }, stated("name"))
}

fn parameter<'a>(event: &'a Value, name: &str) -> Option<&'a str> {
    let (_, query) = text(&event["requestURI"]).split_once('?')?;
    query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

/// A deletion and an eviction say so in their body, and other writes in their URL.
fn is_dry_run(event: &Value) -> bool {
    let request = &event[REQUEST];
    let is_deletion = matches!(text(&event["verb"]), "delete" | "deletecollection");
    let options = if is_deletion { request } else { &request["deleteOptions"] };
    parameter(event, "dryRun").is_some() || options["dryRun"].as_array().is_some_and(|stages| !stages.is_empty())
}

fn caller(event: &Value) -> Caller {
    let (user, impersonated) = (text(&event["user"]["username"]), text(&event["impersonatedUser"]["username"]));
    let (actor, impersonator) =
        if impersonated.is_empty() || impersonated == user { (user, "") } else { (impersonated, user) };
    let program = text(&event["userAgent"]).split(['/', ' ']).next().unwrap_or_default();
    let is_controller = PROGRAMS.contains(&program)
        || CONTROLLERS.iter().any(|start| actor.starts_with(start))
            && !program.starts_with("kubectl")
            && program != "Helm";
    Caller {
        actor: if actor.is_empty() { "an unnamed user" } else { actor }.into(),
        impersonator: impersonator.into(),
        tool: parameter(event, "fieldManager").unwrap_or(program).into(),
        is_controller,
    }
}

/// Times have whole seconds, and a controller answers a change within one, so in a tie the change is taken.
fn newest_write(object: &Value) -> Option<&Value> {
    let writes = object["metadata"]["managedFields"].as_array()?.iter();
    writes.max_by_key(|write| {
        (text(&write["time"]), write["subresource"] != "status", !PROGRAMS.contains(&text(&write["manager"])))
    })
}

fn watched_caller(subject: &Subject, object: &Value, write: Option<&Value>) -> Caller {
    let tool = write.map_or("", |write| text(&write["manager"]));
    let is_owned =
        object["metadata"]["ownerReferences"].is_array() && matches!(&*subject.kind, "Pod" | "ReplicaSet" | "Job");
    let is_derived =
        is_owned || matches!(&*subject.kind, "Event" | "Lease" | "Endpoints" | "EndpointSlice" | "ControllerRevision");
    let is_controller =
        is_derived || PROGRAMS.contains(&tool) || write.is_some_and(|write| write["subresource"] == "status");
    Caller { tool: tool.into(), is_controller, ..Caller::default() }
}

/// Writes that are made all day and change nothing, and questions that are asked by writing.
fn is_heartbeat(event: &Value, subject: &Subject, part: Subresource, caller: &Caller) -> bool {
    let (reference, request) = (&event["objectRef"], &event[REQUEST]);
    let has_transition = |conditions: &Vec<Value>| conditions.iter().any(|condition| condition.get("status").is_some());
    match (&*subject.kind, part) {
        _ if text(&reference["resource"]).is_empty() => true,
        _ if matches!(text(&reference["apiGroup"]), "authentication.k8s.io" | "authorization.k8s.io") => true,
        ("Lease" | "Event", _) => true,
        ("Node", Subresource::Status) => !request["status"]["conditions"].as_array().is_some_and(has_transition),
        ("ConfigMap" | "Endpoints", _) => {
            request["metadata"]["annotations"].get("control-plane.alpha.kubernetes.io/leader").is_some()
                || caller.is_controller
                    && subject.kind == "ConfigMap"
                    && subject.namespace() == "kube-system"
                    && event["verb"] == "update"
        }
        _ => false,
    }
}
