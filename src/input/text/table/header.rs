//! The header of a `kubectl get` table gives its columns and tells its kind. The columns are those of Kubernetes'
//! pkg/printers/internalversion/printers.go, now and in earlier releases.

use itertools::Itertools;

#[rustfmt::skip]
const OF_TWO_WORDS: &[&str] = &[
    "LAST SEEN", "FIRST SEEN", "NOMINATED NODE", "READINESS GATES", "ACCESS MODES", "RECLAIM POLICY", "NODE SELECTOR",
    "MIN AVAILABLE", "MAX UNAVAILABLE", "ALLOWED DISRUPTIONS", "LAST SCHEDULE", "CREATED AT",
];

/// Each kind, with columns that together tell it from the kinds that follow.
#[rustfmt::skip]
const KINDS: &[(&str, &[&str])] = &[
    ("Event", &["REASON", "MESSAGE", "TYPE", "LAST SEEN"]),
    ("Pod", &["READY", "STATUS", "RESTARTS"]),
    ("Service", &["CLUSTER-IP", "EXTERNAL-IP"]),
    ("EndpointSlice", &["ADDRESSTYPE", "ENDPOINTS"]),
    ("Endpoints", &["ENDPOINTS", "AGE"]),
    ("DaemonSet", &["DESIRED", "CURRENT", "NODE SELECTOR"]),
    ("Deployment", &["UP-TO-DATE", "AVAILABLE"]),
    ("ReplicaSet", &["DESIRED", "CURRENT", "READY"]),
    ("CronJob", &["SCHEDULE", "SUSPEND"]),
    ("Job", &["COMPLETIONS", "DURATION"]),
    ("Node", &["STATUS", "ROLES", "VERSION"]),
    ("PersistentVolume", &["RECLAIM POLICY", "CLAIM"]),
    ("PersistentVolumeClaim", &["STATUS", "VOLUME", "CAPACITY"]),
    ("StorageClass", &["PROVISIONER"]),
    ("Ingress", &["HOSTS", "ADDRESS", "PORTS"]),
    ("IngressClass", &["CONTROLLER", "PARAMETERS"]),
    ("NetworkPolicy", &["POD-SELECTOR"]),
    ("PodDisruptionBudget", &["ALLOWED DISRUPTIONS"]),
    ("HorizontalPodAutoscaler", &["REFERENCE", "MINPODS"]),
    ("ResourceQuota", &["REQUEST", "LIMIT"]),
    ("Secret", &["TYPE", "DATA"]),
    ("ConfigMap", &["DATA", "AGE"]),
    ("ServiceAccount", &["SECRETS", "AGE"]),
    ("APIService", &["SERVICE", "AVAILABLE"]),
    ("Lease", &["HOLDER", "AGE"]),
];

pub struct TableHeader<'a> {
    /// Each with the place where it starts.
    pub columns: Vec<(usize, &'a str)>,
}

impl<'a> TableHeader<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let is_header = ["NAME", "LAST SEEN"].iter().any(|first| text.starts_with(first))
            && !text.contains(|c: char| c.is_lowercase() || c == ':' || c == '=');
        if !is_header {
            return None;
        }
        let is_aligned = text.contains("   ");
        let mut columns: Vec<(usize, &str)> = Vec::new();
        for word in text.split_ascii_whitespace().take(200) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let joined =
                columns.last().map(|(before, last)| (&text[*before..start + word.len()], last.len() + 1 + word.len()));
            match (joined, columns.last_mut()) {
                (Some((both, length)), Some((_, last)))
                    if OF_TWO_WORDS.contains(&both) || is_aligned && both.len() == length =>
                {
                    *last = both
                }
                _ => columns.push((start, word)),
            }
        }
        let header = Self { columns };
        let is_sound = (2..=40).contains(&header.columns.len()) && header.names().all_unique();
        (is_sound && (header.has("NAME") || header.has("MESSAGE"))).then_some(header)
    }

    /// For rows whose header was cut off or not copied. No place is known, so they are read word by word.
    pub fn assumed(names: &[&'a str]) -> Self {
        Self { columns: names.iter().map(|name| (0, *name)).collect() }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'_, 'a> {
        self.columns.iter().map(|(_, name)| *name)
    }

    pub fn has(&self, column: &str) -> bool {
        self.names().any(|name| name == column)
    }

    pub fn kind(&self) -> Option<&'static str> {
        KINDS.iter().find(|(_, columns)| columns.iter().all(|column| self.has(column))).map(|(kind, _)| *kind)
    }
}
