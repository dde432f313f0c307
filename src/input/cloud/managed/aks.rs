//! This reads AKS's clusters, node pools and operations, Azure's activity log, and the use of its quotas.

use itertools::Itertools;
use serde_json::Value;

use super::command::{CloudCommand, asked_of};
use super::field::CloudField;
use crate::mask::pattern;
use crate::model::cloud::managed::*;
use crate::model::cloud::{CloudError, CloudOperation, CloudPath, Status, aks_pool_in};

/// Codes that only say that their details failed.
const WRAPPERS: [&str; 3] = ["ResourceOperationFailure", "DeploymentFailed", "ResourceDeploymentFailure"];

pub fn read(it: &CloudField, command: Option<&CloudCommand>, found: &mut Managed) {
    let asked = asked_of(command, Provider::Aks);
    // az prints a resource's properties beside its id, and the REST API below `properties`.
    let is_nested = !it.value["properties"]["provisioningState"].is_null();
    let properties = if is_nested { it.get("properties") } else { it.clone() };
    if it.value.is_array() {
        it.items().iter().for_each(|item| read(item, command, found));
    } else if it.has("operationName") {
        found.operations.extend(event(it));
    } else if properties.has("provisioningState") {
        let Some(target) = described(it, &properties, asked) else { return };
        for pool in properties.get("agentPoolProfiles").items().iter().filter(|pool| pool.has("provisioningState")) {
            let path = target.path.with_pool(pool.text("name"));
            found.resources.push(resource(pool, pool, Target { kind: ResourceKind::Pool, path, ..target }));
        }
        found.resources.push(resource(it, &properties, target));
    } else if it.has("status") && it.has("startTime") {
        found.operations.extend(operation(it, asked));
    } else if it.has("currentValue") && it.has("limit") {
        found.allowances.extend(usage(it));
    } else if it.value["error"]["code"].is_string()
        || it.value["code"].is_string() && it.has("message") && !it.has("resourceIds")
    {
        found.operations.extend(saved_failure(errors(it), command));
    } else {
        for key in ["value", "records", "agentPoolProfiles"].into_iter().filter(|key| it.value[key].is_array()) {
            read(&it.get(key), command, found);
        }
    }
}

/// The cluster or the pool in a resource id, whose letter case varies from one record to the next.
pub fn from_id(id: &str) -> Option<Target> {
    let found = pattern!(
        r"(?i-u)/subscriptions/([\w<>-]+)/resourceGroups/([\w.()-]+)/providers/Microsoft\.ContainerService",
        r"/managedClusters/([\w-]+)(?:/agentPools/(\w+))?",
    )
    .captures(id)?;
    let part = |index| found.get(index).map_or("", |part| part.as_str()).to_string();
    let path = CloudPath { project: part(1), location: part(2), cluster: part(3), pool: part(4) };
    let kind = if path.pool.is_empty() { ResourceKind::Cluster } else { ResourceKind::Pool };
    Some(Target { provider: Provider::Aks, kind, path })
}

/// None for a resource of another Azure service.
fn described(it: &CloudField, properties: &CloudField, asked: Option<&Target>) -> Option<Target> {
    if it.text("id").starts_with("/subscriptions/") && !it.text("id").to_lowercase().contains("/managedclusters/") {
        return None;
    }
    let has_any = |keys: &[&str]| keys.iter().any(|key| properties.has(key));
    let by_fields = || {
        let is_pool = has_any(&["orchestratorVersion", "currentOrchestratorVersion", "maxPods"])
            || properties.has("vmSize") && properties.has("count");
        let kind = match asked {
            _ if is_pool => ResourceKind::Pool,
            _ if has_any(&["agentPoolProfiles", "kubernetesVersion", "currentKubernetesVersion"]) => {
                asked.map_or(ResourceKind::Cluster, |asked| asked.kind)
            }
            _ => asked?.kind,
        };
        let mut own = Target::new(Provider::Aks, kind, it.text("name"));
        own.path.location = it.text("resourceGroup").into();
        let within = asked.map(|asked| if asked.kind == kind { asked.clone() } else { asked.cluster() });
        Some(Target { path: own.path.or(&within.map(|it| it.path).unwrap_or_default()), ..own })
    };
    from_id(it.text("id")).or_else(by_fields)
}

