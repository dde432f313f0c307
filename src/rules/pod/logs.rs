//! Picks the lines of a container's log that a finding quotes.

use itertools::Itertools;

use crate::facts::container::containers_of;
use crate::facts::logs::{self, Ending};
use crate::model::{Cluster, Evidence, Found, Pod};
use crate::wording::shell::{kubectl, sh};
use crate::wording::words::brief;

/// The advice for an error that neither a rule nor the catalogue knows.
const NOT_KNOWN: &str = "This error is not a known one. Read the lines before it, and compare the image, settings and \
                             mounted files with those of the last run that worked";

#[derive(Default)]
pub struct LogExcerpt {
    /// The line that best explains a failure.
    pub error: Option<String>,
    /// That line and the last ones, in order.
    pub lines: Vec<Evidence>,
}

/// With `of_crash`, reads the run that ended; otherwise the one that is going on.
pub fn excerpt(cluster: &Cluster, pod: &Found<Pod>, name: &str, of_crash: bool) -> LogExcerpt {
    let container = containers_of(pod).find(|container| container.status.name == name);
    let log = container.and_then(|container| logs::log_of(cluster, &container, of_crash));
    let Ending { decisive, cause, last } = log.map(|log| logs::ending(cluster, log)).unwrap_or_default();
    let lines = last.iter().filter(|_| of_crash).chain(&decisive).map(|line| line.evidence.clone()).chain(cause);
    LogExcerpt {
        lines: lines.sorted_by_key(|cited| cited.line).dedup().collect(),
        // A program that ends without a word of failure still says why in its last line.
        error: decisive.as_ref().or(last.first().filter(|_| of_crash)).map(|line| brief(&line.message)),
    }
}

/// What to do about a logged error that no rule has explained. The catalogue may know it all the same.
pub fn advice(error: Option<&str>) -> String {
    error.and_then(logs::classify).map_or(NOT_KNOWN.into(), |known| format!("{}. To read more", known.advice))
}

pub fn command(pod: &Found<Pod>, container: &str, previous: bool) -> String {
    let container = if container.is_empty() { String::new() } else { sh!(" -c {}", container) };
    let flag = if previous { " --previous" } else { "" };
    format!("{}{container}{flag} --tail=100", kubectl("logs", &pod.subject()))
}
