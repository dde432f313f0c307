//! This reads an update of EKS and works out what it is about. `describe-update` and CloudTrail give it in the same
//! form.

use super::field::CloudField;
use crate::mask::pattern;
use crate::model::cloud::managed::*;
use crate::model::cloud::{CloudError, CloudOperation, CloudPath, Status};

/// The field that names each kind of resource, and the one with its ARN.
pub const NAMED_BY: [(ResourceKind, &str, &str); 3] = [
    (ResourceKind::Pool, "nodegroupName", "nodegroupArn"),
    (ResourceKind::AddOn, "addonName", "addonArn"),
    (ResourceKind::FargateProfile, "fargateProfileName", "fargateProfileArn"),
];

/// The target that a description or a request names.
pub fn named(it: &CloudField) -> Target {
    let by = NAMED_BY.into_iter().find(|(_, name, _)| it.has(name));
    let (kind, pool, arn) =
        by.map_or((ResourceKind::Cluster, "", it.text("arn")), |(kind, name, arn)| (kind, it.text(name), it.text(arn)));
    let path = CloudPath { cluster: it.first(&["clusterName", "name"]), pool: pool.into(), ..CloudPath::default() };
    Target { provider: Provider::Eks, kind, path: path.or(&CloudPath::from_arn(arn).unwrap_or_default()) }
}

pub fn error(it: &CloudField, code: &str, message: &str) -> CloudError {
    let evidence = it.cite(if it.text(message).is_empty() { code } else { message });
    let resources = it.texts("resourceIds").into_iter().filter(|id| !id.is_empty() && id != "DUMMY_RESOURCE").collect();
    CloudError { resources, ..CloudError::new(it.text(code), it.text(message), evidence) }
}

fn status(word: &str) -> Option<Status> {
    match word {
        "InProgress" => Some(Status::Running),
        "Successful" => Some(Status::Succeeded),
        "Failed" => Some(Status::Failed),
        "Cancelled" => Some(Status::Aborted),
        _ => None,
    }
}

pub fn is_update(it: &CloudField) -> bool {
    let is_typed = ["Update", "Config", "Rollback"].iter().any(|ending| it.text("type").ends_with(ending));
    let has_own_fields = it.has("params") || it.has("errors") || it.has("id") && it.has("createdAt");
    status(it.text("status")).is_some() && (is_typed && has_own_fields || !it.value["errors"][0]["errorCode"].is_null())
}

pub fn update(it: &CloudField, asked: Option<&Target>) -> ManagedOperation {
    let params = it.get("params").items();
    let param = |name: &str| params.iter().find(|it| it.text("type") == name).map(|it| it.first(&["value"]));
    let errors: Vec<_> = it.get("errors").items().iter().map(|it| error(it, "errorCode", "errorMessage")).collect();
    let in_message = |error: &CloudError| {
        let found = pattern!(r"(?-u)(?:nodes in|joining) node ?group \[?([\w-]+)").captures(&error.message)?;
        Some(found[1].to_string())
    };
    let group = errors.iter().find_map(in_message);
    let is_of_nodes = |error: &CloudError| matches!(&*error.code, "PodEvictionFailure" | "NodeCreationFailure");
    let kind = match it.text("type") {
        "AddonUpdate" => ResourceKind::AddOn,
        "ConfigUpdate" => ResourceKind::Pool,
        _ if group.is_some() || errors.iter().any(is_of_nodes) => ResourceKind::Pool,
        _ if param("ReleaseVersion").or(param("LaunchTemplateVersion")).is_some() => ResourceKind::Pool,
        _ => ResourceKind::Cluster,
    };
    let own = it.has("clusterName").then(|| named(it));
    let target = match own.as_ref().or(asked) {
        Some(asked) if asked.kind == kind || asked.kind != ResourceKind::Cluster => asked.clone(),
        asked => {
            let path = asked.map(|it| it.path.clone()).unwrap_or_default().with_pool(&group.unwrap_or_default());
            Target { provider: Provider::Eks, kind, path }
        }
    };
    let version = param("Version").or(param("AddonVersion")).unwrap_or_default();
    let action =
        if it.text("type") == "VersionUpdate" || !version.is_empty() { Action::Upgrade } else { Action::Update };
    let run = CloudOperation {
        id: it.text("id").into(),
        status: status(it.text("status")).unwrap_or_default(),
        start: it.time("createdAt"),
        errors,
        start_evidence: it.has("createdAt").then(|| it.cite("createdAt")).into_iter().collect(),
        end_evidence: vec![it.cite("status")],
        ..CloudOperation::default()
    };
    let template = |version| LaunchTemplate { name: param("LaunchTemplateName").unwrap_or_default(), version };
    ManagedOperation {
        version,
        image: param("ReleaseVersion").unwrap_or_default(),
        launch_template: param("LaunchTemplateVersion").map(template),
        ..ManagedOperation::new(target, action, run)
    }
}
