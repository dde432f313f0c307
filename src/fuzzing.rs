//! Each function here asserts what must hold for any bytes at all. The targets in `fuzz/` search for bytes that break
//! it. The tests in `testing/fuzz_seeds.rs` replay their seeds, and a few changed copies of each.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::changes::Wholes;
use crate::input::cut::{self, Batch, Cut, Cutter};
use crate::input::reread::Sources;
use crate::input::yaml::{fast, general};
use crate::input::{self, Input, Limits, Options};
use crate::model::{Evidence, clock, lenient, quantity};
use crate::replay::timeline::{Filter, Timeline};
use crate::rules::Registry;
use crate::rules::custom::{self, Pack};
use crate::{mask, redact, replay};

/// A failing pod and its node, which give series, logs and rules something to be about.
const CLUSTER: (&str, &[u8]) = ("cluster.yaml", include_bytes!("../fuzz/cluster.yaml"));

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

/// Files of any kind can be analysed, put on a timeline and anonymized. Each stands below a line `==> NAME <==`, as
/// `tail` prints them. Gives what the findings and the timeline cite, by file.
pub fn files(text: &str) -> BTreeSet<String> {
    let named = text.split("==> ").filter_map(|file| file.split_once(" <==\n"));
    let inputs = named.take(8).map(|(name, text)| (name, text.as_bytes())).chain([CLUSTER]);
    let mut cited = BTreeSet::new();
    loaded(inputs, |sources| {
        let (wholes, snapshots) = (Wholes::new(sources), &sources.dataset.snapshots);
        let Some(mut analysis) = replay::analyze(&wholes, snapshots, &Registry::built_in()) else { return };
        let mut timeline =
            Timeline::new(&wholes, snapshots, &analysis, &[], &Filter { all: true, ..Filter::default() });
        quoted(sources, analysis.evidence_mut().chain(timeline.evidence_mut()));
        cited.extend(analysis.evidence_mut().chain(timeline.evidence_mut()).map(|it| it.file.clone()));
        // Files of different clusters are refused.
        let _ = redact::redact(sources, &[], Some(redact::Map::new([7; 32])), redact::Logs::Masked);
    });
    cited
}

/// Each note that is read cites a line of its file. Gives their number.
pub fn notes(text: &str) -> usize {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, text).expect("room for it");
    let captured = "2026-09-04T12:00:00Z".parse().ok().map(|time| (time, time));
    let Ok(read) = input::notes::read(file.path(), clock::zone("Europe/London").as_ref(), captured) else { return 0 };
    let lines = 1..=text.lines().count() as u32;
    assert!(read.notes.iter().all(|note| lines.contains(&note.evidence.line)), "{text:?}");
    read.notes.len()
}

/// A file of rules or a troubleshoot.sh spec is refused with its name, or can be run. Gives whether it ran.
pub fn rules(text: &str) -> bool {
    let pack = match custom::read("rules.yaml", text).and_then(Pack::new) {
        Ok(pack) => pack,
        Err(reason) => {
            assert!(reason.starts_with("rules.yaml"), "{reason}");
            return false;
        }
    };
    loaded([CLUSTER, ("web.log", "FATAL licence L-17 has expired\n".as_bytes())], |sources| {
        let snapshots = &sources.dataset.snapshots;
        let rules = Registry::with(pack.judge(snapshots, sources).expect("the input can be read again"));
        let mut analysis = replay::analyze(&Wholes::new(sources), snapshots, &rules).expect("it has objects");
        quoted(sources, analysis.evidence_mut());
        let mut checked = pack.check(&snapshots[0], sources).expect("the input can be read again");
        quoted(sources, checked.iter_mut().flat_map(|it| &mut it.findings).flat_map(|it| &mut it.evidence));
    });
    true
}

fn analyzed(name: &str, bytes: &[u8], then: impl FnOnce(Sources)) {
    loaded([(name, bytes)], |sources| {
        let analysis = replay::analyze(&Wholes::new(sources), &sources.dataset.snapshots, &Registry::built_in());
        analysis.into_iter().for_each(|mut analysis| quoted(sources, analysis.evidence_mut()));
        then(sources);
    });
}

/// Does nothing with files that are refused.
fn loaded<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>, then: impl FnOnce(Sources)) {
    let inputs: Vec<_> =
        files.into_iter().map(|(name, bytes)| Input::from_bytes(name, bytes).expect("a temporary file")).collect();
    let limits = Limits { unpacked_size: 1 << 20, ..Limits::default() };
    if let Ok(dataset) = input::load(&inputs, &Options { limits, ..Options::default() }) {
        then(Sources { inputs: &inputs, dataset: &dataset, limits: &limits });
    }
}

fn quoted<'a>(sources: Sources, evidence: impl IntoIterator<Item = &'a mut Evidence>) {
    input::quote::resolve(sources, evidence).expect("what was read can be read again");
}
