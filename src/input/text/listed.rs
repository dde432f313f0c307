//! A command and kubectl's answer can prove which objects exist. Rules need that proof before they conclude from an
//! absence.

use super::command::Command;
use super::line::{quoted_after, word};
use crate::model::{Origin, Str, kinds};

const ALL: [&str; 9] = [
    "Pod",
    "ReplicationController",
    "Service",
    "DaemonSet",
    "Deployment",
    "ReplicaSet",
    "StatefulSet",
    "Job",
    "CronJob",
];

pub struct Listed {
    pub kind: Str,
    /// None for all namespaces, and empty for the one that the context had set.
    pub namespace: Option<Str>,
    pub outcome: ListOutcome,
    /// The command's line.
    pub origin: Origin,
}

#[derive(Clone, PartialEq)]
pub enum ListOutcome {
    Whole,
    Denied,
    /// The object with this name does not exist.
    NotFound(Str),
}

/// What kubectl says in place of objects.
pub enum KubectlAnswer<'a> {
    /// With the namespace that it looked in, if it says.
    Nothing(&'a str),
    Denied {
        resource: &'a str,
        namespace: Option<&'a str>,
    },
    NotFound {
        resource: &'a str,
        name: &'a str,
    },
    Failed,
}

pub fn answer(text: &str) -> Option<KubectlAnswer<'_>> {
    if let Some(rest) = text.strip_prefix("No resources found").or_else(|| text.strip_prefix("No events found")) {
        return Some(KubectlAnswer::Nothing(rest.strip_prefix(" in ").map_or("", |rest| word(rest).0)));
    }
    let quoted_after = |mark| quoted_after(text, mark);
    if let Some(rest) = text.strip_prefix("Error from server (NotFound): ") {
        return Some(KubectlAnswer::NotFound { resource: word(rest).0, name: quoted_after(" \"").unwrap_or_default() });
    }
    if let Some(resource) =
        quoted_after("cannot list resource \"").filter(|_| text.starts_with("Error from server (Forbidden)"))
    {
        return Some(KubectlAnswer::Denied { resource, namespace: quoted_after("in the namespace \"") });
    }
    const FAILURES: [&str; 4] =
        ["Error from server", "error: ", "Unable to connect to the server", "The connection to the server "];
    FAILURES.iter().any(|start| text.starts_with(start)).then_some(KubectlAnswer::Failed)
}

/// The kinds that a command asks for, as far as the table of kinds has them.
pub fn kinds_asked(command: &Command) -> Vec<&'static str> {
    let of = |resource: &Str| match resource.as_str() {
        "all" => ALL.to_vec(),
        _ => Vec::from_iter(kinds::lookup(resource).map(|kind| kind.name)),
    };
    command.resources.iter().flat_map(of).collect()
}
