//! Explains a memory limit that is too low for a container to start at all.

use serde_json::json;

use super::affected::Affected;
use crate::facts::container::PodContainer;
use crate::model::{Finding, Fix, Reason, quantity};

pub fn own_limit<'a>(container: &PodContainer<'a>) -> Option<&'a str> {
    container.spec()?.resources.limits.get("memory")
}

/// Whether a limit is far more than the runtime needs to set a container up.
pub fn is_ample(limit: &str) -> bool {
    quantity::parse(limit).is_some_and(|bytes| bytes >= f64::from(64 << 20))
}

/// runc says that it was OOM-killed at any limit, also when something else has filled the pod's memory.
pub fn find_what_fills_it() -> Fix {
    Fix::advice(
        "Find what else fills the pod's memory. Files in an emptyDir with medium: Memory count against the limit and \
         outlast a restart. Give such a volume a sizeLimit; a new pod starts with it empty",
    )
}

/// For a container that the runtime cannot even set up within its limit.
pub fn too_low_to_start(affected: &Affected, container: &PodContainer, finding: Finding) -> Finding {
    let limit = own_limit(container);
    let text = format!(
        "Raise the memory limit of {} to 128Mi (a first try; the dump does not show what it needs)",
        container.name_in_text()
    );
    let fix = match limit {
        Some(limit) if is_ample(limit) => find_what_fills_it(),
        Some(_) => affected.edit_container(text, container, json!({"resources": {"limits": {"memory": "128Mi"}}})),
        None => Fix::advice("Raise the memory limit that applies to it, which the input does not show"),
    };
    finding
        .reason(Reason::MemoryLimit)
        .value("limit", limit)
        .details("limit", limit.map(String::from))
        .cite_all(limit.and_then(|_| container.cite_spec("resources.limits.memory")))
        .fix(fix)
}

/// Whether it could not start under a limit that runc alone uses up. runc dies in several ways then.
pub fn is_limit_too_low(container: &PodContainer) -> bool {
    const RUNTIME_NEEDS: f64 = (12 << 20) as f64;
    let is_start_error =
        container.exit().is_some_and(|exit| matches!(exit.reason.as_str(), "StartError" | "ContainerCannotRun"));
    is_start_error && own_limit(container).and_then(quantity::parse).is_some_and(|bytes| bytes <= RUNTIME_NEEDS)
}
