//! This module tells a folder of bundles, each of another cluster, from a folder that is the dump of one cluster.
//!
//! Only names are read. A folder that could be either is one dump, and loading refuses it if it mixes clusters.

use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;

use itertools::Itertools;

use super::lists::hint;
use crate::mask::pattern;
use crate::model::clock;

/// What stands at the top of an unpacked bundle: ours, troubleshoot's, a must-gather and a sosreport.
const TOPS: [&str; 4] = ["manifest.json", "cluster-resources", "event-filter.html", "sos_commands"];

/// The entries of a folder of bundles, by name. None for anything else.
///
/// It takes two bundles. What lies beside a single one, such as an audit log, is more evidence of the same cluster.
pub fn in_folder(folder: &Path) -> Option<Vec<DirEntry>> {
    let entries = visible(folder).ok()?;
    let is_of_one_dump = |name: String| {
        TOPS.contains(&&*name)
            || clock::from_folder_name(&name).is_some()
            || name.contains('.') && hint(&name).kind.is_some()
    };
    let has_several = entries.iter().filter(|entry| is_bundle(entry)).nth(1).is_some();
    (has_several && !entries.iter().map(name).any(is_of_one_dump)).then_some(entries)
}

/// An archive, an unpacked bundle, or a ticket's folder with an archive in it.
fn is_bundle(entry: &DirEntry) -> bool {
    let inner = || visible(&entry.path()).unwrap_or_default();
    is_archive(&name(entry)) || inner().iter().map(name).any(|name| is_archive(&name) || TOPS.contains(&&*name))
}

fn is_archive(name: &str) -> bool {
    pattern!(r"(?i-u)\.(?:tar(?:\.[a-z0-9]+)?|tgz|txz|tzst|zip|age|gpg)$").is_match(name)
}

/// Leaves out hidden files, and the checksums and signatures that travel with bundles.
fn visible(folder: &Path) -> io::Result<Vec<DirEntry>> {
    let passed_over = pattern!(r"(?i-u)^\.|^__MACOSX$|^(?:SHA[0-9]+|MD5)SUMS$|\.(?:sha[0-9]+(?:sum)?|md5|sig)$");
    let mut entries: Vec<_> = fs::read_dir(folder)?.filter_ok(|it| !passed_over.is_match(&name(it))).try_collect()?;
    entries.sort_by_key(DirEntry::file_name);
    Ok(entries)
}

fn name(entry: &DirEntry) -> String {
    entry.file_name().to_string_lossy().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundles(files: &[&str]) -> Option<Vec<String>> {
        let folder = tempfile::tempdir().unwrap();
        for path in files.iter().map(|file| folder.path().join(file)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        Some(in_folder(folder.path())?.iter().map(name).collect())
    }

    #[test]
    fn every_entry_beside_a_bundle_is_an_input() {
        let files = ["b.tar.zst.age", "b.tar.zst.age.sha256", ".DS_Store", "a.zip", "c/pods.yaml", "paste.txt"];
        assert_eq!(bundles(&files).unwrap(), ["a.zip", "b.tar.zst.age", "c", "paste.txt"]);
        assert_eq!(bundles(&["a/manifest.json", "b/cluster-resources/nodes.json"]).unwrap(), ["a", "b"]);
        assert_eq!(bundles(&["4711/bundle.tgz", "4712/bundle.tgz"]).unwrap(), ["4711", "4712"]);
    }

    #[test]
    fn the_dump_of_one_cluster_stays_whole() {
        for files in [
            &["bundle.tar.zst", "audit.log", "probe.log"][..],
            &["manifest.json", "a.zip", "b.zip"],
            &["20260904T120000Z/pods.yaml", "a.zip", "b.zip"],
            &["pods.yaml", "a.zip", "b.zip"],
            &["k8s-pods-20260904-120000.yaml", "bugtool-a.tar.gz", "bugtool-b.tar.gz"],
            &["shop/pods.json", "bank/pods.json"],
            &["first.yaml.gz", "second.yaml.gz"],
            &[],
        ] {
            assert_eq!(bundles(files), None, "{files:?}");
        }
    }
}
