//! The fuzz seeds pass, and so do copies of them with a few random changes, which are the same on every run.
//!
//! `INQUEST_FUZZ_ROUNDS=1000..2000` tries other and more copies. That is a fuzzer without coverage, which needs no
//! build of its own.

use std::ops::Range;
use std::path::Path;

use twox_hash::XxHash3_64;

use crate::fuzzing;
use crate::mask::pattern;

/// What parsers stumble over: long characters, the ends of ranges, and values of another type.
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "", "0", "-1", "1e308", "-1e308", "1e-320", "NaN", "+Inf", "255", "65536", "4294967295", "9223372036854775807",
    "-9223372036854775808", "18446744073709551615", "253402300799", "9999-12-30T21:59:59Z", "0001-01-01T00:00:00Z", "null",
    "true", "[]", "{}", "[[]]", "[null]", "\"\"", "\"é\"", "é", "月", "İ", "\u{1f600}", "\u{a0}", "\u{1b}[31m", "\r", "\n", "\t",
    " ", "\"", "'", "\\", ",", ":", "/", "-", ".", "%", "(", ")", "[", "{", "}", "{{", "}}", "> ", "```", "*",
];

/// Each with the name of its file.
fn seed_bytes(target: &str) -> Vec<(String, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(target);
    let read = |seed: std::fs::DirEntry| (seed.file_name().into_string().unwrap(), std::fs::read(seed.path()).unwrap());
    folder.read_dir().unwrap().map(|seed| read(seed.unwrap())).collect()
}

fn seeds(target: &str) -> Vec<(String, String)> {
    seed_bytes(target).into_iter().map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap())).collect()
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = XxHash3_64::oneshot(&self.0.to_le_bytes());
        self.0 as usize % limit.max(1)
    }

    fn piece(&mut self, text: &str) -> Range<usize> {
        let pieces = match self.below(6) {
            0 => pattern!(r".*\n"),
            1 => pattern!(r"(?s)."),
            2 => pattern!(r"[0-9][0-9.]*"),
            3 => pattern!(r#""[^"\n]*"|\[[^\[\]]*\]|\{[^{}]*\}"#),
            4 => pattern!(r"[0-9A-Za-z_:.-]+"),
            _ => pattern!(r"[0-9A-Za-z_]+"),
        };
        let pieces: Vec<_> = pieces.find_iter(text).map(|found| found.range()).collect();
        pieces.get(self.below(pieces.len())).cloned().unwrap_or_default()
    }

    fn change(&mut self, text: &mut String) {
        let (piece, other, value) = (self.piece(text), self.piece(text), VALUES[self.below(VALUES.len())]);
        let own = text[piece.clone()].to_owned();
        match self.below(16) {
            0 => text.truncate(piece.end),
            1 | 2 => text.replace_range(piece, ""),
            3 => text.replace_range(piece, &own.repeat(2 + self.below(40))),
            4 | 5 => text.replace_range(other, &own),
            6 | 7 => text.insert_str(piece.end, value),
            8 if !own.is_empty() => *text = text.replace(&own, value),
            _ => text.replace_range(piece, value),
        }
    }
}

fn try_changed_seeds<T>(target: &str, check: fn(&str) -> T) {
    let asked = std::env::var("INQUEST_FUZZ_ROUNDS").unwrap_or_else(|_| "0..5".into());
    let (first, end) = asked.split_once("..").expect("a range such as 0..100");
    let mut failed = Vec::new();
    for (name, seed) in seeds(target) {
        for round in first.parse::<u64>().unwrap()..end.parse().unwrap() {
            let (mut dice, mut text) = (Dice(XxHash3_64::oneshot_with_seed(round, name.as_bytes())), seed.clone());
            (0..=dice.below(6)).for_each(|_| dice.change(&mut text));
            if std::panic::catch_unwind(|| drop(check(&text))).is_err() {
                eprintln!("{target}/{name}, round {round}: {text:?}");
                failed.push((name.clone(), round));
            }
        }
    }
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn the_seeds_pass() {
    let replay = |target: &str, check: fn(&str)| seeds(target).iter().for_each(|(_, seed)| check(seed));
    replay("yaml", fuzzing::yaml);
    replay("selector", fuzzing::selector);
    replay("time", fuzzing::time);
    replay("mask", fuzzing::mask);
    replay("paste", fuzzing::paste);
    let replay = |target: &str, check: fn(&[u8])| seed_bytes(target).iter().for_each(|(_, seed)| check(seed));
    replay("cut", fuzzing::cut);
    replay("probe", fuzzing::probe);
    replay("terraform", fuzzing::terraform);
    replay("dump", fuzzing::dump);
}

#[test]
fn the_seeds_reach_their_readers() {
    for (name, seed) in seeds("files") {
        assert!(fuzzing::files(&seed).iter().any(|file| file != "cluster.yaml"), "nothing cites {name}");
    }
    seeds("notes").iter().for_each(|(name, seed)| assert!(fuzzing::notes(seed) >= 2, "{name}"));
    seeds("rules").iter().for_each(|(name, seed)| assert!(fuzzing::rules(seed), "{name}"));
}

#[test]
fn changed_files_pass() {
    try_changed_seeds("files", fuzzing::files);
}

#[test]
fn changed_notes_pass() {
    try_changed_seeds("notes", fuzzing::notes);
}

#[test]
fn changed_rules_pass() {
    try_changed_seeds("rules", fuzzing::rules);
}

#[test]
fn changed_pastes_pass() {
    try_changed_seeds("paste", fuzzing::paste);
}
