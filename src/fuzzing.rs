//! What must hold for any bytes at all. The targets in `fuzz/` search for bytes that break it, and a test replays
//! their seeds.

use serde::Deserialize;
use serde_json::Value;

use crate::input::cut::{self, Batch, Cut, Cutter};
use crate::input::reread::Sources;
use crate::input::yaml::{fast, general};
use crate::input::{self, Input, Limits, Options};
use crate::model::{clock, lenient, quantity};
use crate::{mask, redact, replay};

/// Each piece with its offset in the stream, its line and its bytes.
pub(crate) fn pieces(bytes: &[u8], batch_size: usize, largest_unit: u64) -> Vec<(Cut, usize, u32, Vec<u8>)> {
    let own = |batch: Batch| {
        let Batch { bytes, offset, pieces } = batch;
        pieces
            .into_iter()
            .map(move |piece| (piece.cut, offset as usize + piece.range.start, piece.line, bytes[piece.range].to_vec()))
    };
    Cutter::new(bytes, largest_unit).in_batches_of(batch_size).flat_map(own).collect()
}

/// The pieces are the same however the bytes arrive. Under any size limit they are in order and know their line.
pub fn cut(bytes: &[u8]) {
    let batch_size = 1 + bytes.len() % 37;
    assert_eq!(pieces(bytes, batch_size, u64::MAX), pieces(bytes, bytes.len() + 1, u64::MAX));
    let mut end = 0;
    for (_, offset, line, piece) in pieces(bytes, batch_size, 1 + bytes.len() as u64 % 79) {
        assert!(offset >= end && bytes[offset..].starts_with(&piece));
        assert_eq!(line, 1 + cut::count_lines(&bytes[..offset]));
        end = offset + piece.len();
    }
}

/// The fast path gives what serde_yaml or serde_json gives, or says that it is unsure.
pub fn yaml(text: &str) {
    /// Reads three fields of a document, one of them shared, and passes over the others.
    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default)]
    struct Picked {
        b: Value,
        #[serde(deserialize_with = "crate::model::shared::part")]
        c: Option<std::sync::Arc<Value>>,
        d: Value,
    }
    let limits = Limits::default();
    let (whole, picked) = (fast::from_str::<Value>(text, limits.depth), fast::from_str::<Picked>(text, limits.depth));
    let general = match text.starts_with('{') {
        true => serde_json::from_str(text).map_err(drop),
        false => general::parse(text, &limits).map_err(drop),
    };
    // The fast path passes over comments, whatever they hold.
    let has_junk_in_comment =
        text.contains('#') && text.contains(|c| c != '\n' && !crate::input::yaml::scalar::is_ordinary(c));
    if let Some(fast) = whole.ok().filter(|_| general.is_ok() || !has_junk_in_comment) {
        assert_eq!(Ok(fast), general, "{text:?}");
    }
    // What is passed over is not validated, so only valid documents can be compared.
    if let (Ok(fast), Ok(general)) = (picked, general) {
        assert_eq!(Ok(fast), lenient::from_value(&general), "{text:?}");
    }
}

/// A selector that is accepted reads back as it is printed.
pub fn selector(text: &str) {
    if let Ok(selector) = text.parse::<crate::model::Selector>() {
        assert_eq!(selector.to_string().parse(), Ok(selector), "{text:?}");
    }
}

/// A time that is accepted can be printed, and reads back as the same second.
pub fn time(text: &str) {
    for zone in [None, clock::zone("Europe/Berlin")] {
        if let Ok(time) = clock::parse(text, zone.as_ref()) {
            let printed = clock::long(time);
            assert_eq!(clock::parse(&printed, None).map(clock::long), Ok(printed), "{text:?}");
        }
    }
    quantity::parse(text);
}

/// Masking keeps the lines, on which citations rely.
pub fn mask(text: &str) {
    assert_eq!(mask::text(text).matches('\n').count(), text.matches('\n').count(), "{text:?}");
    text.lines().for_each(|line| drop(mask::quote("spec.args[0]", line)));
}

pub fn probe(bytes: &[u8]) {
    analyzed("probes/shop.log", bytes, |_| {});
}

pub fn terraform(bytes: &[u8]) {
    analyzed("terraform/plan", bytes, |_| {});
}

/// A paste can be read, analysed and masked, and line ends make no difference.
pub fn paste(text: &str) {
    let read = |text: &str| {
        let mut objects = Vec::new();
        analyzed("paste.txt", text.as_bytes(), |sources| {
            let pasted = sources.dataset.snapshots.iter().flat_map(|snapshot| snapshot.pasted.values());
            objects.extend(pasted.map(|object| object.unpack().to_value(true)));
            redact::redact(sources, &[], None, redact::Logs::Masked).expect("what was read can be redacted");
        });
        objects
    };
    let objects = read(text);
    // Only the start of a file decides what it is, and NUL makes it binary.
    if text.len() < 16 << 10 && !text.contains(['\r', '\0']) {
        assert_eq!(objects, read(&text.replace('\n', "\r\n")), "{text:?}");
    }
}

/// Any file can be read, analysed and anonymized.
pub fn dump(bytes: &[u8]) {
    analyzed("dump", bytes, |sources| {
        redact::redact(sources, &[], Some(redact::Map::new([7; 32])), redact::Logs::Masked)
            .expect("what was read can be redacted");
    });
}

fn analyzed(name: &str, bytes: &[u8], then: impl FnOnce(Sources)) {
    let inputs = [Input::from_bytes(name, bytes).expect("a temporary file")];
    let limits = Limits { unpacked_size: 1 << 20, ..Limits::default() };
    let Ok(dataset) = input::load(&inputs, &Options { limits, ..Options::default() }) else { return };
    let sources = Sources { inputs: &inputs, dataset: &dataset, limits: &limits };
    if let Some(mut analysis) =
        replay::analyze(&crate::changes::Wholes::new(sources), &dataset.snapshots, &crate::rules::Registry::built_in())
    {
        input::quote::resolve(sources, analysis.evidence_mut()).expect("what was read can be read again");
    }
    then(sources);
}

#[cfg(test)]
#[test]
fn the_seeds_pass() {
    fn text(bytes: &[u8]) -> &str {
        std::str::from_utf8(bytes).unwrap()
    }
    let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds");
    let replay = |target: &str, check: fn(&[u8])| {
        seeds.join(target).read_dir().unwrap().for_each(|seed| check(&std::fs::read(seed.unwrap().path()).unwrap()));
    };
    replay("cut", cut);
    replay("yaml", |bytes| yaml(text(bytes)));
    replay("selector", |bytes| selector(text(bytes)));
    replay("time", |bytes| time(text(bytes)));
    replay("mask", |bytes| mask(text(bytes)));
    replay("paste", |bytes| paste(text(bytes)));
    replay("probe", probe);
    replay("terraform", terraform);
    replay("dump", dump);
}
