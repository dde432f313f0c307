//! This reads described ConfigMaps, Secrets, namespaces, quotas and limit ranges.

use itertools::Itertools;
use serde_json::json;

use super::outline::OutlineEntry;
use super::{common, conditions};
use crate::input::text::line::{PastedLine, is_name};
use crate::input::text::view::{ObjectView, SeenAs};
use crate::model::Content;

pub fn secret(root: &OutlineEntry, view: &mut ObjectView) {
    common::set_texts(root, view, &[("Type", "type")]);
}

/// All that it has is its data.
pub fn config_map(_: &OutlineEntry, _: &mut ObjectView) {}

/// Reads the lines from `Data` on. Of a Secret only the keys are kept: kubectl prints a token in full.
pub fn data(lines: &[PastedLine], view: &mut ObjectView) {
    let Some(heading) = lines.first() else { return };
    let is_key = |index: usize| is_data_key(&lines[index..]);
    let mut fields = Vec::new();
    if view.kind == "Secret" {
        let sized = lines.iter().filter(|line| line.text.ends_with(" bytes") || line.key() == "token");
        let named = sized.filter(|line| !line.key().is_empty());
        fields.extend(named.map(|line| (line.key().into(), line.proof_of(line.key(), "").of(crate::mask::MARK))));
    } else {
        let end = lines.iter().rposition(|line| line.text == "BinaryData").unwrap_or(lines.len());
        for (start, next) in (0..end).filter(|&index| is_key(index)).chain([end]).tuple_windows() {
            let own = |line: &PastedLine| line.plain(heading.indent);
            let value: String = lines[next.min(start + 2)..next].iter().map(own).collect();
            let key = lines[start].text.trim_end_matches(':');
            fields.push((key.into(), lines[start].proof().of(value.trim_end())));
        }
    }
    view.set("data", heading.proof().holding(Content::Map(fields)));
}

/// A ConfigMap's key stands above a rule of four dashes.
fn is_data_key(lines: &[PastedLine]) -> bool {
    lines[0].text.ends_with(':') && lines.get(1).is_some_and(|rule| rule.text == "----")
}

pub fn namespace(root: &OutlineEntry, view: &mut ObjectView) {
    view.namespace.clear();
    common::set_phase(root, view);
    conditions::read(root, view);
}

pub fn quota(root: &OutlineEntry, view: &mut ObjectView) {
    usage(&root.below(), view);
}

/// The rows of `Resource  Used  Hard`.
fn usage(entries: &[&OutlineEntry], view: &mut ObjectView) {
    let Some(header) =
        entries.iter().find(|entry| entry.value.starts_with("Resource") && entry.value.ends_with("Hard"))
    else {
        return;
    };
    let (mut used, mut hard) = (header.proof().map(), header.proof().map());
    for entry in entries.iter().filter(|entry| entry.key.is_empty() && entry.value.starts_with(char::is_lowercase)) {
        if let Some((resource, in_use, limit)) = entry.value.split_whitespace().collect_tuple() {
            used.insert(resource, entry.shown_as(in_use));
            hard.insert(resource, entry.shown_as(limit));
        }
    }
    let scopes = entries.iter().find(|entry| entry.key == "Scopes");
    view.set("spec.scopes", scopes.map(|entry| entry.shown_as(entry.value.split(", ").collect_vec())));
    view.shows(["spec.scopes"]);
    view.set("spec.hard", hard.clone());
    view.set("status.hard", hard);
    view.set("status.used", used);
}

pub fn quotas_of_namespace(root: &OutlineEntry, namespace: &ObjectView) -> Vec<ObjectView> {
    let below = root.below();
    let listed = below.into_iter().skip_while(|entry| entry.value != "Resource Quotas").collect_vec();
    let quotas = listed.chunk_by(|_, next| next.key != "Name" && next.value != "Resource Limits");
    let quota = |entries: &[&OutlineEntry]| {
        let name = entries.first().filter(|entry| entry.key == "Name" && is_name(entry.value))?;
        let mut view = ObjectView::new(SeenAs::Mention, "ResourceQuota", &namespace.name, name.value, name.line);
        usage(entries, &mut view);
        Some(view)
    };
    quotas.filter_map(quota).collect()
}

/// `Type  Resource  Min  Max  Default Request  Default Limit  Max Limit/Request Ratio`
pub fn limit_range(root: &OutlineEntry, view: &mut ObjectView) {
    for entry in root.below().into_iter().filter(|entry| entry.key.is_empty()) {
        let cells = entry.value.split_whitespace().collect_vec();
        let [r#type @ ("Container" | "Pod" | "PersistentVolumeClaim"), resource, ref amounts @ ..] = cells[..] else {
            continue;
        };
        if view.body.items("spec.limits").last().is_none_or(|last| last.text("type") != r#type) {
            view.body.push("spec.limits", entry.shown_as(json!({"type": r#type})));
        }
        let Some(limit) = view.body.items_mut("spec.limits").last_mut() else { continue };
        let fields = ["min", "max", "defaultRequest", "default", "maxLimitRequestRatio"];
        for (field, amount) in fields.into_iter().zip(amounts).filter(|(_, amount)| **amount != "-") {
            let mut amounts = limit.remove(field).unwrap_or_else(|| entry.proof().map());
            amounts.insert(resource, entry.shown_as(*amount));
            limit.set(field, amounts);
        }
    }
    view.shows(["spec.limits"]);
}
