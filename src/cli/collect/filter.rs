//! What the script hands to the binary when `inquest collect` runs it: masking and writing, as its awk would.

mod spec;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, bail};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::mask::{self, Handover, Tagger, Tally};
use crate::wording::yaml;

pub fn run(arguments: &[String]) -> anyhow::Result<()> {
    if let Some((_, arguments)) = arguments.split_first().filter(|(name, _)| *name == "spec") {
        return spec::run(arguments);
    }
    let key = std::env::var("MASK_KEY").unwrap_or_default();
    let (tagger, handover) = (Tagger::new(&key), Handover::new(&key).zip(std::env::var_os("MASK_KNOWN")));
    let mut out = io::BufWriter::new(io::stdout().lock());
    let tally = match arguments {
        [name] if name == "lines" => mask_lines(tagger, &mut out)?,
        [name] if name == "log" => mask_log(tagger, handover.as_ref(), &mut out)?,
        [name, fields, api_version, kind] if name == "page" => {
            write_page(&List { fields, api_version, kind }, tagger, &mut out)?
        }
        _ => bail!("--filter is for the built-in collect.sh"),
    };
    out.flush()?;
    if let Some((handover, path)) = handover {
        // In one write, since other calls append too.
        File::options().append(true).create(true).open(path)?.write_all(handover.rows(&tally).as_bytes())?;
    }
    if let Some(path) = std::env::var_os("MASK_COUNTS") {
        let mut counts = File::options().append(true).create(true).open(path)?;
        tally.counts.iter().try_for_each(|(category, count)| writeln!(counts, "{category} {count}"))?;
    }
    Ok(())
}

/// A container's log, whose lines start with the kubelet's time. kubectl has limited its size.
fn mask_log(
    tagger: Option<Tagger>,
    handover: Option<&(Handover, OsString)>,
    out: &mut impl Write,
) -> io::Result<Tally> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let log = String::from_utf8_lossy(&bytes);
    if let Some((handover, path)) = handover {
        handover.find(&std::fs::read_to_string(path).unwrap_or_default(), &log).remember();
    }
    let (mut tally, mut lines) = (Tally::tagging(tagger), mask::Lines::default());
    for line in log.split_terminator('\n') {
        let (time, text) =
            line.split_at(mask::pattern!("^[-0-9]+T[-+0-9:.Z]+ ").find(line).map_or(0, |time| time.end()));
        writeln!(out, "{time}{}", lines.mask(text, &mut tally))?;
    }
    Ok(tally)
}

/// One JSON document a line.
fn mask_lines(tagger: Option<Tagger>, out: &mut impl Write) -> io::Result<Tally> {
    let mut tally = Tally::tagging(tagger);
    for line in io::stdin().lock().split(b'\n') {
        match serde_json::from_str(&String::from_utf8_lossy(&line?)) {
            Ok(mut record) => {
                mask::counted_value(&mut record, &mut tally);
                writeln!(out, "{record}")?;
            }
            Err(error) => eprintln!("left out a line that is not JSON: {error}"),
        }
    }
    Ok(tally)
}

#[derive(Deserialize)]
struct Page<'a> {
    #[serde(default)]
    metadata: Value,
    #[serde(borrow, deserialize_with = "Option::deserialize")]
    items: Option<Vec<&'a RawValue>>,
}

struct List<'a> {
    /// `whole`, or the fields to keep, named to two levels and joined by commas.
    fields: &'a str,
    api_version: &'a str,
    kind: &'a str,
}

/// Writes a page from the API server as items of a YAML list, and its place in the list to `PAGE_FACTS`.
fn write_page(list: &List, tagger: Option<Tagger>, out: &mut impl Write) -> anyhow::Result<Tally> {
    let text = io::read_to_string(io::stdin())?;
    if text.is_empty() {
        // kubectl has said why, and its exit status fails the read.
        return Ok(Tally::default());
    }
    let page: Page = serde_json::from_str(&text).context("the server's answer is not a whole list")?;
    let items = page.items.unwrap_or_default();
    let mut total = Tally::default();
    for batch in items.chunks(64) {
        let written = batch.par_iter().map(|item| {
            let (mut item, mut tally) = (list.item(serde_json::from_str(item.get())?), Tally::tagging(tagger.clone()));
            mask::counted_value(&mut item, &mut tally);
            Ok((yaml::document(&vec![item].into()), tally))
        });
        for (item, tally) in written.collect::<serde_json::Result<Vec<_>>>()? {
            out.write_all(item.as_bytes())?;
            total.absorb(tally);
        }
    }
    let fact = |name: &str| page.metadata[name].as_str().filter(|fact| !fact.is_empty());
    let facts =
        format!("{} {} {}\n", items.len(), fact("resourceVersion").unwrap_or("-"), fact("continue").unwrap_or(""));
    std::fs::write(std::env::var_os("PAGE_FACTS").context("PAGE_FACTS is not set")?, facts)?;
    Ok(total)
}

impl List<'_> {
    /// The items of a built-in kind's list do not state their kind.
    fn item(&self, mut fields: Map<String, Value>) -> Value {
        if self.fields != "whole" {
            fields.retain(|section, value| {
                let Some(inner) = value.as_object_mut() else { return false };
                inner.retain(|key, _| self.fields.split(',').any(|path| path.split_once('.') == Some((section, key))));
                !inner.is_empty()
            });
        }
        let head = [("apiVersion".into(), self.api_version.into()), ("kind".into(), self.kind.into())];
        Value::Object(head.into_iter().chain(fields).collect())
    }
}
