//! This reads the table of conditions in a description. Its columns differ by kind, and are some of Type, Status, two
//! times, Reason and Message.

use super::outline::OutlineEntry;
use crate::input::text::line::{PastedLine, word};
use crate::input::text::time;
use crate::input::text::view::ObjectView;
use crate::mask::pattern;
use crate::model::Shown;

const NODE_HEADER: &str = "Type Status LastHeartbeatTime LastTransitionTime Reason Message";

/// Whether a line is one of a node's conditions. People often paste these rows alone.
pub fn is_of_node(text: &str) -> bool {
    pattern!(r"(?-u)^(?:Ready|(?:Memory|Disk|PID)Pressure|NetworkUnavailable)\s+(?:True|False|Unknown)\s+\w{3}, \d\d ")
        .is_match(text)
}

/// Sets `status.conditions`, and which of their fields the table has.
pub fn read(root: &OutlineEntry, view: &mut ObjectView) {
    let lines = match root.get("Conditions") {
        Some(entry) => entry.below().into_iter().map(|entry| entry.line).collect::<Vec<_>>(),
        None => root.below().into_iter().map(|entry| entry.line).filter(|line| is_of_node(&line.text)).collect(),
    };
    let Some(heading) = root.get("Conditions").map(|entry| entry.line).or(lines.first().copied()) else { return };
    let header = match lines.first() {
        Some(first) if word(&first.text).0 == "Type" => &*first.text,
        _ if lines.iter().any(|line| is_of_node(&line.text)) => NODE_HEADER,
        _ => "",
    };
    view.set("status.conditions", heading.proof().list(lines.iter().filter_map(|line| condition(line, header))));
    let columns = [
        ("Reason", "reason"),
        ("Message", "message"),
        ("LastTransitionTime", "lastTransitionTime"),
        ("LastUpdateTime", "lastUpdateTime"),
    ];
    let missing = columns.iter().filter(|(column, _)| !header.contains(column));
    view.hides(missing.map(|(_, field)| format!("status.conditions.{field}")));
}

fn condition(line: &PastedLine, header: &str) -> Option<Shown> {
    let (r#type, rest) = word(&line.text);
    let (status @ ("True" | "False" | "Unknown"), mut rest) = word(rest) else { return None };
    let proof = line.proof();
    let mut condition = proof.of(serde_json::json!({"type": r#type, "status": status}));
    for column in header.split_whitespace().filter(|column| column.ends_with("Time")) {
        // `Fri, 21 Nov 2025 20:19:46 +0800`
        let after = (0..6).fold(rest, |rest, _| word(rest).1);
        if let Some(time) = time::shown_instant(&proof, rest[..rest.len() - after.len()].trim_end()) {
            condition.set(&column.replacen('L', "l", 1), time);
        }
        rest = after;
    }
    let (reason, message) = word(rest);
    if !reason.is_empty() {
        let is_camel_case = |tail: &str| tail.contains(char::is_uppercase);
        let is_reason = reason
            .strip_prefix(char::is_uppercase)
            .is_some_and(|tail| is_camel_case(tail) || message.is_empty() || rest.contains("  "));
        let (reason, message) = if is_reason { (reason, message) } else { ("", rest) };
        condition.set("reason", proof.of(reason));
        if !message.is_empty() {
            condition.set("message", line.proof_of(message, "").of(message));
        }
    }
    Some(condition)
}
