//! A pasted object is kept as one run of bytes, since a paste can show hundreds of thousands of them.
//!
//! Each field is a tag, its proof unless the tag implies it, and its content. Most text is a part of the field's line,
//! or one of a few common words, and is then stored as a reference. The bytes never leave the process.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::Value;

use super::shown::{Content, Proof, QuotedLine, Shown, TimeRange};
use crate::model::{FileId, Origin};

/// The keys and values that nearly every row, event or described pod has.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "apiVersion", "kind", "metadata", "name", "namespace", "creationTimestamp", "labels", "annotations", "ownerReferences",
    "controller", "pod-template-hash", "spec", "nodeName", "status", "phase", "podIP", "conditions", "type", "reason",
    "message", "containerStatuses", "ready", "state", "running", "restartCount", "involvedObject", "lastTimestamp",
    "firstTimestamp", "count", "source", "component", "true", "false", "True", "False", "Ready", "Running", "Pod", "Event",
    "ReplicaSet", "Normal", "Warning", "containers", "image", "imageID", "containerID", "ports", "containerPort", "protocol",
    "resources", "limits", "requests", "memory", "volumeMounts", "mountPath", "readOnly", "volumes", "tolerations",
    "operator", "value", "effect", "tolerationSeconds", "lastState", "terminated", "waiting", "startedAt", "finishedAt",
    "exitCode", "startTime", "initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold",
    "failureThreshold", "serviceAccountName", "replicas", "availableReplicas", "readyReplicas", "updatedReplicas",
    "selector", "matchLabels", "template",
];

// The low four bits of a tag tell the content.
const TEXT: u8 = 0;
/// Any other scalar, as its JSON.
const JSON: u8 = 1;
const UNTIL: u8 = 2;
const BETWEEN: u8 = 3;
const MAP: u8 = 4;
const LIST: u8 = 5;
const CONTENT_BITS: u8 = 0x0f;

// The high four bits tell the proof.
const AS_PARENT: u8 = 0x00;
/// The line that was written out last.
const LAST_LINE: u8 = 0x10;
const LINE: u8 = 0x20;
const FIELD: u8 = 0x30;

// The remainder of a text's first number by three tells how it is stored.
const WORD: u64 = 0;
const REFERENCE: u64 = 1;
const IN_PLACE: u64 = 2;

/// A shorter text takes no more room than a reference.
const SHORTEST_REFERENCE: usize = 4;
/// A text is searched for only this far into its line, or a line of many fields would take quadratic time.
const LONGEST_SEARCH: usize = 4096;

#[derive(Debug, Clone, Default)]
pub struct Packed(Box<[u8]>);

impl Packed {
    pub fn of(shown: &Shown) -> Self {
        let mut writer = Writer { bytes: Vec::with_capacity(1024), last_line: None };
        writer.field(shown, false, Stored::default());
        // An allocator may keep the spare capacity of a vector that is only shrunk.
        Self(writer.bytes.as_slice().into())
    }

    pub fn unpack(&self) -> Shown {
        self.root().unpack(None, &mut None)
    }

    /// The first line of the object, unless it is from a YAML or JSON document.
    pub fn first_line(&self) -> Option<&str> {
        let mut cursor = self.root();
        (cursor.byte() & !CONTENT_BITS == LINE).then(|| as_text(cursor.line().3))
    }

    /// Whether it has a field. The path is as for [`Self::text`].
    pub fn has(&self, path: &str) -> bool {
        self.find(path.split('.')).is_some()
    }

    /// Whether it has a label, whose key may have dots in it.
    pub fn has_label(&self, key: &str) -> bool {
        self.find(["metadata", "labels", key]).is_some()
    }

    /// Empty if there is no such string. The path is keys joined by dots, and `0` leads to the first item of a list.
    pub fn text(&self, path: &str) -> &str {
        let text = self.find(path.split('.')).and_then(|mut cursor| (cursor.head() == TEXT).then(|| cursor.text()));
        as_text(text.unwrap_or_default())
    }

    fn root(&self) -> Cursor<'_> {
        Cursor { bytes: &self.0, at: 0 }
    }

    fn find<'p>(&self, keys: impl IntoIterator<Item = &'p str>) -> Option<Cursor<'_>> {
        keys.into_iter().try_fold(self.root(), Cursor::child)
    }
}

/// A text that has been written, and where its bytes start.
#[derive(Clone, Copy, Default)]
struct Stored<'a> {
    text: &'a str,
    at: usize,
}

struct Writer<'a> {
    bytes: Vec<u8>,
    last_line: Option<(&'a Arc<QuotedLine>, Stored<'a>)>,
}

