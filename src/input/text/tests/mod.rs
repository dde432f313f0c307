mod fragments;
mod kinds;
mod large;
mod memory;
mod outputs;
mod saving;
mod transcripts;

use serde_json::Value;

use crate::input::reread::Sources;
use crate::input::{self, Input, Limits, Options};
use crate::model::{Dataset, Evidence, Snapshot};

const TICKET: &str = include_str!("../../../../fuzz/seeds/paste/ticket.txt");
const KINDS: &str = include_str!("../../../../fuzz/seeds/paste/kinds.txt");
const TABLES: &str = include_str!("../../../../fuzz/seeds/paste/tables.txt");

struct Read {
    inputs: Vec<Input>,
    dataset: Dataset,
}

fn read(text: &str) -> Read {
    read_files(&[("paste.txt", text.as_bytes())])
}

fn read_files(files: &[(&str, &[u8])]) -> Read {
    let inputs: Vec<_> = files.iter().map(|(name, bytes)| Input::from_bytes(name, bytes).unwrap()).collect();
    Read { dataset: input::load(&inputs, &Options::default()).unwrap(), inputs }
}

impl std::ops::Deref for Read {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.dataset.snapshots[0]
    }
}

impl Read {
    fn bodies(&self) -> Vec<Value> {
        self.objects()
            .iter()
            .filter_map(|object| self.pasted.get(&object.origin))
            .map(|body| body.unpack().to_value(true))
            .collect()
    }

    #[track_caller]
    fn body(&self, kind: &str, name: &str) -> Value {
        self.bodies().into_iter().find(|body| body["kind"] == kind && body["metadata"]["name"] == name).unwrap()
    }

    fn quoted(&self, mut cited: Evidence) -> (u32, String) {
        let sources = Sources { inputs: &self.inputs, dataset: &self.dataset, limits: &Limits::default() };
        input::quote::resolve(sources, [&mut cited]).unwrap();
        (cited.line, cited.quote)
    }

    fn has_gap(&self, about: &str) -> bool {
        self.gaps.iter().any(|gap| gap.about == about)
    }
}

/// Asserts that a body has at least these fields, which are given as YAML.
#[track_caller]
fn assert_has(body: &Value, fields: &str) {
    fn holds(body: &Value, wanted: &Value) -> bool {
        match (body, wanted) {
            (_, Value::Object(fields)) if !fields.is_empty() => {
                fields.iter().all(|(key, field)| holds(&body[key], field))
            }
            (Value::Array(items), Value::Array(wanted)) => {
                items.len() == wanted.len() && items.iter().zip(wanted).all(|(item, wanted)| holds(item, wanted))
            }
            _ => body == wanted,
        }
    }
    assert!(holds(body, &crate::testing::value(fields)), "{fields}\nis not in {body}");
}

/// As a chat or a web page leaves it: no indent, and single spaces.
fn squeezed(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}
