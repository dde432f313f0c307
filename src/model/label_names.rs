//! This module knows what label keys and workload names say about which application an object belongs to.

use super::{Labels, similar};

/// Keys that name the application, the most telling first.
const APP_KEYS: [&str; 8] =
    ["app.kubernetes.io/name", "app", "k8s-app", "run", "name", "application", "service", "io.kompose.service"];
const INSTANCE_KEYS: [&str; 3] = ["app.kubernetes.io/instance", "release", "instance"];
const PART_KEYS: [&str; 4] = ["app.kubernetes.io/component", "component", "tier", "role"];

/// Labels that change from one pod or release to the next, so that no Service should select on them.
const PASSING_KEYS: [&str; 9] = [
    "pod-template-hash",
    "controller-revision-hash",
    "pod-template-generation",
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
    "rollouts-pod-template-hash",
    "helm.sh/chart",
    "chart",
    "app.kubernetes.io/version",
];

const VARIANT_WORDS: [&str; 14] = [
    "canary", "stable", "primary", "baseline", "blue", "green", "preview", "active", "old", "new", "next", "spot",
    "arm", "amd",
];

pub fn app(labels: &Labels) -> Option<&str> {
    APP_KEYS.iter().find_map(|key| labels.get(key))
}

pub fn names_the_app(key: &str) -> bool {
    APP_KEYS.contains(&key)
}

pub fn names_the_instance(key: &str) -> bool {
    INSTANCE_KEYS.contains(&key)
}

/// Whether one key is a misspelling of the other, or another convention for the same thing.
pub fn are_synonyms(a: &str, b: &str) -> bool {
    [&APP_KEYS[..], &INSTANCE_KEYS, &PART_KEYS].iter().any(|keys| keys.contains(&a) && keys.contains(&b))
        || a.rsplit('/').next() == b.rsplit('/').next()
        || similar::is_near_miss(a, b)
}

pub fn lasting(labels: &Labels) -> Labels {
    labels.iter().filter(|(key, _)| !PASSING_KEYS.contains(key)).collect()
}

/// `web` and `web-svc`: one holds the other, or they hold the same but for a slip.
pub fn are_related(a: &str, b: &str) -> bool {
    let core = |name: &str| {
        name.split('-')
            .filter(|word| !matches!(*word, "svc" | "service" | "deployment" | "deploy" | "headless"))
            .map(similar::folded)
            .collect::<Vec<_>>()
    };
    let (a, b) = (core(a), core(b));
    let holds = |long: &[String], short: &[String]| {
        !short.is_empty() && long.windows(short.len()).any(|window| window == short)
    };
    holds(&a, &b) || holds(&b, &a) || a.concat() == b.concat() || similar::is_near_miss(&a.concat(), &b.concat())
}

/// `web`, `web-canary` and `web-v2` are one application.
pub fn are_variants(a: &str, b: &str) -> bool {
    fn stem(name: &str) -> impl Iterator<Item = &str> {
        name.split(['-', '_', '.'])
            .map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()))
            .filter(|word| word.len() > 1 && !VARIANT_WORDS.contains(word))
    }
    stem(a).eq(stem(b))
}
