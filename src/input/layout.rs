//! What a file's path says, in the layouts of the collector and of other tools. Content comes first; this is second.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

use crate::model::kinds::{self, Kind};
use crate::model::{LogSource, clock};

/// The timestamp-named folder above a file: its path, and its time.
pub fn snapshot_folder(path: &str) -> Option<(&str, Timestamp)> {
    let folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    folders.into_iter().find_map(|folder| Some((folder, clock::from_folder_name(folder.rsplit('/').next()?)?)))
}

pub fn log_source(path: &str) -> Option<LogSource> {
    static LAYOUTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let must_gather = r"(?:^|/)namespaces/([^/]+)/pods/([^/]+)/([^/]+)/[^/]+/logs/(?:current|(previous))\.log$";
        let collector_and_troubleshoot = r"(?:^|/)logs/([^/]+)/([^/]+)/([^/]+?)([.-]previous)?\.log$";
        [must_gather, collector_and_troubleshoot].map(|layout| Regex::new(layout).expect("valid"))
    });
    let parts = path.ends_with(".log").then(|| LAYOUTS.iter().find_map(|layout| layout.captures(path)))??;
    Some(LogSource {
        namespace: parts[1].into(),
        pod: parts[2].into(),
        container: parts[3].into(),
        previous: parts.get(4).is_some(),
    })
}

/// The kind and the namespace that a path suggests.
#[derive(Default, Clone)]
pub struct Hint {
    pub kind: Option<&'static Kind>,
    pub namespace: Option<String>,
    /// The namespace is only the name of the parent folder, which could be anything.
    pub is_guess: bool,
}

pub fn hint(path: &str) -> Hint {
    let mut parts: Vec<&str> = path.split('/').collect();
    let name = parts.pop().unwrap_or_default();
    let stem = [".gz", ".zst", ".xz", ".yaml", ".yml", ".json", ".jsonl", ".txt"]
        .iter()
        .fold(name, |name, ending| name.strip_suffix(ending).unwrap_or(name));
    let stated = parts.windows(2).rfind(|pair| pair[0] == "namespaces").map(|pair| pair[1].to_string());
    let parent = parts.last().copied().filter(|parent| clock::from_folder_name(parent).is_none());
    let in_kind_folder =
        parent.and_then(kinds::lookup).filter(|kind| kind.namespaced && parts.contains(&"cluster-resources"));
    match (in_kind_folder, stated) {
        (Some(kind), _) => Hint { kind: Some(kind), namespace: Some(stem.into()), is_guess: false },
        (None, Some(namespace)) => Hint { kind: kinds::lookup(stem), namespace: Some(namespace), is_guess: false },
        (None, None) => Hint { kind: kinds::lookup(stem), namespace: parent.map(Into::into), is_guess: true },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_has_its_own_place_for_previous_logs() {
        for path in [
            "20260904T122500Z/logs/shop/cart-1/app.previous.log",
            "cluster-resources/pods/logs/shop/cart-1/app-previous.log",
            "image/namespaces/shop/pods/cart-1/app/app/logs/previous.log",
        ] {
            let expected =
                LogSource { namespace: "shop".into(), pod: "cart-1".into(), container: "app".into(), previous: true };
            assert_eq!(log_source(path), Some(expected), "{path}");
        }
        assert_eq!(log_source("probes/checkout.log"), None);
    }

    #[test]
    fn each_tool_has_its_own_place_for_a_namespace() {
        for path in ["shop/pods.json", "cluster-resources/pods/shop.json", "image/namespaces/shop/core/pods.yaml"] {
            let hint = hint(path);
            assert_eq!(
                (hint.kind.map(|kind| kind.name), hint.namespace.as_deref()),
                (Some("Pod"), Some("shop")),
                "{path}"
            );
        }
        assert_eq!(hint("20260904T122500Z/pods.yaml").namespace, None);
    }
}
