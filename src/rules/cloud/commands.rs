//! Builds `aws` and `az` commands, and fills in the placeholders that the records can fill.

use super::scene::CloudScene;
use crate::facts::managed::{CloudTrouble, TroubleKind};
use crate::mask::pattern;
use crate::model::Fix;
use crate::model::cloud::managed::{Action, Health, ManagedOperation, ManagedResource, Provider, ResourceKind, Target};
use crate::model::cloud::{CloudError, last_segment};
use crate::wording::shell;

pub struct Commands<'a> {
    target: &'a Target,
    resource: Option<&'a ManagedResource>,
    operation: Option<&'a ManagedOperation>,
    is_running: bool,
    /// The Azure region of the target's cluster.
    region: &'a str,
    /// What the errors list, and the words of their messages.
    named: Vec<&'a str>,
}

impl<'a> Commands<'a> {
    pub fn on(scene: &CloudScene<'_, 'a>, target: &'a Target) -> Self {
        let region = scene.records.resource(&target.cluster()).map_or("", |it| &it.settings.region);
        Self {
            target,
            resource: scene.records.resource(target),
            operation: None,
            is_running: false,
            region,
            named: Vec::new(),
        }
    }

    pub fn new(scene: &CloudScene<'_, 'a>, trouble: &CloudTrouble<'a>, errors: &[&'a CloudError]) -> Self {
        let named =
            errors.iter().flat_map(|error| error.resources.iter().map(String::as_str).chain(ids_in(&error.message)));
        let is_running = trouble.kind == TroubleKind::Running;
        let plain = Self::on(scene, trouble.target);
        let stated = pattern!(r"(?-u)(?:Location:|for region) ([a-z][a-z0-9]+)");
        let stated = errors.iter().copied().find_map(|error| Some(stated.captures(&error.message)?.get(1)?.as_str()));
        let region = stated.unwrap_or(plain.region);
        Self { operation: trouble.operation, is_running, named: named.collect(), region, ..plain }
    }

    pub fn fill(&self, command: &str) -> String {
        let filled = pattern!(r"FILL_IN_([A-Z_]+)").replace_all(command, |found: &regex::Captures| {
            let value = self.value(&found[1]).filter(|value| !value.contains(crate::mask::MARK));
            shell::word(shell::name(value.unwrap_or_default(), &found[0]))
        });
        let region = &self.target.path.location;
        match self.target.provider == Provider::Eks && filled.starts_with("aws ") && !region.is_empty() {
            true => format!("{filled} --region={}", shell::word(region)),
            false => filled.into(),
        }
    }

    fn value(&self, placeholder: &str) -> Option<&'a str> {
        let (path, settings) = (&self.target.path, self.resource.map(|it| &it.settings));
        let own = |kind| (self.target.kind == kind).then_some(path.pool.as_str());
        let named = |part: &str| {
            self.named.iter().copied().find(|id| id.starts_with(part) || part.starts_with(':') && id.contains(part))
        };
        let template =
            self.operation.and_then(|it| it.launch_template.as_ref()).or_else(|| settings?.launch_template.as_ref());
        match placeholder {
            "CLUSTER" => Some(&path.cluster),
            "POOL" => own(ResourceKind::Pool),
            "ADDON" => own(ResourceKind::AddOn),
            "PROFILE" => own(ResourceKind::FargateProfile),
            "GROUP" if self.target.provider == Provider::Aks => Some(&path.location),
            "REGION" => Some(self.region),
            "VERSION" => self
                .operation
                .map(|it| it.version.as_str())
                .filter(|it| !it.is_empty())
                .or_else(|| Some(settings?.wanted_version.as_str())),
            "SIZE" => Some(&settings?.machine_type),
            "SCALING_GROUP" => {
                own(ResourceKind::ScalingGroup).or_else(|| settings?.scaling_groups.first().map(String::as_str))
            }
            "TEMPLATE" => Some(&template?.name),
            "TEMPLATE_VERSION" => Some(&template?.version),
            "SUBNET" => named("subnet-").or_else(|| settings?.subnets.first().map(String::as_str)),
            "SECURITY_GROUP" => named("sg-"),
            "IMAGE" => named("ami-"),
            "KEY" => named(":key/"),
            "ROLE" => Some(last_segment(named(":role/").or_else(|| Some(settings?.role.as_str()))?)),
            _ => None,
        }
    }

    /// The command with this verb on the target.
    fn with_verb(&self, verb: &str, more: &str) -> String {
        let command = match (self.target.provider, self.target.kind) {
            (Provider::Aks, ResourceKind::Pool) => {
                format!("az aks nodepool {verb} -g FILL_IN_GROUP --cluster-name FILL_IN_CLUSTER -n FILL_IN_POOL")
            }
            (Provider::Aks, _) => format!("az aks {verb} -g FILL_IN_GROUP -n FILL_IN_CLUSTER"),
            (_, ResourceKind::Cluster) => format!("aws eks {verb} --name FILL_IN_CLUSTER"),
            (_, ResourceKind::Pool) => {
                format!("aws eks {verb} --cluster-name FILL_IN_CLUSTER --nodegroup-name FILL_IN_POOL")
            }
            (_, ResourceKind::AddOn) => {
                format!("aws eks {verb} --cluster-name FILL_IN_CLUSTER --addon-name FILL_IN_ADDON")
            }
            (_, ResourceKind::FargateProfile) => {
                format!("aws eks {verb} --cluster-name FILL_IN_CLUSTER --fargate-profile-name FILL_IN_PROFILE")
            }
            (_, ResourceKind::ScalingGroup) => {
                format!("aws autoscaling {verb} --auto-scaling-group-name FILL_IN_SCALING_GROUP")
            }
        };
        self.fill(format!("{command} {more}").trim_end())
    }

    /// Shows the target's state.
    pub fn show(&self) -> String {
        let (verb, more) = match (self.target.provider, self.target.kind) {
            (Provider::Aks, ResourceKind::Pool) => ("show", "--query '[provisioningState,currentOrchestratorVersion]'"),
            (Provider::Aks, _) => ("show", "--query '[provisioningState,powerState.code,currentKubernetesVersion]'"),
            (_, ResourceKind::Cluster) => ("describe-cluster", "--query 'cluster.[status,version,health]'"),
            (_, ResourceKind::Pool) => ("describe-nodegroup", "--query 'nodegroup.[status,version,health]'"),
            (_, ResourceKind::AddOn) => ("describe-addon", "--query 'addon.[status,addonVersion,health]'"),
            (_, ResourceKind::FargateProfile) => {
                ("describe-fargate-profile", "--query 'fargateProfile.[status,health]'")
            }
            (_, ResourceKind::ScalingGroup) => ("describe-scaling-activities", "--max-items 3"),
        };
        self.with_verb(verb, more)
    }

    /// Shows what was done to the target, with the errors.
    pub fn history(&self) -> String {
        match (self.target.provider, self.target.kind) {
            (Provider::Aks, _) if self.is_running => "kubectl get events -A --field-selector source=upgrader".into(),
            (Provider::Aks, _) => self.fill("az monitor activity-log list -g FILL_IN_GROUP --status Failed --offset 7d"),
            (_, ResourceKind::Pool | ResourceKind::ScalingGroup) if self.value("SCALING_GROUP").is_some() => {
                self.fill("aws autoscaling describe-scaling-activities --auto-scaling-group-name FILL_IN_SCALING_GROUP --max-items 10")
            }
            _ => self.fill("aws cloudtrail lookup-events --lookup-attributes AttributeKey=EventSource,AttributeValue=eks.amazonaws.com --max-items 50"),
        }
    }

    pub fn start(&self) -> String {
        self.with_verb("start", "")
    }

    /// None where the same call would be refused again, or where the records do not hold all of it.
    pub fn retry(&self) -> Option<Fix> {
        let operation = self.operation.filter(|it| !it.is_refused && !self.is_running);
        let is_left_failed = self.resource.is_some_and(|it| matches!(it.health, Health::Failed | Health::Degraded));
        let action = operation.map(|it| it.action);
        let (verb, more) = match (self.target.provider, self.target.kind, action) {
            (Provider::Aks, _, Some(Action::Upgrade)) => ("upgrade", "-k FILL_IN_VERSION"),
            (Provider::Aks, _, Some(Action::ImageUpgrade)) => ("upgrade", "--node-image-only"),
            (Provider::Aks, _, None | Some(Action::Update | Action::Scale | Action::Create)) if is_left_failed => {
                return Some(Fix::run("Then let AKS finish what was asked of it", self.with_verb("update", "")));
            }
            (Provider::Eks, ResourceKind::Cluster, Some(Action::Upgrade)) => {
                ("update-cluster-version", "--kubernetes-version FILL_IN_VERSION")
            }
            // Without a way to settle the conflict it would fail again. This one loses no setting.
            (Provider::Eks, ResourceKind::AddOn, Some(Action::Upgrade))
                if operation?.errors.iter().any(|it| it.code == "ConfigurationConflict") =>
            {
                ("update-addon", "--addon-version FILL_IN_VERSION --resolve-conflicts PRESERVE")
            }
            (Provider::Eks, ResourceKind::AddOn, Some(Action::Upgrade)) => {
                ("update-addon", "--addon-version FILL_IN_VERSION")
            }
            // EKS refuses a version beside a launch template that brings its own image.
            (Provider::Eks, ResourceKind::Pool, Some(Action::Upgrade))
                if operation?.launch_template.is_some() && operation?.version.is_empty() =>
            {
                ("update-nodegroup-version", "--launch-template name=FILL_IN_TEMPLATE,version=FILL_IN_TEMPLATE_VERSION")
            }
            (Provider::Eks, ResourceKind::Pool, Some(Action::Upgrade)) if operation?.launch_template.is_some() => (
                "update-nodegroup-version",
                "--kubernetes-version FILL_IN_VERSION --launch-template name=FILL_IN_TEMPLATE,version=FILL_IN_TEMPLATE_VERSION",
            ),
            (Provider::Eks, ResourceKind::Pool, Some(Action::Upgrade)) => {
                ("update-nodegroup-version", "--kubernetes-version FILL_IN_VERSION")
            }
            (Provider::Eks, ..) if self.resource?.state == "CREATE_FAILED" => {
                return Some(Fix::advice(
                    "Then create it again, and delete the one that failed. EKS cannot resume a creation",
                ));
            }
            _ => return None,
        };
        Some(Fix::run("Then run it again", self.with_verb(verb, more)))
    }
}

/// The ids and ARNs of AWS resources in a message.
pub fn ids_in(message: &str) -> impl Iterator<Item = &str> {
    pattern!(r"(?-u)\b(?:(?:subnet|sg|ami|lt|vpc)-[0-9a-z]+|arn:aws[\w:/+=@-]+)")
        .find_iter(message)
        .map(|id| id.as_str())
}
