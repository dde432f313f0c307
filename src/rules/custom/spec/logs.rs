//! This is a spec's `logs` collector. Collecting runs it, and analysis needs it to know which pods' logs its folder
//! stands for.

use serde::Deserialize;

use super::Flag;
use crate::model::{Selector, label_syntax};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LogsCollector {
    /// The folder in which troubleshoot links to the logs.
    pub name: String,
    /// Empty for all namespaces.
    pub namespace: String,
    pub selector: Vec<String>,
    /// Empty for all containers.
    pub container_names: Vec<String>,
    pub limits: LogLimits,
    pub timestamps: Flag,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LogLimits {
    pub max_age: String,
    pub since_time: String,
    pub max_lines: String,
    pub max_bytes: String,
}

impl LogsCollector {
    pub fn pod_selector(&self) -> Result<Selector, String> {
        label_syntax::parse(&self.selector.join(",")).map_err(|reason| format!("its selector is wrong: {reason}"))
    }

    pub fn covers(&self, namespace: &str, container: &str) -> bool {
        (self.namespace.is_empty() || self.namespace == namespace)
            && (self.container_names.is_empty() || self.container_names.iter().any(|name| name == container))
    }
}
