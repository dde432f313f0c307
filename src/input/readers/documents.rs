//! This reader takes YAML and JSON: objects, lists of them, and cloud records. It parses them in batches, on other
//! threads.

use std::io::Read;

use foldhash::HashMap;
use memchr::memmem;

use crate::input::cut::{self, Batch, Cut, Cutter};
use crate::input::item::{self, KindHints};
use crate::input::reader::{Opened, Parsed, Reader, Sink};
use crate::input::reread::Sources;
use crate::input::yaml::anchors::Anchors;
use crate::input::{Error, Limits, cloud, identify, layout, locate, text, yaml};
use crate::model::log::Scan;
use crate::model::{Evidence, Expanded, FileId, Origin};

pub struct Documents;

impl Reader for Documents {
    fn recognises(&self, path: &str, head: &[u8]) -> bool {
        let is_data = layout::is_named_as_data(path);
        let is_log =
            || !is_data && !head.starts_with(b"apiVersion") && text::is_log(path, &String::from_utf8_lossy(head));
        cut::holds_documents(head) && !cloud::is_plain_text(is_data, head) && !is_log()
    }

    fn read(&self, file: Opened, stream: &mut dyn Read, sink: &mut dyn Sink) {
        let Opened { id, path, limits } = file;
        let file_kind = layout::hint(path).kind.map(|kind| kind.name);
        let mut cutter = Cutter::new(stream, limits.object_size);
        let mut anchors = Anchors::default();
        while let Some(mut batch) = cutter.next() {
            // Only programs other than kubectl write anchors, and they write small files.
            if batch.offset < limits.object_size && anchors.may_concern(&batch.bytes) {
                parse_in_order(&mut batch, file, file_kind, &mut anchors, sink);
                continue;
            }
            cutter.spare = sink.parse_later(batch, Box::new(move |batch| parse_batch(batch, id, file_kind, &limits)));
        }
    }

    fn locate<'e>(&self, sources: Sources, cited: Vec<&'e mut Evidence>) -> Result<Vec<&'e mut Evidence>, Error> {
        let mut by_origin: HashMap<Origin, Vec<&mut Evidence>> = HashMap::default();
        for cited in cited.into_iter().filter(|cited| cited.origin.len > 0) {
            by_origin.entry(cited.origin).or_default().push(cited);
        }
        let located = sources.map(by_origin.keys().copied(), |origin, text| {
            locate::fields(
                sources.dataset.expanded.get(&origin).map_or(text, |item| &item.written),
                &by_origin[&origin],
            )
        })?;
        for (origin, places) in located {
            for (cited, (line, quote)) in by_origin.remove(&origin).into_iter().flatten().zip(places) {
                (cited.line, cited.quote) = (origin.line.saturating_add(line as u32 - 1), quote);
            }
        }
        Ok(Vec::new())
    }
}

/// For items that may use the anchors of those before them.
fn parse_in_order(
    batch: &mut Batch,
    file: Opened,
    file_kind: Option<&str>,
    anchors: &mut Anchors,
    sink: &mut dyn Sink,
) {
    let mut parser = item::Parser::new(&file.limits);
    for piece in std::mem::take(&mut batch.pieces) {
        if let Cut::Item { kind } = &piece.cut {
            let written = yaml::standalone(&mut batch.bytes[piece.range.clone()]).into_owned();
            if let Some(json) = anchors.expand(&written, &file.limits) {
                let origin = batch.origin(&piece, file.id);
                let item = parser.parse(&json, origin, KindHints { list: kind.as_deref(), file: file_kind });
                sink.take(Parsed::Expanded(origin, Expanded { written, json }));
                sink.take(Parsed::Item { item, origin, in_list: true });
                continue;
            }
        }
        sink.take(parse_piece(piece, batch, file.id, file_kind, &mut parser));
    }
}

pub fn parse_batch(batch: &mut Batch, file: FileId, file_kind: Option<&str>, limits: &Limits) -> Vec<Parsed> {
    let (mut pieces, mut parser) = (std::mem::take(&mut batch.pieces), item::Parser::new(limits));
    // A repeat would be dropped later, and a few kilobytes can unpack to millions.
    let is_object = |piece: &cut::Piece| matches!(piece.cut, Cut::Document | Cut::Item { .. });
    pieces.dedup_by(|a, b| {
        let text = &batch.bytes[a.range.clone()];
        is_object(a)
            && a.cut == b.cut
            && *text == batch.bytes[b.range.clone()]
            && memmem::find(text, b"metadata").is_some()
    });
    pieces.into_iter().map(|piece| parse_piece(piece, batch, file, file_kind, &mut parser)).collect()
}

fn parse_piece(
    piece: cut::Piece,
    batch: &mut Batch,
    file: FileId,
    file_kind: Option<&str>,
    parser: &mut item::Parser,
) -> Parsed {
    let (origin, limits) = (batch.origin(&piece, file), parser.limits);
    let bytes = &mut batch.bytes[piece.range];
    let mut parse_item = |list: Option<&str>, in_list| {
        let item = parser.parse(&yaml::standalone(bytes), origin, KindHints { list, file: file_kind });
        Parsed::Item { item, origin, in_list }
    };
    match piece.cut {
        Cut::Item { kind } => parse_item(kind.as_deref(), true),
        Cut::Document => parse_item(None, false),
        Cut::ListEnd { kind } => Parsed::ListEnd(kind),
        Cut::Stray => Parsed::Stray { line: piece.line, text: String::from_utf8_lossy(bytes).into() },
        Cut::Log(source) => Parsed::Log { source, origin, scan: Scan::of(&*bytes, piece.line) },
        Cut::Oversized { in_list } => {
            let item = item::unreadable(&String::from_utf8_lossy(bytes), piece.line, limits.past_object_size());
            Parsed::Item { item, origin, in_list }
        }
        Cut::Unfinished => {
            Parsed::CutOff { last: identify::salvage(&String::from_utf8_lossy(bytes)), line: piece.line }
        }
    }
}
