use std::fs;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value;

use super::fields::{Fields, Flaw};
use super::*;
use crate::input::{Limits, yaml};

/// A shorter word is in so many messages that it spares nothing.
const SHORTEST_WORD: usize = 5;

/// Read from the disk, so that a file which the build has not noticed is tested too.
fn files() -> Vec<(String, &'static str)> {
    let read = |file: fs::DirEntry| {
        (file.file_name().into_string().unwrap(), &*fs::read_to_string(file.path()).unwrap().leak())
    };
    fs::read_dir("catalogue")
        .unwrap()
        .flatten()
        .map(read)
        .filter(|(name, _)| name.ends_with(".yaml"))
        .sorted()
        .collect()
}

fn catalogue_of(text: &'static str) -> Catalogue {
    Catalogue::new(built_in::cut(text).collect())
}

#[test]
fn every_file_is_built_in() {
    let on_disk = files().into_iter().map(|(name, _)| name).collect_vec();
    let built_in = built_in::files().map(|(name, _)| name).collect_vec();
    assert_eq!(on_disk, built_in, "run `touch src/catalogue/built_in.rs`, so that cargo reads the folder again");
}

#[test]
fn every_entry_is_complete_and_wins_on_its_examples() {
    let files = files();
    let all = Catalogue::new(files.iter().flat_map(|(_, text)| built_in::cut(text)).collect());
    let mut flaws: Vec<_> = files.par_iter().flat_map(|(name, text)| flaws_of_file(name, text, &all)).collect();
    flaws.extend(all.codes().duplicates().map(|code| format!("{code} is used twice")));
    assert!(flaws.is_empty(), "{} flaws:\n{}", flaws.len(), flaws.join("\n"));
}

fn flaws_of_file(name: &str, text: &'static str, all: &Catalogue) -> Vec<String> {
    let document = match yaml::general::parse(text, &Limits::default()) {
        Ok(document) => document,
        Err(fault) => return vec![format!("{name}: {fault:?}")],
    };
    let slots = built_in::cut(text).collect_vec();
    let own = RuleMessages::in_file(name).map(RuleMessages::catalogue).or((name == built_in::SIGNS_FILE).then(signs));
    let check = |fields: &Value| {
        let entry = Entry::read(Fields(fields.as_object().unwrap()))?;
        if !slots.iter().any(|slot| slot.code == entry.code.id && slot.source == entry.pattern.as_str()) {
            return Err(Flaw::new(
                "match",
                "start with `- code:` at the margin, and write it on one line in single quotes",
            ));
        }
        check_fields(&entry, name.trim_end_matches(".yaml"))?;
        entry.check_examples()?;
        entry.condition.as_ref().map(crate::rules::custom::as_rule).transpose()?;
        entry.fires.iter().try_for_each(|example| check_winner(&entry, example, own.unwrap_or(all)))
    };
    let flaw = |fields: &Value| {
        check(fields).err().map(|it| format!("{name}: {}: `{}`: {}", fields["code"], it.field, it.reason))
    };
    document["rules"].as_array().unwrap().iter().filter_map(flaw).collect()
}

fn check_fields(entry: &Entry, component: &str) -> Result<(), Flaw> {
    let (prefix, file) = (format!("{component}."), format!("{component}.yaml"));
    let is_table = RuleMessages::in_file(&file).is_some();
    let words = literals::required(entry.pattern.as_str());
    let has_fix = entry.fix.is_some() || !entry.causes.is_empty() && entry.causes.iter().all(|it| it.fix.is_some());
    let demands = [
        (entry.code.id.starts_with(&prefix), "code", "it must start with the file's name"),
        (!crate::rules::codes().any(|code| code.id == entry.code.id), "code", "a rule has this code"),
        (
            is_table || words.is_some_and(|words| words.iter().all(|word| word.len() >= SHORTEST_WORD)),
            "match",
            "each alternative needs 5 plain characters in a row",
        ),
        (
            entry.sign.is_some() == (is_table || file == built_in::SIGNS_FILE),
            "sign",
            "it goes with common.yaml and the tables",
        ),
        (entry.why.is_some(), "why", "it is missing"),
        (has_fix || entry.is_harmless(), "fix", "it is missing"),
        (entry.verify.is_some() || entry.is_harmless() || entry.sign.is_some(), "verify", "it is missing"),
        (
            entry.source.as_ref().is_some_and(|source| source.contains(['/', '.']) || entry.sign.is_some()),
            "source",
            "name a file or a page",
        ),
        (!entry.fires.is_empty(), "fires", "it is missing"),
        (!entry.quiet.is_empty(), "quiet", "it is missing"),
    ];
    demands.iter().find(|(is_met, ..)| !is_met).map_or(Ok(()), |(_, field, reason)| Err(Flaw::new(field, reason)))
}

