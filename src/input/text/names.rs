//! Controllers name what they make after themselves, so a name tells an object's owner where a table shows none.

/// The letters of generated names, from apimachinery's pkg/util/rand: no vowels, and no 0, 1 or 3.
fn is_generated(text: &str) -> bool {
    text.bytes().all(|byte| b"bcdfghjklmnpqrstvwxz2456789".contains(&byte))
}

/// A ReplicaSet's name as its Deployment's and its hash.
pub fn split_hash(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('-').filter(|(_, hash)| (6..=10).contains(&hash.len()) && is_generated(hash) || is_made_up(hash))
}

/// People who hide a hash type any letters and digits in its place.
fn is_made_up(hash: &str) -> bool {
    let digits = hash.bytes().filter(u8::is_ascii_digit).count();
    (9..=10).contains(&hash.len()) && (3..hash.len() - 1).contains(&digits) && !hash.contains('.')
}

/// The name of a pod without its five random letters. None if it has none.
pub fn stem_of_pod(name: &str) -> Option<&str> {
    let (stem, suffix) = name.rsplit_once('-').filter(|(_, suffix)| suffix.len() == 5)?;
    let follows_hash = || split_hash(stem).is_some_and(|(_, hash)| hash.len() >= 8);
    (is_generated(suffix) || follows_hash()).then_some(stem)
}

pub fn deployment_of_pod(name: &str) -> Option<&str> {
    // A CronJob puts a number of minutes where a Deployment puts its hash.
    let (deployment, hash) = split_hash(stem_of_pod(name)?)?;
    hash.contains(char::is_alphabetic).then_some(deployment)
}

/// The kind and the name of the workload that a pod's name tells of.
pub fn workload_of_pod(name: &str) -> Option<(&'static str, &str)> {
    let stateful = || name.rsplit_once('-').filter(|_| is_of_stateful_set(name)).map(|(set, _)| ("StatefulSet", set));
    let daemon = || stem_of_pod(name).filter(|stem| is_of_daemon_set(stem)).map(|stem| ("DaemonSet", stem));
    deployment_of_pod(name).map(|name| ("Deployment", name)).or_else(stateful).or_else(daemon)
}

/// Whether a pod's name ends in a StatefulSet's ordinal. The control plane's pods end in their node's name instead.
pub fn is_of_stateful_set(name: &str) -> bool {
    let is_static = ["etcd-", "kube-", "haproxy-", "nginx-proxy-"].iter().any(|start| name.starts_with(start));
    let ordinal = name.rsplit_once('-').map_or("", |(_, ordinal)| ordinal);
    !is_static && ordinal.parse::<u8>().is_ok_and(|number| number < 100 && number.to_string() == ordinal)
}

/// Jobs name their pods as DaemonSets do, but only the latter are called after what runs on every node.
pub fn is_of_daemon_set(stem: &str) -> bool {
    const ENDINGS: [&str; 15] = [
        "-ds",
        "daemonset",
        "-daemon",
        "-node",
        "node-exporter",
        "kube-proxy",
        "flannel",
        "cilium",
        "weave-net",
        "canal",
        "fluent-bit",
        "promtail",
        "speaker",
        "device-plugin",
        "node-local-dns",
    ];
    stem.starts_with("svclb-") || ENDINGS.iter().any(|ending| stem.ends_with(ending))
}
