//! This module finds the specs in a file. A spec can stand alone, among other manifests, or inside a Secret or a
//! ConfigMap.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use base64::Engine;
use serde_json::Value;

use super::Spec;
use super::item::{Item, as_strings};
use crate::input::Limits;
use crate::input::yaml::{Fault, general, outline};
use crate::mask::pattern;
use crate::rules::custom::slips::common_slip;

const ADDRESSES: [&str; 3] = ["uri", "uploadResultsTo", "afterCollection"];

/// None for a file that holds no spec. An error starts with `FILE:LINE: `.
pub fn read(path: &str, text: &str) -> Result<Option<Spec>, String> {
    let mut reader = SpecReader { path, wrapper: None, spec: None };
    match reader.stream(text) {
        Err(_) if reader.spec.is_none() && reader.wrapper.is_none() && !mentions_spec(text) => Ok(None),
        outcome => outcome.map(|()| reader.spec),
    }
}

fn mentions_spec(text: &str) -> bool {
    pattern!(r#"apiVersion["']?\s*:\s*["']?troubleshoot\.(?:sh|replicated\.com)/"#).is_match(text)
}

struct SpecReader<'a> {
    path: &'a str,
    /// The line of the Secret or ConfigMap that is being read. It stands for every line inside.
    wrapper: Option<usize>,
    spec: Option<Spec>,
}

impl SpecReader<'_> {
    fn place(&self, line: usize) -> String {
        format!("{}:{}", self.path, self.wrapper.unwrap_or(line))
    }

    fn stream(&mut self, text: &str) -> Result<(), String> {
        let mut first_line = 1;
        for document in pattern!(r"(?m)^---(?:[ \t\r]|$)").split(text) {
            let value = general::parse(document, &Limits::default());
            let value = value.map_err(|fault| self.explain(fault, document, first_line))?;
            let objects = value["items"].as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            objects.iter().try_for_each(|object| self.object(object, document, first_line))?;
            first_line += document.matches('\n').count();
        }
        Ok(())
    }

    fn explain(&self, fault: Fault, document: &str, first_line: usize) -> String {
        match fault {
            Fault::Limit(reason) => format!("{}: {reason}", self.place(first_line)),
            Fault::Syntax { message, line } => {
                let (line, message) = match pattern!(r"(?m)^[ -]*(?:[\w.]+: +)?\{\{").is_match(document) {
                    true => (line, "it is a template; render it first, as with `helm template`"),
                    false => common_slip(document).unwrap_or((line, &message)),
                };
                let whole = if self.wrapper.is_some() { "the spec inside this object" } else { "this" };
                format!("{}: {whole} is not valid YAML: {message}", self.place(first_line + line as usize - 1))
            }
        }
    }

    fn object(&mut self, object: &Value, text: &str, first_line: usize) -> Result<(), String> {
        let version = object["apiVersion"].as_str().unwrap_or_default();
        match object["kind"].as_str().unwrap_or_default() {
            _ if version.starts_with("troubleshoot.") => self.document(object, text, first_line),
            "Secret" | "ConfigMap" if self.wrapper.is_none() => {
                self.wrapper = Some(first_line);
                wrapped(object).filter(|text| mentions_spec(text)).try_for_each(|text| self.stream(&text))?;
                self.wrapper = None;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn document(&mut self, document: &Value, text: &str, first_line: usize) -> Result<(), String> {
        let kind = document["kind"].as_str().unwrap_or_default();
        let is_of_host = match kind {
            "SupportBundle" | "Preflight" | "Analyzer" | "Collector" | "Redactor" => false,
            "HostPreflight" | "HostCollector" | "RemoteCollector" => true,
            _ => return Err(format!("{}: troubleshoot.sh has no kind `{kind}`", self.place(first_line))),
        };
        let mut lines = BTreeMap::new();
        outline::visit(text, |field| {
            lines.entry(field.path.to_owned()).or_insert(first_line + field.start.line - 1);
            ControlFlow::Continue(())
        });
        let place = |field: &str| self.place(lines.get(&format!("spec.{field}")).copied().unwrap_or(first_line));
        let (body, name) = (&document["spec"], document["metadata"]["name"].as_str().unwrap_or(kind));
        let list = |field: &str, is_of_host: bool| -> Result<Vec<Item>, String> {
            let entries = match &body[field] {
                Value::Null => return Ok(Vec::new()),
                Value::Array(entries) => entries,
                _ => return Err(format!("{}: `{field}` must be a list", place(field))),
            };
            let item = |(index, entry): (usize, &Value)| {
                let place = place(&format!("{field}[{index}]"));
                let typed = if field == "redactors" { Ok(("redactor", entry)) } else { type_of(entry) };
                let (kind, fields) = typed.map_err(|reason| format!("{place}: this element of `{field}` {reason}"))?;
                Ok(Item { spec: name.into(), place, kind: kind.into(), is_of_host, fields: as_strings(fields) })
            };
            entries.iter().enumerate().map(item).collect()
        };
        let found = Spec {
            analyzers: [list("analyzers", is_of_host)?, list("hostAnalyzers", true)?].concat(),
            collectors: [
                list("collectors", is_of_host)?,
                list("hostCollectors", true)?,
                list("remoteCollectors", true)?,
            ]
            .concat(),
            redactors: list("redactors", false)?,
            addresses: ADDRESSES.into_iter().filter(|field| !body[field].is_null()).map(Into::into).collect(),
        };
        // A misspelt or misplaced list would otherwise pass as a spec that asks for nothing.
        let is_known = |field: &&String| {
            let lists = ["analyzers", "hostAnalyzers", "collectors", "hostCollectors", "remoteCollectors", "redactors"];
            [&lists[..], &ADDRESSES, &["runHostCollectorsInPod"]].concat().contains(&field.as_str())
        };
        if let Some(field) = body.as_object().into_iter().flat_map(|body| body.keys()).find(|field| !is_known(field)) {
            return Err(format!("{}: a {kind} has no field `spec.{field}`", place(field)));
        }
        if let Some(field) = ["analyzers", "collectors", "redactors"].iter().find(|field| !document[field].is_null()) {
            return Err(format!("{}: `{field}` belongs under `spec`", self.place(first_line)));
        }
        self.spec.get_or_insert_default().absorb(found);
        Ok(())
    }
}

/// An analyzer or a collector is a map with one key, which is its type.
fn type_of(entry: &Value) -> Result<(&str, &Value), &'static str> {
    let keys = entry.as_object().into_iter().flatten().filter(|(key, _)| *key != "docString");
    match keys.collect::<Vec<_>>()[..] {
        [(kind, fields)] => Ok((kind, fields)),
        [] => Err("names no type"),
        _ => Err("has several keys; indent its fields under its type"),
    }
}

/// The values of a Secret or a ConfigMap, as text.
fn wrapped(object: &Value) -> impl Iterator<Item = String> {
    let values = |field: &str| object[field].as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
    let decoded = |text: &str| match object["kind"] == "Secret" {
        true => {
            let packed: String = text.split_whitespace().collect();
            String::from_utf8(base64::engine::general_purpose::STANDARD.decode(packed).ok()?).ok()
        }
        false => Some(text.to_owned()),
    };
    values("data").filter_map(decoded).chain(values("stringData").map(String::from)).collect::<Vec<_>>().into_iter()
}
