//! Small dumps for tests, which go through the real reader.

mod fuzz_seeds;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::changes::Wholes;
use crate::input::reread::Sources;
use crate::input::{self, Input, Limits, Options, yaml};
use crate::model::{Dataset, Evidence, Finding, Origin, kinds};
use crate::replay::{self, Analysis};

/// The capture time of a [`Dump`] unless it is given another. Its objects are a day old.
pub const NOW: &str = "20260904T120000Z";

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Parses YAML, block or flow, at any indent.
pub fn value(text: &str) -> Value {
    yaml::general::parse(text, &Limits::default()).unwrap_or_else(|fault| panic!("{fault:?} in {text}"))
}

pub fn merge(base: &mut Value, patch: Value) {
    match (base, patch) {
        (Value::Object(base), Value::Object(patch)) => {
            patch.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value))
        }
        (base, patch) => *base = patch,
    }
}

/// One or more snapshots. Only the kinds that are given count as collected.
#[derive(Clone)]
pub struct Dump {
    folder: String,
    lists: BTreeMap<String, Vec<Value>>,
    files: BTreeMap<String, String>,
}

impl Dump {
    pub fn new() -> Self {
        Self { folder: NOW.into(), lists: BTreeMap::new(), files: BTreeMap::new() }
    }

    /// Puts what follows into the snapshot with this folder name.
    pub fn at(self, folder: &str) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Marks kinds as collected, even if there are none of them.
    pub fn collected(mut self, kinds: &[&str]) -> Self {
        for kind in kinds {
            self.list(kind);
        }
        self
    }

    /// Adds a live object, named `NAMESPACE/NAME` or `NAME`. If it is there already, merges `fields` into it.
    pub fn with(mut self, kind: &str, name: &str, fields: &str) -> Self {
        let (namespace, name) = name.split_once('/').unwrap_or(("", name));
        let uid = format!("{kind}-{namespace}-{name}");
        let list = self.list(kind);
        let index = list.iter().position(|object| object["metadata"]["uid"] == uid).unwrap_or(list.len());
        if index == list.len() {
            let group = kinds::named(kind).map_or("example.com", |kind| kind.group);
            let version = if group.is_empty() { "v1".into() } else { format!("{group}/v1") };
            let metadata =
                json!({"name": name, "namespace": namespace, "uid": uid, "creationTimestamp": "2026-09-03T12:00:00Z"});
            list.push(json!({"apiVersion": version, "kind": kind, "metadata": metadata}));
        }
        merge(&mut list[index], value(fields));
        self
    }

    /// Adds a Warning event about an object, last seen a minute before [`NOW`].
    pub fn warning(mut self, kind: &str, name: &str, reason: &str, message: &str) -> Self {
        let (namespace, name) = name.split_once('/').unwrap_or(("", name));
        let about = json!({"kind": kind, "namespace": namespace, "name": name});
        let fields = json!({"type": "Warning", "reason": reason, "message": message, "involvedObject": about, "lastTimestamp": "2026-09-04T11:59:00Z"});
        let number = self.list("Event").len();
        self.with("Event", &format!("{namespace}/{name}.{number}"), &fields.to_string())
    }

