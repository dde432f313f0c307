//! Terminal output and the prose around it, with any YAML or JSON that stands in between.

use std::io::{self, Read};

use super::documents::{self, Documents};
use super::plain;
use crate::input::cut::Cutter;
use crate::input::item::Item;
use crate::input::reader::{Opened, Parsed, Reader, Sink};
use crate::input::reread::Sources;
use crate::input::text::{self, LineKind, Paste, Transcript};
use crate::input::{Error, cloud, layout, locate, yaml};
use crate::model::{Evidence, Expanded, FileId, Proof, Snapshot, Text, is_workload, refusal};

pub struct Pastes;

impl Reader for Pastes {
    fn recognises(&self, path: &str, head: &[u8]) -> bool {
        // Most files are documents from their first line to their last, and are not worth a closer look.
        let is_document =
            ["apiVersion", "kind:", "metadata:", "{", "---"].iter().any(|start| head.starts_with(start.as_bytes()));
        let has = |mark: &&str| memchr::memmem::find(head, mark.as_bytes()).is_some();
        if is_document && layout::is_named_as_data(path) && !["\n$ k", "\nName: ", "\nNAME", "\n\u{a0}"].iter().any(has)
        {
            return false;
        }
        let head = String::from_utf8_lossy(head);
        let read = text::read(FileId::default(), path, &head);
        let shows_objects = !read.paste.is_empty() || !read.paste.listed.is_empty() || has_quoted_documents(&read);
        read.has_commands || shows_objects || is_ticket(path, &head, &read)
    }

    fn read(&self, file: Opened, stream: &mut dyn Read, sink: &mut dyn Sink) {
        let mut bytes = Vec::new();
        let _ = stream.take(file.limits.object_size).read_to_end(&mut bytes);
        let may_go_on = bytes.len() as u64 == file.limits.object_size;
        let mut text = valid(bytes.clone());
        let mut read = text::read(file.id, file.path, &text);
        let says_what_is_listed = !may_go_on
            && (read.has_commands && read.documents.iter().any(|it| it.asked_at.is_some())
                || read.documents.is_empty() && !read.paste.listed.is_empty());
        let is_ticket = !may_go_on && is_ticket(file.path, &text, &read);
        if read.paste.is_empty() && !says_what_is_listed && !has_quoted_documents(&read) && !is_ticket {
            let reader: &dyn Reader = if Documents.recognises(file.path, &bytes[..bytes.len().min(32 << 10)]) {
                &Documents
            } else {
                &plain::Text
            };
            return reader.read(file, &mut io::Cursor::new(bytes).chain(stream), sink);
        }
        if may_go_on {
            // One byte more than can be held makes the assembler refuse it, and say why.
            let _ = stream.take(file.limits.held_size).read_to_end(&mut bytes);
            text = valid(bytes);
            read = text::read(file.id, file.path, &text);
        }
        let Transcript { mut paste, documents, rest, .. } = read;
        documents.iter().for_each(|part| read_documents(file, &text, part, &mut paste, sink));
        rest.into_iter().for_each(|line| sink.take(Parsed::Stray { line: line.number, text: text[line.bytes].into() }));
        sink.take(Parsed::Paste { paste: Box::new(paste), size: text.len() });
    }

    fn locate<'e>(&self, sources: Sources, cited: Vec<&'e mut Evidence>) -> Result<Vec<&'e mut Evidence>, Error> {
        let mut others = Vec::new();
        for cited in cited {
            let Some((field, below)) = sources.pasted(cited.origin).map(|object| object.nearest(&cited.field)) else {
                others.push(cited);
                continue;
            };
            match &field.proof {
                Proof::Line(line) => {
                    (cited.line, cited.quote) = (line.number, locate::presentable(&line.masked_as, &line.text, false));
                    cited.file.clone_from(&sources.dataset.file(line.file).path);
                }
                Proof::Field(origin, path) => {
                    (cited.origin, cited.field) = (*origin, format!("{path}{below}"));
                    cited.file.clone_from(&sources.dataset.file(origin.file).path);
                    others.push(cited);
                }
            }
        }
        Ok(others)
    }
}

