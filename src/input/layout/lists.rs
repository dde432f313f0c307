//! This table says where each tool keeps objects, and how many of a kind such a file holds.

use std::sync::LazyLock;

use regex::Regex;

use super::hint::{Hint, Holds};
use super::pattern::pattern;
use super::sosreport;
use crate::model::clock;
use crate::model::kinds::{self, Kind};

#[rustfmt::skip]
const PLACES: [(&str, Holds); 13] = [
    // troubleshoot: pkg/collect/cluster_resources.go
    ("cluster-resources/(custom-resources/)?RESOURCE/NAMESPACE.(json|yaml)", Holds::Namespace),
    // Sonobuoy: pkg/discovery
    ("resources/ns/NAMESPACE/((?<group>*)_v[0-9][a-z0-9]{0,9}_)?RESOURCE.json", Holds::NamespaceIfAny),
    ("resources/cluster/(?<group>*)_v[0-9][a-z0-9]{0,9}_RESOURCE.json", Holds::Cluster),
    // Cilium: sysdump/constants.go
    ("(k8s|gatewayapi)-RESOURCE-TIME.yaml", Holds::Cluster),
    ("(?<resource>cilium[a-z0-9]+|ingressclasses)-TIME.yaml", Holds::Cluster),
    ("*-(?<resource>daemonset|deployment|statefulset|cronjob|configmap|secret)-TIME.yaml", Holds::Selection),
    // MicroK8s: scripts/inspect.sh
    ("k8s/cluster-info-dump", Holds::Cluster),
    // OpenShift Insights. insights-operator: docs/gathered-data.md
    ("config/(?<resource>pod|pdb)s?/NAMESPACE/*.json", Holds::Selection),
    ("config/(?<resource>persistentvolumes)/*.json", Holds::Selection),
    ("config/(storage/)?(?<resource>node|storageclasses|(mutating|validating)webhookconfigurations)/*.json", Holds::Unknown),
    // Its `ingress.json` holds OpenShift's settings, and no Ingress.
    ("config/ingress.json", Holds::Unknown),
    ("conditional/namespaces/NAMESPACE/(?<resource>pods)/*/*.json", Holds::Selection),
    ("namespaces/NAMESPACE/(?<resource>pods)/*/virt-launcher.json", Holds::Selection),
];

pub fn hint(path: &str) -> Hint {
    static PATTERNS: LazyLock<[(Regex, Holds); PLACES.len()]> =
        LazyLock::new(|| PLACES.map(|(place, holds)| (pattern(place), holds)));
    let path = [".gz", ".zst", ".xz"].iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path));
    if let Some(command) = sosreport::SavedCommand::at(path) {
        return command.hint();
    }
    let Some((parts, holds)) = PATTERNS.iter().find_map(|(place, holds)| Some((place.captures(path)?, *holds))) else {
        return by_name(path);
    };
    let part = |name| parts.name(name).map(|part| part.as_str());
    let is_served = |kind: &&Kind| part("group").is_none_or(|group| group == "core" || kind.served_by(group));
    let kind = part("resource").and_then(kinds::lookup).filter(is_served);
    match part("namespace") {
        // troubleshoot has a cluster-scoped custom resource at `custom-resources/RESOURCE.json`.
        Some(_) if part("resource") == Some("custom-resources") => Hint { namespace: None, ..by_name(path) },
        namespace => Hint { kind, namespace: namespace.map(Into::into), holds },
    }
}

/// The collector, must-gather and most people name a file after its kind.
fn by_name(path: &str) -> Hint {
    let mut parts: Vec<&str> = path.split('/').collect();
    let name = parts.pop().unwrap_or_default();
    let stem = [".yaml", ".yml", ".json", ".jsonl", ".txt"].iter().find_map(|ending| name.strip_suffix(ending));
    let (stem, parent) = (stem.unwrap_or(name), parts.last().copied());
    let kind = kinds::lookup(stem);
    match parts.windows(2).rfind(|pair| pair[0] == "namespaces") {
        // must-gather has the Namespace itself at `namespaces/NAME/NAME.yaml`, for those that it gathered.
        Some(pair) if parent == Some(stem) && pair[1] == stem => {
            Hint { kind: None, namespace: Some(stem.into()), holds: Holds::Selection }
        }
        Some(pair) => Hint { kind, namespace: Some(pair[1].into()), holds: Holds::Namespace },
        None => {
            let namespace = parent.filter(|parent| clock::from_folder_name(parent).is_none()).map(Into::into);
            Hint { kind, namespace, holds: Holds::Unknown }
        }
    }
}
