//! This module reads a CustomResourceDefinition for the names of its kind and for its columns, so that a custom
//! resource is found and printed as kubectl would.

use serde::Deserialize;

use crate::input::reread::Sources;
use crate::input::{Error, yaml};
use crate::model::{Snapshot, lenient};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Definition {
    pub group: String,
    pub names: Names,
    pub versions: Vec<Version>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Names {
    pub kind: String,
    pub plural: String,
    pub short_names: Vec<String>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Version {
    pub name: String,
    pub additional_printer_columns: Vec<PrinterColumn>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PrinterColumn {
    pub name: String,
    pub r#type: String,
    pub json_path: String,
    /// Above 0, it is shown only with `-o wide`.
    pub priority: i32,
}

/// The collector keeps only a definition's name, which still tells the plural and the group.
pub fn definitions(snapshot: &Snapshot, sources: Sources) -> Result<Vec<Definition>, Error> {
    let origins = snapshot.others("CustomResourceDefinition").map(|definition| definition.origin);
    let read = sources.map(origins, |_, text| {
        let value = yaml::to_value(text, sources.limits).ok()?;
        let mut definition: Definition = lenient::from_value(&value["spec"]).unwrap_or_default();
        let (plural, group) = value["metadata"]["name"].as_str()?.split_once('.')?;
        (definition.names.plural, definition.group) = (plural.into(), group.into());
        Some(definition)
    })?;
    Ok(read.into_iter().filter_map(|(_, definition)| definition).collect())
}
