//! This reads described claims, volumes and storage classes.

use itertools::Itertools;
use serde_json::{Value, json};

use super::outline::OutlineEntry;
use super::{common, conditions, volume};
use crate::input::text::line::word;
use crate::input::text::syntax;
use crate::input::text::view::{ObjectView, set_default_class};
use crate::model::Shown;

pub fn claim(root: &OutlineEntry, view: &mut ObjectView) {
    common::set_phase(root, view);
    conditions::read(root, view);
    common::set_texts(root, view, &[("Volume", "spec.volumeName"), ("VolumeMode", "spec.volumeMode")]);
    // A blank class may be unset or empty, which differ in whether the default applies.
    view.set("spec.storageClassName", root.given("StorageClass").map(OutlineEntry::shown));
    view.shows(root.has("StorageClass").then_some("spec.storageClassName"));
    // These two are what the claim got, not what it asks for.
    view.set("status.capacity.storage", root.given("Capacity").map(OutlineEntry::shown));
    view.set("status.accessModes", root.given("Access Modes").map(modes));
}

fn modes(entry: &OutlineEntry) -> Shown {
    entry.shown_as(syntax::access_modes(entry.value))
}

pub fn volume(root: &OutlineEntry, view: &mut ObjectView) {
    common::set_phase(root, view);
    let texts = [
        ("StorageClass", "spec.storageClassName"),
        ("Reclaim Policy", "spec.persistentVolumeReclaimPolicy"),
        ("VolumeMode", "spec.volumeMode"),
        ("Capacity", "spec.capacity.storage"),
        ("Message", "status.message"),
    ];
    common::set_texts(root, view, &texts);
    view.set("spec.accessModes", root.get("Access Modes").map(modes));
    if let Some(claim) = root.get("Claim") {
        let reference =
            claim.value.split_once('/').map(|(namespace, name)| json!({"namespace": namespace, "name": name}));
        view.set("spec.claimRef", reference.map(|reference| claim.shown_as(reference)));
        view.shows(["spec.claimRef"]);
        view.hides(["spec.claimRef.uid"]);
    }
    if let Some(affinity) = root.get("Node Affinity") {
        let terms = Some(terms(affinity, "matchExpressions")).filter(|terms| !terms.is_empty());
        view.set("spec.nodeAffinity.required.nodeSelectorTerms", terms.map(|terms| affinity.proof().list(terms)));
        view.shows(["spec.nodeAffinity"]);
    }
    if let Some((field, source)) = root.get("Source").and_then(volume::source) {
        view.set(&format!("spec.{field}"), source);
    }
}

/// `Term 0:  zone in [a, b]`, with further clauses on the lines below.
fn terms(entry: &OutlineEntry, field: &str) -> Vec<Shown> {
    let mut terms = Vec::new();
    for child in entry.below() {
        if child.key.starts_with("Term ") {
            terms.push(child.proof().map());
        }
        if let Some((term, clause)) = terms.last_mut().zip(clause(child.value)) {
            term.push(field, child.shown_as(clause));
        }
    }
    terms
}

fn clause(text: &str) -> Option<Value> {
    let (key, rest) = word(text);
    let (operator, values) = word(rest);
    let operators = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];
    let operator = operators.into_iter().find(|known| known.eq_ignore_ascii_case(operator))?;
    Some(
        json!({"key": key, "operator": operator, "values": syntax::commas(values.trim_matches(['[', ']'])).collect_vec()}),
    )
}

pub fn class(root: &OutlineEntry, view: &mut ObjectView) {
    let texts = [
        ("Provisioner", "provisioner"),
        ("ReclaimPolicy", "reclaimPolicy"),
        ("VolumeBindingMode", "volumeBindingMode"),
    ];
    common::set_texts(root, view, &texts);
    view.set("allowVolumeExpansion", root.given("AllowVolumeExpansion").map(OutlineEntry::flag));
    view.set("parameters", root.get("Parameters").map(common::labels));
    view.set(
        "allowedTopologies",
        root.get("AllowedTopologies").map(|it| it.proof().list(terms(it, "matchLabelExpressions"))),
    );
    // kubectl prints these on one line, and their values hold commas, so they cannot be told apart.
    view.hides(["metadata.annotations"]);
    if let Some(default) = root.get("IsDefaultClass") {
        set_default_class(view, &default.proof(), default.value == "Yes");
    }
}
