//! This turns the output of `kubectl describe` into views. It follows kubectl's pkg/describe/describe.go and its
//! earlier forms, with one file for each family of kinds.

mod access;
mod autoscaler;
mod common;
mod conditions;
mod config;
mod container;
mod events;
mod extent;
mod generic;
mod headless;
mod ingress;
mod keys;
mod node;
mod outline;
mod pod;
mod policy;
mod service;
mod storage;
mod volume;
mod workload;

pub use events::is_row as is_event_row;
pub use extent::{length, starts};
pub use headless::{UNKNOWN_KIND, placeholder};

use super::command::{Command, Verb};
use super::line::{PastedLine, is_name};
use super::table::kind_of_resource;
use super::view::{ObjectView, PackedView, SeenAs};
use crate::model::kinds;
use outline::OutlineEntry;

type Read = fn(&OutlineEntry, &mut ObjectView);

/// Each kind, with keys of which any tells it from the kinds that follow.
#[rustfmt::skip]
const KINDS: &[(&str, &[&str], Read)] = &[
    ("Node", &["Roles", "Taints", "System Info", "Allocatable"], node::read),
    ("Deployment", &["StrategyType", "NewReplicaSet"], workload::deployment),
    ("DaemonSet", &["Desired Number of Nodes Scheduled"], workload::daemon_set),
    ("StatefulSet", &["Update Strategy", "Volume Claims"], workload::stateful_set),
    ("CronJob", &["Schedule"], workload::cron_job),
    ("Job", &["Pods Statuses", "Completions"], workload::job),
    ("ReplicaSet", &["Pods Status"], workload::replica_set),
    ("ReplicationController", &[], workload::replica_set),
    ("Pod", &["Node", "Containers", "Init Containers", "QoS Class", "State"], pod::read),
    ("Service", &["Session Affinity", "TargetPort", "IP Families", "External Name"], service::service),
    ("Endpoints", &["Subsets"], service::endpoints),
    ("EndpointSlice", &["AddressType"], service::slice),
    ("Ingress", &["Rules", "Default backend", "Ingress Class"], ingress::ingress),
    ("IngressClass", &["Controller"], ingress::class),
    ("NetworkPolicy", &["Created on"], policy::read),
    ("PersistentVolume", &["Reclaim Policy"], storage::volume),
    ("PersistentVolumeClaim", &["Used By", "Mounted By", "Volume"], storage::claim),
    ("StorageClass", &["IsDefaultClass"], storage::class),
    ("PodDisruptionBudget", &["Min available", "Max unavailable"], workload::budget),
    ("HorizontalPodAutoscaler", &["Max replicas", "Reference"], autoscaler::read),
    ("ServiceAccount", &["Mountable secrets", "Image pull secrets"], access::service_account),
    ("RoleBinding", &["Subjects"], access::binding),
    ("ClusterRoleBinding", &[], access::binding),
    ("Role", &["PolicyRule"], access::role),
    ("ClusterRole", &[], access::role),
    ("PriorityClass", &["GlobalDefault"], access::priority_class),
    ("Secret", &[], config::secret),
    ("ConfigMap", &[], config::config_map),
    ("ResourceQuota", &[], config::quota),
    ("LimitRange", &[], config::limit_range),
    ("Namespace", &[], config::namespace),
];

