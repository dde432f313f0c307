//! This makes a copy of a paste that is safe to send, and that still reads as the same paste.
//!
//! Objects are masked as their YAML would be, and each value that changes is replaced where it stands. Logs are masked
//! line by line. So is the output of other programs. Prose and settings become blank lines.

use std::collections::BTreeMap;

use regex::Captures;
use serde_json::Value;

use super::line::PastedLine;
use super::transcript::{self, LineKind, Transcript};
use super::view::ObjectView;
use super::wrap::Chunks;
use crate::input::cut::{Cut, Cutter};
use crate::input::{Limits, yaml};
use crate::mask::{self, MARK, Tally, pattern};
use crate::model::{Content, FileId, Proof, Shown};
use crate::wording;

#[derive(Default)]
pub struct Masked {
    pub text: String,
    /// The objects in it, masked.
    pub objects: Vec<Value>,
    /// How many lines were left out.
    pub left_out: usize,
}

pub fn masked(path: &str, text: &str, limits: &Limits, tally: &mut Tally) -> Masked {
    // Without a limit, since a line that was not read could not be masked by its structure.
    let Transcript { paste, documents, other_lines, quotes, excerpts, .. } =
        transcript::read(FileId::default(), path, text, usize::MAX);
    let lines: Vec<_> = Chunks::new(FileId::default(), text).flatten().collect();
    let lines_of = |kind| lines.iter().filter(|line| other_lines.kind(line.number) == Some(kind)).collect::<Vec<_>>();
    let mut masked = Masked::default();
    // By line number: what has been masked by its structure, and must not be masked again as free text.
    let mut done: BTreeMap<u32, String> = BTreeMap::new();
    for view in paste.views {
        let view = view.open();
        let mut value = view.body.to_value(false);
        value["kind"] = view.kind.as_str().into();
        mask::counted_value(&mut value, tally);
        replace_changed(&view.body, &value, &lines, &mut done);
        hide_tokens(&view, &lines, &mut done, tally);
        (value["metadata"]["name"], value["metadata"]["namespace"]) =
            (view.name.as_str().into(), view.namespace.as_str().into());
        masked.objects.push(value);
    }
    for part in documents {
        let own = from(&lines, part.line).iter().take_while(|line| line.offset < part.bytes.end);
        done.extend(own.map(|line| (line.number, String::new())));
        done.insert(
            part.line,
            rewritten(part.unquoted.as_deref().unwrap_or(&text[part.bytes]), limits, tally, &mut masked),
        );
    }
    for line in lines_of(LineKind::Prose) {
        done.insert(line.number, "\n".into());
        masked.left_out += 1;
    }
    for quote in quotes {
        done.insert(quote.number, mask::Lines::default().mask(&format!("{}\n", quote.row), tally).into());
        masked.left_out -= 1;
    }
    for excerpt in
        excerpts.iter().filter(|excerpt| done.get(&excerpt.number).is_some_and(|text| text == "\n")).collect::<Vec<_>>()
    {
        let error = mask::Lines::default().mask(&format!("{}\n", excerpt.text), tally).into_owned();
        done.insert(excerpt.number, format!("`{}`\n", error.trim_end()));
        masked.left_out -= 1;
    }
    for line in lines_of(LineKind::OtherCommand) {
        let typed = line.plain(0);
        done.insert(line.number, without_typed_values(&mask::Lines::default().mask(&typed, tally), tally));
    }
    // Colours and mail quoting go first, since they would hide a secret's name from the masker.
    let mut free = mask::Lines::default();
    for line in &lines {
        match done.get(&line.number) {
            Some(text) => masked.text.push_str(text),
            None => masked.text.push_str(&free.mask(&line.plain(0), tally)),
        }
    }
    masked
}

/// The line with this number, and those after it.
fn from<'l, 'a>(lines: &'l [PastedLine<'a>], number: u32) -> &'l [PastedLine<'a>] {
    &lines[lines.partition_point(|line| line.number < number)..]
}