fn resource(it: &CloudField, properties: &CloudField, target: Target) -> ManagedResource {
    let (state, power) = (properties.text("provisioningState"), properties.get("powerState"));
    let health = match state {
        "Succeeded" if power.text("code") == "Stopped" => Health::Stopped,
        "Succeeded" => Health::Well,
        "Failed" => Health::Failed,
        _ if state.contains("ing") || state == "InProgress" => Health::Busy,
        _ => Health::Degraded,
    };
    let is_stopped = health == Health::Stopped;
    // The error of an operation stays in the description until the next one has ended.
    let is_current = matches!(health, Health::Failed | Health::Degraded);
    let issues = if is_current { errors(&properties.get("status").get("provisioningError")) } else { Vec::new() };
    let wanted_version = properties.first(&["orchestratorVersion", "kubernetesVersion"]);
    let settings = Settings {
        version: properties.first(&["currentOrchestratorVersion", "currentKubernetesVersion"]),
        wanted_version,
        image: properties.text("nodeImageVersion").into(),
        region: it.text("location").into(),
        machine_type: properties.text("vmSize").into(),
        labels: properties.pairs("nodeLabels"),
        is_tainted: !properties.texts("nodeTaints").is_empty(),
        subnets: [properties.first(&["vnetSubnetId", "vnetSubnetID"])]
            .into_iter()
            .filter(|it| !it.is_empty())
            .collect(),
        ..Settings::default()
    };
    ManagedResource {
        target,
        state: if is_stopped { "Stopped" } else { state }.into(),
        health,
        issues,
        changed: None,
        settings,
        evidence: if is_stopped { power.cite("code") } else { properties.cite("provisioningState") },
    }
}

/// Azure nests errors. Each innermost one is kept, with whatever those around it add.
pub fn errors(it: &CloudField) -> Vec<CloudError> {
    if it.value["error"].is_object() {
        return errors(&it.get("error"));
    }
    let (code, message) = (it.text("code"), it.text("message"));
    let mut inner = it.get("details").items().iter().flat_map(errors).collect_vec();
    if inner.is_empty() && !(code.is_empty() && message.is_empty()) {
        let message = [message, it.text("subcode")].into_iter().filter(|it| !it.is_empty()).join(" ");
        return vec![CloudError::new(code, &message, it.cite(if it.has("message") { "message" } else { "code" }))];
    }
    for error in inner.iter_mut().filter(|error| !WRAPPERS.contains(&code) && !error.message.contains(message)) {
        error.message = format!("{} ({code}: {message})", error.message);
    }
    inner
}

/// The failure that some saved errors tell of. None unless their command or their words show that it is of AKS.
pub fn saved_failure(errors: Vec<CloudError>, command: Option<&CloudCommand>) -> Option<ManagedOperation> {
    let first = errors.first()?;
    let command = match command {
        Some(command) if command.target.provider != Provider::Aks => return None,
        Some(command) if command.action.is_some() => command.clone(),
        // The command only reads, and was turned down itself.
        Some(_) if first.code.contains("Auth") || first.code.contains("NotFound") => return None,
        _ => CloudCommand { target: target_in(&first.message)?, action: None, version: String::new() },
    };
    Some(command.failed(is_refusal(&first.code), errors))
}

/// What an error of Azure is about, if its own words show that to be AKS.
fn target_in(message: &str) -> Option<Target> {
    let by_node = || Some(Target::new(Provider::Aks, ResourceKind::Pool, aks_pool_in(message)?));
    let is_of_aks = pattern!(r"(?i)aka\.ms/aks|agent ?pool|node ?pool|managed cluster|\bPDB\b").is_match(message);
    let unnamed = is_of_aks.then(|| Target::new(Provider::Aks, ResourceKind::Cluster, ""));
    by_node().or_else(|| from_id(message)).or(unnamed)
}

/// Whether Azure gives this code before it has changed anything.
pub fn is_refusal(code: &str) -> bool {
    pattern!(r"(?-u)^(?:Operation(?:Is)?NotAllowed|BadRequest|Invalid[PT]|AuthorizationFailed|Unsatisfiable)|Version|Preflight")
        .is_match(code)
}

fn status(word: &str) -> Status {
    match word {
        "Succeeded" | "Success" => Status::Succeeded,
        "Failed" | "Failure" => Status::Failed,
        "Canceled" | "Cancelled" => Status::Aborted,
        _ => Status::Running,
    }
}

