//! A paste is split into commands, and what follows each into descriptions, tables, logs, documents and prose.
//!
//! Only a window of a few thousand lines is held at a time, so that memory does not grow with the number of lines.
//! A table, a log or another block that is longer than the window is read in stretches.

mod commands;
mod contents;
mod documents;
mod logs;
mod passages;
mod remarks;
mod scanner;
mod sections;
mod series;
mod tables;

pub use contents::{DocumentSpan, LineKind, Transcript};

use self::commands::CommandFinder;
use self::scanner::Scanner;
use super::command::Command;
use super::line::{self, PastedLine};
use super::wrap::Chunks;
use crate::input::layout;
use crate::model::FileId;

/// How many lines below a line can tell whether it is a command.
const COMMAND_LOOKAHEAD: usize = 32;

/// Reading stops soon after `most_objects` objects, logs and pieces of output, and leaves a gap.
pub fn read(file: FileId, path: &str, text: &str, most_objects: usize) -> Transcript {
    // Some tools name a file after the command whose output it holds.
    let first = layout::command(path).and_then(|line| Command::kubectl(line::word(&line).1));
    let (mut scanner, mut finder) = (Scanner::new(path, text, most_objects), CommandFinder::default());
    scanner.open_section(first.unwrap_or_default(), &[]);
    let (mut chunks, mut window) = (Chunks::new(file, text), Vec::<PastedLine>::new());
    // The lines of the window before `start` have been read, and those before `index` searched for commands.
    let mut index = 0;
    while let Some(chunk) = chunks.next() {
        scanner.find_zone(&chunk);
        window.extend(chunk);
        let mut start = 0;
        let end = window.len().saturating_sub(if chunks.is_at_end() { 0 } else { COMMAND_LOOKAHEAD });
        while index < end {
            let Some((command, length)) = finder.at(&window[start..], index - start, &scanner.section.command) else {
                index += 1;
                continue;
            };
            scanner.read_to_end_of_section(&window[start..index]);
            scanner.open_section(command, &window[index..index + length]);
            (start, index) = (index + length, index + length);
        }
        if chunks.is_at_end() {
            scanner.read_to_end_of_section(&window[start..]);
            break;
        }
        start += scanner.read_while_far_from_end(&window[start..index]);
        if scanner.stops_at(&window[start]) {
            break;
        }
        window.drain(..start);
        index -= start;
    }
    scanner.finish()
}
