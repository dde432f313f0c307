//! This module counts an input's entries and unpacked bytes against their limits, so that a small archive cannot fill
//! the machine.

use std::cell::Cell;
use std::io::{self, Read};

use indicatif::BinaryBytes;

use crate::input::limits::{self, Limits};

/// Why a walk ends early.
pub enum Stop {
    Enough,
    Refused(String),
}

pub struct Tally {
    limits: Limits,
    unpacked: Cell<u64>,
    entries: Cell<u64>,
}

impl Tally {
    pub fn new(limits: &Limits) -> Self {
        Self { limits: *limits, unpacked: Cell::new(0), entries: Cell::new(0) }
    }

    /// Counts an entry, and refuses at once one whose stated size is too much.
    pub fn count_entry(&self, stated_size: u64) -> Result<(), Stop> {
        self.entries.set(self.entries.get() + 1);
        if self.entries.get() > self.limits.entries {
            return Err(Stop::Refused(limits::past("entries", self.limits.entries, "max-entries")));
        }
        self.check_size(stated_size)
    }

    /// Refuses the input if what was read and `coming` are too much together.
    pub fn check_size(&self, coming: u64) -> Result<(), Stop> {
        let limit = self.limits.unpacked_size;
        match self.unpacked.get().saturating_add(coming) > limit {
            true => Err(Stop::Refused(limits::past("unpacked size", BinaryBytes(limit), "max-unpacked-size"))),
            false => Ok(()),
        }
    }

    pub fn charge(&self, bytes: usize) {
        self.unpacked.set(self.unpacked.get().saturating_add(bytes as u64));
    }

    /// Counts what is read, and fails once that is too much.
    pub fn meter<R: Read>(&self, reader: R) -> Metered<'_, R> {
        Metered { reader, tally: self }
    }
}

pub struct Metered<'a, R> {
    reader: R,
    tally: &'a Tally,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.tally.check_size(0).map_err(|_| io::Error::other("past the unpacked size limit"))?;
        self.reader.read(buffer).inspect(|&read| self.tally.charge(read))
    }
}
