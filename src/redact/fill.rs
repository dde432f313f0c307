//! This module scrubs the content of each of a plan's members into the spool, in the form that the member's kind has
//! in a bundle.

use std::collections::BTreeMap;
use std::io::{self, Read};

use itertools::Itertools;

use super::lines::{LONGEST_LINE, each_line, each_log};
use super::objects::{self, Yaml, with_kind};
use super::pastes::MaskedPaste;
use super::plan::{Logs, MemberContent, Plan};
use super::spool::{Spool, Spooled};
use super::{Error, Scrubber, journal, unquoted};
use crate::input::reread::Sources;
use crate::mask::Tally;
use crate::model::series::Series;
use crate::model::{Call, Found, Hole, Manifest, Record, Text};

const LIST_START: &str = "apiVersion: v1\nitems:\n";
const LIST_END: &str = "kind: List\n";

/// Gives the content of each of the plan's members, and what was masked in all of them.
pub fn spool(
    plan: &Plan,
    sources: Sources,
    scrubber: Scrubber,
    spool: &mut Spool,
) -> Result<(Vec<Spooled>, Tally), Error> {
    let mut contents = plan.members.iter().map(|_| Spooled::default()).collect_vec();
    let gathered = objects::scrub::<Yaml>(plan, sources, scrubber, |member, item, is_last| {
        add_item(spool, &mut contents[member], item, is_last)
    })?;
    let mut tally = Tally::default();
    gathered.into_iter().for_each(|(_, own)| tally.absorb(own));
    tally.number_tokens(&run_name(plan));

    for (member, content) in plan.members.iter().zip(&mut contents) {
        let mut writer = Writer { scrubber, spool, content, tally: &mut tally };
        match &member.content {
            // These are read from the inputs, in one pass for all members.
            MemberContent::Objects { .. } | MemberContent::Log(_) => continue,
            MemberContent::Manifests(manifests) => writer.manifests(manifests)?,
            MemberContent::Records(records) => writer.records(records)?,
            MemberContent::Series(series) => writer.series(series)?,
            MemberContent::Texts(texts) => writer.texts(texts)?,
            MemberContent::Paste(paste) => writer.paste(paste)?,
            MemberContent::Calls(calls, holes) => writer.calls(calls, holes, sources)?,
        }
        spool.close(content)?;
    }
    each_log(plan, sources, |member, reader| {
        let content = &mut contents[member];
        Writer { scrubber, spool, content, tally: &mut tally }.lines(reader, LONGEST_LINE, plan.logs)?;
        spool.close(content)
    })?;
    Ok((contents, tally))
}

fn add_item(spool: &mut Spool, list: &mut Spooled, item: &str, is_last: bool) -> io::Result<()> {
    if list.size == 0 {
        spool.add(list, LIST_START)?;
    }
    spool.add(list, item)?;
    if is_last {
        spool.add(list, LIST_END)?;
        spool.close(list)?;
    }
    Ok(())
}

/// What sets this bundle's tags apart from another's. It follows from the times alone, so it is repeatable.
fn run_name(plan: &Plan) -> String {
    let times = plan.folders.iter().map(|folder| &folder.name).join(" ");
    format!("{:04x}", twox_hash::XxHash3_64::oneshot(times.as_bytes()) & 0xffff)
}

/// Writes the content of one member.
struct Writer<'a> {
    scrubber: Scrubber<'a>,
    spool: &'a mut Spool,
    content: &'a mut Spooled,
    tally: &'a mut Tally,
}

impl Writer<'_> {
    fn add(&mut self, text: &str) -> io::Result<()> {
        self.spool.add(self.content, text)
    }

    fn manifests(&mut self, manifests: &[&Found<Manifest>]) -> io::Result<()> {
        self.add(LIST_START)?;
        for manifest in manifests {
            let mut value = with_kind(manifest.body.clone(), &manifest.kind);
            unquoted::keep_unquoted(&mut value, "", &manifest.non_strings);
            self.scrubber.document(&mut value, self.tally);
            self.add(&unquoted::item(value))?;
        }
        self.add(LIST_END)
    }

    fn records(&mut self, records: &[&Record]) -> io::Result<()> {
        let is_list = !matches!(records, [only] if only.origin.offset == 0 && only.value.is_object());
        for (index, record) in records.iter().enumerate() {
            let mut value = record.value.clone();
            self.scrubber.document(&mut value, self.tally);
            let mut text = format!("{value:#}");
            if is_list {
                self.add(if index == 0 { "[\n  " } else { ",\n  " })?;
                text = text.replace('\n', "\n  ");
            }
            self.add(&text)?;
        }
        self.add(if is_list { "\n]\n" } else { "\n" })
    }

    /// Indented, a sample would take four lines, so each series gets one.
    fn series(&mut self, all: &[&Series]) -> io::Result<()> {
        self.add(r#"{"status":"success","data":{"resultType":"matrix","result":["#)?;
        for (index, series) in all.iter().enumerate() {
            let mut answer = series.as_answer();
            self.scrubber.document(&mut answer, self.tally);
            self.add(&format!("{}\n{}", if index == 0 { "" } else { "," }, answer["data"]["result"][0]))?;
        }
        self.add("\n]}}\n")
    }

    fn calls(&mut self, calls: &[&Call], holes: &[Hole], sources: Sources) -> Result<(), Error> {
        let scrubber = self.scrubber;
        let line = |mut record, mut tally| {
            scrubber.document(&mut record, &mut tally);
            (format!("{record}\n"), tally)
        };
        // They come in the order of the inputs, and are written in the order of time.
        let mut lines = BTreeMap::new();
        journal::each_record(calls, holes, sources, line, |place, (line, tally)| {
            self.tally.absorb(tally);
            lines.insert(place, self.spool.store(line.as_bytes())?);
            Ok(())
        })?;
        for line in lines.values() {
            let line = io::read_to_string(self.spool.read(line)?)?;
            self.add(&line)?;
        }
        Ok(())
    }

    /// It is masked already, and masking it as free text would take the names of Secrets for secrets.
    fn paste(&mut self, paste: &MaskedPaste) -> io::Result<()> {
        paste.tally.counts.iter().for_each(|(category, count)| self.tally.add(category, *count));
        for line in paste.masked.text.lines() {
            let line = self.scrubber.masked_text(line, self.tally);
            self.add(&line)?;
            self.add("\n")?;
        }
        Ok(())
    }

    fn texts(&mut self, texts: &[&Text]) -> io::Result<()> {
        texts.iter().try_for_each(|text| self.lines(&mut text.body.as_bytes(), u64::MAX, Logs::Masked))
    }

    fn lines(&mut self, reader: &mut dyn Read, longest: u64, logs: Logs) -> io::Result<()> {
        each_line(reader, longest, logs, self.scrubber, self.tally, |line| self.spool.add(self.content, line))
    }
}
