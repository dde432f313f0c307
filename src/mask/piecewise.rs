//! This module masks an object one field at a time, for a caller that does not build the whole of it.
//!
//! Most fields are masked by their own text, their key and their parent's key alone. The functions here name the
//! exceptions, so that the pieces come out as `objects.rs` would leave them. A property test in `redact/objects/` holds
//! the two ways equal.

use serde_json::Value;

use super::arguments::Arguments;
use super::objects::{self, Role};
use super::{Tally, data, terraform};

/// Whether a map with this key has to be masked in one piece, because its fields bear on one another.
pub fn binds_its_map(key: &str) -> bool {
    matches!(key, "value" | "Value") || data::FIELDS.contains(&key) || terraform::is_mark(key)
}

/// Whether an object has to be masked in one piece, because its kind may keep a copy of its manifest.
pub fn may_keep_copy(kind: &str, text: &str) -> bool {
    kind == "Service" && text.contains("last-applied")
}

/// What may be done with a field that holds a map, or a list of maps.
#[derive(PartialEq)]
pub enum Contents {
    /// Each field inside may be masked by itself.
    Separable,
    /// Nothing inside is masked.
    Kept,
    Inseparable,
}

pub fn contents(key: &str, parent: &str, is_list: bool) -> Contents {
    let is_special = match key {
        "labels" => parent != "metadata",
        "annotations" => parent == "metadata",
        // Its maps would pass for an object's metadata.
        "metadata" => is_list,
        _ => false,
    };
    match objects::role(key, parent) {
        _ if is_special => Contents::Inseparable,
        Role::Ordinary | Role::Credential => Contents::Separable,
        Role::Kept => Contents::Kept,
        Role::Variable => Contents::Inseparable,
    }
}

/// Masks one field of a map. For `args`, `command` is the field of that name beside it.
pub fn field(value: &mut Value, key: &str, parent: &str, command: Option<Value>, tally: &mut Tally) {
    let annotations = match (parent, key) {
        ("metadata", "annotations") => Some(&mut *value),
        (_, "metadata") => value.get_mut("annotations"),
        _ => None,
    };
    if let Some(annotations) = annotations {
        objects::hide_copies(annotations, false, tally);
    }
    let (Value::Array(items), "command" | "args") = (&mut *value, key) else {
        return objects::mask_lone_field(value, key, parent, tally);
    };
    let mut arguments = Arguments::default();
    if let Some(Value::Array(mut command)) = command {
        // What it hides is counted with its own field.
        objects::mask_list(&mut command, "command", &mut arguments, &mut Tally::default());
    }
    objects::mask_list(items, key, &mut arguments, tally);
}

/// Masks one map of the list under `key`.
pub fn element(map: &mut Value, key: &str, tally: &mut Tally) {
    objects::mask(map, key, tally);
}
