//! These tests run `inquest redact`, and open what it wrote. This file holds what they share.

mod archive;
mod findings;
mod names;
mod secrets;

use std::io::Read;

use crate::dumps::*;

const SAFE: &str = "safe.tar.zst";

/// Gives what the command printed.
#[track_caller]
fn redact(folder: &Folder, input: &str, flags: &[&str]) -> String {
    folder.stdout(&[&["redact", input, "--force", "-o", SAFE], flags].concat())
}

fn members(folder: &Folder) -> Vec<(String, String)> {
    let file = std::fs::File::open(folder.path().join(SAFE)).unwrap();
    let read = |mut member: tar::Entry<_>| {
        let mut text = String::new();
        member.read_to_string(&mut text).unwrap();
        (member.path().unwrap().display().to_string(), text)
    };
    tar::Archive::new(zstd::Decoder::new(file).unwrap()).entries().unwrap().map(Result::unwrap).map(read).collect()
}

/// Every path and every byte of the bundle.
fn everything(folder: &Folder) -> String {
    members(folder).into_iter().map(|(path, text)| format!("{path}\n{text}\n")).collect()
}

/// The files, in a folder named `dump`.
fn dump(files: Files) -> Folder {
    Folder::with(files.into_iter().map(|(path, content)| (format!("dump/{path}"), content)).collect())
}

fn shop_with(name: &str, content: impl Into<Vec<u8>>) -> Folder {
    dump([snapshot(), vec![file(format!("{SNAPSHOT}/{name}"), content)]].concat())
}

#[track_caller]
fn assert_lacks(text: &str, secrets: &[&str]) {
    let leaks: Vec<_> = text.lines().filter(|line| secrets.iter().any(|secret| line.contains(secret))).collect();
    assert_eq!(leaks, [""; 0]);
}