    /// Adds any file, by its path inside the snapshot's folder.
    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.files.insert(format!("{}/{path}", self.folder), text.into());
        self
    }

    fn list(&mut self, kind: &str) -> &mut Vec<Value> {
        let resource = kinds::named(kind).map_or_else(|| kind.to_lowercase(), kinds::Kind::resource);
        self.lists.entry(format!("{}/{resource}.yaml", self.folder)).or_default()
    }

    pub fn load(&self) -> Written {
        let folder = tempfile::tempdir().unwrap();
        let lists = self.lists.iter().map(|(path, items)| {
            (path, yaml::general::to_string(&json!({"apiVersion": "v1", "items": items, "kind": "List"})))
        });
        for (path, text) in lists.chain(self.files.iter().map(|(path, text)| (path, text.clone()))) {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let inputs = vec![Input::open(folder.path()).unwrap()];
        let mut dataset = input::load(&inputs, &Options::default()).unwrap();
        replay::rebuild(&mut dataset, &inputs, &Limits::default(), &[]).unwrap();
        replay::lend_logs(&mut dataset.snapshots);
        Written { folder, inputs, dataset, limits: Limits::default() }
    }

    /// Analyses it, and checks what every finding owes: a documented code, true quotes, and advice.
    pub fn analyze(&self) -> Analysis {
        let written = self.load();
        let mut analysis =
            replay::analyze(&written.wholes(), &written.dataset.snapshots, &crate::rules::Registry::built_in())
                .unwrap();
        input::quote::resolve(written.sources(), analysis.evidence_mut()).unwrap();
        for finding in &analysis.findings {
            assert!(
                crate::rules::custom::Pack::default().ids().any(|id| id == finding.code),
                "{} is not in its family's CODES",
                finding.code
            );
            assert!(!finding.evidence.is_empty(), "{} has no evidence", finding.id);
            assert!(
                !finding.is_problem() || !finding.fix.is_empty() && !finding.verify.is_empty(),
                "{} lacks a fix or a verify",
                finding.id
            );
            for command in finding.fix.iter().filter_map(|fix| fix.command.as_ref()).chain(&finding.verify) {
                assert!(!(command.contains(" create ") && command.contains(" -- ")), "kubectl refuses {command}");
            }
            for cited in &finding.evidence {
                let text = std::fs::read_to_string(written.folder.path().join(&cited.file)).unwrap();
                assert!(cited.is_absent || has_field(&text, cited), "{} cites a missing field: {cited:?}", finding.id);
                let literal = cited.quote.split(crate::mask::MARK).next().unwrap().trim_end_matches('…').trim();
                let line = text.lines().nth(cited.line as usize - 1).unwrap_or_default();
                assert!(!literal.is_empty() && line.contains(literal), "{cited:?} is not on {line:?}");
            }
        }
        analysis
    }

    /// The codes of all findings that start with `prefix`, in ranked order.
    pub fn codes(&self, prefix: &str) -> Vec<&'static str> {
        self.analyze().findings.iter().map(|finding| finding.code).filter(|code| code.starts_with(prefix)).collect()
    }

    /// As [`Self::codes`], without the floor's findings, which only tell that something fails.
    pub fn diagnoses(&self, prefix: &str) -> Vec<&'static str> {
        let diagnosed = self.analyze().findings.into_iter().filter(|finding| !finding.weight.is_unexplained);
        diagnosed.map(|finding| finding.code).filter(|code| code.starts_with(prefix)).collect()
    }

    /// The one finding with this code.
    #[track_caller]
    pub fn finding(&self, code: &str) -> Finding {
        let analysis = self.analyze();
        let found: Vec<_> = analysis.findings.iter().filter(|finding| finding.code == code).collect();
        assert_eq!(found.len(), 1, "wanted one {code} in {analysis:#?}");
        found[0].clone()
    }
}

/// A dump on disk, loaded.
pub struct Written {
    pub folder: tempfile::TempDir,
    pub inputs: Vec<Input>,
    pub dataset: Dataset,
    limits: Limits,
}

impl Written {
    pub fn wholes(&self) -> Wholes<'_> {
        Wholes::new(self.sources())
    }

    pub fn sources(&self) -> Sources<'_> {
        Sources { inputs: &self.inputs, dataset: &self.dataset, limits: &self.limits }
    }
}

/// Whether the YAML or JSON object behind a citation has the cited field. True for any other source.
fn has_field(file: &str, cited: &Evidence) -> bool {
    let Origin { offset, len, .. } = cited.origin;
    let object = file.as_bytes().get(offset as usize..).and_then(|rest| rest.get(..len as usize));
    let Some(mut object) = object.filter(|_| !cited.field.is_empty()).map(<[u8]>::to_vec) else { return true };
    let (mut is_object, mut is_found) = (false, false);
    yaml::outline::visit(&yaml::standalone(&mut object), |field| {
        is_object |= field.path == "metadata.name";
        is_found |= field.path == cited.field;
        ControlFlow::Continue(())
    });
    is_found || !is_object
}

/// Asserts that a finding says something in its own words: in its summary, details, advice or links. Quotes do not count.
#[track_caller]
pub fn assert_says(finding: &Finding, phrase: &str) {
    fn says(value: &Value, phrase: &str) -> bool {
        match value {
            Value::String(text) => text.contains(phrase),
            Value::Array(items) => items.iter().any(|item| says(item, phrase)),
            Value::Object(fields) => fields.iter().any(|(name, field)| name != "evidence" && says(field, phrase)),
            _ => false,
        }
    }
    assert!(says(&json!(finding), phrase), "{phrase:?} is not in {finding:#?}");
}

/// Asserts that a finding quotes a line with this phrase.
#[track_caller]
pub fn assert_cites(finding: &Finding, phrase: &str) {
    assert!(
        finding.evidence.iter().any(|cited| cited.quote.contains(phrase)),
        "{phrase:?} is not quoted by {finding:#?}"
    );
}
