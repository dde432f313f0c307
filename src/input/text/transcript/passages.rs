//! Finding what programs printed among the lines that are no object: below a command, in a code block, or in prose.

use super::contents::{Excerpt, LineKind};
use super::scanner::{OutputStart, Scanner, Unfinished, origin_of};
use crate::input::text::command::Command;
use crate::input::text::edges::{starts_documents, starts_known_output};
use crate::input::text::line::PastedLine;
use crate::input::text::output::{self, About, PastedOutput};
use crate::input::text::{fragment, journal, quoted, speech};
use crate::model::{Origin, Packed, Text};

impl Scanner<'_> {
    /// Reads the output that starts at the first line, if any does, and gives its length.
    pub(super) fn passage(&mut self, lines: &[PastedLine], command: &Command) -> Option<usize> {
        let asker = self.asker(command);
        let is_data = asker.is_some_and(Command::prints_data);
        let first = &lines[0];
        if let Some(length) = self.fragment(lines, command) {
            return Some(length);
        }
        if !speech::is_printed(&first.text)
            && (is_data
                || !self.is_set_apart(first, asker.is_some()) && !self.is_announced_failure(lines, asker.is_some()))
        {
            return None;
        }
        if is_quoted_event(first, asker) {
            return None;
        }
        let start = OutputStart { indent: first.indent, is_code: first.is_code };
        let (lines, goes_on) = self.stretch_of_passage(start, lines, asker);
        if is_settings(lines) {
            lines.iter().for_each(|line| self.keep(line, LineKind::Prose));
        } else {
            self.output(lines, asker, false);
            self.unfinished = goes_on.then_some(Unfinished::Output(start));
        }
        Some(lines.len())
    }

    /// Adds the next stretch of a long output to its start, and gives its length.
    pub(super) fn rest_of_passage(&mut self, start: OutputStart, lines: &[PastedLine], command: &Command) -> usize {
        let asker = self.asker(command);
        let (lines, goes_on) = self.stretch_of_passage(start, lines, asker);
        self.unfinished = goes_on.then_some(Unfinished::Output(start));
        let count = self.read.paste.outputs.len();
        self.output(lines, asker, false);
        let outputs = &mut self.read.paste.outputs;
        let is_of_journal = lines.iter().take(3).any(|line| journal::read(&line.text).is_some());
        let (earlier, next) = (&outputs[count - 1], &outputs[count]);
        if !is_of_journal || earlier.program == next.program && earlier.about == next.about {
            let next = outputs.remove(count);
            outputs[count - 1].append(next);
        }
        lines.len()
    }

    /// The lines of an output that are read now, which are at least one, and whether it may go on beyond the window.
    fn stretch_of_passage<'l, 't>(
        &self,
        start: OutputStart,
        lines: &'l [PastedLine<'t>],
        asker: Option<&Command>,
    ) -> (&'l [PastedLine<'t>], bool) {
        let is_data = asker.is_some_and(Command::prints_data);
        let is_end = |&index: &usize| {
            let line = &lines[index];
            is_data && !speech::is_printed(&line.text)
                || is_quoted_event(line, asker)
                || ends(start, &lines[index - 1..], asker.is_some())
        };
        let end = (1..lines.len()).find(is_end).unwrap_or(lines.len());
        match self.stretch(lines, end) {
            Some(length) => (&lines[..length], true),
            None => (&lines[..=lines[..end].iter().rposition(|line| !line.is_blank()).unwrap_or(0)], false),
        }
    }

    /// The command whose output the next line is, if any.
    fn asker<'c>(&self, command: &'c Command) -> Option<&'c Command> {
        Some(command).filter(|command| self.is_below_command && !command.program.is_empty())
    }

    /// Reads the piece of an object's YAML that starts at the first line, if one does, and gives its length.
    fn fragment(&mut self, lines: &[PastedLine], command: &Command) -> Option<usize> {
        let is_field = |line: &PastedLine| {
            let key = line.key().trim_start_matches("- ");
            key.starts_with(char::is_lowercase) && !key.contains(' ')
        };
        let first = &lines[0];
        if first.number <= self.yaml_until || !is_field(first) {
            return None;
        }
        let is_yaml = |line: &&PastedLine| {
            !line.is_fence()
                && (is_field(line) || line.indent > first.indent || line.is_elision() || line.text.starts_with("- "))
        };
        let lines = &lines[..lines.iter().take_while(is_yaml).count()];
        self.yaml_until = lines.last()?.number;
        let asker = if self.is_below_command { command } else { &Command::default() };
        let Some(view) = fragment::read(lines, asker) else {
            // The lines stay prose as well, so redaction leaves them out.
            self.read.paste.containers.extend(fragment::container(lines, &self.introduction).as_ref().map(Packed::of));
            return None;
        };
        self.start_objects(first);
        self.add(view);
        Some(lines.len())
    }

    /// Whether the place of a line shows that a program printed it.
    fn is_set_apart(&self, line: &PastedLine, is_below_command: bool) -> bool {
        let text = &*line.text;
        if speech::is_personal(text) || line.is_elision() {
            return false;
        }
        let is_caption = text.ends_with([':', '?', '*']) && speech::is_prose(text);
        let is_announced = self.introduction.ends_with([':', '*']) || self.introduction.starts_with('#');
        let is_of_error = || speech::leads_in(&self.introduction) && speech::speaks_of_failure(text);
        let is_of_log =
            || output::words(&self.introduction).any(|word| matches!(word, "log" | "logs" | "output" | "error"));
        let is_led_up_to = || {
            let last_word = self.introduction.rsplit(' ').next().unwrap_or_default();
            speech::leads_in(last_word) || ["error", "with", "this", "message"].contains(&last_word)
        };
        line.is_code
            || !is_caption && is_led_up_to() && speech::speaks_of_failure(text)
            || speech::has_columns(text)
            || !is_caption && is_below_command && !(self.follows_blank && speech::is_prose(text))
            || !is_caption && is_announced && (is_of_error() || is_of_log() && !speech::is_prose(text))
    }

    /// Whether a command, or a sentence with a colon, leads up to a paragraph that tells of a failure, and is mostly no prose.
    fn is_announced_failure(&self, lines: &[PastedLine], is_below_command: bool) -> bool {
        let paragraph = lines.iter().take(100).take_while(|line| !line.is_blank()).map(|line| &*line.text);
        (is_below_command || self.introduction.ends_with(':'))
            && !paragraph.clone().any(speech::is_personal)
            && paragraph.clone().any(speech::speaks_of_failure)
            && 2 * paragraph.clone().filter(|text| speech::is_prose(text)).count() + 1 < paragraph.count()
    }

    /// Keeps lines as what the program of `asker` printed or, in a journal, as what each line's own program did.
    pub(super) fn output(&mut self, lines: &[PastedLine], asker: Option<&Command>, is_slip: bool) {
        lines.iter().for_each(|line| self.keep(line, LineKind::Output));
        let mut runs = journal::runs(lines.iter().map(|line| &*line.text));
        // Whoever copied a journal may have started inside a line.
        runs.iter_mut().take(1).filter(|(start, _)| *start < 3).for_each(|(start, _)| *start = 0);
        let starts = runs.iter().map(|(start, _)| *start).chain([lines.len()]).collect::<Vec<_>>();
        if starts[0] > 0 {
            let (text, origin) = (self.text_of(&lines[..starts[0]]), origin_of(&lines[..starts[0]]));
            let output = PastedOutput { is_slip, ..self.attributed(text, origin, asker) };
            self.read.paste.outputs.push(output);
        }
        for ((start, speaker), end) in runs.iter().zip(&starts[1..]) {
            let lines = &lines[*start..*end];
            self.read.paste.outputs.push(PastedOutput {
                program: speaker.program.into(),
                about: About::Host(speaker.host.into()),
                text: self.text_of(lines),
                origin: origin_of(lines),
                introduction: String::new(),
                is_slip: false,
                is_certain: true,
            });
        }
    }

    /// Keeps the error that a sentence quotes, if it quotes one.
    pub(super) fn excerpt(&mut self, line: &PastedLine) {
        let Some(error) = speech::quoted_error(&line.text) else { return };
        let sentence = line.text.replacen(error, " ", 1).to_lowercase();
        let above = std::mem::replace(&mut self.introduction, sentence);
        let output = self.attributed(self.part_of(line, error), line.origin(), None);
        self.introduction = above;
        self.read.paste.outputs.push(PastedOutput { is_certain: true, ..output });
        self.read.excerpts.push(Excerpt { number: line.number, text: error.into() });
    }

    pub(super) fn part_of(&self, line: &PastedLine, part: &str) -> Text {
        Text { file: line.file, path: self.path.into(), first_line: line.number, body: format!("{part}\n") }
    }

    pub(super) fn attributed(&self, text: Text, origin: Origin, asker: Option<&Command>) -> PastedOutput {
        let typed =
            asker.filter(|command| command.prints_a_log()).map(|command| format!("log {}", command.words.join(" ")));
        let introduction = typed.unwrap_or_else(|| self.introduction.clone());
        let (program, about) = output::attribute(&text.body, asker, &introduction);
        let is_announced = speech::leads_in(&introduction) || text.body.len() < 4096;
        let is_certain = text.body.lines().any(|line| speech::is_printed(line.trim_start()))
            || asker.is_some_and(Command::is_of_cluster)
            || is_announced && speech::speaks_of_failure(&text.body);
        PastedOutput { program, about, text, origin, introduction, is_slip: false, is_certain }
    }
}

