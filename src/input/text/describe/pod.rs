//! This reads a described pod, and the pod spec that a workload's template prints in the same way.

use serde_json::{Value, json};

use super::outline::OutlineEntry;
use super::{common, conditions, container, keys, volume};
use crate::input::text::line::word;
use crate::input::text::syntax;
use crate::input::text::view::ObjectView;

const LISTS: [(&str, &str, &str); 2] =
    [("Init Containers", "initContainers", "initContainerStatuses"), ("Containers", "containers", "containerStatuses")];

pub fn read(root: &OutlineEntry, view: &mut ObjectView) {
    spec(root, view, "spec");
    common::set_phase(root, view);
    conditions::read(root, view);
    let texts = [
        ("Reason", "status.reason"),
        ("IP", "status.podIP"),
        ("QoS Class", "status.qosClass"),
        ("NominatedNodeName", "status.nominatedNodeName"),
    ];
    common::set_texts(root, view, &texts);
    common::set_numbers(root, view, &[("Termination Grace Period", "metadata.deletionGracePeriodSeconds")]);
    view.set("spec.priority", root.get("Priority").and_then(OutlineEntry::number));
    view.set("status.message", root.get("Message").map(|message| message.shown_as(message.long_text())));
    view.set("status.startTime", root.get("Start Time").and_then(OutlineEntry::time));
    if let Some(ips) = root.get("IPs") {
        view.set("status.podIPs", ips.proof().list(ips.children.iter().map(|ip| ip.shown_as(json!({"ip": ip.value})))));
    }
    placement(root, view);
    for (key, _, field) in LISTS {
        let Some(list) = root.get(key) else { continue };
        let statuses = list.children.iter().filter_map(|entry| container::status(entry.key, entry));
        view.set(&format!("status.{field}"), list.proof().list(statuses));
        view.hides(["started", "state.waiting.message"].map(|hidden| format!("status.{field}.{hidden}")));
    }
    if !root.has("Containers") && root.children.iter().any(|entry| keys::is_of_container(entry.key)) {
        // Only one container's lines were pasted.
        view.body.push("spec.containers", container::spec("", root));
        view.set("status.containerStatuses", container::status("", root).map(|status| root.proof().list([status])));
        view.hides(
            ["name", "started", "state.waiting.message"].map(|hidden| format!("status.containerStatuses.{hidden}")),
        );
    }
    if let Some(gates) = root.get("Readiness Gates") {
        let gates_of =
            gates.rows().into_iter().map(|line| line.proof().of(json!({"conditionType": word(&line.text).0})));
        view.set("spec.readinessGates", gates.proof().list(gates_of));
    }
    // kubectl leaves these lines out when there is nothing to print.
    if root.has("Status") && root.has("Containers") {
        view.shows(["metadata.ownerReferences", "status.reason", "status.message", "status.nominatedNodeName"]);
        view.shows(root.get("Init Containers").is_none().then_some("status.initContainerStatuses"));
    }
    if root.has("Containers") && root.has("Volumes") {
        view.shows(["spec.readinessGates"].into_iter().chain((!root.has("Conditions")).then_some("status.conditions")));
    }
    sidecars(view);
}

/// `Node: worker-1/10.0.0.5`
fn placement(root: &OutlineEntry, view: &mut ObjectView) {
    let Some(node) = root.get("Node") else { return };
    view.shows(["spec.nodeName", "status.hostIP"]);
    let Some((name, address)) = node.value.split_once('/').filter(|(name, _)| !name.is_empty()) else { return };
    view.set("spec.nodeName", node.shown_as(name));
    if let Some(ip) = root.given("IP").filter(|_| !address.is_empty()) {
        view.set("spec.hostNetwork", ip.shown_as(ip.value == address));
    }
    view.set("status.hostIP", (!address.is_empty()).then(|| node.shown_as(address)));
}

/// An init container that has probes, or that has not ended in an initialized pod, is a sidecar.
fn sidecars(view: &mut ObjectView) {
    let conditions = view.body.items("status.conditions");
    let is_initialized = conditions.iter().any(|it| it.text("type") == "Initialized" && it.text("status") == "True");
    let statuses = view.body.items("status.initContainerStatuses").iter();
    let unfinished: Vec<String> = statuses
        .filter(|status| is_initialized && status.get("state.terminated").is_none())
        .map(|status| status.text("name").into())
        .collect();
    for container in view.body.items_mut("spec.initContainers") {
        let has_probe = container.fields().iter().any(|(key, _)| key.ends_with("Probe"));
        if has_probe || unfinished.iter().any(|name| name == container.text("name")) {
            container.set("restartPolicy", container.proof.of("Always"));
        }
    }
}

