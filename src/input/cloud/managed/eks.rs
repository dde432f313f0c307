//! This reads EKS's descriptions and insights, Auto Scaling's activities, and the free addresses of subnets.

use super::command::{CloudCommand, asked_of};
use super::field::CloudField;
use super::trail;
use super::update::{NAMED_BY, error, is_update, named, update};
use crate::model::cloud::managed::*;
use crate::model::cloud::{CloudError, CloudOperation, CloudPath, Status};

/// The keys under which the aws CLI prints its answers, and those that `--query` is used to pick.
const ENVELOPES: &[&str] = &[
    "cluster",
    "nodegroup",
    "addon",
    "fargateProfile",
    "update",
    "updates",
    "nodegroups",
    "addons",
    "insight",
    "insights",
    "Activities",
    "Events",
    "Records",
    "Subnets",
    "health",
    "issues",
    "errors",
];

pub fn read(document: &CloudField, command: Option<&CloudCommand>, found: &mut Managed) {
    visit(document, asked_of(command, Provider::Eks), found)
}

fn visit(it: &CloudField, asked: Option<&Target>, found: &mut Managed) {
    let has_issues = it.value["health"]["issues"].is_array();
    if it.value.is_array() {
        it.items().iter().for_each(|item| visit(item, asked, found));
    } else if trail::is_event(it) {
        trail::read(it, found);
    } else if let Some(target) = described(it, asked).filter(|_| it.has("status") || has_issues) {
        found.resources.push(resource(it, target));
    } else if is_update(it) {
        found.operations.push(update(it, asked));
    } else if it.has("insightStatus") && it.has("name") {
        found.insights.push(insight(it, asked));
    } else if it.has("StatusCode") && (it.has("AutoScalingGroupName") || it.has("ActivityId")) {
        found.operations.extend(activity(it));
    } else if let (Some(free), true) = (it.value["AvailableIpAddressCount"].as_i64(), it.has("SubnetId")) {
        let evidence = it.cite("AvailableIpAddressCount");
        found.allowances.push(Allowance { name: it.text("SubnetId").into(), free, limit: None, evidence });
    } else if (it.has("resourceIds") || asked.is_some()) && it.has("code") && it.has("message") {
        let target = asked.cloned().unwrap_or_else(|| Target::new(Provider::Eks, ResourceKind::Pool, ""));
        let (issues, evidence) = (vec![error(it, "code", "message")], it.cite("code"));
        let (state, changed, settings) = Default::default();
        let health = Health::Degraded;
        found.resources.push(ManagedResource { target, state, health, issues, changed, settings, evidence });
    } else if (it.has("resourceIds") || asked.is_some()) && it.has("errorCode") && it.has("errorMessage") {
        let target = asked.cloned().unwrap_or_else(|| Target::new(Provider::Eks, ResourceKind::Pool, ""));
        let errors = vec![error(it, "errorCode", "errorMessage")];
        let run = CloudOperation { status: Status::Failed, errors, ..CloudOperation::default() };
        found.operations.push(ManagedOperation::new(target, Action::Update, run));
    } else {
        // The collector writes the names that it asked for beside an update.
        let beside = it.has("clusterName").then(|| named(it));
        for key in ENVELOPES.iter().filter(|key| it.has(key)) {
            visit(&it.get(key), beside.as_ref().or(asked), found);
        }
    }
}

/// None unless it is a description, or the part of one that `--query` picked.
fn described(it: &CloudField, asked: Option<&Target>) -> Option<Target> {
    let is_named = NAMED_BY.iter().any(|(_, name, _)| it.has(name));
    let has_issues = it.value["health"]["issues"].is_array();
    let is_cluster = CloudPath::from_arn(it.text("arn")).is_some()
        || it.has("name")
            && (it.text("platformVersion").starts_with("eks") || it.has("resourcesVpcConfig") || has_issues);
    if is_update(it) || !is_named && !is_cluster {
        return asked.filter(|_| has_issues).cloned();
    }
    let target = named(it);
    let within = asked.map(Target::cluster).filter(|asked| asked.path.same_cluster(&target.path));
    Some(Target { path: target.path.or(&within.map(|it| it.path).unwrap_or_default()), ..target })
}

