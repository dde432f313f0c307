//! Lists the places in a pod spec that name a ConfigMap or a Secret, with the path that a patch needs.

use crate::model::{Named, PodSpec};

pub struct ConfigReference<'s> {
    pub kind: &'static str,
    pub target: &'s Named,
    /// A JSON pointer from the spec to the name.
    pub pointer: String,
}

pub fn references(spec: &PodSpec) -> Vec<ConfigReference<'_>> {
    let mut found = Vec::new();
    let mut add =
        |kind, target: Option<_>, pointer| found.extend(target.map(|target| ConfigReference { kind, target, pointer }));
    for (index, volume) in spec.volumes.iter().enumerate() {
        add("ConfigMap", volume.config_map.as_deref(), format!("volumes/{index}/configMap/name"));
        add("Secret", volume.secret.as_deref(), format!("volumes/{index}/secret/secretName"));
    }
    for (list, number, container) in spec.all_containers() {
        let whole =
            container.env_from.iter().enumerate().map(|(index, source)| (format!("envFrom/{index}"), "Ref", source));
        let keyed = container.env.iter().enumerate();
        let keyed = keyed
            .filter_map(|(index, it)| Some((format!("env/{index}/valueFrom"), "KeyRef", it.value_from.as_deref()?)));
        for (place, suffix, source) in whole.chain(keyed) {
            add("ConfigMap", source.config_map.as_ref(), format!("{list}/{number}/{place}/configMap{suffix}/name"));
            add("Secret", source.secret.as_ref(), format!("{list}/{number}/{place}/secret{suffix}/name"));
        }
    }
    found
}
