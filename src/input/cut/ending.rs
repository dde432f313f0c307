//! This module judges whether the block-style unit that ends a stream is whole. YAML has no end marker, so it goes by
//! what is missing.

use super::step::Rest;

/// Kinds, and the last part that the API server always gives them, with its indent within the object.
const LAST_PARTS: [(&str, usize, &str); 9] = [
    ("Pod", 2, "phase: "),
    ("Service", 2, "loadBalancer:"),
    ("Node", 2, "nodeInfo:"),
    ("Deployment", 0, "status:"),
    ("ReplicaSet", 0, "status:"),
    ("StatefulSet", 0, "status:"),
    ("DaemonSet", 0, "status:"),
    ("Job", 0, "status:"),
    ("EndpointSlice", 0, "ports:"),
];

/// `start` is where the unit starts in `rest`, and `indent` that of its keys.
pub fn looks_cut(rest: Rest, start: usize, indent: usize) -> bool {
    let unit = &rest.bytes[start..];
    if rest.is_broken || unit.ends_with(b"\n") {
        return rest.is_broken;
    }
    // An editor may leave out the last newline too, so more signs are needed.
    let has = |text: &str| memchr::memmem::find(unit, text.as_bytes()).is_some();
    let has_line = |depth: usize, text: &str| has(&format!("\n{:1$}{text}", "", indent + depth));
    let is_kind = |kind: &str| ["\n", "\r"].iter().any(|end| has_line(0, &format!("kind: {kind}{end}")));
    let is_live = has_line(2, "creationTimestamp: \"");
    let last_line = unit.rsplit(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
    let lacks_value = last_line.ends_with(b":") || last_line == b"-";
    let lacks_part = || LAST_PARTS.iter().any(|&(kind, depth, part)| is_kind(kind) && !has_line(depth, part));
    // kubectl sorts keys, so the name comes after these.
    let lacks_name = (is_live || has("addressType: ")) && !has_line(2, "name: ");
    lacks_name || is_live && (lacks_value || lacks_part())
}