/// Hides what is put into a variable or piped into a program, since the values of variables are hidden in objects too.
fn without_typed_values(command: &str, tally: &mut Tally) -> String {
    let typed = pattern!(r#"(\b[A-Z][A-Z0-9_]*=|\b(?:echo|printf) (?:-[a-z]+ )*)('[^'\n]*'|"[^"\n]*"|[^\s|;]+)"#);
    let hide = |found: &Captures| {
        if !found[2].contains(MARK) {
            tally.count("credential");
        }
        format!("{}{MARK}", &found[1])
    };
    typed.replace_all(command, hide).into()
}

fn replace_changed(shown: &Shown, masked: &Value, lines: &[PastedLine], done: &mut BTreeMap<u32, String>) {
    let Proof::Line(proof) = &shown.proof else { return };
    let own = from(lines, proof.number);
    done.entry(proof.number).or_insert_with(|| own[0].plain(0));
    match &shown.content {
        Content::Map(fields) => {
            fields.iter().for_each(|(key, field)| replace_changed(field, &masked[key.as_str()], lines, done))
        }
        Content::List(items) => {
            items.iter().enumerate().for_each(|(index, item)| replace_changed(item, &masked[index], lines, done))
        }
        Content::Scalar(value) if value != masked => {
            let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            // A ConfigMap's value starts below its key and a rule.
            let below_key = own.get(1).filter(|rule| rule.text == "----").map_or(0, |_| 2);
            replace(&text(value), &text(masked), &own[below_key..], done);
        }
        _ => {}
    }
}

/// Replaces a value, line for line, in the lines that start where it does.
fn replace(old: &str, new: &str, lines: &[PastedLine], done: &mut BTreeMap<u32, String>) {
    let (mut lines, mut new) = (lines.iter(), new.lines());
    for piece in old.lines().map(str::trim) {
        let new = new.next().unwrap_or_default().trim();
        let Some(line) = (!piece.is_empty()).then(|| lines.find(|line| line.text.contains(piece))).flatten() else {
            continue;
        };
        let text = done.entry(line.number).or_insert_with(|| line.plain(0));
        if let Some(at) = text.rfind(piece) {
            text.replace_range(at..at + piece.len(), new);
        }
    }
}

/// kubectl prints a service account's token in full, and it may have been wrapped.
fn hide_tokens(view: &ObjectView, lines: &[PastedLine], done: &mut BTreeMap<u32, String>, tally: &mut Tally) {
    let token = view.body.get("data.token").filter(|_| view.kind == "Secret").map(|token| &token.proof);
    let Some(Proof::Line(token)) = token else { return };
    let own = from(lines, token.number);
    if !own[0].text.ends_with(" bytes") {
        tally.count("secret-data");
        done.insert(token.number, format!("{:1$}token:  {MARK}\n", "", own[0].indent));
        let wrapped = own[1..].iter().take_while(|line| !line.is_blank() && !line.text.contains(' '));
        done.extend(wrapped.map(|line| (line.number, String::new())));
    }
}

/// The objects among some YAML or JSON, as YAML. What is no object is left out.
fn rewritten(text: &str, limits: &Limits, tally: &mut Tally, masked: &mut Masked) -> String {
    let mut written = String::new();
    for mut batch in Cutter::new(text.as_bytes(), limits.object_size) {
        for piece in batch.pieces {
            let own = yaml::standalone(&mut batch.bytes[piece.range]);
            let value =
                matches!(piece.cut, Cut::Item { .. } | Cut::Document).then(|| yaml::to_value(&own, limits).ok());
            match value.flatten().filter(|value| value["kind"].is_string() && value["metadata"]["name"].is_string()) {
                Some(mut object) => {
                    mask::counted_value(&mut object, tally);
                    written.extend([if written.is_empty() { "" } else { "---\n" }, &wording::yaml::document(&object)]);
                    masked.objects.push(object);
                }
                None if matches!(piece.cut, Cut::ListEnd { .. }) && written.is_empty() => {
                    written.push_str("apiVersion: v1\nitems: []\nkind: List\n");
                }
                None if matches!(piece.cut, Cut::ListEnd { .. }) => {}
                None => masked.left_out += own.lines().count(),
            }
        }
    }
    written
}