/// One event of the activity log, as az prints it or as it is exported. `settle` joins those of one operation.
fn event(it: &CloudField) -> Option<ManagedOperation> {
    let word = |key: &str| it.value[key]["value"].as_str().unwrap_or(it.text(key));
    let (name, id) = (word("operationName").to_lowercase(), it.text("resourceId"));
    let (target, verb) = match name.strip_prefix("microsoft.compute/virtualmachinescalesets/") {
        Some(verb) => (Target::new(Provider::Aks, ResourceKind::Pool, aks_pool_in(&id.to_lowercase())?), verb),
        None => (from_id(id)?, name.strip_prefix("microsoft.containerservice/managedclusters/")?),
    };
    let status_field = if it.has("status") { "status" } else { "resultType" };
    let status = status(word(status_field));
    let is_read = ["list", "accessprofiles", "runcommand"].iter().any(|word| verb.starts_with(word));
    let action = match (name.starts_with("microsoft.compute/"), verb.trim_start_matches("agentpools/")) {
        (true, "write") => Action::Launch,
        (true, "delete/action") => Action::Terminate,
        (false, "write" | "resetserviceprincipalprofile/action" | "rotateclustercertificates/action") => Action::Update,
        (false, "upgradenodeimageversion/action") => Action::ImageUpgrade,
        (false, "start/action") => Action::Start,
        (false, "stop/action") => Action::Stop,
        (false, "delete") => Action::Delete,
        (false, "upgrade/action") => Action::Upgrade,
        (false, other) if other.ends_with("/action") && !is_read && status == Status::Failed => Action::Update,
        _ => return None,
    };
    let shown =
        if it.value[status_field].is_object() { it.get(status_field).cite("value") } else { it.cite(status_field) };
    let time_field = if it.has("eventTimestamp") { "eventTimestamp" } else { "time" };
    let (time, timed) = (it.time(time_field), it.has(time_field).then(|| it.cite(time_field)));
    let by = Some(it.text("caller")).filter(|caller| !caller.is_empty()).map(String::from);
    let run = CloudOperation { id: it.text("correlationId").into(), status, by, ..CloudOperation::default() };
    let run = match status {
        Status::Running => CloudOperation {
            start: time,
            start_evidence: timed.into_iter().collect(),
            end_evidence: vec![shown],
            ..run
        },
        _ => {
            let errors = if status == Status::Succeeded { Vec::new() } else { logged_errors(&it.get("properties")) };
            CloudOperation { end: time, errors, end_evidence: [shown].into_iter().chain(timed).collect(), ..run }
        }
    };
    // Only the answer to the request itself has an HTTP status.
    let is_answered =
        ["BadRequest", "Conflict", "Forbidden", "NotFound", "TooManyRequests"].contains(&word("subStatus"));
    let is_late = it.get("properties").text("statusMessage").contains(WRAPPERS[0]);
    let is_refused = status == Status::Failed && is_answered && !is_late;
    Some(ManagedOperation { is_refused, ..ManagedOperation::new(target, action, run) })
}

fn logged_errors(properties: &CloudField) -> Vec<CloudError> {
    let (field, text) = (properties.get("statusMessage"), properties.text("statusMessage"));
    match serde_json::from_str::<Value>(text) {
        _ if text.is_empty() => errors(&field),
        Ok(parsed) if parsed.is_object() => errors(&field.holding(&parsed)),
        _ => vec![CloudError::new("", text, properties.cite("statusMessage"))],
    }
}

/// As `az aks operation show-latest` prints it.
fn operation(it: &CloudField, asked: Option<&Target>) -> Option<ManagedOperation> {
    let run = CloudOperation {
        id: it.text("name").into(),
        status: status(it.text("status")),
        start: it.time("startTime"),
        end: it.time("endTime"),
        by: None,
        errors: errors(&it.get("error")),
        start_evidence: vec![it.cite("startTime")],
        end_evidence: vec![it.cite("status")],
    };
    Some(ManagedOperation::new(from_id(it.text("id")).or_else(|| asked.cloned())?, Action::Update, run))
}

fn usage(it: &CloudField) -> Option<Allowance> {
    let number = |key| it.first(&[key]).parse::<i64>().ok();
    let (used, limit, name) = (number("currentValue")?, number("limit")?, it.get("name"));
    let name = match name.value["value"].as_str()? {
        "cores" => "Total Regional",
        other => other,
    };
    let free = limit.saturating_sub(used);
    Some(Allowance { name: name.into(), free, limit: Some(limit), evidence: it.cite("currentValue") })
}
