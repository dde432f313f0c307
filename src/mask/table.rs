//! This module reads the table of names and shapes that this masker shares with the collector's, so that the two cannot
//! drift apart. The table's first lines give its syntax.

use std::collections::BTreeMap;
use std::sync::LazyLock;

const TEXT: &str = include_str!("../../collectors/src/mask/table.txt");

type Rows = BTreeMap<&'static str, String>;

#[derive(Default)]
pub struct Table {
    pub patterns: Rows,
    /// The rows of each shape, its heading under `shape`.
    pub shapes: Vec<Rows>,
}

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for row in TEXT.lines().filter(|row| !row.starts_with('#')) {
        let Some((name, pattern)) = row.trim_start().split_once(' ') else { continue };
        // awk takes a bracket in a class as it stands.
        let pattern = pattern.trim_start().replace("[][", r"[]\[").replace("[^][", r"[^]\[").replace(r"\e", r"\x1b");
        let pattern = table.expand(&pattern);
        match table.shapes.last_mut() {
            _ if name == "shape" => table.shapes.push([(name, pattern)].into()),
            Some(shape) if row.starts_with(' ') => drop(shape.insert(name, pattern)),
            _ => drop(table.patterns.entry(name).and_modify(|all| all.extend(["|", &pattern])).or_insert(pattern)),
        }
    }
    table
});

impl Table {
    /// Puts earlier patterns in the place of `{name}`.
    pub fn expand(&self, pattern: &str) -> String {
        let mut pieces = pattern.split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |done, piece| {
            match piece.split_once('}').and_then(|(name, rest)| Some((self.patterns.get(name)?, rest))) {
                Some((inner, rest)) => format!("{done}(?:{inner}){rest}"),
                None => format!("{done}{{{piece}"),
            }
        })
    }
}

/// A pattern of the table by its name, or one that is made of them: `named!("^{hosts}$")`.
macro_rules! named {
    ($source:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            let table = &*$crate::mask::table::TABLE;
            let source = if $source.contains('{') { &table.expand($source) } else { &table.patterns[$source] };
            regex::Regex::new(source).expect("valid")
        });
        &*PATTERN
    }};
}
pub(super) use named;
