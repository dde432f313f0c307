//! The manual says what the binary does.

use std::path::PathBuf;
use std::process::Command;

use itertools::Itertools;
use regex::Regex;

use crate::dumps::{Folder, file};
use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "samples/README.md"].map(in_project));
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.sorted().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// A folder with a copy of `samples/`.
fn scratch() -> Folder {
    let samples = walkdir::WalkDir::new(in_project("samples")).into_iter().flatten();
    let copies = samples.filter(|entry| entry.file_type().is_file()).map(|entry| {
        let path = entry.path().strip_prefix(in_project("")).unwrap();
        file(path.to_string_lossy(), std::fs::read(entry.path()).unwrap())
    });
    Folder::with(copies.collect())
}

fn shell(folder: &Folder, line: &str) -> std::process::Output {
    let script = format!("set -o pipefail; inquest() {{ \"$INQUEST\" \"$@\"; }}\n{line}");
    Command::new("bash").args(["-c", &script]).env("INQUEST", INQUEST).current_dir(folder.path()).output().unwrap()
}

fn needs_tables(line: &str) -> bool {
    ["inquest query", "inquest export"].iter().any(|command| line.starts_with(command))
}

#[test]
fn examples_on_the_samples_succeed() {
    let mut run = 0;
    for (path, page) in pages() {
        let (folder, examples) = (scratch(), blocks(&page, "sh").join("").replace("\\\n", ""));
        let examples = examples.lines().filter(|line| line.starts_with("inquest ") && line.contains("samples/"));
        for line in examples.filter(|line| cfg!(feature = "tables") || !needs_tables(line)) {
            let output = shell(&folder, line);
            assert!(output.status.success(), "{path:?}: {line}\n{}", String::from_utf8_lossy(&output.stderr));
            run += 1;
        }
    }
    assert!(run > 20, "only {run} examples were found");
}

/// A `console` block is a command and parts of what it prints, with `…` on a line of its own between them.
#[test]
fn shown_output_is_real() {
    let words = |text: &str| text.split_whitespace().join(" ");
    let mut run = 0;
    for (path, page) in pages() {
        for (line, shown) in blocks(&page, "console").filter_map(|block| block.strip_prefix("$ ")?.split_once('\n')) {
            if cfg!(feature = "tables") || !needs_tables(line) {
                let output = shell(&scratch(), line);
                let real = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                for part in shown.split("\n…\n").map(|part| part.trim_start_matches("…\n")) {
                    assert!(words(&real).contains(&words(part)), "{path:?}: {line} prints\n{real}\nand not\n{part}");
                }
                run += 1;
            }
        }
    }
    assert!(run > 0);
}

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &str) -> Vec<String> {
    let prose = page.split("```").step_by(2).flat_map(str::lines);
    let headings = prose.filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let kept = |letter: char| letter.is_alphanumeric() || "-_ ".contains(letter);
    headings.map(|heading| heading.replace(|letter| !kept(letter), "").replace(' ', "-").to_lowercase()).collect()
}

#[test]
fn links_lead_to_a_file_and_to_a_heading_in_it() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{path:?} links to {}", &found[1]);
            if let Some(anchor) = found.get(2) {
                let known = anchors(&std::fs::read_to_string(&target).unwrap());
                assert!(known.iter().any(|it| it == anchor.as_str()), "{path:?} links to {}", &found[0]);
            }
        }
    }
}

#[test]
fn the_catalogue_is_current() {
    assert_current("docs/findings.md", &printed(&["explain", "--format", "markdown"]));
}

#[test]
fn every_command_has_examples_and_a_line_in_the_reference() {
    let reference = std::fs::read_to_string(in_project("docs/commands.md")).unwrap();
    for command in commands() {
        let help = printed(&[&command, "--help"]);
        let examples = help.split_once("Examples:").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("inquest {command}")), "{command} has no example");
        assert!(reference.contains(&format!("| `{command}")), "docs/commands.md lacks {command}");
    }
}
