//! Nothing marks where a description starts or ends in a paste, so this tells both from its keys and its indent.

use super::{conditions, events, keys, outline};
use crate::input::text::command::{Command, Verb};
use crate::input::text::line::{PastedLine, word};

/// What kubectl prints right after an object's name.
const SECOND_KEYS: [&str; 8] =
    ["Namespace", "Labels", "Roles", "Role", "IsDefaultClass", "Selector", "Value", "Annotations"];

/// The kubelet tells of a failed mount in several lines, and the last has the cause.
const MOUNT_KEYS: [&str; 3] = ["Mounting command", "Mounting arguments", "Output"];

/// Whether a description starts here, whole or as the part that somebody picked out.
pub fn starts(lines: &[PastedLine], command: &Command) -> bool {
    let next = || lines[1..].iter().find(|line| !line.is_blank());
    match lines[0].key() {
        "Name" => starts_whole(lines),
        "Events" => next().is_some_and(|next| events::is_part(&next.text)),
        "Containers" | "Init Containers" => {
            lines.iter().take(6).any(|line| matches!(line.key(), "Container ID" | "Image"))
        }
        "State" => {
            matches!(lines[0].pair().1, "Waiting" | "Terminated" | "Running")
                && next().is_some_and(|next| matches!(next.key(), "Reason" | "Started"))
        }
        "Conditions" if lines.iter().take(5).any(|line| conditions::is_of_node(&line.text)) => true,
        key if keys::is_top(key) => {
            let tops =
                lines.iter().take(40).take_while(|line| !line.is_blank() && !line.is_fence() && line.key() != "Name");
            command.verb == Verb::Describe && !command.is_filtered
                || tops.clone().any(|line| line.text == "Pod Template:")
                || tops.filter(|line| matches!(line.key(), "Node" | "Containers")).count() == 2
        }
        _ => {
            events::is_part(&lines[0].text) && !lines[0].text.starts_with("--")
                || conditions::is_of_node(&lines[0].text)
        }
    }
}

fn starts_whole(lines: &[PastedLine]) -> bool {
    let (key, name) = lines[0].pair();
    let next = lines[1..].iter().find(|line| !line.is_blank());
    key == "Name"
        && !name.is_empty()
        && word(name).1.is_empty()
        && next.is_some_and(|next| SECOND_KEYS.contains(&next.key()))
}

/// How many lines it has. `is_other` tells the start of other output.
pub fn length(lines: &[PastedLine], is_other: impl Fn(&[PastedLine]) -> bool) -> usize {
    let margin = outline::margin(lines);
    let mut in_events = lines[0].key() == "Events" || events::is_part(&lines[0].text);
    let (mut length, mut index, mut in_data, mut is_indented) = (1, 1, false, false);
    let is_double_spaced = lines.get(1).is_some_and(PastedLine::is_blank);
    while let Some(line) = lines.get(index) {
        let (rest, follows_blank) = (&lines[index..], index > length);
        index += 1;
        if line.is_blank() {
            continue;
        }
        if line.is_fence() && !in_data {
            break;
        }
        if line.indent > margin + 1 {
            is_indented = true;
            if line.key() == "Message" && !in_events && !in_data {
                index += outline::message_length(rest);
            }
        } else if starts_whole(rest) {
            break;
        } else if in_data {
            in_events = line.key() == "Events";
            in_data = !in_events;
        } else if in_events {
            // A message can go on over a line break. What follows the last row is prose.
            let mut unbroken = rest.iter().take(30).take_while(|line| !line.is_blank() && !line.is_fence());
            if !(events::is_part(&line.text)
                || line.is_elision()
                || !follows_blank && MOUNT_KEYS.contains(&line.key())
                || !follows_blank && line.is_code && lines[length - 1].is_code && !is_other(rest)
                || !follows_blank && unbroken.any(|line| events::is_row(&line.text)))
            {
                break;
            }
        } else if is_other(rest) {
            break;
        } else if is_data_heading(rest) {
            in_data = true;
        } else if line.key() == "Events" {
            in_events = true;
        } else if line.key() == "Message" {
            index += outline::message_length(rest);
        } else if follows_blank && !line.is_elision() && !resumes(rest, is_indented, is_double_spaced) {
            break;
        }
        length = index;
    }
    length
}

/// Whether the description goes on after a blank line. Without indent, a value's own blank lines look the same as its end.
fn resumes(lines: &[PastedLine], is_indented: bool, is_double_spaced: bool) -> bool {
    let is_own = |line: &PastedLine| keys::is_top(line.key()) || line.key().is_empty() && keys::is_heading(&line.text);
    let mut unbroken =
        lines.iter().take(100).take_while(|line| !line.is_blank() && !line.is_fence() && line.key() != "Name");
    match (is_double_spaced, is_indented) {
        (true, true) => keys::is_heading(&lines[0].text),
        (true, false) => true,
        (false, true) => is_own(&lines[0]),
        (false, false) => unbroken.any(is_own),
    }
}

fn is_data_heading(lines: &[PastedLine]) -> bool {
    lines[0].text == "Data" && lines[1..].iter().find(|line| !line.is_blank()).is_some_and(|line| line.text == "====")
}

/// Where a ConfigMap's or a Secret's data starts, which is not indented. The end, if there is none.
pub fn data_start(lines: &[PastedLine]) -> usize {
    (1..lines.len()).find(|&index| is_data_heading(&lines[index..])).unwrap_or(lines.len())
}
