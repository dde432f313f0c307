//! The project's own files, for tests that read or regenerate them.

use std::path::{Path, PathBuf};

pub const INQUEST: &str = env!("CARGO_BIN_EXE_inquest");

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn sample(name: &str) -> String {
    in_project("samples").join(name).to_string_lossy().into()
}

/// The output of a run that succeeds and writes no file.
#[track_caller]
pub fn printed(args: &[&str]) -> String {
    crate::dumps::Folder::with(Vec::new()).stdout(args)
}

#[track_caller]
pub fn parsed(args: &[&str]) -> serde_json::Value {
    serde_json::from_str(&printed(args)).unwrap()
}

/// The names of the commands, from the help text.
pub fn commands() -> Vec<String> {
    let help = printed(&["--help"]);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(Into::into).collect()
}

/// Fails unless a generated file holds this text. With `INQUEST_UPDATE=1` it writes the file instead.
#[track_caller]
pub fn assert_current(path: &str, text: &str) {
    if std::env::var_os("INQUEST_UPDATE").is_some() {
        std::fs::write(in_project(path), text).unwrap();
    }
    let stored = std::fs::read_to_string(in_project(path)).unwrap_or_default();
    assert!(stored == text, "{path} is out of date; run the tests with INQUEST_UPDATE=1, and review the change");
}
