//! The output of `kubectl logs` mixes kubectl's own messages with the log. This parts them, and learns from the
//! messages whose log it is.

use std::ops::Range;

use super::command::Command;
use super::line::{PastedLine, quoted_after, word};
use crate::model::{Log, LogSource, Str, kinds};

/// A log whose pod is settled once all objects are known.
pub struct PastedLog {
    /// Its pod or container is empty where the text does not name it.
    pub log: Log,
    /// The workload or Service that was asked for, as kind and name.
    pub target: Option<(Str, Str)>,
    pub selector: Str,
    /// Some of its lines may have been left out by a pipe.
    pub is_filtered: bool,
    /// It is kubectl's error in place of a log.
    pub is_error: bool,
}

/// Lines of one container, or of one error.
pub struct LogPart {
    pub source: LogSource,
    pub lines: Range<usize>,
    pub is_error: bool,
}

pub fn target(command: &Command) -> Option<(Str, Str)> {
    let kind = kinds::lookup(command.resources.first()?).filter(|kind| kind.name != "Pod")?;
    Some((kind.name.into(), command.names.first()?.clone()))
}

/// Whose log a command asks for, as far as its line tells.
pub fn source(command: &Command) -> LogSource {
    let pod = command.names.first().filter(|_| target(command).is_none()).cloned().unwrap_or_default();
    let (namespace, container) = (command.namespace.clone(), command.container.clone());
    LogSource { namespace, pod, container, previous: command.previous }
}

pub fn parts(lines: &[PastedLine], mut source: LogSource) -> Vec<LogPart> {
    let mut start = 0;
    for line in lines {
        // Some wrappers put this before whatever kubectl writes to stderr.
        let text = line.text.strip_prefix("Error: ").unwrap_or(&line.text);
        if let Some(rest) =
            text.strip_prefix("Defaulted container \"").or_else(|| text.strip_prefix("Defaulting container name to "))
        {
            source.container = rest.split(['"', '.']).next().unwrap_or_default().into();
        } else if let Some((_, pod)) = text.strip_prefix("Found ").and_then(|rest| rest.split_once(" pods, using pod/"))
        {
            source.pod = pod.into();
        } else if is_kubectl_error(text) {
            learn_from_error(text, &mut source);
            return vec![LogPart { source, lines: start..start + 1, is_error: true }];
        } else if !line.is_blank() && !line.is_fence() {
            break;
        }
        start += 1;
    }
    by_container(lines, start, &source)
}

/// The parts of the log that starts at the line `start`, which is below anything that kubectl itself says.
pub fn by_container(lines: &[PastedLine], start: usize, source: &LogSource) -> Vec<LogPart> {
    let end = lines.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1).max(start);
    let mut parts: Vec<LogPart> = Vec::new();
    for (index, line) in lines.iter().enumerate().take(end).skip(start) {
        let prefixed = prefix(&line.text).map(|(pod, container)| LogSource {
            pod: pod.into(),
            container: container.into(),
            ..source.clone()
        });
        match parts.last_mut() {
            Some(last) if prefixed.as_ref().is_none_or(|own| *own == last.source) => last.lines.end = index + 1,
            _ => parts.push(LogPart {
                source: prefixed.unwrap_or_else(|| source.clone()),
                lines: index..index + 1,
                is_error: false,
            }),
        }
    }
    parts
}

/// `--prefix` starts each line with `[pod/NAME/CONTAINER]`.
fn prefix(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix("[pod/")?.split_once(']')?.0.split_once('/')
}

fn is_kubectl_error(text: &str) -> bool {
    const STARTS: [&str; 13] = [
        "Error from server",
        "unable to retrieve container logs",
        "Unable to connect to the server",
        "The connection to the server ",
        "No resources found",
        "failed to try resolving symlinks in path",
        "error: a container name must be specified",
        "error: error from server",
        "error: You must be logged in",
        "error: timed out waiting for the condition",
        "error: expected ",
        "error: unknown ",
        "error: cannot get the logs",
    ];
    STARTS.iter().any(|start| text.starts_with(start))
        || text.starts_with("error: container ") && text.contains(" is not valid for pod ")
}

/// The errors name the pod that kubectl picked.
fn learn_from_error(text: &str, source: &mut LogSource) {
    let quoted_after = |mark| quoted_after(text, mark);
    // `Get "https://10.0.0.5:10250/containerLogs/shop/cart-1/app?tailLines=20"`
    let in_url: Vec<_> =
        quoted_after("/containerLogs/").into_iter().flat_map(|path| path.split(['/', '?', ':'])).collect();
    let invalid_for = text.split_once(" is not valid for pod ").map(|(_, rest)| word(rest).0);
    if let Some(pod) = quoted_after(" in pod \"").or(in_url.get(1).copied()).or(invalid_for) {
        source.pod = pod.into();
    }
    if let Some(container) = quoted_after("container \"").or(in_url.get(2).copied()) {
        source.container = container.into();
    }
}