/// Reads the keys below `parent` into the pod spec at `path`.
pub fn spec(parent: &OutlineEntry, view: &mut ObjectView, path: &str) {
    let at = |field: &str| format!("{path}.{field}");
    for (key, field, _) in LISTS {
        let Some(list) = parent.get(key) else { continue };
        let named = list.children.iter().filter(|entry| !entry.key.is_empty());
        view.set(&at(field), list.proof().list(named.map(|entry| container::spec(entry.key, entry))));
        let containers = view.body.items(&at(field));
        let has_port_names =
            containers.iter().flat_map(|it| it.items("ports")).any(|port| port.child("name").is_some());
        let hidden = container::HIDDEN.into_iter().chain((!has_port_names).then_some("ports.name"));
        view.hides(hidden.map(|hidden| format!("{path}.{field}.{hidden}")));
    }
    if let Some(list) = parent.get("Ephemeral Containers") {
        let all = list.children.iter().map(|entry| container::spec(entry.key, entry));
        view.set(&at("ephemeralContainers"), list.proof().list(all));
    }
    if parent.has("Containers") && !parent.has("Init Containers") && (parent.has("Labels") || parent.has("Status")) {
        view.shows([at("initContainers")]);
    }
    let resources = parent.get("Resources").map(|entry| container::spec("", entry));
    view.set(&at("resources"), resources.and_then(|own| own.child("resources").cloned()));
    view.set(&at("serviceAccountName"), parent.given("Service Account").map(OutlineEntry::shown));
    let class = parent.given("Priority Class Name").or(parent.given("PriorityClassName"));
    view.set(&at("priorityClassName"), class.map(OutlineEntry::shown));
    view.set(&at("runtimeClassName"), parent.given("Runtime Class Name").map(OutlineEntry::shown));
    if let Some(volumes) = parent.get("Volumes") {
        view.set(&at("volumes"), volume::volumes(volumes));
        view.hides(["volumes.configMap.items", "volumes.secret.items"].map(at));
    }
    view.set(&at("nodeSelector"), parent.get("Node-Selectors").map(common::labels));
    let listed = |entry: &OutlineEntry, read: &dyn Fn(&str) -> Option<Value>| {
        entry.proof().list(entry.items().filter_map(|(line, text)| Some(line.proof().of(read(text)?))))
    };
    if let Some(entry) = parent.get("Tolerations") {
        let shows_operators = entry.items().any(|(_, text)| text.contains("op="));
        view.set(&at("tolerations"), listed(entry, &|text| toleration(text, shows_operators)));
    }
    let spread = parent.get("Topology Spread Constraints");
    view.set(&at("topologySpreadConstraints"), spread.map(|entry| listed(entry, &spread_constraint)));
    // A kubectl that prints a pod's account, or a template's tolerations, prints its constraints too.
    if parent.has("Tolerations") && (parent.has("Service Account") || path != "spec") {
        view.shows([at("topologySpreadConstraints"), at("priorityClassName")]);
    }
}

/// `key=value:NoSchedule op=Exists for 300s`
fn toleration(text: &str, shows_operators: bool) -> Option<Value> {
    let (taint, rest) = if text.starts_with("op=") { ("", text) } else { word(text) };
    let (pair, effect) = taint.rsplit_once(':').unwrap_or((taint, ""));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    // Before 1.19 the operator was not printed, and one without a value is nearly always Exists.
    let operator =
        if rest.starts_with("op=Exists") || value.is_empty() && !shows_operators { "Exists" } else { "Equal" };
    let mut toleration = json!({"key": key, "operator": operator, "value": value, "effect": effect});
    if let Some(seconds) = rest.split_once("for ").and_then(|(_, seconds)| syntax::numbers(seconds).pop()) {
        toleration["tolerationSeconds"] = seconds.into();
    }
    (rest.is_empty() || rest.starts_with("op=") || rest.starts_with("for ")).then_some(toleration)
}

/// `zone:DoNotSchedule when max skew 1 is exceeded for selector app=cart`
fn spread_constraint(text: &str) -> Option<Value> {
    let (rule, rest) = text.split_once(" when max skew ")?;
    let (key, action) = rule.rsplit_once(':')?;
    let selector = rest.split_once(" for selector ").and_then(|(_, selector)| syntax::selector(selector));
    let skew = word(rest).0.parse::<u32>().ok()?;
    Some(json!({"topologyKey": key, "whenUnsatisfiable": action, "maxSkew": skew, "labelSelector": selector}))
}
