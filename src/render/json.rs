//! This module writes JSON. Characters that would act on a terminal are written as escapes.

use std::io::{self, Write};

use crate::wording::escape::escaped;

pub fn write(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), value)?;
    writeln!(out)
}

/// serde_json writes whole characters, and each of those in question can stand only in a string.
struct Escaping<'a>(&'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.iter().all(|byte| *byte < 0x7f) {
            true => self.0.write_all(bytes)?,
            false => self.0.write_all(escaped(&String::from_utf8_lossy(bytes)).as_bytes())?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
