//! Holds the files of `catalogue/`. Parsing them all would slow every start, so each is only cut into its entries
//! here, and an entry is parsed when it is needed.

use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use itertools::Itertools;

use super::Entry;
use super::matcher::{Catalogue, EntryMatch, LazyEntry};

// Cargo notices a change to one of these files, but not a new file. A test does, and `touch` on this file cures it.
static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/catalogue");

pub(super) const SIGNS_FILE: &str = "common.yaml";

/// A file whose phrases mean something only in one rule's own message, so that only this rule consults it.
#[derive(Clone, Copy)]
pub enum RuleMessages {
    Pull,
    Sandbox,
    Balancer,
}

impl RuleMessages {
    pub const ALL: [Self; 3] = [Self::Pull, Self::Sandbox, Self::Balancer];

    /// The first entry of the file that matches. The rule knows what the message is about, so `needs` does not count.
    pub fn first(self, message: &str) -> Option<EntryMatch<'static>> {
        self.catalogue().matches(message).into_iter().next()
    }

    pub fn catalogue(self) -> &'static Catalogue {
        static TABLES: [OnceLock<Catalogue>; 3] = [const { OnceLock::new() }; 3];
        TABLES[self as usize].get_or_init(|| of_file(self.file()))
    }

    pub(super) fn in_file(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|table| table.file() == name)
    }

    fn file(self) -> &'static str {
        match self {
            Self::Pull => "pull.yaml",
            Self::Sandbox => "sandbox.yaml",
            Self::Balancer => "balancer.yaml",
        }
    }
}

pub fn built_in() -> &'static Catalogue {
    static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::new(slots().collect()));
    &CATALOGUE
}

/// The entries with a `sign`. Every line of a log's end goes through these, so they have a small matcher of their own.
pub fn signs() -> &'static Catalogue {
    static SIGNS: LazyLock<Catalogue> = LazyLock::new(|| of_file(SIGNS_FILE));
    &SIGNS
}

/// A user's entries, and the built-in ones but for those with the replaced codes.
pub fn extended(own: Vec<Entry>, is_replaced: impl Fn(&str) -> bool) -> Catalogue {
    let kept = slots().filter(|slot| !is_replaced(slot.code));
    Catalogue::new(own.into_iter().map(LazyEntry::read).chain(kept).collect())
}

/// The name and the text of each file.
pub(super) fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = FOLDER.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
    files.filter(|(name, _)| name.ends_with(".yaml")).sorted_by_key(|(name, _)| *name)
}

fn slots() -> impl Iterator<Item = LazyEntry> {
    files().flat_map(|(name, text)| {
        let is_table = RuleMessages::in_file(name).is_some();
        cut(text).map(move |slot| slot.only_listed(is_table))
    })
}

fn of_file(wanted: &str) -> Catalogue {
    Catalogue::new(files().filter(|(name, _)| *name == wanted).flat_map(|(_, text)| cut(text)).collect())
}

/// An entry starts with `- code:` at the margin, and has its `match` on one line in single quotes.
pub(super) fn cut(file: &'static str) -> impl Iterator<Item = LazyEntry> {
    let starts = memchr::memmem::find_iter(file.as_bytes(), "\n- code: ").map(|at| at + 1);
    starts.chain([file.len()]).tuple_windows().filter_map(|(start, end)| {
        let text = &file[start..end];
        let code = text.split_whitespace().nth(2)?;
        let quoted = text.lines().find_map(|line| line.strip_prefix("  match: '"))?;
        Some(LazyEntry::unread(code, unquoted(quoted), text))
    })
}

/// The text up to the closing quote. YAML doubles a quote that belongs to the text.
fn unquoted(rest: &str) -> String {
    let pieces = rest.split("''").take_while_inclusive(|piece| !piece.contains('\''));
    pieces.map(|piece| piece.split('\'').next().unwrap_or(piece)).join("'")
}
