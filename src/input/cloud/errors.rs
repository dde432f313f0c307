//! This finds gcloud's errors in saved terminal output. A request that was refused leaves no operation, so they are its
//! only record.

use crate::input::terminal::{cite_plain, undecorated};
use crate::mask::pattern;
use crate::model::Text;
use crate::model::cloud::{CloudPath, SavedError};

pub fn read(text: &Text) -> Vec<SavedError> {
    let error_line = pattern!(r"ERROR: \(gcloud\.(?:alpha\.|beta\.)?container\.([a-z.-]+)\) (?:.*?\bmessage=)?(.*)");
    if !text.body.contains("(gcloud.") {
        return Vec::new();
    }
    let (mut errors, mut typed) = (Vec::new(), String::new());
    let mut lines = text.lines();
    while let Some((number, raw)) = lines.next() {
        let line = undecorated(raw);
        if let Some((_, [command, message])) = error_line.captures(&line).map(|parts| parts.extract()) {
            let (place, evidence) = (named_in(&typed), cite_plain(text, number, raw));
            let error =
                SavedError { command: command.into(), place, message: message.into(), operation: None, evidence };
            errors.extend(match line.contains(") Operation [<") {
                true => of_operation(text, error, std::iter::once((number, raw)).chain(&mut lines)),
                false => Some(error),
            });
        } else if let Some(continued) = typed.strip_suffix('\\') {
            typed = format!("{continued} {}", line.trim());
        } else if line.contains("gcloud ") {
            typed = line.trim().into();
        }
    }
    errors
}

/// gcloud prints the whole operation over many lines, and its error after that (`api_lib/container/api_adapter.py`).
/// `None` if gcloud only gave up waiting.
fn of_operation<'a>(text: &Text, error: SavedError, lines: impl Iterator<Item = (u32, &'a str)>) -> Option<SavedError> {
    /// Far more than an operation with its conditions and stages takes.
    const LONGEST: usize = 400;
    let field_value = pattern!(r"name: u?'(operation-[\w-]+)|operationType: \w+\((\w+)|targetLink: u?'([^']+)");
    let mut fields = [String::new(), String::new(), String::new()];
    for (number, raw) in lines.take(LONGEST).take_while(|(_, raw)| !raw.contains(">] is still running")) {
        let line = undecorated(raw);
        for found in field_value.captures_iter(&line) {
            let values = fields.iter_mut().zip(found.iter().skip(1));
            values.for_each(|(field, value)| field.extend(value.map(|value| value.as_str())));
        }
        if let Some((_, message)) = line.split_once(">] finished with error: ") {
            let [name, kind, target] = fields;
            let (place, evidence) = (error.place.or(&CloudPath::from_link(&target)), cite_plain(text, number, raw));
            return Some(SavedError {
                place,
                message: message.into(),
                operation: Some((name, kind)),
                evidence,
                ..error
            });
        }
    }
    None
}

/// The pool that a gcloud command line is about.
fn named_in(command: &str) -> CloudPath {
    let mut words = command.split([' ', '\t', '=', '"', '\'']).filter(|word| !matches!(*word, "" | ">"));
    let mut place = CloudPath::default();
    let mut awaited = None;
    while let Some(word) = words.next() {
        let mut value = || words.next().filter(|value| !value.starts_with('$')).unwrap_or_default().to_string();
        match word {
            "--project" => place.project = value(),
            "--location" | "--zone" | "--region" | "-z" => place.location = value(),
            "--cluster" => place.cluster = value(),
            "--node-pool" => place.pool = value(),
            "--respect-pdb" | "--cluster-version" | "--format" => drop(value()),
            "rollback" | "update" | "create" | "complete-upgrade" if command.contains("node-pools") => {
                awaited = Some(true)
            }
            "upgrade" | "create" | "create-auto" => awaited = Some(false),
            _ if word.starts_with('-') => {}
            _ => match awaited.take().filter(|_| !word.starts_with('$')) {
                Some(true) => place.pool = word.into(),
                Some(false) => place.cluster = word.into(),
                None => {}
            },
        }
    }
    place
}
