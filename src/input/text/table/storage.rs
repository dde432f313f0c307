//! This reads the rows of claims, volumes and storage classes.

use serde_json::json;

use super::cells::TableRow;
use super::fields::{set_phase, set_texts};
use crate::input::text::syntax;
use crate::input::text::view::{ObjectView, set_default_class};

pub fn claim(row: &TableRow, view: &mut ObjectView) {
    set_phase(row, view);
    set_texts(row, view, &[("STORAGECLASS", "spec.storageClassName"), ("VOLUMEMODE", "spec.volumeMode")]);
    match row.given("VOLUME") {
        // Without its blank cells, an unbound claim's class stands where the volume would.
        Some(class) if row.given("CAPACITY").is_none() && row.given("STORAGECLASS").is_none() => {
            view.set("spec.storageClassName", row.of(class));
            view.shows(["spec.volumeName"]);
        }
        _ => set_texts(row, view, &[("VOLUME", "spec.volumeName"), ("CAPACITY", "status.capacity.storage")]),
    }
    view.set("status.accessModes", row.given("ACCESS MODES").map(|modes| row.of(syntax::access_modes(modes))));
}

pub fn volume(row: &TableRow, view: &mut ObjectView) {
    set_phase(row, view);
    let texts = [
        ("CAPACITY", "spec.capacity.storage"),
        ("RECLAIM POLICY", "spec.persistentVolumeReclaimPolicy"),
        ("STORAGECLASS", "spec.storageClassName"),
        ("VOLUMEMODE", "spec.volumeMode"),
    ];
    set_texts(row, view, &texts);
    view.set("spec.accessModes", row.given("ACCESS MODES").map(|modes| row.of(syntax::access_modes(modes))));
    let claim = row.text("CLAIM").split_once('/');
    view.set("spec.claimRef", claim.map(|(namespace, name)| row.of(json!({"namespace": namespace, "name": name}))));
    view.shows(["spec.claimRef"]);
    view.hides(["spec.claimRef.uid"]);
}

pub fn class(row: &TableRow, view: &mut ObjectView) {
    let texts = [
        ("PROVISIONER", "provisioner"),
        ("RECLAIMPOLICY", "reclaimPolicy"),
        ("VOLUMEBINDINGMODE", "volumeBindingMode"),
    ];
    set_texts(row, view, &texts);
    view.set("allowVolumeExpansion", row.get("ALLOWVOLUMEEXPANSION").map(|cell| row.of(cell == "true")));
    set_default_class(view, &row.proof, row.text("NAME").ends_with("(default)"));
}
