//! This tells what it can from the bytes of a log before they are parsed, since parsing takes most of the time.

use std::sync::LazyLock;

use regex::bytes::Regex;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("valid")
}

/// Whether the start of a file is that of an audit log or of a watch's record.
pub fn is_journal(head: &[u8]) -> bool {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?m)(?:auditID|AuditId)(?:\\*"+\s*[:,]|: )|methodName"?: ?"?io\.k8s\.|"audit\.k8s\.io/v1"#)
    });
    static REQUEST: LazyLock<Regex> = LazyLock::new(|| pattern("[oO]bjectRef|requestURI|RequestUri|resourceName"));
    // An Event's message or a ConfigMap may quote an audit entry.
    static DUMP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?m)^\$ kubectl |\A[\s{\[-]*"?(?:apiVersion"?: ?"?(?:v1|apps/|events\.)|kind"?: ?"?(?:List|Pod|ConfigMap))"#,
        )
    });
    static WATCH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\A\s*\{\s*"time": ?"[^"]+",\s*"type": ?"(?:START|ADDED|MODIFIED|DELETED|HOLE)""#));
    WATCH.is_match(head) || ID.is_match(head) && REQUEST.is_match(head) && !DUMP.is_match(head)
}

pub fn is_yaml(head: &[u8]) -> bool {
    static YAML: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ -]*(?:auditID: |protoPayload:\s*$)"));
    YAML.is_match(head)
}

/// Most of a log is reads and lease renewals, which show without parsing.
pub fn is_plainly_noise(bytes: &[u8]) -> bool {
    static VERB: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[vV]erb\\*": ?\\*"[a-z]{3}"#));
    static LEASE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"objectRef\\*":\{\\*"resource\\*":\\*"leases\\*""#));
    let is_read =
        |found: regex::bytes::Match| [b"get", b"lis", b"wat"].iter().any(|verb| found.as_bytes().ends_with(*verb));
    let mut verbs = VERB.find_iter(bytes).peekable();
    // A body may have a key of that name too, so every one has to agree.
    verbs.peek().is_some() && verbs.all(is_read) && memchr::memmem::find(bytes, b"\"object\"").is_none()
        || LEASE.is_match(bytes)
}
