//! This reads the user's own notes on an incident, for the timeline. They may be lines with a time and a text, a
//! spreadsheet, a Slack export, or a pasted chat.

mod chat;
mod lines;
mod note;
mod slack;
#[cfg(test)]
mod tests;

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Error, small_file};
use crate::model::{Gap, Note};

/// The notes of one file or export.
pub struct Notes {
    pub notes: Vec<Note>,
    /// What had to be assumed to date them.
    pub assumed: Option<Gap>,
}

/// A time without an offset is taken to be in `zone`. `captured` are the first and the last time of the input.
pub fn read(path: &Path, zone: Option<&TimeZone>, captured: Option<(Timestamp, Timestamp)>) -> Result<Notes, Error> {
    let stated = |notes| Notes { notes, assumed: None };
    if slack::is_export(path) {
        return slack::read_export(path).map(stated);
    }
    let text = small_file::read(path, "--notes takes a text file with a time and a text on each line")?;
    if slack::is_day(&text) {
        return slack::read_day(path, text).map(stated);
    }
    let (file, name) = (path.display().to_string(), path.file_name().unwrap_or_default().to_string_lossy());
    let refuse = |reason: String| Error::Refused { name: file.clone(), reason };
    let messages = match lines::read(&text, zone, &name, &file) {
        Ok(notes) => return Ok(stated(notes)),
        Err(reason) => chat::messages(&text).ok_or_else(|| refuse(reason))?,
    };
    let times = chat::dates(&messages, zone, captured).map_err(|reason| refuse(reason.into()))?;
    let first =
        times[0].to_zoned_datetime(zone.cloned().unwrap_or(TimeZone::UTC)).strftime("%Y-%m-%d, UTC%:z").to_string();
    let reason = format!("a pasted chat has no dates, seconds or zone, so it is read as starting on {first}");
    let dated = messages.into_iter().zip(times);
    let notes = dated.map(|(it, time)| note::new(time, it.text, &name, (&file, it.line.0), it.line.1)).collect();
    Ok(Notes { notes, assumed: Some(Gap::new(&*name, reason)) })
}
