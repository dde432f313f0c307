//! This module says in words what a recorded write changed.

use serde_json::Value;

use super::patch;
use crate::changes::{Comparison, Edit, FieldSet, SPELT_OUT, phrase, spell};
use crate::input::audit;
use crate::mask::Tally;
use crate::model::{Call, CallDetail, Evidence, Origin};

/// From the versions before and after, where both are known, and otherwise from the patch.
/// `held_by` gives the record that shows a field as it was before.
pub fn write(
    call: &Call,
    versions: Option<(&Value, &Value)>,
    patch: Option<&Value>,
    held_by: &dyn Fn(&str) -> Option<Origin>,
) -> Option<CallDetail> {
    let mut proof = Vec::new();
    let edits: Vec<(String, String)> = match (versions, patch) {
        (Some((before, after)), _) => {
            let comparison = Comparison::new(before, after, FieldSet::Settings);
            // The write may have set a value that is masked on one side, so it is not called idle.
            if comparison.changed.is_empty() && !comparison.unknown.is_empty() {
                return write(call, None, patch, held_by);
            }
            let edits = Edit::all(comparison, after);
            for difference in edits.iter().take(SPELT_OUT).map(|edit| &edit.difference) {
                let [old, new] = difference.cited.clone();
                proof.extend(held_by(&difference.field).zip(old).map(|(origin, old)| Evidence::field(origin, old)));
                proof.push(call.cite(new.unwrap_or_else(|| difference.field.clone())));
            }
            edits.into_iter().map(|edit| (edit.text, edit.difference.field)).collect()
        }
        (None, Some(patch)) => {
            let mut masked = patch.clone();
            audit::mask_body(&mut masked, &mut Tally::default());
            let mut settings = patch::settings(&masked, &call.subject.kind);
            settings.retain(|setting| !setting.path.starts_with("status"));
            proof.extend(settings.iter().take(SPELT_OUT).map(|setting| call.cite(&setting.field)));
            settings
                .into_iter()
                .map(|setting| (phrase(&setting.path, None, setting.value, false), setting.field))
                .collect()
        }
        (None, None) => return None,
    };
    let (texts, fields): (Vec<_>, Vec<_>) = edits.into_iter().unzip();
    Some(CallDetail { summary: spell(&texts), is_idle: texts.is_empty(), fields, proof, after: None })
}