impl<'a> Writer<'a> {
    /// `line` is that of its parent.
    fn field(&mut self, shown: &'a Shown, has_parents_proof: bool, mut line: Stored<'a>) {
        let tag = self.bytes.len();
        self.bytes.push(AS_PARENT);
        if !has_parents_proof {
            (self.bytes[tag], line) = self.proof(&shown.proof, line);
        }
        let content = self.content(shown, line);
        self.bytes[tag] |= content;
    }

    fn proof(&mut self, proof: &'a Proof, parents_line: Stored<'a>) -> (u8, Stored<'a>) {
        match (proof, self.last_line) {
            (Proof::Line(line), Some((last, stored))) if line == last => (LAST_LINE, stored),
            (Proof::Line(line), _) => {
                self.number(line.file.0.into());
                self.number(line.number.into());
                self.text(&line.masked_as, Stored::default());
                let stored = self.text(&line.text, parents_line);
                self.last_line = Some((line, stored));
                (LINE, stored)
            }
            (Proof::Field(origin, path), _) => {
                for number in [origin.file.0.into(), origin.offset, origin.len.into(), origin.line.into()] {
                    self.number(number);
                }
                self.text(path, Stored::default());
                (FIELD, Stored::default())
            }
        }
    }

    fn content(&mut self, shown: &'a Shown, line: Stored<'a>) -> u8 {
        match &shown.content {
            Content::Scalar(Value::String(text)) => {
                self.text(text, line);
                TEXT
            }
            Content::Scalar(value) => {
                self.text(&value.to_string(), Stored::default());
                JSON
            }
            Content::Range(range) => {
                [range.latest].into_iter().chain(range.after).for_each(|time| self.time(time));
                if range.after.is_some() { BETWEEN } else { UNTIL }
            }
            Content::Map(fields) => {
                self.number(fields.len() as u64);
                for (key, child) in fields {
                    self.text(key, Stored::default());
                    self.field(child, shown.proof.gives_field(key, &child.proof), line);
                }
                MAP
            }
            Content::List(items) => {
                self.number(items.len() as u64);
                for (index, item) in items.iter().enumerate() {
                    self.field(item, item.proof == shown.proof.of_item(index), line);
                }
                LIST
            }
        }
    }

