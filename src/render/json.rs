//! JSON output. Characters that would act on a terminal are written as escapes.

use std::borrow::Cow;
use std::io::{self, Write};

use super::terminal::acts;

pub fn write(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), value)?;
    writeln!(out)
}

/// A string in double quotes, which reads the same as JSON and as YAML.
pub fn quoted(text: &str) -> String {
    escaped(&serde_json::Value::from(text).to_string()).into()
}

/// serde_json escapes only the control characters below the space.
fn escaped(json: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c > ' ' && acts(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    if !json.contains(needs_escape) {
        return json.into();
    }
    json.chars().map(|c| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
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