fn is_quoted_event(line: &PastedLine, asker: Option<&Command>) -> bool {
    !asker.is_some_and(|it| it.is_other_program) && quoted::is_in(line)
}

/// Whether an output ends between the first line and the second.
fn ends(first: OutputStart, lines: &[PastedLine], is_below_command: bool) -> bool {
    let (follows_blank, lines) = (lines[0].is_blank(), &lines[1..]);
    let line = &lines[0];
    let text = &*line.text;
    if line.is_blank() {
        return false;
    }
    // kubectl's warnings stand above its JSON.
    let opens_objects = starts_documents(lines) && lines.iter().take(8).any(|it| it.text.contains("\"apiVersion\""));
    if line.is_fence() || opens_objects || starts_known_output(lines) {
        return true;
    }
    if speech::is_printed(text) || line.indent > first.indent || text.starts_with("goroutine ") {
        return false;
    }
    match (first.is_code, follows_blank) {
        (true, _) => !line.is_code || follows_blank && speech::is_personal(text),
        (false, true) => !is_below_command || speech::is_prose(text),
        (false, false) => speech::is_personal(text) || speech::is_prose(text) && speech::leads_in(text),
    }
}

/// Whether lines are a piece of YAML or a list of variables, which say what is wanted and not what happened.
fn is_settings(lines: &[PastedLine]) -> bool {
    let is_setting = |line: &&PastedLine| {
        let key = line.key().trim_start_matches("- ");
        let is_variable =
            line.text.split_once('=').is_some_and(|(name, _)| !name.contains(|c: char| c.is_lowercase() || c == ' '));
        key.starts_with(char::is_lowercase) && !key.contains(' ') || line.text.starts_with(['-', '#']) || is_variable
    };
    let tells_outcome = |line: &PastedLine| {
        matches!(line.key().trim_start_matches("- "), "message" | "reason" | "error" | "status")
            || speech::is_printed(&line.text)
    };
    let written = lines.iter().filter(|line| !line.is_blank());
    lines.len() > 1
        && 3 * written.clone().filter(is_setting).count() > 2 * written.count()
        && !lines.iter().any(tells_outcome)
}
