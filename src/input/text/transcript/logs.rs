//! The output of `kubectl logs` is reduced to its last lines and a digest as it is read, as a log file is.

use std::rc::Rc;

use super::contents::LineKind;
use super::remarks::is_slip;
use super::scanner::{Scanner, Unfinished, origin_of};
use crate::input::text::command::Command;
use crate::input::text::edges::{caption_length, log_length};
use crate::input::text::line::PastedLine;
use crate::input::text::log::{self, PastedLog};
use crate::input::text::output::PastedOutput;
use crate::model::{Log, LogSource};

impl Scanner<'_> {
    /// Reads the log that `command` printed, with any caption above it, and gives their length.
    pub(super) fn log(&mut self, lines: &[PastedLine], command: &Command) -> usize {
        let (caption, below) = lines.split_at(caption_length(lines));
        let written = caption.iter().filter(|line| !line.is_blank() && !line.is_fence());
        written.for_each(|line| self.keep(line, LineKind::Prose));
        caption.len() + self.stretch_of_log(log::source(command), below, command, false)
    }

    pub(super) fn rest_of_log(&mut self, source: LogSource, lines: &[PastedLine], command: &Command) -> usize {
        self.stretch_of_log(source, lines, command, true)
    }

    fn stretch_of_log(&mut self, source: LogSource, lines: &[PastedLine], command: &Command, goes_on: bool) -> usize {
        let whole = log_length(lines);
        let stretch = self.stretch(lines, whole);
        let (length, mut last_source) = (stretch.unwrap_or(whole), source.clone());
        let parts = if goes_on {
            log::by_container(&lines[..length], 0, &source)
        } else {
            log::parts(&lines[..length], source)
        };
        for (index, part) in parts.into_iter().enumerate() {
            let lines = &lines[part.lines];
            last_source.clone_from(&part.source);
            let mut log = Log::new(part.source, self.text_of(lines), origin_of(lines));
            if part.is_error {
                let output = self.attributed(log.tail.clone(), log.origin, Some(command));
                self.read.paste.outputs.push(PastedOutput { is_slip: is_slip(&lines[0].text), ..output });
            }
            let is_its_start = |it: &mut PastedLog| it.log.source == log.source && !it.is_error;
            if let Some(start) = self.read.paste.logs.pop_if(|it| goes_on && index == 0 && is_its_start(it)) {
                log = start.log.followed_by(log);
            }
            let (target, selector, is_filtered) = (log::target(command), command.selector.clone(), command.is_filtered);
            self.read.paste.logs.push(PastedLog { log, target, selector, is_filtered, is_error: part.is_error });
        }
        match stretch {
            Some(_) => self.unfinished = Some(Unfinished::Log(last_source)),
            // What follows the log is no longer the command's output.
            None => {
                self.section.command = Rc::new(Command { namespace: command.namespace.clone(), ..Command::default() })
            }
        }
        length
    }
}