fn check_winner(entry: &Entry, example: &str, rivals: &Catalogue) -> Result<(), Flaw> {
    let applies =
        |other: &Entry| other.code.id == entry.code.id || other.needs.as_ref().is_none_or(|it| it.is_in(example));
    match rivals.matches(example).iter().find(|hit| applies(hit.entry)).map(|hit| hit.entry.code.id) {
        Some(winner) if winner == entry.code.id => Ok(()),
        winner => Err(Flaw::new("fires", format!("{} wins on {example:?}", winner.unwrap_or("nothing")))),
    }
}

#[test]
fn the_longest_match_wins_and_unless_takes_one_out() {
    let catalogue = catalogue_of(
        "rules:
- code: a.general
  match: '(?i)cannot open'  # it's a comment
  summary: x
- code: a.exact
  match: 'cannot open ''(?P<file>\\S+)'''
  unless: retrying
  summary: x
- code: a.wordless
  match: '^\\d+$'
  summary: x
",
    );
    let codes = |message| catalogue.matches(message).iter().map(|hit| hit.entry.code.id).collect_vec();
    assert_eq!(codes("db: cannot open 'wal'"), ["a.exact", "a.general"]);
    assert_eq!(codes("cannot open 'wal', retrying"), ["a.general"]);
    assert_eq!(codes("CANNOT OPEN 'wal'"), ["a.general"]);
    assert_eq!(codes("status\n137"), ["a.wordless"]);
    assert!(codes("opened 'wal'").is_empty());
}

#[test]
fn a_table_is_listed_and_is_tried_only_by_its_rule() {
    let message = "Failed to pull image: manifest unknown";
    assert_eq!(RuleMessages::Pull.first(message).map(|hit| hit.entry.code.id), Some("pull.no-such-tag"));
    assert!(built_in().codes().any(|code| code == "pull.no-such-tag"));
    assert!(built_in().matches(message).iter().all(|hit| !hit.entry.code.id.starts_with("pull.")));
}

#[test]
fn a_required_word_is_in_every_match() {
    let words = |pattern| literals::required(pattern).map(|words| words.join("|"));
    assert_eq!(words(r"no \S+ (?:left on device|quota remains)").unwrap(), "left on device|quota remains");
    assert_eq!(words(r"(?:a very long option )?errors?").unwrap(), "error");
    assert_eq!(words(r"(?:never there){0,2}x(?:twice){2}").unwrap(), "twice");
    assert_eq!(words(r"refused|\d+"), None);
}

#[test]
fn a_value_is_one_word_in_a_command_and_a_secret_is_none() {
    let catalogue = catalogue_of(
        "rules:
- code: a.b
  match: 'cannot use (?P<file>.+), password=(?P<secret>\\S+)'
  summary: x
  command: ls {{ captures.file }} {{ captures.secret }} {{ node }}
",
    );
    let command = |message| {
        let entry = catalogue.matches(message)[0].entry;
        EntryValues::captured(entry, message).command(entry.command.as_ref().unwrap())
    };
    assert_eq!(command("cannot use my file, password=planted"), "ls 'my file' FILL_IN_SECRET FILL_IN_NODE");
    assert_eq!(command("cannot use -l, password=planted"), "ls FILL_IN_FILE FILL_IN_SECRET FILL_IN_NODE");
}
