//! An event that somebody quoted in a sentence, or copied without its columns, is made into an event again, so that the
//! rules on events see it.

use std::sync::LazyLock;

use regex::Regex;

use super::command::Command;
use super::describe;
use super::line::PastedLine;
use super::view::ObjectView;
use crate::mask::pattern;

/// Messages that only one event has: its reason, its source, and how the message starts.
#[rustfmt::skip]
const MESSAGES: [(&str, &str, &str); 7] = [
    ("FailedScheduling", "default-scheduler", r"\d+/\d+ nodes are available: "),
    ("Failed", "kubelet", r#"Failed to pull image ""#),
    ("Failed", "kubelet", r#"Error: (?:(?:secret|configmap) "[^" ]+" not found|couldn't find key |container has runAsNonRoot )"#),
    ("FailedMount", "kubelet", r#"MountVolume\.\w+ failed for volume ""#),
    ("FailedAttachVolume", "attachdetach-controller", r#"(?:AttachVolume\.Attach failed|Multi-Attach error) for volume ""#),
    ("FailedCreatePodSandBox", "kubelet", r"Failed (?:to )?create pod sandbox: "),
    ("FailedCreate", "replicaset-controller", r#"Error creating: pods "[a-z0-9.-]+-[a-z0-9]{8,10}-(?:[a-z0-9]{5})?" is forbidden: "#),
];

/// One line's event, as `describe` would print it.
pub struct Quote {
    pub number: u32,
    pub row: String,
    /// The event, and the object that it is about.
    pub views: Vec<ObjectView>,
}

pub fn read(line: &PastedLine, command: &Command) -> Option<Quote> {
    let row = row(&line.text)?;
    let command = Command { namespace: command.namespace.clone(), ..Command::default() };
    let views = describe::read(&[PastedLine { text: row.clone().into(), indent: 0, ..*line }], &command, None);
    (!views.is_empty()).then_some(Quote { number: line.number, row, views })
}

pub fn is_in(line: &PastedLine) -> bool {
    row(&line.text).is_some()
}

fn row(text: &str) -> Option<String> {
    static STARTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&MESSAGES.map(|(.., start)| format!("({start})")).join("|")).expect("valid patterns")
    });
    let whole = text.match_indices("Warning ").take(3).find(|(at, _)| describe::is_event_row(&text[*at..]));
    if let Some((at, _)) = whole {
        return quotation(text, at).map(Into::into);
    }
    let found = STARTS.captures(text)?;
    let (reason, source, _) = MESSAGES[found.iter().skip(1).position(|start| start.is_some())?];
    Some(format!("Warning  {reason}  <unknown>  {source}  {}", quotation(text, found.get_match().start())?))
}

/// From `at` to the closing quote. None in a line of a log, which may be about any pod at any time.
fn quotation(text: &str, at: usize) -> Option<&str> {
    let (before, rest) = text.split_at(at);
    if pattern!(r#"\d\d:\d\d:\d\d|^\{|\w=|":"#).is_match(before) {
        return None;
    }
    Some(match before.chars().next_back() {
        Some('`') => rest.split('`').next().unwrap_or(rest),
        // The message has such quotes of its own.
        Some(quote @ ('"' | '\'')) => rest.rsplit_once(quote).map_or(rest, |(inside, _)| inside),
        _ => rest,
    })
}
