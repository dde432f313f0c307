//! This reads Terraform's plans, from `terraform show -json` and from their text.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use crate::input::terminal::{cite_plain, undecorated};
use crate::mask::pattern;
use crate::model::cloud::{Attribute, CloudPath, Plan, PlanError, PlannedPool};
use crate::model::{Record, Text};

const POOL: &str = "google_container_node_pool";
const CLUSTER: &str = "google_container_cluster";

type Attributes = BTreeMap<String, Attribute>;

pub fn from_json(record: &Record) -> Plan {
    let mut plan =
        Plan { time: record.value["timestamp"].as_str().and_then(|time| time.parse().ok()), ..Plan::default() };
    for (index, resource) in record.value["resource_changes"].as_array().into_iter().flatten().enumerate() {
        let (address, change) = (resource["address"].as_str().unwrap_or_default(), &resource["change"]);
        if resource["mode"] == "data" || resource["type"] != POOL && resource["type"] != CLUSTER {
            continue;
        }
        let mut attributes = Attributes::new();
        flatten(&change["before"], &change["after"], "", &mut |path, before, after| {
            let evidence = record.cite(format!("resource_changes[{index}].change.after.{path}"));
            attributes.insert(path.into(), Attribute { before, after, evidence });
        });
        add_resource(&mut plan, address, attributes);
    }
    plan
}

fn flatten(before: &Value, after: &Value, path: &str, leaf: &mut impl FnMut(&str, String, String)) {
    let text = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    };
    match after {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            flatten(&before[key], value, format!("{path}.{key}").trim_start_matches('.'), leaf);
        }),
        Value::Array(items) => (items.iter().enumerate())
            .for_each(|(index, item)| flatten(&before[index], item, &format!("{path}[{index}]"), leaf)),
        _ => leaf(path, text(before), text(after)),
    }
}

pub fn from_text(text: &Text) -> Option<Plan> {
    if !text.body.contains("google_container_") {
        return None;
    }
    let refreshed = pattern!(r"^(\S.*): (?:Refreshing state|Modifying)\.\.\. \[id=(\S+)\]");
    let header = pattern!(r"^# (.+?) (?:will be (?:updated in-place|created|replaced)|must be replaced)");
    let failed_resource = pattern!(r"^with (.*google_container_.+),$");
    let (mut plan, mut error) = (Plan::default(), None);
    let mut lines = text.lines();
    while let Some((number, raw)) = lines.next() {
        let plain = undecorated(raw);
        let line = plain.trim_start_matches(['│', '|']).trim();
        if let Some(parts) = refreshed.captures(line) {
            plan.places.insert(parts[1].into(), CloudPath::from_link(&parts[2]));
        } else if let Some(parts) = header.captures(line) {
            add_resource(&mut plan, &parts[1], block(text, &mut lines));
        } else if let Some(message) = line.strip_prefix("Error: ") {
            error = Some((message.to_string(), cite_plain(text, number, raw)));
        } else if let Some(parts) = failed_resource.captures(line)
            && let Some((message, evidence)) = error.take()
        {
            plan.errors.push(PlanError { address: parts[1].into(), message, evidence });
        }
    }
    (!plan.places.is_empty() || !plan.errors.is_empty()).then_some(plan)
}

/// The attributes of the resource block that `lines` is about to give.
fn block<'a>(text: &Text, lines: &mut impl Iterator<Item = (u32, &'a str)>) -> Attributes {
    /// Far deeper than the provider's schema goes.
    const DEEPEST: usize = 16;
    let (mut attributes, mut open) = (Attributes::new(), Vec::<String>::new());
    let mut seen: BTreeMap<String, usize> = BTreeMap::new();
    for (number, raw) in lines {
        let plain = undecorated(raw);
        let line = plain.trim_start_matches([' ', '~', '+', '-', '/']).split(" # ").next().unwrap_or_default().trim();
        let parent = open.last().cloned().unwrap_or_default();
        if line.starts_with(['}', ']', ')']) {
            open.pop();
            if open.is_empty() {
                break;
            }
        } else if line.ends_with(['{', '[', '(']) {
            if open.len() == DEEPEST {
                break;
            }
            let path = format!("{parent}{}", line.split(' ').next().unwrap_or_default());
            let index = seen.entry(path.clone()).and_modify(|count| *count += 1).or_default();
            open.push(if open.is_empty() { String::new() } else { format!("{path}[{index}].") });
        } else if let Some((key, value)) = line.split_once(" = ") {
            let unchanged = if plain.trim_start().starts_with('+') { "" } else { value };
            let (before, after) = value.split_once(" -> ").unwrap_or((unchanged, value));
            let known =
                |value: &str| if value == "null" || value.starts_with('(') { "" } else { value }.replace('"', "");
            let attribute =
                Attribute { before: known(before), after: known(after), evidence: cite_plain(text, number, raw) };
            attributes.insert(format!("{parent}{}", key.trim()), attribute);
        }
    }
    attributes
}

fn add_resource(plan: &mut Plan, address: &str, attributes: Attributes) {
    let value = |path: &str| {
        let stated =
            attributes.get(path).map(|stated| if stated.after.is_empty() { &stated.before } else { &stated.after });
        stated.cloned().unwrap_or_default()
    };
    let is_pool = address.contains(POOL);
    if !is_pool && !address.contains(CLUSTER) {
        return;
    }
    let (cluster, pool) = if is_pool { (value("cluster"), value("name")) } else { (value("name"), String::new()) };
    let cluster = crate::model::cloud::last_segment(&cluster).into();
    let stated = CloudPath { project: value("project"), location: value("location"), cluster, pool };
    let refreshed = plan.places.get(address).cloned().unwrap_or_default();
    let place = CloudPath::from_link(&value("id")).or(&stated).or(&refreshed);
    let inline = attributes
        .keys()
        .filter(|path| path.starts_with("node_pool["))
        .filter_map(|path| path.split_inclusive('.').next());
    let blocks: Vec<&str> = if is_pool { vec![""] } else { inline.dedup().collect() };
    for block in blocks {
        let within = attributes
            .range(block.to_string()..)
            .map_while(|(path, attribute)| Some((path.strip_prefix(block)?.into(), attribute.clone())));
        let place = place.clone().or(&place.with_pool(&value(&format!("{block}name"))));
        plan.pools.push(PlannedPool {
            address: address.into(),
            place,
            block: block.into(),
            attributes: within.collect(),
        });
    }
    // A cluster's `node_version` is that of its default pool.
    if let Some(version) = attributes.get("node_version").filter(|_| !is_pool) {
        let attributes = Attributes::from([("node_version".into(), version.clone())]);
        plan.pools.push(PlannedPool {
            address: address.into(),
            place: place.with_pool("default-pool"),
            block: String::new(),
            attributes,
        });
    }
    plan.places.insert(address.into(), place);
}