/// The described object first, then its events and the other objects that it mentions.
/// `previous` is the object that was described last, if its events were not.
pub fn read<'a>(lines: &'a [PastedLine<'a>], command: &Command, previous: Option<&PackedView>) -> Vec<ObjectView> {
    let (lines, data) = lines.split_at(extent::data_start(lines));
    let mut root = outline::read(lines);
    let (data, after_data) = data.split_at(data.iter().rposition(|line| line.key() == "Events").unwrap_or(data.len()));
    if !after_data.is_empty() {
        root.children.extend(outline::read(after_data).children);
    }
    let is_only_events = lines[0].key() == "Events" || events::is_part(&lines[0].text);
    let goes_on = |view: &&PackedView| {
        headless::kind(&root).is_none_or(|kind| kind == view.kind)
            && headless::name(&root, &view.kind).is_none_or(|(_, name)| name == view.name)
    };
    if let Some(view) = previous.filter(|_| is_only_events && command.names.is_empty()).filter(goes_on) {
        return events::read(&root, view);
    }
    let asked = match &command.resources[..] {
        [resource] if command.verb == Verb::Describe => Some(resource.as_str()),
        _ => None,
    };
    let is_generic = root.has("API Version") && root.given("Kind").is_some();
    let typed = (!is_generic).then(|| kind(&root, !data.is_empty(), asked)).flatten();
    let is_untold = !is_generic && typed.is_none() && is_only_events && headless::has_warning(&root);
    let untold = is_untold.then(|| asked.map_or_else(|| UNKNOWN_KIND.into(), kind_of_resource));
    let Some(kind) = is_generic.then(|| generic::kind(&root)).or(typed.map(|(kind, ..)| (*kind).into())).or(untold)
    else {
        return Vec::new();
    };
    let told = headless::name(&root, &kind);
    let asked_name = command.names.first().filter(|_| asked.is_some() && command.names.len() == 1);
    let names = [Some(root.text("Name")), told.map(|(_, name)| name), asked_name.map(|name| name.as_str())];
    let is_worth_a_placeholder =
        matches!(kind.as_str(), "Pod" | "Node") || is_untold || headless::kind(&root) == Some(kind.as_str());
    let placeholder = is_worth_a_placeholder.then(|| placeholder(&kind));
    let Some(name) = names.into_iter().flatten().find(|name| is_name(name)).or(placeholder.as_deref()) else {
        return Vec::new();
    };
    let namespaces = [root.text("Namespace"), told.map_or("", |(namespace, _)| namespace), &command.namespace];
    let namespace = namespaces.into_iter().take(if is_generic { 1 } else { 3 }).find(|namespace| is_name(namespace));

    let mut view = ObjectView::new(SeenAs::Described, &kind, namespace.unwrap_or_default(), name, &lines[0]);
    // In a fragment the first line may be an event's, which has that line as its own origin.
    view.origin.len = 0;
    common::metadata(&root, &mut view);
    if !is_untold {
        typed.map_or(generic::read as Read, |(.., read)| *read)(&root, &mut view);
    }
    if kind == "Pod" && !root.has("Containers") {
        let unshown =
            [("Restart Count", "restartCount"), ("Ready", "ready")].into_iter().filter(|(key, _)| !root.has(key));
        view.hides(unshown.map(|(_, field)| format!("status.containerStatuses.{field}")));
    }
    config::data(data, &mut view);
    let mut others = events::read(&root, &view);
    others.extend(match kind.as_str() {
        "Node" => node::lease(&root, &view).into_iter().collect(),
        "Service" => service::mentioned_endpoints(&root, &view).into_iter().collect(),
        "Namespace" => config::quotas_of_namespace(&root, &view),
        _ => Vec::new(),
    });
    others.insert(0, view);
    others
}

fn kind(
    root: &OutlineEntry,
    has_data: bool,
    asked: Option<&str>,
) -> Option<&'static (&'static str, &'static [&'static str], Read)> {
    let asked = asked.map(|word| kinds::lookup(word).map_or(word.trim_end_matches('s'), |kind| kind.name));
    let asked = asked.and_then(|asked| KINDS.iter().find(|(kind, ..)| kind.eq_ignore_ascii_case(asked)));
    let by_keys = KINDS.iter().find(|(_, keys, _)| keys.iter().any(|key| root.has(key))).map(|(kind, ..)| *kind);
    let header =
        |start: &str| root.below().iter().any(|entry| entry.line.text.starts_with(start) && entry.key.is_empty());
    let kind = match (by_keys, asked.map(|(kind, ..)| *kind)) {
        // These print alike.
        (Some("ReplicaSet"), Some(kind @ "ReplicationController"))
        | (Some("RoleBinding"), Some(kind @ "ClusterRoleBinding"))
        | (Some("Role"), Some(kind @ "ClusterRole"))
        | (Some(kind), _)
        | (None, Some(kind)) => kind,
        _ if has_data && root.has("Type") => "Secret",
        _ if has_data => "ConfigMap",
        _ if root.has("Selector") && root.has("Type") => "Service",
        _ if root.has("Status") && root.has("Name") && !root.has("Namespace") && root.has("Labels") => "Namespace",
        _ if root.has("Namespace") && header("Resource") => "ResourceQuota",
        _ if root.has("Namespace") && header("Type") && !root.has("Events") => "LimitRange",
        _ if root.below().iter().any(|entry| conditions::is_of_node(&entry.line.text)) => "Node",
        _ => headless::kind(root)?,
    };
    KINDS.iter().find(|(name, ..)| *name == kind)
}
