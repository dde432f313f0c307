//! Lists the ConfigMaps and Secrets that a pod reads, since a change to one of them can make the pod fail.

use itertools::Itertools;

use crate::facts::container::variable_sources;
use crate::model::{PodSpec, Subject};

/// Those that it mounts, or takes variables or pull credentials from, each with whether it is mounted.
pub fn config_read_by(spec: &PodSpec, namespace: &str) -> Vec<(Subject, bool)> {
    let mounted = spec.volumes.iter().map(|volume| ([volume.config_map.as_deref(), volume.secret.as_deref()], true));
    let sources = spec.all_containers().flat_map(|(_, _, container)| variable_sources(container));
    let read = sources.map(|source| ([source.config_map.as_ref(), source.secret.as_ref()], false));
    let pulling = spec.image_pull_secrets.iter().map(|secret| ([None, Some(secret)], false));
    let named = mounted.chain(read).chain(pulling).flat_map(|(pair, is_mounted)| {
        let kinds = ["ConfigMap", "Secret"].into_iter().zip(pair);
        kinds.filter_map(move |(kind, named)| Some((Subject::new(kind, namespace, &named?.name), is_mounted)))
    });
    named.unique_by(|(subject, _)| subject.clone()).collect()
}
