//! Links a trouble in the cloud to the nodes, pods and workloads that it explains, or that explain it.

use itertools::Itertools;

use super::scene::CloudScene;
use crate::facts::managed::{CloudTrouble, Standing, TroubleKind};
use crate::facts::placement;
use crate::model::cloud::managed::{Action, ResourceKind};
use crate::model::cloud::{CloudError, POOL_LABELS};
use crate::model::{Effect, Finding, Found, Pod, Reason, Subject};
use crate::wording::words::some;

/// How the names of an add-on's workloads start, where that is not with the add-on's own name.
const WORKLOADS: &[(&str, &str)] = &[
    ("vpc-cni", "aws-node"),
    ("aws-ebs-csi-driver", "ebs-csi-"),
    ("aws-efs-csi-driver", "efs-csi-"),
    ("aws-mountpoint-s3-csi-driver", "s3-csi-"),
    ("adot", "opentelemetry-operator"),
];

/// Whether an error keeps a pool from getting nodes. That of a scaling activity has no code.
pub fn stops_launches(error: &CloudError, reason: Option<Reason>) -> bool {
    const PARTS: [&str; 7] = ["Launch", "NodeCreation", "Ami", "Iam", "Ec2Subnet", "Ec2InstanceType", "VMExtension"];
    let is_about_settings = error.code.ends_with("Mismatch") || error.code.contains("Deletion");
    matches!(reason, Some(Reason::CloudQuota | Reason::Stockout | Reason::SubnetFull | Reason::KmsKey))
        || error.code.is_empty() && error.message.contains("nstance")
        || PARTS.iter().any(|part| error.code.contains(part)) && !is_about_settings
}

pub fn of_symptom(scene: &CloudScene, trouble: &CloudTrouble, finding: Finding) -> Finding {
    let drains = trouble.operation.is_none_or(|it| !it.is_refused && it.action != Action::Launch);
    if trouble.standing >= Standing::Old || !drains {
        return finding;
    }
    let is_at_work = trouble.kind == TroubleKind::Running || trouble.operation.is_some();
    let cordoned = scene.nodes_of(trouble.target).into_iter().filter(|node| node.spec.unschedulable && is_at_work);
    finding.explains(cordoned.map(|node| node.subject()), &[Effect::NodeCordoned])
}

pub fn of_root(scene: &CloudScene, trouble: &CloudTrouble, error: &CloudError, finding: Finding) -> Finding {
    let cluster = scene.cluster;
    match (trouble.target.kind, error.code.as_str()) {
        (ResourceKind::AddOn, "InsufficientNumberOfReplicas") => {
            let name = trouble.target.name();
            let start = WORKLOADS.iter().find(|(add_on, _)| *add_on == name).map_or(name, |(_, start)| start);
            let owners = cluster
                .pods
                .iter()
                .filter(|pod| !start.is_empty() && pod.name().starts_with(start))
                .map(|pod| cluster.top_owner(pod));
            let workloads = cluster
                .workloads
                .iter()
                .filter(|it| !start.is_empty() && it.name().starts_with(start))
                .map(Found::subject);
            finding.because_of(owners.chain(workloads).unique(), Effect::NO_PODS)
        }
        (ResourceKind::Pool | ResourceKind::ScalingGroup, code) if stops_launches(error, finding.reason) => {
            let is_listed = |id: &str| error.resources.iter().any(|it| id.ends_with(it.as_str()));
            let nodes = cluster.nodes.iter().filter(|node| {
                code == "NodeCreationFailure" && (is_listed(&node.spec.provider_id) || is_listed(node.name()))
            });
            let finding = finding.because_of(nodes.map(|node| node.subject()), &[Effect::NodeDown]);
            // An upgrade that finds no room for its spare nodes leaves the pool as large as it was.
            let is_short =
                trouble.operation.is_none_or(|it| !matches!(it.action, Action::Upgrade | Action::ImageUpgrade));
            if is_short { with_waiting_pods(scene, trouble, finding) } else { finding }
        }
        _ => finding,
    }
}

fn with_waiting_pods<'a>(scene: &CloudScene<'_, 'a>, trouble: &CloudTrouble, mut finding: Finding) -> Finding {
    let (cluster, settings) = (scene.cluster, trouble.resource.map(|it| &it.settings));
    let node = scene.nodes_of(trouble.target).first().copied();
    let offers = |(key, value): (&str, &str)| {
        POOL_LABELS.contains(&key) && value == trouble.target.name()
            || (key, value) == ("kubernetes.io/os", "linux") && node.is_none()
            || settings.is_some_and(|it| it.labels.iter().any(|own| own.0 == key && own.1 == value))
            || node.is_some_and(|node| node.labels().get(key) == Some(value))
    };
    let waits = |pod: &&'a Found<Pod>| {
        let Some(report) = placement::report(cluster, pod) else { return false };
        let selector = &pod.spec.node_selector;
        let lacks_room =
            ["Insufficient ", "Too many pods", "no nodes available"].iter().any(|it| report.message.contains(it));
        let is_pinned = selector.iter().any(|(key, _)| key != "kubernetes.io/os");
        let may_enter = is_pinned
            || !pod.spec.tolerations.iter().all(|it| it.key.starts_with("node.kubernetes.io/"))
            || !settings.is_some_and(|it| it.is_tainted);
        // The autoscaler knows when a new node would not help.
        let is_hopeless =
            cluster.events_of(pod).iter().any(|it| it.reason == "NotTriggerScaleUp" && !it.text().contains("backoff"));
        selector.iter().all(offers) && may_enter && (lacks_room || is_pinned && node.is_none()) && !is_hopeless
    };
    let owners: Vec<Subject> =
        cluster.snapshot.pods.iter().filter(waits).map(|pod| cluster.top_owner(pod)).unique().collect();
    let text = some(&owners);
    if finding.details.iter().all(|detail| detail.text != text) {
        finding = finding.detail("waiting", text);
    }
    finding.add_symptoms(owners, &[Effect::PodsFail]);
    finding
}