/// Whether a text shows what some program printed, and is no file that another reader knows better.
fn is_ticket(path: &str, text: &str, read: &Transcript) -> bool {
    if layout::is_named_as_data(path) || !read.paste.outputs.iter().any(|output| output.is_certain) {
        return false;
    }
    let is_dump = ["==== START logs for ", "selfLink", "insertId"].iter().any(|mark| text.contains(mark));
    let has_writer = read.rest.iter().any(|line| line.kind != LineKind::Output && !line.bytes.is_empty());
    let is_of_tool = read.paste.outputs.iter().any(|output| output.is_of_tool());
    let is_bare_log = (path.ends_with(".log") || !has_writer) && !is_of_tool && text::is_log(path, text);
    let is_bare_refusal = !has_writer && read.paste.outputs.iter().any(|output| refusal::is_in(&output.text));
    !is_dump && !is_bare_log && !is_bare_refusal && !is_of_cloud(path, text)
}

/// Probe logs, Terraform's plans and gcloud's errors are read from the whole text.
fn is_of_cloud(path: &str, text: &str) -> bool {
    let text = Text { file: FileId::default(), path: path.into(), first_line: 1, body: text.into() };
    let mut alone = Snapshot { texts: vec![text.into()], ..Snapshot::default() };
    cloud::read(&mut alone);
    // What aws and az print is read from a ticket too.
    alone.cloud.managed = Default::default();
    !alone.cloud.is_empty()
}

fn has_quoted_documents(read: &Transcript) -> bool {
    read.documents.iter().any(|part| part.unquoted.is_some())
}

/// With `?` for each byte that is not UTF-8, so that every other byte keeps its place.
pub(super) fn valid(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        error.as_bytes().utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect()
    })
}

fn read_documents(file: Opened, text: &str, part: &text::DocumentSpan, paste: &mut Paste, sink: &mut dyn Sink) {
    let text = part.unquoted.as_deref().unwrap_or(&text[part.bytes.clone()]);
    for mut batch in Cutter::new(text.as_bytes(), file.limits.object_size) {
        batch.offset += part.bytes.start as u64;
        batch.pieces.iter_mut().for_each(|piece| piece.line = piece.line.saturating_add(part.line - 1));
        for parsed in documents::parse_batch(&mut batch, file.id, None, &file.limits) {
            if let Parsed::Item { item, origin, .. } = &parsed {
                let read_again = || {
                    let mut own =
                        text.as_bytes()[origin.offset as usize - part.bytes.start..][..origin.len as usize].to_vec();
                    let written = yaml::standalone(&mut own).into_owned();
                    yaml::to_value(&written, &file.limits).ok().map(|body| (written, body))
                };
                if let Item::Live(object) = item
                    && is_workload(&object.meta().0)
                    && let Some((_, body)) = read_again()
                {
                    paste.add_whole(&object.meta().0, *origin, body);
                }
                // The bytes in the file cannot be parsed, so quotes and bodies have to come from this copy.
                if part.unquoted.is_some()
                    && let Some((written, body)) = read_again()
                {
                    sink.take(Parsed::Expanded(*origin, Expanded { written, json: body.to_string() }));
                }
            }
            match parsed {
                Parsed::Item { item: Item::Live(object), .. } if part.asked_at.is_some() => {
                    sink.take(Parsed::Object(object))
                }
                Parsed::ListEnd(_) if part.asked_at.is_some() => {}
                Parsed::CutOff { .. } | Parsed::Item { item: Item::Unreadable(_), .. } => {
                    paste.listed.retain(|listed| Some(listed.origin) != part.asked_at);
                    sink.take(parsed);
                }
                _ => sink.take(parsed),
            }
        }
    }
}
