//! This reads Kubernetes audit logs and the records of `collect --watch`. They can be very large, so they are streamed,
//! and only writes are kept.

mod builder;
mod dating;
mod event;
mod forms;
mod masking;
mod quote;
mod sniff;
mod split;
#[cfg(test)]
mod tests;

use std::io::{BufReader, Read};

use serde_json::Value;

pub use self::builder::Contents;
use self::builder::JournalBuilder;
use self::event::AuditItem;
pub use self::masking::{mask_body, masked};
pub use self::quote::quote_calls;
pub use self::sniff::is_journal;
use self::split::{RawEntry, Splitter};
use super::cut::{Cut, Cutter};
use super::item::{self, Item, KindHints};
use super::{Limits, yaml};
use crate::model::{FileId, Origin, Snapshot};

/// How much text is gathered before it is handed to rayon.
const BATCH_SIZE: usize = 1 << 20;

pub fn read(file: FileId, path: &str, reader: impl Read, limits: &Limits) -> Contents {
    let mut builder = JournalBuilder::new(file, path);
    let (head, reader) = super::source::peek(reader, 32 << 10);
    if sniff::is_yaml(&head) {
        for batch in Cutter::new(reader, limits.object_size) {
            let pieces = batch.pieces.iter().filter(|piece| !matches!(piece.cut, Cut::ListEnd { .. } | Cut::Stray));
            builder.take(
                Vec::from_iter(pieces.map(|piece| {
                    let is_whole = matches!(piece.cut, Cut::Item { .. } | Cut::Document);
                    let bytes = is_whole.then(|| batch.bytes[piece.range.clone()].to_vec());
                    RawEntry { bytes, offset: batch.offset + piece.range.start as u64, line: piece.line }
                })),
                limits,
            );
        }
    } else {
        let (mut batch, mut size) = (Vec::new(), 0);
        for piece in Splitter::new(BufReader::with_capacity(256 << 10, reader), limits.object_size) {
            size += piece.bytes.as_ref().map_or(0, Vec::len) + size_of::<RawEntry>();
            batch.push(piece);
            if size > BATCH_SIZE {
                size = 0;
                builder.take(std::mem::take(&mut batch), limits);
            }
        }
        builder.take(batch, limits);
    }
    builder.finish()
}

/// Moves the writes out of a Cloud Logging export that begins with entries of other services.
pub fn take_from_records(snapshot: &mut Snapshot) {
    let Snapshot { records, journal, .. } = snapshot;
    records.retain(|record| {
        let is_ours = forms::is_from_gke(&record.value);
        if is_ours && let AuditItem::Call(call) = event::entry(record.value.clone(), record.origin) {
            journal.calls.push(call);
        }
        !is_ours
    });
}

/// The request and the response of a call, from the text at its origin. Either may be null.
pub fn bodies(text: &str, limits: &Limits) -> (Value, Value) {
    let mut event = yaml::to_value(text, limits).ok().and_then(forms::to_event).unwrap_or_default();
    let mut take = |key| event.get_mut(key).map(Value::take).unwrap_or_default();
    (take(forms::REQUEST), take(forms::RESPONSE))
}

/// Adds an object that was worked out from calls, and says whether it could be read as its kind.
pub fn add_object(snapshot: &mut Snapshot, kind: &str, json: &str, origin: Origin, limits: &Limits) -> bool {
    let Item::Live(object) = item::Parser::new(limits).parse(json, origin, KindHints { list: Some(kind), file: None })
    else {
        return false;
    };
    object.add_to(snapshot);
    true
}
