//! Nothing marks where a log or a document ends in a paste. These functions tell it from the lines that follow.

use itertools::Itertools;

use super::command::Command;
use super::line::PastedLine;
use super::{describe, speech, table, unit};
use crate::input::metrics::top;

/// The lines between a command and the code block with its output, such as `It prints:`.
pub fn caption_length(lines: &[PastedLine]) -> usize {
    let written = lines.iter().enumerate().filter(|(_, line)| !line.is_blank()).skip_while(|(_, line)| line.is_fence());
    let near = written.take(4).collect_vec();
    match near.iter().position(|(_, line)| line.is_fence()).map(|fence| (&near[..fence], near[fence].0)) {
        Some(([.., (_, last)], fence)) if last.text.ends_with([':', '*']) && !speech::is_log_line(&last.text) => fence,
        _ => 0,
    }
}

/// A log ends with its code block, where kubectl's output starts without a command above it, or where its sender writes on.
pub fn log_length(lines: &[PastedLine]) -> usize {
    let start = lines.iter().position(|line| !line.is_blank() && !line.is_fence()).unwrap_or(lines.len());
    let is_written = |index: usize| {
        let (line, follows_blank) = (&lines[index], index > start && lines[index - 1].is_blank());
        let announces = || line.text.ends_with(':') && speech::points_at_output(&line.text);
        let is_personal = || speech::is_personal(&line.text) && !speech::is_printed(&line.text);
        let is_below_record = || index > start && speech::is_stamped(&lines[index - 1].text);
        !line.is_code
            && line.indent <= lines[start].indent
            && (follows_blank || is_below_record())
            && (is_personal() || follows_blank && announces() && speech::is_prose(&line.text))
    };
    let is_end = |&index: &usize| {
        let line = &lines[index];
        line.is_fence()
            || lines[start].is_code && !line.is_code && !line.is_blank()
            || starts_objects(&lines[index..])
            || !speech::is_stamped(&line.text) && is_written(index)
    };
    (start..lines.len()).find(is_end).unwrap_or(lines.len())
}

/// Whether a whole description or a table of objects starts here.
fn starts_objects(lines: &[PastedLine]) -> bool {
    lines[0].key() == "Name"
        && describe::starts(lines, &Command::default())
        && lines.iter().take(12).any(|line| line.key() == "Labels")
        || table::is_header(&lines[0]) && table::starts(lines)
}

/// Whether something starts here that is read as objects or as a unit's status.
pub fn starts_known_output(lines: &[PastedLine]) -> bool {
    let command = Command::default();
    !speech::is_stamped(&lines[0].text)
        && (describe::starts(lines, &command)
            || table::starts(lines)
            || top::is_heading(&lines[0].text)
            || unit::name(lines).is_some()
            || lines[0].key() == "apiVersion" && lines[0].indent == 0
            || lines[0].key() == "Server Version")
}

pub fn is_other_output(lines: &[PastedLine]) -> bool {
    table::is_header(&lines[0])
        || top::is_heading(&lines[0].text)
        || unit::name(lines).is_some()
        || lines[0].key() == "apiVersion"
        || lines[0].text.starts_with("Error from server")
}

pub fn starts_documents(lines: &[PastedLine]) -> bool {
    let line = &lines[0];
    let has_version = || {
        lines
            .iter()
            .take(200)
            .take_while(|next| !next.is_fence())
            .any(|next| next.key() == "apiVersion" && next.indent == line.indent)
    };
    matches!(line.key(), "apiVersion" | "- apiVersion")
        || matches!(line.key(), "kind" | "items" | "metadata") && has_version()
        || matches!(&*line.text, "{" | "[")
        || line.text.starts_with("{\"apiVersion\"")
        // `helm history -o json` prints one line.
        || line.text.starts_with("[{\"revision\"")
        || line.text == "---"
            && lines.get(1).is_some_and(|next| {
                next.text.starts_with(['#', 'a', 'k', 'm']) && (next.text.starts_with('#') || !next.key().is_empty())
            })
}

pub fn ends_documents(lines: &[PastedLine], margin: usize) -> bool {
    let line = &lines[0];
    let is_yaml = line.text.starts_with(['#', '-', '}', ']', '{', '[', '"'])
        || line.key().starts_with(char::is_lowercase) && !line.key().contains(' ');
    !line.is_blank() && line.indent <= margin && !is_yaml
}