    /// Gives what later texts can refer to, which of a word is nothing.
    fn text<'t>(&mut self, text: &'t str, line: Stored) -> Stored<'t> {
        static INDEXES: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| WORDS.iter().copied().zip(0..).collect());
        if let Some(index) = INDEXES.get(text) {
            self.number(3 * index + WORD);
            return Stored::default();
        }
        let searched = &line.text.as_bytes()[..line.text.len().min(LONGEST_SEARCH + text.len())];
        let may_be_in_line = (SHORTEST_REFERENCE..=searched.len()).contains(&text.len());
        if let Some(start) = may_be_in_line.then(|| memchr::memmem::find(searched, text.as_bytes())).flatten() {
            self.number(3 * text.len() as u64 + REFERENCE);
            self.number((line.at + start) as u64);
            return Stored { text, at: line.at + start };
        }
        self.number(3 * text.len() as u64 + IN_PLACE);
        let at = self.bytes.len();
        self.bytes.extend_from_slice(text.as_bytes());
        Stored { text, at }
    }

    fn time(&mut self, time: Timestamp) {
        let since_earliest = time.duration_since(Timestamp::MIN);
        self.number(since_earliest.as_secs().unsigned_abs());
        self.number(since_earliest.subsec_nanos().unsigned_abs().into());
    }

    /// Seven bits to a byte, the lowest first. The high bit says that more follow.
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    /// `implied` is the proof that its parent gives it.
    fn unpack(&mut self, implied: Option<Proof>, last_line: &mut Option<Proof>) -> Shown {
        let tag = self.byte();
        let proof = match tag & !CONTENT_BITS {
            AS_PARENT => implied.expect("the root has its own proof"),
            LAST_LINE => last_line.clone().expect("a line was written before"),
            LINE => {
                let (file, number, masked_as, text) = self.line();
                let line =
                    QuotedLine { file, number, text: as_text(text).into(), masked_as: as_text(masked_as).into() };
                last_line.insert(Proof::Line(Arc::new(line))).clone()
            }
            _ => Proof::Field(self.origin(), as_text(self.text()).into()),
        };
        let content = match tag & CONTENT_BITS {
            TEXT => Content::Scalar(as_text(self.text()).into()),
            JSON => Content::Scalar(serde_json::from_slice(self.text()).unwrap_or_default()),
            UNTIL => Content::Range(TimeRange { latest: self.time(), after: None }),
            BETWEEN => Content::Range(TimeRange { latest: self.time(), after: Some(self.time()) }),
            MAP => {
                let fields = (0..self.number()).map(|_| {
                    let key = as_text(self.text());
                    (key.into(), self.unpack(Some(proof.of_field(key)), last_line))
                });
                Content::Map(fields.collect())
            }
            _ => {
                let indexes = 0..self.number() as usize;
                Content::List(indexes.map(|index| self.unpack(Some(proof.of_item(index)), last_line)).collect())
            }
        };
        Shown { proof, content }
    }

    fn child(mut self, key: &str) -> Option<Self> {
        match self.head() {
            MAP => {
                for _ in 0..self.number() {
                    if self.text() == key.as_bytes() {
                        return Some(self);
                    }
                    self.skip_field();
                }
                None
            }
            LIST => (key == "0" && self.number() > 0).then_some(self),
            _ => None,
        }
    }

    /// Passes over a field's tag and proof, and tells what its content is.
    fn head(&mut self) -> u8 {
        let tag = self.byte();
        match tag & !CONTENT_BITS {
            LINE => _ = self.line(),
            FIELD => _ = (self.origin(), self.text()),
            _ => {}
        }
        tag & CONTENT_BITS
    }

    fn skip_field(&mut self) {
        match self.head() {
            TEXT | JSON => _ = self.text(),
            UNTIL => (0..2).for_each(|_| _ = self.number()),
            BETWEEN => (0..4).for_each(|_| _ = self.number()),
            MAP => {
                for _ in 0..self.number() {
                    self.text();
                    self.skip_field();
                }
            }
            _ => (0..self.number()).for_each(|_| self.skip_field()),
        }
    }

    /// Its file, its number, what it is masked as, and its text.
    fn line(&mut self) -> (FileId, u32, &'a [u8], &'a [u8]) {
        (FileId(self.number() as u32), self.number() as u32, self.text(), self.text())
    }

    fn origin(&mut self) -> Origin {
        let file = FileId(self.number() as u32);
        Origin { file, offset: self.number(), len: self.number() as u32, line: self.number() as u32 }
    }

    fn text(&mut self) -> &'a [u8] {
        let first = self.number();
        let amount = (first / 3) as usize;
        match first % 3 {
            WORD => WORDS[amount].as_bytes(),
            REFERENCE => {
                let start = self.number() as usize;
                &self.bytes[start..start + amount]
            }
            _ => {
                self.at += amount;
                &self.bytes[self.at - amount..self.at]
            }
        }
    }

    fn time(&mut self) -> Timestamp {
        Timestamp::MIN + jiff::SignedDuration::new(self.number() as i64, self.number() as i32)
    }

    fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.byte();
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }

    fn byte(&mut self) -> u8 {
        self.at += 1;
        self.bytes[self.at - 1]
    }
}

fn as_text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("it was written from a string")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::clock;

    fn line(number: u32, text: &str) -> Proof {
        Proof::Line(Arc::new(QuotedLine { file: FileId(3), number, text: text.into(), masked_as: "env.value".into() }))
    }

    fn object() -> Shown {
        let (first, second) = (line(1, "Name: café-7d9f"), line(70_000, "Labels: a.b/c=shop"));
        let document = Proof::Field(Origin { file: FileId(1), offset: 1 << 40, len: 9, line: 2 }, "spec".into());
        let mut object = first.of(json!({"metadata": {"name": "café-7d9f"}, "numbers": [0, -1, 1.5, null, true]}));
        object.set("metadata.labels", second.of(json!({"a.b/c": "shop"})));
        object.set("spec", document.of(json!({"containers": [{"name": "app"}, {}], "": {"": []}})));
        object.set("spec.again", second.of("Labels"));
        for (key, after) in [("until", None), ("between", Some(clock::UNDATED))] {
            let latest = "2026-09-04T12:00:00.25Z".parse().unwrap();
            object.set(key, first.holding(Content::Range(TimeRange { after, latest })));
        }
        object.set("last", line(2, "Running").of("Running"));
        object
    }

    #[test]
    fn every_kind_of_field_and_of_proof_comes_back() {
        assert_eq!(Packed::of(&object()).unpack(), object());
    }

    #[test]
    fn a_field_is_found_without_unpacking() {
        let packed = Packed::of(&object());
        let paths = ["metadata.name", "spec.containers.0.name", "last", "numbers.0", "metadata.nothing", "last.below"];
        assert_eq!(paths.map(|path| packed.text(path)), ["café-7d9f", "app", "Running", "", "", ""]);
        assert!(packed.has("between") && !packed.has("spec.volumes") && packed.has_label("a.b/c"));
        assert_eq!(packed.first_line(), Some("Name: café-7d9f"));
    }
}
