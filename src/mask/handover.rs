//! This module hands known secrets from a collection's lists to its logs, which other processes mask.
//!
//! No secret may reach the disk, so the file between them holds a row for each: its length and a hash under the run's
//! key. `collectors/src/mask/known.awk` reads and writes the same rows.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Known, Tally};

const MODULI: [u64; 2] = [67_108_859, 67_108_837];

pub struct Handover {
    factors: [u64; 2],
}

impl Handover {
    /// `key` is the run's name and some random numbers, with spaces between them.
    pub fn new(key: &str) -> Option<Self> {
        let mut numbers = key.split_whitespace().skip(1).map(|number| number.parse::<u64>().ok());
        Some(Self { factors: [numbers.next()??, numbers.next()??].map(|number| number % 67_000_000 + 256) })
    }

    fn row(&self, value: &[u8]) -> (usize, [u64; 2]) {
        let hash = |which: usize| {
            value.iter().fold(1, |hash, byte| (hash * self.factors[which] + u64::from(*byte)) % MODULI[which])
        };
        (value.len(), [hash(0), hash(1)])
    }

    pub fn rows(&self, tally: &Tally) -> String {
        let rows = tally.learned().map(|secret| self.row(secret.as_bytes()));
        rows.map(|(length, [first, second])| format!("{length} {first}x{second}\n")).collect()
    }

    /// The values of the rows that stand in a text.
    pub fn find(&self, rows: &str, text: &str) -> Known {
        let parse = |row: &str| {
            let (length, hashes) = row.split_once(' ')?;
            let (first, second) = hashes.split_once('x')?;
            Some((length.parse().ok()?, [first.parse().ok()?, second.parse().ok()?]))
        };
        let rows: HashSet<(usize, [u64; 2])> = rows.lines().filter_map(parse).collect();
        let lengths: BTreeSet<usize> = rows.iter().map(|(length, _)| *length).collect();
        let is_in_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
        let mut found = Tally::default();
        for start in (0..text.len()).filter(|start| *start == 0 || !is_in_word(start - 1)) {
            let ends = lengths.iter().map(|length| start + length).filter(|end| !is_in_word(*end));
            let values = ends.filter_map(|end| text.get(start..end));
            values.filter(|value| rows.contains(&self.row(value.as_bytes()))).for_each(|value| found.learn(value));
        }
        Known::of(&found)
    }
}
