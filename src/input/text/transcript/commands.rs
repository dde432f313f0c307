//! Whether a line is a command depends on the output above it, which may hold scripts or log the commands that it runs.

use crate::input::text::command::{Command, Verb};
use crate::input::text::line::PastedLine;
use crate::input::text::{prompt, table};

#[derive(Default)]
pub struct CommandFinder {
    /// The least indent since the last command.
    margin: Option<usize>,
    /// A ConfigMap's values are printed at the left edge, and may be scripts.
    is_in_data: bool,
}

impl CommandFinder {
    /// The command that starts at a line, and how many lines it has. It must be asked of each line in turn.
    /// `lines` are those below the command `last`.
    pub fn at(&mut self, lines: &[PastedLine], index: usize, last: &Command) -> Option<(Command, usize)> {
        let line = Some(&lines[index]).filter(|line| !line.is_blank())?;
        self.is_in_data =
            line.text == "====" || self.is_in_data && line.key() != "Events" && !line.text.ends_with(" bytes");
        let margin = *self.margin.get_or_insert(line.indent);
        let starts_output =
            |next: &PastedLine| next.indent == line.indent && (next.key() == "Name" || table::is_header(next));
        let is_indented_with_output = line.indent > margin && lines.get(index + 1).is_some_and(starts_output);
        let found = prompt::command(&lines[index..], if is_indented_with_output { line.indent } else { margin });
        let is_inside_log =
            || last.verb == Verb::Logs && lines[..index].last().is_some_and(|it| !it.is_blank() && !it.is_fence());
        let is_logged =
            |next: &Command| next.is_other_program && line.text.starts_with(&*next.program) && is_inside_log();
        let is_stored = self.is_in_data && !line.text.starts_with("$ kubectl ");
        let found = found.filter(|(next, _)| !is_logged(next) && !is_stored);
        match found {
            Some(_) => *self = Self { margin: Some(line.indent), is_in_data: false },
            None => self.margin = (!line.is_fence()).then_some(margin.min(line.indent)),
        }
        found
    }
}