fn resource(it: &CloudField, target: Target) -> ManagedResource {
    let issues: Vec<_> = it.get("health").get("issues").items().iter().map(|it| error(it, "code", "message")).collect();
    let health = match it.text("status") {
        state if state.ends_with("FAILED") => Health::Failed,
        _ if !issues.is_empty() => Health::Degraded,
        "ACTIVE" | "" => Health::Well,
        state if state.ends_with("ING") => Health::Busy,
        _ => Health::Degraded,
    };
    let (template, groups) = (it.get("launchTemplate"), it.get("resources").get("autoScalingGroups").items());
    let settings = Settings {
        version: it.first(&["version", "addonVersion"]),
        image: it.text("releaseVersion").into(),
        machine_type: it.texts("instanceTypes").into_iter().next().unwrap_or_default(),
        role: it.first(&["nodeRole", "roleArn", "serviceAccountRoleArn", "podExecutionRoleArn"]),
        labels: it.pairs("labels"),
        is_tainted: !it.get("taints").items().is_empty(),
        subnets: [it.texts("subnets"), it.get("resourcesVpcConfig").texts("subnetIds")].concat(),
        scaling_groups: groups.iter().map(|group| group.text("name").into()).collect(),
        launch_template: (it.has("launchTemplate"))
            .then(|| LaunchTemplate { name: template.first(&["name", "id"]), version: template.first(&["version"]) }),
        ..Settings::default()
    };
    let evidence = it.cite(if it.has("status") { "status" } else { "health" });
    let changed = it.time("modifiedAt").or(it.time("createdAt"));
    ManagedResource { target, state: it.text("status").into(), health, issues, changed, settings, evidence }
}

fn insight(it: &CloudField, asked: Option<&Target>) -> Insight {
    let (status, summary) = (it.get("insightStatus"), it.get("categorySpecificSummary"));
    let failing = it.get("resources").items().into_iter();
    let failing = failing.filter(|it| it.get("insightStatus").text("status") != "PASSING");
    let deprecation = |it: &CloudField| Deprecation {
        api: it.text("usage").into(),
        replacement: it.text("replacedWith").into(),
        callers: it.get("clientStats").items().iter().map(|client| client.text("userAgent").into()).collect(),
    };
    Insight {
        target: asked.map_or_else(|| Target::new(Provider::Eks, ResourceKind::Cluster, ""), Target::cluster),
        name: it.text("name").into(),
        is_of_upgrade: it.text("category") != "MISCONFIGURATION",
        version: it.first(&["kubernetesVersion"]),
        status: status.text("status").into(),
        reason: status.text("reason").into(),
        recommendation: it.text("recommendation").into(),
        resources: failing.map(|it| it.first(&["kubernetesResourceUri", "arn"])).collect(),
        deprecations: summary.get("deprecationDetails").items().iter().map(deprecation).collect(),
        checked: it.time("lastRefreshTime"),
        since: it.time("lastTransitionTime"),
        evidence: status.cite("status"),
    }
}

/// None for what neither starts nor ends an instance.
fn activity(it: &CloudField) -> Option<ManagedOperation> {
    let (description, message) = (it.text("Description"), it.text("StatusMessage"));
    let status = match it.text("StatusCode") {
        "Successful" => Status::Succeeded,
        "Failed" => Status::Failed,
        // An instance that dies while it starts is recorded as a cancelled launch.
        "Cancelled" if message.contains("Termination Reason") || message.contains("unhealthy") => Status::Failed,
        "Cancelled" => Status::Aborted,
        _ => Status::Running,
    };
    let action = match () {
        () if description.starts_with("Terminating") => Action::Terminate,
        () if description.starts_with("Launching") || description.is_empty() || status == Status::Failed => {
            Action::Launch
        }
        () => return None,
    };
    let field = if message.is_empty() { "Description" } else { "StatusMessage" };
    let error = (status == Status::Failed).then(|| CloudError::new("", it.text(field), it.cite(field)));
    let run = CloudOperation {
        id: it.text("ActivityId").into(),
        status,
        start: it.time("StartTime"),
        end: it.time("EndTime"),
        by: None,
        errors: error.into_iter().collect(),
        start_evidence: it.has("StartTime").then(|| it.cite("StartTime")).into_iter().collect(),
        end_evidence: vec![it.cite("StatusCode")],
    };
    let target = Target::new(Provider::Eks, ResourceKind::ScalingGroup, it.text("AutoScalingGroupName"));
    Some(ManagedOperation::new(target, action, run))
}
