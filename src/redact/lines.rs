//! This module reads containers' logs from the inputs again, and scrubs them and other text line by line. A log is
//! streamed, since it may be larger than memory.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use foldhash::HashMap;
use itertools::Itertools;

use super::plan::{Logs, MemberContent, Plan};
use super::{Error, Scrubber};
use crate::input::reread::Sources;
use crate::mask::{self, Known, MARK, Tally};
use crate::model::Origin;

/// The rest of a longer line of a container's log is dropped. Other text is held whole already.
pub const LONGEST_LINE: u64 = 1 << 20;

/// Streams each whole log, with the index of its member.
pub fn each_log(
    plan: &Plan,
    sources: Sources,
    mut visit: impl FnMut(usize, &mut dyn Read) -> io::Result<()>,
) -> Result<(), Error> {
    let logs = plan.members.iter().enumerate().filter_map(|(index, member)| match member.content {
        MemberContent::Log(log) => Some((log.origin, index)),
        _ => None,
    });
    let members: HashMap<Origin, usize> = logs.collect();
    let mut failure = None;
    sources.stream(&members.keys().copied().sorted().collect_vec(), |origin, reader| {
        failure = failure.take().or_else(|| visit(members[&origin], reader).err());
    })?;
    failure.map_or(Ok(()), |error| Err(error.into()))
}

/// A password that one log names may stand bare in another, or in an event.
pub fn learn_from_logs(plan: &Plan, sources: Sources) -> Result<(), Error> {
    let mut known = Known::default();
    each_log(plan, sources, |_, reader| {
        let (mut reader, mut bytes) = (BufReader::new(reader), Vec::new());
        while reader.by_ref().take(LONGEST_LINE).read_to_end(&mut bytes).is_ok_and(|read| read > 0) {
            let _ = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes);
            known.text(&text_of(&bytes));
            bytes.clear();
        }
        Ok(())
    })?;
    known.remember();
    Ok(())
}

fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Hands over each line, scrubbed. A stream that breaks off ends there; the manifest names it as damaged.
pub fn each_line(
    reader: &mut dyn Read,
    longest: u64,
    logs: Logs,
    scrubber: Scrubber,
    tally: &mut Tally,
    mut visit: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    let (mut reader, mut bytes, mut lines) = (BufReader::new(reader), Vec::new(), mask::Lines::default());
    while reader.by_ref().take(longest).read_until(b'\n', &mut bytes).is_ok_and(|read| read > 0) {
        if bytes.len() as u64 == longest && !bytes.ends_with(b"\n") {
            bytes.truncate(memchr::memrchr2(b' ', b',', &bytes).map_or(0, |at| at + 1));
            bytes.extend([MARK.as_bytes(), b"\n"].concat());
            tally.count("long-line");
            let _ = reader.skip_until(b'\n');
        }
        let line = text_of(&bytes);
        let masked = if logs == Logs::Masked { lines.mask(&line, tally) } else { line.as_ref().into() };
        let content = masked.trim_end_matches(['\r', '\n']);
        match scrubber.masked_text(content, tally) {
            Cow::Borrowed(_) => visit(&masked)?,
            Cow::Owned(scrubbed) => visit(&(scrubbed + &masked[content.len()..]))?,
        }
        bytes.clear();
    }
    Ok(())
}
