//! Which names announce a secret, and which values give nothing away.

use super::pattern;

/// Judges by the ending, so that `secretName` and `--token-file` stay readable.
pub fn is_secret(name: &str) -> bool {
    if !pattern!("(?i-u)pass|pw|secret|token|key|cred|auth|cookie|sig|dsn|psk|connection").is_match(name) {
        return false;
    }
    let words = pattern!("[A-Z][a-z]").replace_all(name, "_$0").to_ascii_lowercase();
    pattern!(
        "(?:passwords?|passwd|pass_?phrase|secret|tokens?|credentials?|authorization|cookie|signature",
        "|connection[_.-]*string",
        "|(?:api|access|private|secret|client|signing|encryption|encrypted|license|account|master|shared|auth|app",
        "|session|raw|ssh)[_.-]*keys?(?:_base)?",
        "|(?:^|[_./-])(?:pass|pwd?|auth|sig|dsn|psk|requirepass|storepass|keypass|masterauth))",
        "(?:[_.-]*(?:data|value|base64|b64|hash|pem|[0-9]+))?$"
    )
    .is_match(&words)
}

/// Switches and references.
pub fn is_harmless(value: &str) -> bool {
    matches!(value, "" | "true" | "false" | "null" | "~" | "<nil>")
        || ["(sensitive", "(known"].iter().any(|start| value.starts_with(start))
        || value.starts_with('$') && pattern!(r"^\$[({][A-Za-z0-9_]+[)}]$").is_match(value)
}

/// Written as environment variables are.
pub fn is_variable(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// The load-balancer settings that rules read: the only environment values that are kept.
pub fn is_spared_variable(name: &str) -> bool {
    pattern!(
        "^(?:svc_enable|svc_election|cp_enable|lb_enable|lb_class_[a-z_]+|bgp_enable|vip_[a-z_]+",
        "|KUBEVIP_[A-Z_]*(?:CLASS|NAMESPACE|CONFIG_MAP)[A-Z_]*|METALLB_[A-Z0-9_]+|AWS_(?:DEFAULT_)?REGION",
        "|(?:SRC|DEST)_(?:PORT|PROTO|IPS?|RANGES)|HCLOUD_LOAD_BALANCERS_(?:ENABLED|LOCATION|NETWORK_ZONE))$"
    )
    .is_match(name)
        && !pattern!("(?i-u)secret|pass|token|key|cred|auth|peers").is_match(name)
}

/// Fields whose contents are matched against one another, and are public to anyone who can list the object.
pub fn is_kept_whole(key: &str) -> bool {
    matches!(key, "fieldsV1" | "labels" | "matchLabels" | "selector" | "nodeSelector" | "image")
}

pub fn is_environment(key: &str) -> bool {
    let stem = key.strip_suffix("Vars").or_else(|| key.strip_suffix('s')).unwrap_or(key);
    stem == "env" || stem.ends_with("Env") || matches!(key, "environment" | "environment_variables")
}

/// Annotations in which a deploy tool keeps the whole manifest, environment included.
pub fn is_manifest_copy(key: &str) -> bool {
    key.contains("last-applied") || key.ends_with("kapp.k14s.io/original") || key.ends_with("rio.cattle.io/applied")
}

/// Instance metadata that holds a node's bootstrap credentials.
pub fn is_bootstrap_data(key: &str) -> bool {
    matches!(key, "kube-env" | "kubeconfig" | "user-data" | "user_data" | "startup-script" | "metadata_startup_script")
}

/// A key of kube-vip's ConfigMap that holds addresses or says how they are given out.
pub fn is_kube_vip_setting(key: &str) -> bool {
    pattern!("^(?:cidr|range|allow-share|interface|search-order)(?:-|$)").is_match(key)
}

/// A key of Cilium's ConfigMap that bears on load balancers.
pub fn is_cilium_setting(key: &str) -> bool {
    pattern!("(?:^|-)(?:lb|lbipam|loadbalancer|l2|bgp)(?:-|$)|node-ipam|^kube-proxy-replacement$").is_match(key)
}
