//! This module knows what a file's path says, in the layouts of the collector and of other tools. A file's content
//! counts first, and its path second.

pub mod bundles;
mod hint;
mod host_files;
mod lists;
mod logs;
mod pattern;
mod sosreport;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

use crate::model::clock;
pub use hint::{Hint, Holds};
pub use host_files::{is_host_file, is_in_sosreport};
pub use lists::hint;
pub use logs::{kubelet_run, log_source};
use pattern::pattern;

pub fn is_named_as_data(path: &str) -> bool {
    let is_data = |ending: &str| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known));
    path.rsplit_once('.').is_some_and(|(_, ending)| is_data(ending))
}

/// The timestamp-named folder above a file: its path, and its time.
pub fn snapshot_folder(path: &str) -> Option<(&str, Timestamp)> {
    let folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    folders.into_iter().find_map(|folder| Some((folder, clock::from_folder_name(folder.rsplit('/').next()?)?)))
}

/// The kubectl command whose output a tool saves at this path.
pub fn command(path: &str) -> Option<String> {
    static COMMANDS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        [
            // MicroK8s: scripts/inspect.sh
            ("k8s/get-all", "kubectl get all --all-namespaces -o wide"),
            ("k8s/get-pv", "kubectl get pv"),
            ("k8s/get-pvc", "kubectl get pvc -n default"),
            // Cilium: sysdump/constants.go
            ("k8s-pods-TIME.txt", "kubectl get pods --all-namespaces -o wide"),
        ]
        .map(|(place, command)| (pattern(place), command))
    });
    let fixed = || COMMANDS.iter().find(|(place, _)| place.is_match(path)).map(|(_, command)| command.to_string());
    sosreport::SavedCommand::at(path).map(|command| command.to_string()).or_else(fixed)
}
