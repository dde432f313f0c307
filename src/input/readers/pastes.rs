//! This reader takes terminal output and the prose around it, with any YAML or JSON that stands in between.

use std::borrow::Cow;
use std::io::Read;

use super::documents::{self, Documents};
use super::plain;
use crate::input::cut::Cutter;
use crate::input::item::Item;
use crate::input::reader::{Opened, Parsed, Reader, Sink};
use crate::input::reread::Sources;
use crate::input::text::{self, Paste, Transcript};
use crate::input::{Error, cloud, layout, locate, yaml};
use crate::model::{Evidence, Expanded, FileId, Proof, Snapshot, Text, is_workload, refusal};

/// Each pasted object counts as this many bytes of `--max-held-size`, which limits their number.
/// The default then allows about as many warnings as can be analysed in 2 GiB.
const OBJECT_SIZE: u64 = 1500;
/// How much of a large file is tried first.
const SHORT_START: usize = 256 << 10;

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
        let read = text::read(FileId::default(), path, &head, usize::MAX);
        read.has_commands || shows_evidence(&read) || !read.paste.listed.is_empty() || is_ticket(path, &head, &read)
    }

    fn read(&self, file: Opened, stream: &mut dyn Read, sink: &mut dyn Sink) {
        let mut bytes = Vec::new();
        let _ = stream.take(file.limits.object_size).read_to_end(&mut bytes);
        if (bytes.len() as u64) < file.limits.object_size {
            let text = valid(&bytes);
            let read = transcript(file, &text);
            return match shows_evidence(&read) || says_what_is_listed(&read) || is_ticket(file.path, &text, &read) {
                true => hand_over(file, &text, read, sink),
                false => read_as_no_paste(file, &bytes, stream, sink),
            };
        }
        // A larger file is read only if its start shows that it is a paste, which the first lines mostly do.
        let starts = [&bytes[..bytes.len().min(SHORT_START)], &bytes];
        if !starts.into_iter().any(|start| shows_evidence(&transcript(file, &valid(start)))) {
            return read_as_no_paste(file, &bytes, stream, sink);
        }
        let _ = stream.take(file.limits.held_size).read_to_end(&mut bytes);
        if bytes.len() as u64 > file.limits.held_size {
            // The assembler refuses what it cannot hold, and says why.
            return sink.take(Parsed::Paste { paste: Box::default(), size: bytes.len() });
        }
        let text = valid(&bytes);
        hand_over(file, &text, transcript(file, &text), sink);
    }

    fn locate<'e>(&self, sources: Sources, cited: Vec<&'e mut Evidence>) -> Result<Vec<&'e mut Evidence>, Error> {
        let mut others = Vec::new();
        for cited in cited {
            let Some(object) = sources.pasted(cited.origin) else {
                others.push(cited);
                continue;
            };
            let (field, below) = object.nearest(&cited.field);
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

fn transcript(file: Opened, text: &str) -> Transcript {
    text::read(file.id, file.path, text, (file.limits.held_size / OBJECT_SIZE) as usize)
}

fn hand_over(file: Opened, text: &str, read: Transcript, sink: &mut dyn Sink) {
    let Transcript { mut paste, documents, other_lines, .. } = read;
    documents.into_iter().for_each(|part| read_documents(file, text, &part, &mut paste, sink));
    let size = text.len().saturating_sub(other_lines.runs.iter().map(|(_, bytes)| bytes.len()).sum());
    sink.take(Parsed::Paste { paste: Box::new(paste), size });
    other_lines.runs.into_iter().for_each(|(line, bytes)| sink.take(Parsed::Stray { line, text: text[bytes].into() }));
}

/// `start` has been taken from the stream already.
fn read_as_no_paste(file: Opened, start: &[u8], stream: &mut dyn Read, sink: &mut dyn Sink) {
    let is_dump = Documents.recognises(file.path, &start[..start.len().min(32 << 10)]);
    let reader: &dyn Reader = if is_dump { &Documents } else { &plain::PlainText };
    reader.read(file, &mut start.chain(stream), sink);
}

/// Whether it holds anything that only this reader can read.
fn shows_evidence(read: &Transcript) -> bool {
    !read.paste.is_empty() || read.documents.iter().any(|part| part.unquoted.is_some())
}

/// Whether its commands tell what its documents are a whole list of, or that a list is empty.
fn says_what_is_listed(read: &Transcript) -> bool {
    read.has_commands && read.documents.iter().any(|it| it.asked_at.is_some())
        || read.documents.is_empty() && !read.paste.listed.is_empty()
}

/// Whether a text shows what some program printed, and is no file that another reader knows better.
fn is_ticket(path: &str, text: &str, read: &Transcript) -> bool {
    if layout::is_named_as_data(path) || !read.paste.outputs.iter().any(|output| output.is_certain) {
        return false;
    }
    let is_dump = ["==== START logs for ", "selfLink", "insertId"].iter().any(|mark| text.contains(mark));
    let has_writer = read.other_lines.show_a_writer();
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

/// With `?` for each byte that is not UTF-8, so that every other byte keeps its place.
pub(super) fn valid(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(
        |_| bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect(),
        Cow::Borrowed,
    )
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
